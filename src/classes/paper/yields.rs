//! Table 1, and what the heuristics H1 and H2 do: each extractor's yield, by a gold list.

use serde::{Deserialize, Serialize};

use super::Model;
use super::candidates::{self, Candidate};
use super::harvest::{Extractor, Harvest};
use crate::Result;
use crate::classes::{Gold, Settings};
use crate::query::Corpus;
use crate::text::Pattern;

/// What one extractor finds, before any assessment.
#[derive(Serialize, Deserialize)]
pub(crate) struct Yield {
    pub pattern: String,
    /// Different names.
    pub extractions: u64,
    pub judged: u64,
    pub correct: u64,
}

impl Yield {
    /// Of each of `patterns`, which found `candidates`.
    pub fn of_each(patterns: &[&Pattern], candidates: &[Candidate], gold: &Gold) -> Vec<Self> {
        let mut found = vec![Vec::new(); patterns.len()];
        for Candidate { name, documents, found_by } in candidates {
            found_by.iter().for_each(|&(extractor, _)| found[extractor].push((name.as_str(), *documents)));
        }
        patterns
            .iter()
            .zip(found)
            .map(|(pattern, names)| Self::of(pattern.to_string(), names, gold))
            .collect()
    }

    /// Of a pattern that found `names`, each in so many documents.
    pub fn of(pattern: String, names: Vec<(&str, u64)>, gold: &Gold) -> Self {
        let (extractions, verdicts) = (names.len() as u64, gold.judge(names));
        Self { pattern, extractions, judged: verdicts.judged(), correct: verdicts.correct() }
    }

    pub fn precision(&self) -> Option<f64> {
        (self.judged > 0).then(|| self.correct as f64 / self.judged as f64)
    }
}

/// The patterns that some heuristics leave.
#[derive(Serialize, Deserialize)]
pub(crate) struct Trial {
    /// How many there are.
    pub patterns: u64,
    /// The yields of a sample of them.
    pub tried: Vec<Yield>,
}

impl Trial {
    /// The mean number of different names that a pattern finds.
    pub fn efficiency(&self) -> Option<f64> {
        mean(self.tried.iter().map(|found| found.extractions as f64).collect())
    }

    /// The mean precision of the patterns that find a name that can be judged.
    pub fn precision(&self) -> Option<f64> {
        mean(self.tried.iter().filter_map(Yield::precision).collect())
    }
}

fn mean(values: Vec<f64>) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

impl Model {
    /// The yield of each learned extractor that was kept.
    pub fn yields(&self, gold: &Gold) -> Vec<Yield> {
        let patterns: Vec<&Pattern> = self.extractors.iter().map(|tried| &tried.extractor.pattern).collect();
        let learned =
            Yield::of_each(&patterns, &self.candidates, gold).into_iter().skip(self.generic_count());
        learned.filter(|found| found.extractions > 0).collect()
    }

    /// A trial for no heuristic, for H1, and for H1 with H2.
    pub fn heuristics(&self, corpus: &Corpus, gold: &Gold, settings: &Settings) -> Result<Vec<Trial>> {
        let (all, repeated, best) = (&self.selection.all, &self.selection.repeated, &self.selection.best);
        let steps: [(usize, Vec<&Pattern>); 3] = [
            (all.count, all.sample.iter().collect()),
            (repeated.count, repeated.sample.iter().collect()),
            (best.len(), best.iter().map(|best| &best.pattern).collect()),
        ];
        let try_out = |(count, sample): (usize, Vec<&Pattern>)| {
            let extractors = sample.iter().map(|&pattern| Extractor::learned(pattern.clone())).collect();
            let (pages, random_seed) = (settings.paper.trial_pages, settings.random_seed);
            let samples = corpus.ask(&Harvest { extractors, pages, random_seed })?;
            let found = candidates::gather(corpus, samples.iter().map(Vec::as_slice), &[])?;
            Ok(Trial { patterns: count as u64, tried: Yield::of_each(&sample, &found, gold) })
        };
        steps.into_iter().map(try_out).collect()
    }
}
