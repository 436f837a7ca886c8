//! Keeps a second writer out.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::error::At;
use crate::{Error, Result};

const FILE_NAME: &str = "manifest.lock";

/// Locks the index in `folder` until the file is dropped or the process ends, however it ends. `None` if the file
/// system has no locks.
pub(super) fn acquire(folder: &Path) -> Result<Option<File>> {
    let path = folder.join(FILE_NAME);
    // Windows cannot lock a file that is open only for appending.
    let file = File::options().read(true).write(true).create(true).truncate(false).open(&path).at(folder)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Err(another_writer(folder)),
        Err(TryLockError::Error(error)) if lacks_locks(&error) => Ok(None),
        Err(TryLockError::Error(source)) => Err(Error::Io { path, source }),
    }
}

pub(super) fn another_writer(folder: &Path) -> Error {
    Error::input(format!("another `suchas index` is writing to {}. Wait until it ends", folder.display()))
}

/// Lustre answers `ENOSYS`, some FUSE and SMB mounts `ENOTSUP`, and NFS without its lock daemon `ENOLCK`.
fn lacks_locks(error: &io::Error) -> bool {
    error.kind() == ErrorKind::Unsupported
        || cfg!(unix)
            && error.raw_os_error().is_some_and(|code| [libc::ENOTSUP, libc::ENOLCK].contains(&code))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_without_locks_is_told_from_one_that_fails() {
        let codes = [libc::ENOSYS, libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOLCK, libc::EIO];
        assert_eq!(
            codes.map(|code| lacks_locks(&io::Error::from_raw_os_error(code))),
            [true, true, true, true, false]
        );
    }
}
