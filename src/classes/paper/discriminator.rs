//! PMI assessment: patterns as binary features of a Naive Bayes classifier.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::PaperSettings;
use super::hits::Hits;
use super::ordering::Test;
use super::sample::shuffled;
use crate::Result;
use crate::model::logit;
use crate::query::Corpus;
use crate::text::Pattern;

/// Equation 3 for some patterns and some names.
pub(crate) struct Pmi {
    /// The hits of each name.
    pub hits: Vec<u64>,
    /// For each name, the patterns whose PMI with it is not zero, in order.
    cells: Vec<Vec<(usize, f64)>>,
}

impl Pmi {
    pub fn count(
        corpus: &Corpus,
        patterns: &[Pattern],
        names: &[impl AsRef<str> + Sync],
        counting: Hits,
    ) -> Result<Self> {
        let hits = counting.of_names(corpus, names)?;
        let mut cells = vec![Vec::new(); names.len()];
        for (pattern, name, documents) in counting.of_grid(corpus, patterns, names)? {
            cells[name].push((pattern, documents as f64 / hits[name] as f64));
        }
        Ok(Self { hits, cells })
    }

    /// [`Self::count`] for the patterns of `discriminators`.
    pub fn of(
        corpus: &Corpus,
        discriminators: &[Discriminator],
        names: &[impl AsRef<str> + Sync],
        counting: Hits,
    ) -> Result<Self> {
        let patterns: Vec<Pattern> = discriminators.iter().map(|each| each.pattern.clone()).collect();
        Self::count(corpus, &patterns, names, counting)
    }

    pub fn get(&self, pattern: usize, name: usize) -> f64 {
        let cells = &self.cells[name];
        cells.binary_search_by_key(&pattern, |cell| cell.0).map_or(0.0, |found| cells[found].1)
    }

    /// The sum over all patterns.
    pub fn total(&self, name: usize) -> f64 {
        self.cells[name].iter().map(|cell| cell.1).sum()
    }
}

/// A pattern that says "true" of a name if their PMI is above a threshold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Discriminator {
    pub pattern: Pattern,
    pub threshold: f64,
    /// How it does on names that are not rare. Its recall is above its rate of false alarms.
    pub test: Test,
    /// The PMIs above the threshold among the positive examples that `test` was estimated on.
    passed: Vec<f64>,
}

impl Discriminator {
    /// Estimates the probabilities from the PMIs of examples. `None` if a hit would be no sign of an instance.
    pub fn estimate(pattern: &Pattern, threshold: f64, positives: &[f64], negatives: &[f64]) -> Option<Self> {
        let above =
            |examples: &[f64]| examples.iter().copied().filter(|&pmi| pmi > threshold).collect::<Vec<_>>();
        let smoothed = |examples: &[f64]| (above(examples).len() + 1) as f64 / (examples.len() + 2) as f64;
        let (test, passed) =
            (Test { recall: smoothed(positives), false_alarms: smoothed(negatives) }, above(positives));
        (!passed.is_empty() && test.recall > test.false_alarms).then(|| Self {
            pattern: pattern.clone(),
            threshold,
            test,
            passed,
        })
    }

    /// How it does on a name with so many hits. An example counts toward recall by the chance that it would
    /// still have a hit if it were that rare. False alarms shrink alike, so a hit never lowers belief.
    pub fn test_on(&self, hits: u64) -> Test {
        let expected: f64 = self.passed.iter().map(|pmi| (hits as f64 * pmi).min(1.0)).sum();
        let share = expected / self.passed.len() as f64;
        Test { recall: self.test.recall * share, false_alarms: self.test.false_alarms * share }
    }
}

/// Trains those of `patterns` that tell `positives` from `negatives`, the most informative first. Half of the
/// examples set the thresholds, and the other half the probabilities.
pub(super) fn train(
    corpus: &Corpus,
    patterns: &[Pattern],
    [positives, negatives]: [&[String]; 2],
    counting: Hits,
    random_seed: u64,
) -> Result<Vec<Discriminator>> {
    let names = [positives, negatives].concat();
    let pmi = Pmi::count(corpus, patterns, &names, counting)?;
    let [positives, negatives] = [0..positives.len(), positives.len()..names.len()].map(|numbers| {
        let mut numbers: Vec<usize> = numbers.filter(|&name| pmi.hits[name] > 0).collect();
        numbers.sort_by_key(|&name| shuffled(&names[name], random_seed));
        numbers
    });
    let train_one = |(number, pattern)| {
        let half = |names: &[usize], half| -> Vec<f64> {
            names.iter().skip(half).step_by(2).map(|&name| pmi.get(number, name)).collect()
        };
        let threshold = best_threshold(half(&positives, 0), half(&negatives, 0))?;
        Discriminator::estimate(pattern, threshold, &half(&positives, 1), &half(&negatives, 1))
    };
    let mut trained: Vec<Discriminator> = patterns.iter().enumerate().filter_map(train_one).collect();
    trained.sort_by(|one, other| other.test.gain(0.5, 1.0).total_cmp(&one.test.gain(0.5, 1.0)));
    Ok(trained)
}

/// The threshold at which recall most exceeds the rate of false alarms. It lies halfway from a positive
/// example down to the next lower example.
fn best_threshold(mut positives: Vec<f64>, mut negatives: Vec<f64>) -> Option<f64> {
    positives.sort_by(|one, other| other.total_cmp(one));
    negatives.sort_by(|one, other| other.total_cmp(one));
    let cut_below = |&least: &f64| {
        let [(recall, next_positive), (false_alarms, next_negative)] =
            [&positives, &negatives].map(|examples| {
                let above = examples.partition_point(|&pmi| pmi >= least);
                (above as f64 / examples.len().max(1) as f64, examples.get(above).copied().unwrap_or(0.0))
            });
        (recall - false_alarms, least.midpoint(next_positive.max(next_negative)))
    };
    let cuts = positives.iter().filter(|&&pmi| pmi > 0.0).map(cut_below);
    cuts.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, threshold)| threshold)
}

/// The log odds of each of `names` once every discriminator has run on it.
pub(super) fn assess(
    corpus: &Corpus,
    discriminators: &[Discriminator],
    names: &[impl AsRef<str> + Sync],
    settings: &PaperSettings,
) -> Result<Vec<f64>> {
    let pmi = Pmi::of(corpus, discriminators, names, settings.hits)?;
    let mut rarities = pmi.hits.clone();
    rarities.sort_unstable();
    rarities.dedup();
    // Nearly every answer is "false", so each name starts from what all of those would leave.
    let if_all_false =
        |hits| (hits, discriminators.iter().map(|each| each.test_on(hits).evidence(false)).sum());
    let if_all_false: FxHashMap<u64, f64> = rarities.into_par_iter().map(if_all_false).collect();
    let log_odds = |(cells, hits): (&Vec<(usize, f64)>, &u64)| {
        let passed = cells.iter().filter(|(number, pmi)| *pmi > discriminators[*number].threshold);
        let tests = passed.map(|(number, _)| discriminators[*number].test_on(*hits));
        let gained: f64 = tests.map(|test| test.evidence(true) - test.evidence(false)).sum();
        logit(settings.prior) + if_all_false[hits] + gained
    };
    Ok(pmi.cells.par_iter().zip(&pmi.hits).map(log_odds).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::query::testing::{corpus_of, tiny_text};

    fn discriminator(pattern: &str, threshold: f64, positives: &[f64]) -> Discriminator {
        Discriminator::estimate(&pattern.parse().unwrap(), threshold, positives, &[0.0; 8]).unwrap()
    }

    #[test]
    fn the_threshold_separates_the_examples() {
        assert_eq!(best_threshold(vec![0.5, 0.0, 0.75], vec![0.25, 0.0, 0.0]), Some(0.375));
        assert_eq!(best_threshold(vec![0.0], vec![0.5]), None);
    }

    #[test]
    fn a_rare_name_is_expected_to_miss_and_a_hit_never_lowers_belief() {
        let discriminator = discriminator("a <X>", 0.001, &[0.1, 0.01, 0.0]);
        assert_eq!(discriminator.test_on(1000), Test { recall: 0.6, false_alarms: 0.1 });
        assert!((discriminator.test_on(5).recall - 0.6 * (0.5 + 0.05) / 2.0).abs() < 1e-12);
        for hits in [1, 5, 50, 5000] {
            let test = discriminator.test_on(hits);
            assert!((test.evidence(true) - libm::log(6.0)).abs() < 1e-12 && test.evidence(false) < 0.0);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(6))]

        #[test]
        fn the_grid_equals_one_update_after_another(texts in prop::collection::vec(tiny_text(5..30), 4..12)) {
            let corpus = corpus_of(&texts, 1000);
            let all = [discriminator("ab <X>", 0.3, &[0.4, 0.0]), discriminator("<X> cd", 0.05, &[0.1, 0.9])];
            let names = ["ab", "cd cd", "é", "absent"];
            let settings = PaperSettings { prior: 0.5, hits: Hits::Words, ..PaperSettings::default() };
            let hits = |phrase: &str| corpus.count(&[phrase]).unwrap()[0].documents;
            for (name, found) in names.iter().zip(assess(&corpus, &all, &names, &settings).unwrap()) {
                let update = |each: &Discriminator| {
                    let pmi = hits(&each.pattern.with(name)) as f64 / hits(name) as f64;
                    each.test_on(hits(name)).evidence(pmi > each.threshold)
                };
                prop_assert!((found - all.iter().map(update).sum::<f64>()).abs() < 1e-9);
            }
        }
    }
}
