//! From a model to its findings: assesses the extractions, and gives each its evidence.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::candidates::Candidate;
use super::discriminator::{self, Discriminator};
use super::harvest::Quote;
use super::ordering::{Policy, Problem, Test};
use super::sample::shuffled;
use super::{LEAST_SEEDS, Model, generic};
use crate::classes::{Assessment, Extractors, Findings, Instance, Origin, PatternKind, PatternRow, Settings};
use crate::model::sigmoid;
use crate::names::Key;
use crate::query::Corpus;
use crate::text::Pattern;
use crate::{Result, text};

impl Model {
    /// What the extractors in force find, ranked by the assessment in force.
    pub fn findings(&self, corpus: &Corpus, settings: &Settings) -> Result<Findings> {
        let in_force = match settings.extractors() {
            Extractors::Generic => self.generic_count(),
            Extractors::Learned => self.extractors.len(),
        };
        let narrowed = |candidate: &Candidate| {
            let found_by: Vec<_> =
                candidate.found_by.iter().copied().filter(|found| found.0 < in_force).collect();
            (!found_by.is_empty()).then(|| Candidate { found_by, ..candidate.clone() })
        };
        let mut candidates: Vec<Candidate> = self.candidates.iter().filter_map(narrowed).collect();
        // This order settles ties, both for a budget and in the ranking.
        candidates.sort_by_cached_key(|found| {
            (Reverse(found.support()), shuffled(&found.name, settings.random_seed))
        });
        let instances = self.rank(corpus, self.instances(corpus, &candidates)?, settings)?;
        let patterns = self.pattern_rows(in_force, &candidates, self.discriminators_for(settings));
        let warnings = self.warning.iter().cloned().collect();
        Ok(Findings { instances, patterns, shortfall: self.shortfall(settings), warnings })
    }

    /// Gives `instances` their probabilities by the assessment in force, and puts the best first. The user's
    /// seeds come before all, whether or not they are among them.
    pub fn rank(
        &self,
        corpus: &Corpus,
        mut instances: Vec<Instance>,
        settings: &Settings,
    ) -> Result<Vec<Instance>> {
        let mut given: Vec<Instance> = Vec::new();
        let mut places = BTreeMap::new();
        for (seed, count) in self.class.seeds.iter().zip(corpus.count(&self.class.seeds)?) {
            places.entry(Key::of(seed)).or_insert_with(|| {
                given.push(Instance {
                    name: seed.clone(),
                    documents: count.documents,
                    ..Instance::default()
                });
                given.len() - 1
            });
        }
        instances.retain(|found| {
            places.get(&Key::of(&found.name)).map(|&place| given[place] = found.clone()).is_none()
        });

        let discriminators = self.discriminators_for(settings);
        let log_odds = match settings.budget {
            Some(budget) => assess_within(budget, corpus, discriminators, &instances, settings)?,
            None => {
                let names: Vec<&str> = instances.iter().map(|instance| instance.name.as_str()).collect();
                discriminator::assess(corpus, discriminators, &names, &settings.paper)?
            }
        };
        // Many probabilities round to 1, and the log odds still tell them apart.
        let mut ranked: Vec<(f64, Instance)> = log_odds.into_iter().zip(instances).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let given =
            given.into_iter().map(|seed| Instance { probability: 1.0, origin: Origin::Given, ..seed });
        let found =
            ranked.into_iter().map(|(log_odds, found)| Instance { probability: sigmoid(log_odds), ..found });
        Ok(given.chain(found).collect())
    }

    fn discriminators_for(&self, settings: &Settings) -> &[Discriminator] {
        match settings.assessment() {
            Assessment::Generic => &self.best_generic,
            Assessment::Learned => &self.discriminators,
        }
    }

    /// Each candidate with the extractor that found it most often, and a sentence where it did.
    fn instances(&self, corpus: &Corpus, candidates: &[Candidate]) -> Result<Vec<Instance>> {
        let mut wanted: Vec<_> =
            self.extractors.iter().map(|tried| (tried.extractor.clone(), Vec::new())).collect();
        let mut instances = Vec::new();
        for (number, Candidate { name, documents, found_by }) in candidates.iter().enumerate() {
            // A generic pattern names the class, so its sentence says the most to a reader.
            let strength = |&&(extractor, pages): &&(usize, u64)| {
                (
                    extractor < self.generic_count(),
                    pages,
                    self.extractors[extractor].precision.map(f64::to_bits),
                )
            };
            let (extractor, names) =
                &mut wanted[found_by.iter().max_by_key(strength).map_or(0, |found| found.0)];
            names.push((name.clone(), number));
            let pattern = extractor.pattern.to_string();
            instances.push(Instance {
                name: name.clone(),
                documents: *documents,
                pattern,
                ..Instance::default()
            });
        }
        wanted.retain(|(_, names)| !names.is_empty());
        for (number, quotation) in corpus.ask(&Quote { wanted })? {
            (instances[number].evidence, instances[number].url) = (quotation.sentence, quotation.url);
        }
        Ok(instances)
    }

    /// A row for each learned pattern in the order of H2, and then for each generic one that had a part.
    fn pattern_rows(
        &self,
        in_force: usize,
        candidates: &[Candidate],
        discriminators: &[Discriminator],
    ) -> Vec<PatternRow> {
        let mut extractions = vec![0; in_force];
        candidates
            .iter()
            .flat_map(|candidate| &candidate.found_by)
            .for_each(|found| extractions[found.0] += 1);
        let generic: BTreeSet<Pattern> = generic::discriminators(&self.class).into_iter().collect();
        let row = |pattern: &Pattern| {
            let learned = self.selection.best.iter().find(|best| best.pattern == *pattern);
            let extractor =
                self.extractors[..in_force].iter().position(|tried| tried.extractor.pattern == *pattern);
            PatternRow {
                pattern: pattern.to_string(),
                kind: if generic.contains(pattern) { PatternKind::Generic } else { PatternKind::Learned },
                seeds: learned.map(|learned| learned.seeds),
                other_seeds: learned.map(|learned| learned.other_seeds),
                estimated_precision: learned.map(|learned| learned.precision),
                estimated_recall: learned.map(|learned| learned.seeds as f64 / self.seeds.len() as f64),
                extractions: extractor
                    .filter(|&number| self.extractors[number].is_kept)
                    .map(|number| extractions[number]),
                assessed_precision: extractor.and_then(|number| self.extractors[number].precision),
                weight: discriminators
                    .iter()
                    .find(|each| each.pattern == *pattern)
                    .map(|each| each.test.evidence(true)),
            }
        };
        let mut seen = BTreeSet::new();
        let patterns = self.selection.best.iter().map(|best| &best.pattern).chain(&generic);
        let rows = patterns.filter(|pattern| seen.insert(*pattern)).map(row);
        rows.filter(|row| {
            row.weight.is_some() || row.assessed_precision.is_some() || row.extractions > Some(0)
        })
        .collect()
    }

    fn shortfall(&self, settings: &Settings) -> Option<String> {
        let has_seeds = self.seeds.len() >= LEAST_SEEDS;
        if has_seeds && !self.discriminators_for(settings).is_empty() {
            return None;
        } else if self.negatives.is_empty() {
            // Seeds are chosen by trained discriminators, so this can be why there are none.
            let advice = "Add another class, classes in paper.background or --reject, or index more text";
            return Some(format!("there are no negative examples. {advice}"));
        }
        let Some(label) = self.class.labels.first() else {
            return Some(format!(
                "this method needs a label, or else {LEAST_SEEDS} seeds that patterns tell from other names"
            ));
        };
        let example = format!("\"{} such as <X>\"", label.plurals[0]);
        let cause = if has_seeds {
            "no pattern tells its seeds from those of other classes".to_owned()
        } else {
            format!(
                "patterns like {example} give {} of the {LEAST_SEEDS} seeds that are needed, and this method finds only names with capitals",
                self.seeds.len()
            )
        };
        Some(format!(
            "{cause}. Check that each label is a singular noun, add labels or --seeds, or index more text"
        ))
    }
}

/// The log odds of each of `instances` once `budget` is spent. Each action counts one phrase.
fn assess_within(
    budget: u64,
    corpus: &Corpus,
    discriminators: &[Discriminator],
    instances: &[Instance],
    settings: &Settings,
) -> Result<Vec<f64>> {
    let paper = &settings.paper;
    let names: Vec<&str> = instances.iter().map(|instance| instance.name.as_str()).collect();
    let hits = paper.hits.of_names(corpus, &names)?;
    let tests = TestTable::new(discriminators, hits.iter().copied());
    let words = |phrase: &str| text::words(phrase).count();
    let pattern_words: Vec<usize> = discriminators.iter().map(|each| words(&each.pattern.with(""))).collect();
    let name_words: Vec<usize> = names.iter().map(|name| words(name)).collect();
    let problem = Problem {
        discriminators: discriminators.iter().map(|each| (&each.pattern, each.test)).collect(),
        priors: vec![paper.prior; instances.len()],
        test: &|number, name| tests.get(number, name),
        cost: &|number, name| 1.0 + paper.word_cost * (pattern_words[number] + name_words[name]) as f64,
    };
    let policy = Policy {
        ordering: paper.ordering,
        independence: paper.independence,
        beta: paper.beta,
        budget: budget as f64,
    };
    policy.spend(&problem, |number, name| {
        let Discriminator { pattern, threshold, .. } = &discriminators[number];
        Ok(paper.hits.of_phrase(corpus, pattern, names[name])? as f64 / hits[name] as f64 > *threshold)
    })
}

/// How each discriminator does on each of some names, worked out once for each number of hits.
pub(super) struct TestTable {
    rows: Vec<Vec<Test>>,
    row_of_name: Vec<usize>,
}

impl TestTable {
    pub fn new(discriminators: &[Discriminator], hits: impl Iterator<Item = u64>) -> Self {
        let (mut rows, mut row_of_hits) = (Vec::new(), BTreeMap::new());
        let row = |hits| {
            *row_of_hits.entry(hits).or_insert_with(|| {
                rows.push(discriminators.iter().map(|each| each.test_on(hits)).collect());
                rows.len() - 1
            })
        };
        let row_of_name = hits.map(row).collect();
        Self { rows, row_of_name }
    }

    pub fn get(&self, discriminator: usize, name: usize) -> Test {
        self.rows[self.row_of_name[name]][discriminator]
    }
}
