//! A writer's copy of the manifest, and the changes to it that rebuild shards from their own text.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::BuildOptions;
use super::dedup::Heirs;
use super::feed::{self, Item};
use super::names::Names;
use super::table_writer;
use super::task::build_shards;
use crate::Result;
use crate::index::content::Stored;
use crate::index::ledger::{Reading, SourceId};
use crate::index::manifest::{Manifest, ShardEntry, Step, TableEntry};
use crate::index::{DocumentId, Shard};
use crate::progress::{Amount, Progress};

/// Nothing here commits: old and new shards must change places at once, when the manifest is next written.
pub(super) struct Draft {
    pub manifest: Manifest,
    pub names: Names,
    pub options: BuildOptions,
    /// For each table that has lost a shard, the files of the tables that its other shards have been given.
    pub broken_up: Vec<BTreeSet<String>>,
}

impl Draft {
    pub fn open_shard(&self, entry: &ShardEntry) -> Result<Shard> {
        Shard::open(&self.names.folder, entry)
    }

    /// Takes out `outdated` sources with their documents, and brings the names of the rest up to date.
    pub fn catch_up(&mut self, outdated: &BTreeSet<SourceId>, progress: &dyn Progress) -> Result<()> {
        let was_interrupted = outdated.iter().any(|id| !self.manifest.ledger.sources[id].reading.finished);
        let waiting = self.take_out(outdated, progress)?;
        self.manifest.ledger.sources.retain(|id, _| !outdated.contains(id));
        if was_interrupted {
            // The texts that these were left out for may never come now, so they must be read again.
            self.take_out(&waiting, progress)?;
            for (_, source) in self.manifest.ledger.sources.iter_mut().filter(|(id, _)| waiting.contains(*id))
            {
                (source.reading, source.left_out) = (Reading::default(), 0);
            }
        }
        let earlier = self.manifest.ledger.settle_names();
        self.rename(&earlier);
        Ok(())
    }

    /// Takes out the documents of `sources`. Returns what [`Heirs::settle`] does.
    fn take_out(
        &mut self,
        sources: &BTreeSet<SourceId>,
        progress: &dyn Progress,
    ) -> Result<BTreeSet<SourceId>> {
        let holdings = self.manifest.ledger.holdings.iter();
        let affected = holdings.filter(|(_, holdings)| holdings.keys().any(|id| sources.contains(id)));
        let affected: BTreeSet<String> = affected.map(|(file, _)| file.clone()).collect();
        let mut heirs = Heirs::new(&self.manifest.left_out, sources);
        for entry in &self.manifest.summary.shards {
            if heirs.is_empty() {
                break;
            }
            let documents = &self.open_shard(entry)?.documents;
            let staying = documents
                .ids()
                .zip(documents.texts())
                .filter(|&(number, _)| !sources.contains(documents.ledger_id(number)));
            staying.for_each(|(_, &text)| heirs.dismiss(text));
        }
        let keep = |stored: Stored| {
            if sources.contains(&stored.source_id) {
                heirs.inherit(stored.document.text)
            } else {
                Some(stored)
            }
        };
        self.rebuild(&affected, keep, "Rebuilding shards", progress)?;
        self.manifest.left_out.retain(|id, _| !sources.contains(id));
        Ok(heirs.settle(&mut self.manifest))
    }

    /// Notes the new names of the sources that had `earlier` ones in the entry of each shard that holds them.
    pub fn rename(&mut self, earlier: &BTreeMap<SourceId, String>) {
        let Manifest { summary, ledger, .. } = &mut self.manifest;
        for entry in summary.shards.iter_mut().filter(|_| !earlier.is_empty()) {
            let renamed = ledger.holdings[&entry.file].keys().filter(|id| earlier.contains_key(*id));
            entry.renamed.extend(renamed.map(|id| (id.clone(), ledger.sources[id].name.clone())));
        }
    }

    /// Replaces the shards in `files` with new ones, which hold what `keep` makes of their documents.
    pub fn rebuild(
        &mut self,
        files: &BTreeSet<String>,
        mut keep: impl FnMut(Stored) -> Option<Stored> + Send,
        stage: &str,
        progress: &dyn Progress,
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        // A shard that loses its table, and is too large to be sorted again as it is, is rebuilt as smaller ones.
        let (summary, memory) = (&self.manifest.summary, self.options.fitted(1)?.memory);
        let broken = summary.tables.iter().filter(|table| has_any(table, files));
        let affected: BTreeSet<&String> = broken.flat_map(|table| &table.shards).collect();
        let is_rebuilt = |entry: &&ShardEntry| {
            files.contains(&entry.file)
                || affected.contains(&entry.file) && table_writer::memory_to_sort(entry.words) > memory
        };
        let entries = summary.shards.iter().filter(is_rebuilt);
        let files = &entries.clone().map(|entry| entry.file.clone()).collect();
        let shards: Vec<Shard> = entries.map(|entry| self.open_shard(entry)).collect::<Result<_>>()?;
        progress
            .stage(stage, Amount::Steps(shards.iter().map(|shard| u64::from(shard.documents.len())).sum()));
        let kept = documents_of(&shards, |_, _| true).filter_map(|stored| {
            progress.advance(1);
            stored.map(&mut keep).transpose()
        });
        self.replace(files, kept, progress)
    }

    /// Replaces the shards in `files` with new ones of `documents`. A table that loses a shard is broken up.
    pub fn replace(
        &mut self,
        files: &BTreeSet<String>,
        documents: impl Iterator<Item = Result<Stored>> + Send,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (sources, mut steps) = (&self.manifest.ledger.sources, Vec::<Step>::new());
        let named = |mut stored: Stored| {
            if let Some(source) = sources.get(&stored.source_id) {
                stored.source.clone_from(&source.name);
            }
            Item::Document(stored)
        };
        build_shards(
            &self.names,
            &self.options.fitted(1)?,
            documents.map(|stored| stored.map(named)),
            progress,
            |step| {
                steps.push(step);
                Ok(())
            },
        )?;
        let Manifest { summary, ledger, .. } = &mut self.manifest;
        summary.shards.retain(|entry| !files.contains(&entry.file));
        ledger.holdings.retain(|file, _| !files.contains(file));
        let broken: Vec<TableEntry> = summary.tables.extract_if(.., |table| has_any(table, files)).collect();
        steps.iter().for_each(|step| self.manifest.apply(step));
        broken.iter().try_for_each(|table| self.break_up(table, progress))
    }

    /// Gives each shard that is left of `table` a table of its own.
    fn break_up(&mut self, table: &TableEntry, progress: &dyn Progress) -> Result<()> {
        let entries = self.manifest.summary.shards.iter().filter(|entry| table.shards.contains(&entry.file));
        let entries: Vec<&ShardEntry> = entries.collect();
        if entries.is_empty() {
            return Ok(());
        }
        progress.stage(
            "Sorting the rest of a table",
            Amount::Steps(entries.iter().map(|entry| entry.words).sum()),
        );
        let sort = |entry: &&ShardEntry| {
            progress.checkpoint()?;
            let table = table_writer::sort(&self.names, &entry.file, self.open_shard(entry)?.word_text());
            table.inspect(|_| progress.advance(entry.words))
        };
        let largest = entries.iter().map(|entry| entry.words).max().unwrap_or(0);
        let at_a_time = self.options.fitted(1)?.memory / table_writer::memory_to_sort(largest);
        let mut tables = Vec::new();
        for some in entries.chunks(at_a_time.max(1) as usize) {
            tables.extend(some.par_iter().map(sort).collect::<Result<Vec<_>>>()?);
        }
        self.broken_up.push(tables.iter().map(|table| table.file.clone()).collect());
        self.manifest.summary.tables.extend(tables);
        Ok(())
    }
}

/// Whether `table` has any of the shards in `files`.
fn has_any(table: &TableEntry, files: &BTreeSet<String>) -> bool {
    table.shards.iter().any(|file| files.contains(file))
}

/// Those documents of `shards` that are `wanted`, given their shard and their number.
pub(super) fn documents_of<'a>(
    shards: impl IntoIterator<Item = &'a Shard, IntoIter: Send>,
    wanted: impl Fn(&Shard, DocumentId) -> bool + Copy + Send,
) -> impl Iterator<Item = Result<Stored>> + Send {
    shards
        .into_iter()
        .flat_map(move |shard| feed::or_error(shard.stored(move |number| wanted(shard, number))))
}
