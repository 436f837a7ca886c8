//! Adds files to an index.
//!
//! A [`Writer`] holds the lock and the manifest, and plans `Task`s. A task reads files and builds shards,
//! on this machine or on another, and reports each as a `Built`, which the writer commits.

mod feed;
mod names;
mod places;
mod plan;
mod remote;
mod shard_writer;
mod task;
mod writer;

use serde::{Deserialize, Serialize};

pub use remote::{Builders, carry_out};
pub use writer::{Outcome, Writer};

use crate::crawl::ReadOptions;
use crate::{Error, Result};

/// How an index is built.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildOptions {
    /// How files are read.
    pub read: ReadOptions,
    /// A shard is closed once it has this many words, or [`Self::MOST_SHARD_WORDS`].
    pub shard_words: u64,
    /// The bytes of memory that the build may use. Less memory makes smaller shards.
    pub memory: u64,
}

impl BuildOptions {
    /// The largest shard.
    pub const MOST_SHARD_WORDS: u64 = 128_000_000;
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

    fn shard_words(&self) -> u64 {
        self.shard_words.min(Self::MOST_SHARD_WORDS)
    }
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            read: ReadOptions::default(),
            shard_words: Self::MOST_SHARD_WORDS,
            memory: Self::DEFAULT_MEMORY,
        }
    }
}
