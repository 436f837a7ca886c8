//! The alphabet that contexts are written in: common words, punctuation, and stand-ins for the rest.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::names::{Gap, Key, Kind, Mark, Reader, Role, Word};

/// A word or a gap, in sixteen bits that mean the same in every shard.
pub(crate) type Symbol = u16;

/// There is nothing here.
pub(crate) const NONE: Symbol = 0;
/// A word that is too rare to have a symbol.
pub(crate) const RARE: Symbol = 1;
const YEAR: Symbol = 2;
const NUMBER: Symbol = 3;
/// The start or the end of a sentence.
pub(crate) const EDGE: Symbol = 4;
/// Gaps follow: four for each mark, by their brackets.
const FIRST_GAP: Symbol = 8;
/// Words follow, commonest first.
pub(crate) const FIRST_WORD: Symbol = 64;
/// Set on the last word of a name, which stands for all of it. Alone, it stands for any name.
pub(crate) const NAME: Symbol = 1 << 15;
/// So many words have a symbol.
pub(crate) const WORDS: usize = (NAME - FIRST_WORD) as usize;

const MARKS: [(Mark, &str); 11] = [
    (Mark::Space, ""),
    (Mark::Hyphen, "-"),
    (Mark::Apostrophe, "'"),
    (Mark::Stop, "."),
    (Mark::Ampersand, " &"),
    (Mark::Comma, ","),
    (Mark::Semicolon, ";"),
    (Mark::Colon, ":"),
    (Mark::Dash, " –"),
    (Mark::Quote, "'"),
    (Mark::Other, " |"),
];

/// The words that have symbols.
pub(crate) struct Symbols(FxHashMap<Key, Symbol>);

impl Symbols {
    /// From the keys of those `words`, the commonest first.
    pub fn of(words: &[Key]) -> Self {
        Self(words.iter().copied().zip(FIRST_WORD..).collect())
    }

    /// That of the word whose lexeme has `key`.
    pub fn find(&self, key: u64) -> Option<Symbol> {
        self.0.get(&Key::of_hash(key, Kind::Word)).copied()
    }

    /// That of each word of a shard, all of which `reader` reads.
    pub fn by_word(&self, reader: &Reader) -> Vec<Symbol> {
        reader.lexemes().par_iter().map(|lexeme| self.find(lexeme.key()).unwrap_or(RARE)).collect()
    }
}

/// The symbol of a gap, unless it has only spaces and quotes.
pub(crate) fn of_gap(gap: Gap) -> Option<Symbol> {
    let code =
        (gap.mark as Symbol) << 2 | Symbol::from(gap.closes_bracket) << 1 | Symbol::from(gap.opens_bracket);
    (code != 0).then_some(FIRST_GAP + code)
}

/// The symbol of a word, given that of each word of its shard.
pub(crate) fn of_word(word: &Word, symbols: &[Symbol]) -> Symbol {
    match (word.lexeme.role, word.lexeme.ending) {
        (Role::Number, [b'1' | b'2', .., b'0'..=b'9']) if word.lexeme.length() == 4 => YEAR,
        (Role::Number, _) => NUMBER,
        _ => symbols[word.id.index()],
    }
}

/// Its place among the words, if it stands for one.
pub(crate) fn word_rank(symbol: Symbol) -> Option<usize> {
    (symbol & !NAME).checked_sub(FIRST_WORD).map(usize::from)
}

/// Appends `symbol` to `text`, with the space that it needs. `word` gives the word of each rank.
pub(crate) fn write<'a>(symbol: Symbol, word: impl Fn(usize) -> &'a str, text: &mut String) {
    if (FIRST_GAP..FIRST_WORD).contains(&symbol) {
        let code = usize::from(symbol - FIRST_GAP);
        *text += if code & 2 != 0 { ")" } else { "" };
        *text += MARKS.iter().find(|mark| mark.0 as usize == code >> 2).map_or("", |mark| mark.1);
        *text += if code & 1 != 0 { " (" } else { "" };
        return;
    }
    let spelling = match (symbol, word_rank(symbol).map(word)) {
        (NONE, _) => return,
        (NAME.., Some(word)) => {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
        }
        (_, Some(word)) => word.to_owned(),
        (NAME.., _) => "<name>".to_owned(),
        (YEAR, _) => "<year>".to_owned(),
        (NUMBER, _) => "<number>".to_owned(),
        (EDGE, _) => "<break>".to_owned(),
        _ => "<word>".to_owned(),
    };
    write_word(&spelling, text);
}

/// Appends `word` to `text`, with the space that it needs.
pub(crate) fn write_word(word: &str, text: &mut String) {
    if !text.is_empty() && !text.ends_with(['(', '-', '\'']) {
        text.push(' ');
    }
    *text += word;
}
