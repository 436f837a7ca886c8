//! The `full` method for labelled documents: stacked classifiers that weigh every noun.
//!
//! Regressions score each mention of a noun, each noun over all its mentions, each sentence and the
//! document. Boosted trees pool those scores into the probability that a noun heads a filler, and one more
//! regression says where the filler starts and ends. The trees learn from scores that were given by
//! regressions which had not seen the document, as new documents' scores will be.

mod aliases;
mod embeddings;
mod features;
mod linear;
mod pooling;
mod spans;

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::embeddings::Embeddings;
use self::features::{Featurised, Mention, pattern_feature, word_and_sense};
use self::linear::{FOLDS, Features, Linear};
use self::pooling::{Pooled, Scored, pool};
use super::extraction::{Argument, Extraction};
use super::labelled::Labelled;
use super::matching::Matching;
use super::syntax::{Match, Parser, Sentence};
use super::wordnet::{Part, WordNet};
use crate::Result;
use crate::model::{Boosting, Forest, sigmoid};
use crate::progress::{Amount, Progress};

/// Less likely fillers are not reported.
const FLOOR: f64 = 0.05;
/// A filler takes part in an event at each mention whose log-odds are within this of its best.
const MENTION_MARGIN: f32 = 1.5;

// These were chosen by cross-validation on the development texts of MUC-4.
const NOUN_COST: f64 = 15.0;
const SENTENCE_COST: f64 = 6.0;
const DOCUMENT_COST: f64 = 30.0;
const SPAN_COST: f64 = 12.0;
/// The weight of a mention that has a filler's head but not all its words.
const UNANCHORED: f64 = 0.3;
const BOOSTING: Boosting = Boosting { trees: 200, depth: 4, rate: 0.05, penalty: 10.0 };

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Classifier {
    embeddings: Embeddings,
    documents: Linear,
    sentences: Linear,
    mentions: Linear,
    candidates: Linear,
    spans: Linear,
    /// For each fold, the trees that have not seen it.
    forests: Vec<Forest>,
}

/// A training document with its key, by role.
struct Training<'a> {
    featurised: Featurised<'a>,
    heads: Vec<BTreeSet<String>>,
    fillers: Vec<BTreeSet<String>>,
    /// For each role, the mentions at which a filler stands word for word.
    anchors: Vec<Vec<usize>>,
}

impl<'a> Training<'a> {
    fn new(document: &'a Labelled, parser: &Parser, embeddings: &'a Embeddings) -> Self {
        let featurised = Featurised::new(parser.parse(&document.text).collect(), &parser.wordnet, embeddings);
        let (heads, fillers) = (document.keys(Matching::Head), document.keys(Matching::Exact));
        let mut document = Self { featurised, heads, fillers, anchors: Vec::new() };
        let anchors = |role| {
            let is_anchor = |&index: &usize| {
                let mention = document.featurised.mentions[index];
                document.fills(mention.candidate, role)
                    && spans::spans(&document.featurised, mention)
                        .into_iter()
                        .any(|span| document.is_filler(mention, span, role))
            };
            (0..document.featurised.mentions.len()).filter(is_anchor).collect()
        };
        document.anchors = (0..document.heads.len()).map(anchors).collect();
        document
    }

    fn fills(&self, candidate: usize, role: usize) -> bool {
        self.heads[role].contains(&self.featurised.candidates[candidate].head)
    }

    fn is_filler(&self, mention: Mention, span: Range<usize>, role: usize) -> bool {
        self.fillers[role]
            .contains(&Matching::Exact.key(self.featurised.sentences[mention.sentence].quote(span)))
    }

    /// The anchors of `role`, or of every role if it is one past the last.
    fn anchors_of(&self, role: usize) -> impl Iterator<Item = Mention> {
        let anchors = self.anchors.get(role).map_or(&self.anchors[..], std::slice::from_ref);
        anchors.iter().flatten().map(|&mention| self.featurised.mentions[mention])
    }

    /// Every span around every mention of a filler's head, and whether it is the filler.
    fn spans(&self) -> (Vec<Features>, Vec<bool>) {
        let pairs = (0..self.heads.len())
            .flat_map(|role| self.featurised.mentions.iter().map(move |&mention| (mention, role)));
        let examples = pairs.filter(|&(mention, role)| self.fills(mention.candidate, role)).flat_map(
            |(mention, role)| {
                let example = move |span| {
                    (
                        spans::features(&self.featurised, mention, &span, role),
                        self.is_filler(mention, span, role),
                    )
                };
                spans::spans(&self.featurised, mention).into_iter().map(example)
            },
        );
        examples.unzip()
    }
}

impl Classifier {
    /// Trains on `documents`, and learns the usage of words from `background`. Both are in an order that
    /// depends on their content alone. Also returns what is extracted from each document by the classifiers
    /// that have not seen it.
    pub fn fit(
        documents: &[&Labelled],
        roles: usize,
        background: &[String],
        parser: &Parser,
        progress: &dyn Progress,
    ) -> Result<(Self, Vec<Vec<Extraction>>)> {
        progress.stage("Training classifiers", Amount::Steps(5));
        let step = || {
            progress.advance(1);
            progress.checkpoint()
        };
        let embeddings = Embeddings::learn(background);
        step()?;
        let training: Vec<Training> =
            documents.par_iter().map(|document| Training::new(document, parser, &embeddings)).collect();
        step()?;
        let rows = |of: for<'a> fn(&'a Featurised) -> &'a [Features]| {
            training.iter().map(|document| of(&document.featurised)).collect::<Vec<_>>()
        };
        let mentions =
            Linear::fit(&rows(|featurised| &featurised.of_mentions), roles, |document, mention, role| {
                let document = &training[document];
                let candidate = document.featurised.mentions[mention].candidate;
                let fills = document.fills(candidate, role);
                let mentions = document.featurised.candidates[candidate].mentions.len() as f64;
                let doubtful = fills && document.anchors[role].binary_search(&mention).is_err();
                (fills, NOUN_COST / mentions.sqrt() * if doubtful { UNANCHORED } else { 1.0 })
            });
        step()?;
        let (spans, right): (Vec<_>, Vec<_>) = training.par_iter().map(Training::spans).unzip();
        let mut classifier = Self {
            embeddings: embeddings.clone(),
            mentions,
            candidates: Linear::fit(
                &rows(|featurised| &featurised.of_candidates),
                roles,
                |document, candidate, role| (training[document].fills(candidate, role), NOUN_COST),
            ),
            sentences: Linear::fit(
                &rows(|featurised| &featurised.of_sentences),
                roles + 1,
                |document, sentence, role| {
                    (
                        training[document].anchors_of(role).any(|mention| mention.sentence == sentence),
                        SENTENCE_COST,
                    )
                },
            ),
            documents: Linear::fit(
                &rows(|featurised| &featurised.of_document),
                roles + 1,
                |document, _, role| (training[document].anchors_of(role).next().is_some(), DOCUMENT_COST),
            ),
            spans: Linear::fit(
                &spans.iter().map(Vec::as_slice).collect::<Vec<_>>(),
                1,
                |document, span, _| (right[document][span], SPAN_COST),
            ),
            forests: Vec::new(),
        };
        step()?;
        let pooled: Vec<_> = training
            .par_iter()
            .enumerate()
            .map(|(index, document)| classifier.pool(&document.featurised, index % FOLDS))
            .collect();
        let forest = |fold| {
            let seen = training.iter().zip(&pooled).enumerate().filter(|(index, _)| index % FOLDS != fold);
            let examples = seen.flat_map(|(_, (document, (_, pooled)))| {
                pooled.iter().map(|pooled| (&pooled.row[..], document.fills(pooled.candidate, pooled.role)))
            });
            Forest::fit(&examples.collect::<Vec<_>>(), BOOSTING)
        };
        classifier.forests = (0..FOLDS).into_par_iter().map(forest).collect();
        step()?;
        let held_out =
            training.par_iter().zip(&pooled).enumerate().map(|(index, (document, (scored, pooled)))| {
                let fold = index % FOLDS;
                let found = classifier.arguments(
                    &document.featurised,
                    scored,
                    pooled,
                    fold,
                    &classifier.forests[fold..=fold],
                );
                found.into_iter().map(|argument| argument.extraction).collect()
            });
        let held_out = held_out.collect();
        let Self { documents, sentences, mentions, candidates, spans, .. } = &mut classifier;
        [documents, sentences, mentions, candidates, spans].into_iter().for_each(Linear::average);
        Ok((classifier, held_out))
    }

    /// The fillers in a run of sentences.
    pub fn extract(&self, sentences: Vec<Sentence>, wordnet: &WordNet) -> Vec<Argument> {
        let featurised = Featurised::new(sentences, wordnet, &self.embeddings);
        let (scored, pooled) = self.pool(&featurised, 0);
        self.arguments(&featurised, &scored, &pooled, 0, &self.forests)
    }

    /// Whether `wordnet` is the one that it learned with. Senses are known by their offsets, which differ between
    /// versions. With the right one, most of the words that it knows have a sense that it knows.
    pub fn fits(&self, wordnet: &WordNet) -> bool {
        const MIN_WORDS: usize = 5;
        [Part::Noun, Part::Verb].into_iter().all(|part| {
            let features = wordnet.all(part).filter_map(word_and_sense);
            let known: Vec<_> = features.filter(|&[word, _]| self.sentences.knows(word)).collect();
            known.len() < MIN_WORDS
                || 4 * known.iter().filter(|&&[_, sense]| self.sentences.knows(sense)).count() >= known.len()
        })
    }

    /// How much it speaks for `role` that a noun is extracted by `pattern`.
    pub fn weight(&self, pattern: &str, role: usize) -> f64 {
        self.mentions.weight(pattern_feature(pattern), role).into()
    }

    fn pool(&self, featurised: &Featurised, fold: usize) -> (Scored, Vec<Pooled>) {
        let scores =
            |linear: &Linear, rows: &[Features]| rows.iter().map(|row| linear.scores(row, fold)).collect();
        let scored = Scored {
            document: self.documents.scores(&featurised.of_document[0], fold),
            sentences: scores(&self.sentences, &featurised.of_sentences),
            mentions: scores(&self.mentions, &featurised.of_mentions),
            candidates: scores(&self.candidates, &featurised.of_candidates),
        };
        let pooled = pool(featurised, &scored);
        (scored, pooled)
    }

    fn arguments(
        &self,
        featurised: &Featurised,
        scored: &Scored,
        pooled: &[Pooled],
        fold: usize,
        forests: &[Forest],
    ) -> Vec<Argument> {
        let mut found = Vec::new();
        for &Pooled { candidate, role, ref row } in pooled {
            let probability =
                sigmoid(forests.iter().map(|forest| forest.score(row)).sum::<f64>() / forests.len() as f64);
            if probability < FLOOR {
                continue;
            }
            let mentions = featurised.candidates[candidate].mentions.iter();
            let mentions: Vec<_> =
                mentions.map(|&mention| (mention, scored.mentions[mention][role])).collect();
            let telling = self.telling(featurised, &mentions, role);
            let fit = |mention, span: &Range<usize>| {
                self.spans.scores(&spans::features(featurised, mention, span, role), fold)[0]
            };
            let choices = spans::choose(featurised, mentions, fit);
            for (rank, choice) in choices.iter().enumerate() {
                // The first filler stands for the head as a whole, wherever that is not written as another.
                let is_own = |&&mention: &&usize| {
                    mention == telling[0] || choices[1..].iter().all(|other| other.mention != mention)
                };
                let probability = probability * if rank == 0 { 1.0 } else { choice.probability };
                let shown = match rank {
                    0 => telling.iter().filter(is_own).copied().collect(),
                    _ => Vec::from_iter(
                        self.is_asserted(featurised, choice.mention, role).then_some(choice.mention),
                    ),
                };
                let argument = |mention| self.argument(featurised, mention, role, choice.filler, probability);
                found.extend(shown.into_iter().filter(|_| probability >= FLOOR).map(argument));
            }
        }
        aliases::without_aliases(found, &featurised.sentences)
    }

    /// Those of the scored `mentions` of one word at which it has `role`, best first.
    fn telling(&self, featurised: &Featurised, mentions: &[(usize, f32)], role: usize) -> Vec<usize> {
        let mut mentions = mentions.to_vec();
        mentions.sort_by(|one, other| other.1.total_cmp(&one.1));
        let near = mentions.iter().take_while(|(_, score)| *score >= mentions[0].1 - MENTION_MARGIN);
        near.map(|&(mention, _)| mention)
            .filter(|&mention| self.is_asserted(featurised, mention, role))
            .collect()
    }

    fn is_asserted(&self, featurised: &Featurised, mention: usize, role: usize) -> bool {
        self.best_match(featurised, mention, role).is_none_or(Match::is_asserted)
    }

    /// The pattern of `mention` that speaks for `role` most.
    fn best_match<'a>(&self, featurised: &'a Featurised, mention: usize, role: usize) -> Option<&'a Match> {
        let Mention { sentence, group, .. } = featurised.mentions[mention];
        let weight = |found: &Match| self.weight(&found.pattern, role);
        featurised.sentences[sentence].matches[group].iter().max_by(|a, b| weight(a).total_cmp(&weight(b)))
    }

    fn argument(
        &self,
        featurised: &Featurised,
        mention: usize,
        role: usize,
        filler: &str,
        probability: f64,
    ) -> Argument {
        let (Mention { sentence, token, .. }, found) =
            (featurised.mentions[mention], self.best_match(featurised, mention, role));
        let parsed = &featurised.sentences[sentence];
        let extraction = Extraction {
            event: 0,
            role,
            filler: filler.into(),
            probability,
            pattern: found.map(|found| found.pattern.clone()).unwrap_or_default(),
            evidence: parsed.quote(parsed.context(token)).into(),
        };
        Argument { extraction, sentence, trigger: found.map_or([token; 2], |found| found.trigger.tokens) }
    }
}
