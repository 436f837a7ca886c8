//! Patwardhan & Riloff 2006: who did what to whom? Shallow parsing, role patterns and semantic affinity.
//!
//! A [`Learner`] turns [`Settings`] with seeds or [`Labelled`] documents into a [`Model`], and an
//! [`Extractor`] applies that to texts. `docs/events.md` describes the methods.

mod classifier;
mod extraction;
mod hashing;
mod learner;
mod muc;
mod requests;
mod roles;
mod score;
mod settings;
mod survey;
mod syntax;
mod tally;
mod wordnet;

pub use extraction::{Extraction, Extractor, Model, Origin, Rule};
pub use learner::Learner;
pub use muc::read_muc;
pub use requests::{HANDLERS, Story, background_texts, domain_texts, extract_matching};
pub use roles::{Labelled, Role};
pub use score::{Figures, Matching, Scores};
pub use settings::{Method, Settings};
pub use survey::top;
pub use syntax::{Parser, Treebank};
pub use wordnet::{DEFAULT_WORDNET, WordNet};

#[cfg(test)]
mod tests;
