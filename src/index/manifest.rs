//! The manifest: which shards and tables make up an index, and which records of which files they hold.
//!
//! Its sections are JSON. Every reader needs the small summary; only writers and `info` need the ledger, which
//! grows with the number of files. While a build runs, both are brought up to date from its [`journal`].

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::journal;
use super::ledger::{Holdings, Ledger, LeftOut, Reading, SourceId};
use super::storage::{Kind, SectionFile, SectionWriter, Stamp};
use crate::crawl::Content;
use crate::error::At;
use crate::{Error, Result};

pub(super) const FILE_NAME: &str = "manifest.suchas";

const SUMMARY: Kind = Kind { name: "summary", version: 2 };
const LEDGER: Kind = Kind { name: "ledger", version: 2 };
const LEFT_OUT: Kind = Kind { name: "left_out", version: 2 };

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
    /// The file's time of change when it was last known to be sound.
    pub sound_at: Option<Stamp>,
    /// The new names of the sources that have been renamed since it was written, so that moving a crawl rewrites no
    /// shard.
    #[serde(default)]
    pub renamed: BTreeMap<SourceId, String>,
}

/// A table, as the manifest knows it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct TableEntry {
    /// Its name in the index's folder.
    pub file: String,
    pub checksum: u64,
    /// The file's time of change when it was last known to be sound.
    pub sound_at: Option<Stamp>,
    /// The files of its shards, in order.
    pub shards: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Summary {
    /// Random. Every file that a writer makes has a name that starts with it.
    pub id: String,
    pub shards: Vec<ShardEntry>,
    /// Each shard is in one, unless it is of the first format.
    #[serde(default)]
    pub tables: Vec<TableEntry>,
    pub unfinished_files: u64,
    pub losses: u64,
    /// The name of the file to which further steps are committed. No two manifests have the same.
    pub journal: Option<String>,
}

impl Summary {
    /// The files of its shards and tables.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.shards.iter().map(|shard| &*shard.file).chain(self.tables.iter().map(|table| &*table.file))
    }

    /// The shards that have yet to be upgraded.
    pub fn shards_of_first_format(&self) -> impl Iterator<Item = &ShardEntry> {
        let in_tables: FxHashSet<&String> = self.tables.iter().flat_map(|table| &table.shards).collect();
        self.shards.iter().filter(move |shard| !in_tables.contains(&shard.file))
    }
}

/// What one commit adds. The steps of a task are committed in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Step {
    pub shard: Option<(ShardEntry, Holdings)>,
    /// That of the shard alone.
    pub table: Option<TableEntry>,
    pub left_out: LeftOut,
    /// The sources that have no documents beyond this step.
    pub ended: Vec<Ended>,
}

/// A source that has been read to its end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ended {
    pub source: SourceId,
    pub reading: Reading,
    /// Given if it was not known before.
    pub content: Option<Content>,
}

impl Step {
    fn apply_to_summary(&self, summary: &mut Summary) {
        summary.shards.extend(self.shard.iter().map(|(entry, _)| entry.clone()));
        summary.tables.extend(self.table.clone());
        summary.unfinished_files = summary.unfinished_files.saturating_sub(self.ended.len() as u64);
        summary.losses += self.ended.iter().map(|ended| ended.reading.lost).sum::<u64>();
    }

    fn apply_to_ledger(&self, ledger: &mut Ledger) {
        ledger
            .holdings
            .extend(self.shard.iter().map(|(entry, holdings)| (entry.file.clone(), holdings.clone())));
        for (id, duplicates) in &self.left_out {
            if let Some(source) = ledger.sources.get_mut(id) {
                source.left_out += duplicates.len() as u64;
            }
        }
        for Ended { source, reading, content } in &self.ended {
            if let Some(source) = ledger.sources.get_mut(source) {
                source.reading = reading.clone();
                source.content = source.content.take().or_else(|| content.clone());
            }
        }
    }

    fn apply_to_left_out(&self, left_out: &mut LeftOut) {
        for (id, duplicates) in &self.left_out {
            left_out.entry(id.clone()).or_default().extend_from_slice(duplicates);
        }
    }
}

/// All of a manifest, as a writer holds it.
#[derive(Default)]
pub(super) struct Manifest {
    pub summary: Summary,
    pub ledger: Ledger,
    pub left_out: LeftOut,
}

impl Manifest {
    pub fn apply(&mut self, step: &Step) {
        step.apply_to_summary(&mut self.summary);
        step.apply_to_ledger(&mut self.ledger);
        step.apply_to_left_out(&mut self.left_out);
    }

    /// For each source of which the index has documents or duplicates: about how many, and the last record.
    pub fn held(&self) -> BTreeMap<SourceId, (u64, u64)> {
        let kept = self.ledger.holdings.values().flatten().map(|(id, &records)| (id, records));
        let left_out = self.left_out.iter().flat_map(|(id, duplicates)| {
            duplicates.iter().map(move |duplicate| (id, (duplicate.record, duplicate.record)))
        });
        let mut held = BTreeMap::<&SourceId, (u64, u64)>::new();
        for (id, (first, last)) in kept.chain(left_out) {
            let (records, highest) = held.entry(id).or_default();
            (*records, *highest) = (*records + (last - first + 1), last.max(*highest));
        }
        held.into_iter().map(|(id, records)| (id.clone(), records)).collect()
    }

    /// Replaces the manifest in `folder` in one rename, and returns the new one's checksum. Further steps go to
    /// a new `journal`.
    pub fn write(&mut self, folder: &Path, temporary: PathBuf, journal: String) -> Result<u64> {
        let readings = || self.ledger.sources.values().map(|source| &source.reading);
        self.summary.unfinished_files = readings().filter(|reading| !reading.finished).count() as u64;
        self.summary.losses = readings().map(|reading| reading.lost).sum();
        self.summary.journal = Some(journal);

        let mut file = SectionWriter::create(&temporary)?;
        put(&mut file, SUMMARY, &self.summary)?;
        put(&mut file, LEDGER, &self.ledger)?;
        put(&mut file, LEFT_OUT, &self.left_out)?;
        let checksum = file.finish()?;
        // The names of new shards must be on disk before a manifest that needs them, and that before old ones go.
        sync_folder(folder)?;
        fs::rename(&temporary, folder.join(FILE_NAME)).at(&temporary)?;
        sync_folder(folder).map(|()| checksum)
    }

    /// Makes `steps` part of the index in `folder`. The manifest there must call their sources unfinished.
    pub fn commit(&mut self, folder: &Path, steps: &[Step]) -> Result<()> {
        let journal =
            self.summary.journal.as_ref().expect("a manifest that has been written names a journal");
        sync_folder(folder)?;
        journal::append(&folder.join(journal), steps)?;
        steps.iter().for_each(|step| self.apply(step));
        Ok(())
    }
}

fn put(file: &mut SectionWriter, kind: Kind, value: &impl Serialize) -> Result<()> {
    file.put_with(kind, |out| {
        let mut out = BufWriter::new(out);
        serde_json::to_writer(&mut out, value)?;
        out.flush()
    })
}

fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) { File::open(folder).and_then(|folder| folder.sync_all()).at(folder) } else { Ok(()) }
}

/// A manifest and its journal, as they were at one moment.
pub(super) struct ManifestFile {
    pub summary: Summary,
    file: SectionFile,
    steps: Vec<Step>,
}

impl ManifestFile {
    /// `None` if `folder` holds no index.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        loop {
            let Some(file) = open_file(folder)? else { return Ok(None) };
            let mut summary: Summary = parse(&file, SUMMARY)?;
            let steps = match summary.journal.as_ref().filter(|_| summary.unfinished_files > 0) {
                None => Vec::new(),
                Some(name) => match journal::read::<Step>(&folder.join(name))? {
                    Some(steps) => steps,
                    None if Self::checksum_in(folder)? == Some(file.checksum()) => Vec::new(),
                    // A writer has just taken the journal into a new manifest.
                    None => continue,
                },
            };
            steps.iter().for_each(|step| step.apply_to_summary(&mut summary));
            return Ok(Some(Self { summary, file, steps }));
        }
    }

    /// The [`Self::checksum`] of the manifest that is in `folder` now.
    pub fn checksum_in(folder: &Path) -> Result<Option<u64>> {
        Ok(open_file(folder)?.map(|file| file.checksum()))
    }

    pub fn ledger(&self) -> Result<Ledger> {
        let mut ledger: Ledger = parse(&self.file, LEDGER)?;
        if is_version_1(&self.file) {
            ledger.migrate_from_version_1();
        }
        self.steps.iter().for_each(|step| step.apply_to_ledger(&mut ledger));
        Ok(ledger)
    }

    pub fn read_all(self) -> Result<Manifest> {
        let mut left_out =
            if is_version_1(&self.file) { LeftOut::new() } else { parse(&self.file, LEFT_OUT)? };
        self.steps.iter().for_each(|step| step.apply_to_left_out(&mut left_out));
        Ok(Manifest { ledger: self.ledger()?, summary: self.summary, left_out })
    }

    /// Tells it from any other manifest.
    pub fn checksum(&self) -> u64 {
        self.file.checksum()
    }

    pub fn bytes(&self) -> u64 {
        self.file.bytes()
    }

    pub fn verify(&self) -> Result<()> {
        self.file.verify()
    }
}

fn open_file(folder: &Path) -> Result<Option<SectionFile>> {
    match SectionFile::open(&folder.join(FILE_NAME)) {
        Err(Error::Io { source, .. }) if source.kind() == std::io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// Version 2 only adds to version 1, so the same types read both.
fn is_version_1(file: &SectionFile) -> bool {
    file.section(Kind { version: 1, ..SUMMARY }).is_ok()
}

fn parse<T: DeserializeOwned>(file: &SectionFile, kind: Kind) -> Result<T> {
    let kind = if is_version_1(file) { Kind { version: 1, ..kind } } else { kind };
    serde_json::from_slice(&file.read(kind)?).map_err(|error| Error::damaged(file.path(), error))
}
