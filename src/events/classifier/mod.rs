//! The `full` method for labelled documents: stacked classifiers that weigh every noun.
//!
//! Regressions score each mention of a noun, each noun over all its mentions, each sentence and the
//! document. Boosted trees pool those scores into the probability that a noun heads a filler, and one more
//! regression says where the filler starts and ends. The trees learn from scores that were given by
//! regressions which had not seen the document, as new documents' scores will be.

mod aliases;
mod linear;
mod pooling;
mod reading;
mod spans;
mod usage;

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::linear::{Features, Linear};
use self::pooling::{Pooled, Scored, pool};
use self::reading::{Mention, Reading, pattern_feature};
use self::usage::Usage;
use super::extraction::Extraction;
use super::roles::Labelled;
use super::score::Matching;
use super::syntax::{Parser, Sentence};
use super::wordnet::WordNet;
use crate::Result;
use crate::model::{Boosting, Forest, sigmoid};
use crate::progress::{Amount, Progress};

const FOLDS: usize = 5;
/// Less likely fillers are not reported.
const FLOOR: f64 = 0.05;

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
    usage: Usage,
    documents: Linear,
    sentences: Linear,
    mentions: Linear,
    candidates: Linear,
    spans: Linear,
    /// For each fold, the trees that have not seen it.
    forests: Vec<Forest>,
}

/// A training document with its key, by role.
struct Lesson<'a> {
    reading: Reading<'a>,
    heads: Vec<BTreeSet<String>>,
    fillers: Vec<BTreeSet<String>>,
    /// For each role, the mentions at which a filler stands word for word.
    anchors: Vec<Vec<usize>>,
}

impl<'a> Lesson<'a> {
    fn new(document: &'a Labelled, parser: &Parser, usage: &'a Usage) -> Self {
        let reading = Reading::new(parser.parse(&document.text).collect(), &parser.wordnet, usage);
        let (heads, fillers) = (document.keys(Matching::Head), document.keys(Matching::Exact));
        let mut lesson = Self { reading, heads, fillers, anchors: Vec::new() };
        let anchors = |role| {
            let is_anchor = |&index: &usize| {
                let mention = lesson.reading.mentions[index];
                lesson.fills(mention.candidate, role)
                    && spans::spans(&lesson.reading, mention)
                        .into_iter()
                        .any(|span| lesson.is_filler(mention, span, role))
            };
            (0..lesson.reading.mentions.len()).filter(is_anchor).collect()
        };
        lesson.anchors = (0..lesson.heads.len()).map(anchors).collect();
        lesson
    }

    fn fills(&self, candidate: usize, role: usize) -> bool {
        self.heads[role].contains(&self.reading.candidates[candidate].head)
    }

    fn is_filler(&self, mention: Mention, span: Range<usize>, role: usize) -> bool {
        self.fillers[role]
            .contains(&Matching::Exact.key(self.reading.sentences[mention.sentence].quote(span)))
    }

    /// The anchors of `role`, or of every role if it is one past the last.
    fn anchors_of(&self, role: usize) -> impl Iterator<Item = Mention> {
        let anchors = self.anchors.get(role).map_or(&self.anchors[..], std::slice::from_ref);
        anchors.iter().flatten().map(|&mention| self.reading.mentions[mention])
    }

    /// Every span around every mention of a filler's head, and whether it is the filler.
    fn spans(&self) -> (Vec<Features>, Vec<bool>) {
        let pairs = (0..self.heads.len())
            .flat_map(|role| self.reading.mentions.iter().map(move |&mention| (mention, role)));
        let examples = pairs.filter(|&(mention, role)| self.fills(mention.candidate, role)).flat_map(
            |(mention, role)| {
                let example = move |span| {
                    (
                        spans::features(&self.reading, mention, &span, role),
                        self.is_filler(mention, span, role),
                    )
                };
                spans::spans(&self.reading, mention).into_iter().map(example)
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
        let usage = Usage::learn(background);
        step()?;
        let lessons: Vec<Lesson> =
            documents.par_iter().map(|document| Lesson::new(document, parser, &usage)).collect();
        step()?;
        let rows = |of: for<'a> fn(&'a Reading) -> &'a [Features]| {
            lessons.iter().map(|lesson| of(&lesson.reading)).collect::<Vec<_>>()
        };
        let mentions = Linear::fit(&rows(|reading| &reading.of_mentions), roles, |lesson, mention, role| {
            let lesson = &lessons[lesson];
            let candidate = lesson.reading.mentions[mention].candidate;
            let fills = lesson.fills(candidate, role);
            let mentions = lesson.reading.candidates[candidate].mentions.len() as f64;
            let doubtful = fills && lesson.anchors[role].binary_search(&mention).is_err();
            (fills, NOUN_COST / mentions.sqrt() * if doubtful { UNANCHORED } else { 1.0 })
        });
        step()?;
        let (spans, right): (Vec<_>, Vec<_>) = lessons.par_iter().map(Lesson::spans).unzip();
        let mut classifier = Self {
            usage: usage.clone(),
            mentions,
            candidates: Linear::fit(
                &rows(|reading| &reading.of_candidates),
                roles,
                |lesson, candidate, role| (lessons[lesson].fills(candidate, role), NOUN_COST),
            ),
            sentences: Linear::fit(
                &rows(|reading| &reading.of_sentences),
                roles + 1,
                |lesson, sentence, role| {
                    (
                        lessons[lesson].anchors_of(role).any(|mention| mention.sentence == sentence),
                        SENTENCE_COST,
                    )
                },
            ),
            documents: Linear::fit(&rows(|reading| &reading.of_document), roles + 1, |lesson, _, role| {
                (lessons[lesson].anchors_of(role).next().is_some(), DOCUMENT_COST)
            }),
            spans: Linear::fit(&spans.iter().map(Vec::as_slice).collect::<Vec<_>>(), 1, |lesson, span, _| {
                (right[lesson][span], SPAN_COST)
            }),
            forests: Vec::new(),
        };
        step()?;
        let pooled: Vec<_> = lessons
            .par_iter()
            .enumerate()
            .map(|(index, lesson)| classifier.pool(&lesson.reading, index % FOLDS))
            .collect();
        let forest = |fold| {
            let seen = lessons.iter().zip(&pooled).enumerate().filter(|(index, _)| index % FOLDS != fold);
            let examples = seen.flat_map(|(_, (lesson, (_, pooled)))| {
                pooled.iter().map(|pooled| (&pooled.row[..], lesson.fills(pooled.candidate, pooled.role)))
            });
            Forest::fit(&examples.collect::<Vec<_>>(), BOOSTING)
        };
        classifier.forests = (0..FOLDS).into_par_iter().map(forest).collect();
        step()?;
        let held_out =
            lessons.par_iter().zip(&pooled).enumerate().map(|(index, (lesson, (scored, pooled)))| {
                let fold = index % FOLDS;
                classifier.extractions(
                    &lesson.reading,
                    scored,
                    pooled,
                    fold,
                    &classifier.forests[fold..=fold],
                )
            });
        let held_out = held_out.collect();
        let Self { documents, sentences, mentions, candidates, spans, .. } = &mut classifier;
        [documents, sentences, mentions, candidates, spans].into_iter().for_each(Linear::average);
        Ok((classifier, held_out))
    }

    /// The fillers in a run of sentences.
    pub fn extract(&self, sentences: Vec<Sentence>, wordnet: &WordNet) -> Vec<Extraction> {
        let reading = Reading::new(sentences, wordnet, &self.usage);
        let (scored, pooled) = self.pool(&reading, 0);
        self.extractions(&reading, &scored, &pooled, 0, &self.forests)
    }

    /// How much it speaks for `role` that a noun is extracted by `pattern`.
    pub fn weight(&self, pattern: &str, role: usize) -> f64 {
        self.mentions.weight(pattern_feature(pattern), role).into()
    }

    fn pool(&self, reading: &Reading, fold: usize) -> (Scored, Vec<Pooled>) {
        let scores =
            |linear: &Linear, rows: &[Features]| rows.iter().map(|row| linear.scores(row, fold)).collect();
        let scored = Scored {
            document: self.documents.scores(&reading.of_document[0], fold),
            sentences: scores(&self.sentences, &reading.of_sentences),
            mentions: scores(&self.mentions, &reading.of_mentions),
            candidates: scores(&self.candidates, &reading.of_candidates),
        };
        let pooled = pool(reading, &scored);
        (scored, pooled)
    }

    fn extractions(
        &self,
        reading: &Reading,
        scored: &Scored,
        pooled: &[Pooled],
        fold: usize,
        forests: &[Forest],
    ) -> Vec<Extraction> {
        let mut found = Vec::new();
        for &Pooled { candidate, role, best, ref row } in pooled {
            let probability =
                sigmoid(forests.iter().map(|forest| forest.score(row)).sum::<f64>() / forests.len() as f64);
            if probability < FLOOR {
                continue;
            }
            let mentions = reading.candidates[candidate]
                .mentions
                .iter()
                .map(|&mention| (mention, scored.mentions[mention][role]));
            let fit = |mention, span: &Range<usize>| {
                self.spans.scores(&spans::features(reading, mention, span, role), fold)[0]
            };
            for (rank, choice) in spans::choose(reading, mentions.collect(), fit).into_iter().enumerate() {
                // The first filler stands for the head as a whole, so its evidence is the best there is.
                let (shown, share) =
                    if rank == 0 { (best, 1.0) } else { (choice.mention, choice.probability) };
                let Mention { sentence, group, .. } = reading.mentions[shown];
                let patterns = reading.sentences[sentence].matches[group].iter().map(|found| &found.pattern);
                let pattern = patterns.max_by(|a, b| self.weight(a, role).total_cmp(&self.weight(b, role)));
                found.push(Extraction {
                    role,
                    filler: choice.filler.into(),
                    probability: probability * share,
                    pattern: pattern.cloned().unwrap_or_default(),
                    evidence: reading.sentences[sentence].text().into(),
                });
            }
        }
        found.retain(|extraction| extraction.probability >= FLOOR);
        aliases::without_aliases(found, &reading.sentences)
    }
}
