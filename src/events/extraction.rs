//! A learned model, and how it is applied to a text.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::classifier::Classifier;
use super::roles::{Restriction, Role};
use super::score::Matching;
use super::settings::Settings;
use super::syntax::{Parser, Sentence, normalise};
use crate::Result;

/// A longer document is taken as several, so that memory is bounded.
pub(super) const MAX_SENTENCES: usize = 500;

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
    pub fn given(role: usize, pattern: &str, probability: Option<f64>, parser: &Parser) -> Result<Self> {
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

/// A filler that was found in a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    /// An index among the roles.
    pub role: usize,
    /// As the document writes it.
    pub filler: String,
    /// That it fills the role.
    pub probability: f64,
    /// The pattern that speaks for it most. The classifiers can find a filler that no pattern extracts.
    pub pattern: String,
    /// The sentence in which it has the role.
    pub evidence: String,
}

impl Extraction {
    /// The fillers among `found` of each of so many `roles`.
    pub fn by_role(found: &[Self], roles: usize) -> Vec<Vec<String>> {
        let mut fillers = vec![Vec::new(); roles];
        found.iter().for_each(|found| fillers[found.role].push(found.filler.clone()));
        fillers
    }
}

/// All that is needed to extract the roles of a domain, but for WordNet.
#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    /// What it extracts.
    pub roles: Vec<Role>,
    /// Its patterns. With classifiers they only show which patterns those rely on most.
    pub rules: Vec<Rule>,
    /// Less likely fillers are not reported.
    pub min_probability: f64,
    /// Where WordNet was when it was learned.
    pub wordnet: PathBuf,
    pub(super) classifier: Option<Classifier>,
}

impl Model {
    /// A model that reports whatever `rules` extract.
    pub fn of_rules(settings: &Settings, rules: Vec<Rule>) -> Self {
        let Settings { roles, wordnet, .. } = settings.clone();
        Self { roles, rules, min_probability: 0.0, wordnet, classifier: None }
    }

    /// Whether it extracts by its rules alone.
    pub fn is_rules(&self) -> bool {
        self.classifier.is_none()
    }
}

/// A model that is ready to read texts.
pub struct Extractor<'a> {
    model: &'a Model,
    parser: &'a Parser,
    matcher: Matcher<'a>,
}

impl<'a> Extractor<'a> {
    /// Fails if the parser's WordNet lacks one of the model's classes.
    pub fn new(model: &'a Model, parser: &'a Parser) -> Result<Self> {
        Ok(Self { model, parser, matcher: Matcher::new(&model.roles, &model.rules, parser)? })
    }

    /// The distinct fillers in `text`, by role and then best first.
    pub fn extract(&self, text: &str) -> Vec<Extraction> {
        let (mut sentences, mut found) = (self.parser.parse(text).peekable(), Vec::new());
        if let Some(classifier) = &self.model.classifier {
            while sentences.peek().is_some() {
                found.extend(
                    classifier
                        .extract(sentences.by_ref().take(MAX_SENTENCES).collect(), &self.parser.wordnet),
                );
            }
        }
        for sentence in sentences {
            found.extend(self.matcher.matches(&sentence).map(|(rule, group, head)| Extraction {
                role: rule.role,
                filler: self.matcher.restrictions[rule.role].filler(&sentence, group, head).into(),
                probability: rule.probability,
                pattern: rule.pattern.clone(),
                evidence: sentence.text().into(),
            }));
        }
        found.sort_by(|one, other| {
            one.role.cmp(&other.role).then(other.probability.total_cmp(&one.probability))
        });
        let mut seen = BTreeSet::new();
        found.retain(|found| {
            found.probability >= self.model.min_probability
                && seen.insert((found.role, Matching::Exact.key(&found.filler)))
        });
        found
    }
}

/// Applies rules to parsed sentences.
pub(super) struct Matcher<'a> {
    parser: &'a Parser,
    /// By role.
    restrictions: Vec<Restriction>,
    rules: FxHashMap<&'a str, Vec<&'a Rule>>,
}

impl<'a> Matcher<'a> {
    pub fn new(roles: &[Role], rules: &'a [Rule], parser: &'a Parser) -> Result<Self> {
        let restrictions =
            roles.iter().map(|role| Restriction::new(role, &parser.wordnet)).collect::<Result<_>>()?;
        let mut matcher = Self { parser, restrictions, rules: FxHashMap::default() };
        rules.iter().for_each(|rule| matcher.rules.entry(&rule.pattern).or_default().push(rule));
        Ok(matcher)
    }

    /// For each role, the token of a noun group that could head its filler.
    pub fn heads(&self, sentence: &Sentence, group: usize) -> Vec<Option<usize>> {
        Restriction::heads(&self.restrictions, sentence, group, &self.parser.wordnet)
    }

    /// Each rule that extracts a filler, with the noun group and the token that heads the filler.
    pub fn matches(&self, sentence: &Sentence) -> impl Iterator<Item = (&'a Rule, usize, usize)> {
        let rules = sentence.patterns().flat_map(|(group, found)| {
            self.rules.get(found.pattern.as_str()).into_iter().flatten().map(move |&rule| (rule, group))
        });
        rules.filter_map(|(rule, group)| Some((rule, group, self.heads(sentence, group)[rule.role]?)))
    }
}
