//! Turns documents into a stream of pieces.

use super::documents::DocumentsBuilder;
use super::{Numbered, Stored, Token, WordId};
use crate::index::storage::lookup::{Interner, Key};
use crate::text::{self, BREAK, Case};

/// The pieces of ends and breaks start with these, to tell them apart. Having no word, they equal no other piece.
const END_TAG: &str = "$";
const BREAK_TAG: &str = ".";

/// Pieces wait in groups of this size while their slots are loaded.
const GROUP: usize = 64;

/// A shard's text, while documents are added to it.
pub(in crate::index) struct Intake {
    /// Pieces and words are numbered as they come, and renumbered by frequency at the end.
    stream: Vec<u32>,
    pieces: Interner,
    tokens: Vec<Token>,
    words: Interner,
    documents: DocumentsBuilder,
    /// Room to spell out the piece of a break or an end.
    boundary: String,
}

/// What [`Intake::add`] made of a document.
pub(in crate::index) struct Added {
    pub words: u64,
    pub hash: u64,
}

/// A word with the gap before it, waiting to be looked up.
struct Waiting<'a> {
    key: Key,
    piece: &'a str,
    word: &'a str,
}

impl Intake {
    pub fn new() -> Self {
        let mut intake = Self {
            stream: Vec::new(),
            pieces: Interner::default(),
            tokens: Vec::new(),
            words: Interner::default(),
            documents: DocumentsBuilder::default(),
            boundary: String::new(),
        };
        for reserved in ["", BREAK] {
            intake.words.intern(Key::of(reserved), reserved);
        }
        intake.push_boundary(WordId::END, "");
        intake
    }

    /// The one pass of the tokeniser over a document.
    pub fn add(&mut self, stored: &Stored, site: &str) -> Added {
        let text = stored.document.text.as_str();

        let mut waiting = Vec::with_capacity(GROUP);
        let (mut words, mut start, mut previous) = (0, 0, None);
        for word in text::words(text) {
            if let Some(length) = previous.and_then(|before| text::break_in(before, word.gap, word.text)) {
                self.push_words(&mut waiting);
                self.push_boundary(WordId::BREAK, &word.gap[..length]);

                start += length;
            } else if waiting.len() == GROUP {
                self.push_words(&mut waiting);
            }
            let piece = &text[start..word.end()];
            let key = Key::within(text, start..word.end());
            self.pieces.prefetch(key);
            waiting.push(Waiting { key, piece, word: word.text });
            (words, start, previous) = (words + 1, word.end(), Some(word.text));
        }
        self.push_words(&mut waiting);
        self.push_boundary(WordId::END, &text[start..]);

        let end = u32::try_from(self.stream.len() - 1).expect("a shard is closed long before 2³² symbols");
        let hash = self.documents.push(stored, site, words, end);
        Added { words, hash }
    }

    fn push_words(&mut self, waiting: &mut Vec<Waiting>) {
        for Waiting { key, piece, word } in waiting.drain(..) {
            let id = self.pieces.intern(key, piece);
            if id as usize == self.tokens.len() {
                let folded = text::fold(word);
                let plain = piece.strip_prefix(' ') == Some(word);
                self.tokens.push(Token::new(
                    WordId(self.words.intern(Key::of(&folded), &folded)),
                    Case::of(word),
                    plain,
                ));
            }
            self.stream.push(id);
        }
    }

    fn push_boundary(&mut self, kind: WordId, gap: &str) {
        self.boundary.clear();
        self.boundary.extend([if kind == WordId::END { END_TAG } else { BREAK_TAG }, gap]);
        let id = self.pieces.intern(Key::of(&self.boundary), &self.boundary);
        if id as usize == self.tokens.len() {
            self.tokens.push(Token::new(kind, Case::Lower, false));
        }
        self.stream.push(id);
    }

    /// The length of all the strings that it holds.
    pub fn string_bytes(&self) -> usize {
        self.pieces.strings().bytes() + self.words.strings().bytes() + self.documents.string_bytes()
    }

    /// A bound on the memory that it holds now.
    pub fn memory(&self) -> usize {
        let entries = self.tokens.len() + self.words.strings().len() + self.documents.locator().documents();
        size_of_val(&self.stream[..]) + entries * 96 + self.string_bytes() * 3
    }

    /// How many words, breaks and ends it has.
    pub fn symbols(&self) -> usize {
        self.stream.len()
    }

    pub fn finish(self) -> Numbered {
        Numbered::new(
            self.stream,
            self.pieces.into_strings(),
            &self.tokens,
            self.words.into_strings(),
            self.documents,
        )
    }
}
