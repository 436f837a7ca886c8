//! Follows a passage through a table, whatever breaks the table's text has.
//!
//! A stretch of words can stand there in several *wrappings*, each with other breaks, and each a phrase of its own.
//! Following one is slow, so short *seeds* are first looked up, for many passages together. Every long enough stretch
//! holds a seed, and most seeds of a text that was not copied are absent.

use rayon::prelude::*;

use crate::index::{Batch, Branch, Table, WordCode};

/// A seed of more words than this would hardly be rarer.
const MOST_SEED_WORDS: usize = 6;
/// So many seeds are looked up together.
const SEEDS_AT_A_TIME: usize = 512;
/// One thread takes so many passages at a time.
const PASSAGES_AT_A_TIME: usize = if cfg!(test) { 2 } else { 32 };

/// A passage, as the words of one table.
pub(super) struct Passage<'a> {
    table: &'a Table,
    words: Vec<WordCode>,
    /// Stretches of so many words are looked for.
    pub length: usize,
    /// Whether each seed occurs.
    seeds: Vec<bool>,
}

/// What `read` makes of each of `texts`, given its number. `length` gives the length of the stretches to look for from
/// that of the text.
pub(super) fn read_all<T: Send>(
    table: &Table,
    texts: &[&str],
    length: impl Fn(usize) -> usize + Sync,
    read: impl Fn(usize, &Passage) -> T + Sync,
) -> Vec<T> {
    let read_some = |(part, texts): (usize, &[&str])| {
        let batch = Batch::new(texts);
        let symbols = table.dictionary.resolve(&batch);
        let passage = |span: std::ops::Range<usize>| {
            let words: Vec<WordCode> =
                symbols[span].iter().copied().filter(|&symbol| symbol != table.break_code()).collect();
            Passage { table, length: length(words.len()).max(1), words, seeds: Vec::new() }
        };
        let mut passages: Vec<Passage> = batch.spans().map(passage).collect();
        let seeds: Vec<&[WordCode]> = passages.iter().flat_map(Passage::all_seeds).collect();
        let mut occur = seeds
            .par_chunks(SEEDS_AT_A_TIME)
            .flat_map_iter(|seeds| occur(table, seeds))
            .collect::<Vec<_>>()
            .into_iter();
        for passage in &mut passages {
            passage.seeds = occur.by_ref().take(passage.all_seeds().count()).collect();
        }
        (part * PASSAGES_AT_A_TIME..)
            .zip(&passages)
            .map(|(number, passage)| read(number, passage))
            .collect::<Vec<_>>()
    };
    texts.par_chunks(PASSAGES_AT_A_TIME).enumerate().flat_map_iter(read_some).collect()
}

/// Whether each of `stretches` occurs in any wrapping.
fn occur(table: &Table, stretches: &[&[WordCode]]) -> Vec<bool> {
    let (mut occur, mut wrappings) = (
        vec![false; stretches.len()],
        Vec::from_iter((0..stretches.len()).map(|number| (number, table.root()))),
    );
    for depth in 0.. {
        wrappings.retain(|&(number, _)| {
            occur[number] |= stretches[number].len() == depth;
            !occur[number]
        });
        if wrappings.is_empty() {
            break;
        }
        wrappings = advance(table, &wrappings, depth == 0, |number| stretches[number][depth]);
    }
    occur
}

/// Adds its next word to each of `wrappings`, with and without a break before it, and keeps those that occur. Each
/// carries a number, which tells `next` whose it is.
fn advance(
    table: &Table,
    wrappings: &[(usize, Branch)],
    is_first: bool,
    next: impl Fn(usize) -> WordCode,
) -> Vec<(usize, Branch)> {
    let symbols: Vec<[WordCode; 2]> =
        wrappings.iter().map(|&(number, _)| [table.break_code(), next(number)]).collect();
    let ways = if is_first { 1 } else { 2 };
    let steps = wrappings.iter().zip(&symbols).flat_map(|((_, branch), symbols)| {
        [(branch, &symbols[1..]), (branch, &symbols[..])].into_iter().take(ways)
    });
    let mut grown = Vec::new();
    table.grow(&steps.collect::<Vec<_>>(), |step, branch| grown.push((wrappings[step / ways].0, branch)));
    grown
}

impl Passage<'_> {
    /// The number of its words.
    pub fn words(&self) -> usize {
        self.words.len()
    }

    /// The length of a seed, and the distance from one to the next.
    fn seed_shape(&self) -> (usize, usize) {
        let words = (self.length / 2 + 1).min(MOST_SEED_WORDS);
        (words, self.length - words + 1)
    }

    fn all_seeds(&self) -> impl Iterator<Item = &[WordCode]> {
        let (words, stride) = self.seed_shape();
        self.words.windows(words).step_by(stride).filter(|_| self.length <= self.words.len())
    }

    /// The first start from `first` on whose stretch holds a seed that occurs.
    pub fn next_candidate(&self, first: usize) -> Option<usize> {
        let starts = first..(self.words.len() + 1).saturating_sub(self.length);
        starts.into_iter().find(|start| self.seeds[start.div_ceil(self.seed_shape().1)])
    }

    /// The end and the wrappings of the longest stretch from `start` on that occurs and ends by `limit`.
    pub fn follow(&self, start: usize, limit: usize) -> (usize, Vec<Branch>) {
        self.follow_while(start, |end, _| end < limit)
    }

    /// [`Self::follow`] for as long as it `goes_on`, given the end so far and the number of wrappings.
    pub fn follow_while(&self, start: usize, goes_on: impl Fn(usize, usize) -> bool) -> (usize, Vec<Branch>) {
        let (mut end, mut wrappings) = (start, vec![(0, self.table.root())]);
        while end < self.words.len() && goes_on(end, wrappings.len()) {
            let longer = advance(self.table, &wrappings, end == start, |_| self.words[end]);
            if longer.is_empty() {
                break;
            }
            (end, wrappings) = (end + 1, longer);
        }
        (end, wrappings.into_iter().map(|(_, branch)| branch).collect())
    }
}
