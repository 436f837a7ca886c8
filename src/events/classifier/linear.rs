//! Logistic regressions over hashed features, trained once for each fold of the documents.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::{Example, Logistic, Rows};

/// Of cross-validation.
pub(super) const FOLDS: usize = 5;
/// Is added to a row's squared length, so that a few features are not blown up to count as many.
const DAMPING: f32 = 20.0;

/// Hashed features with their values.
#[derive(Clone, Debug, Default)]
pub(super) struct Features(Vec<(u32, f32)>);

impl Features {
    /// Keeps the largest value of each feature.
    pub fn new(mut entries: Vec<(u32, f32)>) -> Self {
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        entries.dedup_by_key(|entry| entry.0);
        entries.shrink_to_fit();
        Self(entries)
    }

    pub fn union<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::new(all.into_iter().flat_map(|features| &features.0).copied().collect())
    }
}

/// One regression for each of several outputs.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Linear {
    vocabulary: Vocabulary,
    /// For each fold, the regressions that have not seen it.
    folds: Vec<Vec<Logistic>>,
}

/// The column of each feature that two documents share, and the square root of its inverse document frequency.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<(u32, f32)>", into = "Vec<(u32, f32)>")]
struct Vocabulary(FxHashMap<u32, (u32, f32)>);

impl From<Vec<(u32, f32)>> for Vocabulary {
    fn from(columns: Vec<(u32, f32)>) -> Self {
        Self(columns.into_iter().zip(0..).map(|((feature, idf), column)| (feature, (column, idf))).collect())
    }
}

impl From<Vocabulary> for Vec<(u32, f32)> {
    fn from(vocabulary: Vocabulary) -> Self {
        let mut columns = vec![(0, 0.0); vocabulary.0.len()];
        vocabulary
            .0
            .into_iter()
            .for_each(|(feature, (column, idf))| columns[column as usize] = (feature, idf));
        columns
    }
}

impl Vocabulary {
    fn new(documents: &[&[Features]]) -> Self {
        // For each feature, its documents so far and the last of them.
        let mut seen: FxHashMap<u32, (u32, u32)> = FxHashMap::default();
        for (rows, document) in documents.iter().zip(1..) {
            for (feature, _) in rows.iter().flat_map(|row| &row.0) {
                let (count, last) = seen.entry(*feature).or_default();
                (*count, *last) = (*count + u32::from(*last != document), document);
            }
        }
        let mut shared: Vec<_> = seen.into_iter().filter(|(_, (count, _))| *count > 1).collect();
        // Common features first, so that their weights share cache lines.
        shared.sort_unstable_by_key(|&(feature, (count, _))| (std::cmp::Reverse(count), feature));
        let idf = |count: u32| (1.0 + libm::log(documents.len() as f64 / f64::from(count))).sqrt() as f32;
        shared.into_iter().map(|(feature, (count, _))| (feature, idf(count))).collect::<Vec<_>>().into()
    }

    /// The known features, scaled to a length of almost one.
    fn row(&self, features: &Features) -> Vec<(u32, f32)> {
        let known =
            |&(feature, value): &(u32, f32)| self.0.get(&feature).map(|&(column, idf)| (column, value * idf));
        let mut row: Vec<_> = features.0.iter().filter_map(known).collect();
        let length = (row.iter().map(|(_, value)| value * value).sum::<f32>() + DAMPING).sqrt();
        row.iter_mut().for_each(|(_, value)| *value /= length);
        row
    }
}

impl Linear {
    /// Trains on the rows of each document, whose fold is its index modulo [`FOLDS`]. Given a document, a
    /// row of it and an output, `label` says whether it is positive and what an error on it costs.
    pub fn fit(
        documents: &[&[Features]],
        outputs: usize,
        label: impl Fn(usize, usize, usize) -> (bool, f64) + Sync,
    ) -> Self {
        let vocabulary = Vocabulary::new(documents);
        let rows: Rows =
            documents.iter().copied().flatten().map(|features| vocabulary.row(features)).collect();
        let fit = |fold: usize, output: usize| {
            let places = documents
                .iter()
                .enumerate()
                .flat_map(|(document, rows)| (0..rows.len()).map(move |row| (document, row)));
            let seen = places.enumerate().filter(|(_, (document, _))| document % FOLDS != fold);
            let examples = seen.map(|(row, place)| {
                let (positive, cost) = label(place.0, place.1, output);
                Example { row, positive, cost }
            });
            Logistic::fit(&rows, &examples.collect::<Vec<_>>()).model
        };
        let folds = (0..FOLDS)
            .into_par_iter()
            .map(|fold| (0..outputs).into_par_iter().map(|output| fit(fold, output)).collect());
        Self { folds: folds.collect(), vocabulary }
    }

    /// The log-odds of each output, by the regressions that have not seen `fold`.
    pub fn scores(&self, features: &Features, fold: usize) -> Vec<f32> {
        let row = self.vocabulary.row(features);
        self.folds[fold].iter().map(|model| model.score(&row) as f32).collect()
    }

    /// Whether training met `feature`.
    pub fn knows(&self, feature: u32) -> bool {
        self.vocabulary.0.contains_key(&feature)
    }

    /// What one feature counts for, in the first fold.
    pub fn weight(&self, feature: u32, output: usize) -> f32 {
        let column = self.vocabulary.0.get(&feature).map(|&(column, _)| column as usize);
        column.and_then(|column| self.folds[0][output].weights.get(column)).copied().unwrap_or(0.0)
    }

    /// Leaves a single fold, with the mean of the folds' regressions.
    pub fn average(&mut self) {
        let mut means =
            vec![Logistic { weights: vec![0.0; self.vocabulary.0.len()], bias: 0.0 }; self.folds[0].len()];
        for fold in &self.folds {
            for (mean, model) in means.iter_mut().zip(fold) {
                mean.bias += model.bias / FOLDS as f64;
                mean.weights
                    .iter_mut()
                    .zip(&model.weights)
                    .for_each(|(mean, weight)| *mean += weight / FOLDS as f32);
            }
        }
        self.folds = vec![means];
    }
}
