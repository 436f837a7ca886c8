//! How much of a passage the corpus holds, run by run.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::passage::{self, Passage};
use crate::index::{Place, Table};
use crate::query::filter::Scopes;
use crate::query::texts::Texts;
use crate::query::{Corpus, Filter, Request, Sieve};
use crate::{Result, text};

/// The runs of so many words in one passage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// How many it has. A shorter passage is one run, and one with no word has none.
    pub ngrams: u64,
    /// How many of them have a hit.
    pub found: u64,
}

impl Overlap {
    /// The share that have a hit, from 0 to 1.
    pub fn share(self) -> f64 {
        self.found as f64 / self.ngrams.max(1) as f64
    }
}

impl Corpus {
    /// For each of `passages`, how many of its runs of `words` words have a hit that `filter` lets. A break counts as
    /// a space, in the passage and in the corpus.
    pub fn overlap<S: AsRef<str>>(
        &self,
        passages: &[S],
        words: NonZeroUsize,
        filter: &Filter,
    ) -> Result<Vec<Overlap>> {
        text::check_lengths(passages)?;
        let (filter, share) = (filter.resolve(self)?, self.share(passages.len())?);
        let request = |some| FindNgrams { passages: Texts::new(some), words, filter: filter.clone() };
        let found = self.ask_each(&passages.chunks(share).map(request).collect::<Vec<_>>())?;
        let overlap = |runs: &Vec<bool>| Overlap {
            ngrams: runs.len() as u64,
            found: runs.iter().filter(|&&is_found| is_found).count() as u64,
        };
        let mut overlaps: Vec<Overlap> = found.iter().flatten().map(overlap).collect();
        // An index with no table has said nothing.
        overlaps.resize(passages.len(), Overlap::default());
        Ok(overlaps)
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::query) struct FindNgrams {
    passages: Texts,
    words: NonZeroUsize,
    filter: Filter,
}

impl Request for FindNgrams {
    const NAME: &'static str = "ngrams";
    type Part<'a> = &'a Table;
    /// For each passage, whether each of its runs has a hit.
    type Answer = Vec<Vec<bool>>;

    fn answer(&self, table: &Table) -> Result<Self::Answer> {
        let (texts, scopes) = (self.passages.split(), Scopes::new(&self.filter, table));
        let read = |number: usize, passage: &Passage| {
            let mut found = found_runs(passage);
            if !self.filter.is_open() {
                let runs = found.iter_mut().zip(runs(texts[number], passage.length)).enumerate();
                for (start, (is_found, run)) in runs.filter(|(_, (is_found, _))| **is_found) {
                    let sieve = Sieve::new(run, self.filter.matching);
                    let is_let = |Place { shard, offset }| {
                        let scope = &scopes.of_shards[shard as usize];
                        scope.holds_position(offset)
                            && sieve.passes_in_any_wrapping(&scope.shard.stream, offset)
                    };
                    let (_, wrappings) = passage.follow(start, start + passage.length);
                    *is_found = wrappings.iter().flat_map(|branch| table.places(&branch.hits)).any(is_let);
                }
            }
            found
        };
        Ok(passage::read_all(table, &texts, |words| words.min(self.words.get()), read))
    }

    fn is_light(&self) -> bool {
        self.passages.is_short()
    }

    fn merge(&self, mut one: Self::Answer, other: Self::Answer) -> Self::Answer {
        one.iter_mut()
            .flatten()
            .zip(other.iter().flatten())
            .for_each(|(is_found, &elsewhere)| *is_found |= elsewhere);
        one
    }
}

/// Whether each run of `passage` occurs. A stretch that does settles all the runs in it.
fn found_runs(passage: &Passage) -> Vec<bool> {
    let runs_before = |end: usize| (end + 1).saturating_sub(passage.length);
    let (mut found, mut next) = (vec![false; runs_before(passage.words())], 0);
    while let Some(start) = passage.next_candidate(next) {
        // In repetitive text the wrappings multiply, and starting afresh is cheaper than following them all.
        let goes_on = |end, wrappings| end < start + passage.length || wrappings <= 4 * passage.length;
        let settled = runs_before(passage.follow_while(start, goes_on).0).max(start);
        found[start..settled].fill(true);
        next = settled.max(start + 1);
    }
    found
}

/// The text of each run of `length` words.
fn runs(passage: &str, length: usize) -> impl Iterator<Item = &str> {
    let words: Vec<text::Word> = text::words(passage).collect();
    (length - 1..words.len()).map(move |last| {
        // The outer runs keep the punctuation at the passage's ends.
        let start = if last + 1 == length { 0 } else { words[last + 1 - length].start };
        &passage[start..if last + 1 == words.len() { passage.len() } else { words[last].end() }]
    })
}
