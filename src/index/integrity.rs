//! Checks a shard or a table once when it is no longer the file that was written.
//!
//! Counting reads a few bytes here and there, and cannot afford checksums. So the manifest has each file's
//! time of change, and a file with another is checked whole on opening. A reader never writes to the index,
//! which may be read-only: it leaves a *receipt* outside, an empty file whose name stands for what was checked.

use std::env;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::cache;
use super::storage::{SectionFile, Stamp, codec};
use crate::{Error, Result};

/// A file this small is checked in less time than its receipt is found.
const SMALL: u64 = 1 << 16;

/// Opens the file that a manifest lists with this `checksum`. If it has changed since it was `sound_at`, it is checked
/// whole.
pub(super) fn open(path: &Path, checksum: u64, sound_at: Option<Stamp>) -> Result<SectionFile> {
    let file = SectionFile::open(path).map_err(|error| match error {
        Error::Io { source, .. } if source.kind() == ErrorKind::NotFound => {
            Error::damaged(path, "it is missing")
        }
        error => error,
    })?;
    if file.checksum() != checksum {
        return Err(Error::damaged(path, "it is another file than the manifest names"));
    }
    check(&file, sound_at).map(|()| file)
}

fn check(file: &SectionFile, sound_at: Option<Stamp>) -> Result<()> {
    let Some(changed) = file.changed() else { return file.verify() };
    if sound_at == Some(changed) {
        return Ok(());
    } else if file.bytes() <= SMALL {
        return file.verify();
    }
    // Two copies can be made within one tick of the clock, so the path counts too.
    let path = fs::canonicalize(file.path()).unwrap_or_else(|_| file.path().to_owned());
    let key = xxh3_128(&codec::encode(&(path.as_os_str().as_encoded_bytes(), file.checksum(), changed)));
    let name = format!("suchas-checked-{key:032x}");
    let folders: Vec<PathBuf> = cache::users_folder().into_iter().chain([env::temp_dir()]).collect();
    if !folders.iter().any(|folder| folder.join(&name).exists()) {
        file.verify()?;
        // If no folder takes the receipt, the next reader checks again.
        let _ = folders.iter().any(|folder| {
            fs::create_dir_all(folder).and_then(|()| File::create_new(folder.join(&name))).is_ok()
        });
    }
    Ok(())
}
