//! Finds the places where a sentence says, with a label, that a name belongs to a class.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lists::{Names, sides, wording};
use super::quotes::Place;
use super::sample;
use crate::Result;
use crate::classes::Class;
use crate::index::Shard;
use crate::names::{Kind, Lexicon, Mark, Name, Reader, Role, Sentence, is_possessive, word_key};
use crate::query::Request;
use crate::text::{self, Case};

/// The most sightings that are kept of one name. It is no less than the most mentions, so that every kept
/// mention that is a sighting is known to be one.
const MOST_SIGHTINGS: usize = 512;
/// The most words between an article and its label.
const MOST_MODIFIERS: usize = 8;
/// So many words are read before a label, and twice as many after it.
const REACH: u32 = 64;

/// A generic pattern, without its label. The most telling come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Shape {
    IsA,
    SuchAs,
    AndOther,
    IsOneOf,
    Including,
    Especially,
    Like,
    Apposition,
    // What these mean depends on the label: "the city of Rome" is a city, "the film of Kubrick" is no film.
    Called,
    Of,
    Before,
    After,
    InBrackets,
    Is,
    Comma,
    Colon,
}

impl Shape {
    pub const WEAK: [Self; 8] = [
        Self::Called,
        Self::Of,
        Self::Before,
        Self::After,
        Self::InBrackets,
        Self::Is,
        Self::Comma,
        Self::Colon,
    ];

    /// Whether it says the same of every label.
    pub fn is_strong(self) -> bool {
        self < Self::Called
    }

    /// Whether it says what a name is, which is said about once however often the name is used.
    pub fn defines(self) -> bool {
        matches!(self, Self::IsA | Self::Apposition)
    }

    pub fn with(self, label: &str) -> String {
        match self {
            Self::IsA => format!("<X> is a … {label}"),
            Self::SuchAs => format!("{label} such as <X>"),
            Self::AndOther => format!("<X> and other {label}"),
            Self::IsOneOf => format!("<X> is one of the … {label}"),
            Self::Including => format!("{label} including <X>"),
            Self::Especially => format!("{label}, especially <X>"),
            Self::Like => format!("{label} like <X>"),
            Self::Apposition => format!("<X>, a … {label}"),
            Self::Called => format!("{label} called <X>"),
            Self::Of => format!("{label} of <X>"),
            Self::Before => format!("{label} <X>"),
            Self::After => format!("<X> {label}"),
            Self::InBrackets => format!("<X> (… {label})"),
            Self::Is => format!("{label} is/are <X>"),
            Self::Comma => format!("{label}, <X>,"),
            Self::Colon => format!("{label}: <X>"),
        }
    }
}

/// A label in the singular or the plural.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Form {
    pub text: String,
    pub is_plural: bool,
}

impl Form {
    pub fn all_of(class: &Class) -> Vec<Self> {
        let mut forms = Vec::new();
        for label in &class.labels {
            forms.push(Self { text: label.singular.clone(), is_plural: false });
            forms.extend(label.plurals.iter().map(|plural| Self { text: plural.clone(), is_plural: true }));
        }
        forms
    }
}

/// A name in a generic pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Sighting {
    pub key: u64,
    pub wording: u32,
    pub shape: Shape,
    /// Its index among the class's [`Form`]s.
    pub form: u32,
    pub place: Place,
    pub sides: [Option<u32>; 2],
}

impl sample::Item for Sighting {
    fn identity(&self) -> (u64, u32) {
        (self.key, self.wording)
    }
}

/// Asks for the sightings of each of some classes.
#[derive(Serialize, Deserialize)]
pub(super) struct FindEvidence {
    pub lexicon: Lexicon,
    pub classes: Vec<Vec<Form>>,
    pub seed: u64,
}

impl Request for FindEvidence {
    const NAME: &'static str = "evidence";
    /// For each class, sorted.
    type Answer = Vec<Vec<Sighting>>;

    fn answer(&self, shard: &Shard) -> Result<Self::Answer> {
        let reader = Reader::new(&shard.table);
        let of_class = |forms: &Vec<Form>| {
            let found = (0..).zip(forms).flat_map(|(number, form)| self.sightings(&reader, number, form));
            sample::of(found.collect(), MOST_SIGHTINGS)
        };
        Ok(self.classes.iter().map(of_class).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        one.into_iter().zip(other).map(|(one, other)| sample::merge(one, other, MOST_SIGHTINGS)).collect()
    }
}

impl FindEvidence {
    fn sightings(&self, reader: &Reader, number: u32, form: &Form) -> Vec<Sighting> {
        let table = reader.table;
        let phrase = table.vocabulary.phrase(&form.text);
        let cases: Vec<Case> = text::words(&form.text).map(|word| Case::of(word.text)).collect();
        let in_part = |hits: &mut dyn Iterator<Item = u32>| {
            let (mut sentence, mut names, mut found) = (Sentence::default(), Names::default(), Vec::new());
            for hit in hits {
                let start = table.stream.sentence(hit..hit, REACH).start;
                reader.read(start..hit + 2 * REACH, &mut sentence);
                let label = (hit - start) as usize..(hit - start) as usize + phrase.len();
                // With a capital of its own, the label is part of a name: "Kansas City".
                let is_noun = |(index, typed): (usize, &Case)| {
                    let case = sentence.words.get(index).map(|word| word.case);
                    case == Some(Case::Lower)
                        || case == Some(*typed)
                        || case == Some(Case::Title) && index == 0
                };
                if !label.clone().zip(&cases).all(is_noun) {
                    continue;
                }
                names.read(&self.lexicon, &sentence);
                let scene = Scene { sentence: &sentence, names: &names, label, kind: self.lexicon.kind() };
                scene.for_each_sighting(form.is_plural, &mut |shape, index| {
                    let name = &names.all[index];
                    let (wording, place) =
                        (wording(&sentence, name, self.seed), Place::of(table, &sentence, name));
                    let sides = sides(&sentence, name);
                    found.push(Sighting { key: name.key, wording, shape, form: number, place, sides });
                });
            }
            found
        };
        table.positions_in_parts(table.find(&phrase)).flat_map_iter(|mut hits| in_part(&mut hits)).collect()
    }
}

/// A label in its sentence.
struct Scene<'a> {
    sentence: &'a Sentence,
    names: &'a Names,
    label: Range<usize>,
    kind: Kind,
}

type Visit<'a> = &'a mut dyn FnMut(Shape, usize);

impl Scene<'_> {
    fn for_each_sighting(&self, is_plural: bool, visit: Visit) {
        self.names_after(is_plural, visit);
        if !is_head(self.sentence, self.label.end) {
            return;
        }
        let Some(opener) = self.opener() else { return };
        let (sentence, names) = (self.sentence, self.names);
        let says = |words: &[&str]| opener + 1 >= words.len() && self.says(opener + 1 - words.len(), words);
        let has_article = sentence.role(opener) == Some(Role::Article);
        if is_plural && sentence.key(opener) == word_key("other") {
            let conjunction = opener
                .wrapping_sub(if says(&["many", "other"]) || says(&["several", "other"]) { 2 } else { 1 });
            if sentence.role(conjunction) == Some(Role::Conjunction) {
                let last = names.ending_at(sentence, conjunction);
                std::iter::successors(last, |&index| names.before(index))
                    .for_each(|index| visit(Shape::AndOther, index));
            }
        } else if is_plural && (says(&["is", "one", "of", "the"]) || says(&["was", "one", "of", "the"])) {
            self.subject(opener - 3, Shape::IsOneOf, visit);
        } else if !is_plural && has_article && opener > 0 {
            if self.says(opener - 1, &["is"]) || self.says(opener - 1, &["was"]) {
                self.subject(opener - 1, Shape::IsA, visit);
            } else if sentence.gap(opener).mark == Mark::Comma && !says(&["the"]) {
                self.subject(opener, Shape::Apposition, visit);
            }
        }
    }

    /// Whether the label's phrase describes something that was named before it.
    fn is_predicate(&self) -> bool {
        self.opener().is_some_and(|opener| {
            let follows_name = self.sentence.gap(opener).is(Mark::Comma)
                && self.names.ending_at(self.sentence, opener).is_some();
            follows_name || ["is", "was", "as"].iter().any(|verb| self.says(opener.wrapping_sub(1), &[verb]))
        })
    }

    /// Whether these words stand from `start` on.
    fn says(&self, start: usize, words: &[&str]) -> bool {
        words
            .iter()
            .enumerate()
            .all(|(offset, word)| self.sentence.key(start.wrapping_add(offset)) == word_key(word))
    }

    /// The patterns in which the name follows the label, or stands next to it.
    fn names_after(&self, is_plural: bool, visit: Visit) {
        let (sentence, names, end) = (self.sentence, self.names, self.label.end);
        let gap = sentence.gap(end);
        let is_one_of = |words: &[&str]| words.iter().any(|word| self.says(end, &[word]));
        let has_such = (1..=2).any(|back| self.says(self.label.start.wrapping_sub(back), &["such"]));
        let (shape, skipped) = match () {
            _ if gap.mark == Mark::Colon => (Shape::Colon, 0),
            _ if !matches!(gap.mark, Mark::Space | Mark::Comma | Mark::Dash) => return,
            _ if self.says(end, &["such", "as"]) => (Shape::SuchAs, 2),
            _ if is_plural && has_such && is_one_of(&["as"]) => (Shape::SuchAs, 1),
            _ if is_plural && is_one_of(&["including", "include", "included"]) => (Shape::Including, 1),
            _ if is_plural && is_one_of(&["especially", "particularly", "notably"]) => (Shape::Especially, 1),
            _ if is_plural && is_one_of(&["like"]) => (Shape::Like, 1),
            _ if is_one_of(&["called", "named", "like", "titled", "entitled"]) => (Shape::Called, 1),
            _ if self.says(end, &["known", "as"]) => (Shape::Called, 2),
            _ if is_one_of(&["is", "was", "are", "were"]) => (Shape::Is, 1),
            // "Bamako is the capital city of Mali" speaks of Bamako.
            _ if is_one_of(&["of"]) && !is_plural && self.is_predicate() => return,
            _ if is_one_of(&["of"]) => (Shape::Of, 1),
            _ if gap.is(Mark::Comma) => (Shape::Comma, 0),
            _ => (Shape::Before, 0),
        };
        let mut item = names.starting_at(sentence, end + skipped).filter(|&index| {
            let Name { words, is_quoted, .. } = &names.all[index];
            match shape {
                // "The film the Academy chose" and "in the film, Rick says" name no film.
                Shape::Before => words.start == end && (gap.is_about(Mark::Space) || *is_quoted),
                // In "heart disease, cancer and gout" the label is an item itself.
                Shape::Comma => {
                    words.start == end
                        && !sentence.gap(words.end).is(Mark::Space)
                        && (is_plural || !names.is_listed(index))
                }
                // "The cities of Lyon and Nice" names cities, and "the cities of France" does not.
                Shape::Of if is_plural => names.is_listed(index),
                _ => true,
            }
        });
        while let Some(index) = item {
            let words = &names.all[index].words;
            // Such a name only qualifies what follows: "films of Swedish directors".
            let is_qualifier = sentence.words.get(words.end).is_some_and(|next| {
                let is_noun = next.entry.role == Role::Content && next.gap.is(Mark::Space);
                is_possessive(next) || next.gap.is(Mark::Hyphen) || is_noun && words.len() == 1
            });
            if !is_qualifier {
                visit(shape, index);
            }
            item = names.neighbours(index)[1].filter(|_| is_plural || shape == Shape::SuchAs);
        }
        if !is_plural && is_head(sentence, end) {
            let start = self.label.start
                - usize::from(sentence.role(self.label.start.wrapping_sub(1)) == Some(Role::Number));
            let (shape, is_it) = match sentence.gap(start).opens_bracket {
                true => (Shape::InBrackets, gap.closes_bracket),
                false => (Shape::After, sentence.gap(start).is(Mark::Space)),
            };
            names
                .ending_at(sentence, start)
                .filter(|_| is_it)
                .into_iter()
                .for_each(|index| visit(shape, index));
        }
    }

    /// The word before the label's modifiers: the article of "a 1975 American horror film".
    fn opener(&self) -> Option<usize> {
        let words = &self.sentence.words;
        let is_modifier = |index: usize| {
            let word = &words[index];
            let is_degree = word.entry.key() == word_key("most") || word.entry.key() == word_key("very");
            matches!(word.entry.role, Role::Content | Role::Number | Role::Modifier | Role::Conjunction)
                || is_degree
                || word.gap.is(Mark::Hyphen)
                || words[index + 1].gap.is(Mark::Hyphen)
        };
        (self.label.start.saturating_sub(MOST_MODIFIERS + 1)..self.label.start)
            .rfind(|&index| !is_modifier(index))
    }

    /// Visits the name that ends before word `end`, if it is what the sentence speaks of there.
    fn subject(&self, end: usize, shape: Shape, visit: Visit) {
        let (sentence, names) = (self.sentence, self.names);
        let Some(mut index) = names.ending_at(sentence, end) else { return };
        // "Dayton, Ohio is a city" speaks of Dayton, and "In Ohio, Dayton is a city" does too.
        let first = names.before(index).filter(|_| self.kind == Kind::Proper);
        if let Some(first) =
            first.filter(|&first| shape == Shape::Apposition || names.all[first].words.start == 0)
        {
            if names.neighbours(index)[0].is_some() {
                return;
            }
            index = first;
        }
        let start = names.all[index].words.start;
        let has_the = self.says(start.wrapping_sub(1), &["the"]);
        let start = start - usize::from(has_the);
        let is_governed = sentence.gap(start).is_about(Mark::Space)
            && sentence.role(start.wrapping_sub(1)) == Some(Role::Preposition);
        // "In Ohio, a city must" is no apposition.
        let is_other = is_governed && (shape != Shape::Apposition || start == 1);
        if !(is_other || has_the && self.kind == Kind::Common) {
            visit(shape, index);
        }
    }
}

/// Whether the noun that ends before word `end` heads its phrase. In "a film director" and in "a film and
/// television actor", "film" does not.
pub(super) fn is_head(sentence: &Sentence, end: usize) -> bool {
    let continues = |index: usize| {
        sentence.words.get(index).is_some_and(|word| {
            let is_noun = word.entry.role == Role::Content && !word.entry.ending.ends_with(b"ing");
            is_noun && word.gap.is(Mark::Space) || word.gap.is(Mark::Hyphen) || is_possessive(word)
        })
    };
    let mut end = end;
    for _ in 0..MOST_MODIFIERS {
        let has_conjunction = sentence.role(end) == Some(Role::Conjunction);
        let next = end + usize::from(has_conjunction);
        if continues(end) {
            return false;
        } else if !(has_conjunction || sentence.gap(end).is(Mark::Comma))
            || sentence
                .words
                .get(next)
                .is_none_or(|word| word.entry.role != Role::Content || word.has_capital())
        {
            break;
        }
        end = next + 1;
    }
    true
}
