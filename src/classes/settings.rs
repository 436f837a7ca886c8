//! Every choice that bears on a result. The names of the fields are the keys of an experiment file.

use serde::{Deserialize, Serialize};

use super::PaperSettings;
use crate::{Error, Result};

/// How names are found and assessed. The first two are presets of [`Extractors`] and [`Assessment`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// KnowItAll: generic patterns find names, and five of them assess each
    Baseline,
    /// Downey et al. 2004: learned patterns find and assess names too
    Paper,
    /// Every context of every name counts, with its capitals and punctuation
    #[default]
    Full,
}

/// Which patterns find names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Extractors {
    /// Those made from the labels.
    Generic,
    /// Those, and the ones learned from seeds.
    Learned,
}

/// What gives a name its probability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Assessment {
    /// PMI and Naive Bayes over the best generic discriminators.
    Generic,
    /// The same over generic and learned discriminators.
    Learned,
}

/// How classes are extracted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The preset.
    pub method: Method,
    /// In place of the method's own.
    pub extractors: Option<Extractors>,
    /// In place of the method's own.
    pub assessment: Option<Assessment>,
    /// Lists are cut below this.
    pub min_probability: f64,
    /// Settles every sample and every tie.
    pub random_seed: u64,
    /// What PMI assessment may spend on one class, in counts. With none, every discriminator runs.
    pub budget: Option<u64>,
    /// For the methods `baseline` and `paper`.
    pub paper: PaperSettings,
    /// Experiment files of release 0.1 have this table.
    #[doc(hidden)]
    #[serde(skip_serializing)]
    pub full: Retired,
}

/// Settings that are read from stored files, and have no effect.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retired {
    without: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            extractors: None,
            assessment: None,
            min_probability: 0.5,
            random_seed: 0,
            budget: None,
            paper: PaperSettings::default(),
            full: Retired::default(),
        }
    }
}

impl Settings {
    /// Refuses a setting that is out of its range.
    pub(crate) fn check(&self) -> Result<()> {
        if !(0.0..=1.0).contains(&self.min_probability) {
            return Err(Error::input("the least probability must be from 0 to 1, such as 0.9"));
        } else if !self.is_from_paper()
            && (self.extractors.is_some() || self.assessment.is_some() || self.budget.is_some())
        {
            return Err(Error::input(
                "the method full takes no budget, extractors or assessment. Add --method paper",
            ));
        } else if self.budget == Some(0) {
            return Err(Error::input("a budget of 0 assesses nothing. Give 1 or more, or leave it out"));
        }
        self.paper.check()
    }

    /// A warning if a setting that has no effect has been changed.
    pub(crate) fn unused(&self) -> Option<&'static str> {
        if !self.full.without.is_empty() {
            return Some(
                "full.without has no effect, since one model now weighs all the evidence. Take it out",
            );
        }
        (!self.is_from_paper() && self.paper != PaperSettings::default())
            .then_some("the settings paper.* have no effect on the method full. Add --method paper")
    }

    /// Whether the extractors and the assessment are both the papers' own.
    pub(crate) fn is_from_paper(&self) -> bool {
        self.method != Method::Full
    }

    /// The extractors in force.
    pub(crate) fn extractors(&self) -> Extractors {
        self.extractors.unwrap_or(match self.method {
            Method::Baseline => Extractors::Generic,
            Method::Paper | Method::Full => Extractors::Learned,
        })
    }

    /// The assessment in force.
    pub(crate) fn assessment(&self) -> Assessment {
        self.assessment.unwrap_or(match self.method {
            Method::Baseline => Assessment::Generic,
            Method::Paper | Method::Full => Assessment::Learned,
        })
    }
}
