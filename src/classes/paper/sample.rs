//! Samples that depend on content alone: the items with the least hashes.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::query::merge_sorted;

/// Where `text` stands in a shuffle.
pub(super) fn shuffled(text: &str, random_seed: u64) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), random_seed)
}

/// Joins two lists of samples, one by one, and keeps `size` of each. Items with the same hash are the same.
pub(super) fn merge_samples<T>(
    one: Vec<Vec<(u64, T)>>,
    other: Vec<Vec<(u64, T)>>,
    size: usize,
) -> Vec<Vec<(u64, T)>> {
    let merge = |(one, other)| {
        let mut merged = merge_sorted(one, other, |one: &(u64, T), other| one.0.cmp(&other.0), |_, _| {});
        merged.truncate(size);
        merged
    };
    one.into_iter().zip(other).map(merge).collect()
}
