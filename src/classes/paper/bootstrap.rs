//! KnowItAll's bootstrapping: from labels alone to seeds and trained generic discriminators.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::candidates::{self, Candidate};
use super::discriminator::{self, Discriminator, Pmi};
use super::harvest::{Harvest, Page};
use super::sample::shuffled;
use super::{LEAST_SEEDS, generic};
use crate::Result;
use crate::classes::{Class, Settings};
use crate::names::Key;
use crate::query::Corpus;

/// A name must be found so often before it can be a seed.
const LEAST_SUPPORT: u64 = 2;

/// A class gives another no negative examples if more than this share of its seeds are in the other's pool.
const MOST_OVERLAP: f64 = 0.25;

/// One class, as far as generic patterns tell of it.
pub(super) struct Baseline {
    pub class: Class,
    /// What each generic extractor found.
    pub samples: Vec<Vec<Page>>,
    /// The best few.
    pub discriminators: Vec<Discriminator>,
    /// The user's, and then the best instances.
    pub seeds: Vec<String>,
    /// The user's rejects, and the seeds of other classes.
    pub negatives: Vec<String>,
    /// The names that can be seeds, the most often found first.
    eligible: Vec<String>,
    /// The user's seeds that the corpus holds.
    given: Vec<String>,
}

/// Bootstraps `classes` together, each against the others and the background classes.
pub(super) fn bootstrap(corpus: &Corpus, classes: &[Class], settings: &Settings) -> Result<Vec<Baseline>> {
    let paper = &settings.paper;
    let is_asked = |other: &Class| {
        other.labels.iter().any(|label| classes.iter().any(|class| class.has_label(&label.singular)))
    };
    let background = paper.background()?.into_iter().filter(|other| !is_asked(other));
    let all: Vec<Class> = classes.iter().cloned().chain(background).collect();
    let mut all: Vec<Baseline> = all
        .into_par_iter()
        .with_max_len(1)
        .map(|class| Baseline::start(corpus, class, settings))
        .collect::<Result<_>>()?;
    // The first round chooses better seeds from the same pool. The second chooses those to learn patterns from.
    for (pool, seeds) in [(paper.candidates, paper.seeds), (usize::MAX, paper.pattern_seeds)] {
        exchange_negatives(&mut all, paper.candidates);
        all.par_iter_mut()
            .with_max_len(1)
            .try_for_each(|baseline| baseline.retrain(corpus, pool, seeds, settings))?;
    }
    exchange_negatives(&mut all, paper.candidates);
    all.truncate(classes.len());
    Ok(all)
}

fn exchange_negatives(all: &mut [Baseline], pool: usize) {
    for number in 0..all.len() {
        let own = &all[number];
        let mut seen: BTreeSet<Key> =
            own.seeds.iter().chain(own.eligible.iter().take(pool)).map(|name| Key::of(name)).collect();
        let is_apart = |other: &&Baseline| {
            let shared = other.seeds.iter().filter(|seed| seen.contains(&Key::of(seed))).count();
            shared as f64 <= MOST_OVERLAP * other.seeds.len().min(seen.len()) as f64
        };
        let others: Vec<&Baseline> = all.iter().filter(is_apart).collect();
        let negatives = own.class.rejects.iter().chain(others.iter().flat_map(|other| &other.seeds));
        all[number].negatives = negatives.filter(|name| seen.insert(Key::of(name))).cloned().collect();
    }
}

impl Baseline {
    /// Extracts with generic patterns, and takes as seeds the names with the highest mean PMI.
    fn start(corpus: &Corpus, class: Class, settings: &Settings) -> Result<Self> {
        let (paper, random_seed) = (&settings.paper, settings.random_seed);
        let samples = corpus.ask(&Harvest {
            extractors: generic::extractors(&class),
            pages: paper.pages,
            random_seed,
        })?;
        let mut found = candidates::gather(corpus, samples.iter().map(Vec::as_slice), &class.rejects)?;
        found.retain(|candidate| candidate.support() >= LEAST_SUPPORT);
        let strength =
            |found: &Candidate| (found.found_by.len(), found.support(), shuffled(&found.name, random_seed));
        found.sort_by_cached_key(|candidate| Reverse(strength(candidate)));
        let names: Vec<&str> = found.iter().map(|candidate| candidate.name.as_str()).collect();
        let proper =
            names.iter().zip(candidates::are_proper(corpus, &names)?).filter(|(_, is_proper)| *is_proper);
        let eligible: Vec<String> = proper.map(|(name, _)| (*name).to_owned()).collect();
        let given =
            class.seeds.iter().zip(corpus.count(&class.seeds)?).filter(|(_, count)| count.documents > 0);
        let mut given: Vec<String> = given.map(|(seed, _)| seed.clone()).collect();
        given.sort_by_key(|seed| shuffled(seed, random_seed));

        let pool = &eligible[..eligible.len().min(paper.candidates)];
        let pmi = Pmi::count(corpus, &generic::discriminators(&class), pool, paper.hits)?;
        let totals: Vec<f64> = (0..pool.len()).map(|name| pmi.total(name)).collect();
        let (discriminators, seeds, negatives) = Default::default();
        let mut baseline = Self { class, samples, discriminators, seeds, negatives, eligible, given };
        baseline.choose_seeds(&totals, paper.seeds);
        Ok(baseline)
    }

    /// Trains on the present seeds, and takes as new ones those of the `pool` that are likelier than not.
    fn retrain(&mut self, corpus: &Corpus, pool: usize, seeds: usize, settings: &Settings) -> Result<()> {
        let examples = [&self.seeds[..], &self.negatives];
        let mut trained = discriminator::train(
            corpus,
            &generic::discriminators(&self.class),
            examples,
            settings.paper.hits,
            settings.random_seed,
        )?;
        trained.truncate(settings.paper.discriminators);
        if self.seeds.len() < LEAST_SEEDS || trained.is_empty() {
            return Ok(());
        }
        self.discriminators = trained;
        let pool = &self.eligible[..self.eligible.len().min(pool)];
        let log_odds = discriminator::assess(corpus, &self.discriminators, pool, &settings.paper)?;
        self.choose_seeds(&log_odds, seeds);
        Ok(())
    }

    /// Takes the user's seeds, and then the eligible names that score best and above zero: `most` in all.
    fn choose_seeds(&mut self, scores: &[f64], most: usize) {
        let mut ranked: Vec<_> =
            self.eligible.iter().zip(scores).filter(|(_, score)| **score > 0.0).collect();
        ranked.sort_by(|one, other| other.1.total_cmp(one.1));
        let mut seen = BTreeSet::new();
        let names = self.given.iter().chain(ranked.into_iter().map(|(name, _)| name));
        self.seeds = names.filter(|name| seen.insert(Key::of(name))).take(most).cloned().collect();
    }
}
