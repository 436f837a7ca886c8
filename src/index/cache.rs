//! Keeps arrays that were computed from an index, so that a later run can map them.
//!
//! A cache is one file, whose name says what it was computed from, so it is never stale. It lies in the index's
//! folder, or in the user's own if that cannot be written. A new one replaces those of its kind in the same folder.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::Index;
use super::storage::codec::{self, Flat};
use super::storage::{Access, Array, Kind, SectionFile, SectionWriter};
use crate::Result;
use crate::error::At;

/// The folder of an index that holds its caches.
pub(crate) const FOLDER: &str = "cache";
/// A hash of this program's sources.
pub(crate) const PROGRAM: &str = env!("SUCHAS_SOURCE_HASH");
/// What a run has been writing for so long was left by one that was killed.
const ABANDONED: Duration = Duration::from_secs(600);

/// An array that is in memory or mapped from a cache. Clones share it.
pub(crate) struct Stored<T>(Arc<Items<T>>);

enum Items<T> {
    Owned(Vec<T>),
    Mapped(Array<T>),
}

impl<T: Pod> Deref for Stored<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &*self.0 {
            Items::Owned(items) => items,
            Items::Mapped(items) => items,
        }
    }
}

impl<T> From<Vec<T>> for Stored<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Arc::new(Items::Owned(items)))
    }
}

impl<T> Default for Stored<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Pod> Serialize for Stored<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(self))
    }
}

impl<'de, T: Pod> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Flat::deserialize(deserializer).map(|flat| flat.0.into())
    }
}

/// Takes arrays to a cache's file, or brings them back.
pub(crate) trait Transfer {
    fn array<T: Pod>(&mut self, name: &str, array: &mut Stored<T>) -> Result<()>;
}

/// What a cache can hold.
pub(crate) trait Cached: Default {
    /// Starts the names of its files.
    const KIND: &'static str;

    /// Gives `transfer` each of its arrays, by a name of its own.
    fn arrays(&mut self, transfer: &mut impl Transfer) -> Result<()>;
}

impl Transfer for SectionWriter {
    fn array<T: Pod>(&mut self, name: &str, array: &mut Stored<T>) -> Result<()> {
        self.put(Kind { name, version: 0 }, array)
    }
}

impl Transfer for SectionFile {
    fn array<T: Pod>(&mut self, name: &str, array: &mut Stored<T>) -> Result<()> {
        *array = Stored(Arc::new(Items::Mapped(Self::array(self, Kind { name, version: 0 })?)));
        Ok(())
    }
}

pub(super) fn users_folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("suchas"))
}

/// The places for one result.
pub(crate) struct Cache {
    folders: Vec<PathBuf>,
    /// Of the documents, the settings and the program.
    hash: u64,
}

impl Cache {
    /// For what is computed from the documents of `index` with `settings`.
    pub fn new(index: &Index, settings: &impl Serialize) -> Self {
        Self {
            folders: [index.folder().join(FOLDER)].into_iter().chain(users_folder()).collect(),
            hash: xxh3_64(&codec::encode(&(PROGRAM, index.totals().fingerprint, settings))),
        }
    }

    fn file_name<C: Cached>(&self) -> String {
        format!("{}-{:016x}.cache", C::KIND, self.hash)
    }

    /// What was kept, unless it is missing or damaged.
    pub fn load<C: Cached>(&self) -> Option<C> {
        self.folders.iter().find_map(|folder| {
            let (mut file, mut cached) =
                (SectionFile::open(&folder.join(self.file_name::<C>())).ok()?, C::default());
            file.advise(Access::Whole);
            file.verify().and_then(|()| cached.arrays(&mut file)).ok().map(|()| cached)
        })
    }

    /// Keeps `cached` in the first folder that takes it, and returns that.
    pub fn save<C: Cached>(&self, cached: &mut C) -> Result<&Path> {
        let mut save = |folder| self.save_in(folder, cached).map(|()| folder);
        let first = save(&self.folders[0]);
        first.or_else(|error| self.folders.get(1).and_then(|folder| save(folder).ok()).ok_or(error))
    }

    fn save_in<C: Cached>(&self, folder: &Path, cached: &mut C) -> Result<()> {
        let (prefix, unfinished) = (format!("{}-", C::KIND), format!("{}.unfinished-", C::KIND));
        fs::create_dir_all(folder).at(folder)?;
        // What stays only takes up room, and the next run tries again.
        for entry in fs::read_dir(folder).at(folder)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let age = entry.metadata().ok().and_then(|facts| facts.modified().ok()?.elapsed().ok());
            if name.starts_with(&prefix) && name.ends_with(".cache") {
                let _ = fs::remove_file(entry.path());
            } else if name.starts_with(&unfinished) && age > Some(ABANDONED) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let scratch = tempfile::TempDir::with_prefix_in(unfinished, folder).at(folder)?;
        let path = scratch.path().join("arrays");
        let mut file = SectionWriter::create(&path)?;
        cached.arrays(&mut file)?;
        file.finish()?;
        fs::rename(&path, folder.join(self.file_name::<C>())).at(folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Numbers(Stored<u32>);

    impl Cached for Numbers {
        const KIND: &'static str = "numbers";

        fn arrays(&mut self, transfer: &mut impl Transfer) -> Result<()> {
            transfer.array("numbers", &mut self.0)
        }
    }

    #[test]
    fn a_cache_moves_on_from_a_folder_that_it_cannot_write_and_is_never_stale_or_damaged() {
        let scratch = tempfile::tempdir().unwrap();
        let [blocked, free] = ["blocked", "free"].map(|name| scratch.path().join(name));
        fs::write(&blocked, "").unwrap();
        let [old, new] = [1, 2].map(|hash| Cache { folders: vec![blocked.clone(), free.clone()], hash });
        assert_eq!(old.save(&mut Numbers(vec![1].into())).unwrap(), free);
        assert!(new.load::<Numbers>().is_none());
        new.save(&mut Numbers(vec![2; 100].into())).unwrap();
        assert_eq!(*new.load::<Numbers>().unwrap().0, [2; 100]);
        assert_eq!(fs::read_dir(&free).unwrap().count(), 1);

        let path = free.join(new.file_name::<Numbers>());
        let mut bytes = fs::read(&path).unwrap();
        bytes[4100] ^= 1;
        fs::write(&path, bytes).unwrap();
        assert!(new.load::<Numbers>().is_none());
    }
}
