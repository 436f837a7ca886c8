//! Letter case and normal form.

use std::borrow::Cow;
use std::sync::OnceLock;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::words::is_ignorable;

/// The form in which words are compared: the same for every letter case, composed or decomposed, with or without
/// ignorable characters.
pub fn fold(word: &str) -> String {
    let mut folded = String::new();
    fold_into(word, &mut folded);
    folded
}

/// Appends [`fold`] of `word` to `out`.
#[inline]
pub fn fold_into(word: &str, out: &mut String) {
    if word.is_ascii() {
        let start = out.len();
        out.push_str(word);
        out[start..].make_ascii_lowercase();
    } else {
        let start = out.len();
        if word.chars().try_for_each(|c| fold_alone(c).map(|folded| out.push(folded))).is_none() {
            out.truncate(start);
            out.extend(fold_in_full(word));
        }
    }
}

pub(super) fn fold_in_full(word: &str) -> impl Iterator<Item = char> {
    // Going through capitals joins letters that share one: "ß" and "ss", "ς" and "σ".
    let visible = word.chars().filter(|&c| !is_ignorable(c)).nfd();
    let folded =
        visible.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    // Turkish "İ" is the capital of "i", and leaves its dot behind.
    let mut is_after_i = false;
    let is_kept = move |&c: &char| {
        let is_dot = is_after_i && c == '\u{307}';
        is_after_i = is_dot || c == 'i';
        !is_dot
    };
    folded.filter(is_kept).nfc()
}

/// The fold of a Latin, Greek, Cyrillic or common Han letter, if it is one letter whatever its neighbours are.
fn fold_alone(c: char) -> Option<char> {
    static FOLDS: [OnceLock<Option<char>>; 0x530] = [const { OnceLock::new() }; 0x530];
    let Some(known) = FOLDS.get(c as usize) else { return matches!(c, '\u{4E00}'..='\u{9FFF}').then_some(c) };
    *known.get_or_init(|| match fold_in_full(&c.to_string()).collect::<Vec<_>>()[..] {
        [folded] if !is_combining_mark(c) => Some(folded),
        _ => None,
    })
}

/// `text` with its accents composed, without ignorable characters, and with its letter case kept. The joiners that
/// Persian and the scripts of India are spelt with stay.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) && !text.contains(is_ignorable) {
        return Cow::Borrowed(text);
    }
    let is_spelling = |&(before, c): &(char, char)| {
        !is_ignorable(c) || matches!((before, c), ('\u{600}'..='\u{DFF}', '\u{200C}' | '\u{200D}'))
    };
    Cow::Owned(
        [' ']
            .into_iter()
            .chain(text.chars())
            .zip(text.chars())
            .filter(is_spelling)
            .map(|(_, c)| c)
            .nfc()
            .collect(),
    )
}

/// How a word is capitalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Case {
    /// It has no capital: "city", "2004", "北".
    Lower,
    /// Only its first letter is a capital: "City", "I".
    Title,
    /// It has several capitals and no small letter: "NATO".
    Upper,
    /// Anything else: "McCoy", "iPhone", "3D".
    Mixed,
}

impl Case {
    /// The case of `word`.
    pub fn of(word: &str) -> Self {
        match word.chars().filter(|c| c.is_uppercase()).count() {
            0 => Self::Lower,
            1 if word.starts_with(char::is_uppercase) => Self::Title,
            2.. if !word.contains(char::is_lowercase) => Self::Upper,
            _ => Self::Mixed,
        }
    }
}
