//! Extends what the user has rejected to the names that are like it: the other sense of a label.

use super::features::Dictionary;
use super::regression::{Regression, Weighted, quantile, total};
use super::subject::{Entry, Given};
use crate::model::sigmoid;

const ROUNDS: usize = 3;
const COST: f64 = 10.0;
/// Rejects that score less than this above the wanted names, each by the others, have nothing in common.
const LEAST_GAP: f64 = 0.3;
/// How sharply names are parted, halfway from the wanted ones to the rejects.
const SHARPNESS: f64 = 8.0;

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
    for _ in 0..if rejects.len() > 1 && !reference.is_empty() { ROUNDS } else { 0 } {
        // Each side is what the user gave, and as much again of what the corpus adds.
        let side = |given: &Weighted, share: &dyn Fn(f64) -> f64| -> Weighted {
            let added: Weighted = others.iter().map(|&(index, _)| (index, share(wanted[index]))).collect();
            let scaled = |side: &Weighted| {
                let scale = 50.0 / total(side).max(5.0);
                side.iter().map(|&(index, weight)| (index, weight * scale)).collect::<Weighted>()
            };
            [scaled(given), scaled(&added)].concat()
        };
        let unwanted = side(&rejects, &|wanted| (1.0 - 2.0 * wanted).max(0.0));
        let rest = side(&seeds, &|wanted| (2.0 * wanted - 1.0).max(0.0));
        let scores = Regression::of(dictionary, entries, &unwanted, &rest, COST).scores;
        let (low, high) = (quantile(&scores, reference, 0.5), quantile(&scores, &rejects, 0.5));
        if high - low < LEAST_GAP {
            break;
        }
        wanted =
            scores.iter().map(|score| sigmoid(SHARPNESS * (0.5 - (score - low) / (high - low)))).collect();
    }
    seeds.iter().for_each(|&(index, _)| wanted[index] = 1.0);
    rejects.iter().for_each(|&(index, _)| wanted[index] = 0.0);
    wanted
}
