//! Runs of capitalised words: what can be told about a name from one place alone.

use std::ops::Range;

use crate::index::{Stream, Table, WordId};
use crate::text::Case;

/// The most words that a name has.
pub(crate) const MOST_WORDS: u32 = 8;

/// Small words that stand inside names: "Rio de Janeiro", "Bank of England".
const PARTICLES: &[&str] =
    &["of", "de", "del", "der", "di", "da", "do", "du", "la", "le", "van", "von", "al", "el", "upon", "am"];

/// Words that have a capital only because they open a sentence.
const OPENERS: &[&str] = &[
    "a", "an", "the", "in", "on", "at", "to", "of", "for", "from", "by", "with", "as", "and", "but", "both",
    "like", "unlike", "when", "while", "after", "before", "although", "since", "if", "today",
];

/// Finds runs of capitalised words in one shard.
pub(crate) struct Runs<'a> {
    stream: &'a Stream,
    particles: Vec<WordId>,
    openers: Vec<WordId>,
}

impl<'a> Runs<'a> {
    pub fn new(table: &'a Table) -> Self {
        let ids = |words: &[&str]| words.iter().map(|word| table.vocabulary.id(word)).collect();
        Self { stream: &table.stream, particles: ids(PARTICLES), openers: ids(OPENERS) }
    }

    /// The run that starts at `start`; empty if the word there has no capital.
    pub fn starting_at(&self, start: u32) -> Range<u32> {
        let mut end = start;
        for position in start..start.saturating_add(MOST_WORDS) {
            if position > start && !self.is_joined(position) {
                break;
            } else if self.has_capital(position) {
                end = position + 1;
            } else if position == start || !self.is_particle(position) {
                break;
            }
        }
        start..end
    }

    /// The run whose last word is just before `end`; empty if that word has no capital.
    pub fn ending_at(&self, end: u32) -> Range<u32> {
        let mut start = end;
        for position in (end.saturating_sub(MOST_WORDS)..end).rev() {
            let is_last = position + 1 == end;
            if !is_last && (!self.is_joined(position + 1) || self.is_opener(position)) {
                break;
            } else if self.has_capital(position) {
                start = position;
            } else if is_last || !self.is_particle(position) {
                break;
            }
        }
        start..end
    }

    fn has_capital(&self, position: u32) -> bool {
        self.stream.token(position).case() != Case::Lower
    }

    fn is_particle(&self, position: u32) -> bool {
        self.particles.contains(&self.stream.word(position))
    }

    fn is_opener(&self, position: u32) -> bool {
        !self.stream.word(position.wrapping_sub(1)).is_word()
            && self.openers.contains(&self.stream.word(position))
    }

    /// Whether the gap before the word at `position` is one that names have. A stop that is no break shortens a word.
    fn is_joined(&self, position: u32) -> bool {
        let token = self.stream.token(position);
        token.is_plain()
            || token.word().is_word()
                && matches!(self.stream.gap(position), "-" | "'" | "’" | "&" | " & " | "." | ". " | "\u{A0}")
    }
}
