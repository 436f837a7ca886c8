//! L2-regularised logistic regression, trained by dual coordinate descent (Yu, Huang & Lin 2011).
//!
//! It minimises `|w|² / 2 + Σ cost · log(1 + exp(∓ w·x))`. The bias is the weight of one more feature,
//! which is 1 in every row. At the optimum `w = Σ dual · x`, so each example's share of `w` is known.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::{Row, Rows, sigmoid};

/// Training ends after a pass in which the examples' log-odds moved by less than this, on average.
const TOLERANCE: f64 = 0.03;
const MAX_PASSES: usize = 20;
/// An example is easy if it adds less than this to its own score.
const EASY: f64 = 0.1;
const HARD_PASSES: usize = 2;

/// A row with its label. A row may serve in several examples, which is how a soft label is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example {
    /// Its index among the [`Rows`].
    pub row: usize,
    /// Whether it belongs to the class.
    pub positive: bool,
    /// What its loss counts for: the usual C times the example's weight. Zero leaves it out.
    pub cost: f64,
}

/// A linear model of log-odds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    /// The weight of each feature.
    pub weights: Vec<f32>,
    /// The score of an empty row.
    pub bias: f64,
}

/// A trained model, and what each example gave to it.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The model.
    pub model: Logistic,
    /// For each example, how many times its row is in the weights: up to `cost`, negative for a negative.
    pub duals: Vec<f64>,
}

impl Logistic {
    /// Trains a model with a weight for every feature of `rows`.
    pub fn fit(rows: &Rows, examples: &[Example]) -> Fit {
        let mut model = Self { weights: vec![0.0; rows.width()], bias: 0.0 };
        let mut states: Vec<State> = (examples.iter().enumerate())
            .filter(|(_, example)| example.cost > 0.0)
            .map(|(index, &example)| State {
                index,
                example,
                norm: squared_norm(rows.row(example.row)),
                odds: 0.0,
                share: 0.0,
            })
            .collect();
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for _ in 0..MAX_PASSES {
            states.shuffle(&mut random);
            let moved: f64 = states.iter_mut().map(|state| state.step(rows, &mut model)).sum();
            if moved <= TOLERANCE * states.len() as f64 {
                break;
            }
            // Most examples are so easy that they hardly touch the weights. The others get more turns.
            let mut hard: Vec<_> =
                states.iter_mut().filter(|state| state.norm * state.share > EASY).collect();
            for _ in 0..HARD_PASSES {
                hard.shuffle(&mut random);
                hard.iter_mut().for_each(|state| _ = state.step(rows, &mut model));
            }
        }
        let mut duals = vec![0.0; examples.len()];
        for state in &states {
            duals[state.index] = state.sign() * state.share;
        }
        Fit { model, duals }
    }

    /// The log-odds that `row` belongs to the class. Features that training never saw count for nothing.
    #[inline]
    pub fn score(&self, row: &Row) -> f64 {
        let term =
            |&(feature, value): &(u32, f32)| self.weights.get(feature as usize).map_or(0.0, |w| w * value);
        // Four sums, so that an addition need not wait for the one before it.
        let (fours, rest) = row.as_chunks::<4>();
        let mut sums = [rest.iter().map(term).sum(), 0.0, 0.0, 0.0];
        for four in fours {
            sums.iter_mut().zip(four).for_each(|(sum, entry)| *sum += term(entry));
        }
        self.bias + f64::from(sums.iter().sum::<f32>())
    }
}

/// With the constant feature.
fn squared_norm(row: &Row) -> f64 {
    1.0 + row.iter().map(|&(_, value)| f64::from(value * value)).sum::<f64>()
}

/// An example during training. Its dual variable `share` is `cost · sigmoid(odds)`.
struct State {
    index: usize,
    example: Example,
    norm: f64,
    odds: f64,
    share: f64,
}

impl State {
    fn sign(&self) -> f64 {
        if self.example.positive { 1.0 } else { -1.0 }
    }

    /// Optimises this example's dual variable alone, and returns how far its log-odds moved.
    fn step(&mut self, rows: &Rows, model: &mut Logistic) -> f64 {
        let (row, cost) = (rows.row(self.example.row), self.example.cost);
        let others = self.sign() * model.score(row) - self.norm * self.share;
        // Newton's method on `odds + others + norm · cost · sigmoid(odds) = 0`. It converges steadily from
        // the inflection at zero, so a step that would jump over zero stops there.
        let mut odds = self.odds;
        let mut probability = if self.share > 0.0 { self.share / cost } else { sigmoid(odds) };
        for _ in 0..50 {
            let own = self.norm * cost * probability;
            let step = (odds + others + own) / (1.0 + own * (1.0 - probability));
            odds = if odds * (odds - step) < 0.0 { 0.0 } else { odds - step };
            probability = sigmoid(odds);
            if step.abs() < 0.05 {
                break;
            }
        }
        let change = self.sign() * (cost * probability - self.share);
        for &(feature, value) in row {
            model.weights[feature as usize] += change as f32 * value;
        }
        model.bias += change;
        let moved = (odds - self.odds).abs();
        (self.odds, self.share) = (odds, cost * probability);
        moved
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;

    use super::*;

    const WIDTH: usize = 6;

    /// Plain gradient descent on the primal. The last weight is the bias.
    fn naive(rows: &Rows, examples: &[Example]) -> [f64; WIDTH + 1] {
        let mut weights = [0.0; WIDTH + 1];
        for _ in 0..1000 {
            let mut gradient = weights;
            for example in examples {
                let row = rows
                    .row(example.row)
                    .iter()
                    .map(|&(f, v)| (f as usize, f64::from(v)))
                    .chain([(WIDTH, 1.0)]);
                let score = row.clone().map(|(f, v)| weights[f] * v).sum();
                let error = example.cost * (sigmoid(score) - f64::from(example.positive));
                row.for_each(|(f, v)| gradient[f] += error * v);
            }
            weights.iter_mut().zip(gradient).for_each(|(weight, slope)| *weight -= 0.02 * slope);
        }
        weights
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn agrees_with_gradient_descent(
            data in vec((btree_map(0..WIDTH as u32, -1f32..1.0, 0..=WIDTH), any::<bool>(), 0u8..4), 0..20),
        ) {
            let rows: Rows = data.iter().map(|(row, ..)| row.clone()).collect();
            let examples: Vec<_> = (data.iter().enumerate())
                .map(|(row, &(_, positive, cost))| Example { row, positive, cost: cost.into() })
                .collect();
            let (fit, expected) = (Logistic::fit(&rows, &examples), naive(&rows, &examples));
            prop_assert!((fit.model.bias - expected[WIDTH]).abs() < 0.05);
            prop_assert!((fit.model.bias - fit.duals.iter().sum::<f64>()).abs() < 1e-9);
            for (&weight, expected) in fit.model.weights.iter().zip(expected) {
                prop_assert!((f64::from(weight) - expected).abs() < 0.05);
            }
        }
    }
}
