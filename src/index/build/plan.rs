//! Works out how the files of a build are shared out, and what should be merged afterwards.

use std::collections::BTreeSet;

use super::feed::Pending;
use crate::index::manifest::{ShardEntry, Summary};

/// Deals `files` out into at most `most` runs of about the same size, each likely to fill a shard of
/// `shard_words` words. Several shards must be merged, so small input is not split for speed.
pub(super) fn share_out(files: Vec<Pending>, most: usize, shard_words: u64) -> Vec<Vec<Pending>> {
    /// Of compressed text. Where a word takes more, a run's shard is smaller than it could be.
    const BYTES_PER_WORD: u64 = 2;
    let total: u64 = files.iter().map(|file| file.bytes).sum();
    let runs = (total / (shard_words * BYTES_PER_WORD)).clamp(1, most.max(1) as u64);
    let mut shares = vec![Vec::new(); runs as usize];
    let mut before = 0;
    for file in files {
        let middle = before + file.bytes / 2;
        before += file.bytes;
        shares[(u128::from(middle) * u128::from(runs) / u128::from(total + 1)) as usize].push(file);
    }
    shares.retain(|share| !share.is_empty());
    shares
}

/// Whether something of so many `words` should be merged with smaller things that have `below` words together. They
/// must be half its size, so a document is rewritten a logarithmic number of times however often files are added.
pub(super) fn joins(words: u64, below: u64) -> bool {
    /// So few words are rewritten in a moment.
    const TINY: u64 = 1 << 20;
    words <= TINY.max(2 * below)
}

/// The smallest shards, if they should become one. Those that share a table stay, since it would have to be built again.
pub(super) fn shards_to_merge(summary: &Summary, shard_words: u64) -> BTreeSet<String> {
    let tables = summary.tables.iter().filter(|table| table.shards.len() == 1);
    let alone: BTreeSet<&String> = tables.flat_map(|table| &table.shards).collect();
    let mut small: Vec<&ShardEntry> =
        summary.shards.iter().filter(|shard| !shard.full && alone.contains(&shard.file)).collect();
    small.sort_by_key(|shard| shard.words);
    let (mut words, mut count) = (0, 0);
    for (index, shard) in small.iter().enumerate() {
        if words + shard.words > shard_words {
            break;
        } else if index > 0 && joins(shard.words, words) {
            count = index + 1;
        }
        words += shard.words;
    }
    small[..count].iter().map(|shard| shard.file.clone()).collect()
}
