//! A share of a build, which runs without the manifest.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::BuildOptions;
use super::feed::{self, Item, Pending};
use super::names::Names;
use super::shard_writer::ShardWriter;
use crate::Result;
use crate::index::manifest::{Holdings, Reading, ShardEntry};
use crate::progress::Progress;

/// Some files to build shards from. It can be sent to any machine that sees the same paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Task {
    pub(super) names: Names,
    pub(super) options: BuildOptions,
    pub(super) files: Vec<Pending>,
}

/// A step of a [`Task`] that is ready to be committed. A task's steps are committed in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Built {
    pub(super) shard: Option<(ShardEntry, Holdings)>,
    /// The files, by hash, that have no documents beyond this shard.
    pub(super) ended: Vec<(String, Reading)>,
}

impl Task {
    /// The size of its files.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    /// Builds shards in the index's folder, and calls `built` after each. They become part of the index only
    /// through [`super::Writer::commit`], so a task that is run twice leaves files that the writer sweeps up.
    pub fn run(&self, progress: &dyn Progress, built: impl FnMut(Built) -> Result<()>) -> Result<()> {
        let feed = feed::of_files(&self.files, &self.options.read, progress);
        build_shards(&self.names, &self.options, feed, progress, built)
    }
}

/// Turns all of `feed` into shards, one after the other.
pub(super) fn build_shards(
    names: &Names,
    options: &BuildOptions,
    mut feed: impl Iterator<Item = Result<Item>> + Send,
    progress: &dyn Progress,
    mut built: impl FnMut(Built) -> Result<()>,
) -> Result<()> {
    let step_bytes = (options.memory as usize / 256).min(4 << 20);
    let mut items: VecDeque<Item> = feed::take(&mut feed, step_bytes)?;
    while !items.is_empty() {
        let (mut shard, mut ended) = (ShardWriter::create(names, options)?, Vec::new());
        while !items.is_empty() && !shard.is_full() {
            progress.checkpoint()?;
            // Small shards leave items over, which are used up before more are read.
            let wanted = if shard.is_empty() { 0 } else { step_bytes };
            let next = shard.add(&mut items, &mut ended, || feed::take(&mut feed, wanted))??;
            items.extend(next);
            if items.is_empty() {
                items = feed::take(&mut feed, step_bytes)?;
            }
        }
        built(Built { shard: shard.finish(names)?, ended })?;
    }
    Ok(())
}
