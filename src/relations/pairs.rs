//! The pairs that the statements of a relation are about.

use std::ops::Range;

use rayon::prelude::*;

use super::ends::{Domain, OBJECT, SUBJECT};
use super::statement::Statement;
use crate::names::{Key, Kind};
use crate::survey::Survey;

/// A subject or an object.
pub(super) struct Argument {
    pub key: Key,
    /// Its number in the survey.
    pub name: Option<u32>,
    /// The probability that it belongs at its end.
    pub fit: f32,
}

pub(super) struct Pair {
    /// The indices of its subject and its object.
    pub arguments: [u32; 2],
    statements: Range<u32>,
}

pub(super) struct Pairs {
    /// Sorted by their pairs.
    pub statements: Vec<Statement>,
    /// Sorted by their subjects, and then by their objects.
    pub all: Vec<Pair>,
    /// For each end, sorted by their keys.
    pub arguments: [Vec<Argument>; 2],
}

impl Pairs {
    /// `statements` are sorted by their keys.
    pub fn new(statements: Vec<Statement>, domains: &[Domain; 2], survey: &Survey) -> Self {
        let runs: Vec<&[Statement]> = statements.chunk_by(|one, other| one.keys == other.keys).collect();
        let arguments = [SUBJECT, OBJECT].map(|end| {
            let mut keys: Vec<Key> = runs.iter().map(|run| run[0].keys[end]).collect();
            keys.par_sort_unstable();
            keys.dedup();
            let name = |key: Key| survey.find(key).filter(|_| key.kind() != Kind::Word);
            keys.into_par_iter()
                .map(|key| Argument { key, name: name(key), fit: domains[end].fit(key) })
                .collect()
        });
        let mut pairs = Self { statements: Vec::new(), all: Vec::new(), arguments };
        let index = |run: &&[Statement]| {
            [SUBJECT, OBJECT].map(|end| pairs.argument(end, run[0].keys[end]).unwrap_or(0))
        };
        let indices: Vec<[u32; 2]> = runs.par_iter().map(index).collect();
        let mut end = 0;
        for (run, arguments) in runs.iter().zip(indices) {
            pairs.all.push(Pair { arguments, statements: end..end + run.len() as u32 });
            end += run.len() as u32;
        }
        Self { statements, ..pairs }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    fn argument(&self, end: usize, key: Key) -> Option<u32> {
        Some(self.arguments[end].binary_search_by_key(&key, |argument| argument.key).ok()? as u32)
    }

    /// The index of the pair with these `keys`.
    pub fn find(&self, keys: [Key; 2]) -> Option<usize> {
        let wanted = [self.argument(SUBJECT, keys[SUBJECT])?, self.argument(OBJECT, keys[OBJECT])?];
        self.all.binary_search_by_key(&wanted, |pair| pair.arguments).ok()
    }

    /// The index of one `end` of a pair among the arguments.
    #[inline]
    pub fn index(&self, pair: usize, end: usize) -> usize {
        self.all[pair].arguments[end] as usize
    }

    /// One `end` of a pair.
    #[inline]
    pub fn end(&self, pair: usize, end: usize) -> &Argument {
        &self.arguments[end][self.index(pair, end)]
    }

    /// The indices of a pair's statements. It has at least one.
    #[inline]
    pub fn range(&self, pair: usize) -> Range<usize> {
        let Range { start, end } = self.all[pair].statements;
        start as usize..end as usize
    }

    #[inline]
    pub fn statements_of(&self, pair: usize) -> &[Statement] {
        &self.statements[self.range(pair)]
    }

    /// Whether a generic pattern, or one that the user gave, states a pair.
    pub fn is_cued(&self, pair: usize) -> bool {
        self.statements_of(pair).iter().any(|statement| statement.cue().is_strong())
    }

    /// The `value` of each pair.
    pub fn each<T: Send>(&self, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.len()).into_par_iter().map(value).collect()
    }

    /// For each argument at `end`, the sum of the `values` of its pairs.
    pub fn sums(&self, end: usize, values: &[f32]) -> Vec<f32> {
        let mut sums = vec![0.0; self.arguments[end].len()];
        values.iter().enumerate().for_each(|(pair, value)| sums[self.index(pair, end)] += value);
        sums
    }

    /// For each argument at `end`, the two highest `values` of its pairs, which are taken to be at least `floor`.
    pub fn best_two(&self, end: usize, values: &[f32], floor: f32) -> Vec<[f32; 2]> {
        let mut best = vec![[floor; 2]; self.arguments[end].len()];
        values
            .iter()
            .enumerate()
            .for_each(|(pair, &value)| keep_best(&mut best[self.index(pair, end)], value));
        best
    }

    /// For each pair, the highest of the `values` of the others that share its `end`; or `floor`.
    pub fn best_rivals(&self, end: usize, values: &[f32], floor: f32) -> Vec<f32> {
        let best = self.best_two(end, values, floor);
        self.each(|pair| {
            let [first, second] = best[self.index(pair, end)];
            if values[pair] >= first { second } else { first }
        })
    }
}

/// Puts `value` among the two `best`, if it is one of them.
#[inline]
pub(super) fn keep_best(best: &mut [f32; 2], value: f32) {
    *best = [best[0].max(value), best[1].max(value.min(best[0]))];
}

/// The mean of `values`; zero if they have no weight.
pub(super) fn weighted_mean(values: &[f32], weights: &[f32]) -> f32 {
    values.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f32>()
        / (weights.iter().sum::<f32>() + 1e-6)
}
