//! A shard's text, symbol by symbol.
//!
//! Each position holds a *piece*: a word as it is written, with the gap before it. The piece of a break
//! holds what ends the sentence, and the piece of a document's end holds its last gap. So the pieces of
//! a document, joined, are its text to the byte.

use std::collections::VecDeque;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{WordId, section};
use crate::Result;
use crate::index::storage::{
    Array, Kind, SectionFile, SectionWriter, Skewed, Strings, StringsBuilder, prefetch,
};
use crate::text::{self, Case};

const STREAM: Kind = section("stream");
const PIECES: Kind = section("pieces");
const TOKENS: Kind = section("pieces.tokens");

/// What can be known about a position without looking at its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Token(u32);

impl Token {
    pub(super) fn new(word: WordId, case: Case, plain: bool) -> Self {
        Self(word.0 << 3 | (case as u32) << 1 | u32::from(plain))
    }

    /// The word, break or end.
    #[inline(always)]
    pub fn word(self) -> WordId {
        WordId(self.0 >> 3)
    }

    /// How the word is capitalised here.
    #[inline]
    pub fn case(self) -> Case {
        [Case::Lower, Case::Title, Case::Upper, Case::Mixed][(self.0 >> 1 & 3) as usize]
    }

    /// Whether the gap before the word is one space. Otherwise see [`Stream::gap`].
    #[inline]
    pub fn is_plain(self) -> bool {
        self.0 & 1 == 1
    }
}

/// The text of a shard's documents, one after the other. Every position outside it is a [`WordId::END`].
pub struct Stream {
    /// Commoner pieces have smaller ids.
    pub(in crate::index) stream: Skewed,
    pub(in crate::index) tokens: Array<Token>,
    pieces: Strings,
}

impl Stream {
    pub(super) fn write(
        file: &mut SectionWriter,
        stream: &[u32],
        pieces: &StringsBuilder,
        tokens: &[Token],
    ) -> Result<()> {
        pieces.write(file, PIECES)?;
        file.put(TOKENS, tokens)?;
        Skewed::write(file, STREAM, stream, tokens.len())
    }

    pub(in crate::index) fn open(file: &SectionFile) -> Result<Self> {
        Ok(Self {
            stream: Skewed::open(file, STREAM)?,
            tokens: file.array(TOKENS)?,
            pieces: Strings::open(file, PIECES)?,
        })
    }

    /// The number of positions: words, breaks and ends.
    pub fn len(&self) -> u32 {
        self.stream.len()
    }

    /// The number of distinct pieces.
    pub fn piece_count(&self) -> usize {
        self.tokens.len()
    }

    /// The id of the piece at `position`, for tables with a row for each. Two positions have the same id if they have the same gap and spelling.
    #[inline(always)]
    pub fn piece(&self, position: u32) -> u32 {
        self.stream.get(position)
    }

    /// What stands at `position`.
    #[inline(always)]
    pub fn token(&self, position: u32) -> Token {
        self.piece_token(self.piece(position))
    }

    /// What stands wherever `piece` does.
    #[inline(always)]
    pub fn piece_token(&self, piece: u32) -> Token {
        self.tokens.get(piece as usize).copied().unwrap_or(Token(0))
    }

    /// The gap and the spelling of `piece`.
    #[inline]
    pub fn piece_text(&self, piece: u32) -> (&str, &str) {
        let text = self.pieces.get(piece);
        if !self.piece_token(piece).word().is_word() {
            // The first character only tells breaks and ends apart.
            return (text.get(1..).unwrap_or_default(), "");
        }
        text.split_at(text.find(text::is_word_char).unwrap_or(0))
    }

    /// The word at `position`.
    #[inline(always)]
    pub fn word(&self, position: u32) -> WordId {
        self.token(position).word()
    }

    /// The spaces and punctuation before the word at `position`, or those that a break or an end holds.
    pub fn gap(&self, position: u32) -> &str {
        self.piece_text(self.piece(position)).0
    }

    /// The word at `position` as it is written.
    pub fn spelling(&self, position: u32) -> &str {
        self.piece_text(self.piece(position)).1
    }

    /// The page's own text, from the word at the start of `range` to the end of its last symbol.
    pub fn text(&self, range: Range<u32>) -> String {
        let mut text = self.text_with_gap(range.clone());
        text.drain(..self.gap(range.start).len().min(text.len()));
        text
    }

    /// [`Self::text`], with the gap before its first word.
    pub fn text_with_gap(&self, range: Range<u32>) -> String {
        let range = range.start..range.end.min(self.len());
        let mut text = Vec::with_capacity(range.len() * 8 + 16);
        for piece in range.map(|position| self.piece(position)) {
            let tag = usize::from(!self.piece_token(piece).word().is_word());
            text.extend_from_slice(self.pieces.bytes(piece).get(tag..).unwrap_or_default());
        }
        String::from_utf8(text).unwrap_or_default()
    }

    /// The words of the sentence around `range`, but no more than `reach` on either side of it.
    pub fn sentence(&self, range: Range<u32>, reach: u32) -> Range<u32> {
        let is_word = |position: &u32| self.word(*position).is_word();
        let before = (range.start.saturating_sub(reach)..range.start).rev().take_while(is_word).count();
        let after = (range.end..range.end.saturating_add(reach)).take_while(is_word).count();
        range.start - before as u32..range.end + after as u32
    }

    /// The text of [`Self::sentence`], with its opening and closing punctuation. It is on one line.
    pub fn sentence_text(&self, range: Range<u32>, reach: u32) -> String {
        let words = self.sentence(range, reach);
        let mut text = String::new();
        if !self.word(words.start.wrapping_sub(1)).is_word() {
            text.extend(self.gap(words.start).rsplit(char::is_whitespace).next());
        }
        text += &self.text(words.clone());
        if !self.word(words.end).is_word() {
            text.extend(self.gap(words.end).lines().next().map(str::trim_end));
        }
        text
    }

    /// Whether `phrase` starts at `position`.
    #[inline(always)]
    pub fn matches(&self, position: u32, phrase: &[WordId]) -> bool {
        (0..).zip(phrase).all(|(offset, &wanted)| self.word(position.wrapping_add(offset)) == wanted)
    }

    /// Loads the text of a few short `ranges` into the cache, each step for all of them together.
    pub fn load_text(&self, ranges: impl Iterator<Item = Range<u32>> + Clone) {
        ranges.clone().for_each(|range| self.stream.prefetch(range.start, range.len() as u32));
        ranges.clone().flatten().for_each(|position| self.stream.prefetch_item(position));
        let pieces: Vec<u32> = ranges.flatten().map(|position| self.piece(position)).collect();
        for &piece in &pieces {
            prefetch(&self.tokens, piece as usize);
            self.pieces.prefetch_bounds(piece);
        }
        pieces.into_iter().for_each(|piece| self.pieces.prefetch(piece));
    }

    /// The same `positions`. The text around the next few is loaded ahead, so reading it is cheap.
    pub fn read_ahead(&self, positions: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u32> {
        const BURST: usize = 32;
        let (mut positions, mut loading) = (positions.into_iter().fuse(), VecDeque::new());
        std::iter::from_fn(move || {
            if loading.len() <= BURST {
                for position in positions.by_ref().take(BURST) {
                    self.stream.prefetch(position.saturating_sub(3), 8);
                    loading.push_back(position);
                }
            }
            loading.pop_front()
        })
    }
}
