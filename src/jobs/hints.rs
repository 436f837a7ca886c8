//! Notes for queries in a syntax that the command takes literally, each naming the command that was meant.

use super::Phrases;
use crate::progress::Progress;
use crate::query::Match;
use crate::text::{Pattern, SLOT};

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
            "{gap} in {typed:?} is taken literally: a pattern has one slot, {SLOT}. Put words in its place, or see \
             both sides with `suchas locate {:?}`",
            longest_stretch(&typed)
        ));
    }
}

fn phrase_hint(phrase: &str) -> Option<String> {
    let words: Vec<&str> = phrase.split_whitespace().collect();
    let advice = match words.iter().copied().filter(|word| is_gap(word)).collect::<Vec<_>>()[..] {
        [_] if words.len() == 1 => {
            "`suchas fill \"words around <X>\"` lists whole words by their context".to_owned()
        }
        [gap] => {
            let pattern: Vec<&str> =
                words.iter().map(|&word| if word == gap { SLOT } else { word }).collect();
            format!("To list what stands at {gap}, use `suchas fill {:?}`", pattern.join(" "))
        }
        [_, ..] => format!(
            "`suchas fill` lists what stands in one slot, and `suchas locate {:?}` shows both sides",
            longest_stretch(phrase)
        ),
        [] if words.iter().any(|word| is_operator(word)) && phrase.contains(char::is_lowercase) => {
            "`suchas search` reads OR, AND, NOT and site:".to_owned()
        }
        [] => return None,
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
    matches!(word, "OR" | "AND" | "NOT") || word.starts_with("site:") || word.trim_matches('|').contains('|')
}

/// The longest run of words in `phrase` that has no gap.
fn longest_stretch(phrase: &str) -> String {
    let words: Vec<&str> = phrase.split_whitespace().collect();
    words.split(|word| is_gap(word)).max_by_key(|run| run.len()).unwrap_or_default().join(" ")
}
