//! A shard's text as sentences, with what is needed to find names in them.

use std::ops::Range;

use rayon::prelude::*;

use super::words::{Entry, Role, listed_roles, mix};
use crate::index::{Table, WordId, prefetch};
use crate::text::{self, Case};

/// The chief punctuation of a gap, brackets and double quotes apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mark {
    #[default]
    Space,
    Hyphen,
    Apostrophe,
    Stop,
    Ampersand,
    Comma,
    Semicolon,
    Colon,
    Dash,
    Other,
}

/// What stands between two words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Gap {
    pub mark: Mark,
    pub closes_quote: bool,
    pub closes_bracket: bool,
    pub opens_bracket: bool,
    pub opens_quote: bool,
}

impl Gap {
    fn of(gap: &str) -> Self {
        if gap == " " {
            return Self::default();
        }
        const QUOTES: [char; 5] = ['"', '“', '”', '«', '»'];
        let has_quote = |side: Option<&str>| side.is_some_and(|side| side.contains(QUOTES));
        let is_mark = |c: &char| !c.is_whitespace() && !QUOTES.contains(c) && !"()[]".contains(*c);
        let mark = match gap.chars().find(is_mark) {
            None => Mark::Space,
            Some(_) if gap.contains(',') => Mark::Comma,
            Some('-' | '‐' | '‑') if gap.chars().count() == 1 => Mark::Hyphen,
            Some('\'' | '’') if !gap.starts_with(' ') => Mark::Apostrophe,
            Some('.' | '!' | '?') => Mark::Stop,
            Some('&') => Mark::Ampersand,
            Some(';') => Mark::Semicolon,
            Some(':') => Mark::Colon,
            Some('-' | '–' | '—') => Mark::Dash,
            Some(_) => Mark::Other,
        };
        Self {
            mark,
            closes_quote: has_quote(gap.split(char::is_whitespace).next()),
            closes_bracket: gap.contains([')', ']']),
            opens_bracket: gap.contains(['(', '[']),
            opens_quote: has_quote(gap.rsplit(char::is_whitespace).next()),
        }
    }

    /// Whether it holds `mark` and nothing else.
    #[inline]
    pub fn is(self, mark: Mark) -> bool {
        self == Self { mark, ..Self::default() }
    }

    /// Whether it holds `mark` and no bracket. It may hold quotes.
    #[inline]
    pub fn is_about(self, mark: Mark) -> bool {
        self.mark == mark && !self.opens_bracket && !self.closes_bracket
    }
}

/// A word in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub entry: Entry,
    pub id: WordId,
    pub case: Case,
    /// What stands before it.
    pub gap: Gap,
}

impl Word {
    #[inline]
    pub fn has_capital(&self) -> bool {
        self.case != Case::Lower
    }
}

/// The words between two breaks.
#[derive(Debug, Default)]
pub(crate) struct Sentence {
    /// The position of the first word.
    pub start: u32,
    pub words: Vec<Word>,
    /// What stands after the last word.
    end: Gap,
}

impl Sentence {
    /// What stands before the word at `index`, or after the last.
    #[inline]
    pub fn gap(&self, index: usize) -> Gap {
        self.words.get(index).map_or(self.end, |word| word.gap)
    }

    /// The key of the word at `index`; zero outside the sentence.
    #[inline]
    pub fn key(&self, index: usize) -> u64 {
        self.words.get(index).map_or(0, |word| word.entry.key())
    }

    /// The role of the word at `index`, if there is one.
    #[inline]
    pub fn role(&self, index: usize) -> Option<Role> {
        self.words.get(index).map(|word| word.entry.role)
    }

    /// A hash of the words in `range`, in which all numbers are alike. Copies of a text have the same.
    pub fn wording(&self, range: Range<usize>, seed: u64) -> u64 {
        let words = self.words[range.start..range.end.min(self.words.len())].iter();
        words
            .filter(|word| word.entry.role != Role::Number)
            .fold(seed, |hash, word| mix(hash, word.entry.key()))
    }
}

/// What is the same wherever a piece of the stream stands.
#[derive(Clone, Copy)]
struct Piece {
    id: WordId,
    case: Case,
    gap: Gap,
}

/// Reads the sentences of one shard.
pub(crate) struct Reader<'a> {
    pub table: &'a Table,
    /// By word.
    pub entries: Vec<Entry>,
    pieces: Vec<Piece>,
}

impl<'a> Reader<'a> {
    pub fn new(table: &'a Table) -> Self {
        let Table { vocabulary, stream, .. } = table;
        let ids: Vec<WordId> = vocabulary.ids().collect();
        let mut entries: Vec<Entry> = ids.par_iter().map(|&id| Entry::of(vocabulary.word(id))).collect();
        for (word, role) in listed_roles() {
            if let Some(entry) = entries.get_mut(vocabulary.id(word).index()) {
                entry.role = role;
            }
        }
        let piece = |piece| {
            let token = stream.piece_token(piece);
            let gap = if token.is_plain() { Gap::default() } else { Gap::of(stream.piece_text(piece).0) };
            Piece { id: token.word(), case: token.case(), gap }
        };
        Self { table, entries, pieces: (0..stream.piece_count() as u32).into_par_iter().map(piece).collect() }
    }

    /// Reads the words of `positions`, up to the first break, into `sentence`.
    pub fn read(&self, positions: Range<u32>, sentence: &mut Sentence) {
        sentence.start = positions.start;
        sentence.words.clear();
        let piece = |position: u32| self.table.stream.piece(position) as usize;
        for position in positions.start.. {
            const AHEAD: u32 = 12;
            prefetch(&self.pieces, piece(position + 2 * AHEAD));
            prefetch(&self.entries, self.pieces[piece(position + AHEAD)].id.index());
            let Piece { id, case, gap } = self.pieces[piece(position)];
            if !id.is_word() || position >= positions.end {
                sentence.end = gap;
                return;
            }
            sentence.words.push(Word { entry: self.entries[id.index()], id, case, gap });
        }
    }

    /// Calls `visit` with each sentence of `document`, which it reads into `sentence`.
    pub fn for_each_sentence(
        &self,
        document: u32,
        sentence: &mut Sentence,
        mut visit: impl FnMut(&Sentence),
    ) {
        let Range { mut start, end } = self.table.documents.range(document);
        while start < end {
            self.read(start..end, sentence);
            start += sentence.words.len() as u32 + 1;
            if !sentence.words.is_empty() {
                visit(sentence);
            }
        }
    }

    /// The documents, in a few ranges for each thread with about as much text in each.
    pub fn parts(&self) -> impl ParallelIterator<Item = Range<u32>> {
        let Table { stream, documents, .. } = self.table;
        let parts = 4 * rayon::current_num_threads() as u64;
        let edge = move |part: u64| match part {
            _ if part == parts => documents.len(),
            _ => documents.at((u64::from(stream.len()) * part / parts) as u32),
        };
        (0..parts as usize)
            .into_par_iter()
            .with_max_len(1)
            .map(move |part| edge(part as u64)..edge(part as u64 + 1))
    }
}

/// The words of a name that someone typed, without their gaps.
pub(super) fn typed_words(name: &str) -> Vec<Word> {
    let word = |word: text::Word| {
        let folded = text::fold(word.text);
        let mut entry = Entry::of(&folded);
        entry.role = listed_roles().find(|listed| listed.0 == folded).map_or(entry.role, |listed| listed.1);
        Word { entry, id: WordId::UNKNOWN, case: Case::of(word.text), gap: Gap::default() }
    };
    text::words(name).map(word).collect()
}
