//! Where does a name begin and end?

mod fill;
mod noun_phrases;
mod runs;

pub use fill::{FillOptions, Filler, fill};
pub(crate) use noun_phrases::NounPhrases;
pub(crate) use runs::{MOST_WORDS, Runs};

use crate::query::Handler;

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] = &[Handler::of::<fill::Fill>()];
