//! A shard's text as sentences, with what is needed to find names in them.

use std::ops::Range;

use rayon::prelude::*;

use super::words::{Lexeme, Role, mix, word_key};
use crate::index::{DocumentId, DocumentIds, Shard, Stream, WordId, prefetch};
use crate::text::{self, Case};

/// The chief punctuation of a gap, brackets and double quotes apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mark {
    #[default]
    Space,
    Hyphen,
    /// With no space beside it: "O'Neill".
    Apostrophe,
    Stop,
    Ampersand,
    Comma,
    Semicolon,
    Colon,
    Dash,
    /// A single quotation mark, or the apostrophe of "Rogers' hat".
    Quote,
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
            Some('\'' | '’') if gap.chars().count() == 1 => Mark::Apostrophe,
            Some('\'' | '’' | '‘') => Mark::Quote,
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

    /// Whether the words on its two sides are written as one: "Oslo's", "Oslo-based".
    #[inline]
    pub fn glues(self) -> bool {
        self.is(Mark::Hyphen) || self.is(Mark::Apostrophe)
    }
}

/// A word in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub lexeme: Lexeme,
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

    /// Whether it is written as the words of a proper name are.
    #[inline]
    pub fn stands_out(&self) -> bool {
        self.has_capital() || self.lexeme.role == Role::Numbered
    }

    /// Whether it is `word`, which is given in small letters.
    #[inline]
    pub fn is(&self, word: &str) -> bool {
        self.lexeme.key() == word_key(word)
    }

    /// Whether it is the "s" of a possessive.
    #[inline]
    pub fn is_possessive(&self) -> bool {
        self.gap.mark == Mark::Apostrophe && self.is("s")
    }
}

/// The words between two breaks.
#[derive(Debug, Default)]
pub(crate) struct Sentence {
    /// The position of the first word.
    pub start: u32,
    pub words: Vec<Word>,
    /// Whether it is only a part, and other words stand before its first.
    pub is_continued: bool,
    /// What stands after the last word.
    end: Gap,
}

impl Sentence {
    /// What stands before the word at `index`, or after the last.
    #[inline]
    pub fn gap(&self, index: usize) -> Gap {
        self.words.get(index).map_or(self.end, |word| word.gap)
    }

    /// Whether the word at `index` is one of `words`, which are given in small letters.
    #[inline]
    pub fn is_any(&self, index: usize, words: &[&str]) -> bool {
        self.words.get(index).is_some_and(|own| words.iter().any(|word| own.is(word)))
    }

    /// The positions of `words` in the shard.
    pub fn positions(&self, words: &Range<usize>) -> Range<u32> {
        self.start + words.start as u32..self.start + words.end as u32
    }

    /// The role of the word at `index`, if there is one.
    #[inline]
    pub fn role(&self, index: usize) -> Option<Role> {
        self.words.get(index).map(|word| word.lexeme.role)
    }

    /// A hash of the words in `range`, in which all numbers are alike. Copies of a text have the same.
    pub fn wording(&self, range: Range<usize>, seed: u64) -> u64 {
        let words = self.words[range.start..range.end.min(self.words.len())].iter();
        words
            .filter(|word| word.lexeme.role != Role::Number)
            .fold(seed, |hash, word| mix(hash, word.lexeme.key()))
    }
}

/// What is the same wherever a piece of the stream stands.
#[derive(Clone, Copy)]
struct Piece {
    id: WordId,
    case: Case,
    gap: Gap,
}

impl Piece {
    fn of(stream: &Stream, piece: u32) -> Self {
        let token = stream.piece_token(piece);
        let gap = if token.is_plain() { Gap::default() } else { Gap::of(stream.piece_text(piece).0) };
        Self { id: token.word(), case: token.case(), gap }
    }
}

/// Reads the sentences of one shard.
pub(crate) struct Reader<'a> {
    pub shard: &'a Shard,
    /// By word and by piece. They are empty if so little is to be read that they are not worth making.
    lexemes: Vec<Lexeme>,
    pieces: Vec<Piece>,
}

impl<'a> Reader<'a> {
    /// For reading about so many `words`. That bears on speed alone.
    pub fn new(shard: &'a Shard, words: u64) -> Self {
        let Shard { vocabulary, stream, .. } = shard;
        if words < vocabulary.len() as u64 {
            return Self { shard, lexemes: Vec::new(), pieces: Vec::new() };
        }
        let ids: Vec<WordId> = vocabulary.ids().collect();
        Self {
            shard,
            lexemes: ids.par_iter().map(|&id| Lexeme::of(vocabulary.word(id))).collect(),
            pieces: (0..stream.piece_count() as u32)
                .into_par_iter()
                .map(|at| Piece::of(stream, at))
                .collect(),
        }
    }

    /// For reading the whole shard.
    pub fn of_all(shard: &'a Shard) -> Self {
        Self::new(shard, u64::MAX)
    }

    /// The lexeme of each word of the shard, for a reader [of all](Self::of_all) of it.
    pub fn lexemes(&self) -> &[Lexeme] {
        &self.lexemes
    }

    #[inline(always)]
    fn piece(&self, position: u32) -> Piece {
        let piece = self.shard.stream.piece(position);
        self.pieces.get(piece as usize).copied().unwrap_or_else(|| Piece::of(&self.shard.stream, piece))
    }

    /// What stands at `position`. A break or the end of a document has only its gap.
    #[inline(always)]
    pub fn word(&self, position: u32) -> Word {
        let Piece { id, case, gap } = self.piece(position);
        let known = self.lexemes.get(id.index()).copied();
        Word { lexeme: known.unwrap_or_else(|| Lexeme::of(self.shard.vocabulary.word(id))), id, case, gap }
    }

    /// Reads the words of `positions`, up to the first break, into `sentence`.
    pub fn read(&self, positions: Range<u32>, sentence: &mut Sentence) {
        const AHEAD: u32 = 12;
        let stream = &self.shard.stream;
        sentence.start = positions.start;
        sentence.is_continued = stream.word(positions.start.wrapping_sub(1)).is_word();
        sentence.words.clear();
        for position in positions.start.. {
            if !self.pieces.is_empty() {
                prefetch(&self.pieces, stream.piece(position + 2 * AHEAD) as usize);
                prefetch(&self.lexemes, self.piece(position + AHEAD).id.index());
            }
            let word = self.word(position);
            if !word.id.is_word() || position >= positions.end {
                sentence.end = word.gap;
                return;
            }
            sentence.words.push(word);
        }
    }

    /// Calls `visit` with each sentence of `document`, which it reads into `sentence`.
    pub fn for_each_sentence(
        &self,
        document: DocumentId,
        sentence: &mut Sentence,
        mut visit: impl FnMut(&Sentence),
    ) {
        let Range { mut start, end } = self.shard.documents.range(document);
        while start < end {
            self.read(start..end, sentence);
            start += sentence.words.len() as u32 + 1;
            if !sentence.words.is_empty() {
                visit(sentence);
            }
        }
    }

    /// The documents, in a few ranges for each thread with about as much text in each.
    pub fn parts(&self) -> impl ParallelIterator<Item = DocumentIds> {
        let Shard { stream, documents, .. } = self.shard;
        let parts = 4 * rayon::current_num_threads() as u64;
        let edge = move |part: usize| (u64::from(stream.len()) * part as u64 / parts) as u32;
        (0..parts as usize)
            .into_par_iter()
            .with_max_len(1)
            .map(move |part| documents.ending_in(edge(part)..edge(part + 1)))
    }
}

/// The words of a name that is given as text.
pub(crate) fn typed_words(name: &str) -> Vec<Word> {
    let word = |word: text::Word| Word {
        lexeme: Lexeme::of(&text::fold(word.text)),
        id: WordId::UNKNOWN,
        case: Case::of(word.text),
        gap: Gap::of(word.gap),
    };
    text::words(name).map(word).collect()
}
