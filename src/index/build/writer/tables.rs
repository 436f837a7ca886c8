//! Has tables merged, here or on other machines, and commits the results.

use rustc_hash::FxHashSet;

use super::Writer;
use crate::Result;
use crate::index::build::draft::Draft;
use crate::index::build::merging::{Merge, MergePlan, MergePlanner};
use crate::index::build::names;
use crate::index::build::remote::{self, Builders, Order};
use crate::index::listing::Listing;
use crate::index::manifest::TableEntry;
use crate::progress::{Amount, Progress};

impl Writer {
    /// Merges those of the tables whose files are `wanted` that should be, and says whether there were any.
    pub(super) fn merge_tables(
        &mut self,
        wanted: impl Fn(&str) -> bool,
        builders: Option<&dyn Builders>,
        progress: &dyn Progress,
    ) -> Result<bool> {
        let Draft { manifest, names, options, .. } = &self.draft;
        let mut tables = Listing::all(&names.folder, &manifest.summary)?;
        tables.retain(|listing| wanted(&listing.table.file));
        if tables.len() < 2 {
            self.outcome.merging_lacked_memory = false;
            return Ok(false);
        }
        let mut planner = MergePlanner {
            names: names.clone(),
            options: options.clone(),
            tables,
            in_tiers: !self.is_first_run,
        };
        let mut plan = MergePlan::default();
        if let Some(builders) = builders {
            planner.share_among(builders.machines()?);
            remote::give(builders, [Order::PlanMerges(planner)].into_iter(), progress, |mut planned| {
                plan = planned.swap_remove(0).1;
                Ok(())
            })?;
        } else {
            plan = planner.run(1)?;
        }
        let merges = plan.merges;
        self.outcome.merging_lacked_memory = plan.lacks_memory;
        if merges.is_empty() {
            return Ok(false);
        }
        progress.stage("Merging tables", Amount::Steps(merges.iter().map(Merge::words).sum()));
        match builders {
            Some(builders) => {
                remote::give(builders, merges.iter().cloned().map(Order::Merge), progress, |merged| {
                    merged.into_iter().try_for_each(|(number, table)| {
                        progress.advance(merges[number].words());
                        self.commit_merged(table)
                    })
                })?
            }
            None => merges.iter().try_for_each(|merge| self.commit_merged(merge.run(progress)?))?,
        }
        self.sweep().map(|()| true)
    }

    /// Puts `merged` in the place of the tables that had its shards, and deletes those.
    fn commit_merged(&mut self, merged: TableEntry) -> Result<()> {
        let (tables, shards) =
            (&mut self.draft.manifest.summary.tables, FxHashSet::from_iter(&merged.shards));
        let is_replaced = |table: &mut TableEntry| table.shards.iter().any(|file| shards.contains(file));
        let replaced: Vec<TableEntry> = tables.extract_if(.., is_replaced).collect();
        tables.push(merged);
        self.save()?;
        // A sweep would also take the files of merges that are still running.
        replaced.iter().for_each(|table| names::remove(&self.draft.names.folder.join(&table.file)));
        Ok(())
    }
}
