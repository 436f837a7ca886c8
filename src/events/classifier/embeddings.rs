//! Word embeddings and clusters, from unlabelled text: which are names, and which are used alike.
//!
//! A word's vector is its positive PMI with the words beside it, reduced to the main singular directions.
//! Splitting the vectors in two, again and again, gives each word a path, and paths that start alike are
//! classes of words: given names, vehicles, verbs of harm.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::events::hashing::hash;
use crate::model::Rows;
use crate::model::dense::Projection;
use crate::text::{self, Case};

/// A word is described if it is among so many of the commonest, and occurs so often.
const MAX_WORDS: usize = 80_000;
const MIN_OCCURRENCES: u32 = 5;
/// So many of the commonest words serve as contexts, at each of these offsets.
const CONTEXT_WORDS: usize = 5000;
const OFFSETS: [isize; 4] = [-2, -1, 1, 2];
const DIMENSIONS: usize = 64;
/// The steps of a path.
pub(super) const DEPTH: u32 = 12;
/// A break, or a word that is not described.
const NOTHING: u32 = u32::MAX;

type Vector = [f32; DIMENSIONS];

/// How one word is used.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Embedding {
    /// Its [`DEPTH`] steps, the first in the highest bit.
    pub path: u16,
    /// How often it has a capital inside a sentence, from 0 to 4.
    pub capitals: u8,
    /// Of length 127.
    pub vector: Vec<i8>,
}

/// How words are used, by their hashes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Embeddings(BTreeMap<u64, Embedding>);

impl Embeddings {
    pub fn learn(texts: &[String]) -> Self {
        let (words, stream) = number_words(texts);
        if words.is_empty() {
            return Self::default();
        }
        let vectors = reduce(&associations(&stream, words.len()));
        let mut paths: Vec<(usize, u16)> = (0..words.len()).map(|word| (word, 0)).collect();
        split(&mut paths, &vectors, DEPTH);
        let described = paths.into_iter().map(|(index, path)| {
            let word = &words[index];
            (
                word.hash,
                Embedding {
                    path,
                    capitals: (5 * u64::from(word.capitals) / (u64::from(word.inside) + 1)) as u8,
                    vector: vectors[index].iter().map(|value| (127.0 * value).round() as i8).collect(),
                },
            )
        });
        Self(described.collect())
    }

    pub fn of(&self, word: &str) -> Option<&Embedding> {
        self.0.get(&hash(word))
    }
}

#[derive(Clone, Copy, Default)]
struct Word {
    hash: u64,
    occurrences: u32,
    /// Occurrences that do not start a sentence, and those of them that have a capital.
    inside: u32,
    capitals: u32,
}

/// The words to describe, commonest first, and the texts as indexes into them.
fn number_words(texts: &[String]) -> (Vec<Word>, Vec<u32>) {
    let (mut numbers, mut words, mut stream) = (FxHashMap::default(), Vec::<Word>::new(), Vec::new());
    let mut folded = String::new();
    for text in texts {
        stream.push(NOTHING);
        text::for_each_symbol(text, |symbol| {
            if symbol == text::BREAK {
                return stream.push(NOTHING);
            }
            folded.clear();
            text::fold_into(symbol, &mut folded);
            let number = *numbers.entry(hash(&folded)).or_insert_with_key(|&hash| {
                words.push(Word { hash, ..Word::default() });
                words.len() as u32 - 1
            });
            let (word, inside) = (&mut words[number as usize], stream.last() != Some(&NOTHING));
            word.occurrences += 1;
            word.inside += u32::from(inside);
            word.capitals += u32::from(inside && Case::of(symbol) != Case::Lower);
            stream.push(number);
        });
    }
    let mut ranks = vec![NOTHING; words.len()];
    words.retain(|word| word.occurrences >= MIN_OCCURRENCES);
    words.sort_unstable_by_key(|word| (Reverse(word.occurrences), word.hash));
    words.truncate(MAX_WORDS);
    words.iter().zip(0..).for_each(|(word, rank)| ranks[numbers[&word.hash] as usize] = rank);
    stream.iter_mut().for_each(|number| *number = ranks.get(*number as usize).copied().unwrap_or(NOTHING));
    (words, stream)
}

/// For each word, its positive PMI with each context, scaled to a length of one.
fn associations(stream: &[u32], words: usize) -> Rows {
    /// More occurrences of a word than this add nothing but time.
    const ENOUGH: usize = 20_000;
    let (mut places, mut frequency) = (vec![Vec::new(); words], vec![0u32; words]);
    for (position, &word) in stream.iter().enumerate().filter(|(_, word)| **word != NOTHING) {
        frequency[word as usize] += 1;
        if places[word as usize].len() < ENOUGH {
            places[word as usize].push(position);
        }
    }
    let row = |places: &Vec<usize>| {
        let beside = |position: usize| {
            let contexts = OFFSETS.iter().zip(0..).filter_map(move |(&offset, side)| {
                Some((*stream.get(position.checked_add_signed(offset)?)?, side))
            });
            contexts
                .filter(|&(word, _)| (word as usize) < CONTEXT_WORDS)
                .map(|(word, side)| word * OFFSETS.len() as u32 + side)
        };
        let mut contexts: Vec<u32> = places.iter().copied().flat_map(beside).collect();
        contexts.sort_unstable();
        let association = |run: &[u32]| {
            let expected = places.len() as f64 * f64::from(frequency[run[0] as usize / OFFSETS.len()])
                / stream.len() as f64;
            // The discount keeps one chance meeting with a rare word from counting for much.
            (run[0], libm::log((run.len() as f64 + 0.3) / (expected + 0.3)) as f32)
        };
        let row: Vec<_> = contexts.chunk_by(u32::eq).map(association).filter(|&(_, pmi)| pmi > 0.0).collect();
        let length = row.iter().map(|(_, pmi)| pmi * pmi).sum::<f32>().sqrt();
        row.into_iter().map(|(context, pmi)| (context, pmi / length)).collect::<Vec<_>>()
    };
    places.par_iter().map(row).collect::<Vec<_>>().into_iter().collect()
}

/// Each row as a unit vector along the main singular directions of all.
fn reduce(rows: &Rows) -> Vec<Vector> {
    let fill = |index, row: &mut Vec<_>| rows.row(index).clone_into(row);
    let projection = Projection::fit(rows.len(), fill, rows.width(), DIMENSIONS);
    let image = |index| {
        let mut bytes = [0; DIMENSIONS];
        projection.apply(rows.row(index), &mut bytes);
        let mut vector = bytes.map(f32::from);
        normalise(&mut vector);
        vector
    };
    (0..rows.len()).into_par_iter().map(image).collect()
}

fn add(sum: &mut Vector, times: f32, vector: &Vector) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += times * value);
}

fn dot(one: &Vector, other: &Vector) -> f32 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

fn normalise(vector: &mut Vector) {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
}

/// Adds `steps` steps to the paths of `words`, each by spherical 2-means.
fn split(words: &mut [(usize, u16)], vectors: &[Vector], steps: u32) {
    let Some(&(first, _)) = words.first().filter(|_| steps > 0) else { return };
    let mut normal = vectors[first];
    add(&mut normal, -1.0, &vectors[words[words.len() / 2].0]);
    let side = |normal: &Vector, word: usize| usize::from(dot(normal, &vectors[word]) > 0.0);
    for _ in 0..12 {
        let mut centres = [[0.0; DIMENSIONS]; 2];
        words.iter().for_each(|&(word, _)| add(&mut centres[side(&normal, word)], 1.0, &vectors[word]));
        centres.iter_mut().for_each(normalise);
        normal = centres[1];
        add(&mut normal, -1.0, &centres[0]);
    }
    words.iter_mut().for_each(|(word, path)| *path |= (side(&normal, *word) as u16) << (steps - 1));
    words.sort_by_key(|&(_, path)| path);
    let (left, right) = words.split_at_mut(words.partition_point(|&(_, path)| path >> (steps - 1) & 1 == 0));
    rayon::join(|| split(left, vectors, steps - 1), || split(right, vectors, steps - 1));
}
