//! Lists the commonest phrases that fit a pattern in one table.
//!
//! There are two ways, and the cheaper is taken. A *tally* reads every hit of the pattern's rarest part. A *descent*
//! grows phrases from the left in the suffix array, and drops each as soon as it is rarer than a threshold. The threshold
//! starts high, and is lowered until enough phrases are found.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::matcher::{Anchor, Matcher};
use super::top::{Partition, Top, Wanted};
use crate::Result;
use crate::index::{Branch, Count, DocumentId, Place, Table};
use crate::query::filter::Scopes;
use crate::query::{Filter, Request, merge_sorted};
use crate::text::Wildcards;

/// A tally holds no more phrases than this, and fewer of long ones. If there are more, it takes them a part at a time.
const MOST_TALLIED: usize = if cfg!(test) { 20 } else { 1 << 22 };
/// Each descent's threshold is so many times lower than the last.
const STEP: u64 = 4;
/// A descent reads about so many places for each probe at its first wildcard.
const READS_A_PROBE: u64 = if cfg!(test) { 1 } else { 8 };

#[derive(Serialize, Deserialize)]
pub(in crate::query) struct ListPhrases {
    pub(super) pattern: Wildcards,
    pub(super) filter: Filter,
    pub(super) wanted: Wanted,
}

/// What some tables have.
#[derive(Default, Serialize, Deserialize)]
pub(in crate::query) struct Listed {
    /// Sorted, each with its count in those tables that listed it.
    pub phrases: Vec<(String, Count)>,
    /// Whether any listed as many as it may, and so may have more.
    pub is_cut: bool,
}

impl Request for ListPhrases {
    const NAME: &'static str = "phrases";
    type Part<'a> = &'a Table;
    type Answer = Listed;

    fn answer(&self, table: &Table) -> Result<Listed> {
        let (scopes, top) = (Scopes::new(&self.filter, table), Top::new(self.wanted));
        for matcher in Matcher::all(&self.pattern, &scopes, self.filter.matching) {
            Listing { matcher: &matcher, top: &top, is_filtered: !self.filter.is_open() }.run();
        }
        let mut phrases = top.into_phrases();
        phrases.sort_unstable();
        Ok(Listed { is_cut: phrases.len() == self.wanted.most, phrases })
    }

    fn is_light(&self) -> bool {
        true
    }

    fn merge(&self, one: Listed, other: Listed) -> Listed {
        let phrases = merge_sorted(
            one.phrases,
            other.phrases,
            |one, other| one.0.cmp(&other.0),
            |sum, more| sum.1 += more.1,
        );
        Listed { phrases, is_cut: one.is_cut || other.is_cut }
    }
}

/// The listing of one expansion.
struct Listing<'a> {
    matcher: &'a Matcher<'a>,
    top: &'a Top,
    /// If so, the table's counts are only bounds.
    is_filtered: bool,
}

impl Listing<'_> {
    fn run(&self) {
        const MANY_READS: u64 = 1 << 12;
        let (table, anchor) = (self.matcher.table(), self.matcher.anchor());
        let stems = self.with_symbols(vec![table.root()], 0, 1);
        let Some(size) = stems.first().map(|stem| stem.hits.count().occurrences) else { return };
        let (mut tally_cost, mut has_overflowed) = (anchor.cost, false);
        let (mut least, mut done) = (size / self.top.wanted.most as u64 / STEP, u64::MAX);
        while done > self.top.floor() {
            least = least.max(self.top.floor());
            let descent_cost = READS_A_PROBE * size / least;
            if tally_cost.min(descent_cost) > MANY_READS {
                table.expect_many_reads();
            }
            if tally_cost > descent_cost {
                self.descend(&stems, self.matcher.symbols_from(0), &(least..done), true);
                (least, done) = (least / STEP, least);
            } else if has_overflowed {
                return self.tally_in_parts(&anchor, self.top.wanted.partition);
            } else if self.tally(&anchor, self.top.wanted.partition) {
                return;
            } else {
                (tally_cost, has_overflowed) =
                    (anchor.cost * anchor.cost.div_ceil(self.most_tallied() as u64), true);
            }
        }
    }

    /// Those of `stems` that go on with the pattern's own words from `slot` on, so made longer, if they are common enough.
    fn with_symbols(&self, mut stems: Vec<Branch>, slot: usize, least: u64) -> Vec<Branch> {
        let is_common = |branch: &Branch| self.top.weight(branch.hits.count()) >= least.max(self.top.floor());
        stems.retain(is_common);
        let symbols = &self.matcher.codes[slot..][..self.matcher.symbols_from(slot)];
        if symbols.is_empty() {
            return stems;
        }
        let mut grown = Vec::new();
        let steps: Vec<_> = stems.iter().map(|stem| (stem, symbols)).collect();
        self.matcher.table().grow(&steps, |_, branch| grown.extend(Some(branch).filter(is_common)));
        grown
    }

    /// Offers the phrases that `stems` start and whose counts are among `weights`. The stems end before `slot`, which is
    /// a wildcard or the end.
    fn descend(&self, stems: &[Branch], slot: usize, weights: &Range<u64>, is_first: bool) {
        let table = self.matcher.table();
        if slot == self.matcher.codes.len() {
            let is_new = |stem: &&Branch| self.top.weight(stem.hits.count()) < weights.end;
            return stems.iter().filter(is_new).for_each(|stem| self.offer(stem));
        }
        let go_on = |probes| {
            let grown = table.continuations(stems, &probes, |place| self.matcher.fits(slot, place));
            let grown = self.with_symbols(grown, slot + 1, weights.start);
            self.descend(&grown, slot + 1 + self.matcher.symbols_from(slot + 1), weights, false);
        };
        let probes = table.probes(stems, weights.start.max(self.top.floor()));
        if is_first { probes.par_bridge().for_each(go_on) } else { probes.for_each(go_on) }
    }

    fn offer(&self, Branch { hits, .. }: &Branch) {
        if self.top.weight(hits.count()) < self.top.floor() {
            return;
        }
        if self.is_filtered {
            let anchor = Anchor { hits: Some(hits.clone()), slot: 0, cost: hits.count().occurrences };
            self.tally_in_parts(&anchor, self.top.wanted.partition);
        } else if let Some(place) = self.matcher.table().places(hits).next() {
            let mut phrase = String::new();
            self.matcher.show(place, &mut phrase);
            self.top.offer(phrase, hits.count());
        }
    }

    fn most_tallied(&self) -> usize {
        MOST_TALLIED / self.matcher.codes.len().div_ceil(8)
    }

    fn tally_in_parts(&self, anchor: &Anchor, partition: Partition) {
        if !self.tally(anchor, partition) {
            partition.split().for_each(|part| self.tally_in_parts(anchor, part));
        }
    }

    /// Counts and offers the phrases of `partition` around the hits of `anchor`, unless they are too many.
    fn tally(&self, anchor: &Anchor, partition: Partition) -> bool {
        // Each part is counted alone and then added to the sums. Counting stops once either is too large.
        let (mut sums, summed) = (FxHashMap::<String, Count>::default(), AtomicUsize::new(0));
        let count = |shard: usize, positions: Vec<u32>| {
            let (mut counts, mut phrase) =
                (FxHashMap::<String, (Count, DocumentId)>::default(), String::new());
            let shard_of_hits = &self.matcher.table().shards()[shard];
            for offset in shard_of_hits.stream.read_ahead(positions) {
                if counts.len().max(summed.load(Ordering::Relaxed)) > self.most_tallied() {
                    break;
                }
                self.matcher.show(Place { shard: shard as u32, offset }, &mut phrase);
                let document = shard_of_hits.documents.at(offset);
                if let Some((count, last)) = counts.get_mut(&phrase) {
                    *count += Count { documents: u64::from(*last != document), occurrences: 1 };
                    *last = document;
                } else if partition.holds(&phrase) {
                    counts.insert(phrase.clone(), (Count { documents: 1, occurrences: 1 }, document));
                }
            }
            counts
        };
        self.matcher.selection(anchor.clone(), &[]).digest(count, |_, counts| {
            counts.into_iter().for_each(|(phrase, (count, _))| *sums.entry(phrase).or_default() += count);
            summed.store(sums.len(), Ordering::Relaxed);
        });
        let is_whole = sums.len() <= self.most_tallied();
        sums.into_iter().filter(|_| is_whole).for_each(|(phrase, count)| self.top.offer(phrase, count));
        is_whole
    }
}
