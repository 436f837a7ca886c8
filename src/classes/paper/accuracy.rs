//! Figure 3: how many extractions each kind of assessment classifies correctly.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::candidates::Candidate;
use super::discriminator::{Discriminator, Pmi};
use super::ordering::{Ordering, Policy, Problem};
use super::ranking::TestTable;
use super::sample::shuffled;
use super::{Model, generic};
use crate::classes::gold::plain;
use crate::classes::{Gold, Instance, Settings};
use crate::model::logit;
use crate::query::Corpus;
use crate::{Result, text};

/// The least hits of each band of extractions.
pub(crate) const BANDS: [u64; 4] = [0, 20, 100, 1000];

/// The sizes of the test: the table `[study.accuracy]` of an experiment file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Design {
    pub test: usize,
    pub training: usize,
    pub splits: usize,
    /// Systems without a budget are compared with the baseline at the first.
    pub budgets: Vec<u64>,
}

impl Default for Design {
    fn default() -> Self {
        Self { test: 300, training: 100, splits: 20, budgets: vec![600, 1200] }
    }
}

/// A way to classify extractions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum System {
    /// Says of all what is true of most of the training set.
    Majority,
    /// PMI assessment with generic discriminators or with learned ones too. With no plan, all of them run.
    Pmi { learned: bool, plan: Option<Spending> },
    /// The probabilities of an arm of the experiment, cut where that is best for the training set.
    Arm(String),
}

/// How much is spent, and how.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spending {
    pub ordering: Ordering,
    pub independence: bool,
    pub budget: u64,
}

impl System {
    /// What the paper measures the others against.
    pub fn baseline(budget: u64) -> Self {
        Self::Pmi {
            learned: false,
            plan: Some(Spending { ordering: Ordering::Precision, independence: false, budget }),
        }
    }
}

/// How a system did.
#[derive(Serialize, Deserialize)]
pub(crate) struct Score {
    pub system: System,
    /// Its accuracy on each split.
    pub accuracies: Vec<f64>,
    /// Over all splits, the right answers and the extractions in each of the [`BANDS`].
    pub bands: [(u64, u64); BANDS.len()],
}

impl Score {
    pub fn accuracy(&self) -> f64 {
        self.accuracies.iter().sum::<f64>() / self.accuracies.len() as f64
    }

    /// The 95% interval of the mean over splits, cut to lie from 0 to 1.
    pub fn interval(&self) -> (f64, f64) {
        let (mean, splits) = (self.accuracy(), self.accuracies.len() as f64);
        let squares: f64 = self.accuracies.iter().map(|accuracy| (accuracy - mean) * (accuracy - mean)).sum();
        let margin = 1.96 * (squares / (splits - 1.0) / splits).sqrt();
        ((mean - margin).max(0.0), (mean + margin).min(1.0))
    }

    /// Pearson's chi-square against `other` and its p-value, for one test set: the splits share extractions.
    pub fn chi_square(&self, other: &Self) -> (f64, f64) {
        let size = self.bands.iter().map(|band| band.1).sum::<u64>() as f64 / self.accuracies.len() as f64;
        let (difference, pooled) =
            (self.accuracy() - other.accuracy(), self.accuracy().midpoint(other.accuracy()));
        let statistic = size * difference * difference / (2.0 * pooled * (1.0 - pooled));
        (statistic, libm::erfc((statistic / 2.0).sqrt()))
    }
}

/// Labelled extractions, and all that any system may know of them.
struct Pool<'a> {
    truths: Vec<bool>,
    pmi: Pmi,
    /// With thresholds from the seeds, and whether each is generic.
    discriminators: Vec<(&'a Discriminator, bool)>,
    probabilities: BTreeMap<&'a str, Vec<f64>>,
    beta: f64,
}

impl Model {
    /// Scores every system on random splits of the extractions that are no seeds. If there are too few to fill
    /// one split, there is no score. Each of `arms` is a name and a ranking.
    pub fn accuracy(
        &self,
        corpus: &Corpus,
        gold: &Gold,
        arms: &[(&str, &[Instance])],
        design: &Design,
        settings: &Settings,
    ) -> Result<Vec<Score>> {
        let seeds: BTreeSet<String> = self.seeds.iter().map(|seed| text::key(seed)).collect();
        let fresh = self.candidates.iter().filter(|found| !seeds.contains(&text::key(&found.name)));
        let labelled = |Candidate { name, documents, .. }: &Candidate| {
            Some((name.clone(), gold.verdict(name, *documents)?))
        };
        let (names, truths): (Vec<String>, Vec<bool>) = fresh.filter_map(labelled).unzip();
        if names.len() < design.training.saturating_add(design.test) {
            return Ok(Vec::new());
        }
        let generic = generic::discriminators(&self.class);
        let probabilities = |ranking: &[Instance]| {
            // An arm may spell a name in another way. Of several spellings the best, which is the first, counts.
            let by_key: BTreeMap<_, _> =
                ranking.iter().rev().map(|found| (plain(&found.name), found.probability)).collect();
            names.iter().map(|name| by_key.get(&plain(name)).copied().unwrap_or(0.0)).collect()
        };
        let pool = Pool {
            truths,
            pmi: Pmi::of(corpus, &self.discriminators, &names)?,
            discriminators: self
                .discriminators
                .iter()
                .map(|each| (each, generic.contains(&each.pattern)))
                .collect(),
            probabilities: arms.iter().map(|(name, ranking)| (*name, probabilities(ranking))).collect(),
            beta: settings.paper.beta,
        };
        let split = |number: usize| {
            let (mut order, seed) =
                (Vec::from_iter(0..names.len()), shuffled(&number.to_string(), settings.random_seed));
            order.sort_by_cached_key(|&name| shuffled(&names[name], seed));
            order[..design.training + design.test].to_vec()
        };
        let splits: Vec<Vec<usize>> = (0..design.splits).map(split).collect();
        let systems = systems(design).into_iter().chain(arms.iter().map(|arm| System::Arm(arm.0.to_owned())));
        Vec::from_iter(systems)
            .into_par_iter()
            .map(|system| pool.score(system, &splits, design.training))
            .collect()
    }
}

fn systems(design: &Design) -> Vec<System> {
    let mut systems = vec![System::Majority];
    for learned in [false, true] {
        for ordering in [Ordering::Precision, Ordering::FMeasure, Ordering::Utility] {
            for independence in [false, true] {
                let plans =
                    design.budgets.iter().map(|&budget| Some(Spending { ordering, independence, budget }));
                systems.extend(plans.map(|plan| System::Pmi { learned, plan }));
            }
        }
        systems.push(System::Pmi { learned, plan: None });
    }
    systems
}

impl Pool<'_> {
    fn score(&self, system: System, splits: &[Vec<usize>], training: usize) -> Result<Score> {
        let (mut accuracies, mut bands) = (Vec::new(), [(0, 0); BANDS.len()]);
        for (training, test) in splits.iter().map(|split| split.split_at(training)) {
            let mut right = 0;
            for (&name, answer) in test.iter().zip(self.classify(&system, training, test)?) {
                let is_right = u64::from(answer == self.truths[name]);
                let band = &mut bands[BANDS.partition_point(|&least| least <= self.pmi.hits[name]) - 1];
                (right, *band) = (right + is_right, (band.0 + is_right, band.1 + 1));
            }
            accuracies.push(right as f64 / test.len() as f64);
        }
        Ok(Score { system, accuracies, bands })
    }

    fn classify(&self, system: &System, training: &[usize], test: &[usize]) -> Result<Vec<bool>> {
        let prior = (training.iter().filter(|&&name| self.truths[name]).count() + 1) as f64
            / (training.len() + 2) as f64;
        Ok(match system {
            System::Majority => vec![prior > 0.5; test.len()],
            System::Pmi { learned, plan } => self
                .log_odds(*learned, *plan, prior, training, test)?
                .iter()
                .map(|&odds| odds > 0.0)
                .collect(),
            System::Arm(name) => {
                let probabilities = &self.probabilities[name.as_str()];
                let right = |cut: f64| {
                    training.iter().filter(|&&name| (probabilities[name] >= cut) == self.truths[name]).count()
                };
                let cuts = training.iter().map(|&name| probabilities[name]).chain([f64::INFINITY]);
                let cut = cuts.max_by_key(|&cut| right(cut)).unwrap_or_default();
                test.iter().map(|&name| probabilities[name] >= cut).collect()
            }
        })
    }

    fn log_odds(
        &self,
        learned: bool,
        plan: Option<Spending>,
        prior: f64,
        training: &[usize],
        test: &[usize],
    ) -> Result<Vec<f64>> {
        let estimate = |(row, (seeded, _)): (usize, &(&Discriminator, bool))| {
            let [positives, negatives] = [true, false].map(|truth| {
                Vec::from_iter(
                    training
                        .iter()
                        .filter(|&&name| self.truths[name] == truth)
                        .map(|&name| self.pmi.get(row, name)),
                )
            });
            Some((row, Discriminator::estimate(&seeded.pattern, seeded.threshold, &positives, &negatives)?))
        };
        let offered =
            self.discriminators.iter().enumerate().filter(|(_, (_, is_generic))| learned || *is_generic);
        let (rows, discriminators): (Vec<usize>, Vec<Discriminator>) = offered.filter_map(estimate).unzip();
        let tests = TestTable::new(&discriminators, test.iter().map(|&name| self.pmi.hits[name]));
        let answer = |number: usize, name: usize| {
            self.pmi.get(rows[number], test[name]) > discriminators[number].threshold
        };
        let Some(Spending { ordering, independence, budget }) = plan else {
            let evidence = |name| {
                (0..rows.len())
                    .map(|number| tests.get(number, name).evidence(answer(number, name)))
                    .sum::<f64>()
            };
            return Ok((0..test.len()).map(|name| logit(prior) + evidence(name)).collect());
        };
        let problem = Problem {
            discriminators: discriminators.iter().map(|each| (&each.pattern, each.test)).collect(),
            priors: vec![prior; test.len()],
            test: &|number, name| tests.get(number, name),
            cost: &|_, _| 1.0,
        };
        let policy = Policy { ordering, independence, beta: self.beta, budget: budget as f64 };
        policy.spend(&problem, |number, name| Ok(answer(number, name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_lies_from_0_to_1() {
        let score = Score { system: System::Majority, accuracies: vec![0.0, 1.0], bands: Default::default() };
        assert_eq!(score.interval(), (0.0, 1.0));
    }

    #[test]
    fn chi_square_equals_the_textbook_formula() {
        let score = |right: u64| Score {
            system: System::Majority,
            accuracies: vec![right as f64 / 300.0; 2],
            bands: [(2 * right, 600), (0, 0), (0, 0), (0, 0)],
        };
        // N (ad - bc)² over the product of the margins, for 270 and 240 right of 300.
        let expected = 600.0 * f64::from(270 * 60 - 30 * 240).powi(2) / (300.0 * 300.0 * 510.0 * 90.0);
        let (statistic, p) = score(270).chi_square(&score(240));
        assert!((statistic - expected).abs() < 1e-9 && (p - 0.0006).abs() < 0.00001, "{statistic} {p}");
    }
}
