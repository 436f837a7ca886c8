//! Phrases and patterns: text as a sequence of symbols, each a folded word or a break.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::char::is_combining_mark;

use super::words::is_ignorable;
use super::{Word, break_in, edges, fold_into, has_words, may_break, words};
use crate::{Error, Result};

/// The symbol for a break. No word is spelt like it.
pub const BREAK: &str = ".";

/// The slot of a pattern.
pub const SLOT: &str = "<X>";

/// The longest phrase, pattern or instance that is accepted.
pub const MAX_PHRASE_BYTES: usize = 16 << 20;

/// Refuses any of `phrases` that is longer than [`MAX_PHRASE_BYTES`].
pub fn check_lengths<S: AsRef<str>>(phrases: &[S]) -> Result<()> {
    match phrases.iter().position(|phrase| phrase.as_ref().len() > MAX_PHRASE_BYTES) {
        Some(index) => Err(Error::input(format!(
            "phrase {} is longer than the limit of {} MiB. Split it into shorter ones",
            index + 1,
            MAX_PHRASE_BYTES >> 20
        ))),
        None => Ok(()),
    }
}

/// Calls `visit` with each word of `text`, and with `None` for each break between two.
#[inline]
pub fn for_each_word_or_break<'a>(text: &'a str, mut visit: impl FnMut(Option<Word<'a>>)) {
    let mut previous = None;
    for word in words(text) {
        if previous.is_some_and(|before| break_in(before, word.gap, word.text).is_some()) {
            visit(None);
        }
        previous = Some(word.text);
        visit(Some(word));
    }
}

/// Calls `visit` with each word of `text` as it is written, and with [`BREAK`] for each break between two.
#[inline]
pub fn for_each_symbol<'a>(text: &'a str, mut visit: impl FnMut(&'a str)) {
    for_each_word_or_break(text, |word| visit(word.map_or(BREAK, |word| word.text)));
}

/// The folded words of `text`, with [`BREAK`] for each break between two.
pub fn symbols(text: &str) -> Vec<String> {
    let mut symbols = Vec::new();
    for_each_symbol(text, |symbol| symbols.push(super::fold(symbol)));
    symbols
}

/// The [`symbols`] of `text`, joined by spaces. Two phrases have the same hits if they have the same key.
///
/// A key is for comparing, not for counting: read as a phrase, it can have other breaks than `text`.
pub fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    for_each_symbol(text, |symbol| {
        if !key.is_empty() {
            key.push(' ');
        }
        fold_into(symbol, &mut key);
    });
    key
}

/// The stretches of `text` between breaks, trimmed. Each has at least one word.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let (mut start, mut previous) = (0, None);
    for word in words(text) {
        if let Some(offset) = previous.and_then(|before| break_in(before, word.gap, word.text)) {
            let end = word.start - word.gap.len() + offset;
            sentences.push(text[start..end].trim());
            start = end;
        }
        previous = Some(word.text);
    }
    sentences.extend(previous.map(|_| text[start..].trim()));
    sentences
}

/// A phrase with one slot, such as `headquartered in <X>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pattern {
    /// The text before the slot, with the space that ends it.
    pub left: String,
    /// The text after the slot, with the space that starts it.
    pub right: String,
}

impl Pattern {
    /// The phrase that has `instance` in the slot.
    pub fn with(&self, instance: &str) -> String {
        [&self.left, instance, &self.right].concat()
    }

    /// Whether no word and no break can form across the edges of the slot, unless an instance brings a stop.
    pub(crate) fn keeps_apart(&self) -> bool {
        let separates = |side: &str, gap: &str| {
            let can_join =
                gap.contains(|c| matches!(c, '+' | '#') || is_combining_mark(c) || is_ignorable(c));
            !can_join && !(has_words(side) && (gap.is_empty() || may_break(gap)))
        };
        separates(&self.left, edges(&self.left).1) && separates(&self.right, edges(&self.right).0)
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.replace("<x>", SLOT).split(SLOT).collect::<Vec<_>>()[..] {
            [left, right] => Ok(Self { left: left.to_owned(), right: right.to_owned() }),
            _ => Err(Error::input(format!(
                "the pattern {text:?} needs exactly one {SLOT}, as in \"cities such as {SLOT}\""
            ))),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{SLOT}{}", self.left, self.right)
    }
}
