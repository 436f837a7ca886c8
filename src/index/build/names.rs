//! The names of the files that a writer makes. They start with the index's random id, which is how a writer
//! knows that it wrote a file, and so may delete it.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::At;
use crate::index::storage::Stamp;

const SHARD: &str = "shard";
const TABLE: &str = "table";
const JOURNAL: &str = "journal";
const TEMPORARY: &str = "tmp";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Names {
    pub folder: PathBuf,
    pub id: String,
}

impl Names {
    pub fn new_shard(&self) -> String {
        self.fresh(SHARD)
    }

    pub fn new_table(&self) -> String {
        self.fresh(TABLE)
    }

    pub fn new_journal(&self) -> String {
        self.fresh(JOURNAL)
    }

    pub fn new_temporary(&self) -> PathBuf {
        self.folder.join(self.fresh(TEMPORARY))
    }

    fn fresh(&self, extension: &str) -> String {
        format!("{}-{}.{extension}", self.id, random_id())
    }

    /// Deletes what writers of this index have made, but for the files that are `needed`.
    pub fn sweep(&self, needed: impl Fn(&str) -> bool) -> Result<()> {
        for entry in fs::read_dir(&self.folder).at(&self.folder)? {
            let entry = entry.at(&self.folder)?;
            if entry.file_name().to_str().is_some_and(|name| self.is_ours(name) && !needed(name)) {
                remove(&entry.path());
            }
        }
        Ok(())
    }

    fn is_ours(&self, name: &str) -> bool {
        let parts = name.strip_prefix(&self.id).and_then(|rest| rest.strip_prefix('-')?.split_once('.'));
        parts.is_some_and(|(random, extension)| {
            random.len() == 16
                && u64::from_str_radix(random, 16).is_ok()
                && [SHARD, TABLE, JOURNAL, TEMPORARY].contains(&extension)
        })
    }
}

pub(super) fn random_id() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

/// A path that is deleted when this is dropped, unless it has been kept.
pub(super) struct Unfinished(pub PathBuf);

impl Unfinished {
    /// Keeps the file, and gives its time of change.
    pub fn keep(self) -> Result<Option<Stamp>> {
        let changed = Stamp::of_change(&fs::metadata(&self.0).at(&self.0)?);
        std::mem::forget(self);
        Ok(changed)
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        remove(&self.0);
    }
}

/// Deletes a file or a scratch folder. One that stays only takes up room, and the next writer tries again.
pub(super) fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}
