//! Checks a shard once when it is no longer the file that was written.
//!
//! Counting reads a few bytes here and there, and cannot afford checksums. So the manifest has each shard's
//! time of change, and a shard with another is checked whole on opening. A reader never writes to the index,
//! which may be read-only: it leaves a *receipt* outside, an empty file whose name stands for what was checked.

use std::env;
use std::fs::{self, File};
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_128;

use super::cache;
use super::storage::{SectionFile, Stamp, codec};
use crate::Result;

/// A file this small is checked in less time than its receipt is found.
const SMALL: u64 = 1 << 16;

/// Makes sure that `file` is sound. It was when its time of change was `sound_at`.
pub(super) fn check(file: &SectionFile, sound_at: Option<Stamp>) -> Result<()> {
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
