//! Counts, over the whole corpus, the stretches of words that could be names.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::cues;
use super::key::{Key, Kind};
use super::sentences::{Reader, Sentence};
use super::sketch::{BloomFilter, Sketch};
use super::spans::{self, Run};
use super::words::{Lexeme, Role};
use crate::Result;
use crate::index::codec::Flat;
use crate::index::{DocumentIds, Member};
use crate::query::{Corpus, Request, merge_maps, merge_sorted};

/// How a stretch of words is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Usage {
    pub key: Key,
    pub all: u32,
    /// Where its first letter is a capital that no sentence or quotation asks for.
    pub inner: u32,
    /// As a whole title in quotes.
    pub quoted: u32,
    /// Each sentence sets one bit, by its wording, so copies of a sentence set no more than one. The highest is set if
    /// a generic pattern may hold it.
    sentences: u32,
}

impl Usage {
    const CUED: u32 = 1 << 31;

    /// What is taken for a stretch that was seen too seldom to be kept.
    pub(super) fn once(key: Key) -> Self {
        Self { key, all: 1, inner: 0, quoted: 0, sentences: 1 }
    }

    /// It is in at least so many different sentences.
    pub fn sentences(self) -> u32 {
        (self.sentences & !Self::CUED).count_ones()
    }

    /// Whether some sentence marks it out as a name, by quotes or by saying what it is.
    pub(super) fn is_cued(self) -> bool {
        self.quoted > 0 || self.sentences & Self::CUED != 0
    }

    fn add(&mut self, other: Self) {
        self.all = self.all.saturating_add(other.all);
        self.inner = self.inner.saturating_add(other.inner);
        self.quoted = self.quoted.saturating_add(other.quoted);
        self.sentences |= other.sentences;
    }
}

/// How much a census may hold.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// A corpus of up to so many words has every stretch counted.
    pub words: u64,
    /// Of a larger one, a sketch with so many cells first picks so many stretches.
    pub cells: usize,
    pub stretches: usize,
}

impl Limits {
    pub const USUAL: Self = Self { words: 150_000_000, cells: 1 << 26, stretches: 4_000_000 };
}

/// The usage of each stretch, sorted by key, and how often one must occur to be sure of a place.
pub(super) fn take(corpus: &Corpus, limits: Limits) -> Result<(Vec<Usage>, u32)> {
    let filter = match corpus.totals().words > limits.words {
        true => Some(corpus.ask(&Estimate { cells: limits.cells })?.commonest(limits.stretches)),
        false => None,
    };
    let least = filter.as_ref().map_or(1, |filter| filter.least);
    let Flat(mut usages) = corpus.ask(&Census { filter })?;
    usages.retain(|usage| usage.all > 0);
    Ok((usages, least))
}

/// Asks for a sketch of all stretches.
#[derive(Serialize, Deserialize)]
pub(super) struct Estimate {
    cells: usize,
}

impl Request for Estimate {
    const NAME: &'static str = "estimate";
    const IS_LARGE: bool = true;
    type Part<'a> = Member<'a>;
    type Answer = Sketch;

    fn answer(&self, shard: Member) -> Result<Sketch> {
        let (reader, sketch) = (Reader::of_all(shard.shard()), Mutex::new(Sketch::new(self.cells)));
        reader.parts().map(|documents| usages_in(&reader, documents)).for_each(|usages| {
            let mut sketch = sketch.lock().unwrap_or_else(PoisonError::into_inner);
            usages.iter().for_each(|usage| sketch.add(usage.key, usage.all));
        });
        Ok(sketch.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    fn merge(&self, one: Sketch, other: Sketch) -> Sketch {
        one.merge(other)
    }
}

/// Asks for the usage of the stretches that pass a filter.
#[derive(Serialize, Deserialize)]
pub(super) struct Census {
    filter: Option<BloomFilter>,
}

impl Request for Census {
    const NAME: &'static str = "census";
    const IS_LARGE: bool = true;
    type Part<'a> = Member<'a>;
    /// Sorted by key.
    type Answer = Flat<Usage>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let reader = Reader::of_all(shard.shard());
        let parts = reader.parts().map(|documents| {
            let mut usages = usages_in(&reader, documents);
            usages.retain(|usage| self.filter.as_ref().is_none_or(|filter| filter.passes(usage.key)));
            Flat(usages)
        });
        Ok(parts.reduce(Flat::default, |one, other| self.merge(one, other)))
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        Flat(merge_sorted(one.0, other.0, |one, other| one.key.cmp(&other.key), Usage::add))
    }
}

// An occurrence is a key, whose free bits hold these flags and the number of the sentence's bit.
const INNER: u64 = 1 << 5;
const QUOTED: u64 = 1 << 6;
const CUED: u64 = 1 << 7;
const SENTENCE_BIT: u64 = INNER - 1;

/// How one word is used. Words are too many to be listed one occurrence at a time.
#[derive(Clone, Copy, Default)]
struct WordUsage {
    small: u32,
    capital: u32,
    as_noun: u32,
    sentences: u32,
}

/// Sorted by key.
fn usages_in(reader: &Reader, documents: DocumentIds) -> Vec<Usage> {
    let (mut sentence, mut runs, mut occurrences) = (Sentence::default(), Vec::new(), Vec::new());
    let mut words = vec![WordUsage::default(); reader.lexemes().len()];
    for document in documents {
        reader.for_each_sentence(document, &mut sentence, |sentence| {
            let bit = sentence.wording(0..sentence.words.len(), 0) % u64::from(Usage::CUED.ilog2());
            let has_examples = cues::may_give_examples(sentence);
            for (index, word) in sentence.words.iter().enumerate() {
                let usage = &mut words[word.id.index()];
                if word.has_capital() {
                    usage.capital += u32::from(!spans::is_opening(sentence, index));
                } else {
                    usage.small += 1;
                    usage.as_noun += u32::from(spans::is_nominal(sentence, index));
                    usage.sentences |= 1 << bit | if has_examples { Usage::CUED } else { 0 };
                }
            }
            spans::for_each_noun_phrase(sentence, |phrase| {
                let words = &sentence.words[phrase];
                if (2..=spans::MOST_COMMON_WORDS).contains(&words.len())
                    && !words.iter().all(|word| word.has_capital())
                {
                    occurrences.push(Key::of_words(words, Kind::Common).0 | bit);
                }
            });
            for_each_reading(sentence, &mut runs, |words, flags| {
                let is_cued = has_examples || cues::may_be_defined(sentence, words.end);
                let key = Key::of_words(&sentence.words[words], Kind::Proper);
                occurrences.push(key.0 | flags | bit | if is_cued { CUED } else { 0 });
            });
        });
    }
    let of_words = usages_of_words(reader.lexemes(), &words);
    merge_sorted(tally(occurrences), of_words, |one, other| one.key.cmp(&other.key), Usage::add)
}

/// Calls `visit` with every stretch that could be a proper name, and its flags.
fn for_each_reading(sentence: &Sentence, runs: &mut Vec<Run>, mut visit: impl FnMut(Range<usize>, u64)) {
    spans::find_runs(sentence, runs);
    for (index, run) in runs.iter().enumerate() {
        let start = run.words.start;
        if run.is_quoted {
            visit(run.words.clone(), INNER | QUOTED);
            continue;
        }
        let is_opening = spans::is_opening(sentence, start);
        let ends =
            runs[index..].iter().take(spans::linked(sentence, &runs[index..])).map(|run| run.words.end);
        for end in ends.chain(spans::has_tail(sentence, run).then_some(run.words.end + 1)) {
            visit(start..end, if is_opening { 0 } else { INNER });
            // With an article or without it, the key is the same.
            if is_opening && run.words.len() > 1 && sentence.role(start) != Some(Role::Article) {
                visit(start + 1..end, 0);
            }
        }
    }
}

fn tally(mut occurrences: Vec<u64>) -> Vec<Usage> {
    occurrences.sort_unstable();
    let usage = |occurrence: &u64| {
        let has = |flag| u32::from(occurrence & flag != 0);
        Usage {
            key: Key(occurrence >> Key::FREE_BITS << Key::FREE_BITS),
            all: 1,
            inner: has(INNER),
            quoted: has(QUOTED),
            sentences: 1 << (occurrence & SENTENCE_BIT) | (has(CUED) * Usage::CUED),
        }
    };
    let sum = |same: &[u64]| {
        let mut sum = usage(&same[0]);
        same[1..].iter().for_each(|occurrence| sum.add(usage(occurrence)));
        sum
    };
    occurrences.chunk_by(|one, other| one >> Key::FREE_BITS == other >> Key::FREE_BITS).map(sum).collect()
}

/// Each word as a word, and as a common noun. Sorted by key.
fn usages_of_words(lexemes: &[Lexeme], words: &[WordUsage]) -> Vec<Usage> {
    let mut usages = Vec::new();
    for (lexeme, &WordUsage { small, capital, as_noun, sentences }) in lexemes.iter().zip(words) {
        let (word, noun) =
            (Key::of_hash(lexeme.key(), Kind::Word), Key::of_hash(lexeme.stem_key(), Kind::Common));
        let both = [
            Usage { key: word, all: small + capital, inner: capital, quoted: 0, sentences },
            Usage { key: noun, all: as_noun, inner: 0, quoted: 0, sentences },
        ];
        // A word that is no noun here may be one in another part, and its sentences count then.
        usages.extend(both.into_iter().filter(|usage| usage.all > 0 || usage.sentences != 0));
    }
    usages.sort_unstable_by_key(|usage| usage.key);
    usages.dedup_by(|more, sum| (more.key == sum.key).then(|| sum.add(*more)).is_some());
    usages
}

/// Asks for the words that have these keys, of the kind [`Kind::Word`]. Of those that differ in accents, the plainest
/// is given.
#[derive(Serialize, Deserialize)]
pub(crate) struct Spell(pub FxHashSet<Key>);

impl Request for Spell {
    const NAME: &'static str = "spell";
    type Part<'a> = Member<'a>;
    type Answer = BTreeMap<Key, String>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let vocabulary = &shard.vocabulary;
        let words = vocabulary.ids().map(|id| vocabulary.word(id));
        let words = words.map(|word| (Key::of_hash(Lexeme::of(word).key(), Kind::Word), word));
        let mut found: Vec<_> = words.filter(|(key, _)| self.0.contains(key)).collect();
        found.sort_unstable();
        found.dedup_by_key(|word| word.0);
        Ok(found.into_iter().map(|(key, word)| (key, word.to_owned())).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        merge_maps(one, other, |word, other| *word = other.min(std::mem::take(word)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::query::testing::{corpus_of, tiny_text};

    #[test]
    fn a_census_does_not_depend_on_the_shards() {
        let texts = ["They saw nothing there", "He bought a saw.", "We saw them leave"];
        let [one, many] = [1_000, 1].map(|words| take(&corpus_of(&texts, words), Limits::USUAL).unwrap().0);
        let saw =
            one.iter().find(|usage| usage.key == Key::of_hash(Lexeme::of("saw").stem_key(), Kind::Common));
        assert!(saw.is_some_and(|saw| saw.all < 3 && saw.sentences() > saw.all), "{saw:?}");
        assert_eq!(one, many);
    }

    proptest! {
        #![proptest_config(crate::seeded(8))]

        #[test]
        fn a_bounded_census_keeps_the_commonest_with_their_exact_counts(
            texts in prop::collection::vec(tiny_text(40..80), 4..8),
        ) {
            let (all, _) = take(&corpus_of(&texts, 10_000), Limits::USUAL).unwrap();
            let limits = Limits { words: 0, cells: 4096, stretches: 10 };
            let (kept, least) = take(&corpus_of(&texts, 90), limits).unwrap();
            prop_assert!(!kept.is_empty() && kept.len() <= 20 && kept.iter().all(|usage| all.contains(usage)));
            prop_assert!(all.iter().all(|usage| usage.all < least || kept.contains(usage)));
        }
    }
}
