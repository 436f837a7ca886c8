//! The manifest: which shards make up an index, and which records of which files they hold.
//!
//! It has two sections of JSON. Every reader needs the small summary; only writers and `info` need the
//! ledger, which grows with the number of files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::storage::{Kind, SectionFile, SectionWriter};
use crate::crawl::{Loss, ReadOptions};
use crate::error::At;
use crate::{Error, Result};

pub(super) const FILE_NAME: &str = "manifest.suchas";

const SUMMARY: Kind = Kind { name: "summary", version: 1 };
const LEDGER: Kind = Kind { name: "ledger", version: 1 };

/// A shard, as the manifest knows it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ShardEntry {
    /// Its name in the index's folder.
    pub file: String,
    pub checksum: u64,
    pub documents: u64,
    pub words: u64,
    pub text_bytes: u64,
    /// The wrapping sum of its documents' hashes.
    pub fingerprint: u64,
    /// Whether it was closed for lack of room, so that merging it would gain nothing.
    pub full: bool,
}

/// For each file's hash, the first and the last of its records in one shard.
pub(super) type Holdings = BTreeMap<String, (u64, u64)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Summary {
    /// Random. Every file that a writer makes has a name that starts with it.
    pub id: String,
    pub shards: Vec<ShardEntry>,
    pub unfinished_files: u64,
    pub losses: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ledger {
    /// Where the index was when it was last written.
    pub folder: String,
    /// By the hash of their content.
    pub sources: BTreeMap<String, Source>,
    /// By the shard's file name.
    pub holdings: BTreeMap<String, Holdings>,
}

/// A file that has been given to the index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    /// Its path, as it was first given.
    pub name: String,
    /// Its size.
    pub bytes: u64,
    /// How it is read.
    pub options: ReadOptions,
    /// What reading it has found so far.
    pub reading: Reading,
    /// Where this content has been seen.
    pub(super) places: Vec<Place>,
}

impl Source {
    /// The other names under which its content was given.
    pub fn copies(&self) -> impl Iterator<Item = &str> {
        self.places.iter().map(|place| place.name.as_str()).filter(|&name| name != self.name)
    }
}

/// Where a file was seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Place {
    /// As it was given.
    pub name: String,
    /// From the root.
    pub path: String,
    /// When it was last changed, so that an unchanged file need not be hashed again.
    pub changed: (u64, u32),
}

impl Ledger {
    /// The hashes of the sources that `typed` names: by a whole name, or else by a path that leads to them, or
    /// else by the end of their name or of a folder in it. To name none is an error.
    pub fn named(&self, typed: &str) -> Result<Vec<&String>> {
        let plain = |name: &'_ str| Path::new(name.trim_start_matches("./")).to_owned();
        let (wanted, path) = (plain(typed), fs::canonicalize(typed).ok());
        let names =
            |source: &Source| source.copies().chain([source.name.as_str()]).map(plain).collect::<Vec<_>>();
        let ways: [&dyn Fn(&Source) -> bool; 3] = [
            &|source| names(source).contains(&wanted),
            &|source| {
                path.as_ref().is_some_and(|path| {
                    source.places.iter().any(|place| Path::new(&place.path).starts_with(path))
                })
            },
            &|source| {
                names(source)
                    .iter()
                    .flat_map(|name| name.ancestors())
                    .any(|part| !typed.is_empty() && part.ends_with(&wanted))
            },
        ];
        let mut found = ways.iter().map(|way| {
            self.sources.iter().filter(|(_, source)| way(source)).map(|(hash, _)| hash).collect::<Vec<_>>()
        });
        found.find(|hashes| !hashes.is_empty()).ok_or_else(|| {
            Error::input(format!("no file in the index is called {typed:?}. `suchas info` lists the files"))
        })
    }
}

/// What was found in a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

pub(super) struct ManifestFile(SectionFile);

impl ManifestFile {
    /// `None` if `folder` holds no index.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        match SectionFile::open(&folder.join(FILE_NAME)) {
            Err(Error::Io { source, .. }) if source.kind() == std::io::ErrorKind::NotFound => Ok(None),
            opened => opened.map(|file| Some(Self(file))),
        }
    }

    pub fn summary(&self) -> Result<Summary> {
        self.parse(SUMMARY)
    }

    pub fn ledger(&self) -> Result<Ledger> {
        self.parse(LEDGER)
    }

    pub fn checksum(&self) -> u64 {
        self.0.checksum()
    }

    pub fn bytes(&self) -> u64 {
        self.0.bytes()
    }

    pub fn verify(&self) -> Result<()> {
        self.0.verify()
    }

    fn parse<T: DeserializeOwned>(&self, kind: Kind) -> Result<T> {
        serde_json::from_slice(&self.0.read(kind)?).map_err(|error| Error::damaged(self.0.path(), error))
    }
}

/// Replaces the manifest in one rename, which is the only commit that an index has.
pub(super) fn commit(folder: &Path, temporary: PathBuf, summary: &Summary, ledger: &Ledger) -> Result<()> {
    let mut file = SectionWriter::create(&temporary)?;
    file.put_with(SUMMARY, |out| out.write_all(&serde_json::to_vec(summary)?))?;
    file.put_with(LEDGER, |out| out.write_all(&serde_json::to_vec(ledger)?))?;
    file.finish()?;
    // The names of new shards must be on disk before a manifest that needs them, and that before old ones go.
    sync_folder(folder)?;
    fs::rename(&temporary, folder.join(FILE_NAME)).at(&temporary)?;
    sync_folder(folder)
}

fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) { File::open(folder).and_then(|folder| folder.sync_all()).at(folder) } else { Ok(()) }
}
