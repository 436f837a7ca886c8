//! An index, opened for reading.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::content::TextHash;
use super::ledger::Source;
use super::listing::Listing;
use super::manifest::{ManifestFile, Summary};
use super::shard::Shard;
use super::storage::{codec, memory_allowed};
use super::table::Table;
use super::verify;
use crate::progress::{Amount, Progress};
use crate::{Error, Result};

/// The tables and shards of an index as they were when it was opened. A writer can go on beside it.
pub struct Index {
    folder: PathBuf,
    manifest: ManifestFile,
    tables: Vec<Table>,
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
    /// The tables that span those. Each costs a count one search.
    pub tables: u64,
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
    pub(super) fn of(
        Summary { shards, tables, unfinished_files, losses, .. }: &Summary,
        index_bytes: u64,
    ) -> Self {
        let fingerprint = shards.iter().fold(0u64, |sum, shard| sum.wrapping_add(shard.fingerprint));
        Self {
            documents: shards.iter().map(|shard| shard.documents).sum(),
            words: shards.iter().map(|shard| shard.words).sum(),
            shards: shards.len() as u64,
            tables: tables.len() as u64,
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
    /// Maps the index in `folder`. A file that is missing, cut short or changed is an error.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let mut failed = None;
        loop {
            let manifest = open_manifest(folder)?;
            if manifest.summary.shards_of_first_format().next().is_some() {
                return Err(Error::input(format!(
                    "the index in {0} is in the format of an earlier release. Run `suchas upgrade --index {0}`, which rebuilds it in place and needs no crawl",
                    folder.display()
                )));
            }
            let open = |listings: Vec<Listing>| listings.iter().map(|listing| listing.open(folder)).collect();
            match Listing::all(folder, &manifest.summary).and_then(open) {
                Ok(tables) => return Ok(Self { folder: folder.to_owned(), manifest, tables }),
                // A writer may have replaced a file since the manifest was read. If so, there is a new manifest.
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

    /// Fails unless `folder` has an index, of any format.
    pub fn expect_in(folder: &Path) -> Result<()> {
        open_manifest(folder).map(drop)
    }

    /// Its tables. No result may depend on their order or their sizes.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The shards of all its tables. No result may depend on their order or their sizes.
    pub fn shards(&self) -> impl Iterator<Item = &Shard> {
        self.tables.iter().flat_map(Table::shards)
    }

    /// What it holds.
    pub fn totals(&self) -> Totals {
        Totals::of(
            &self.manifest.summary,
            self.tables.iter().map(Table::bytes).sum::<u64>() + self.manifest.bytes(),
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
            for shard in self.shards() {
                texts.extend(shard.documents.texts().iter().filter(|text| text.bucket(passes) == pass));
            }
            texts.par_sort_unstable();
            texts.windows(2).filter(|pair: &&[TextHash]| pair[0] == pair[1]).count() as u64
        };
        (0..passes).map(in_pass).sum()
    }

    /// For each table, what [`open_table`] needs beside the folder.
    pub fn table_listings(&self) -> Result<Vec<Vec<u8>>> {
        Ok(Listing::all(&self.folder, &self.manifest.summary)?.iter().map(codec::encode).collect())
    }

    /// Checks the manifest, every table and every shard. Returns on how many phrases tables and tantivy were found to
    /// agree.
    pub fn verify(&self, progress: &dyn Progress) -> Result<u64> {
        self.manifest.verify()?;
        progress.stage("Verifying", Amount::Bytes(self.tables.iter().map(Table::bytes).sum()));
        self.tables.iter().map(|table| verify::verify(table, progress)).sum()
    }
}

fn open_manifest(folder: &Path) -> Result<ManifestFile> {
    let is_begun = |ManifestFile { summary, .. }: &ManifestFile| {
        !summary.shards.is_empty() || summary.unfinished_files > 0
    };
    ManifestFile::open(folder)?.filter(is_begun).ok_or_else(|| {
        Error::input(format!(
            "there is no index in {}. Build one with `suchas index PATH`, or name its folder with --index",
            folder.display()
        ))
    })
}

/// Opens one table of the index in `folder` on another machine, given its one of [`Index::table_listings`].
pub fn open_table(folder: &Path, listing: &[u8]) -> Result<Table> {
    let listing: Listing = codec::decode(listing)?;
    listing.open(folder).or_else(|error| {
        match open_manifest(folder)?.summary.tables.iter().any(|table| table.file == listing.table.file) {
            true => Err(error),
            false => Err(Error::Failed(format!(
                "the index in {} has changed since it was opened. Open it again",
                folder.display()
            ))),
        }
    })
}
