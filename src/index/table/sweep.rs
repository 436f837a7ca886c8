//! Counts many phrases in a table that does not fit in memory, by reading it once from end to end.
//!
//! The phrases are searched in the order of the suffixes, and then confirmed in the order of the text.

use rayon::prelude::*;

use super::position::Position;
use super::search::{self, Sink};
use super::{Batch, Count, Hits, Table, WordCode};
use crate::index::storage::Access;

/// Reading so many bytes in order takes about as long as the scattered reads of one phrase.
const BYTES_A_PHRASE: u64 = 1 << 17;
/// So many phrases are shared out among the threads at a time, so that those read close together.
const STEP: usize = if cfg!(test) { 64 } else { 1 << 12 };

/// The phrases that have a run of suffixes: their number, its count, and where it is yet to be confirmed.
#[derive(Default)]
struct Runs(Vec<(usize, Count, Option<Position>)>);

impl Sink for Runs {
    const CONFIRMS: bool = true;

    fn take(&mut self, number: usize, hits: Hits, unconfirmed: Option<Position>) {
        self.0.push((number, hits.count(), unconfirmed));
    }
}

impl Table {
    /// Whether so many `phrases` are counted sooner by [`Self::sweep`] than one search after another.
    pub fn is_worth_sweeping(&self, phrases: usize) -> bool {
        phrases as u64 * BYTES_A_PHRASE > self.searched_bytes() && !self.fits_in_memory()
    }

    /// The count of each phrase of `batches`.
    pub fn sweep(&self, batches: &[Batch]) -> Vec<Count> {
        self.advise(Access::Stretches);
        let words: Vec<Vec<WordCode>> =
            batches.par_iter().map(|batch| self.dictionary.resolve(batch)).collect();
        let phrases =
            batches.iter().zip(&words).flat_map(|(batch, words)| batch.spans().map(|span| &words[span]));
        let mut phrases: Vec<(&[WordCode], usize)> = phrases.zip(0..).collect();
        phrases.par_sort_unstable();

        let search = |(step, some): (usize, &[(&[WordCode], usize)])| {
            let mut runs = Runs::default();
            search::find_all(self, some.iter().map(|&(phrase, _)| phrase), false, &mut runs);
            runs.0.into_iter().map(move |(number, count, position)| (position, step * STEP + number, count))
        };
        let mut runs: Vec<_> = phrases.chunks(STEP).enumerate().par_bridge().flat_map_iter(search).collect();
        runs.par_sort_unstable();
        let is_hit = |&&(position, number, _): &&(Option<Position>, usize, Count)| {
            position.is_none_or(|position| {
                self.text.compare(self.text.place(position), phrases[number].0).is_eq()
            })
        };
        let hits: Vec<_> =
            runs.chunks(STEP).par_bridge().flat_map_iter(|some| some.iter().filter(is_hit)).collect();
        self.advise(Access::Scattered);

        let mut counts = vec![Count::default(); phrases.len()];
        hits.into_iter().for_each(|&(_, number, count)| counts[phrases[number].1] = count);
        counts
    }
}
