//! The one writer of an index. It alone changes the manifest.

mod outcome;
mod tables;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::dedup::Candidates;
use super::draft::{self, Draft};
use super::feed::{FileFeed, Pending};
use super::identify::{Given, identify};
use super::inspect::ListTexts;
use super::names::{self, Names};
use super::remote::{self, Builders, Inspector, Order};
use super::task::{Task, build_shards};
use super::{BuildOptions, lock, plan, shard_writer};
use crate::crawl::{Digest, Entry, Loss, Reader};
use crate::error::At;
use crate::index::ledger::{Place, Reading, Source, SourceId};
use crate::index::manifest::{self, Manifest, ManifestFile, Step, Summary};
use crate::index::{Index, Shard, Totals, integrity};
use crate::progress::{Amount, Progress};
use crate::{Error, Result};
use outcome::Forgotten;
pub use outcome::Outcome;

/// A task on another machine gets about so many bytes of files for each word of a shard, which fills a few shards.
/// Its last shard is short, and all of it is done again if its machine fails.
const TASK_BYTES_A_WORD: u64 = 16;

/// Adds to an index. If it is dropped, or its process is killed, the index keeps the shards committed so far.
pub struct Writer {
    draft: Draft,
    /// The checksum of the manifest that it last read or wrote.
    written: Option<u64>,
    /// All but its `read` and `totals`, which are filled in at the end.
    outcome: Outcome,
    read: FxHashSet<SourceId>,
    /// Whether the index had no table when it was opened.
    is_first_run: bool,
    lock: Option<File>,
}

impl Writer {
    /// Opens the index in `folder`, or starts one. A second writer is refused.
    pub fn open(folder: impl AsRef<Path>, options: BuildOptions) -> Result<Self> {
        options.check()?;
        let folder = folder.as_ref();
        fs::create_dir_all(folder).at(folder)?;
        Self::open_with(lock::acquire(folder)?, folder, options)
    }

    pub(super) fn open_with(lock: Option<File>, folder: &Path, options: BuildOptions) -> Result<Self> {
        let file = ManifestFile::open(folder)?;
        let written = file.as_ref().map(ManifestFile::checksum);
        let mut manifest = match file {
            Some(file) => file.read_all()?,
            None => Manifest {
                summary: Summary { id: names::random_id(), ..Summary::default() },
                ..Manifest::default()
            },
        };
        let names = Names { folder: fs::canonicalize(folder).at(folder)?, id: manifest.summary.id.clone() };
        manifest.ledger.move_to(&names.folder);
        let Summary { shards, tables, .. } = &mut manifest.summary;
        let shards = shards.iter_mut().map(|entry| (&entry.file, entry.checksum, &mut entry.sound_at));
        let tables = tables.iter_mut().map(|entry| (&entry.file, entry.checksum, &mut entry.sound_at));
        // One at a time: each open file keeps a huge page mapped, which would count against the build's memory.
        for (file, checksum, sound_at) in shards.chain(tables) {
            *sound_at = integrity::open(&names.folder.join(file), checksum, *sound_at)?.changed();
        }
        let is_first_run = manifest.summary.tables.is_empty();
        let draft = Draft { manifest, names, options, broken_up: Vec::new() };
        let mut writer = Self {
            draft,
            written,
            outcome: Outcome::default(),
            read: FxHashSet::default(),
            is_first_run,
            lock,
        };
        if writer.lock.is_none() {
            // A new manifest stops any other writer at its next commit, before that can name a file swept up here.
            writer.save()?;
        }
        writer.sweep()?;
        Ok(writer)
    }

    /// Rebuilds the shards of an earlier format, and returns how many there were. Each step is committed, and the
    /// shards that it replaces are deleted. Adding and forgetting files start with this.
    pub fn upgrade(&mut self, progress: &dyn Progress) -> Result<usize> {
        let steps = self.draft.plan_upgrade(progress);
        for shards in &steps {
            self.draft.upgrade(shards, progress)?;
            self.save().and_then(|()| self.sweep())?;
        }
        Ok(steps.iter().map(Vec::len).sum())
    }

    /// Indexes what is new among `files`, on this machine.
    pub fn add_files(&mut self, files: &[PathBuf], progress: &dyn Progress) -> Result<()> {
        let options = self.draft.options.fitted(1)?;
        // A shard keeps two threads busy. More build further shards, as far as memory goes.
        let affordable = options.memory / shard_writer::memory_for(options.shard_words());
        let most = (rayon::current_num_threads() / 2).min(affordable as usize);
        let mut tasks = self.plan(files, Inspector { builders: None, progress }, |_| most)?;
        let memory = options.memory / tasks.len().max(1) as u64;
        tasks.iter_mut().for_each(|task| task.options.memory = memory);
        progress.stage("Indexing", Amount::Bytes(tasks.iter().map(Task::bytes).sum()));
        let writer = Mutex::new(self);
        let commit = |step| writer.lock().expect("a commit does not panic").commit(&[step]);
        tasks.par_iter().try_for_each(|task| task.run(progress, commit))
    }

    /// Indexes what is new among `files`, on `builders`.
    pub fn add_files_on(
        &mut self,
        builders: &dyn Builders,
        files: &[PathBuf],
        progress: &dyn Progress,
    ) -> Result<()> {
        if self.draft.names.folder.to_str().is_none() {
            return Err(Error::input("a cluster needs an index whose path is UTF-8. Name another folder"));
        }
        let (machines, task_bytes) =
            (builders.machines()?, TASK_BYTES_A_WORD * self.draft.options.shard_words());
        let inspector = Inspector { builders: Some(builders), progress };
        let tasks = self.plan(files, inspector, |bytes| machines.max((bytes / task_bytes) as usize))?;
        let bytes: Vec<u64> = tasks.iter().map(Task::bytes).collect();
        progress.stage("Indexing", Amount::Bytes(bytes.iter().sum()));
        remote::give(
            builders,
            tasks.into_iter().map(Order::Build),
            progress,
            |results: Vec<(usize, Vec<Step>)>| {
                progress.advance(results.iter().map(|&(number, _)| bytes[number]).sum());
                self.commit(&results.into_iter().flat_map(|(_, steps)| steps).collect::<Vec<_>>())
            },
        )
    }

    /// Forgets the files that `typed` names: a file, or a folder of them. The documents and the losses of a
    /// source go with its last file.
    pub fn forget(&mut self, typed: &[String], progress: &dyn Progress) -> Result<Forgotten> {
        // A mistyped name must not start an upgrade.
        typed.iter().try_for_each(|typed| self.draft.manifest.ledger.named(typed).map(drop))?;
        self.upgrade(progress)?;
        let documents = |draft: &Draft| Totals::of(&draft.manifest.summary, 0).documents;
        let before = documents(&self.draft);
        let (outdated, copies) = self.draft.manifest.ledger.forget(typed)?;
        self.draft.catch_up(&outdated, progress)?;
        self.save().map(|()| Forgotten { documents: before - documents(&self.draft), copies })
    }

    /// Forgets the losses of `strays` that an earlier run took for data.
    pub fn forget_strays(&mut self, strays: &[PathBuf]) {
        let held = self.draft.manifest.held();
        self.draft.manifest.ledger.forget_strays(strays, &held);
    }

    /// Indexes a file that is built into the program.
    pub fn add_bytes(&mut self, name: &str, bytes: &'static [u8], progress: &dyn Progress) -> Result<()> {
        let mut digest = Digest::default();
        digest.write_all(bytes).at(name)?;
        let file = Pending {
            name: name.to_owned(),
            source: digest.content().hash,
            bytes: bytes.len() as u64,
            ..Pending::default()
        };
        let (names, options) = (self.draft.names.clone(), self.draft.options.fitted(1)?);
        let source = Source {
            name: name.to_owned(),
            bytes: file.bytes,
            options: options.read.clone(),
            places: vec![Place { name: name.to_owned(), ..Place::default() }],
            ..Source::default()
        };
        self.draft.manifest.ledger.sources.insert(file.source.clone(), source);
        let feed = FileFeed::new(&file, Reader::from_bytes(name, bytes, &options.read), progress);
        build_shards(&names, &options, feed.map(Ok), progress, |step| {
            self.draft.manifest.apply(&step);
            Ok(())
        })
    }

    /// Fills a new index with the documents of `index` whose [`crate::index::Documents::hash`] is `wanted`.
    pub fn add_subset(
        &mut self,
        index: &Index,
        wanted: impl Fn(u64) -> bool + Sync,
        progress: &dyn Progress,
    ) -> Result<()> {
        progress.stage("Sampling", Amount::Unknown);
        let is_wanted = |shard: &Shard, number| wanted(shard.documents.hash(number));
        self.draft.replace(&BTreeSet::new(), draft::documents_of(index.shards(), is_wanted), progress)
    }

    /// Merges small shards, writes the manifest, merges tables, and deletes what is no longer needed.
    pub fn finish(self, progress: &dyn Progress) -> Result<Outcome> {
        self.finish_on(None, progress)
    }

    /// [`Self::finish`], where `builders` merge the tables, if there are any.
    pub fn finish_on(mut self, builders: Option<&dyn Builders>, progress: &dyn Progress) -> Result<Outcome> {
        let small = plan::shards_to_merge(&self.draft.manifest.summary, self.draft.options.shard_words());
        self.draft.rebuild(&small, Some, "Merging small shards", progress)?;
        let sources = &self.draft.manifest.ledger.sources;
        if self.outcome.is_empty_handed(self.read.iter().filter_map(|id| sources.get(id))) {
            // Such a run is an error, and is not held against the index.
            self.take_read();
        }
        self.save()?;
        self.sweep()?;
        // What was one table becomes one again first, so that a file which changes often stays in a small one.
        for among in std::mem::take(&mut self.draft.broken_up) {
            self.merge_tables(|file| among.contains(file), builders, progress)?;
        }
        while self.merge_tables(|_| true, builders, progress)? {}
        self.take_read();
        let Draft { manifest: Manifest { summary, .. }, names, .. } = &self.draft;
        let files = summary.files().chain([manifest::FILE_NAME]);
        let bytes =
            files.filter_map(|file| fs::metadata(names.folder.join(file)).ok()).map(|file| file.len()).sum();
        Ok(Outcome { totals: Totals::of(summary, bytes), ..self.outcome })
    }

    /// Moves the sources that were read from the ledger to the outcome.
    fn take_read(&mut self) {
        let sources = &mut self.draft.manifest.ledger.sources;
        let (read, rest): (Vec<_>, _) =
            std::mem::take(sources).into_iter().partition(|(id, _)| self.read.contains(id));
        *sources = rest.into_iter().collect();
        self.outcome.read.extend(read.into_iter().map(|(_, source)| source));
    }

    /// Records `files` as unfinished, and returns tasks that will finish them. The documents of the sources that
    /// they succeed are taken out here. Given the size of what is left to read, `most` limits the number of tasks.
    fn plan(
        &mut self,
        files: &[PathBuf],
        inspector: Inspector,
        most: impl FnOnce(u64) -> usize,
    ) -> Result<Vec<Task>> {
        self.upgrade(inspector.progress)?;
        let mut identified = identify(files, &mut self.draft.manifest.ledger, inspector)?;
        self.draft.recognise(&mut identified, inspector)?;
        let Draft { manifest, options, .. } = &mut self.draft;
        let held = manifest.held();
        let changes = manifest.ledger.enter(identified, &held, &options.read)?;
        self.draft.catch_up(&changes.outdated, inspector.progress)?;
        (self.outcome.replaced, self.outcome.refused) = (changes.replaced, changes.refused);
        let mut pending = self.pending(changes.entered);
        self.save()?;
        if self.draft.options.dedup && !pending.is_empty() {
            self.mark_duplicates(&mut pending, inspector)?;
        }
        let Draft { names, options, .. } = &self.draft;
        let most = most(pending.iter().map(|file| file.bytes).sum());
        let task = |files| Task { names: names.clone(), options: options.clone(), files };
        Ok(plan::share_out(pending, most, options.shard_words()).into_iter().map(task).collect())
    }

    /// Those of the `given` files that have to be read. The rest are accounted for in the outcome.
    fn pending(&mut self, given: Vec<Given>) -> Vec<Pending> {
        let (held, mut pending, mut seen) = (self.draft.manifest.held(), Vec::new(), FxHashSet::default());
        for Given { place, source: id, unreadable, .. } in given {
            let Some(source) = self.draft.manifest.ledger.sources.get_mut(&id) else { continue };
            if let Some(cause) = unreadable {
                source.reading = Reading { finished: true, ..Reading::default() };
                source.reading.note(&Entry::Loss(Loss { offset: 0, cause }));
                self.read.insert(id);
            } else if source.reading.finished && held.contains_key(&id) {
                self.outcome.known += 1;
            } else if !seen.insert(id.clone()) {
                self.outcome.copies += 1;
            } else if source.reading.finished {
                self.read.insert(id);
            } else {
                pending.push(Pending {
                    path: place.path.into(),
                    name: source.name.clone(),
                    bytes: place.bytes,
                    indexed: held.get(&id).map_or(0, |&(_, last)| last),
                    source: id,
                    needs_content: source.content.is_none(),
                    duplicates: Vec::new(),
                });
            }
        }
        pending
    }

    fn mark_duplicates(&self, pending: &mut [Pending], inspector: Inspector) -> Result<()> {
        let options = &self.draft.options.read;
        let list = |file: &Pending| ListTexts {
            path: file.path.clone(),
            options: options.clone(),
            indexed: file.indexed,
        };
        let mut candidates =
            Candidates::new(inspector.inspect(pending.iter().map(list).collect(), Order::ListTexts)?);
        for entry in &self.draft.manifest.summary.shards {
            candidates.exclude(self.draft.open_shard(entry)?.documents.texts());
        }
        pending
            .iter_mut()
            .zip(candidates.into_duplicates())
            .for_each(|(file, records)| file.duplicates = records);
        Ok(())
    }

    /// Makes steps of tasks part of the index.
    fn commit(&mut self, steps: &[Step]) -> Result<()> {
        self.check_alone()?;
        self.draft.manifest.commit(&self.draft.names.folder, steps)?;
        for Step { shard, ended, .. } in steps {
            self.outcome.added += shard.as_ref().map_or(0, |(shard, _)| shard.documents);
            self.read.extend(ended.iter().map(|ended| ended.source.clone()));
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        self.check_alone()?;
        let Draft { manifest, names, .. } = &mut self.draft;
        self.written = Some(manifest.write(&names.folder, names.new_temporary(), names.new_journal())?);
        Ok(())
    }

    /// Where locks are missing, or hold on one machine only, the writer whose manifest has been replaced gives way.
    fn check_alone(&self) -> Result<()> {
        let folder = &self.draft.names.folder;
        if ManifestFile::checksum_in(folder)? == self.written {
            Ok(())
        } else {
            Err(lock::another_writer(folder))
        }
    }

    fn sweep(&self) -> Result<()> {
        let summary = &self.draft.manifest.summary;
        let needed: FxHashSet<&str> = summary.files().chain(summary.journal.as_deref()).collect();
        self.draft.names.sweep(|name| needed.contains(name))
    }
}
