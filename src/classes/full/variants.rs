//! Finds the names that only stand for another in the list: fragments ("De Niro") and misspellings ("Sam Neil").

use rustc_hash::FxHashMap;

use super::learn::BELIEVED;
use super::subject::Entry;
use crate::classes::Instance;
use crate::text;

/// The whole name must be in this share of a fragment's documents.
const LEAST_SHARE: f64 = 0.4;
/// A name with so many times the mentions of another is no fragment of it, and is the right spelling.
const FAR_COMMONER: f64 = 3.0;

/// Whether each of `rows` is a variant of a believed one. A name that the user gave, or that a strong pattern has,
/// never is.
pub(super) fn among(rows: &[(&Entry, Instance)]) -> Vec<bool> {
    let is_far_commoner =
        |one: usize, other: usize| rows[one].0.wordings >= FAR_COMMONER * rows[other].0.wordings;
    let mut is_variant = vec![false; rows.len()];
    let mut mark = |variant: usize, of: usize| {
        let entry = rows[variant].0;
        is_variant[variant] |=
            rows[of].1.probability >= BELIEVED && entry.given.is_none() && entry.strong() == 0.0;
    };
    let words = |name: &str| text::key(name).trim_start_matches("the ").to_owned();
    let keys: Vec<String> = rows.iter().map(|(_, instance)| words(&instance.name)).collect();
    let by_key: FxHashMap<&str, usize> = keys.iter().map(String::as_str).zip(0..).collect();
    let by_name: FxHashMap<&str, usize> = rows.iter().map(|row| row.1.name.as_str()).zip(0..).collect();
    for (long, (_, instance)) in rows.iter().enumerate() {
        for &short in parts(&keys[long]).filter_map(|part| by_key.get(part)) {
            if !is_far_commoner(short, long)
                && instance.documents as f64 >= LEAST_SHARE * rows[short].1.documents as f64
            {
                mark(short, long);
            }
        }
        for &short in shortenings(&instance.name).filter_map(|name| by_name.get(name.as_str())) {
            if is_far_commoner(long, short) {
                mark(short, long);
            } else if is_far_commoner(short, long) {
                mark(long, short);
            }
        }
    }
    is_variant
}

/// The runs of words that start or end `key`.
fn parts(key: &str) -> impl Iterator<Item = &str> {
    key.match_indices(' ').flat_map(|(space, _)| [&key[..space], key[space + 1..].trim_start_matches("the ")])
}

/// A name of several words, with one small letter left out. Single words and plurals differ so by right too often.
fn shortenings(name: &str) -> impl Iterator<Item = String> {
    let has_several = name.trim_start_matches("The ").contains(' ');
    name.match_indices(move |letter: char| has_several && letter.is_lowercase()).filter_map(|(at, letter)| {
        let (before, after) = (&name[..at], &name[at + letter.len()..]);
        let is_inside = before.ends_with(char::is_alphabetic)
            && (letter != "s" || after.starts_with(char::is_alphabetic));
        is_inside.then(|| [before, after].concat())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_small_letter_inside_a_longer_name_can_be_a_slip() {
        let can_become = |long, short| shortenings(long).any(|name| name == short);
        assert!(can_become("Sam Neill", "Sam Neil") && can_become("Nicholas Cage", "Nicolas Cage"));
        assert!(!can_become("Rocky III", "Rocky II") && !can_become("Bad Boys", "Bad Boy"));
        assert!(!can_become("Newtown", "Newton"));
    }
}
