//! Turns documents into a stream of pieces, and then writes the table.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::documents::DocumentsBuilder;
use super::lookup::{Interner, Key};
use super::{Stream, Token, Vocabulary, WordId, sort};
use crate::Result;
use crate::crawl::Document;
use crate::index::storage::{Scratch, SectionWriter};
use crate::text::{self, BREAK, Case};

/// The pieces of ends and breaks start with these, to tell them apart. Having no word, they equal no other piece.
const END_TAG: &str = "$";
const BREAK_TAG: &str = ".";

/// Pieces wait in groups of this size while their slots are loaded.
const GROUP: usize = 64;

/// A phrase table, while documents are added to it.
pub(in crate::index) struct Intake {
    /// Pieces and words are numbered as they come, and renumbered by frequency at the end.
    stream: Vec<u32>,
    pieces: Interner,
    tokens: Vec<Token>,
    words: Interner,
    documents: DocumentsBuilder,
}

/// What [`Intake::add`] made of a document.
pub(in crate::index) struct Added {
    /// Its folded words and its breaks, each followed by a space.
    pub symbols: String,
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
        };
        for reserved in ["", BREAK] {
            intake.words.intern(Key::of(reserved), reserved);
        }
        intake.push_boundary(WordId::END, "");
        intake
    }

    /// The one pass of the tokeniser over a document.
    pub fn add(&mut self, document: &Document, site: &str, source: &str) -> Added {
        let text = document.text.as_str();
        let mut symbols = String::with_capacity(text.len() + 1);
        let mut waiting = Vec::with_capacity(GROUP);
        let (mut words, mut start, mut previous) = (0, 0, None);
        for word in text::words(text) {
            if let Some(length) = previous.and_then(|before| text::break_in(before, word.gap, word.text)) {
                self.push_words(&mut waiting, &mut symbols);
                self.push_boundary(WordId::BREAK, &word.gap[..length]);
                symbols.extend([BREAK, " "]);
                start += length;
            } else if waiting.len() == GROUP {
                self.push_words(&mut waiting, &mut symbols);
            }
            let piece = &text[start..word.end()];
            let key = Key::of(piece);
            self.pieces.prefetch(key);
            waiting.push(Waiting { key, piece, word: word.text });
            (words, start, previous) = (words + 1, word.end(), Some(word.text));
        }
        self.push_words(&mut waiting, &mut symbols);
        self.push_boundary(WordId::END, &text[start..]);
        symbols.make_ascii_lowercase();
        let hash = self.documents.push(document, site, source, words, self.stream.len() as u32 - 1);
        Added { symbols, words, hash }
    }

    fn push_words(&mut self, waiting: &mut Vec<Waiting>, symbols: &mut String) {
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
            // An ASCII word is folded with the rest of the document, which saves looking it up.
            symbols.push_str(if word.is_ascii() {
                word
            } else {
                self.words.strings().get(self.tokens[id as usize].word().0)
            });
            symbols.push(' ');
        }
    }

    fn push_boundary(&mut self, kind: WordId, gap: &str) {
        let piece = [if kind == WordId::END { END_TAG } else { BREAK_TAG }, gap].concat();
        let id = self.pieces.intern(Key::of(&piece), &piece);
        if id as usize == self.tokens.len() {
            self.tokens.push(Token::new(kind, Case::Lower, false));
        }
        self.stream.push(id);
    }

    /// The length of all the strings that the table holds.
    pub fn string_bytes(&self) -> usize {
        self.pieces.strings().bytes() + self.words.strings().bytes() + self.documents.string_bytes()
    }

    /// A bound on the memory that the table takes from now until it is written.
    pub fn peak_memory(&self) -> usize {
        let entries = self.tokens.len() + self.words.strings().len() + self.documents.locator().documents();
        self.stream.len() * sort::BYTES_PER_SYMBOL + entries * 64 + self.string_bytes() * 2
    }

    pub fn write(self, file: &mut SectionWriter) -> Result<()> {
        let Self { mut stream, pieces, tokens, words, documents } = self;
        let mut piece_counts = vec![0u32; tokens.len()];
        stream.iter().for_each(|&piece| piece_counts[piece as usize] += 1);
        let mut word_counts = vec![0u32; words.strings().len()];
        tokens
            .iter()
            .zip(&piece_counts)
            .for_each(|(token, count)| word_counts[token.word().index()] += count);
        // The bare end keeps piece 0, which is what a position outside the stream reads as.
        let (piece_order, piece_ids) = by_frequency(&piece_counts, 1);
        let (word_order, word_ids) = by_frequency(&word_counts, 2);

        let renumbered = |&piece: &u32| {
            let token = tokens[piece as usize];
            Token::new(WordId(word_ids[token.word().index()]), token.case(), token.is_plain())
        };
        let tokens: Vec<Token> = piece_order.iter().map(renumbered).collect();
        stream.par_iter_mut().for_each(|piece| *piece = piece_ids[*piece as usize]);
        documents.write(file)?;
        Vocabulary::write(file, &words.into_strings().select(&word_order))?;
        Stream::write(file, &stream, &pieces.into_strings().select(&piece_order), &tokens)?;

        let mut text = Scratch::new(stream.len());
        text.par_iter_mut().zip(stream).for_each(|(word, piece)| *word = tokens[piece as usize].word().0);
        drop((tokens, piece_order, piece_ids, piece_counts));
        sort::write_suffixes(file, text, documents.locator())
    }
}

/// The old ids from the commonest down, and the new id of each old one. The first `fixed` stay in place.
fn by_frequency(counts: &[u32], fixed: usize) -> (Vec<u32>, Vec<u32>) {
    let mut order: Vec<(Reverse<u32>, u32)> = counts.iter().copied().map(Reverse).zip(0..).collect();
    order[fixed..].par_sort_unstable();
    let mut new_ids = vec![0; counts.len()];
    order.iter().zip(0..).for_each(|(&(_, old), new)| new_ids[old as usize] = new);
    (order.into_iter().map(|(_, old)| old).collect(), new_ids)
}
