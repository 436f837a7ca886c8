//! Patwardhan & Riloff 2006: who did what to whom? Shallow parsing, role patterns and semantic affinity.
//!
//! A [`Learner`] turns [`Settings`] with seeds or [`Labelled`] documents into a [`Model`], and an
//! [`Extractor`] applies that to texts. `docs/events.md` describes the methods.

mod classifier;
mod expansion;
mod extraction;
mod extractor;
mod hashing;
mod labelled;
mod learner;
mod matching;
mod model;
mod muc;
mod requests;
mod roles;
mod rules;
mod score;
mod settings;
mod statistics;
mod syntax;
mod wordnet;

pub use expansion::top;
pub use extraction::Extraction;
pub use extractor::Extractor;
pub use labelled::Labelled;
pub use learner::Learner;
pub use matching::Matching;
pub use model::Model;
pub use muc::read_muc;
pub use requests::{HANDLERS, Story, background_texts, domain_texts};
pub use roles::Role;
pub use rules::{Origin, Rule};
pub use score::{Figures, Scores};
pub use settings::{Method, Review, Settings, Web};
pub use syntax::{Parser, Treebank};
pub use wordnet::{DEFAULT_WORDNET, WordNet};

#[cfg(test)]
mod tests;
