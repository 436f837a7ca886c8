//! The ledger: which sources an index has, where they were seen, and which shards hold their records.
//!
//! A *source* is a content: the unpacked bytes of a file. A *place* is a path at which a source was seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::content::TextHash;
use super::storage::Stamp;
use crate::crawl::{Content, Loss, ReadOptions};
use crate::{Error, Result};

/// Stands for a source in the ledger and in the shards. It is the hash of the first file that held it.
pub(super) type SourceId = String;

/// For each source, the first and the last of its records in one shard.
pub(super) type Holdings = BTreeMap<SourceId, (u64, u64)>;

/// For each source, the documents that `--dedup` left out.
pub(super) type LeftOut = BTreeMap<SourceId, Vec<Duplicate>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ledger {
    /// Where the index was when it was last written.
    pub folder: String,
    pub sources: BTreeMap<SourceId, Source>,
    /// By the shard's file name.
    pub holdings: BTreeMap<String, Holdings>,
}

/// The content of a file that has been given to the index, and of all its copies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    /// The name of one of its places. No other source has it.
    pub name: String,
    /// The size of the file there.
    pub bytes: u64,
    /// How it is read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: ReadOptions,
    /// What reading it has found so far.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: Reading,
    /// How many of the documents that were found are left out as duplicates.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_out: u64,
    pub(super) places: Vec<Place>,
    /// The hash of its first bytes, which rules out most files as its copies.
    pub(super) head: Option<u64>,
    /// That of a compressed file is known once the file has been read.
    pub(super) content: Option<Content>,
}

impl Source {
    /// The other names under which its content was given.
    pub fn copies(&self) -> impl Iterator<Item = &str> {
        self.current_places().map(|place| place.name.as_str()).filter(|&name| name != self.name)
    }

    pub(super) fn current_places(&self) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(|place| !place.former)
    }
}

/// What was found in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    /// Whether all of it that can be read is in the index.
    pub finished: bool,
    /// Its documents.
    pub documents: u64,
    /// How many parts of it could not be read.
    pub lost: u64,
    /// The first [`Self::LISTED_LOSSES`] of those.
    pub losses: Vec<Loss>,
    /// How many records were left out on purpose or mended, by reason.
    pub remarks: BTreeMap<String, u64>,
}

impl Reading {
    /// A file with more losses than this has the rest only counted.
    pub const LISTED_LOSSES: usize = 1000;
}

/// A document that was left out, with all that is needed to put it in if the one with its text is taken out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Duplicate {
    pub text: TextHash,
    pub record: u64,
    pub url: String,
    pub id: String,
}

/// A path at which a source was seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Place {
    /// The path as it was given, or more of it where that is the name of another place.
    pub name: String,
    /// The [`whole_path`].
    pub path: String,
    /// The size of the file, as it lies on disk.
    pub bytes: u64,
    /// The hash of those bytes.
    pub hash: String,
    /// When the file was last changed, so that an unchanged one need not be hashed again.
    pub changed: Option<Stamp>,
    pub folder: Option<FolderId>,
    /// Whether the source has moved on. The place is kept so that its name never comes to mean another file.
    #[serde(skip_serializing_if = "is_default")]
    pub former: bool,
}

/// A folder's inode and time of creation, which it keeps when it is moved. An inode alone is soon used again.
pub(super) type FolderId = (u64, Stamp);

/// Such a field is not written, since a ledger can list millions of files.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// `path` from the root, whether or not it exists. Links to its folders are followed, but a link at its end is a
/// place of its own, which stays the same if it is pointed elsewhere.
pub(super) fn whole_path(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let resolved = path
        .ancestors()
        .skip(1)
        .find_map(|folder| Some(fs::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?)));
    Ok(resolved.unwrap_or(path))
}

/// A name without the `./` that it may start with.
pub(super) fn plain(name: &str) -> &Path {
    Path::new(name).strip_prefix(".").unwrap_or(Path::new(name))
}

/// The places that someone means by a name.
pub(super) struct Named<'a> {
    pub places: Vec<(&'a SourceId, &'a Place)>,
    /// If it is only the end of a name: the files and folders that end so.
    pub completions: BTreeSet<&'a Path>,
}

impl Ledger {
    /// The places that `typed` names: as a path that leads to them, or else as a whole name, or else as a link to
    /// them, or else as the end of a path or of a folder in a name. To name none is an error.
    pub fn named(&self, typed: &str) -> Result<Named<'_>> {
        let (wanted, target) = (plain(typed), fs::canonicalize(typed).ok());
        let path = if Path::new(typed).is_dir() { target.clone() } else { whole_path(typed.as_ref()).ok() };
        let lies_under = |place: &Place, path: &Option<PathBuf>| {
            path.as_ref().is_some_and(|path| Path::new(&place.path).starts_with(path))
        };
        let is_linked_from_inside = |place: &Place| {
            path.is_some()
                && plain(&place.name).starts_with(wanted)
                && whole_path(place.name.as_ref()).is_ok_and(|path| path == Path::new(&place.path))
        };
        let ways: [&dyn Fn(&Place) -> bool; 3] = [
            &|place| lies_under(place, &path) || is_linked_from_inside(place),
            &|place| plain(&place.name) == wanted,
            &|place| lies_under(place, &target),
        ];
        if let Some(places) = ways.into_iter().find_map(|way| self.places_where(way)) {
            return Ok(Named { places, completions: BTreeSet::new() });
        }
        let places = self.places_where(&|place| completion(place, wanted).is_some()).ok_or_else(|| {
            Error::input(format!("no file in the index is called {typed:?}. `suchas info` lists the files"))
        })?;
        let completions = places.iter().filter_map(|(_, place)| completion(place, wanted)).collect();
        Ok(Named { places, completions })
    }

    /// The names of the sources that `typed` names.
    pub fn source_names(&self, typed: &[String]) -> Result<Vec<String>> {
        let mut names = BTreeSet::new();
        for typed in typed {
            names.extend(self.named(typed)?.places.into_iter().map(|(id, _)| &self.sources[id].name));
        }
        Ok(names.into_iter().cloned().collect())
    }

    /// The current places that fit, or else the former ones, if there are any.
    fn places_where(&self, fits: &dyn Fn(&Place) -> bool) -> Option<Vec<(&SourceId, &Place)>> {
        let places =
            self.sources.iter().flat_map(|(id, source)| source.places.iter().map(move |place| (id, place)));
        let (former, current): (Vec<_>, Vec<_>) =
            places.filter(|(_, place)| fits(place)).partition(|(_, place)| place.former);
        [current, former].into_iter().find(|places| !places.is_empty())
    }

    /// Fills in what version 1 lacks. There, a source was the bytes of one file as they lay on disk.
    pub fn migrate_from_version_1(&mut self) {
        for (id, source) in &mut self.sources {
            for place in &mut source.places {
                (place.hash, place.bytes) = (id.clone(), source.bytes);
            }
        }
    }
}

/// The name of `place`, a folder in that, or its path, if one of them ends with `end`.
fn completion<'a>(place: &'a Place, end: &Path) -> Option<&'a Path> {
    let mut candidates = plain(&place.name).ancestors().chain([Path::new(&place.path)]);
    candidates.find(|candidate| !end.as_os_str().is_empty() && candidate.ends_with(end))
}
