//! Words and phrases as bit strings that sort as they do.
//!
//! A table gives its words an alphabetic prefix code: the codes are in the order of the words' bytes, and commoner
//! words have shorter ones. So 64 bits hold about five words of English, and all tables agree on the order of phrases.

use bytemuck::{Pod, Zeroable};

use crate::index::storage::WINDOW;

/// Suffixes are sorted across shards by so many words. Those that tie are in the order of their shards, and only
/// then of their further words. So merging never compares a long repeat.
pub(super) const KEY_WORDS: usize = WINDOW;
/// Only so many bits of a phrase or a suffix are ever looked at.
pub(super) const CODE_BITS: u32 = 127;
/// No word has a longer code.
pub(super) const WORD_BITS: u32 = 30;

/// The first words of a suffix.
pub(super) type Key = [WordCode; KEY_WORDS];

/// The first of `words`, which are not none, and then ends. It takes no branch.
#[inline(always)]
pub(super) fn key_of(words: &[WordCode]) -> Key {
    let last = words.len() - 1;
    std::array::from_fn(|index| WordCode(words[index.min(last)].0 & u32::from(index <= last).wrapping_neg()))
}

/// `key` with ends after its first end.
#[inline(always)]
pub(super) fn up_to_end(mut key: Key) -> Key {
    let mut is_inside = true;
    for word in &mut key {
        is_inside &= *word != WordCode::END;
        word.0 &= u32::from(is_inside).wrapping_neg();
    }
    key
}

/// A word, as one table knows it: its code from the highest bit down, then a one, then zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct WordCode(pub(super) u32);

impl WordCode {
    /// Stands after each document, and everywhere outside the text. Its code is zeros without end.
    pub const END: Self = Self(0);
    /// Any word that the table lacks. It equals no word of the text.
    pub const UNKNOWN: Self = Self(u32::MAX);

    /// The word whose code is the lowest `length` bits of `bits`.
    pub(super) fn new(bits: u32, length: u32) -> Self {
        debug_assert!(length <= WORD_BITS);
        Self((bits << 1 | 1) << (31 - length))
    }

    /// The length of the code; none for the end.
    #[inline(always)]
    pub(super) fn length(self) -> u32 {
        31u32.saturating_sub(self.0.trailing_zeros())
    }
}

/// The start of the code of a phrase: that of its first [`KEY_WORDS`] words.
#[derive(Clone, Copy, Default)]
pub(super) struct Code {
    /// From the highest bit down, padded with zeros.
    pub bits: u128,
    /// More than [`CODE_BITS`] if those words are cut short.
    pub length: u32,
}

impl Code {
    /// `key` has nothing after an end.
    #[inline(always)]
    pub fn of(key: &Key) -> Self {
        let mut code = Self::default();
        for &[first, second] in key.as_chunks::<2>().0 {
            let bits = |word: WordCode| u64::from(word.0 & word.0.wrapping_sub(1)) << 32;
            let both = bits(first) | bits(second) >> first.length();
            code.bits |= (u128::from(both) << 64) >> code.length.min(CODE_BITS);
            code.length += first.length() + second.length();
        }
        code.bits &= !1;
        code
    }

    /// The first 64 bits, which the tree holds.
    #[inline(always)]
    pub fn head(self) -> u64 {
        (self.bits >> 64) as u64
    }

    /// The smallest head that is above the head of every continuation of the phrase. No word's code is all ones, so only
    /// damage leaves none.
    #[inline(always)]
    pub fn head_past(self) -> u64 {
        (self.head() | u64::MAX.checked_shr(self.length).unwrap_or(0)).saturating_add(1)
    }
}

/// How many bits the codes of two suffixes share, up to [`CODE_BITS`], which stands for all. They start with `shared`
/// words of `one` and go on with `next`, which are equal only if both documents end there.
#[inline(always)]
pub(super) fn shared_bits(one: &Key, shared: usize, next: (WordCode, WordCode)) -> u8 {
    let length = |index: usize| if index < shared { one[index].length() } else { 0 };
    let bits = (0..KEY_WORDS).map(length).sum::<u32>() + (next.0.0 ^ next.1.0).leading_zeros();
    if (shared >= KEY_WORDS) | (next.0 == next.1) { CODE_BITS as u8 } else { bits.min(CODE_BITS) as u8 }
}
