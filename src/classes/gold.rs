//! Scores a ranking against a gold list.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};

use crate::crawl::typed;
use crate::text;

/// The known instances of a class. It serves only to score, and to label an experiment's training set.
#[derive(Serialize)]
pub struct Gold {
    /// The line of each spelling.
    entities: BTreeMap<String, usize>,
    /// Lists miss most rare names, so a name in fewer documents is not judged.
    min_hits: u64,
}

impl Gold {
    /// `list` has an entity a line, with its aliases after tabs. A name on one of the `wrong` lists is wrong
    /// even if `list` has it.
    pub fn new(list: &str, wrong: &[String], min_hits: u64) -> Self {
        let mut entities = BTreeMap::new();
        // A main name wins over another line's alias.
        for names in [1, usize::MAX] {
            for (number, line) in typed::lines(list) {
                for name in line.split('\t').take(names) {
                    entities.entry(plain(name)).or_insert(number);
                }
            }
        }
        for name in wrong.iter().flat_map(|list| typed::lines(list)).flat_map(|(_, line)| line.split('\t')) {
            entities.remove(&plain(name));
        }
        Self { entities, min_hits }
    }

    /// Whether no name at all would be correct.
    pub fn is_empty(&self) -> bool {
        self.entities.keys().all(String::is_empty)
    }

    /// Whether a name in so many documents is an instance, if it can be judged.
    pub fn verdict(&self, name: &str, documents: u64) -> Option<bool> {
        (documents >= self.min_hits).then(|| self.entities.contains_key(&plain(name)))
    }

    /// The verdicts on names with their documents, in order. A second spelling of an entity has none.
    pub(crate) fn judge<'a>(&self, names: impl IntoIterator<Item = (&'a str, u64)>) -> Verdicts {
        let mut credited = BTreeSet::new();
        let judged = names.into_iter().filter(|(_, documents)| *documents >= self.min_hits);
        let entities = judged.map(|(name, _)| self.entities.get(&plain(name)));
        let first = entities.filter(|entity| entity.is_none_or(|entity| credited.insert(entity)));
        Verdicts(first.map(|entity| entity.is_some()).collect())
    }
}

/// Whether each judged name of a ranking is correct.
pub(crate) struct Verdicts(Vec<bool>);

impl Verdicts {
    pub fn judged(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn correct(&self) -> u64 {
        self.curve().last().map_or(0, |(correct, _)| correct)
    }

    /// For each start of the ranking, its correct names and its length.
    pub fn curve(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter().zip(1..).scan(0, |correct, (&verdict, length)| {
            *correct += u64::from(verdict);
            Some((*correct, length))
        })
    }

    /// The correct names in the longest start of the ranking that has at least `precision`.
    pub fn coverage(&self, precision: f64) -> u64 {
        let precise = self.curve().filter(|&(correct, length)| correct as f64 >= precision * length as f64);
        precise.last().map_or(0, |(correct, _)| correct)
    }
}

/// `name` without case, accents, punctuation or a leading article.
pub(crate) fn plain(name: &str) -> String {
    let letters: String = text::fold(name).nfkd().filter(|&c| canonical_combining_class(c) == 0).collect();
    let words: Vec<&str> = letters
        .split(|c: char| !c.is_alphanumeric() || is_combining_mark(c))
        .filter(|word| !word.is_empty())
        .collect();
    match words[..] {
        ["the" | "a" | "an", _, ..] => words[1..].join(" "),
        _ => words.join(" "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entity_earns_credit_once_and_rare_names_are_not_judged() {
        let gold = Gold::new("São Paulo\nMumbai\tBombay\nMexico\nHague\nUr\n", &["Mexico\n".to_owned()], 5);
        let ranking =
            [("SAO-PAULO", 9), ("Bombay", 9), ("Mumbai", 9), ("Ur", 4), ("Mexico", 9), ("The Hague", 5)];
        let verdicts = gold.judge(ranking);
        assert_eq!(verdicts.0, [true, true, false, true]);
        assert_eq!([verdicts.coverage(0.9), verdicts.coverage(0.75)], [2, 3]);
    }
}
