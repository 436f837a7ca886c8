//! A class's labels, word by word: "English county" has the head "county" and the qualifier "English".

use serde::{Deserialize, Serialize};

use crate::classes::{Class, Label};
use crate::names::{Key, Kind, Lexeme, Role, Sentence};
use crate::text;

/// The words of a name and of its adjective mostly share so many letters: England and English, India and Indian.
const SHARED_LETTERS: usize = 4;

/// A word of a label that is worth looking for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Term {
    /// Folded. A head has its plurals after its singular.
    pub forms: Vec<String>,
    /// If it was typed with a capital, then only words with one count, and so do all of those that start so.
    pub prefix: Option<String>,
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
            let prefix = has_capital
                .then(|| folded.chars().chain(std::iter::repeat('\0')).take(SHARED_LETTERS).collect());
            Term { forms: vec![folded], prefix, is_head: false }
        };
        let is_small = |word: &text::Word| {
            matches!(role(word), Role::Article | Role::Preposition | Role::Conjunction) || word.text.len() < 2
        };
        let qualifiers = words.iter().enumerate().filter(|&(index, word)| index != head && !is_small(word));
        let side = |text: &str| text::has_words(text).then(|| (Key::of(text), text::words(text).count()));
        let phrase = Phrase {
            head: self.term(Term { forms, prefix: None, is_head: true }),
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
