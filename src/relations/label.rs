//! The words by which a sentence can name a relation: its nouns, and the verbs that they are made from.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::classes::Class;
use crate::names::{Lexeme, Role, Word, irregular_forms, typed_words};
use crate::text;

/// What turns a verb into a noun for its agent, and into one for its action.
const AGENT_ENDINGS: [&str; 2] = ["er", "or"];
const ACTION_ENDINGS: [&str; 9] = ["ation", "ion", "ment", "ing", "al", "age", "ance", "ence", "ure"];
/// Common nouns for an action that no ending leads from to their verbs.
const IRREGULAR_ACTIONS: &str = "belief believe,birth bear,choice choose,death die,decision decide,descent descend,\
    destruction destroy,discovery discover,flight fly,gift give,growth grow,life live,loss lose,origin originate,\
    production produce,proof prove,sale sell,song sing,speech speak,success succeed,theft steal";
/// These end a compound whose first part says what the relation is: "workplace".
const COMPOUND_HEADS: [&str; 5] = ["place", "date", "day", "site", "name"];
/// A shorter stem is another word more often than not.
const SHORTEST_STEM: usize = 3;

/// How a word belongs to a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Form {
    /// It is in a whole label: "director".
    Noun,
    /// It is what the object does to the subject: "directed".
    Deed,
    /// It is the label, or a qualifier of it, as a verb: "headquartered", "released".
    Verb,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LabelWords {
    /// The keys of the words of each label, singular and plural.
    nouns: Vec<Vec<u64>>,
    /// By the key of a word.
    verbs: FxHashMap<u64, Form>,
}

impl LabelWords {
    pub fn of(label: &Class) -> Self {
        let phrases = label.labels.iter().flat_map(|label| label.plurals.iter().chain([&label.singular]));
        let keys = |phrase: &String| typed_words(phrase).iter().map(|word| word.lexeme.key()).collect();
        let mut verbs = FxHashMap::default();
        let mut add = |forms: Vec<String>, form| {
            verbs.extend(forms.iter().map(|word| (Lexeme::of(word).key(), form)));
        };
        for label in &label.labels {
            let words = text::symbols(&label.singular);
            let is_content = |word: &&String| Lexeme::of(word).role == Role::Content;
            for (index, word) in words.iter().enumerate().filter(|(_, word)| is_content(word)) {
                let stems = |endings: &[&str]| -> Vec<String> {
                    let stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
                    stems.filter(|stem| stem.len() >= SHORTEST_STEM).flat_map(inflections).collect()
                };
                add(stems(&AGENT_ENDINGS), Form::Deed);
                add(stems(&ACTION_ENDINGS), Form::Verb);
                add(stems(&COMPOUND_HEADS), Form::Verb);
                let start = COMPOUND_HEADS.iter().find_map(|head| word.strip_suffix(head)).unwrap_or(word);
                let actions = IRREGULAR_ACTIONS.split(',').filter_map(|both| both.split_once(' '));
                add(
                    actions.filter(|both| both.0 == start).flat_map(|both| inflections(both.1)).collect(),
                    Form::Verb,
                );
                let singular = word.strip_suffix('s').filter(|_| Lexeme::of(word).is_plural).unwrap_or(word);
                let mut own = inflections(singular);
                // The head alone is a wider label: "year" says nothing of a release.
                if index + 1 == words.len() {
                    own.retain(|form| !form.ends_with('s'));
                } else {
                    own.push(word.clone());
                }
                add(own, Form::Verb);
            }
        }
        Self { nouns: phrases.map(keys).collect(), verbs }
    }

    /// Whether a word with `key` can be one of them.
    pub fn may_have(&self, key: u64) -> bool {
        self.verbs.contains_key(&key) || self.nouns.iter().any(|noun| noun.last() == Some(&key))
    }

    /// Replaces `forms` with that of each of `words`.
    pub fn mark(&self, words: &[Word], forms: &mut Vec<Option<Form>>) {
        forms.clear();
        forms.extend(words.iter().map(|word| self.verbs.get(&word.lexeme.key()).copied()));
        for noun in &self.nouns {
            for (start, run) in words.windows(noun.len()).enumerate() {
                if run.iter().map(|word| word.lexeme.key()).eq(noun.iter().copied()) {
                    forms[start..start + noun.len()].fill(Some(Form::Noun));
                }
            }
        }
    }
}

/// What a verb that starts with `stem` could be spelt as, but for its base form. Most are no words, and match nothing.
fn inflections(stem: &str) -> Vec<String> {
    let stem = stem.strip_suffix('e').unwrap_or(stem);
    let last = stem.chars().last().map(String::from).unwrap_or_default();
    let undoubled = stem.strip_suffix(&last).filter(|rest| rest.ends_with(&last)).unwrap_or(stem);
    let regular =
        ["ed", "ing"].into_iter().flat_map(|end| [format!("{stem}{end}"), format!("{stem}{last}{end}")]);
    let bases = [undoubled.to_owned(), stem.to_owned(), format!("{stem}e")];
    let irregular = bases.iter().filter_map(|base| irregular_forms(base).filter(|forms| forms[0] == base));
    let pasts = irregular.flat_map(|forms| forms.into_iter().skip(1).map(str::to_owned));
    regular.chain(pasts).chain(bases.iter().map(|base| format!("{base}s"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_found_as_a_noun_and_as_a_verb() {
        let marked = |label: &str, text: &str| {
            let mut forms = Vec::new();
            LabelWords::of(&label.parse().unwrap()).mark(&typed_words(text), &mut forms);
            forms
                .iter()
                .map(|form| form.map_or('-', |form| format!("{form:?}").remove(0)))
                .collect::<String>()
        };
        assert_eq!(marked("director", "Directors directed direct directing"), "ND-D");
        assert_eq!(marked("writer/winner", "wrote written writes won winning"), "DDDDD");
        assert_eq!(marked("headquarters/star", "headquartered headquarters starring"), "VNV");
        assert_eq!(marked("burial site/deathplace", "buried died"), "VV");
        assert_eq!(marked("release year", "released release year years release"), "VNN-V");
    }
}
