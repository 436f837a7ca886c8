//! The proper names beside a given place, alone or in lists: what a pattern's slot takes.
//!
//! Nothing but the place itself is read, so these go by capitals and quotes alone.

use std::ops::Range;

use super::cues::is_head;
use super::lists::Names;
use super::sentences::{Reader, Sentence};
use super::spans::MOST_WORDS;
use super::words::Role;
use crate::index::Stream;
use crate::text::{self, Case};

/// A list is read no further than so many words.
const LONGEST_LIST: u32 = 96;

/// Finds names in one shard, on one thread.
pub(crate) struct Slots<'a> {
    reader: &'a Reader<'a>,
    stream: &'a Stream,
    sentence: Sentence,
    names: Names,
}

impl<'a> Slots<'a> {
    pub fn new(reader: &'a Reader<'a>) -> Self {
        Self { reader, stream: &reader.shard.stream, sentence: Sentence::default(), names: Names::default() }
    }

    /// The name whose first word is at `start`.
    pub fn starting_at(&mut self, start: u32) -> Option<Range<u32>> {
        if self.is_small(start) && self.stream.token(start + 1).is_plain() {
            return None;
        }
        self.read(start..start + MOST_WORDS as u32 + 1);
        self.names.heads().first().filter(|name| name.words.start == 0).map(|_| self.positions(0))
    }

    /// The name whose last word is just before `end`.
    pub fn ending_at(&mut self, end: u32) -> Option<Range<u32>> {
        let last = end.checked_sub(1)?;
        if self.is_small(last) && self.stream.token(last).is_plain() {
            return None;
        }
        self.read_back(end, MOST_WORDS as u32 + 1).map(|index| self.positions(index))
    }

    /// The names of the list that begins at `start`: "Oslo, the Hague and Rome".
    pub fn list_starting_at(&mut self, start: u32) -> Vec<Range<u32>> {
        self.read(start..start + LONGEST_LIST);
        let Some(first) = self.names.starting_at(&self.sentence, 0) else { return Vec::new() };
        let series = self.names.series(first);
        // After a comma, a name that runs on into more words has begun a new clause.
        let is_item = |&index: &usize| {
            index == first || series.is_list || !self.stream.token(self.positions(index).end).is_plain()
        };
        let is_last = |&index: &usize| {
            let start = self.names.heads()[index].words.start;
            let has_the = self.sentence.is_any(start.wrapping_sub(1), &["the"]);
            self.sentence.role(start.wrapping_sub(1 + usize::from(has_the))) == Some(Role::Conjunction)
        };
        let last = self.names.onwards(first).find(is_last).unwrap_or(usize::MAX);
        let names = self
            .names
            .onwards(first)
            .take_while(|&index| index <= last)
            .filter(is_item)
            .map(|index| self.positions(index));
        names.filter(|name| self.is_whole(name)).collect()
    }

    /// The names of the list that stops just before `end`, last first.
    pub fn list_ending_at(&mut self, end: u32) -> Vec<Range<u32>> {
        let last = self.read_back(end, LONGEST_LIST);
        let names = std::iter::successors(last, |&index| self.names.before(index));
        names.map(|index| self.positions(index)).filter(|name| self.is_whole(name)).collect()
    }

    /// Whether `name` is not written as one with a word beside it, as in "Oslo's" and "Oslo-based".
    pub fn is_whole(&self, name: &Range<u32>) -> bool {
        let is_glued = |position: u32| {
            !self.stream.token(position).is_plain()
                && self.stream.word(position).is_word()
                && self.stream.word(position - 1).is_word()
                && self.reader.word(position).gap.glues()
        };
        !is_glued(name.start) && !is_glued(name.end)
    }

    /// Whether a noun just before `end` heads its phrase: "a city in Peru", but not "a city council".
    pub fn ends_phrase(&mut self, end: u32) -> bool {
        self.reader.read(end..end + 3, &mut self.sentence);
        is_head(&self.sentence, 0)
    }

    /// Whether a name at `start` is the object of a preposition, and so the subject of nothing.
    pub fn follows_preposition(&self, start: u32) -> bool {
        self.reader.word(start - 1).lexeme.role == Role::Preposition
    }

    /// Whether the words on either side of the gap before `position` belong to one name: "Film Industry".
    pub fn splits_name(&self, position: u32) -> bool {
        self.stream.token(position).is_plain() && !self.is_small(position - 1) && !self.is_small(position)
    }

    fn is_small(&self, position: u32) -> bool {
        self.stream.token(position).case() == Case::Lower
            && !self.stream.spelling(position).starts_with(|c: char| c.is_ascii_digit())
    }

    fn read(&mut self, positions: Range<u32>) {
        self.reader.read(positions, &mut self.sentence);
        self.names.read_proper(&self.sentence);
    }

    /// Reads up to `reach` words before `end`, and returns the index of the name that ends there.
    fn read_back(&mut self, end: u32, reach: u32) -> Option<usize> {
        self.read(self.stream.sentence(end..end, reach).start..end);
        self.names.ending_at(self.sentence.words.len())
    }

    fn positions(&self, index: usize) -> Range<u32> {
        self.sentence.positions(&self.names.heads()[index].words)
    }
}

/// The text of the name at `positions` with single spaces. What its last word leaves open is closed: a bracket, or
/// the stops of "F.C.".
pub(crate) fn spelling(stream: &Stream, positions: Range<u32>) -> String {
    let is_initial = |position: u32| stream.spelling(position).len() == 1 && stream.gap(position) == ".";
    let has_stop =
        positions.len() > 1 && is_initial(positions.end - 1) && stream.gap(positions.end).starts_with('.');
    let mut spelling = text::nfc(&stream.text(positions)).split_whitespace().collect::<Vec<_>>().join(" ");
    spelling.extend(has_stop.then_some('.'));
    spelling.extend((spelling.rfind('(') > spelling.rfind(')')).then_some(')'));
    spelling
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::testing::corpus_of;

    /// The list beside the word "cue" in `text`: after it if `text` starts with it, and otherwise before.
    fn list(text: &str) -> String {
        let corpus = corpus_of(&[text], 1000);
        let shard = &corpus.index().tables()[0].member(0);
        let cue = shard.positions(&shard.find(&shard.vocabulary.phrase("cue"))).next().unwrap();
        let reader = Reader::of_all(shard);
        let mut slots = Slots::new(&reader);
        let names =
            if text.starts_with("cue") { slots.list_starting_at(cue + 1) } else { slots.list_ending_at(cue) };
        names.into_iter().map(|name| shard.stream.text(name)).collect::<Vec<_>>().join("|")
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
