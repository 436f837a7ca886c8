//! What learning gives.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::classifier::Classifier;
use super::roles::Role;
use super::rules::Rule;
use super::settings::Settings;

/// All that is needed to extract the roles of a domain, but for WordNet.
#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    /// What it extracts.
    pub roles: Vec<Role>,
    /// Its patterns. With classifiers they only show which patterns those rely on most.
    pub rules: Vec<Rule>,
    /// Less likely fillers are not reported.
    pub min_probability: f64,
    /// Where WordNet was when it was learned.
    pub wordnet: PathBuf,
    pub(super) classifier: Option<Classifier>,
}

impl Model {
    /// A model that reports whatever `rules` extract.
    pub(crate) fn of_rules(settings: &Settings, rules: Vec<Rule>) -> Self {
        let Settings { roles, wordnet, .. } = settings.clone();
        Self { roles, rules, min_probability: 0.0, wordnet, classifier: None }
    }

    /// Whether it extracts by its rules alone.
    pub fn is_rules(&self) -> bool {
        self.classifier.is_none()
    }
}
