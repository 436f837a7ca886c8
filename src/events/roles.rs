//! The roles of an event, the nouns that can fill them, and documents in which they are labelled.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::score::Matching;
use super::syntax::{Sentence, Tag, Token};
use super::wordnet::{Part, Sense, Topic, WordNet};
use crate::text::Case;
use crate::{Error, Result};

/// The class of proper names, other than those of places and times that WordNet knows.
const NAME: &str = "name";

/// So many senses of a common noun count as whatever they are kinds of. A rarer one counts only as itself.
const SENSES: usize = 3;

/// A part that someone or something plays in an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    /// What the output calls it.
    pub name: String,
    /// What can fill it: `name`, or any kind of a WordNet noun, such as `person` or `plant#2` for a later
    /// sense than the first. With no class, any noun can.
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
    /// The index among `roles` of the one called `name`.
    pub fn index(roles: &[Self], name: &str) -> Result<usize> {
        roles.iter().position(|role| role.name == name).ok_or_else(|| {
            let known: Vec<_> = roles.iter().map(|role| role.name.as_str()).collect();
            Error::input(format!("there is no role {name:?}. Use one of: {}", known.join(", ")))
        })
    }
}

/// One filler of a role, by each of the names that a document gives it.
pub type Entity = Vec<String>;

/// A document with its key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Labelled {
    /// What the document is called.
    pub id: String,
    /// Its text. A line break ends a sentence.
    pub text: String,
    /// The fillers of each role, in the order of the roles.
    pub key: Vec<Vec<Entity>>,
}

impl Labelled {
    /// Whether it tells of an event at all.
    pub fn is_relevant(&self) -> bool {
        self.key.iter().any(|entities| !entities.is_empty())
    }

    /// For each role, the form in which its fillers are compared.
    pub(super) fn keys(&self, matching: Matching) -> Vec<BTreeSet<String>> {
        self.key
            .iter()
            .map(|entities| entities.iter().flatten().map(|name| matching.key(name)).collect())
            .collect()
    }
}

/// What a noun can be.
struct Noun {
    is_name: bool,
    kinds: Vec<Sense>,
}

impl Noun {
    /// `None` for a pronoun or a number, which fills no role.
    fn new(token: &Token, wordnet: &WordNet) -> Option<Self> {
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
        let is_name = token.is_name() && !common && !matches!(token.topic, Some(Topic::PLACE | Topic::TIME));
        token.tag.is_noun().then_some(Self { is_name, kinds })
    }
}

/// The selectional restriction of one role.
pub(super) struct Restriction {
    names: bool,
    modifiers: bool,
    senses: Vec<Sense>,
}

impl Restriction {
    pub fn new(role: &Role, wordnet: &WordNet) -> Result<Self> {
        let sense = |class: &String| {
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
            role.classes.iter().partition(|class| class.eq_ignore_ascii_case(NAME));
        Ok(Self {
            names: !names.is_empty(),
            modifiers: role.modifiers,
            senses: nouns.into_iter().map(sense).collect::<Result<_>>()?,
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
            .filter_map(|at| Some((at, Noun::new(&sentence.tokens[at], wordnet)?)))
            .collect();
        let head = |restriction: &Self| {
            nouns
                .iter()
                .rfind(|(at, noun)| (*at == group.head || restriction.modifiers) && restriction.admits(noun))
        };
        restrictions.iter().map(|restriction| head(restriction).map(|(at, _)| *at)).collect()
    }

    fn admits(&self, noun: &Noun) -> bool {
        !self.names && self.senses.is_empty()
            || self.names && noun.is_name
            || self.senses.iter().any(|sense| noun.kinds.contains(sense))
    }

    /// The words of a group up to `head`, without determiners, and for a role that takes names alone,
    /// without the common nouns before the name.
    pub fn filler<'a>(&self, sentence: &Sentence<'a>, group: usize, head: usize) -> &'a str {
        let belongs = |token: &Token| match self.names && self.senses.is_empty() {
            true => {
                token.is_name()
                    || token.word == "&"
                    || token.tag == Tag::Noun && token.case == Some(Case::Title)
            }
            false => token.tag != Tag::Determiner,
        };
        let first = sentence.groups[group].tokens.start;
        let outside = (first..head).rfind(|&at| !belongs(&sentence.tokens[at]));
        sentence.filler(outside.map_or(first, |outside| outside + 1)..head + 1)
    }
}
