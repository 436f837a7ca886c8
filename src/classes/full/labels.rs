//! A class's labels, word by word: "English county" has the head "county" and the qualifier "English".

use serde::{Deserialize, Serialize};

use crate::classes::{Class, Label};
use crate::names::{Key, Kind, Lexeme, Role, Sentence};
use crate::text;

/// How a place's adjective and its name end, after a stem that they share: Engl-ish and Engl-and, Canad-ian and Canad-a.
const ADJECTIVES: [&str; 7] = ["", "ian", "an", "ese", "ish", "i", "k"];
const PLACES: [&str; 9] = ["", "a", "ia", "y", "e", "o", "and", "en", "ce"];
const SHORTEST_STEM: usize = 3;

/// A word of a label that is worth looking for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Term {
    /// Folded. The first is as it was typed. A head's plurals follow, or the other forms of a proper adjective.
    pub forms: Vec<String>,
    /// Whether only words with a capital count.
    pub has_capital: bool,
    pub is_head: bool,
}

/// A label in terms.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Phrase {
    /// Indices of terms.
    pub head: usize,
    pub qualifiers: Vec<usize>,
    /// What stands before the head and after it, with the number of its words.
    before: Option<(Key, usize)>,
    after: Option<(Key, usize)>,
}

impl Phrase {
    /// Whether words follow its head, as in "head of state".
    pub fn has_complement(&self) -> bool {
        self.after.is_some()
    }

    /// Whether all of it stands around its head at word `head`, however it is spelt: "U.S. president".
    pub fn is_at(&self, sentence: &Sentence, head: usize) -> bool {
        let has = |side: Option<(Key, usize)>, words: &dyn Fn(usize) -> Option<std::ops::Range<usize>>| {
            side.is_none_or(|(key, length)| {
                let mut stretches =
                    (length..length + 3).filter_map(|length| sentence.words.get(words(length)?));
                stretches.any(|words| Key::of_words(words, Kind::Proper) == key)
            })
        };
        has(self.before, &|length| Some(head.checked_sub(length)?..head))
            && has(self.after, &|length| Some(head + 1..head + 1 + length))
    }
}

/// All the labels of one class.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Labels {
    pub terms: Vec<Term>,
    /// By label.
    pub phrases: Vec<Phrase>,
}

impl Labels {
    pub fn of(class: &Class) -> Self {
        let mut labels = Self::default();
        class.labels.iter().for_each(|label| labels.add(label));
        labels
    }

    /// The head of label number `label`.
    pub fn head(&self, label: usize, is_plural: bool) -> &str {
        let forms = &self.terms[self.phrases[label].head].forms;
        forms.get(usize::from(is_plural)).unwrap_or(&forms[0])
    }

    fn add(&mut self, Label { singular, plurals }: &Label) {
        let words: Vec<text::Word> = text::words(singular).collect();
        let role = |word: &text::Word| Lexeme::of(&text::fold(word.text)).role;
        let is_preposition = |word: &text::Word| word.gap == " " && role(word) == Role::Preposition;
        let head = words[1..].iter().position(is_preposition).unwrap_or(words.len() - 1);
        let mut forms: Vec<String> = [singular]
            .into_iter()
            .chain(plurals)
            .filter_map(|form| text::words(form).nth(head))
            .map(|word| text::fold(word.text))
            .collect();
        forms.dedup();
        let qualifier = |word: &text::Word| {
            let (folded, has_capital) = (text::fold(word.text), word.text.contains(char::is_uppercase));
            Term {
                forms: if has_capital { related_forms(&folded) } else { vec![folded] },
                has_capital,
                is_head: false,
            }
        };
        // The letter of "B vitamin" is a word, and those of "U.S." and "children's" are none.
        let is_small = |word: &text::Word| match word.text.len() {
            1 => !["", " "].contains(&word.gap) || singular[word.end()..].starts_with('.'),
            _ => matches!(role(word), Role::Article | Role::Preposition | Role::Conjunction),
        };
        let qualifiers = words.iter().enumerate().filter(|&(index, word)| index != head && !is_small(word));
        let side = |text: &str| text::has_words(text).then(|| (Key::of(text), text::words(text).count()));
        let phrase = Phrase {
            head: self.term(Term { forms, has_capital: false, is_head: true }),
            qualifiers: qualifiers.map(|(_, word)| self.term(qualifier(word))).collect(),
            before: side(&singular[..words[head].start]),
            after: side(&singular[words[head].end()..]),
        };
        self.phrases.push(phrase);
    }

    fn term(&mut self, term: Term) -> usize {
        self.terms.iter().position(|known| *known == term).unwrap_or_else(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }
}

/// `word`, and what it may be the adjective or the place of. A form that is no word has no hits.
fn related_forms(word: &str) -> Vec<String> {
    let mut forms = vec![word.to_owned()];
    for (own, others) in [(&ADJECTIVES[..], &PLACES[..]), (&PLACES, &ADJECTIVES[1..5])] {
        let stems = own.iter().filter_map(|ending| Some((word.strip_suffix(ending)?, ending.is_empty())));
        for (stem, is_whole) in stems.filter(|stem| stem.0.len() >= SHORTEST_STEM) {
            // A whole word takes few endings: Germany and Slovakia, but not Indiana.
            let endings = others.iter().filter(|&&ending| !is_whole || ending == "y" || ending.len() > 1);
            forms.extend(endings.map(|ending| format!("{stem}{ending}")).filter(|form| form != word));
        }
    }
    forms[1..].sort_unstable();
    forms.dedup();
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adjective_and_its_place_are_one_qualifier() {
        let is_related = |one, other: &str| related_forms(one).iter().any(|form| form == other);
        for (one, other) in
            [("english", "england"), ("canada", "canadian"), ("german", "germany"), ("greek", "greece")]
        {
            assert!(is_related(one, other), "{one}");
        }
        for (one, other) in [("austrian", "australia"), ("indian", "indiana"), ("slovak", "slovenia")] {
            assert!(!is_related(one, other), "{one}");
        }
    }
}
