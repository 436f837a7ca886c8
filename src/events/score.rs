//! Scores fillers against a key, by head noun or by whole string, as work on MUC-4 does.

use std::collections::BTreeSet;

use super::labelled::Entity;
use super::matching::Matching;
use crate::model::bootstrap_interval;

/// The counts behind precision and recall, for one role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct RoleCounts {
    guesses: usize,
    right: usize,
    /// Right guesses, where no two may name the same entity.
    right_once: usize,
    entities: usize,
    found: usize,
}

impl RoleCounts {
    fn new(guesses: &[String], key: &[Entity], matching: Matching) -> Self {
        let guesses: BTreeSet<String> = guesses.iter().map(|guess| matching.key(guess)).collect();
        let key: Vec<Vec<String>> =
            key.iter().map(|names| names.iter().map(|name| matching.key(name)).collect()).collect();
        let named = |guess| (0..key.len()).filter(|&entity| key[entity].contains(guess)).collect();
        let named: Vec<Vec<usize>> = guesses.iter().map(named).collect();
        let mut owners = vec![None; key.len()];
        Self {
            guesses: guesses.len(),
            right: named.iter().filter(|entities| !entities.is_empty()).count(),
            right_once: (0..named.len())
                .filter(|&guess| assign(guess, &named, &mut owners, &mut vec![false; key.len()]))
                .count(),
            entities: key.len(),
            found: key.iter().filter(|names| names.iter().any(|name| guesses.contains(name))).count(),
        }
    }
}

/// Finds an entity for `guess`, moving earlier guesses to others if need be: a step of bipartite matching.
fn assign(guess: usize, named: &[Vec<usize>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    named[guess].iter().any(|&entity| {
        let free = !std::mem::replace(&mut tried[entity], true)
            && owners[entity].is_none_or(|owner| assign(owner, named, owners, tried));
        if free {
            owners[entity] = Some(guess);
        }
        free
    })
}

/// Precision and recall, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    /// The share of distinct fillers that are in the key.
    pub precision: f64,
    /// The share of the key's entities that were found under any of their names.
    pub recall: f64,
}

impl Figures {
    /// The harmonic mean of the two.
    pub fn f(&self) -> f64 {
        if self.recall > 0.0 {
            2.0 * self.precision * self.recall / (self.precision + self.recall)
        } else {
            0.0
        }
    }
}

/// How the fillers of some documents compare with their keys.
pub struct Scores {
    /// By document, then by role.
    counts: Vec<Vec<RoleCounts>>,
}

impl Scores {
    /// Compares each document's fillers with its key. Both are lists by role.
    pub fn new<'a>(
        documents: impl IntoIterator<Item = (&'a [Vec<String>], &'a [Vec<Entity>])>,
        matching: Matching,
    ) -> Self {
        let count_of = |(guesses, key): (&[Vec<String>], &[Vec<Entity>])| {
            guesses.iter().zip(key).map(|(guesses, key)| RoleCounts::new(guesses, key, matching)).collect()
        };
        Self { counts: documents.into_iter().map(count_of).collect() }
    }

    /// Precision and recall, each averaged over `roles`.
    pub fn mean(&self, roles: &[usize]) -> Figures {
        mean(&self.counts.iter().collect::<Vec<_>>(), roles, |counts| counts.right)
    }

    /// The same, where a second name for an entity that is already found counts as an error.
    pub fn mean_crediting_once(&self, roles: &[usize]) -> Figures {
        mean(&self.counts.iter().collect::<Vec<_>>(), roles, |counts| counts.right_once)
    }

    /// A 95% interval for the F of [`Self::mean`], from 2,000 bootstrap samples of the documents.
    pub fn interval(&self, roles: &[usize]) -> [f64; 2] {
        bootstrap_interval(&self.counts, |documents| mean(documents, roles, |counts| counts.right).f())
    }
}

fn mean(documents: &[&Vec<RoleCounts>], roles: &[usize], right: fn(&RoleCounts) -> usize) -> Figures {
    let ratio = |part: fn(&RoleCounts) -> usize, whole: fn(&RoleCounts) -> usize| {
        let total = |role: usize, count: fn(&RoleCounts) -> usize| {
            documents.iter().map(|counts| count(&counts[role])).sum::<usize>()
        };
        let ratios = roles.iter().map(|&role| total(role, part) as f64 / total(role, whole).max(1) as f64);
        ratios.sum::<f64>() / roles.len().max(1) as f64
    };
    Figures {
        precision: ratio(right, |counts| counts.guesses),
        recall: ratio(|counts| counts.found, |counts| counts.entities),
    }
}
