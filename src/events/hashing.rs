//! Features are known by their hashes. Saved weights depend on these functions.

/// The hash of a word or any other text.
pub(super) fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// The feature of the given kind that has these values.
#[inline]
pub(super) fn feature(kind: u64, values: &[u64]) -> u32 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |state: u64, &value: &u64| (state.rotate_left(29) ^ value).wrapping_mul(ODD);
    (values.iter().fold((kind + 1).wrapping_mul(ODD), mix) >> 32) as u32
}

/// The hash of the last `letters` characters of `word`.
pub(super) fn suffix(word: &str, letters: usize) -> u64 {
    hash(&word[word.char_indices().nth_back(letters - 1).map_or(0, |(offset, _)| offset)..])
}
