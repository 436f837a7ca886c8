//! What is a word, and what is a break? This is the only tokeniser; `docs/hits.md` states its rules.
//!
//! A text is an alternation of gaps and words. Whether a gap is a break depends on that gap and on the
//! two folded words beside it, and on nothing else. That is why any run of whole words, copied from a
//! document in any letter case, is read exactly as it was read in the document.

mod breaks;
mod fold;
mod phrase;
mod plain;
mod wildcards;
mod words;

pub use breaks::{break_in, is_line_break, may_break};
pub use fold::{Case, fold, fold_into, nfc};
pub use phrase::{
    BREAK, MAX_PHRASE_BYTES, Pattern, SLOT, check_lengths, for_each_symbol, for_each_word_or_break, key,
    sentences, symbols,
};
pub(crate) use plain::{PLAIN_BYTES, plain_words};
pub use wildcards::Wildcards;
pub(crate) use wildcards::{Expansion, STAR, Slot};
pub(crate) use words::is_unspaced;
pub use words::{Word, edges, has_words, is_word_char, joins_words, words};

/// Changes whenever a text could be split or folded differently. Shards record it.
pub const TOKENISER_VERSION: u32 = 2;

/// The version of Unicode that says what a letter is and how it folds. Shards record it.
pub const UNICODE_VERSION: (u8, u8, u8) = char::UNICODE_VERSION;

#[cfg(test)]
mod tests;
