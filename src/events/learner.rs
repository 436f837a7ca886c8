//! The steps of learning: from seeds, from labelled documents, and from unlabelled text.

use std::sync::Arc;

use super::classifier::Classifier;
use super::expansion::Expansion;
use super::extraction::Extraction;
use super::hashing::hash;
use super::labelled::Labelled;
use super::matching::{Matching, without_punctuation};
use super::model::Model;
use super::rules::{Matcher, Origin, Rule};
use super::score::Scores;
use super::settings::Settings;
use super::statistics::{Statistics, rlogf};
use super::syntax::{Parser, Token};
use crate::progress::Progress;
use crate::{Error, Result};

/// The classifiers need so many documents with a filler.
const MIN_LABELLED: usize = 20;
/// A model with classifiers lists the patterns that have this weight in them, and extract two fillers.
const NOTABLE_WEIGHT: f64 = 1.0;

/// Learns the roles of one domain.
pub struct Learner<'a> {
    settings: &'a Settings,
    parser: Arc<Parser>,
}

impl<'a> Learner<'a> {
    /// Checks `settings`, and reads WordNet.
    pub fn new(settings: &'a Settings) -> Result<Self> {
        settings.check()?;
        let learner = Self { settings, parser: Parser::open(&settings.wordnet)? };
        learner.matcher(&[])?;
        Ok(learner)
    }

    /// The parser that it learns with.
    pub fn parser(&self) -> &Parser {
        &self.parser
    }

    fn matcher(&self, rules: &[Rule]) -> Result<Matcher> {
        Matcher::new(&self.settings.roles, rules, self.parser.clone())
    }

    /// The rules for the roles' seeds.
    pub fn seeds(&self) -> Result<Vec<Rule>> {
        let seeds = self
            .settings
            .roles
            .iter()
            .enumerate()
            .flat_map(|(index, role)| role.seeds.iter().map(move |seed| (index, seed)));
        seeds.map(|(role, seed)| Rule::given(role, seed, None, &self.parser)).collect()
    }

    /// AutoSlog-TS (Riloff 1996): the patterns that occur mostly in relevant documents, by RlogF. Where a
    /// person would review them, each gets the roles whose fillers it extracts often enough.
    pub fn autoslog(&self, documents: &[Labelled]) -> Result<Vec<Rule>> {
        let review = &self.settings.review;
        Ok(self.count_labelled(documents)?.rank(|pattern, counts, role| {
            let score = rlogf(counts.relevant, counts.extractions);
            let ranks = counts.extractions >= review.min_frequency && score >= review.min_rlogf;
            let fills = counts.right[role] >= review.min_matches
                && counts.right[role] as f64 >= review.min_precision * counts.fitting[role] as f64;
            (ranks && fills).then(|| counts.rule(pattern, role, Origin::Labelled, score))
        }))
    }

    fn count_labelled(&self, documents: &[Labelled]) -> Result<Statistics> {
        let matcher = self.matcher(&[])?;
        Ok(Statistics::of(documents, |statistics, document| {
            let heads = document.keys(Matching::Head);
            for sentence in self.parser.parse(&document.text) {
                let fills =
                    |noun: &Token, role: usize| heads[role].contains(&without_punctuation(&noun.word));
                statistics.count(&sentence, document.is_relevant(), &matcher, fills);
            }
        }))
    }

    /// Trains classifiers on `documents`, with `background` to show how words are used. Also returns their
    /// scores by head noun under cross-validation.
    pub fn classify(
        &self,
        documents: &[Labelled],
        background: &[String],
        progress: &dyn Progress,
    ) -> Result<(Model, Scores)> {
        let Settings { roles, min_probability, .. } = self.settings;
        let relevant = documents.iter().filter(|document| document.is_relevant()).count();
        if relevant < MIN_LABELLED {
            return Err(Error::input(format!(
                "{relevant} documents have a filler, and the method `full` needs at least {MIN_LABELLED}. Label \
                 more, or use the method `baseline` or `paper`"
            )));
        }
        let mut sorted: Vec<&Labelled> = documents.iter().collect();
        sorted.sort_by_cached_key(|document| (hash(&document.text), &document.key));
        let (classifier, mut held_out) =
            Classifier::fit(&sorted, roles.len(), background, &self.parser, progress)?;
        held_out.iter_mut().for_each(|found| found.retain(|found| found.probability >= *min_probability));
        let fillers: Vec<_> = held_out.iter().map(|found| Extraction::by_role(found, roles.len())).collect();
        let scores = Scores::new(
            fillers.iter().zip(&sorted).map(|(fillers, document)| (&fillers[..], &document.key[..])),
            Matching::Head,
        );
        let rules = self.count_labelled(documents)?.rank(|pattern, counts, role| {
            let weight = classifier.weight(pattern, role);
            (weight >= NOTABLE_WEIGHT && counts.right[role] >= 2)
                .then(|| counts.rule(pattern, role, Origin::Labelled, weight))
        });
        Ok((
            Model {
                min_probability: *min_probability,
                classifier: Some(classifier),
                ..Model::of_rules(self.settings, rules)
            },
            scores,
        ))
    }

    /// Finds how the patterns of unlabelled `texts` stand to the `known` ones.
    pub fn expand<'b>(&'b self, known: &'b [Rule], texts: &[String]) -> Result<Expansion<'b>> {
        Expansion::new(self.settings, &self.parser, known, texts)
    }
}
