//! Scores candidates by a regression over their vectors.

use rayon::prelude::*;

use super::features::Dictionary;
use super::subject::Entry;
use crate::model::{Example, Logistic, Rows};

/// Lighter examples are not worth their time.
const LEAST_WEIGHT: f64 = 0.02;

/// Features go together, so a weight is far freer to move than its own curvature says.
const CURVATURE_SHARE: f64 = 0.1;

/// Indices of entries, each with a weight.
pub(super) type Weighted = Vec<(usize, f64)>;

pub(super) fn total(weighted: &[(usize, f64)]) -> f64 {
    weighted.iter().map(|item| item.1).sum()
}

/// The score below which `share` of the weight of `among` lies.
pub(super) fn quantile(scores: &[f64], among: &[(usize, f64)], share: f64) -> f64 {
    let mut sorted = among.to_vec();
    sorted.sort_by(|one, other| scores[one.0].total_cmp(&scores[other.0]));
    let mut left = share * total(among);
    let reaches = |item: &&(usize, f64)| {
        left -= item.1;
        left <= 0.0
    };
    sorted.iter().find(reaches).or(sorted.last()).map_or(0.0, |item| scores[item.0])
}

/// A model, and what it says of each entry.
pub(super) struct Regression {
    pub model: Logistic,
    /// Log odds. What an entry gave to the model as an example is taken out of its own score.
    pub scores: Vec<f64>,
}

impl Regression {
    /// Trains with `cost` on the loss of an example of weight one. Positives that are few are weighted up to
    /// a tenth of the negatives.
    pub fn of(
        dictionary: &Dictionary,
        entries: &[Entry],
        positives: &Weighted,
        negatives: &Weighted,
        cost: f64,
    ) -> Self {
        let boost = (0.1 * total(negatives) / total(positives)).max(1.0);
        let (mut rows, mut examples, mut indices) = (Rows::default(), Vec::new(), Vec::new());
        for (positive, side, cost) in [(true, positives, boost * cost), (false, negatives, cost)] {
            for &(index, weight) in side.iter().filter(|example| example.1 >= LEAST_WEIGHT) {
                examples.push(Example { row: rows.len(), positive, cost: cost * weight });
                rows.push(dictionary.row(entries[index].vector));
                indices.push(index);
            }
        }
        let fit = Logistic::fit(&rows, &examples);
        let weights = dictionary.folded(&fit.model.weights);
        let score = |entry: &Entry| fit.model.bias + dictionary.dot(entry.vector, &weights);
        let mut scores: Vec<f64> = entries.par_iter().map(score).collect();
        indices
            .into_iter()
            .zip(influences(&rows, &examples, &fit.duals))
            .for_each(|(index, own)| scores[index] -= own);
        Self { model: fit.model, scores }
    }
}

/// What each example adds to its own score: one Newton step back, with the diagonal of the curvature. It moves
/// only the weights that few other examples hold in place.
fn influences(rows: &Rows, examples: &[Example], duals: &[f64]) -> Vec<f64> {
    let curvature = |example: &Example| {
        let share = duals[example.row].abs();
        (CURVATURE_SHARE * share * (1.0 - share / example.cost)) as f32
    };
    let mut stiffness = vec![1.0; rows.width()];
    for example in examples {
        let own = curvature(example);
        rows.row(example.row)
            .iter()
            .for_each(|&(feature, value)| stiffness[feature as usize] += own * value * value);
    }
    let influence = |example: &Example| {
        let own = curvature(example);
        let give = |&(feature, value): &(u32, f32)| {
            value * value / (stiffness[feature as usize] - own * value * value).max(1.0)
        };
        duals[example.row] * f64::from(rows.row(example.row).iter().map(give).sum::<f32>())
    };
    examples.par_iter().map(influence).collect()
}
