//! Counts, over the whole corpus, every stretch of words that could be a name.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::sentences::{Reader, Sentence};
use super::spans::{self, FREE_BITS, Kind, Run};
use super::words::Entry;
use crate::Result;
use crate::index::Shard;
use crate::query::{Request, merge_maps, merge_sorted};

/// How a stretch of words is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Tally {
    pub all: u32,
    /// Where its first capital is not that of a sentence.
    pub inner: u32,
    /// As a whole title in quotes.
    pub quoted: u32,
    /// Each sentence sets one bit, by its wording. So copies of a sentence set no more than one.
    wordings: u32,
}

impl Tally {
    /// What is taken for a stretch that was seen too seldom to be kept.
    pub const ONCE: Self = Self { all: 1, inner: 0, quoted: 0, wordings: 1 };

    /// It is in at least so many different sentences.
    pub fn sentences(self) -> u32 {
        self.wordings.count_ones()
    }

    fn add(&mut self, other: Self) {
        self.all = self.all.saturating_add(other.all);
        self.inner = self.inner.saturating_add(other.inner);
        self.quoted = self.quoted.saturating_add(other.quoted);
        self.wordings |= other.wordings;
    }
}

/// How a word is written where it does not open a sentence.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Cases {
    pub small: u64,
    pub capital: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Census(pub Kind);

/// Both lists are sorted by key.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Counted {
    pub stretches: Vec<(u64, Tally)>,
    pub words: Vec<(u64, Cases)>,
}

// A sighting is a key, whose free bits hold these flags and the number of the sentence's bit.
const INNER: u64 = 1 << 5;
const QUOTED: u64 = 1 << 6;
const WORDING: u64 = INNER - 1;

impl Request for Census {
    const NAME: &'static str = "census";
    type Answer = Counted;

    fn answer(&self, shard: &Shard) -> Result<Counted> {
        let reader = Reader::new(&shard.table);
        let parts = reader.parts().map(|documents| self.count(&reader, documents));
        Ok(parts.reduce(Counted::default, |one, other| self.merge(one, other)))
    }

    fn merge(&self, one: Counted, other: Counted) -> Counted {
        Counted {
            stretches: merge_sorted(one.stretches, other.stretches, by_key, |sum, more| sum.1.add(more.1)),
            words: merge_sorted(one.words, other.words, by_key, add_cases),
        }
    }
}

fn by_key<T>(one: &(u64, T), other: &(u64, T)) -> std::cmp::Ordering {
    one.0.cmp(&other.0)
}

fn add_cases(sum: &mut (u64, Cases), more: (u64, Cases)) {
    sum.1.small += more.1.small;
    sum.1.capital += more.1.capital;
}

impl Census {
    fn count(&self, reader: &Reader, documents: Range<u32>) -> Counted {
        let (mut sentence, mut runs, mut sightings) = (Sentence::default(), Vec::new(), Vec::new());
        let mut cases = vec![[0u32; 2]; reader.entries.len()];
        for document in documents {
            reader.for_each_sentence(document, &mut sentence, |sentence| {
                for (index, word) in sentence.words.iter().enumerate() {
                    let is_forced = word.has_capital() && spans::is_opening(sentence, index);
                    cases[word.id.index()][usize::from(word.has_capital())] += u32::from(!is_forced);
                }
                let wording = sentence.wording(0..sentence.words.len(), 0) & WORDING;
                let mut sight = |words: Range<usize>, flags| {
                    sightings.push(self.0.key(&sentence.words[words]) | flags | wording);
                };
                match self.0 {
                    Kind::Common => spans::for_each_noun_phrase(sentence, |words| sight(words, INNER)),
                    Kind::Proper => for_each_reading(sentence, &mut runs, sight),
                }
            });
        }
        let mut words: Vec<(u64, Cases)> = (reader.entries.iter().zip(cases))
            .filter(|(_, cases)| *cases != [0, 0])
            .map(|(entry, [small, capital])| {
                (entry.key(), Cases { small: small.into(), capital: capital.into() })
            })
            .collect();
        words.sort_unstable_by_key(|word| word.0);
        words.dedup_by(|more, sum| (more.0 == sum.0).then(|| add_cases(sum, *more)).is_some());
        Counted { stretches: tallies(sightings), words }
    }
}

/// Calls `sight` with every stretch that could be a proper name, and its flags.
fn for_each_reading(sentence: &Sentence, runs: &mut Vec<Run>, mut sight: impl FnMut(Range<usize>, u64)) {
    spans::find_runs(sentence, runs);
    for (index, run) in runs.iter().enumerate() {
        let start = run.words.start;
        if run.is_quoted {
            sight(run.words.clone(), INNER | QUOTED);
            continue;
        }
        let is_opening = spans::is_opening(sentence, start);
        let ends =
            runs[index..].iter().take(spans::linked(sentence, &runs[index..])).map(|run| run.words.end);
        for end in ends.chain(spans::has_tail(sentence, run).then_some(run.words.end + 1)) {
            sight(start..end, if is_opening { 0 } else { INNER });
            // With an article or without it, the key is the same.
            if is_opening && run.words.len() > 1 && sentence.role(start) != Some(super::Role::Article) {
                sight(start + 1..end, 0);
            }
        }
    }
}

fn tallies(mut sightings: Vec<u64>) -> Vec<(u64, Tally)> {
    sightings.sort_unstable();
    let tally = |same: &[u64]| {
        let mut tally = Tally::default();
        for sighting in same {
            let has = |flag| u32::from(sighting & flag != 0);
            tally.add(Tally {
                all: 1,
                inner: has(INNER),
                quoted: has(QUOTED),
                wordings: 1 << (sighting & WORDING),
            });
        }
        (same[0] >> FREE_BITS << FREE_BITS, tally)
    };
    sightings.chunk_by(|one, other| one >> FREE_BITS == other >> FREE_BITS).map(tally).collect()
}

/// Asks for the words that have these keys. Of those that differ in accents, the plainest is given.
#[derive(Serialize, Deserialize)]
pub(crate) struct Spell(pub FxHashSet<u64>);

impl Request for Spell {
    const NAME: &'static str = "spell";
    type Answer = BTreeMap<u64, String>;

    fn answer(&self, shard: &Shard) -> Result<Self::Answer> {
        let vocabulary = &shard.table.vocabulary;
        let words = vocabulary.ids().map(|id| vocabulary.word(id)).map(|word| (Entry::of(word).key(), word));
        let mut found: Vec<_> = words.filter(|(key, _)| self.0.contains(key)).collect();
        found.sort_unstable();
        found.dedup_by_key(|word| word.0);
        Ok(found.into_iter().map(|(key, word)| (key, word.to_owned())).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        merge_maps(one, other, |word, other| *word = other.min(std::mem::take(word)))
    }
}
