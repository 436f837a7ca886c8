//! What a method finds for one class.

use serde::{Deserialize, Serialize};

/// What a method found for one class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// Best first.
    pub instances: Vec<Instance>,
    /// The patterns that found and assessed them, the most telling first.
    pub patterns: Vec<PatternRow>,
    /// If the method learned too little about the class: why, and what to try, in a sentence or two.
    pub shortfall: Option<String>,
    /// What else the user should know, such as which of their seeds and rejects had no effect.
    pub warnings: Vec<String>,
}

impl Findings {
    pub(crate) fn cut_below(&mut self, least: f64) {
        self.instances.retain(|instance| instance.probability >= least);
    }
}

/// A name that may belong to a class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Instance {
    /// As it is usually written.
    pub name: String,
    /// That it belongs.
    pub probability: f64,
    /// The documents that hold it, as `count` gives them.
    pub documents: u64,
    /// Its strongest pattern, with `<X>` for the name; empty if it has none.
    pub pattern: String,
    /// A sentence that supports it; empty if there is none.
    pub evidence: String,
    /// The page of that sentence.
    pub url: String,
    /// Whether the user gave it.
    pub origin: Origin,
    /// Other names for the same thing. Only the method `full` finds any.
    pub aliases: Vec<String>,
}

/// Where an instance came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Origin {
    /// From the corpus.
    #[default]
    Found,
    /// From the user, as a seed.
    Given,
}

impl Origin {
    /// The word for it in tables.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Found => "found",
            Self::Given => "given",
        }
    }
}

/// Where a pattern came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PatternKind {
    /// It is made from a label, in the same way for every class.
    Generic,
    /// It was learned from the corpus.
    #[default]
    Learned,
}

impl PatternKind {
    /// The word for it in tables.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Generic => "generic",
            Self::Learned => "learned",
        }
    }
}

/// A pattern, with those of its statistics that the method has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PatternRow {
    /// In words, with `<X>` for the name.
    pub pattern: String,
    /// Where it came from.
    pub kind: PatternKind,
    /// How many of the class's seeds it is found with.
    pub seeds: Option<u64>,
    /// How many seeds of other classes it is found with.
    pub other_seeds: Option<u64>,
    /// Its precision as estimated from the seeds.
    pub estimated_precision: Option<f64>,
    /// The share of the seeds that it is found with.
    pub estimated_recall: Option<f64>,
    /// As an extractor: how many different names it found.
    pub extractions: Option<u64>,
    /// As an extractor: the mean probability of the names that it was tried on.
    pub assessed_precision: Option<f64>,
    /// As a discriminator or a feature: what a hit adds to a name's log odds.
    pub weight: Option<f64>,
}
