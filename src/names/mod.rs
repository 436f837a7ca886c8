//! Where does a name begin and end?
//!
//! [`fill`] goes by capitals alone. A `Lexicon` goes by counts from the whole corpus too, and so can tell
//! "Trinidad and Tobago" from "France and Spain".

mod census;
mod fill;
mod lexicon;
mod noun_phrases;
mod runs;
mod sentences;
mod spans;
mod words;

pub(crate) use census::Spell;
pub use fill::{FillOptions, Filler, fill};
pub(crate) use lexicon::{Inventory, Lexicon, Name, senses};
pub(crate) use noun_phrases::NounPhrases;
pub(crate) use runs::{MOST_WORDS, Runs};
pub(crate) use sentences::{Gap, Mark, Reader, Sentence, Word};
pub(crate) use spans::{Kind, is_possessive};
pub(crate) use words::{Role, mix, word_key};

use crate::query::Handler;

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] =
    &[Handler::of::<fill::Fill>(), Handler::of::<census::Census>(), Handler::of::<Spell>()];
