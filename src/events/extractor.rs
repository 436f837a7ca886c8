//! Applies a model to texts.

use super::extraction::{Argument, Extraction, Grouper};
use super::model::Model;
use super::rules::{Hit, Matcher};
use super::syntax::{Parser, Sentence, absolute};
use crate::{Error, Result};

/// Classifiers learn from labels of whole documents, so they join triggers that are up to so many sentences apart.
const CLASSIFIER_REACH: usize = 3;

/// A model with all that it needs to read texts. Threads can share it.
pub struct Extractor {
    model: Model,
    matcher: Matcher,
    grouper: Grouper,
}

impl Extractor {
    /// Reads the model's WordNet. Fails if that lacks one of its classes, or if its classifiers learned with another.
    pub fn new(mut model: Model) -> Result<Self> {
        if !(0.0..=1.0).contains(&model.min_probability) {
            return Err(Error::input("give --min-probability a number from 0 to 1"));
        }
        if let Some(rule) = model.rules.iter().find(|rule| rule.role >= model.roles.len()) {
            return Err(Error::input(format!(
                "the pattern {:?} has a role that the model lacks",
                rule.pattern
            )));
        }
        let parser = Parser::open(&model.wordnet)?;
        model.wordnet = absolute(&model.wordnet);
        if model.classifier.as_ref().is_some_and(|classifier| !classifier.fits(&parser.wordnet)) {
            return Err(Error::input(format!(
                "the model was learned with another version of WordNet than the one in {}. Name that version's \
                 folder with --wordnet, or learn the model again",
                model.wordnet.display()
            )));
        }
        Ok(Self {
            matcher: Matcher::new(&model.roles, &model.rules, parser)?,
            grouper: Grouper::new(&model.rules, if model.is_rules() { 0 } else { CLASSIFIER_REACH }),
            model,
        })
    }

    /// The model that it applies.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The fillers in `text`: by event, then by role, and then best first.
    pub fn extract(&self, text: &str) -> Vec<Extraction> {
        let (parser, mut arguments) = (&self.matcher.parser, Vec::new());
        if let Some(classifier) = &self.model.classifier {
            let mut before = 0;
            for passage in parser.passages(text) {
                let sentences = passage.len();
                let found = classifier.extract(passage, &parser.wordnet).into_iter();
                arguments.extend(found.map(|found| Argument { sentence: before + found.sentence, ..found }));
                before += sentences;
            }
        } else {
            for (index, sentence) in parser.parse(text).enumerate() {
                let hits = self.matcher.hits(&sentence).into_iter();
                arguments.extend(hits.map(|hit| self.argument(&sentence, index, &hit)));
            }
        }
        arguments.retain(|argument| argument.extraction.probability >= self.model.min_probability);
        self.grouper.group(arguments)
    }

    fn argument(&self, sentence: &Sentence, index: usize, hit: &Hit) -> Argument {
        let filler = self.matcher.restrictions[hit.rule.role].filler(sentence, hit.group, hit.head);
        let extraction = Extraction {
            event: 0,
            role: hit.rule.role,
            filler: sentence.filler(filler).into(),
            probability: hit.rule.probability,
            pattern: hit.rule.pattern.clone(),
            evidence: sentence.quote(sentence.context(hit.head)).into(),
        };
        Argument { extraction, sentence: index, trigger: hit.found.trigger.tokens }
    }
}
