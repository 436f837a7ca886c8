//! The roles of an event, and the nouns that can fill them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::syntax::{Sentence, Tag, Token, is_legal_form};
use super::wordnet::{Part, Sense, Supersense, WordNet};
use crate::text::Case;
use crate::{Error, Result};

/// The class of proper names, other than those of places and times that WordNet knows.
const NAME: &str = "name";

/// Before a class, it rules that class out.
const NOT: &str = "not ";

/// So many senses of a common noun count as whatever they are kinds of. A rarer one counts only as itself.
const SENSES: usize = 3;

/// A part that someone or something plays in an event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    /// What the output calls it.
    pub name: String,
    /// What can fill it: `name`, or any kind of a WordNet noun, such as `person` or `plant#2` for a later
    /// sense than the first. With no class, any noun can. `not vehicle` rules out those nouns, and the names that
    /// they introduce, as in "the steamer El Cid".
    #[serde(default)]
    pub classes: Vec<String>,
    /// Whether a modifier can fill it where the head is of another class, as "dynamite" in "dynamite attack".
    #[serde(default)]
    pub modifiers: bool,
    /// Patterns that are known to extract it, such as `outbreak of <X>`.
    #[serde(default)]
    pub seeds: Vec<String>,
}

impl Role {
    /// Its classes, without those that it rules out.
    pub(super) fn admitted(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().map(String::as_str).filter(|class| !class.starts_with(NOT))
    }

    /// The index among `roles` of the one called `name`.
    pub(crate) fn index(roles: &[Self], name: &str) -> Result<usize> {
        roles.iter().position(|role| role.name == name).ok_or_else(|| {
            let known: Vec<_> = roles.iter().map(|role| role.name.as_str()).collect();
            Error::input(format!("there is no role {name:?}. Use one of: {}", known.join(", ")))
        })
    }
}

/// What a noun can be.
struct Noun {
    is_name: bool,
    kinds: Vec<Sense>,
    /// What it is said to be. For a name, those are the kinds of the common noun before it.
    described: Vec<Sense>,
}

impl Noun {
    /// `None` for a pronoun or a number, which fills no role.
    fn new(tokens: &[Token], at: usize, wordnet: &WordNet) -> Option<Self> {
        let token = &tokens[at];
        // A compound or a name has one sense. A common noun may have a later one, as "home" is a building.
        let lemma = wordnet
            .exactly(&token.lemma, Part::Noun)
            .filter(|lemma| lemma.senses.first() == token.sense.as_ref());
        let later = lemma
            .filter(|_| token.case.is_none() || token.tag == Tag::Noun)
            .and_then(|lemma| lemma.senses.get(1..));
        let later = later.unwrap_or_default().iter().copied().filter(|&sense| wordnet.is_kind(sense));
        let usual = token.sense.into_iter().chain(later.clone().take(SENSES - 1));
        let kinds = usual.flat_map(|sense| wordnet.ancestors(sense)).chain(later).collect();
        // In capitals, the tagger takes many a common noun for a name.
        let common = token.case.is_none() && token.sense.is_some_and(|sense| wordnet.is_kind(sense));
        let is_name = token.is_name() && !common && !is_place_or_time(tokens, at, wordnet);
        let start = if is_name { name_ending_at(tokens, 0, at).start } else { at };
        let before = tokens[..start].iter().rfind(|token| token.word != "\"").filter(|_| token.run.is_some());
        let is_generic = start == at
            && (is_legal_form(&token.word) || matches!(&*token.word, "company" | "corporation" | "group"));
        // "An A380" and "two Spitfires" are of a kind.
        let is_counted = before.is_some_and(|before| match &*before.word {
            "a" | "an" => true,
            word => {
                before.tag == Tag::Number
                    && (word.len() < 4 || word.starts_with(char::is_alphabetic))
                    && token.word.ends_with('s')
            }
        });
        let described = if is_name { before.filter(|before| before.tag == Tag::Noun) } else { Some(token) };
        let described = described.and_then(|noun| noun.sense).map(|sense| wordnet.ancestors(sense));
        token.tag.is_noun().then(|| Self {
            is_name: is_name && !is_generic && !is_counted,
            kinds,
            described: described.unwrap_or_default(),
        })
    }
}

/// The tokens of the name that ends at `head`, from `first` on.
fn name_ending_at(tokens: &[Token], first: usize, head: usize) -> Range<usize> {
    let belongs = |token: &Token| match (token.run, tokens[head].run) {
        (Some(run), Some(own)) if run == own => {
            token.word == "&"
                || token.supersense != Some(Supersense::TIME)
                    && matches!(token.tag, Tag::Name | Tag::Noun | Tag::Adjective | Tag::Participle)
        }
        (_, Some(_)) => false,
        _ => {
            token.is_name() || token.word == "&" || token.tag == Tag::Noun && token.case == Some(Case::Title)
        }
    };
    (first..head).rfind(|&at| !belongs(&tokens[at])).map_or(first, |outside| outside + 1)..head + 1
}

/// Whether the name that ends at `head` is one that WordNet knows as a place or a time. "Air Canada" is not.
fn is_place_or_time(tokens: &[Token], head: usize, wordnet: &WordNet) -> bool {
    let is_either = |supersense| matches!(supersense, Some(Supersense::PLACE | Supersense::TIME));
    let name = &tokens[name_ending_at(tokens, 0, head)];
    if name.len() == 1 || tokens[head].run.is_none() || tokens[head].supersense == Some(Supersense::TIME) {
        return is_either(tokens[head].supersense);
    }
    let words: Vec<&str> = name.iter().map(|token| token.word.as_str()).collect();
    let sense = wordnet.exactly(&words.join("_"), Part::Noun).and_then(|noun| noun.senses.first());
    is_either(sense.and_then(|&sense| wordnet.supersense(sense)))
}

/// Where the name with this `head` ends: after "of America" in "Bank of America", and with all of "Channel 4" or "Macy's".
fn name_end(sentence: &Sentence, group: usize, head: usize) -> usize {
    let Sentence { tokens, groups, .. } = sentence;
    let (run, next) = (tokens[head].run, head + 1);
    // "Acme of Ohio" only says where Acme is.
    let takes_of = tokens[head].sense.is_some() && !is_legal_form(&tokens[head].word);
    let complement = groups.get(group + 1).filter(|other| {
        takes_of && run.is_some() && other.parent == Some(group) && tokens[other.head].run == run
    });
    let has_number =
        next < groups[group].tokens.end && tokens[next].tag == Tag::Number && tokens[next].word.len() < 4;
    let has_possessive =
        tokens.get(next).is_some_and(|token| token.word == "'s" && token.tag == Tag::Possessive)
            && groups.get(group + 1).is_none_or(|other| other.possessor != Some(group));
    complement
        .map_or(next + usize::from((has_number || has_possessive) && run.is_some()), |other| other.head + 1)
}

/// The selectional restriction of one role.
pub(super) struct Restriction {
    names: bool,
    modifiers: bool,
    senses: Vec<Sense>,
    excluded: Vec<Sense>,
}

impl Restriction {
    pub fn new(role: &Role, wordnet: &WordNet) -> Result<Self> {
        let sense = |class: &str| {
            let (noun, number) = class.split_once('#').unwrap_or((class, "1"));
            let lemma = wordnet.lemmas(&noun.trim().to_lowercase().replace(' ', "_"))[Part::Noun as usize];
            let sense =
                lemma.and_then(|lemma| lemma.senses.get(number.parse::<usize>().ok()?.checked_sub(1)?));
            sense.copied().ok_or_else(|| {
                Error::input(format!(
                    "the class {class:?} of the role {:?} is not a noun sense in WordNet. Use a common noun such \
                     as \"person\", a numbered sense such as \"plant#2\", or \"{NAME}\"",
                    role.name
                ))
            })
        };
        let (names, nouns): (Vec<_>, Vec<_>) =
            role.admitted().partition(|class| class.eq_ignore_ascii_case(NAME));
        Ok(Self {
            names: !names.is_empty(),
            modifiers: role.modifiers,
            senses: nouns.into_iter().map(sense).collect::<Result<_>>()?,
            excluded: role
                .classes
                .iter()
                .filter_map(|class| class.strip_prefix(NOT))
                .map(sense)
                .collect::<Result<_>>()?,
        })
    }

    /// For each of `restrictions`, the token of a noun group that it admits as the head of a filler.
    pub fn heads(
        restrictions: &[Self],
        sentence: &Sentence,
        group: usize,
        wordnet: &WordNet,
    ) -> Vec<Option<usize>> {
        let group = &sentence.groups[group];
        let first = if restrictions.iter().any(|restriction| restriction.modifiers) {
            group.tokens.start
        } else {
            group.head
        };
        let nouns: Vec<_> = (first..=group.head)
            .filter_map(|at| Some((at, Noun::new(&sentence.tokens, at, wordnet)?)))
            .collect();
        let head = |restriction: &Self| {
            nouns
                .iter()
                .rfind(|(at, noun)| (*at == group.head || restriction.modifiers) && restriction.admits(noun))
        };
        restrictions.iter().map(|restriction| head(restriction).map(|(at, _)| *at)).collect()
    }

    fn admits(&self, noun: &Noun) -> bool {
        let fits = !self.names && self.senses.is_empty()
            || self.names && noun.is_name
            || self.senses.iter().any(|sense| noun.kinds.contains(sense));
        fits && !self.excluded.iter().any(|sense| noun.described.contains(sense))
    }

    /// The words of a group up to `head`, without determiners. For a role that takes names alone, just the name.
    pub fn filler(&self, sentence: &Sentence, group: usize, head: usize) -> Range<usize> {
        let (tokens, first) = (&sentence.tokens, sentence.groups[group].tokens.start);
        let start = match self.names && self.senses.is_empty() {
            true => name_ending_at(tokens, first, head).start,
            false => (first..head).rfind(|&at| tokens[at].tag == Tag::Determiner).map_or(first, |at| at + 1),
        };
        start..name_end(sentence, group, head)
    }
}
