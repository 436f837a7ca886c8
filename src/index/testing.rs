//! Made-up text for tests, and the naive scan that fast paths are held to.

use proptest::prelude::*;

use super::Count;
use crate::text;

/// Counts `phrase` by looking at every place in `documents`, which are [`text::symbols`].
pub(crate) fn naive_count(documents: &[Vec<String>], phrase: &str) -> Count {
    let phrase = text::symbols(phrase);
    let mut count = Count::default();
    for document in documents.iter().filter(|_| !phrase.is_empty()) {
        let occurrences = document.windows(phrase.len()).filter(|run| *run == phrase).count() as u64;
        count += Count { documents: occurrences.min(1), occurrences };
    }
    count
}

/// Text of so many words from a tiny alphabet, so that it repeats itself, with every kind of gap.
pub(crate) fn tiny_text(words: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    let word = prop::sample::select(vec![
        "ab",
        "ab",
        "ab",
        "Ab",
        "cd",
        "cd",
        "Cd",
        "CD",
        "é",
        "E\u{301}",
        "longerthantwelve",
    ]);
    let gap = prop::sample::select(vec![" ", " ", " ", " ", " ", " ", " ", " ", ", ", ". ", "\n", "-", " ("]);
    prop::collection::vec((word, gap), words)
        .prop_map(|parts| parts.into_iter().flat_map(|(word, gap)| [word, gap]).collect())
}
