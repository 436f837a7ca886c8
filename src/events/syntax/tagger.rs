//! Parts of speech, by a greedy averaged perceptron that reads text with or without letter case.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::tags::{TAGS, Tag};
use super::tokens::Token;
use crate::events::hashing::{feature, hash, suffix};
use crate::events::wordnet::{Lemma, WordNet};
use crate::index::codec;

const FEATURES: usize = 30;

/// A trained tagger.
pub struct Tagger {
    /// For each feature, by tag.
    pub(super) weights: FxHashMap<u32, [i8; TAGS]>,
    /// Common words that have only one tag, and so need no weighing.
    pub(super) certain: FxHashMap<u64, Tag>,
}

type Saved = (BTreeMap<u32, [i8; TAGS]>, BTreeMap<u64, Tag>);

impl Tagger {
    /// The tagger that comes with the crate. `tagger.md` gives its origin and licence.
    pub(super) fn built_in() -> Self {
        let bytes = zstd::decode_all(&include_bytes!("tagger.zst")[..]).expect("the weights are in zstd");
        let (weights, certain): Saved = codec::decode(&bytes).expect("the weights are as they were saved");
        Self { weights: weights.into_iter().collect(), certain: certain.into_iter().collect() }
    }

    /// The content of `tagger.zst`.
    pub fn to_bytes(&self) -> std::io::Result<Vec<u8>> {
        let saved: Saved =
            (self.weights.clone().into_iter().collect(), self.certain.clone().into_iter().collect());
        zstd::bulk::compress(&codec::encode(&saved), 19)
    }

    /// The tag of each word of a sentence.
    pub(super) fn tag(&self, words: &[Clues]) -> Vec<Tag> {
        let choose = |_, features: &[u32]| {
            // All are found before any is added, so that their cache misses overlap.
            let mut found = [&[0; TAGS]; FEATURES];
            found
                .iter_mut()
                .zip(features)
                .for_each(|(found, feature)| *found = self.weights.get(feature).unwrap_or(found));
            let mut scores = [0i16; TAGS];
            for weights in found {
                scores.iter_mut().zip(weights).for_each(|(score, &weight)| *score += i16::from(weight));
            }
            best(&scores)
        };
        decode(words, &self.certain, choose)
    }
}

pub(super) fn best<T: Ord>(scores: &[T; TAGS]) -> Tag {
    Tag::ALL[(0..TAGS).max_by_key(|&tag| &scores[tag]).unwrap_or(0)]
}

/// What the tagger knows about a word out of context, as hashes.
#[derive(Clone, Copy, Default)]
pub(super) struct Clues {
    pub word: u64,
    /// Whether it is known to be a name already.
    is_name: bool,
    suffixes: [u64; 4],
    shape: u64,
    /// Which parts of speech WordNet allows, which is commonest, and whether the word is inflected.
    parts: u64,
    /// Roughly how often it is each of them.
    shares: u64,
    /// The commonest sense's supersense as a noun.
    supersense: u64,
}

impl Clues {
    pub fn new(token: &Token, lemmas: &[Option<Lemma>; 4], wordnet: &WordNet) -> Self {
        let word = token.word.as_str();
        let frequencies = lemmas.map(|lemma| lemma.map_or(0, |lemma| u64::from(lemma.frequency)));
        let total: u64 = frequencies.iter().sum();
        let commonest = (0..4).max_by_key(|&part| frequencies[part]).unwrap_or(0) as u64;
        let form = |lemma: &Option<Lemma>| lemma.map_or(0, |lemma| 1 + u64::from(lemma.text != word));
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        let kind = if digits == word.len() { 2 + digits.min(5) } else { digits.min(1) } as u64;
        let sense = lemmas[0].and_then(|noun| noun.senses.first());
        Self {
            word: if digits == word.len() { kind } else { hash(word) },
            is_name: token.tag == Tag::Name,
            suffixes: [1, 2, 3, 4].map(|letters| suffix(word, letters)),
            shape: token.case.map_or(0, |case| 1 + case as u64) * 16 + kind * 2 + u64::from(token.is_word()),
            parts: lemmas.iter().fold(commonest, |parts, lemma| parts * 3 + form(lemma)),
            shares: frequencies.iter().fold(0, |shares, &n| shares * 8 + (4 * n).div_ceil(total.max(1))),
            supersense: sense
                .and_then(|&sense| wordnet.supersense(sense))
                .map_or(0, |supersense| supersense.0.into()),
        }
    }
}

/// Tags a sentence from left to right. `choose` is given the position and the features of each word
/// that is not `certain`.
pub(super) fn decode(
    words: &[Clues],
    certain: &FxHashMap<u64, Tag>,
    mut choose: impl FnMut(usize, &[u32]) -> Tag,
) -> Vec<Tag> {
    const NONE: u64 = TAGS as u64;
    let mut tags = Vec::with_capacity(words.len());
    let edge = Clues::default();
    let (mut previous, mut second) = (NONE, NONE);
    // The last word that is no adverb, and the last tag that opens a clause or is a verb.
    let (mut solid, mut clause) = (0, NONE);
    for (position, this) in words.iter().enumerate() {
        let at = |offset| position.checked_add_signed(offset).and_then(|at| words.get(at)).unwrap_or(&edge);
        let (before, after) = (at(-1), at(1));
        let tag =
            this.is_name.then_some(Tag::Name).or(certain.get(&this.word).copied()).unwrap_or_else(|| {
                let values: [&[u64]; FEATURES] = [
                    &[this.word],
                    &[this.suffixes[0], this.shape],
                    &[this.suffixes[1]],
                    &[this.suffixes[2]],
                    &[this.suffixes[3]],
                    &[this.shape, u64::from(position == 0), this.parts],
                    &[this.shares, this.parts],
                    &[this.supersense, this.shape],
                    &[previous],
                    &[previous, second],
                    &[previous, this.word],
                    &[previous, this.parts],
                    &[previous, this.suffixes[1]],
                    &[previous, after.word],
                    &[previous, after.parts],
                    &[solid],
                    &[solid, this.parts],
                    &[at(-2).word],
                    &[after.word],
                    &[after.word, this.parts],
                    &[at(2).word],
                    &[before.word, this.word],
                    &[this.word, after.word],
                    &[this.word, after.parts],
                    &[after.suffixes[1]],
                    &[after.shares, after.parts],
                    &[after.parts, at(2).parts],
                    &[before.shape, this.shape, after.shape],
                    &[clause, previous, this.suffixes[1]],
                    &[before.supersense, previous, this.suffixes[0]],
                ];
                let features: [u32; FEATURES] =
                    std::array::from_fn(|kind| feature(kind as u64, values[kind]));
                choose(position, &features)
            });
        tags.push(tag);
        (previous, second) = (tag as u64, previous);
        if tag != Tag::Adverb {
            solid = this.word;
        }
        if tag.is_verb() || matches!(tag, Tag::Subordinator | Tag::Relative) {
            clause = tag as u64;
        }
    }
    tags
}
