//! Adds files to an index.
//!
//! A [`Writer`] holds the lock and the manifest, and plans `Task`s. A task reads files and builds shards,
//! on this machine or on another, and reports each as a `Step`, which the writer commits. Each new shard
//! has a table of its own, and in the end the writer has tables merged.

mod dedup;
mod draft;
mod feed;
mod identify;
mod inspect;
mod lock;
mod merging;
mod names;
mod place;
mod plan;
mod recognise;
mod remote;
mod shard_writer;
mod succession;
mod table_writer;
mod task;
#[cfg(test)]
mod tests;
mod upgrade;
mod writer;

use serde::{Deserialize, Serialize};

pub use remote::{Builders, carry_out};
pub use writer::{Outcome, Writer};

use crate::crawl::ReadOptions;
use crate::index::memory_allowed;
use crate::{Error, Result};

/// The program, the buffers of files, and tantivy's empty tables.
const FIXED_MEMORY: u64 = 50_000_000;

/// How an index is built.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildOptions {
    /// How files are read.
    pub read: ReadOptions,
    /// A shard is closed once it has this many words, or [`Self::MOST_SHARD_WORDS`].
    pub shard_words: u64,
    /// Tables are merged only up to this many words, or [`Self::MOST_TABLE_WORDS`].
    pub table_words: u64,
    /// The bytes of memory that the build may use. Less memory makes smaller shards and tables. It uses less than this
    /// where the machine, the control group or `ulimit` allows less.
    pub memory: u64,
    /// Whether to leave out each document whose text is already in the index.
    pub dedup: bool,
}

impl BuildOptions {
    /// The largest shard.
    pub const MOST_SHARD_WORDS: u64 = 128_000_000;
    /// The largest table.
    pub const MOST_TABLE_WORDS: u64 = 128_000_000_000;
    /// Enough for the largest shard of ordinary text.
    pub const DEFAULT_MEMORY: u64 = 4 << 30;
    /// A build cannot be held to less than this.
    pub const LEAST_MEMORY: u64 = 64_000_000;

    fn check(&self) -> Result<()> {
        if self.shard_words == 0 {
            return Err(Error::input("--shard-words must be at least 1"));
        } else if self.memory < Self::LEAST_MEMORY {
            return Err(Error::input(format!("--memory must be at least 64MB, not {} bytes", self.memory)));
        }
        self.read.check()
    }

    /// The same options, with no more memory than each of `builds` builds can have side by side in this process.
    fn fitted(&self, builds: usize) -> Result<Self> {
        /// The largest window of an ordinary zstd file.
        const WINDOW: u64 = 128 << 20;
        const NEEDED: u64 = BuildOptions::LEAST_MEMORY * 3 / 2;
        let allowed = memory_allowed() / builds as u64;
        if allowed < NEEDED {
            return Err(Error::Failed(format!(
                "a build needs {} MB of memory, and is allowed {} MB. Raise the limit of ulimit -d, ulimit -v or your job",
                NEEDED / 1_000_000,
                allowed / 1_000_000
            )));
        }
        // Limits also count room that growing arrays have reserved, and what the allocator keeps.
        let affordable = (allowed.saturating_sub(WINDOW) / 3 * 2).max(Self::LEAST_MEMORY);
        Ok(Self { memory: self.memory.min(affordable), ..self.clone() })
    }

    fn shard_words(&self) -> u64 {
        self.shard_words.min(Self::MOST_SHARD_WORDS)
    }
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            read: ReadOptions::default(),
            shard_words: Self::MOST_SHARD_WORDS,
            table_words: Self::MOST_TABLE_WORDS,
            memory: Self::DEFAULT_MEMORY,
            dedup: false,
        }
    }
}
