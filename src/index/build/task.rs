//! A share of a build, which runs without the manifest.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::BuildOptions;
use super::feed::{self, Item, Pending};
use super::names::Names;
use super::shard_writer::ShardWriter;
use crate::Result;
use crate::index::manifest::Step;
use crate::progress::Progress;

/// Some files to build shards from. It can be sent to any machine that sees the same paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Task {
    pub(super) names: Names,
    pub(super) options: BuildOptions,
    pub(super) files: Vec<Pending>,
}

impl Task {
    /// The size of its files.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    /// Builds shards in the index's folder, and calls `built` after each. They become part of the index only
    /// when the writer commits them, so a task that is run twice leaves files that are swept up.
    pub fn run(&self, progress: &dyn Progress, built: impl FnMut(Step) -> Result<()> + Send) -> Result<()> {
        let feed = feed::of_files(&self.files, &self.options.read, progress);
        build_shards(&self.names, &self.options, feed, progress, built)
    }
}

/// Turns all of `feed` into shards, in order. Sorting one leaves a thread idle, so the next is begun meanwhile,
/// as far as memory allows.
pub(super) fn build_shards(
    names: &Names,
    options: &BuildOptions,
    mut feed: impl Iterator<Item = Result<Item>> + Send,
    progress: &dyn Progress,
    mut built: impl FnMut(Step) -> Result<()> + Send,
) -> Result<()> {
    let step_bytes = (options.memory as usize / 256).min(4 << 20);
    let mut supply = Supply { items: feed::take(&mut feed, step_bytes)?, feed, step_bytes, progress };
    let mut finish = |shard: ShardWriter| built(shard.finish(names)?);
    let mut filled: Option<ShardWriter> = None;
    while !supply.items.is_empty() {
        let room = filled.as_ref().map_or(0, ShardWriter::spare_memory);
        let (finished, next) = rayon::join(
            || filled.take().map_or(Ok(()), &mut finish),
            || supply.fill(ShardWriter::new(names, options), room),
        );
        filled = Some(supply.fill(finished.and(next)?, u64::MAX)?);
    }
    filled.map_or(Ok(()), finish)
}

/// A feed, read a step ahead.
struct Supply<'a, F> {
    feed: F,
    /// Empty only at the end.
    items: VecDeque<Item>,
    step_bytes: usize,
    progress: &'a dyn Progress,
}

impl<F: Iterator<Item = Result<Item>> + Send> Supply<'_, F> {
    /// Adds to `shard` until it is full, the feed ends, or it holds `room` bytes.
    fn fill(&mut self, mut shard: ShardWriter, room: u64) -> Result<ShardWriter> {
        let Self { feed, items, step_bytes, progress } = self;
        while !items.is_empty() && !shard.is_full() && shard.memory() < room {
            progress.checkpoint()?;
            // Small shards leave items over, which are used up before more are read.
            let wanted = if shard.is_empty() { 0 } else { *step_bytes };
            let next = rayon::join(|| shard.add(items), || feed::take(feed, wanted)).1?;
            items.extend(next);
            if items.is_empty() {
                *items = feed::take(feed, *step_bytes)?;
            }
        }
        Ok(shard)
    }
}
