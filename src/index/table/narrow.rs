//! Narrows a run of suffixes down to those with a phrase, by binary search of the text.

use std::cmp::Ordering;
use std::ops::Range;

use super::code::{KEY_WORDS, WordCode};
use super::search::Suffixes;
use super::{Hits, Text};

impl Suffixes {
    /// The hits among `ranks`, which hold all the suffixes that start with the phrase's key.
    pub fn narrow(&self, text: &Text, phrase: &[WordCode], ranks: Range<u64>) -> Hits {
        let (key, rest) = phrase.split_at(phrase.len().min(KEY_WORDS));
        let ranks = self.bisect(text, key, 0, ranks);
        if rest.is_empty() { self.hits(ranks) } else { self.narrow_past_key(text, [ranks], KEY_WORDS, rest) }
    }

    /// The suffixes of `runs` that go on with `words`. They all start with the same `skipped` symbols, which are a key
    /// or more, so in each run they are in the order of their shards.
    pub fn narrow_past_key(
        &self,
        text: &Text,
        runs: impl IntoIterator<Item = Range<u64>>,
        skipped: usize,
        words: &[WordCode],
    ) -> Hits {
        let (mut all, shard_at) = (Hits::default(), |rank| text.place(self.position(rank)).shard);
        for Range { mut start, end } in runs {
            while start < end {
                let is_same_shard = |rank| shard_at(rank) <= shard_at(start);
                let next =
                    if is_same_shard(end - 1) { end } else { partition_point(start + 1..end, is_same_shard) };
                all.join(self.hits(self.bisect(text, words, skipped, start..next)));
                start = next;
            }
        }
        all
    }

    fn hits(&self, ranks: Range<u64>) -> Hits {
        match ranks.is_empty() {
            true => Hits::default(),
            false => Hits::new(ranks.clone(), self.boundaries.repeats_between(ranks.start, ranks.end - 1)),
        }
    }

    /// Those of `ranks`, which are sorted by their words from `skipped` on, that have `words` there.
    fn bisect(&self, text: &Text, words: &[WordCode], skipped: usize, ranks: Range<u64>) -> Range<u64> {
        let compare = |rank| text.compare(text.place(self.position(rank)).moved(skipped as i32), words);
        let Range { start, end } = ranks;
        // A passage that is repeated word for word needs only two looks.
        let start = match compare(start) {
            Ordering::Less => partition_point(start + 1..end, |rank| compare(rank).is_lt()),
            Ordering::Equal if end - start == 1 || compare(end - 1).is_eq() => return ranks,
            Ordering::Equal => start,
            Ordering::Greater => return start..start,
        };
        start..partition_point(start..end, |rank| compare(rank).is_le())
    }
}

/// The first of `ranks` that is not `before`, or their end.
fn partition_point(Range { mut start, mut end }: Range<u64>, is_before: impl Fn(u64) -> bool) -> u64 {
    while start < end {
        let middle = start.midpoint(end);
        if is_before(middle) { start = middle + 1 } else { end = middle }
    }
    start
}
