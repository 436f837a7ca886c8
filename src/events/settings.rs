//! What a user says about a domain, and the thresholds of learning.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::roles::Role;
use super::wordnet::DEFAULT_WORDNET;
use crate::{Error, Result};

/// How roles are learned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The seeds, and the patterns that AutoSlog-TS finds in labelled documents
    Baseline,
    /// Those, and patterns from the index by semantic affinity
    Paper,
    /// With labelled documents, classifiers; without, patterns from the index that agree with the seeds
    #[default]
    Full,
}

/// A domain. `docs/events.md` explains each setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The folder of WordNet's database.
    pub wordnet: PathBuf,
    /// The least probability at which the method `full` reports a filler.
    pub min_probability: f64,
    /// How patterns are chosen from labelled documents.
    pub review: Review,
    /// How the index is used.
    pub web: Web,
    /// What is extracted.
    pub roles: Vec<Role>,
}

/// The thresholds of AutoSlog-TS, and of the rule that stands in for its human reviewer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// A pattern must occur so often,
    pub min_frequency: u64,
    /// and have this RlogF.
    pub min_rlogf: f64,
    /// It gets a role if so many of its extractions of the role's classes are in the key,
    pub min_matches: u64,
    /// and they are this share of them.
    pub min_precision: f64,
}

/// Which documents of the index are read, and which of their patterns are kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Web {
    /// Queries for documents of the domain. With none, the words of each known pattern are one.
    pub queries: Vec<String>,
    /// About the most words of them that are read.
    pub words: u64,
    /// About the most words, on any subject, from which the classifiers learn how words are used.
    pub background_words: u64,
    /// The roles that gain patterns. With none, all do.
    pub roles: Vec<String>,
    /// A candidate's PMI with the known patterns must pass this many bits,
    pub min_pmi: f64,
    /// and its semantic affinity this.
    pub min_affinity: f64,
    /// The most patterns that are added.
    pub patterns: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            wordnet: DEFAULT_WORDNET.into(),
            min_probability: 0.3,
            review: Review::default(),
            web: Web::default(),
            roles: Vec::new(),
        }
    }
}

impl Default for Review {
    fn default() -> Self {
        Self { min_frequency: 3, min_rlogf: 0.951, min_matches: 3, min_precision: 0.3 }
    }
}

impl Default for Web {
    fn default() -> Self {
        Self {
            queries: Vec::new(),
            words: 20_000_000,
            background_words: 50_000_000,
            roles: Vec::new(),
            min_pmi: 2.0,
            min_affinity: 3.0,
            patterns: 100,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        if self.roles.is_empty() {
            return Err(Error::input(
                "there are no roles. Add one as [[roles]] with a `name`; docs/events.md has an example",
            ));
        }
        for (index, role) in self.roles.iter().enumerate() {
            if role.name.trim().is_empty() || Role::index(&self.roles, &role.name)? != index {
                return Err(Error::input(format!(
                    "the role name {:?} is empty or stands twice. Give each role its own",
                    role.name
                )));
            }
        }
        for (name, share) in
            [("min_probability", self.min_probability), ("review.min_precision", self.review.min_precision)]
        {
            if !(0.0..=1.0).contains(&share) {
                return Err(Error::input(format!("{name} is {share}. Give a number from 0 to 1")));
            }
        }
        self.web.roles.iter().try_for_each(|name| Role::index(&self.roles, name).map(drop))
    }
}
