//! All that is learned about a class before its extractions are assessed.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::bootstrap::{Baseline, bootstrap};
use super::candidates::{self, Candidate};
use super::discriminator::{self, Discriminator};
use super::harvest::{Extractor, Harvest, Page};
use super::hits::Hits;
use super::patterns::{self, Selection};
use super::{LEAST_SEEDS, generic};
use crate::Result;
use crate::classes::{Class, Settings};
use crate::model::sigmoid;
use crate::names::Key;
use crate::progress::{Amount, Progress};
use crate::query::Corpus;

/// An extractor, and how it did in its trial.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tried {
    pub extractor: Extractor,
    /// The mean probability of the names that it found, if there were any and they could be assessed.
    pub precision: Option<f64>,
    pub is_kept: bool,
}

/// What the corpus tells of one class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Model {
    pub(super) class: Class,
    /// What patterns were learned from.
    pub(super) seeds: Vec<String>,
    /// The rejects, and the seeds of other classes.
    pub(super) negatives: Vec<String>,
    /// Of the rejects that no extractor found.
    pub(super) warning: Option<String>,
    pub(super) selection: Selection,
    /// The generic extractors, and then one for each of the selection's best patterns.
    pub(super) extractors: Vec<Tried>,
    /// What those that were kept found.
    pub(super) candidates: Vec<Candidate>,
    /// The baseline's few.
    pub(super) best_generic: Vec<Discriminator>,
    /// Generic and learned.
    pub(super) discriminators: Vec<Discriminator>,
}

/// Learns a model of each of `classes`. Without `with_patterns` it serves the baseline alone.
pub(crate) fn learn(
    corpus: &Corpus,
    classes: &[Class],
    settings: &Settings,
    with_patterns: bool,
    progress: &dyn Progress,
) -> Result<Vec<Model>> {
    progress.stage("Choosing seeds", Amount::Unknown);
    let baselines = corpus.asking_often(|| bootstrap(corpus, classes, settings))?;
    progress.stage("Extracting", Amount::Steps(classes.len() as u64));
    let model = |baseline| {
        progress.checkpoint()?;
        Model::new(corpus, baseline, settings, with_patterns).inspect(|_| progress.advance(1))
    };
    baselines.into_par_iter().map(model).collect()
}

impl Model {
    fn new(corpus: &Corpus, baseline: Baseline, settings: &Settings, with_patterns: bool) -> Result<Self> {
        let Baseline { class, mut samples, discriminators: best_generic, seeds, negatives, .. } = baseline;
        let (paper, random_seed) = (&settings.paper, settings.random_seed);
        let (examples, can_learn) = ([&seeds[..], &negatives], with_patterns && seeds.len() >= LEAST_SEEDS);
        let selection =
            if can_learn { patterns::learn(corpus, examples, settings)? } else { Selection::default() };

        let mut extractors = generic::extractors(&class);
        let generic_count = extractors.len();
        extractors.extend(selection.best.iter().map(|best| Extractor::learned(best.pattern.clone())));
        let learned = extractors[generic_count..].to_vec();
        samples.extend(corpus.ask(&Harvest { extractors: learned, pages: paper.pages, random_seed })?);
        let precisions = try_out(corpus, &samples, &best_generic, settings)?;
        let tried = |(number, (extractor, precision)): (usize, (_, Option<f64>))| {
            let is_kept = number < generic_count || precision.is_none_or(|mean| mean >= paper.min_precision);
            Tried { extractor, precision, is_kept }
        };
        let extractors: Vec<Tried> = extractors.into_iter().zip(precisions).enumerate().map(tried).collect();
        let kept = samples
            .iter()
            .zip(&extractors)
            .map(|(pages, tried)| if tried.is_kept { &pages[..] } else { &[] });
        let found = kept.clone().flatten().flat_map(|page| &page.1).filter(|_| !class.rejects.is_empty());
        let found: FxHashSet<Key> = found.map(|mention| Key::of(&mention.name)).collect();
        let warning = class.unmatched_rejects(|reject| found.contains(&Key::of(reject)));
        let candidates = candidates::gather(corpus, kept, &class.rejects)?;

        let mut model = Self {
            class,
            seeds,
            negatives,
            warning,
            selection,
            extractors,
            candidates,
            best_generic,
            discriminators: Vec::new(),
        };
        if can_learn {
            model.discriminators = model.train(corpus, paper.hits, random_seed)?;
        }
        Ok(model)
    }

    /// Trains the generic discriminators, and the learned patterns that were kept, on the seeds.
    pub(super) fn train(&self, corpus: &Corpus, hits: Hits, random_seed: u64) -> Result<Vec<Discriminator>> {
        let mut patterns = generic::discriminators(&self.class);
        let kept = self.extractors.iter().filter(|tried| tried.is_kept);
        patterns.extend(kept.map(|tried| tried.extractor.pattern.clone()));
        patterns.sort();
        patterns.dedup();
        discriminator::train(corpus, &patterns, [&self.seeds, &self.negatives], hits, random_seed)
    }

    /// How many of the extractors are generic.
    pub(super) fn generic_count(&self) -> usize {
        self.extractors.len() - self.selection.best.len()
    }
}

/// For each extractor, the mean probability by PMI assessment of the names on its first few pages.
fn try_out(
    corpus: &Corpus,
    samples: &[Vec<Page>],
    discriminators: &[Discriminator],
    settings: &Settings,
) -> Result<Vec<Option<f64>>> {
    if discriminators.is_empty() {
        return Ok(vec![None; samples.len()]);
    }
    let trials = samples.iter().map(|pages| &pages[..pages.len().min(settings.paper.trial_pages)]);
    let found = candidates::gather(corpus, trials, &[])?;
    let names: Vec<&str> = found.iter().map(|candidate| candidate.name.as_str()).collect();
    let mut sums = vec![(0.0, 0.0); samples.len()];
    let log_odds = discriminator::assess(corpus, discriminators, &names, &settings.paper)?;
    for (candidate, log_odds) in found.iter().zip(log_odds) {
        for &(extractor, _) in &candidate.found_by {
            sums[extractor] = (sums[extractor].0 + sigmoid(log_odds), sums[extractor].1 + 1.0);
        }
    }
    Ok(sums.into_iter().map(|(sum, names)| (names > 0.0).then(|| sum / names)).collect())
}
