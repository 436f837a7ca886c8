//! An index, opened for reading.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::ledger::Source;
use super::manifest::{ManifestFile, Summary};
use super::shard::Shard;
use super::storage::{codec, memory_allowed};
use super::table::TextHash;
use crate::progress::{Amount, Progress};
use crate::{Error, Result};

/// The shards of an index as they were when it was opened. A writer can go on beside it.
pub struct Index {
    folder: PathBuf,
    manifest: ManifestFile,
    shards: Vec<Shard>,
}

/// What an index holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// The pages.
    pub documents: u64,
    /// Their words.
    pub words: u64,
    /// The shards that hold them.
    pub shards: u64,
    /// The size of their text, as UTF-8.
    pub text_bytes: u64,
    /// The size of the index's files.
    pub index_bytes: u64,
    /// The same for the same URLs and texts, however they were filed, ordered and sharded.
    pub fingerprint: String,
    /// The files that a build has been given and has not finished.
    pub unfinished_files: u64,
    /// The parts of files that could not be read.
    pub losses: u64,
}

impl Totals {
    pub(super) fn of(Summary { shards, unfinished_files, losses, .. }: &Summary, index_bytes: u64) -> Self {
        let fingerprint = shards.iter().fold(0u64, |sum, shard| sum.wrapping_add(shard.fingerprint));
        Self {
            documents: shards.iter().map(|shard| shard.documents).sum(),
            words: shards.iter().map(|shard| shard.words).sum(),
            shards: shards.len() as u64,
            text_bytes: shards.iter().map(|shard| shard.text_bytes).sum(),
            index_bytes,
            fingerprint: format!("{fingerprint:016x}"),
            unfinished_files: *unfinished_files,
            losses: *losses,
        }
    }

    /// Whether all the input is in the index.
    pub fn is_complete(&self) -> bool {
        self.unfinished_files == 0 && self.losses == 0
    }
}

impl Index {
    /// Maps the index in `folder`. A shard that is missing, cut short or changed is an error.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let mut failed = None;
        loop {
            let is_begun = |ManifestFile { summary, .. }: &ManifestFile| {
                !summary.shards.is_empty() || summary.unfinished_files > 0
            };
            let Some(manifest) = ManifestFile::open(folder)?.filter(is_begun) else {
                return Err(Error::input(format!(
                    "there is no index in {}. Build one with `suchas index PATH`, or name its folder with --index",
                    folder.display()
                )));
            };
            match open_shards(folder, &manifest.summary) {
                Ok(shards) => return Ok(Self { folder: folder.to_owned(), manifest, shards }),
                // A writer may have replaced a shard since the manifest was read. If so, there is a new manifest.
                Err(error) if failed.replace(manifest.checksum()) == Some(manifest.checksum()) => {
                    return Err(error);
                }
                Err(_) => {}
            }
        }
    }

    /// The folder that it is in.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its shards. No result may depend on their order or their sizes.
    pub fn shards(&self) -> &[Shard] {
        &self.shards
    }

    /// What it holds.
    pub fn totals(&self) -> Totals {
        Totals::of(
            &self.manifest.summary,
            self.shards.iter().map(Shard::bytes).sum::<u64>() + self.manifest.bytes(),
        )
    }

    /// The files that it was built from, in the order of their names.
    pub fn sources(&self) -> Result<Vec<Source>> {
        let mut sources: Vec<Source> = self.manifest.ledger()?.sources.into_values().collect();
        sources.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(sources)
    }

    /// The [`Source::name`]s of the files that each of `typed` stands for: a file, or a folder of them.
    pub fn source_names(&self, typed: &[String]) -> Result<Vec<String>> {
        self.manifest.ledger()?.source_names(typed)
    }

    /// How many documents are exact duplicates: all of them, less the distinct texts.
    pub fn duplicates(&self) -> u64 {
        self.duplicates_within(memory_allowed() / 4)
    }

    /// Goes over the shards as often as it takes to sort their texts' hashes in `memory` bytes.
    pub(super) fn duplicates_within(&self, memory: u64) -> u64 {
        let passes = (self.totals().documents * size_of::<TextHash>() as u64).div_ceil(memory.max(1));
        let in_pass = |pass| {
            let mut texts = Vec::new();
            for shard in &self.shards {
                texts.extend(shard.table.text_hashes().iter().filter(|text| text.bucket(passes) == pass));
            }
            texts.par_sort_unstable();
            texts.windows(2).filter(|pair: &&[TextHash]| pair[0] == pair[1]).count() as u64
        };
        (0..passes).map(in_pass).sum()
    }

    /// For each shard, what [`open_shard`] needs beside its path.
    pub fn shard_entries(&self) -> impl Iterator<Item = Vec<u8>> {
        self.manifest.summary.shards.iter().map(codec::encode)
    }

    /// Checks the manifest and every shard. Returns how many phrases both halves were found to agree on.
    pub fn verify(&self, progress: &dyn Progress) -> Result<u64> {
        self.manifest.verify()?;
        progress.stage("Verifying", Amount::Bytes(self.shards.iter().map(Shard::bytes).sum()));
        self.shards.iter().try_fold(0, |compared, shard| {
            progress.checkpoint()?;
            let more = shard.verify()?;
            progress.advance(shard.bytes());
            Ok(compared + more)
        })
    }
}

fn open_shards(folder: &Path, summary: &Summary) -> Result<Vec<Shard>> {
    summary.shards.iter().map(|entry| Shard::open_listed(&folder.join(&entry.file), entry)).collect()
}

/// Opens one shard on another machine, given its one of [`Index::shard_entries`].
pub fn open_shard(path: &Path, entry: &[u8]) -> Result<Shard> {
    Shard::open_listed(path, &codec::decode(entry)?)
}
