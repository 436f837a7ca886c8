//! The one writer of an index. It alone changes the manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;

use super::feed::{FileFeed, Item, Pending};
use super::names::{self, Names};
use super::plan::{self, Given, Hashes};
use super::shard_writer::Built;
use super::task::{Task, build_shards};
use super::{BuildOptions, shard_writer};
use crate::crawl::{Entry, Loss, Reader};
use crate::error::At;
use crate::index::folder::open_shard;
use crate::index::manifest::{self, Holdings, Ledger, ManifestFile, Reading, ShardEntry, Source, Summary};
use crate::index::{Index, Shard, Totals};
use crate::progress::{Amount, Progress};
use crate::{Error, Result};

const LOCK: &str = "manifest.lock";

/// What a build did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// What the index now holds.
    pub totals: Totals,
    /// The files that were read, by the hash of their content.
    pub read: BTreeMap<String, Source>,
    /// How many files were in the index already, under this name or another.
    pub known: u64,
    /// How many were copies of another that was given.
    pub copies: u64,
    /// How many documents were added.
    pub added: u64,
    /// Files that have changed, and whose earlier documents were replaced.
    pub replaced: Vec<PathBuf>,
    /// Files that have changed for the worse, and whose earlier documents were kept.
    pub refused: Vec<PathBuf>,
}

impl Outcome {
    /// Whether files were given, and none of them has a document.
    pub fn found_nothing(&self) -> bool {
        let gave_nothing = |source: &Source| source.reading.documents == 0;
        !self.read.is_empty()
            && self.known == 0
            && self.refused.is_empty()
            && self.read.values().all(gave_nothing)
    }
}

/// Adds to an index. If it is dropped, or its process is killed, the index keeps the shards committed so far.
pub struct Writer {
    pub(super) names: Names,
    pub(super) options: BuildOptions,
    summary: Summary,
    ledger: Ledger,
    outcome: Outcome,
    /// The system releases it when the process ends, however it ends.
    _lock: File,
}

impl Writer {
    /// Opens the index in `folder`, or starts one. A second writer is refused.
    pub fn open(folder: impl AsRef<Path>, options: BuildOptions) -> Result<Self> {
        options.check()?;
        let folder = folder.as_ref();
        fs::create_dir_all(folder).at(folder)?;
        let lock = File::options().append(true).create(true).open(folder.join(LOCK)).at(folder)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::input(format!(
                "another `suchas index` is writing to {}. Wait until it ends",
                folder.display()
            )),
            TryLockError::Error(source) => Error::Io { path: folder.join(LOCK), source },
        })?;
        let (summary, mut ledger) = match ManifestFile::open(folder)? {
            Some(manifest) => (manifest.summary()?, manifest.ledger()?),
            None => (Summary { id: names::random_id(), ..Summary::default() }, Ledger::default()),
        };
        let names = Names { folder: fs::canonicalize(folder).at(folder)?, id: summary.id.clone() };
        ledger.move_to(&names.folder);
        let writer = Self { names, options, summary, ledger, outcome: Outcome::default(), _lock: lock };
        // One at a time: each open shard keeps a huge page mapped, which would count against the build's memory.
        writer.summary.shards.iter().try_for_each(|entry| writer.open_shard(entry).map(drop))?;
        writer.sweep()?;
        Ok(writer)
    }

    /// Indexes what is new among `files`, on this machine.
    pub fn add_files(&mut self, files: &[PathBuf], progress: &dyn Progress) -> Result<()> {
        // A shard keeps two threads busy. More build further shards, as far as memory goes.
        let affordable = self.options.memory / shard_writer::memory_for(self.options.shard_words());
        let most = (rayon::current_num_threads() / 2).min(affordable as usize);
        let mut tasks = self.plan(files, |paths| plan::hash_files(paths, progress), |_| most, progress)?;
        let memory = self.options.memory / tasks.len().max(1) as u64;
        tasks.iter_mut().for_each(|task| task.options.memory = memory);
        progress.stage("Indexing", Amount::Bytes(tasks.iter().map(Task::bytes).sum()));
        let writer = Mutex::new(self);
        let commit = |built| writer.lock().expect("a commit does not panic").commit([built]);
        tasks.par_iter().try_for_each(|task| task.run(progress, commit))
    }

    /// Takes out the documents and the losses of the files that `typed` names: a file, or a folder of them.
    /// Returns how many documents that was.
    pub fn forget(&mut self, typed: &[String], progress: &dyn Progress) -> Result<u64> {
        let documents = |summary: &Summary| summary.shards.iter().map(|shard| shard.documents).sum::<u64>();
        let before = documents(&self.summary);
        let hashes = typed.iter().map(|typed| self.ledger.named(typed)).collect::<Result<Vec<_>>>()?;
        let hashes = hashes.into_iter().flatten().cloned().collect();
        self.catch_up(&hashes, &BTreeSet::new(), progress)?;
        self.save().map(|()| before - documents(&self.summary))
    }

    /// Indexes a file that is built into the program.
    pub fn add_bytes(&mut self, name: &str, bytes: &'static [u8], progress: &dyn Progress) -> Result<()> {
        let hash = plan::content_hash(bytes).at(name)?;
        let file =
            Pending { path: name.into(), name: name.to_owned(), hash, bytes: bytes.len() as u64, indexed: 0 };
        let source = Source {
            name: name.to_owned(),
            bytes: file.bytes,
            options: self.options.read.clone(),
            ..Source::default()
        };
        self.ledger.sources.insert(file.hash.clone(), source);
        let (names, options) = (self.names.clone(), self.options.clone());
        let feed = FileFeed::new(&file, Reader::from_bytes(name, bytes, &options.read), progress);
        build_shards(&names, &options, feed.map(Ok), progress, |built| self.commit([built]))
    }

    /// Fills a new index with the documents of `index` whose [`crate::index::Documents::hash`] is `wanted`.
    pub fn add_subset(
        &mut self,
        index: &Index,
        wanted: impl Fn(u64) -> bool + Sync,
        progress: &dyn Progress,
    ) -> Result<()> {
        let keep = |shard: &Shard, document, _: &str| wanted(shard.table.documents.hash(document));
        self.rewrite(index.shards(), keep, "Sampling", progress)?
            .into_iter()
            .for_each(|built| self.record(built));
        self.save()
    }

    /// Records `files` as unfinished, and returns tasks that will finish them. Given the size of what is left
    /// to read, `most` limits their number.
    ///
    /// A file is known by its content. If a path's content has changed, the documents of the earlier content
    /// are taken out here, unless the new content is damaged and has fewer.
    pub(super) fn plan(
        &mut self,
        files: &[PathBuf],
        hash: impl FnOnce(&[PathBuf]) -> Result<Hashes>,
        most: impl FnOnce(u64) -> usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Task>> {
        let mut given = plan::identify(files, &self.ledger, hash, progress)?;
        given.sort_by(|one, other| one.path.cmp(&other.path));
        let changes = self.ledger.enter(&mut given, &self.options.read)?;
        self.catch_up(&changes.outdated, &changes.renamed, progress)?;
        (self.outcome.replaced, self.outcome.refused) = (changes.replaced, changes.refused);

        let (held, mut pending, mut seen) = (self.ledger.held(), Vec::new(), BTreeSet::new());
        for Given { place, bytes, hash, unreadable, .. } in given {
            let Some(source) = self.ledger.sources.get(&hash) else { continue };
            if let Some(cause) = unreadable {
                let mut reading = Reading { finished: true, ..Reading::default() };
                reading.note(&Entry::Loss(Loss { offset: 0, cause }));
                self.record(Built { shard: None, ended: vec![(hash, reading)] });
            } else if source.reading.finished && held.contains_key(&hash) {
                self.outcome.known += 1;
            } else if !seen.insert(hash.clone()) {
                self.outcome.copies += 1;
            } else if source.reading.finished {
                self.record(Built { shard: None, ended: vec![(hash, source.reading.clone())] });
            } else {
                let (name, indexed) = (source.name.clone(), held.get(&hash).map_or(0, |&(_, last)| last));
                pending.push(Pending { path: place.path.into(), name, hash, bytes, indexed });
            }
        }
        self.save()?;
        let most = most(pending.iter().map(|file| file.bytes).sum());
        let task = |files| Task { names: self.names.clone(), options: self.options.clone(), files };
        Ok(plan::share_out(pending, most, self.options.shard_words()).into_iter().map(task).collect())
    }

    /// Makes steps of tasks part of the index.
    pub(super) fn commit(&mut self, steps: impl IntoIterator<Item = Built>) -> Result<()> {
        for built in steps {
            self.outcome.added += built.shard.as_ref().map_or(0, |(shard, _)| shard.documents);
            self.record(built);
        }
        self.save()
    }

    /// Merges small shards and deletes what is no longer needed.
    pub fn finish(mut self, progress: &dyn Progress) -> Result<Outcome> {
        let small = plan::to_merge(&self.summary.shards, self.options.shard_words());
        if !small.is_empty() {
            let shards = self.open_shards(|file| small.iter().any(|other| other == file))?;
            let merged = self.rewrite(&shards, |_, _, _| true, "Merging small shards", progress)?;
            self.replace_shards(&small, merged);
            self.save()?;
        }
        if self.outcome.found_nothing() {
            // Such a run is an error, and is not held against the index.
            self.ledger.sources.retain(|hash, _| !self.outcome.read.contains_key(hash));
            self.save()?;
        }
        self.sweep()?;
        let files = self.summary.shards.iter().map(|shard| shard.file.as_str()).chain([manifest::FILE_NAME]);
        let bytes = files
            .filter_map(|file| fs::metadata(self.names.folder.join(file)).ok())
            .map(|file| file.len())
            .sum();
        Ok(Outcome { totals: Totals::of(&self.summary, bytes), ..self.outcome })
    }

    /// Rebuilds the shards that hold documents of `outdated` sources, without them, and of `renamed` ones.
    fn catch_up(
        &mut self,
        outdated: &BTreeSet<String>,
        renamed: &BTreeSet<String>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let is_affected = |holdings: &Holdings| {
            holdings.keys().any(|hash| outdated.contains(hash) || renamed.contains(hash))
        };
        let affected = self.ledger.holdings.iter().filter(|(_, holdings)| is_affected(holdings));
        let affected: Vec<String> = affected.map(|(file, _)| file.clone()).collect();
        if !affected.is_empty() {
            let shards = self.open_shards(|file| affected.iter().any(|other| other == file))?;
            let rebuilt =
                self.rewrite(&shards, |_, _, hash| !outdated.contains(hash), "Rebuilding shards", progress)?;
            self.replace_shards(&affected, rebuilt);
        }
        self.ledger.sources.retain(|hash, _| !outdated.contains(hash));
        Ok(())
    }

    /// Builds new shards from the stored text of `shards`. `keep` is given each document's shard, number and
    /// source. Nothing is committed, since old and new shards must change places at once.
    fn rewrite(
        &self,
        shards: &[Shard],
        keep: impl Fn(&Shard, u32, &str) -> bool + Sync,
        stage: &str,
        progress: &dyn Progress,
    ) -> Result<Vec<Built>> {
        progress.stage(
            stage,
            Amount::Steps(shards.iter().map(|shard| u64::from(shard.table.documents.len())).sum()),
        );
        let stores = shards
            .iter()
            .map(|shard| Ok((0..).zip(shard.fulltext()?.stored()?).map(move |stored| (shard, stored))));
        let stores: Vec<_> = stores.collect::<Result<_>>()?;
        let feed = stores.into_iter().flatten().filter_map(|(shard, (number, stored))| {
            progress.advance(1);
            let kept = stored.map(|mut stored| {
                if let Some(source) = self.ledger.sources.get(&stored.source_hash) {
                    stored.source.clone_from(&source.name);
                }
                keep(shard, number, &stored.source_hash).then_some(Item::Document(stored))
            });
            kept.transpose()
        });
        let mut rewritten = Vec::new();
        build_shards(&self.names, &self.options, feed, progress, |built| {
            rewritten.push(built);
            Ok(())
        })?;
        Ok(rewritten)
    }

    fn replace_shards(&mut self, old: &[String], new: Vec<Built>) {
        self.summary.shards.retain(|shard| !old.contains(&shard.file));
        self.ledger.holdings.retain(|file, _| !old.contains(file));
        new.into_iter().for_each(|built| self.record(built));
    }

    fn record(&mut self, Built { shard, ended }: Built) {
        if let Some((entry, holdings)) = shard {
            self.ledger.holdings.insert(entry.file.clone(), holdings);
            self.summary.shards.push(entry);
        }
        for (hash, reading) in ended {
            if let Some(source) = self.ledger.sources.get_mut(&hash) {
                source.reading = reading;
                self.outcome.read.insert(hash, source.clone());
            }
        }
    }

    fn open_shards(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Shard>> {
        let entries = self.summary.shards.iter().filter(|entry| wanted(&entry.file));
        entries.map(|entry| self.open_shard(entry)).collect()
    }

    fn open_shard(&self, entry: &ShardEntry) -> Result<Shard> {
        open_shard(&self.names.folder.join(&entry.file), entry.checksum)
    }

    fn save(&mut self) -> Result<()> {
        let readings = || self.ledger.sources.values().map(|source| &source.reading);
        self.summary.unfinished_files = readings().filter(|reading| !reading.finished).count() as u64;
        self.summary.losses = readings().map(|reading| reading.lost).sum();
        manifest::commit(&self.names.folder, self.names.new_temporary(), &self.summary, &self.ledger)
    }

    fn sweep(&self) -> Result<()> {
        self.names.sweep(|name| self.ledger.holdings.contains_key(name))
    }
}
