//! Patterns with their roles, and how they are matched.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::roles::{Restriction, Role};
use super::syntax::{Match, Parser, Sentence, normalise};
use crate::Result;

/// The most words before a pattern's noun that the pattern can name, as "chief" in `chief executive of <X>`.
const MAX_MODIFIERS: usize = 3;
/// With no "and", fewer names than this are an apposition or an address, and no list.
const SHORTEST_BARE_LIST: usize = 4;

/// Where a rule comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// The user.
    Given,
    /// Labelled documents.
    Labelled,
    /// The index.
    Web,
}

/// A pattern that extracts a role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// An index among the roles.
    pub role: usize,
    /// Such as `<X> was kidnapped`.
    pub pattern: String,
    /// That what it extracts fills the role.
    pub probability: f64,
    /// Where it comes from.
    pub origin: Origin,
    /// Its template, such as `<subj> PassVP`; empty if it has not been seen in a text.
    pub template: String,
    /// How many nouns of the role's classes it extracted while it was learned.
    pub extractions: u64,
    /// What it was ranked by: RlogF, semantic affinity, or its weight in the classifiers.
    pub score: f64,
}

impl Rule {
    /// The rule for a pattern as a user typed it. With no probability, it is taken to be right nine times in ten.
    pub(crate) fn given(
        role: usize,
        pattern: &str,
        probability: Option<f64>,
        parser: &Parser,
    ) -> Result<Self> {
        let (pattern, probability) = (normalise(pattern, &parser.wordnet)?, probability.unwrap_or(0.9));
        Ok(Self {
            role,
            pattern,
            probability,
            origin: Origin::Given,
            template: String::new(),
            extractions: 0,
            score: 0.0,
        })
    }
}

/// A rule that extracts a filler from a sentence.
pub(super) struct Hit<'a> {
    pub rule: &'a Rule,
    pub found: &'a Match,
    pub group: usize,
    /// The token that heads the filler.
    pub head: usize,
}

/// Applies rules to parsed sentences.
pub(super) struct Matcher {
    pub parser: Arc<Parser>,
    /// By role.
    pub restrictions: Vec<Restriction>,
    by_pattern: FxHashMap<String, Vec<Rule>>,
    /// Those of all the patterns.
    words: FxHashSet<String>,
}

impl Matcher {
    /// Fails if the parser's WordNet lacks a class of one of the `roles`.
    pub fn new(roles: &[Role], rules: &[Rule], parser: Arc<Parser>) -> Result<Self> {
        let restrictions =
            roles.iter().map(|role| Restriction::new(role, &parser.wordnet)).collect::<Result<_>>()?;
        let mut by_pattern = FxHashMap::<String, Vec<Rule>>::default();
        rules.iter().for_each(|rule| by_pattern.entry(rule.pattern.clone()).or_default().push(rule.clone()));
        let words = rules.iter().flat_map(|rule| rule.pattern.split(' ')).map(str::to_owned).collect();
        Ok(Self { parser, restrictions, by_pattern, words })
    }

    /// For each role, the token of a noun group that could head its filler.
    pub fn heads(&self, sentence: &Sentence, group: usize) -> Vec<Option<usize>> {
        Restriction::heads(&self.restrictions, sentence, group, &self.parser.wordnet)
    }

    /// The patterns of rules that are `found` with modifiers before its noun.
    pub fn with_modifiers(&self, sentence: &Sentence, found: &Match) -> Vec<&str> {
        let (noun, mut patterns) = (found.trigger.tokens[1], Vec::new());
        let tokens = &sentence.tokens;
        let is_named = |&at: &usize| tokens[noun].tag.is_noun() && self.words.contains(&tokens[at].word);
        for first in (noun.saturating_sub(MAX_MODIFIERS)..noun).rev().take_while(is_named) {
            let mut words: Vec<&str> = found.pattern.split(' ').collect();
            let Some(place) = words.iter().rposition(|&word| word == tokens[noun].lemma) else { break };
            words.splice(place..place, tokens[first..noun].iter().map(|token| token.word.as_str()));
            patterns
                .extend(self.by_pattern.get_key_value(&words.join(" ")).map(|(pattern, _)| pattern.as_str()));
        }
        patterns
    }

    /// What the rules extract from the statements that `sentence` asserts.
    pub fn hits<'a>(&'a self, sentence: &'a Sentence) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        for (group, found) in sentence.patterns().filter(|(_, found)| found.is_asserted()) {
            let patterns = self.with_modifiers(sentence, found).into_iter().chain([found.pattern.as_str()]);
            for rule in patterns.filter_map(|pattern| self.by_pattern.get(pattern)).flatten() {
                let head = self.heads(sentence, group)[rule.role].filter(|_| !is_aside(sentence, group));
                hits.extend(head.map(|head| Hit { rule, found, group, head }));
            }
        }
        hits
    }
}

/// Whether `group` only says more about the name before it, as in "Acme (ACM)", "Acme, a Zed Company" and "Acme, Ohio".
fn is_aside(sentence: &Sentence, group: usize) -> bool {
    let Sentence { tokens, groups, .. } = sentence;
    let Some(leader) = groups[group].leader else { return false };
    let before = |group: usize| tokens[groups[group].tokens.start - 1].word.as_str();
    let members = || (leader + 1..groups.len()).filter(|&other| groups[other].leader == Some(leader));
    let is_name = |group: usize| sentence.head(group).run.is_some();
    let is_listed = members().nth(SHORTEST_BARE_LIST - 2).is_some()
        || members().any(|other| other >= group && !matches!(before(other), "," | "(" | "--"));
    let is_bracketed = tokens[groups[group - 1].tokens.end..groups[group].tokens.start]
        .iter()
        .any(|token| token.word == "(");
    let is_description =
        before(group) == "," && matches!(&*tokens[groups[group].tokens.start].word, "a" | "an");
    is_name(group) && is_name(leader) && (is_bracketed || is_description || !is_listed)
}
