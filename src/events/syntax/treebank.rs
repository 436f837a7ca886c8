//! Trains and measures the tagger on a treebank.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::tagger::{Clues, Tagger, best, decode};
use super::tags::{TAGS, Tag};
use super::tokens::{Token, mark};
use crate::events::wordnet::WordNet;
use crate::text::{self, Case};
use crate::{Error, Result};

const PASSES: usize = 12;
/// The right tag must win by this much, or the weights are updated.
const MARGIN: i32 = 12;
/// How often a word is shown as unknown, so that its ending and WordNet's entry learn to do without it.
const DROPOUT: f64 = 0.08;
/// Steps of a saved weight to one step of training.
const RESOLUTION: i64 = 2;
/// A feature is saved only if one of its weights reaches this.
const SMALLEST_KEPT: u8 = 4;

/// Tagged sentences.
pub struct Treebank {
    sentences: Vec<Tagged>,
}

struct Tagged {
    cased: Vec<Clues>,
    caseless: Vec<Clues>,
    tags: Vec<Tag>,
}

impl Treebank {
    /// Reads CoNLL-U that has universal and Penn tags.
    pub fn parse(conllu: &str, wordnet: &WordNet) -> Result<Self> {
        let mut sentences: Vec<Tagged> = Vec::new();
        for (number, line) in
            conllu.lines().enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        {
            let [id, form, _, universal, penn, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
                return Err(Error::input(format!(
                    "line {} is not CoNLL-U, which has ten columns",
                    number + 1
                )));
            };
            if id == "1" {
                sentences.push(Tagged { cased: Vec::new(), caseless: Vec::new(), tags: Vec::new() });
            }
            // Ranges and empty nodes, such as 3-4 and 8.1, are not words.
            let (Some(sentence), Ok(_)) = (sentences.last_mut(), id.parse::<u32>()) else { continue };
            let mut token = match form.chars().next() {
                _ if penn == "HYPH" && form == "-" => Token::new(0..0, form.into(), None),
                Some(first) if !form.contains(text::is_word_char) => Token::new(0..0, mark(first), None),
                _ => Token::new(
                    0..0,
                    text::fold(form.trim_end_matches('.')).replace('’', "'"),
                    Some(Case::of(form)),
                ),
            };
            let lemmas = wordnet.lemmas(&token.word);
            sentence.cased.push(Clues::new(&token, &lemmas, wordnet));
            token.case = None;
            sentence.caseless.push(Clues::new(&token, &lemmas, wordnet));
            sentence.tags.push(tag(universal, penn));
        }
        Ok(Self { sentences })
    }

    /// Trains a tagger, on each sentence with and without its letter case in turn.
    pub fn train(&self) -> Tagger {
        // Each weight, and the sum of its changes times the steps at which they were made.
        let mut weights: FxHashMap<u32, ([i32; TAGS], [i64; TAGS])> = FxHashMap::default();
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut order: Vec<_> = self.sentences.iter().enumerate().collect();
        let (certain, mut step) = (self.certain_words(), 1);
        for pass in 0..PASSES {
            order.shuffle(&mut random);
            for &(index, sentence) in &order {
                let mut words =
                    if (index + pass) % 2 == 0 { &sentence.cased } else { &sentence.caseless }.clone();
                words
                    .iter_mut()
                    .filter(|_| random.random_bool(DROPOUT))
                    .for_each(|clues| clues.word = u64::MAX);
                decode(&words, &certain, |position, features| {
                    let mut scores = [0; TAGS];
                    for (current, _) in features.iter().filter_map(|feature| weights.get(feature)) {
                        scores.iter_mut().zip(current).for_each(|(score, weight)| *score += weight);
                    }
                    let (guess, right) = (best(&scores), sentence.tags[position]);
                    scores[right as usize] -= MARGIN;
                    let rival = best(&scores);
                    for &feature in features.iter().filter(|_| rival != right) {
                        let (current, timed) = weights.entry(feature).or_default();
                        for (tag, change) in [(right, 1), (rival, -1)] {
                            current[tag as usize] += change;
                            timed[tag as usize] += step * i64::from(change);
                        }
                    }
                    step += 1;
                    guess
                });
            }
        }
        let averaged = weights.into_iter().map(|(feature, (current, timed))| {
            let mean = |tag: usize| (i64::from(current[tag]) * step - timed[tag]) * RESOLUTION / step;
            (feature, std::array::from_fn(|tag| mean(tag).clamp(-127, 127) as i8))
        });
        let matters =
            |weights: &[i8; TAGS]| weights.iter().any(|weight| weight.unsigned_abs() >= SMALLEST_KEPT);
        Tagger { weights: averaged.filter(|(_, weights)| matters(weights)).collect(), certain }
    }

    fn certain_words(&self) -> FxHashMap<u64, Tag> {
        let mut counts: FxHashMap<u64, [u32; TAGS]> = FxHashMap::default();
        for (clues, &tag) in
            self.sentences.iter().flat_map(|sentence| sentence.cased.iter().zip(&sentence.tags))
        {
            counts.entry(clues.word).or_default()[tag as usize] += 1;
        }
        let is_certain = |counts: &[u32; TAGS]| {
            let (all, tag) = (counts.iter().sum::<u32>(), best(counts));
            // Any noun can be part of a name.
            all >= 40 && counts[tag as usize] * 100 >= all * 99 && tag != Tag::Noun
        };
        counts
            .iter()
            .filter(|(_, counts)| is_certain(counts))
            .map(|(&word, counts)| (word, best(counts)))
            .collect()
    }

    /// The share of tokens that `tagger` gets right, with their letter case or all in capitals.
    pub fn accuracy(&self, tagger: &Tagger, cased: bool) -> f64 {
        let (mut right, mut all) = (0, 0);
        for sentence in &self.sentences {
            let tags = tagger.tag(if cased { &sentence.cased } else { &sentence.caseless });
            right += tags.iter().zip(&sentence.tags).filter(|(guess, tag)| guess == tag).count();
            all += tags.len();
        }
        right as f64 / all.max(1) as f64
    }
}

fn tag(universal: &str, penn: &str) -> Tag {
    match penn {
        "NN" | "NNS" if universal == "PRON" => Tag::Pronoun,
        "NN" | "NNS" => Tag::Noun,
        "NNP" | "NNPS" => Tag::Name,
        "PRP" | "EX" => Tag::Pronoun,
        "DT" | "PDT" | "PRP$" | "WP$" => Tag::Determiner,
        "JJ" | "JJR" | "JJS" | "AFX" => Tag::Adjective,
        "CD" => Tag::Number,
        "RB" | "RBR" | "RBS" => Tag::Adverb,
        "RP" => Tag::Particle,
        "IN" if universal == "SCONJ" => Tag::Subordinator,
        "WRB" => Tag::Subordinator,
        "IN" => Tag::Preposition,
        "TO" => Tag::To,
        "CC" => Tag::Conjunction,
        "MD" => Tag::Modal,
        "VB" => Tag::Base,
        "VBP" | "VBZ" => Tag::Present,
        "VBD" => Tag::Past,
        "VBN" => Tag::Participle,
        "VBG" => Tag::Gerund,
        "WDT" | "WP" => Tag::Relative,
        "POS" => Tag::Possessive,
        _ if universal == "PUNCT" => Tag::Mark,
        _ => Tag::Other,
    }
}
