//! A shard's text with its final ids, from which the shard and its table are written.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::documents::DocumentsBuilder;
use super::{Stream, Token, Vocabulary, WordId, WordText};
use crate::Result;
use crate::index::storage::{Scratch, SectionWriter, StringsBuilder, prefetch};

pub(in crate::index) struct Numbered {
    stream: Vec<u32>,
    pieces: StringsBuilder,
    tokens: Vec<Token>,
    words: StringsBuilder,
    word_counts: Vec<u32>,
    documents: DocumentsBuilder,
}

impl Numbered {
    /// Renumbers, by frequency, pieces and words that are numbered as they came.
    pub(super) fn new(
        mut stream: Vec<u32>,
        pieces: StringsBuilder,
        tokens: &[Token],
        words: StringsBuilder,
        documents: DocumentsBuilder,
    ) -> Self {
        let mut piece_counts = vec![0u32; tokens.len()];
        stream.iter().for_each(|&piece| piece_counts[piece as usize] += 1);
        let mut word_counts = vec![0u32; words.len()];
        tokens
            .iter()
            .zip(&piece_counts)
            .for_each(|(token, count)| word_counts[token.word().index()] += count);
        let word_order = by_frequency(&word_counts, 2);
        let word_ids = inverse(&word_order);
        let word_of = |piece: u32| WordId(word_ids[tokens[piece as usize].word().index()]);

        // The bare end stays piece 0, which positions outside the stream read as.
        let piece_order = by_frequency(&piece_counts, 1);
        let piece_ids = inverse(&piece_order);
        let token = |&piece: &u32| {
            Token::new(word_of(piece), tokens[piece as usize].case(), tokens[piece as usize].is_plain())
        };
        let (pieces, ()) = rayon::join(
            || pieces.select(&piece_order),
            || stream.par_iter_mut().for_each(|piece| *piece = piece_ids[*piece as usize]),
        );
        Self {
            stream,
            pieces,
            tokens: piece_order.par_iter().map(token).collect(),
            words: words.select(&word_order),
            word_counts: word_order.iter().map(|&word| word_counts[word as usize]).collect(),
            documents,
        }
    }

    #[inline(always)]
    fn word_of(&self, piece: u32) -> u32 {
        self.tokens[piece as usize].word().0
    }

    /// Writes the text and the documents.
    pub fn write(&self, file: &mut SectionWriter) -> Result<()> {
        self.documents.write(file)?;
        Vocabulary::write(file, &self.words)?;
        Stream::write(file, &self.stream, &self.pieces, &self.tokens)
    }

    pub fn word_text(&self) -> WordText<'_> {
        let mut text = Scratch::new(self.stream.len());
        text.iter_mut().zip(&self.stream).for_each(|(word, &piece)| *word = self.word_of(piece));
        WordText {
            text,
            words: self.words.iter().collect(),
            tokens: &self.tokens,
            documents: self.documents.locator(),
        }
    }

    /// Each document's host, in order.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.documents.sites()
    }

    /// Sorts the positions by their symbol.
    pub fn invert(&self) -> Inverted<'_> {
        const AHEAD: usize = 16;
        let mut ends: Vec<u32> = self
            .word_counts
            .iter()
            .scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count)))
            .collect();
        let mut scratch = Scratch::new(self.stream.len());
        let positions = &mut *scratch;
        for (position, &piece) in self.stream.iter().enumerate() {
            let later = |by: usize| self.stream.get(position + by).copied().unwrap_or(0);
            prefetch(&self.tokens, later(3 * AHEAD) as usize);
            prefetch(&ends, self.word_of(later(2 * AHEAD)) as usize);
            prefetch(positions, ends[self.word_of(later(AHEAD)) as usize] as usize);
            let end = &mut ends[self.word_of(piece) as usize];
            positions[*end as usize] = position as u32;
            *end += 1;
        }
        Inverted { text: self, ends, positions: scratch }
    }
}

/// Where each word, and the break, occurs.
pub(in crate::index) struct Inverted<'a> {
    text: &'a Numbered,
    /// Where each symbol's positions end.
    ends: Vec<u32>,
    positions: Scratch<u32>,
}

impl Inverted<'_> {
    /// The symbols that occur, each with its id.
    pub fn symbols(&self) -> impl Iterator<Item = (&str, WordId)> {
        let ids =
            (WordId::BREAK.0..self.ends.len() as u32).filter(|&id| self.text.word_counts[id as usize] > 0);
        ids.map(|id| (self.text.words.get(id), WordId(id)))
    }

    /// How many words and breaks there are.
    pub fn occurrences(&self) -> u64 {
        (self.positions.len() - self.ends[0] as usize) as u64
    }

    /// Starts to load what [`Self::for_each_document`] reads first.
    pub fn prefetch(&self, symbol: WordId) {
        prefetch(&self.positions, self.ends[symbol.index() - 1] as usize);
    }

    /// Calls `visit` with each document that has `symbol`, in order, and with the distance of each
    /// occurrence from the one before it, or from the document's start.
    pub fn for_each_document(&self, symbol: WordId, gaps: &mut Vec<u32>, mut visit: impl FnMut(u32, &[u32])) {
        let documents = self.text.documents.locator();
        let mut positions =
            &self.positions[self.ends[symbol.index() - 1] as usize..self.ends[symbol.index()] as usize];
        while let Some(&first) = positions.first() {
            let document = documents.document_at(first);
            let Range { start: mut previous, end } = documents.range(document);
            let inside = positions.iter().take_while(|&&position| position < end);
            gaps.clear();
            gaps.extend(inside.map(|&position| position - std::mem::replace(&mut previous, position)));
            visit(document, gaps);
            positions = &positions[gaps.len()..];
        }
    }
}

/// The indices of `counts`, from the commonest down. The first `fixed` stay in place.
fn by_frequency(counts: &[u32], fixed: usize) -> Vec<u32> {
    let mut order: Vec<(Reverse<u32>, u32)> = counts.iter().copied().map(Reverse).zip(0..).collect();
    order[fixed..].par_sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}

/// Where each number stands in `order`.
fn inverse(order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&number, place)| places[number as usize] = place);
    places
}
