//! Notes for queries in a syntax that the command takes literally, each naming the command that was meant.

use super::Phrases;
use crate::progress::Progress;
use crate::query::Match;
use crate::text::{Pattern, SLOT, Wildcards};

/// A mistake shows in the first phrases of a file, and millions are not searched for one.
const PHRASES_CHECKED: usize = 100;

/// Notes the first of `phrases` that seems to have a slot, a wildcard or an operator.
pub(super) fn for_phrases(phrases: &Phrases, matching: Match, progress: &dyn Progress) {
    // In passages, and where punctuation is matched, symbols are meant as they stand.
    if phrases.ids.is_none() && matching != Match::Exact {
        let hint = phrases.texts.iter().take(PHRASES_CHECKED).find_map(|phrase| phrase_hint(phrase));
        hint.inspect(|hint| progress.note(hint));
    }
}

/// Notes a second slot or a wildcard in `pattern`.
pub(super) fn for_pattern(pattern: &Pattern, matching: Match, progress: &dyn Progress) {
    let typed = pattern.to_string();
    let other = typed.split_whitespace().find(|word| !word.to_uppercase().contains(SLOT) && is_gap(word));
    if let Some(gap) = other.filter(|_| matching != Match::Exact) {
        progress.note(&format!(
            "{gap} in {typed:?} is taken literally: a pattern has one slot, {SLOT}. For several, use `suchas phrases {:?}`",
            with_stars(&typed)
        ));
    }
}

/// Notes a slot or a row of underscores in `pattern`.
pub(super) fn for_wildcards(pattern: &Wildcards, progress: &dyn Progress) {
    let typed = pattern.to_string();
    let is_other = |word: &&str| is_gap(word) && !word.contains('*') || ["?", "...", "…"].contains(word);
    if let Some(gap) = typed.split_whitespace().find(is_other) {
        progress.note(&format!("{gap} in {typed:?} is taken literally. Write * for each word that may vary"));
    }
}

fn phrase_hint(phrase: &str) -> Option<String> {
    let words: Vec<&str> = phrase.split_whitespace().collect();
    let has_alternatives = words.iter().any(|word| word.trim_matches('|').contains('|'));
    let advice = match words.iter().copied().filter(|word| is_gap(word)).collect::<Vec<_>>()[..] {
        [gap] if words.len() > 1 && !gap.contains('*') => {
            let pattern: Vec<&str> =
                words.iter().map(|&word| if word == gap { SLOT } else { word }).collect();
            format!("To list what stands at {gap}, use `suchas fill {:?}`", pattern.join(" "))
        }
        ref gaps if has_alternatives || !gaps.is_empty() => {
            format!(
                "`suchas phrases {:?}` lists what fits, and `suchas locate --wildcards` shows it",
                with_stars(phrase)
            )
        }
        _ if words.iter().any(|word| is_operator(word)) && phrase.contains(char::is_lowercase) => {
            "`suchas search` reads OR, AND, NOT and site:".to_owned()
        }
        _ => return None,
    };
    Some(format!("{phrase:?} is taken literally. {advice}"))
}

/// Whether `word` stands for other words, as `*`, `walk*`, `___` and `<Y>` do.
fn is_gap(word: &str) -> bool {
    let word = word.trim_matches(|c| ",.;:!?\"()".contains(c));
    let slot = word.split_once('<').and_then(|(_, rest)| rest.split_once('>'));
    slot.is_some_and(|(name, _)| !name.is_empty() && name.chars().all(char::is_alphabetic))
        || word.contains('*')
        || (!word.is_empty() && word.chars().all(|c| c == '_'))
}

fn is_operator(word: &str) -> bool {
    matches!(word, "OR" | "AND" | "NOT") || word.starts_with("site:")
}

/// `phrase` with a star for each gap.
fn with_stars(phrase: &str) -> String {
    let starred = |word| if is_gap(word) && !word.contains('*') { "*" } else { word };
    phrase.split_whitespace().map(starred).collect::<Vec<&str>>().join(" ")
}
