//! What a manifest says of one table and its shards, which is all that opening them takes.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::manifest::{FILE_NAME, ShardEntry, Summary, TableEntry};
use super::{Shard, Table, integrity};
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Listing {
    pub table: TableEntry,
    /// In the table's order.
    pub shards: Vec<ShardEntry>,
}

impl Listing {
    /// Those of the index in `folder`.
    pub fn all(folder: &Path, summary: &Summary) -> Result<Vec<Self>> {
        let mut shards: FxHashMap<&String, &ShardEntry> =
            summary.shards.iter().map(|entry| (&entry.file, entry)).collect();
        let listing = |table: &TableEntry| {
            let own = table.shards.iter().map(|file| shards.remove(file).cloned());
            Some(Self { table: table.clone(), shards: own.collect::<Option<_>>()? })
        };
        let listings: Option<Vec<Self>> = summary.tables.iter().map(listing).collect();
        listings
            .ok_or_else(|| Error::damaged(&folder.join(FILE_NAME), "a table has a shard that is not listed"))
    }

    pub fn words(&self) -> u64 {
        self.shards.iter().map(|shard| shard.words).sum()
    }

    pub fn open(&self, folder: &Path) -> Result<Table> {
        self.open_with(folder, |_| ())
    }

    /// [`Self::open`], which leaves nothing in this process's memory. Opening maps a huge page or more of each file.
    pub fn open_released(&self, folder: &Path) -> Result<Table> {
        self.open_with(folder, Shard::release).inspect(Table::release)
    }

    fn open_with(&self, folder: &Path, opened: fn(&Shard)) -> Result<Table> {
        let shards = self.shards.iter().map(|entry| Shard::open(folder, entry).inspect(opened));
        let shards = shards.collect::<Result<_>>()?;
        Table::new(
            integrity::open(&folder.join(&self.table.file), self.table.checksum, self.table.sound_at)?,
            shards,
        )
    }
}
