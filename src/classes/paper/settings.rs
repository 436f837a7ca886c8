//! The settings of the methods `baseline` and `paper`: the table `[paper]` of an experiment file.

use serde::{Deserialize, Serialize};

use super::hits::Hits;
use super::ordering::Ordering;
use crate::classes::Class;
use crate::{Error, Result};

/// Classes of proper names that most text has, and that are easily taken for one another.
const BACKGROUND: &[&str] = &[
    "city/town",
    "country/nation",
    "state/province",
    "region",
    "river",
    "company",
    "organization",
    "university",
    "team/club",
    "band",
    "actor/actress",
    "writer/author",
    "leader/politician",
    "film/movie",
    "language",
];

/// How the papers' methods learn and assess.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PaperSettings {
    /// Further classes whose seeds serve as negative examples.
    pub background: Vec<String>,
    /// Bootstrapping chooses among so many of the names that generic patterns find most often.
    pub candidates: usize,
    /// How many of them become seeds.
    pub seeds: usize,
    /// How many generic discriminators the baseline keeps.
    pub discriminators: usize,
    /// Patterns are learned from at most so many of the baseline's best instances.
    pub pattern_seeds: usize,
    /// The most mentions of one seed that are read.
    pub mentions: usize,
    /// The words of context on either side of a mention.
    pub window: u32,
    /// Equation 1 takes `k / m` as a pattern's precision before any seed is seen.
    pub k: f64,
    /// The weight of that estimate, in seeds.
    pub m: f64,
    /// How many of the best patterns are tried.
    pub patterns: usize,
    /// On how many pages each is tried.
    pub trial_pages: usize,
    /// A pattern is kept if the mean probability of what it finds there is at least this.
    pub min_precision: f64,
    /// The most pages that one extractor reads.
    pub pages: usize,
    /// What PMI counts as a hit of a name.
    pub hits: Hits,
    /// The belief in an extraction before any discriminator has run.
    pub prior: f64,
    /// How a budget is spent.
    pub ordering: Ordering,
    /// Under a budget, no discriminator may lie inside another, and left and right ones alternate.
    pub independence: bool,
    /// The penalty for believing a false extraction, where believing a true one earns 1.
    pub beta: f64,
    /// An action costs 1, and this much for each word of its phrase.
    pub word_cost: f64,
}

impl Default for PaperSettings {
    fn default() -> Self {
        Self {
            background: BACKGROUND.iter().map(|&class| class.to_owned()).collect(),
            candidates: 200,
            seeds: 60,
            discriminators: 5,
            pattern_seeds: 300,
            mentions: 500,
            window: 4,
            k: 1.0,
            m: 10.0,
            patterns: 200,
            trial_pages: 100,
            min_precision: 0.3,
            pages: 100_000,
            hits: Hits::Names,
            prior: 0.2,
            ordering: Ordering::Utility,
            independence: true,
            beta: 1.0,
            word_cost: 0.0,
        }
    }
}

impl PaperSettings {
    pub(super) fn background(&self) -> Result<Vec<Class>> {
        self.background.iter().map(|class| class.parse()).collect()
    }

    pub(in crate::classes) fn check(&self) -> Result<()> {
        let is_size = |number: f64| number.is_finite() && number >= 0.0;
        let counts = [self.discriminators, self.mentions, self.patterns, self.trial_pages, self.pages];
        let rules = [
            (
                !counts.contains(&0),
                "discriminators, mentions, patterns, trial_pages and pages must be at least 1",
            ),
            (
                self.candidates.min(self.seeds).min(self.pattern_seeds) >= super::LEAST_SEEDS,
                "candidates, seeds and pattern_seeds must be at least 4",
            ),
            ((1..=8).contains(&self.window), "window must be from 1 to 8"),
            (is_size(self.k) && is_size(self.m) && self.k <= self.m, "k must be from 0 to m"),
            ((0.0..=1.0).contains(&self.min_precision), "min_precision must be from 0 to 1"),
            (self.prior > 0.0 && self.prior < 1.0, "prior must be above 0 and below 1"),
            (is_size(self.beta) && is_size(self.word_cost), "beta and word_cost must be 0 or more"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::input(format!("in the settings under `paper`, {rule}"))),
            None => self.background().map(drop),
        }
    }
}
