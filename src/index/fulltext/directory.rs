//! Shows tantivy the sections of a shard as a read-only folder.
//!
//! It takes no lock, so an index can be read-only or another user's. It checks what it hands out, because
//! tantivy trusts its files.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{DirectoryLock, FileHandle, Lock, OwnedBytes, WatchCallback, WatchHandle, WritePtr};
use tantivy::{Directory, HasLen};

use crate::index::storage::{Kind, Section, SectionFile};

/// Calls `with` with the section that holds one of tantivy's files.
pub(super) fn with_kind<T>(file: &Path, with: impl FnOnce(Kind) -> T) -> T {
    // Files are named after a random segment id, and there is one segment.
    with(Kind { name: &format!("tantivy.{}", file.extension().unwrap_or_default().display()), version: 1 })
}

/// Whether `file` is one of those, such as locks, that only a writer of tantivy's needs.
pub(super) fn is_bookkeeping(file: &Path) -> bool {
    file.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
}

#[derive(Clone, Debug)]
pub(super) struct SectionDirectory(pub Arc<SectionFile>);

impl Directory for SectionDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        if !self.exists(path)? {
            return Err(OpenReadError::FileDoesNotExist(path.to_owned()));
        }
        match with_kind(path, |kind| self.0.section(kind)) {
            Ok(section) => Ok(Arc::new(section)),
            Err(error) => Err(OpenReadError::wrap_io_error(io::Error::other(error), path.to_owned())),
        }
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(!is_bookkeeping(path) && with_kind(path, |kind| self.0.has(kind.name)))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        let bytes = self.open_read(path)?.read_bytes();
        bytes
            .map(|bytes| bytes.to_vec())
            .map_err(|error| OpenReadError::wrap_io_error(error, path.to_owned()))
    }

    fn acquire_lock(&self, _: &Lock) -> Result<DirectoryLock, LockError> {
        Ok(Box::new(()).into())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::IoError { io_error: Arc::new(read_only()), filepath: path.to_owned() })
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(read_only(), path.to_owned()))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(read_only())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }
}

fn read_only() -> io::Error {
    io::ErrorKind::ReadOnlyFilesystem.into()
}

impl HasLen for Section {
    fn len(&self) -> usize {
        Section::len(self)
    }
}

impl FileHandle for Section {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        self.read(range)
            .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "a checksum does not match"))
    }
}
