//! What a search finds.

use std::ops::{AddAssign, Range};

use serde::{Deserialize, Serialize};

/// How often a phrase occurs.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Zeroable,
)]
pub struct Count {
    /// The documents that hold it.
    pub documents: u64,
    /// Every match, overlapping ones too.
    pub occurrences: u64,
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.documents += other.documents;
        self.occurrences += other.occurrences;
    }
}

/// The hits of a phrase in one table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hits {
    count: Count,
    /// Their ranks. A phrase that is longer than a key has a run for each shard, and several phrases have one each.
    first: Range<u64>,
    further: Vec<Range<u64>>,
}

impl Hits {
    /// The suffixes of `ranks`, which have so many `repeats` between them.
    #[inline(always)]
    pub(super) fn new(ranks: Range<u64>, repeats: u64) -> Self {
        let occurrences = ranks.end - ranks.start;
        let count = Count { documents: occurrences.saturating_sub(repeats), occurrences };
        Self { count, first: ranks, further: Vec::new() }
    }

    /// Takes in the runs of `more`. The documents stay right only if those are in other shards.
    pub(super) fn join(&mut self, more: Self) {
        self.count += more.count;
        if self.first.is_empty() {
            self.first = more.first;
        } else if !more.first.is_empty() {
            self.further.push(more.first);
        }
        self.further.extend(more.further);
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> Count {
        self.count
    }

    /// The ranks that are multiples of `stride`, in rising order.
    pub(super) fn multiples_of(&self, stride: u64) -> impl Iterator<Item = u64> + use<> {
        self.runs()
            .flat_map(move |run| (run.start.next_multiple_of(stride)..run.end).step_by(stride as usize))
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = Range<u64>> + use<> {
        [self.first.clone()].into_iter().chain(self.further.clone())
    }
}
