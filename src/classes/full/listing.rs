//! Turns a verdict into rows that people read: names as they are written, sentences, and patterns in words.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::Sighting;
use super::features::{Feature, for_each_around, for_each_of_name};
use super::learn::{BELIEVED, Verdict};
use super::quotes::{FetchQuotes, Place, Quote};
use super::subject::{Entry, Given, Subject};
use super::{FullSettings, Step, variants};
use crate::Result;
use crate::classes::{Findings, Instance, Origin, PatternKind, PatternRow};
use crate::names::{Spell, senses};
use crate::query::Corpus;

/// A name is written as it most often is in so many of its mentions.
const SPELLINGS: usize = 9;
/// So many learned patterns are shown, of those that the best [`EXEMPLARS`] names have.
const PATTERNS: usize = 300;
const EXEMPLARS: usize = 2000;

/// What speaks most for a name.
enum Reason {
    Generic(String),
    Learned(Option<Feature>),
}

struct Listing<'a> {
    subject: &'a Subject<'a>,
    verdict: &'a Verdict<'a>,
    /// What each feature adds to the score of a vector of unit scale.
    weights: Vec<f32>,
}

/// Names below `least` may be left out.
pub(super) fn findings(
    corpus: &Corpus,
    subject: &Subject,
    verdict: &Verdict,
    settings: &FullSettings,
    least: f64,
) -> Result<Findings> {
    let survey = subject.survey;
    let listing = Listing { subject, verdict, weights: survey.dictionary.folded(&verdict.model.weights) };
    let mut listed = FxHashSet::default();
    let ranking: Vec<&(Entry, f64)> = verdict
        .ranking
        .iter()
        .take_while(|row| row.1 >= least.min(BELIEVED))
        .filter(|row| listed.insert(senses(row.0.key)))
        .collect();
    let reasons: Vec<(Place, Reason)> = ranking.par_iter().map(|row| listing.reason(&row.0)).collect();
    let learned = listing.learned();

    let features = reasons.iter().filter_map(|reason| match reason.1 {
        Reason::Learned(feature) => feature,
        Reason::Generic(_) => None,
    });
    let ranks = features.chain(learned.iter().map(|pattern| pattern.0)).flat_map(Feature::words);
    let words = corpus.ask(&Spell(ranks.map(|rank| survey.words[rank]).collect()))?;
    let word = |rank: usize| words.get(&survey.words[rank]).map_or("", String::as_str);

    let spelt = |entry: &Entry| survey.mentions(entry.number).iter().take(SPELLINGS);
    let places = ranking.iter().zip(&reasons).flat_map(|((entry, _), reason)| {
        std::iter::once((reason.0, true)).chain(spelt(entry).map(|mention| (mention.place, false)))
    });
    let mut quotes = corpus.ask(&FetchQuotes(places.collect()))?.into_iter().map(|quote| quote.1);
    let instance = |((entry, probability), (_, reason)): (&(Entry, f64), (Place, Reason))| {
        let Quote { sentence, url, .. } = quotes.next().unwrap_or_default();
        Instance {
            name: commonest(quotes.by_ref().take(spelt(entry).len()).map(|quote| quote.spelling).collect()),
            probability: *probability,
            documents: 0,
            pattern: match reason {
                Reason::Generic(pattern) => pattern,
                Reason::Learned(feature) => {
                    feature.map(|feature| feature.describe(&word)).unwrap_or_default()
                }
            },
            evidence: sentence,
            url,
            origin: if entry.given == Some(Given::Seed) { Origin::Given } else { Origin::Found },
        }
    };
    listed.extend(subject.class.rejects.iter().map(|name| senses(survey.kind.key_of(name))));
    // A seed that the corpus never uses as a name is listed all the same.
    let unseen = subject.class.seeds.iter().filter(|seed| listed.insert(senses(survey.kind.key_of(seed))));
    let given = |name: &String| Instance {
        name: name.clone(),
        probability: 1.0,
        origin: Origin::Given,
        ..Instance::default()
    };
    let mut instances: Vec<Instance> =
        unseen.map(given).chain(ranking.iter().copied().zip(reasons).map(instance)).collect();
    let counts = corpus.count(&instances.iter().map(|instance| &instance.name).collect::<Vec<_>>())?;
    instances.iter_mut().zip(counts).for_each(|(instance, count)| instance.documents = count.documents);
    if settings.has(Step::Variants) {
        let found = instances.split_off(instances.len() - ranking.len());
        let rows: Vec<(&Entry, Instance)> = ranking.iter().map(|row| &row.0).zip(found).collect();
        let is_variant = variants::among(&rows);
        instances.extend(rows.into_iter().zip(is_variant).filter(|row| !row.1).map(|row| row.0.1));
    }

    // Features that differ only in a symbol that is not written read the same.
    let mut worded = FxHashSet::default();
    let learned =
        learned.into_iter().map(|(feature, row)| PatternRow { pattern: feature.describe(&word), ..row });
    let learned = learned.filter(|row| verdict.shortfall.is_none() && worded.insert(row.pattern.clone()));
    Ok(Findings {
        instances,
        patterns: learned.chain(listing.generic()).collect(),
        shortfall: verdict.shortfall.clone(),
    })
}

/// Among equals, the last in the order of characters, which has small letters and accents.
fn commonest(mut spellings: Vec<String>) -> String {
    spellings.sort_unstable();
    spellings
        .chunk_by(String::eq)
        .max_by_key(|same| same.len())
        .map(|same| same[0].clone())
        .unwrap_or_default()
}

impl Listing<'_> {
    fn weight(&self, feature: Feature) -> f64 {
        self.subject
            .survey
            .dictionary
            .number(feature)
            .map_or(0.0, |number| self.weights[number as usize].into())
    }

    fn counts(&self, sighting: &Sighting) -> bool {
        sighting.shape.is_strong() || self.verdict.accepted.contains(&self.subject.pattern(sighting))
    }

    fn wording(&self, sighting: &Sighting) -> String {
        sighting.shape.with(&self.subject.forms[sighting.form as usize].text)
    }

    /// The mention that best supports `entry`, and why.
    fn reason(&self, entry: &Entry) -> (Place, Reason) {
        let sightings = entry.sightings.iter().filter(|sighting| self.counts(sighting));
        if let Some(best) = sightings.min_by_key(|sighting| sighting.shape) {
            return (best.place, Reason::Generic(self.wording(best)));
        }
        let mentions = self.subject.survey.mentions(entry.number);
        let mut best = (f64::MIN, mentions[0].place, None);
        for mention in mentions.iter().take(32) {
            let (mut total, mut strongest) = (0.0, (0.0, None));
            for_each_around(mention, |feature| {
                let weight = self.weight(feature);
                total += weight;
                // The longer of two phrases says more.
                if weight * feature.phrase_length() > strongest.0 {
                    strongest = (weight * feature.phrase_length(), Some(feature));
                }
            });
            if total > best.0 {
                best = (total, mention.place, strongest.1);
            }
        }
        (best.1, Reason::Learned(best.2))
    }

    /// The features with the most weight, each with a row that lacks its wording.
    fn learned(&self) -> Vec<(Feature, PatternRow)> {
        let survey = self.subject.survey;
        let (mut features, mut scale) = (FxHashMap::<u32, Feature>::default(), 0.0);
        let exemplars: Vec<&Entry> = self
            .verdict
            .ranking
            .iter()
            .take_while(|row| row.1 >= BELIEVED)
            .take(EXEMPLARS)
            .map(|row| &row.0)
            .collect();
        for entry in &exemplars {
            scale += f64::from(entry.vector.scale) / exemplars.len() as f64;
            for_each_of_name(
                survey.mentions(entry.number),
                |mention| entry.shows(mention),
                |feature| {
                    features.extend(survey.dictionary.number(feature).map(|number| (number, feature)));
                },
            );
        }
        let mut best: Vec<(u32, Feature)> =
            features.into_iter().filter(|(number, _)| self.weights[*number as usize] > 0.0).collect();
        best.sort_unstable_by(|one, other| {
            self.weights[other.0 as usize].total_cmp(&self.weights[one.0 as usize]).then(one.0.cmp(&other.0))
        });
        best.truncate(PATTERNS);
        let mut names = vec![0; self.weights.len()];
        for (entry, _) in self.verdict.ranking.iter().take_while(|row| row.1 >= BELIEVED) {
            survey.dictionary.row(entry.vector).for_each(|(number, _)| names[number as usize] += 1);
        }
        let row = |(number, feature): (u32, Feature)| {
            let weight = Some(scale * f64::from(self.weights[number as usize]));
            (
                feature,
                PatternRow { extractions: Some(names[number as usize]), weight, ..PatternRow::default() },
            )
        };
        best.into_iter().map(row).collect()
    }

    /// The generic patterns that count as evidence, with the names that each found.
    fn generic(&self) -> Vec<PatternRow> {
        let mut names = BTreeMap::<String, u64>::new();
        for (entry, _) in self.verdict.ranking.iter().take_while(|row| row.1 >= BELIEVED) {
            let sightings = entry.sightings.iter().filter(|sighting| self.counts(sighting));
            let patterns: FxHashSet<String> = sightings.map(|sighting| self.wording(sighting)).collect();
            patterns.into_iter().for_each(|pattern| *names.entry(pattern).or_default() += 1);
        }
        let row = |(pattern, names)| PatternRow {
            pattern,
            kind: PatternKind::Generic,
            extractions: Some(names),
            ..PatternRow::default()
        };
        let mut rows: Vec<PatternRow> = names.into_iter().map(row).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.extractions));
        rows
    }
}
