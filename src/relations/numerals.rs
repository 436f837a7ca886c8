//! Finds years and numbers, which can be the objects of a relation.

use std::ops::Range;

use crate::names::{Key, Kind, Mark, Role, Sentence, Word, mix, typed_words};

const MAGNITUDES: [&str; 4] = ["thousand", "million", "billion", "trillion"];

/// Calls `visit` with each numeral of `sentence` that has no sign and no letter. `gap` gives the text before a word.
pub(super) fn for_each<'a>(
    sentence: &Sentence,
    gap: impl Fn(usize) -> &'a str,
    mut visit: impl FnMut(Range<usize>),
) {
    let (words, mut next) = (&sentence.words, 0);
    while let Some(start) = (next..words.len()).find(|&at| is_digits(&words[at])) {
        let goes_on = |&at: &usize| {
            let is_spaced_group = words[at].lexeme.length() == 3
                && words[start].lexeme.length() <= 3
                && gap(at).trim().is_empty();
            words[at].lexeme.role == Role::Number && (matches!(gap(at), "," | ".") || is_spaced_group)
        };
        next = start + 1 + (start + 1..words.len()).take_while(goes_on).count();
        let sign = gap(start).strip_suffix(['-', '−']);
        let is_signed = sign.is_some_and(|before| start == 0 || before.ends_with([' ', '(']));
        if !is_signed && is_digits(&words[next - 1]) {
            next += usize::from(sentence.is_any(next, &MAGNITUDES) && sentence.gap(next).is(Mark::Space));
            visit(start..next);
        }
    }
}

/// Whether the `numeral` of `sentence` is surely a date, and no amount: "in 2009".
pub(super) fn is_date(sentence: &Sentence, numeral: &Range<usize>) -> bool {
    let follows = |back: usize, words: &[&str]| sentence.is_any(numeral.start.wrapping_sub(back), words);
    is_year(&sentence.words[numeral.clone()])
        && (follows(1, &["in", "since", "until", "the"]) || follows(2, &["as"]) && follows(1, &["of"]))
}

fn is_digits(word: &Word) -> bool {
    word.lexeme.role == Role::Number && word.lexeme.ending[3].is_ascii_digit()
}

pub(super) fn is_year(numeral: &[Word]) -> bool {
    let is_in_range = |digits: [u8; 4]| (*b"1000"..=*b"2099").contains(&digits);
    matches!(numeral, [word] if word.lexeme.length() == 4 && is_in_range(word.lexeme.ending))
}

/// The identity of a numeral: "1,200" is "1200", and "1.2" is not "12".
pub(super) fn key(numeral: &[Word]) -> Key {
    let point = numeral.iter().skip(1).position(|word| word.gap.mark == Mark::Stop);
    let decimals = point.map_or(0, |point| numeral[point + 1].lexeme.length());
    Key::of_hash(mix(Key::of_words(numeral, Kind::Word).hash(), decimals.into()), Kind::Word)
}

/// The [`key`] of a numeral that is given as text.
pub(super) fn typed_key(numeral: &str) -> Key {
    key(&typed_words(numeral))
}

/// Whether `text` is a numeral, and if so whether it is a year.
pub(super) fn typed_is_year(text: &str) -> Option<bool> {
    let words = typed_words(text);
    let is_part = |word: &Word| is_digits(word) || MAGNITUDES.iter().any(|name| word.is(name));
    (is_digits(words.first()?) && words.iter().all(is_part)).then(|| is_year(&words))
}
