//! Extends what the user has rejected to the names that are like it: the other sense of a label.
//!
//! A handful of examples is too few for a regression, whose score for an example cannot be freed of that example
//! itself. A mean of vectors can, exactly.

use rayon::prelude::*;

use super::features::Dictionary;
use super::regression::{Weighted, quantile, total};
use super::subject::{Entry, Given};
use crate::model::sigmoid;

const ROUNDS: usize = 4;
/// Rejects have nothing in common unless they lean so many spreads further than the wanted names do.
const LEAST_GAP: f64 = 2.0;
/// A few examples can agree by chance, so their spread is taken to be no less than this.
const LEAST_SPREAD: f64 = 0.02;
/// What the corpus adds to a side counts as much as what the user gave, once it has so many names.
const ENOUGH: f64 = 5.0;

/// For each entry, the probability that it is not of the rejects' kind. `named` are those with strong evidence.
pub(super) fn wanted(dictionary: &Dictionary, entries: &[Entry], named: &Weighted) -> Vec<f64> {
    let given = |given| -> Weighted {
        (0..entries.len())
            .filter(|&index| entries[index].given == Some(given))
            .map(|index| (index, 1.0))
            .collect()
    };
    let (seeds, rejects) = (given(Given::Seed), given(Given::Reject));
    let others: Weighted =
        named.iter().copied().filter(|&(index, _)| entries[index].given.is_none()).collect();
    let reference = if seeds.len() > 1 { &seeds } else { &others };
    let mut wanted = vec![1.0; entries.len()];
    for round in 0..if rejects.len() > 1 && reference.len() > 1 { ROUNDS } else { 0 } {
        let side = |given: &Weighted, sign: f64| {
            let added =
                others.iter().map(|&(index, _)| (index, (sign * (2.0 * wanted[index] - 1.0)).max(0.0)));
            // At first all are taken as wanted, which seeds know better.
            let added: Weighted = added.filter(|_| round > 0 || seeds.len() < 2).collect();
            let scale = total(given).max(1.0) / total(&added).max(ENOUGH);
            let added = added.into_iter().map(|(index, weight)| (index, weight * scale));
            likeness(dictionary, entries, &given.iter().copied().chain(added).collect())
        };
        let sides = side(&rejects, -1.0).into_iter().zip(side(&seeds, 1.0));
        let leanings: Vec<f64> =
            sides.map(|(theirs, ours)| (theirs + 1e-9) / (theirs + ours + 2e-9)).collect();
        let [(low, low_spread), (high, high_spread)] = [reference, &rejects].map(|examples| {
            let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| quantile(&leanings, examples, share));
            (median, 0.75 * (upper - lower))
        });
        let spread = low_spread.midpoint(high_spread).max(LEAST_SPREAD);
        if high - low < LEAST_GAP * spread {
            break;
        }
        let odds = |leaning: &f64| (high - low) / (spread * spread) * (low.midpoint(high) - leaning);
        wanted = leanings.iter().map(odds).map(sigmoid).collect();
    }
    seeds.iter().for_each(|&(index, _)| wanted[index] = 1.0);
    rejects.iter().for_each(|&(index, _)| wanted[index] = 0.0);
    wanted
}

/// For each entry, the mean product of its vector with those of the `examples` other than itself.
fn likeness(dictionary: &Dictionary, entries: &[Entry], examples: &Weighted) -> Vec<f64> {
    let mut sum = vec![0.0; dictionary.values.len()];
    for &(index, weight) in examples {
        dictionary
            .row(entries[index].vector)
            .for_each(|(feature, value)| sum[feature as usize] += weight as f32 * value);
    }
    let (folded, total) = (dictionary.folded(&sum), total(examples));
    let mut means: Vec<f64> =
        entries.par_iter().map(|entry| dictionary.dot(entry.vector, &folded) / total).collect();
    for &(index, weight) in examples {
        let own: f32 = dictionary.row(entries[index].vector).map(|(_, value)| value * value).sum();
        means[index] =
            ((means[index] * total - weight * f64::from(own)) / (total - weight).max(1e-9)).max(0.0);
    }
    means
}
