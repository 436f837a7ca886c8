//! Phrases as bit strings that sort as the phrases do.
//!
//! With `n` its id plus one, a word's code is five bits that give the place of the highest bit of `n`, and
//! then the bits of `n` below that. Ids follow frequency, so 64 bits hold about five words of English.

/// Only so many bits of a phrase or a suffix are ever looked at.
pub(super) const CODE_BITS: u32 = 127;

/// The start of the code of a phrase.
#[derive(Clone, Copy, Default)]
pub(super) struct Code {
    /// From the highest bit down, padded with zeros.
    pub bits: u128,
    /// More than [`CODE_BITS`] if the phrase is cut short.
    pub length: u32,
}

impl Code {
    #[inline(always)]
    pub fn of(words: impl IntoIterator<Item = u32>) -> Self {
        let mut code = Self::default();
        for word in words {
            let (bits, length) = word_code(word);
            code.bits |= (u128::from(bits) << 64) >> code.length;
            code.length += length;
            if code.length > CODE_BITS {
                code.bits &= !1;
                break;
            }
        }
        code
    }

    /// The first 64 bits, which the tree holds.
    #[inline(always)]
    pub fn head(self) -> u64 {
        (self.bits >> 64) as u64
    }

    /// The smallest head that is above the head of every continuation of the phrase.
    #[inline(always)]
    pub fn head_past(self) -> u64 {
        (self.head() | u64::MAX.checked_shr(self.length).unwrap_or(0)).saturating_add(1)
    }
}

/// A word's code, from the highest bit down, and its length.
#[inline(always)]
fn word_code(word: u32) -> (u64, u32) {
    let number = u64::from(word) + 1;
    let place = number.ilog2();
    (u64::from(place) << 59 | (number ^ 1 << place) << (59 - place), 5 + place)
}

/// How many bits the codes of two suffixes share, up to [`CODE_BITS`]. They start with the words `common`
/// and go on with `next`, which are equal only if both documents end there.
#[inline(always)]
pub(super) fn shared_bits(common: &[u32], next: (u32, u32)) -> u32 {
    let mut bits = (word_code(next.0).0 ^ word_code(next.1).0).leading_zeros();
    if next.0 == next.1 {
        return CODE_BITS;
    }
    for &word in common {
        bits += word_code(word).1;
        if bits >= CODE_BITS {
            return CODE_BITS;
        }
    }
    bits
}
