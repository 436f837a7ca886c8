//! Figure 3: how many extractions each kind of assessment classifies correctly.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::candidates::Candidate;
use super::discriminator::{Discriminator, Pmi};
use super::hits::Hits;
use super::ordering::{Ordering, Policy, Problem};
use super::ranking::TestTable;
use super::sample::shuffled;
use super::{LEAST_SEEDS, Model, generic};
use crate::Result;
use crate::classes::gold::plain;
use crate::classes::{Gold, Instance, Settings};
use crate::model::logit;
use crate::names::Key;
use crate::query::Corpus;

/// The least hits of each band of extractions.
pub(crate) const BANDS: [u64; 4] = [0, 20, 100, 1000];

/// The sizes of the test: the table `[study.accuracy]` of an experiment file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Design {
    pub test: usize,
    pub training: usize,
    /// A class with too few extractions takes a smaller test in the same proportions, down to so many in all.
    pub least: Option<usize>,
    pub splits: usize,
    /// Systems without a budget are compared with the baseline at the first.
    pub budgets: Vec<u64>,
    pub conditions: Vec<Condition>,
}

/// One way to take the test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Condition {
    pub name: String,
    /// In place of `paper.hits`. The extractions and the patterns stay the same.
    pub hits: Option<Hits>,
    /// Only extractions in so many documents take part.
    #[serde(default)]
    pub min_hits: u64,
    /// The share of true extractions in each set. With none, it is left to chance.
    pub true_share: Option<f64>,
    /// Whether classes are left out whose gold lists are marked as partial.
    #[serde(default)]
    pub complete: bool,
}

impl Default for Design {
    fn default() -> Self {
        let conditions = vec![Condition { name: "all".to_owned(), ..Condition::default() }];
        Self { test: 300, training: 100, least: None, splits: 20, budgets: vec![600, 1200], conditions }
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

impl Spending {
    /// As in the paper's Figure 3, where marginal utility alone has the independence rules.
    pub fn in_figure(ordering: Ordering, budget: u64) -> Self {
        Self { ordering, independence: ordering == Ordering::Utility, budget }
    }
}

impl System {
    /// What the paper measures the others against.
    pub fn baseline(budget: u64) -> Self {
        Self::Pmi { learned: false, plan: Some(Spending::in_figure(Ordering::Precision, budget)) }
    }

    /// What it is called, whatever its plan.
    pub fn name(&self) -> &str {
        match self {
            Self::Majority => "majority class",
            Self::Pmi { learned: false, .. } => "generic discriminators",
            Self::Pmi { learned: true, .. } => "learned discriminators",
            Self::Arm(name) => name,
        }
    }

    /// How it spends its budget, if it has one.
    pub fn plan(&self) -> Option<Spending> {
        if let Self::Pmi { plan, .. } = self { *plan } else { None }
    }
}

/// Its name, with its ordering.
impl fmt::Display for System {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.plan() {
            Some(plan) => write!(formatter, "{} by {}", self.name(), plan.ordering.as_str()),
            None => formatter.write_str(self.name()),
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

/// An extraction with its verdict by the gold list.
struct Labelled<'a> {
    name: &'a str,
    documents: u64,
    truth: bool,
}

/// The extractions of one split, by their numbers.
struct Split {
    training: Vec<usize>,
    test: Vec<usize>,
}

/// Labelled extractions, and all that any system may know of them.
struct Pool<'a> {
    names: Vec<Labelled<'a>>,
    pmi: Pmi,
    /// With thresholds from the seeds, and whether each is generic.
    discriminators: Vec<(&'a Discriminator, bool)>,
    /// Each arm's name, and its probability for each extraction.
    arms: Vec<(&'a str, Vec<f64>)>,
    design: &'a Design,
    beta: f64,
}

/// What a system says of each extraction of a test set.
type Answers = (System, Vec<bool>);

impl Model {
    /// Scores every system on random splits of the extractions that are no seeds. If there are too few to fill
    /// one split, there is no score. Each of `arms` is a name and a ranking.
    pub fn accuracy(
        &self,
        corpus: &Corpus,
        gold: &Gold,
        arms: &[(&str, &[Instance])],
        (design, condition): (&Design, &Condition),
        settings: &Settings,
    ) -> Result<Vec<Score>> {
        let names = self.labelled(gold, condition.min_hits);
        let split = |number: usize| {
            design.split(&names, condition.true_share, shuffled(&number.to_string(), settings.random_seed))
        };
        let Some(splits) = (0..design.splits).map(split).collect::<Option<Vec<Split>>>() else {
            return Ok(Vec::new());
        };
        let hits = condition.hits.unwrap_or(settings.paper.hits);
        let discriminators = match hits == settings.paper.hits || self.seeds.len() < LEAST_SEEDS {
            true => self.discriminators.clone(),
            false => self.train(corpus, hits, settings.random_seed)?,
        };
        let generic = generic::discriminators(&self.class);
        let spellings: Vec<&str> = names.iter().map(|found| found.name).collect();
        let probabilities = |ranking: &[Instance]| {
            // An arm may spell a name in another way. Of several spellings the best, which is the first, counts.
            let by_key: BTreeMap<_, _> =
                ranking.iter().rev().map(|found| (plain(&found.name), found.probability)).collect();
            spellings.iter().map(|name| by_key.get(&plain(name)).copied().unwrap_or(0.0)).collect()
        };
        let pool = Pool {
            names,
            pmi: Pmi::of(corpus, &discriminators, &spellings, hits)?,
            discriminators: discriminators
                .iter()
                .map(|each| (each, generic.contains(&each.pattern)))
                .collect(),
            arms: arms.iter().map(|(name, ranking)| (*name, probabilities(ranking))).collect(),
            design,
            beta: settings.paper.beta,
        };
        let answers: Vec<_> = splits.par_iter().map(|split| pool.classify(split)).collect::<Result<_>>()?;
        Ok((0..answers[0].len()).map(|system| pool.score(system, &splits, &answers)).collect())
    }

    /// The extractions that are no seeds, are in `min_hits` documents, and can be judged.
    fn labelled(&self, gold: &Gold, min_hits: u64) -> Vec<Labelled<'_>> {
        let seeds: BTreeSet<Key> = self.seeds.iter().map(|seed| Key::of(seed)).collect();
        let is_fresh =
            |found: &&Candidate| found.documents >= min_hits && !seeds.contains(&Key::of(&found.name));
        (self.candidates.iter().filter(is_fresh))
            .filter_map(|Candidate { name, documents, .. }| {
                Some(Labelled { name, documents: *documents, truth: gold.verdict(name, *documents)? })
            })
            .collect()
    }
}

impl Design {
    /// The fewest extractions that a class can take the test with.
    pub fn fewest(&self) -> usize {
        let all = self.training.saturating_add(self.test);
        self.least.map_or(all, |least| least.min(all))
    }

    /// A random split of `names`, in which `true_share` of each set are true, if there are enough for one.
    fn split(&self, names: &[Labelled], true_share: Option<f64>, seed: u64) -> Option<Split> {
        let mut order = Vec::from_iter(0..names.len());
        order.sort_by_cached_key(|&name| shuffled(names[name].name, seed));
        let strata = match true_share {
            None => vec![(order, 1.0)],
            Some(share) => {
                let (trues, falses) = order.into_iter().partition(|&name| names[name].truth);
                vec![(trues, share), (falses, 1.0 - share)]
            }
        };
        let wanted = self.training as f64 + self.test as f64;
        let size = strata.iter().map(|(names, share)| names.len() as f64 / share).fold(wanted, f64::min);
        if size < self.fewest() as f64 {
            return None;
        }
        let mut split = Split { training: Vec::new(), test: Vec::new() };
        for (names, share) in strata {
            let taken = (size * share).round();
            let (training, test) =
                names[..taken as usize].split_at((taken * self.training as f64 / wanted).round() as usize);
            split.training.extend(training);
            split.test.extend(test);
        }
        // A budget that runs out goes to the first extractions, so their order must not tell their truth.
        split.test.sort_by_cached_key(|&name| shuffled(names[name].name, !seed));
        (!split.test.is_empty()).then_some(split)
    }
}

impl Pool<'_> {
    /// Of the system with this number, from the `answers` of all systems on each of `splits`.
    fn score(&self, system: usize, splits: &[Split], answers: &[Vec<Answers>]) -> Score {
        let (mut accuracies, mut bands) = (Vec::new(), [(0, 0); BANDS.len()]);
        for (split, answers) in splits.iter().zip(answers) {
            let mut right = 0;
            for (&name, &answer) in split.test.iter().zip(&answers[system].1) {
                let Labelled { documents, truth, .. } = self.names[name];
                let is_right = u64::from(answer == truth);
                let band = &mut bands[BANDS.partition_point(|&least| least <= documents) - 1];
                (right, *band) = (right + is_right, (band.0 + is_right, band.1 + 1));
            }
            accuracies.push(right as f64 / split.test.len() as f64);
        }
        Score { system: answers[0][system].0.clone(), accuracies, bands }
    }

    /// The answers of every system, in the same order for any split.
    fn classify(&self, split: &Split) -> Result<Vec<Answers>> {
        let trues = split.training.iter().filter(|&&name| self.names[name].truth).count();
        let prior = (trues + 1) as f64 / (split.training.len() + 2) as f64;
        let mut answers = vec![(System::Majority, vec![prior > 0.5; split.test.len()])];
        for learned in [false, true] {
            answers.extend(self.assess(learned, prior, split)?);
        }
        for (arm, probabilities) in &self.arms {
            let right = |cut: f64| {
                let is_right = |&&name: &&usize| (probabilities[name] >= cut) == self.names[name].truth;
                split.training.iter().filter(is_right).count()
            };
            let cuts = split.training.iter().map(|&name| probabilities[name]).chain([f64::INFINITY]);
            let cut = cuts.max_by_key(|&cut| right(cut)).unwrap_or_default();
            let verdicts = split.test.iter().map(|&name| probabilities[name] >= cut).collect();
            answers.push((System::Arm((*arm).to_owned()), verdicts));
        }
        Ok(answers)
    }

    /// The discriminators on offer with their rows of [`Self::pmi`], as they do on the `training` set.
    fn estimate(&self, learned: bool, training: &[usize]) -> (Vec<usize>, Vec<Discriminator>) {
        let (positives, negatives): (Vec<usize>, _) =
            training.iter().partition(|&&name| self.names[name].truth);
        let estimate = |(row, (seeded, _)): (usize, &(&Discriminator, bool))| {
            let [positives, negatives] = [&positives, &negatives]
                .map(|names| Vec::from_iter(names.iter().map(|&name| self.pmi.get(row, name))));
            Some((row, Discriminator::estimate(&seeded.pattern, seeded.threshold, &positives, &negatives)?))
        };
        let offered =
            self.discriminators.iter().enumerate().filter(|(_, (_, is_generic))| learned || *is_generic);
        offered.filter_map(estimate).unzip()
    }

    /// The answers of PMI assessment under every plan, and with no budget.
    fn assess(&self, learned: bool, prior: f64, Split { training, test }: &Split) -> Result<Vec<Answers>> {
        let (rows, discriminators) = self.estimate(learned, training);
        let tests = TestTable::new(&discriminators, test.iter().map(|&name| self.pmi.hits[name]));
        let answer = |number: usize, name: usize| {
            self.pmi.get(rows[number], test[name]) > discriminators[number].threshold
        };
        let verdicts = |actions: &[(usize, usize)]| {
            let mut log_odds = vec![logit(prior); test.len()];
            for &(number, name) in actions {
                log_odds[name] += tests.get(number, name).evidence(answer(number, name));
            }
            log_odds.into_iter().map(|odds| odds > 0.0).collect()
        };
        let problem = Problem {
            discriminators: discriminators.iter().map(|each| (&each.pattern, each.test)).collect(),
            priors: vec![prior; test.len()],
            test: &|number, name| tests.get(number, name),
            cost: &|_, _| 1.0,
        };
        // A smaller test set gets as many actions for each extraction.
        let scaled = |budget: u64| (budget as f64 * test.len() as f64 / self.design.test as f64).round();
        let most = scaled(self.design.budgets.iter().copied().max().unwrap_or(0));
        let mut answers = Vec::new();
        for ordering in [Ordering::Precision, Ordering::FMeasure, Ordering::Utility] {
            for independence in [false, true] {
                // All actions cost the same, so a smaller budget buys the first of those that a larger one buys.
                let mut actions = Vec::new();
                Policy { ordering, independence, beta: self.beta, budget: most }.spend(
                    &problem,
                    |number, name| {
                        actions.push((number, name));
                        Ok(answer(number, name))
                    },
                )?;
                for &budget in &self.design.budgets {
                    let plan = Some(Spending { ordering, independence, budget });
                    let bought = &actions[..actions.len().min(scaled(budget) as usize)];
                    answers.push((System::Pmi { learned, plan }, verdicts(bought)));
                }
            }
        }
        let all = (0..test.len()).flat_map(|name| (0..rows.len()).map(move |number| (number, name)));
        answers.push((System::Pmi { learned, plan: None }, verdicts(&Vec::from_iter(all))));
        Ok(answers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_has_the_share_that_is_asked_for_and_shrinks_to_fit() {
        let spellings: Vec<String> = (0..100).map(|number| number.to_string()).collect();
        let names: Vec<_> = (0..100)
            .map(|number| Labelled { name: &spellings[number], documents: 9, truth: number < 24 })
            .collect();
        let sizes = |least, true_share| {
            let Split { training, test } =
                Design { least, ..Design::default() }.split(&names, true_share, 1)?;
            assert!(training.iter().all(|name| !test.contains(name)));
            assert!(!test.is_sorted_by_key(|&name| !names[name].truth));
            Some(
                [training, test]
                    .map(|set| (set.len(), set.iter().filter(|&&name| names[name].truth).count())),
            )
        };
        assert_eq!(sizes(Some(40), Some(0.6)), Some([(10, 6), (30, 18)]));
        assert_eq!(sizes(Some(40), None).map(|sets| sets.map(|set| set.0)), Some([25, 75]));
        assert_eq!([sizes(Some(41), Some(0.6)), sizes(None, None)], [None, None]);
    }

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
