//! Where does a name begin and end, and which spellings are one name?
//!
//! [`Names`] finds the names of a sentence, and [`Key`] is their identity. With a [`Lexicon`] it goes by counts from
//! the whole corpus too. [`Slots`], which serves [`fill`] and the papers' methods, uses it without one.

mod census;
mod cues;
mod factuality;
mod fill;
mod finder;
mod key;
mod lexicon;
mod lists;
mod sentences;
mod sketch;
mod slots;
mod spans;
mod unindexed;
mod verbs;
mod words;

pub(crate) use census::{Spell, Usage};
pub(crate) use cues::{Shape, for_each_cue};
pub(crate) use factuality::{Factuality, FactualityCue};
pub use fill::{FillOptions, Filler, fill};
pub(crate) use finder::Name;
pub(crate) use key::{Key, Kind, without_article};
pub(crate) use lexicon::Lexicon;
pub(crate) use lists::{Names, past_aside};
pub(crate) use sentences::{Gap, Mark, Reader, Sentence, Word, typed_words};
pub(crate) use slots::{Slots, spelling};
pub(crate) use spans::{MOST_WORDS, is_opening};
pub(crate) use unindexed::proper_names;
pub(crate) use verbs::irregular_forms;
pub(crate) use words::{Lexeme, Role, mix, word_key};

use crate::query::Handler;

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] = &[
    Handler::of::<fill::Fill>(),
    Handler::of::<census::Estimate>(),
    Handler::of::<census::Census>(),
    Handler::of::<Spell>(),
];
