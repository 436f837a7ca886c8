//! Documents whose fillers are known.

use std::collections::BTreeSet;

use serde::Serialize;

use super::matching::Matching;

/// One filler of a role, by each of the names that a document gives it.
pub type Entity = Vec<String>;

/// A document with its key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Labelled {
    /// What the document is called.
    pub id: String,
    /// Its text. A line break ends a sentence.
    pub text: String,
    /// The fillers of each role, in the order of the roles.
    pub key: Vec<Vec<Entity>>,
}

impl Labelled {
    /// Whether it tells of an event at all.
    pub fn is_relevant(&self) -> bool {
        self.key.iter().any(|entities| !entities.is_empty())
    }

    /// For each role, the form in which its fillers are compared.
    pub(super) fn keys(&self, matching: Matching) -> Vec<BTreeSet<String>> {
        self.key
            .iter()
            .map(|entities| entities.iter().flatten().map(|name| matching.key(name)).collect())
            .collect()
    }
}
