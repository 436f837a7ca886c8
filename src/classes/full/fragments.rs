//! Finds the names that are only parts of longer ones: "Space Odyssey", "De Niro".

use rustc_hash::FxHashMap;

use super::learn::BELIEVED;
use super::subject::Entry;
use crate::classes::Instance;
use crate::text;

/// The whole name must be in this share of the part's documents.
const LEAST_SHARE: f64 = 0.4;
/// A part that stands alone so many times as often as the whole is a name in its own right.
const MOST_MENTIONS: f64 = 3.0;

/// Whether each of `rows` starts or ends a believed one, and is seldom seen without it. A name that the user gave, or
/// that a strong pattern has, never is.
pub(super) fn among(rows: &[(&Entry, Instance)]) -> Vec<bool> {
    let words = |instance: &Instance| text::key(&instance.name).trim_start_matches("the ").to_owned();
    let keys: Vec<String> = rows.iter().map(|(_, instance)| words(instance)).collect();
    let numbers: FxHashMap<&str, usize> = keys.iter().map(String::as_str).zip(0..).collect();
    let mut is_fragment = vec![false; rows.len()];
    for ((entry, whole), key) in rows.iter().zip(&keys).filter(|(row, _)| row.1.probability >= BELIEVED) {
        let parts = key
            .match_indices(' ')
            .flat_map(|(space, _)| [&key[..space], key[space + 1..].trim_start_matches("the ")]);
        for &number in parts.filter_map(|part| numbers.get(part)) {
            let (own, part) = &rows[number];
            is_fragment[number] |= own.given.is_none()
                && own.strong() == 0.0
                && own.wordings < MOST_MENTIONS * entry.wordings
                && whole.documents as f64 >= LEAST_SHARE * part.documents as f64;
        }
    }
    is_fragment
}
