//! What a method finds for one relation.

use serde::{Deserialize, Serialize};

use crate::classes::{Origin, PatternRow};

/// What a method found for one relation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Facts {
    /// Best first.
    pub pairs: Vec<Fact>,
    /// The patterns that state them, the commonest first. `<X>` is the subject and `<Y>` the object.
    pub patterns: Vec<PatternRow>,
    /// How often two sentences that state the relation of one subject agree on its object. It is high if a subject
    /// has one value. The method `baseline` does not measure it.
    pub functionality: Option<f64>,
    /// If the method learned too little about the relation: why, and what to try, in a sentence or two.
    pub shortfall: Option<String>,
    /// What else the user should know, such as which of their seeds and rejects had no effect.
    pub warnings: Vec<String>,
}

/// A subject and an object that may be related.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fact {
    /// As it is usually written, or as the user gave it.
    pub subject: String,
    /// The same.
    pub object: String,
    /// That the two are related.
    pub probability: f64,
    /// The documents that state it.
    pub documents: u64,
    /// The pattern of its evidence, with `<X>` for the subject and `<Y>` for the object.
    pub pattern: String,
    /// The sentence that states it best. If that has only a pronoun or the like for one end, the name and `…` come
    /// first. It is empty for a seed that no sentence has.
    pub evidence: String,
    /// The page of that sentence.
    pub url: String,
    /// Whether the user gave it.
    pub origin: Origin,
}
