//! A writer's copy of the manifest, and the changes to it that rebuild shards from their stored text.

use std::collections::{BTreeMap, BTreeSet};

use super::BuildOptions;
use super::dedup::Heirs;
use super::feed::Item;
use super::names::Names;
use super::task::build_shards;
use crate::Result;
use crate::index::Shard;
use crate::index::fulltext::Stored;
use crate::index::ledger::{Reading, SourceId};
use crate::index::manifest::{Manifest, Renamed, ShardEntry, Step};
use crate::index::table::TextHash;
use crate::progress::{Amount, Progress};

/// Nothing here commits: old and new shards must change places at once, when the manifest is next written.
pub(super) struct Draft {
    pub manifest: Manifest,
    pub names: Names,
    pub options: BuildOptions,
}

impl Draft {
    pub fn open_shard(&self, entry: &ShardEntry) -> Result<Shard> {
        Shard::open_listed(&self.names.folder.join(&entry.file), entry)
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
        let ambiguous = self.rename(&earlier);
        self.rebuild(&ambiguous, Some, "Rebuilding shards", progress)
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
            let shard = self.open_shard(entry)?;
            if !affected.contains(&entry.file) {
                shard.table.text_hashes().iter().for_each(|&text| heirs.dismiss(text));
                continue;
            }
            for stored in shard.fulltext()?.stored()? {
                let Stored { document, source_hash, .. } = stored?;
                if !sources.contains(&source_hash) {
                    heirs.dismiss(TextHash::of(&document.text));
                }
            }
        }
        let keep = |stored: Stored| {
            if sources.contains(&stored.source_hash) {
                heirs.inherit(stored.document.text)
            } else {
                Some(stored)
            }
        };
        self.rebuild(&affected, keep, "Rebuilding shards", progress)?;
        self.manifest.left_out.retain(|id, _| !sources.contains(id));
        Ok(heirs.settle(&mut self.manifest))
    }

    /// Notes in each shard's entry which of its sources had `earlier` names. Returns the shards for which that
    /// will not do, because a ledger of version 1 gave two of their sources one name.
    fn rename(&mut self, earlier: &BTreeMap<SourceId, String>) -> BTreeSet<String> {
        let Manifest { summary, ledger, .. } = &mut self.manifest;
        let mut ambiguous = BTreeSet::new();
        for entry in summary.shards.iter_mut().filter(|_| !earlier.is_empty()) {
            let mut stored_names = BTreeSet::new();
            for id in ledger.holdings[&entry.file].keys() {
                let to = ledger.sources[id].name.clone();
                let renamed = entry.renamed.remove(id).map(|renamed| renamed.from);
                let from = renamed.unwrap_or_else(|| earlier.get(id).unwrap_or(&to).clone());
                if !stored_names.insert(from.clone()) {
                    ambiguous.insert(entry.file.clone());
                }
                if from != to {
                    entry.renamed.insert(id.clone(), Renamed { from, to });
                }
            }
        }
        ambiguous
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
        let entries = self.manifest.summary.shards.iter().filter(|entry| files.contains(&entry.file));
        let shards: Vec<Shard> = entries.map(|entry| self.open_shard(entry)).collect::<Result<_>>()?;
        let sources = &self.manifest.ledger.sources;
        let named = |_: &Shard, _, stored| {
            let mut stored = keep(stored)?;
            if let Some(source) = sources.get(&stored.source_hash) {
                stored.source.clone_from(&source.name);
            }
            Some(stored)
        };
        let steps = self.rewrite(&shards, named, stage, progress)?;
        self.manifest.summary.shards.retain(|entry| !files.contains(&entry.file));
        self.manifest.ledger.holdings.retain(|file, _| !files.contains(file));
        steps.iter().for_each(|step| self.manifest.apply(step));
        Ok(())
    }

    /// Builds new shards from what `keep` makes of each document of `shards`, given its shard and its number.
    pub fn rewrite(
        &self,
        shards: &[Shard],
        mut keep: impl FnMut(&Shard, u32, Stored) -> Option<Stored> + Send,
        stage: &str,
        progress: &dyn Progress,
    ) -> Result<Vec<Step>> {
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
            stored.map(|stored| keep(shard, number, stored).map(Item::Document)).transpose()
        });
        let mut steps = Vec::new();
        build_shards(&self.names, &self.options.fitted(1)?, feed, progress, |step| {
            steps.push(step);
            Ok(())
        })?;
        Ok(steps)
    }
}
