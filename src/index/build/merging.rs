//! Decides which tables are merged, and merges them, without the manifest.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::names::Names;
use super::{BuildOptions, FIXED_MEMORY, plan, table_writer};
use crate::Result;
use crate::index::listing::Listing;
use crate::index::manifest::TableEntry;
use crate::index::storage::lookup::Key;
use crate::index::table::{SAMPLED, merge};
use crate::index::{Shard, Table, physical_memory};
use crate::progress::Progress;

/// Finding one shard's hits of a phrase reads those of all, so a table has no more shards than this.
const MOST_SHARDS: usize = 1024;

/// Tables that could be merged. The plan depends on the machine, so it is made on one of those that will merge.
#[derive(Serialize, Deserialize)]
pub(super) struct MergePlanner {
    pub names: Names,
    pub options: BuildOptions,
    pub tables: Vec<Listing>,
    /// Whether a table is left alone until the smaller ones have caught up with it.
    pub in_tiers: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct MergePlan {
    /// None shares a table with another.
    pub merges: Vec<Merge>,
    /// Whether more memory would have let more tables be merged.
    pub lacks_memory: bool,
}

impl MergePlanner {
    /// Leaves each of so many `machines` a table to merge and to answer for, unless one could soon do it all.
    pub fn share_among(&mut self, machines: usize) {
        const WORTH_A_MACHINE: u64 = 1 << 30;
        let share = self.tables.iter().map(Listing::words).sum::<u64>() / machines.max(1) as u64;
        let share = (share + BuildOptions::MOST_SHARD_WORDS).max(WORTH_A_MACHINE);
        self.options.table_words = self.options.table_words.min(share);
    }

    /// The merges, of which this machine may run so many `at_once`.
    pub fn run(mut self, at_once: usize) -> Result<MergePlan> {
        let limits = Limits {
            in_tiers: self.in_tiers,
            words: self.options.table_words.min(BuildOptions::MOST_TABLE_WORDS),
            memory: self.options.fitted(at_once)?.memory,
            // The rest is for the merge itself, and for what it reads and writes in order.
            stream_bytes: physical_memory() / at_once as u64 / 5 * 3,
        };
        self.tables.sort_by_key(Listing::words);
        let load = |listing: &Listing| Ok(Load::of(listing, &listing.open_released(&self.names.folder)?));
        let loads: Vec<Load> = self.tables.iter().map(load).collect::<Result<_>>()?;
        let (mut plan, mut first) = (MergePlan::default(), 0);
        while first < loads.len() {
            let (count, memory) = limits.smallest_to_merge(&loads[first..], &mut plan.lacks_memory);
            if count > 1 {
                plan.merges.push(Merge {
                    names: self.names.clone(),
                    memory,
                    tables: self.tables[first..][..count].to_vec(),
                });
            }
            first += count;
        }
        Ok(plan)
    }
}

/// What merging some tables takes.
#[derive(Default)]
struct Load {
    words: u64,
    shards: usize,
    stream_bytes: u64,
    largest_shard_bytes: u64,
    sampled_words: FxHashSet<Key>,
}

impl Load {
    fn of(listing: &Listing, table: &Table) -> Self {
        Self {
            words: listing.words(),
            shards: table.shards().len(),
            stream_bytes: table.shards().iter().map(Shard::stream_bytes).sum(),
            largest_shard_bytes: table.shards().iter().map(Shard::bytes).max().unwrap_or(0),
            sampled_words: table.dictionary.sample(),
        }
    }

    fn add(&mut self, other: &Self) {
        self.words += other.words;
        self.shards += other.shards;
        self.stream_bytes += other.stream_bytes;
        self.largest_shard_bytes = self.largest_shard_bytes.max(other.largest_shard_bytes);
        self.sampled_words.extend(&other.sampled_words);
    }
}

/// How large a merge may be.
struct Limits {
    in_tiers: bool,
    words: u64,
    memory: u64,
    /// Each round reads all over the text, so the system must be able to keep that in its cache.
    stream_bytes: u64,
}

impl Limits {
    /// How many of the first of `loads`, which grow, should become one table, and the memory for that. It is one if
    /// none should. Sets `lacks_memory` if that is all that keeps the next table out.
    fn smallest_to_merge(&self, loads: &[Load], lacks_memory: &mut bool) -> (usize, u64) {
        let (mut together, mut best) = (Load::default(), (1, 0));
        for (count, load) in (1..).zip(loads) {
            let joins = !self.in_tiers || plan::joins(load.words, together.words);
            together.add(load);
            if together.words > self.words || together.shards > MOST_SHARDS {
                break;
            }
            match self.memory_for(&together) {
                None => {
                    *lacks_memory |= joins && count > 1;
                    break;
                }
                Some(memory) if joins => best = (count, memory),
                Some(_) => {}
            }
        }
        best
    }

    /// What is left for a merge beside the shard that it reads, if that is enough.
    fn memory_for(&self, load: &Load) -> Option<u64> {
        let memory = self.memory.saturating_sub(FIXED_MEMORY + load.largest_shard_bytes);
        let distinct_words = (load.sampled_words.len() * SAMPLED) as u64;
        let fits = load.words <= memory.saturating_mul(merge::SYMBOLS_PER_BYTE)
            && load.stream_bytes <= self.stream_bytes
            && distinct_words * merge::BYTES_PER_WORD <= memory.min(merge::MOST_WORD_MEMORY);
        fits.then_some(memory)
    }
}

/// Tables that are to become one. It can be sent to any machine that sees the index's folder.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Merge {
    names: Names,
    memory: u64,
    tables: Vec<Listing>,
}

impl Merge {
    pub fn words(&self) -> u64 {
        self.tables.iter().map(Listing::words).sum()
    }

    /// Writes the new table. It becomes part of the index only when the writer commits it.
    pub fn run(&self, progress: &dyn Progress) -> Result<TableEntry> {
        let tables = self.tables.iter().map(|listing| listing.open_released(&self.names.folder));
        let tables: Vec<Table> = tables.collect::<Result<_>>()?;
        let shards = self.tables.iter().flat_map(|listing| listing.table.shards.clone()).collect();
        table_writer::write(&self.names, shards, |file| {
            merge::write_merged(file, &tables, self.memory, progress)
        })
    }
}
