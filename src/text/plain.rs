//! A short cut through the tokeniser for most phrases: short ASCII ones with no break and no `++` or `#`.

use std::ops::Range;

use wide::i8x16;

use super::words::alphanumeric;

/// A plain phrase has fewer bytes than this, and so many must be readable from its start.
pub const PLAIN_BYTES: usize = 64;

/// Where the [`super::words`] of the first `length` bytes of `padded` are, if they are plain. Each word is then
/// ASCII, and there is no break between any two.
#[inline(always)]
pub fn plain_words(padded: &[u8], length: usize) -> Option<impl Iterator<Item = Range<usize>>> {
    let (sixteens, _) = padded.get(..PLAIN_BYTES).filter(|_| length < PLAIN_BYTES)?.as_chunks::<16>();
    let (mut in_words, mut special) = (0u64, 0u64);
    for (index, &sixteen) in sixteens.iter().enumerate() {
        // Below a space are the line breaks and, read as signed, all that is not ASCII.
        let bytes: i8x16 = bytemuck::cast(sixteen);
        let splat = |byte: u8| i8x16::splat(byte as i8);
        let odd =
            b".!?#+".iter().fold(bytes.simd_lt(splat(b' ')), |odd, &byte| odd | bytes.simd_eq(splat(byte)));
        in_words |= u64::from(alphanumeric(sixteen)) << (16 * index);
        special |= u64::from(odd.to_bitmask()) << (16 * index);
    }
    let wanted = (1 << length) - 1;
    let in_words = in_words & wanted;
    let (mut starts, mut ends) = (in_words & !(in_words << 1), !in_words & in_words << 1);
    (special & wanted == 0).then_some(std::iter::from_fn(move || {
        let word = (starts != 0).then(|| starts.trailing_zeros() as usize..ends.trailing_zeros() as usize)?;
        (starts, ends) = (starts & (starts - 1), ends & (ends - 1));
        Some(word)
    }))
}
