//! Gradient-boosted decision trees for a yes-or-no label, grown on histograms of dense features.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::{logit, sigmoid};

/// A feature is split only at this many of its quantiles.
const BINS: usize = 32;
/// Each tree sees this share of the rows, and each split one in so many of the features.
const ROW_SHARE: f64 = 0.6;
const FEATURE_STEP: usize = 3;

/// How trees are grown.
#[derive(Clone, Copy, Debug)]
pub struct Boosting {
    /// How many trees.
    pub trees: usize,
    /// The most splits from a root to a leaf.
    pub depth: usize,
    /// The share of each tree's step that is taken.
    pub rate: f64,
    /// The L2 penalty on a leaf's value.
    pub penalty: f64,
}

/// Trees whose leaves add up to log-odds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    trees: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Node {
    Leaf(f64),
    /// Values up to `threshold` go to the first child.
    Split {
        feature: usize,
        threshold: f32,
        children: Box<[Node; 2]>,
    },
}

impl Node {
    fn value(&self, row: &[f32]) -> f64 {
        match self {
            Self::Leaf(value) => *value,
            Self::Split { feature, threshold, children } => {
                children[usize::from(row[*feature] > *threshold)].value(row)
            }
        }
    }
}

impl Forest {
    /// Trains on pairs of a row and its label. All rows have the same length.
    pub fn fit(examples: &[(&[f32], bool)], boosting: Boosting) -> Self {
        let width = examples.first().map_or(0, |(row, _)| row.len());
        let mut grower = Grower {
            columns: (0..width)
                .map(|feature| Column::new(examples.iter().map(|(row, _)| row[feature]).collect()))
                .collect(),
            slopes: Vec::new(),
            random: ChaCha8Rng::seed_from_u64(0),
            boosting,
        };
        let positives = examples.iter().filter(|(_, label)| *label).count();
        let prior = logit((positives as f64 + 0.5) / (examples.len() as f64 + 1.0));
        let (mut trees, mut scores) = (vec![Node::Leaf(prior)], vec![prior; examples.len()]);
        for _ in 0..boosting.trees {
            let slopes = scores.iter().map(|&score| sigmoid(score)).zip(examples);
            grower.slopes = slopes.map(|(p, &(_, label))| [f64::from(label) - p, p * (1.0 - p)]).collect();
            let sample = (0..examples.len()).filter(|_| grower.random.random_bool(ROW_SHARE)).collect();
            let tree = grower.grow(sample, boosting.depth);
            scores.iter_mut().zip(examples).for_each(|(score, (row, _))| *score += tree.value(row));
            trees.push(tree);
        }
        Self { trees }
    }

    /// The log-odds that the label of `row` is yes.
    pub fn score(&self, row: &[f32]) -> f64 {
        self.trees.iter().map(|tree| tree.value(row)).sum()
    }
}

/// One feature of every row, as the number of thresholds below its value.
struct Column {
    thresholds: Vec<f32>,
    bins: Vec<u8>,
}

impl Column {
    fn new(values: Vec<f32>) -> Self {
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        // Quantiles of all values, and of the distinct ones, so that a rare value can be split off too.
        let quantiles = |sorted: &[f32]| {
            (0..BINS / 2).map(|step| sorted[step * sorted.len() * 2 / BINS]).collect::<Vec<_>>()
        };
        let mut thresholds = quantiles(&sorted);
        sorted.dedup();
        let tail =
            |step: usize| sorted[sorted.len() - 1 - ((sorted.len() - 1) * step * step / (BINS * BINS / 4))];
        thresholds.extend((1..BINS / 2).map(tail));
        // Each is moved halfway to the next value, so that unseen values fall on the nearer side.
        for threshold in &mut thresholds {
            let next = sorted.get(sorted.partition_point(|value| value <= threshold));
            *threshold = next.map_or(*threshold, |next| threshold.midpoint(*next));
        }
        thresholds.sort_unstable_by(f32::total_cmp);
        thresholds.dedup();
        let bins = values
            .iter()
            .map(|value| thresholds.partition_point(|threshold| threshold < value) as u8)
            .collect();
        Self { thresholds, bins }
    }
}

struct Grower {
    columns: Vec<Column>,
    /// For each row, the gradient and the curvature of its log-likelihood.
    slopes: Vec<[f64; 2]>,
    random: ChaCha8Rng,
    boosting: Boosting,
}

impl Grower {
    fn grow(&mut self, rows: Vec<usize>, depth: usize) -> Node {
        let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        let penalty = self.boosting.penalty;
        let worth = |[gradient, curvature]: [f64; 2]| gradient * gradient / (curvature + penalty);
        let total = rows.iter().map(|&row| self.slopes[row]).fold([0.0; 2], add);
        let mut features: Vec<usize> = (0..self.columns.len()).filter(|_| depth > 0).collect();
        features.shuffle(&mut self.random);
        let (mut best, mut most) = (None, worth(total));
        for &feature in features.iter().step_by(FEATURE_STEP) {
            let (column, mut histogram) = (&self.columns[feature], [[0.0; 2]; BINS]);
            for &row in &rows {
                let sum = &mut histogram[usize::from(column.bins[row])];
                *sum = add(*sum, self.slopes[row]);
            }
            let mut left = [0.0; 2];
            for (bin, &sum) in histogram[..column.thresholds.len()].iter().enumerate() {
                left = add(left, sum);
                let right = [total[0] - left[0], total[1] - left[1]];
                if left[1].min(right[1]) >= 1.0 && worth(left) + worth(right) > most {
                    (best, most) = (Some((feature, bin)), worth(left) + worth(right));
                }
            }
        }
        let Some((feature, bin)) = best else {
            return Node::Leaf(self.boosting.rate * total[0] / (total[1] + penalty));
        };
        let column = &self.columns[feature];
        let threshold = column.thresholds[bin];
        let (left, right) = rows.into_iter().partition(|&row| usize::from(column.bins[row]) <= bin);
        Node::Split {
            feature,
            threshold,
            children: Box::new([left, right].map(|rows| self.grow(rows, depth - 1))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOOSTING: Boosting = Boosting { trees: 100, depth: 3, rate: 0.2, penalty: 1.0 };

    #[test]
    fn learns_what_no_linear_model_can() {
        let rows: Vec<[f32; 3]> =
            (0..1600).map(|n| [(n % 4) as f32, (n / 4 % 4) as f32, (n % 7) as f32]).collect();
        let label = |row: &[f32; 3]| (row[0] > 0.0) != (row[1] > 2.0);
        let forest =
            Forest::fit(&rows.iter().map(|row| (&row[..], label(row))).collect::<Vec<_>>(), BOOSTING);
        assert!(rows.iter().all(|row| (forest.score(row) > 0.0) == label(row)));
    }

    #[test]
    fn gives_the_share_of_positives_where_features_say_nothing() {
        let examples: Vec<(&[f32], bool)> = (0..2000).map(|n| (&[1.0][..], n % 4 == 0)).collect();
        assert!((sigmoid(Forest::fit(&examples, BOOSTING).score(&[1.0])) - 0.25).abs() < 0.02);
        assert!(Forest::fit(&[], BOOSTING).score(&[]).abs() < 1e-9);
    }
}
