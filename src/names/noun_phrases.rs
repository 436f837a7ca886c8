//! Simple proper noun phrases beside a given place, alone or in lists, as the papers' extractors take them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::runs::{MOST_WORDS, Runs};
use crate::index::{Stream, Table, WordId};
use crate::text::Case;

/// A list is read no further than this.
const MOST_ITEMS: usize = 32;

const PREPOSITIONS: &str = "of in on at to for from by with as near about into over under between within \
    without across along around through throughout during since after before like outside";

/// With the prepositions, the words that are no name by themselves and cannot go on a noun phrase.
const FUNCTION_WORDS: &str = "a an the this that these those there here it its he she they we you i his her \
    their our my your who whom whose which what where when while why how and or but nor so if because although \
    though however also both all some many most each other such not no is are was were be been has have had \
    do does did will would can could may might should must located situated called known based made";

/// Finds noun phrases in one shard.
pub(crate) struct NounPhrases<'a> {
    stream: &'a Stream,
    runs: Runs<'a>,
    prepositions: FxHashSet<WordId>,
    function_words: FxHashSet<WordId>,
    conjunctions: [WordId; 2],
    of: WordId,
    the: WordId,
}

impl<'a> NounPhrases<'a> {
    pub fn new(table: &'a Table) -> Self {
        let id = |word| table.vocabulary.id(word);
        Self {
            stream: &table.stream,
            runs: Runs::new(table),
            prepositions: PREPOSITIONS.split(' ').map(id).collect(),
            function_words: PREPOSITIONS.split(' ').chain(FUNCTION_WORDS.split(' ')).map(id).collect(),
            conjunctions: ["and", "or"].map(id),
            of: id("of"),
            the: id("the"),
        }
    }

    /// The name whose first word is at `start`.
    pub fn starting_at(&self, start: u32) -> Option<Range<u32>> {
        let mut name = self.runs.starting_at(start);
        if name.is_empty() || self.is_glued(start) {
            return None;
        } else if let Some(end) = self.closing_quote(start) {
            name.end = end;
        } else if self.is_of_the(name.end) {
            let rest = self.runs.starting_at(name.end + 2);
            if !rest.is_empty() && rest.end - start <= MOST_WORDS {
                name.end = rest.end;
            }
        }
        self.if_whole(name)
    }

    /// The name whose last word is just before `end`.
    pub fn ending_at(&self, end: u32) -> Option<Range<u32>> {
        let mut name = self.runs.ending_at(end);
        if name.is_empty() {
            return None;
        }
        let mut starts = (end.saturating_sub(MOST_WORDS)..end).rev();
        if self.stream.gap(end).contains(['"', '”'])
            && let Some(start) = starts.find(|&start| self.closing_quote(start) == Some(end))
        {
            name.start = start;
        } else if name.start > 2 && self.is_of_the(name.start - 2) {
            let first = self.runs.ending_at(name.start - 2);
            if !first.is_empty() && end - first.start <= MOST_WORDS {
                name.start = first.start;
            }
        }
        self.if_whole(name).filter(|name| !self.is_glued(name.start))
    }

    /// The names of the list that begins at `start`: "Oslo, the Hague and Rome".
    pub fn list_starting_at(&self, mut start: u32) -> Vec<Range<u32>> {
        let (mut names, mut is_last) = (Vec::new(), false);
        while names.len() < MOST_ITEMS
            && let Some(name) = self.starting_at(start + u32::from(self.is_small(start, self.the)))
        {
            let next = self.past_brackets(name.end);
            let has_conjunction = self.conjunctions.iter().any(|&word| self.is_small(next, word));
            // After a comma, a name that runs on into more words has begun a new clause.
            if names.is_empty() || is_last || has_conjunction || !self.stream.token(name.end).is_plain() {
                names.push(name);
            }
            if is_last || !has_conjunction && !self.follows_comma(next) {
                break;
            }
            (start, is_last) = (next + u32::from(has_conjunction), has_conjunction);
        }
        names
    }

    /// The names of the list that stops just before `end` and has no conjunction, last first.
    pub fn list_ending_at(&self, mut end: u32) -> Vec<Range<u32>> {
        let mut names = Vec::new();
        while names.len() < MOST_ITEMS
            && let Some(name) = self.ending_at(end)
        {
            end = name.start - u32::from(self.is_small(name.start - 1, self.the));
            names.push(name);
            if !self.follows_comma(end) {
                break;
            }
        }
        names
    }

    /// Whether a noun just before `end` heads its phrase: "a city in Peru", but not "a city council".
    pub fn ends_phrase(&self, end: u32) -> bool {
        let token = self.stream.token(end);
        !self.is_glued(end) && (!token.is_plain() || self.function_words.contains(&token.word()))
    }

    /// Whether a name at `start` is the object of a preposition, and so the subject of nothing.
    pub fn follows_preposition(&self, start: u32) -> bool {
        self.prepositions.contains(&self.stream.word(start - 1))
    }

    /// Whether the words on either side of the gap before `position` belong to one name: "Film Industry".
    pub fn splits_name(&self, position: u32) -> bool {
        let (before, after) = (self.stream.token(position - 1), self.stream.token(position));
        after.is_plain() && before.case() != Case::Lower && after.case() != Case::Lower
    }

    fn if_whole(&self, name: Range<u32>) -> Option<Range<u32>> {
        let is_no_name = name.len() == 1
            && (self.function_words.contains(&self.stream.word(name.start))
                || self.stream.spelling(name.start).len() == 1);
        (!is_no_name && !self.is_glued(name.end)).then_some(name)
    }

    /// Whether the word at `position` is written as one with the word before it: "Oslo's", "Oslo-based".
    fn is_glued(&self, position: u32) -> bool {
        let token = self.stream.token(position);
        !token.is_plain()
            && token.word().is_word()
            && self.stream.word(position - 1).is_word()
            && matches!(self.stream.gap(position), "-" | "'" | "’")
    }

    /// Where a short title ends, if a quotation mark opens one at `start`.
    fn closing_quote(&self, start: u32) -> Option<u32> {
        let has_capital = |position| self.stream.token(position).case() != Case::Lower;
        if !self.stream.gap(start).ends_with(['"', '“']) || !has_capital(start) {
            return None;
        }
        let mut ends = (start + 1..=start + MOST_WORDS).take_while(|end| self.stream.word(end - 1).is_word());
        ends.find(|&end| self.stream.gap(end).contains(['"', '”'])).filter(|end| has_capital(end - 1))
    }

    /// The position after a short remark in brackets at `position`, such as a year; or else `position`.
    fn past_brackets(&self, position: u32) -> u32 {
        if !self.stream.gap(position).contains('(') {
            return position;
        }
        let mut ends = (position + 1..position + 6).take_while(|end| self.stream.word(end - 1).is_word());
        ends.find(|&end| self.stream.gap(end).contains(')')).unwrap_or(position)
    }

    fn follows_comma(&self, position: u32) -> bool {
        self.stream.word(position).is_word() && self.stream.gap(position).contains([',', ';'])
    }

    fn is_of_the(&self, position: u32) -> bool {
        self.is_small(position, self.of)
            && self.is_small(position + 1, self.the)
            && (position..position + 3).all(|position| self.stream.token(position).is_plain())
    }

    fn is_small(&self, position: u32, word: WordId) -> bool {
        let token = self.stream.token(position);
        token.word() == word && token.case() == Case::Lower
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::testing::corpus_of;

    /// The list beside the word "cue" in `text`: after it if `text` starts with it, and otherwise before.
    fn list(text: &str) -> String {
        let corpus = corpus_of(&[text], 1000);
        let table = &corpus.index().shards()[0].table;
        let cue = table.positions(table.find(&table.vocabulary.phrase("cue"))).next().unwrap();
        let phrases = NounPhrases::new(table);
        let names = if text.starts_with("cue") {
            phrases.list_starting_at(cue + 1)
        } else {
            phrases.list_ending_at(cue)
        };
        names.into_iter().map(|name| table.stream.text(name)).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn lists_hold_whole_names_and_no_more() {
        for (text, names) in [
            ("cue Oslo, the Hague, and Rio de Janeiro and Bob left", "Oslo|Hague|Rio de Janeiro"),
            ("cue Oslo, Ann Smith saw snow", "Oslo"),
            ("cue Oslo's port", ""),
            ("cue Oslo. Rome and Bern", "Oslo"),
            (
                "cue \"Gone with the Wind\" (1939), Jaws (1975) or The Lord of the Rings.",
                "Gone with the Wind|Jaws|The Lord of the Rings",
            ),
            ("However, Oslo, the Hague, St. Louis cue", "St. Louis|Hague|Oslo"),
            (
                "We saw Planet of the Apes, “Singing in the Rain” cue",
                "Singing in the Rain|Planet of the Apes",
            ),
            ("It cue", ""),
        ] {
            assert_eq!(list(text), names, "{text}");
        }
    }
}
