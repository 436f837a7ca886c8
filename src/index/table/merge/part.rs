//! Cuts a round of a merge into parts for several threads, and interleaves the suffixes of each.

use std::hint::select_unpredictable;

use multiversion::multiversion;
use rayon::prelude::*;

use super::input::{Input, SortKey, Suffix};
use crate::index::storage::prefetch;
use crate::index::table::boundaries::BLOCK;
use crate::index::table::code::{self, CODE_BITS, Code, KEY_WORDS, WordCode};
use crate::index::table::pairs::Pair;
use crate::index::table::position::Position;

/// Suffixes that are neighbours in the new table.
pub(super) struct Part {
    /// Where they start among the waiting suffixes of each input.
    starts: Vec<usize>,
    count: usize,
    /// That of the first, in the new table.
    rank: u64,
}

/// A waiting suffix, by all that orders it: its key, its input and its index there.
type Cut = (SortKey, usize, usize);

/// The parts, of about `size` suffixes, of all that can be merged before more is read, and how many suffixes of each
/// input they take. Their ranks are counted on from `rank`.
pub(super) fn cut(inputs: &[Input], size: usize, rank: &mut u64) -> (Vec<Part>, Vec<usize>) {
    let cut_at = |input: usize, index: usize| (inputs[input].waiting()[index].key, input, index);
    // An input's last suffix always stays, since merging one takes a look at the next.
    let unread = (0..inputs.len()).filter(|&input| !inputs[input].is_read());
    let end = unread.map(|input| cut_at(input, inputs[input].waiting().len() - 1)).min();
    let end: Cut = end.unwrap_or((SortKey::LAST, inputs.len(), 0));

    let step = size.div_ceil(inputs.len());
    let sample = |input: usize| {
        (0..inputs[input].waiting().len()).step_by(step).map(move |index| cut_at(input, index))
    };
    let mut samples: Vec<Cut> = (0..inputs.len()).flat_map(sample).filter(|&cut| cut < end).collect();
    samples.par_sort_unstable();
    let cuts: Vec<Cut> = samples.into_iter().step_by(inputs.len()).chain([end]).collect();
    let before = |&(key, own, index): &Cut| -> Vec<usize> {
        let count = |(number, input): (usize, &Input)| match number == own {
            true => index,
            false => input.waiting().partition_point(|suffix| suffix.key.precedes(key, number < own)),
        };
        inputs.iter().enumerate().map(count).collect()
    };
    let mut bounds: Vec<Vec<usize>> = cuts.par_iter().map(before).collect();
    let part = |bounds: &[Vec<usize>]| {
        let count = bounds[1].iter().sum::<usize>() - bounds[0].iter().sum::<usize>();
        *rank += count as u64;
        Part { starts: bounds[0].clone(), count, rank: *rank - count as u64 }
    };
    (bounds.windows(2).map(part).collect(), bounds.pop().unwrap_or_default())
}

/// A suffix in the new table, with the boundary after it.
#[derive(Clone, Copy)]
pub(super) struct Merged {
    pub position: Position,
    pub split: u8,
    /// The words that it shares with the next suffix, up to [`KEY_WORDS`].
    pub shared: u8,
    /// Those between it and the next suffix of its input, and the words that these two share.
    pub repeats: (u64, u8),
}

/// What a part adds to the new table.
#[derive(Default)]
pub(super) struct MergedPart {
    pub suffixes: Vec<Merged>,
    pub heads: Vec<u64>,
    pub pairs: Vec<Pair>,
}

impl Part {
    pub fn merge(&self, inputs: &[Input]) -> MergedPart {
        let runs = inputs.iter().zip(&self.starts).map(|(input, &start)| &input.waiting()[start..]);
        interleave(Tournament::new(runs.collect()), self.count, self.rank)
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn interleave(mut tournament: Tournament<'_>, count: usize, first_rank: u64) -> MergedPart {
    let (mut suffixes, mut heads) = (Vec::with_capacity(count), Vec::new());
    let (mut pairs, mut pair_count) = (vec![Pair::default(); count], 0);
    for rank in first_rank..first_rank + count as u64 {
        let (suffix, next_of_input) = tournament.pop();
        let next = tournament.lowest();
        let (words, next_words, shared) = (suffix.key.words(), next.words(), suffix.key.shared_words(next));
        let differing = (words[shared % KEY_WORDS], next_words[shared % KEY_WORDS]);
        suffixes.push(Merged {
            position: suffix.position,
            split: if next == SortKey::LAST {
                CODE_BITS as u8
            } else {
                code::shared_bits(&words, shared, differing)
            },
            shared: shared as u8,
            repeats: (suffix.repeats, suffix.key.shared_words(next_of_input) as u8),
        });
        if rank.is_multiple_of(BLOCK as u64) {
            heads.push(Code::of(&words).head());
        }
        // Each pair is taken at its last suffix.
        pairs[pair_count] = Pair::of(words[0], words[1]);
        pair_count += usize::from((shared < 2) & (words[1] != WordCode::END));
    }
    pairs.truncate(pair_count);
    MergedPart { suffixes, heads, pairs }
}

/// Finds the lowest first suffix of some runs, by a tree of losers. Of equal keys, that of the earlier run is lower.
struct Tournament<'a> {
    runs: Vec<&'a [Suffix]>,
    /// The first key of each run.
    keys: Vec<SortKey>,
    /// The run that lost at each node. Node `n` has the children `2n` and `2n + 1`, and the runs are the last nodes.
    losers: Vec<usize>,
    winner: usize,
}

impl<'a> Tournament<'a> {
    fn new(runs: Vec<&'a [Suffix]>) -> Self {
        let keys: Vec<SortKey> = runs.iter().map(|run| first_key(run)).collect();
        let (mut losers, mut winners) =
            (vec![0; runs.len()], [Vec::from_iter(0..runs.len()), Vec::from_iter(0..runs.len())].concat());
        for node in (1..runs.len()).rev() {
            let (one, other) = (winners[2 * node], winners[2 * node + 1]);
            (winners[node], losers[node]) =
                if keys[one].precedes(keys[other], one < other) { (one, other) } else { (other, one) };
        }
        Self { runs, keys, losers, winner: winners[1] }
    }

    #[inline(always)]
    fn lowest(&self) -> SortKey {
        self.keys[self.winner]
    }

    /// Takes the lowest suffix, and gives the key that follows it in its run too.
    #[inline(always)]
    fn pop(&mut self) -> (&'a Suffix, SortKey) {
        const AHEAD: usize = 8;
        let mut winner = self.winner;
        let (suffix, rest) =
            self.runs[winner].split_first().expect("a part has no more suffixes than its runs");
        prefetch(rest, AHEAD);
        let next = first_key(rest);
        (self.runs[winner], self.keys[winner]) = (rest, next);
        let mut node = (self.runs.len() + winner) / 2;
        let mut key = next;
        while node > 0 {
            let rival = self.losers[node];
            let rival_key = self.keys[rival];
            let wins = key.precedes(rival_key, winner < rival);
            self.losers[node] = select_unpredictable(wins, rival, winner);
            (winner, key) = (select_unpredictable(wins, winner, rival), key.or_else(rival_key, wins));
            node /= 2;
        }
        self.winner = winner;
        (suffix, next)
    }
}

#[inline(always)]
fn first_key(run: &[Suffix]) -> SortKey {
    run.first().map_or(SortKey::LAST, |suffix| suffix.key)
}
