//! Turns beliefs into rows that people read: names as they are written, sentences, patterns in words, and warnings.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::aliases::{self, Entity};
use super::inquiry::Inquiry;
use super::round::Belief;
use super::sightings::{Cue, Fit, Sighting};
use super::warnings;
use crate::classes::{Findings, Instance, Origin, PatternKind, PatternRow};
use crate::names::{Key, Kind, Shape, without_article};
use crate::query::Corpus;
use crate::survey::{Citation, Family, Place, quote};
use crate::{Result, text};

/// A name is believed from this probability on.
pub(crate) const BELIEVED: f32 = 0.5;
/// A ranking ends below this probability, unless it would be shorter than so many names.
const LEAST_PROBABILITY: f32 = 0.01;
const SHORTEST_RANKING: usize = 1000;
/// So many learned patterns are shown.
const PATTERNS: usize = 300;
/// What that adds to the interest of a mention. On such a page, a name is more likely to have the sense that is meant.
const ON_A_PAGE_OF_THE_LABEL: f64 = 10.0;

/// Whether a whole ranking reaches the row at `rank`, which has this `probability`.
pub(crate) fn is_listed(rank: usize, probability: f32) -> bool {
    probability >= LEAST_PROBABILITY || rank < SHORTEST_RANKING && probability > 0.0
}

/// Names below `least` may be left out.
pub(super) fn findings(
    corpus: &Corpus,
    inquiry: &Inquiry,
    beliefs: &[Belief],
    least: f64,
) -> Result<Findings> {
    let is_listed = |(rank, belief): &(usize, &Belief)| is_listed(*rank, belief.probability);
    let mut entities =
        aliases::entities(inquiry, &beliefs[..beliefs.iter().enumerate().take_while(is_listed).count()]);
    let listing = Listing::new(inquiry, beliefs);
    let is_found = |entity: &&Entity| entity.probability >= BELIEVED && !inquiry.is_given(entity.names[0]);
    let found = entities.iter().filter(is_found).count();
    let (shortfall, of_qualifiers) =
        (warnings::shortfall(inquiry, found), warnings::of_qualifiers(inquiry, found));
    entities.retain(|entity| f64::from(entity.probability) >= least);

    let reasons: Vec<(Place, String)> =
        entities.par_iter().map(|entity| listing.reason(entity.names[0])).collect();
    let quotes = quote(corpus, reasons.iter().map(|reason| (reason.0, true)).collect())?;
    let rows = entities.iter().zip(reasons).zip(quotes);
    let found = rows.map(|((entity, (_, pattern)), quote)| Instance {
        pattern,
        evidence: quote.sentence,
        url: quote.url,
        ..listing.instance(entity)
    });
    let mut instances: Vec<Instance> = unknown_seeds(inquiry).chain(found).collect();
    let given = instances.iter_mut().filter(|instance| instance.origin == Origin::Given).collect::<Vec<_>>();
    let counts = corpus.count(&given.iter().map(|instance| &instance.name).collect::<Vec<_>>())?;
    given.into_iter().zip(counts).for_each(|(instance, count)| instance.documents = count.documents);
    Ok(Findings {
        warnings: of_qualifiers.into_iter().chain(warnings::of_given_names(inquiry, &instances)).collect(),
        instances,
        patterns: listing.learned().into_iter().chain(listing.generic()).collect(),
        shortfall,
    })
}

/// A seed that the corpus never uses as a name is listed all the same.
fn unknown_seeds(inquiry: &Inquiry) -> impl Iterator<Item = Instance> {
    let mut seen = FxHashSet::default();
    let unknown = inquiry
        .class
        .seeds
        .iter()
        .zip(&inquiry.seeds)
        .filter(move |(seed, name)| name.is_none() && seen.insert(Key::of(seed)));
    unknown.map(|(seed, _)| Instance {
        name: seed.clone(),
        probability: 1.0,
        origin: Origin::Given,
        ..Instance::default()
    })
}

struct Listing<'a> {
    inquiry: &'a Inquiry<'a>,
    /// The names that are believed.
    members: Vec<u32>,
    /// By feature, how many of them have it.
    having: Vec<u32>,
    /// For each generic pattern, the members and all the names that it has.
    cues: BTreeMap<Cue, [u32; 2]>,
    /// How each seed was typed.
    typed: FxHashMap<u32, &'a str>,
}

impl<'a> Listing<'a> {
    fn new(inquiry: &'a Inquiry<'a>, beliefs: &[Belief]) -> Self {
        let features = &inquiry.survey.features;
        let members: Vec<u32> = beliefs
            .iter()
            .take_while(|belief| belief.probability >= BELIEVED)
            .map(|belief| belief.name)
            .collect();
        let mut having = vec![0; features.codes.len()];
        members
            .iter()
            .flat_map(|&name| features.row(name as usize))
            .for_each(|entry| having[entry.feature()] += 1);
        let (is_member, mut cues) =
            (members.iter().collect::<FxHashSet<_>>(), BTreeMap::<Cue, [u32; 2]>::new());
        for name in inquiry.sighted() {
            for (cue, _) in inquiry.cues(name) {
                let [members, names] = cues.entry(cue).or_default();
                (*members, *names) = (*members + u32::from(is_member.contains(&name)), *names + 1);
            }
        }
        let typed = inquiry
            .seeds
            .iter()
            .zip(&inquiry.class.seeds)
            .rev()
            .filter_map(|(name, seed)| Some(((*name)?, seed.as_str())));
        Self { inquiry, having, cues, typed: typed.collect(), members }
    }

    /// The row of `entity`, without its evidence.
    fn instance(&self, Entity { names, probability }: &Entity) -> Instance {
        let (survey, typed) = (self.inquiry.survey, self.typed.get(&names[0]).copied());
        let usual = survey.spelling(names[0]);
        // A seed in small letters gets the corpus's capitals.
        let name = typed
            .filter(|typed| typed.contains(char::is_uppercase) || text::key(typed) != text::key(usual))
            .unwrap_or(usual);
        let mut seen = FxHashSet::from_iter([alike(name)]);
        let spellings = names.iter().flat_map(|&name| survey.spellings(name));
        Instance {
            name: name.to_owned(),
            aliases: spellings.filter(|spelling| seen.insert(alike(spelling))).map(str::to_owned).collect(),
            probability: f64::from(*probability),
            documents: survey.profiles[names[0] as usize].documents,
            origin: if typed.is_some() { Origin::Given } else { Origin::Found },
            ..Instance::default()
        }
    }

    /// Whether a generic pattern speaks for the names in it: it is a strong one, or most of them are members.
    fn counts(&self, cue: Cue) -> bool {
        let [members, names] = self.cues[&cue];
        cue.fit < Fit::Head && (cue.shape.is_strong() || 2 * members > names + 1)
    }

    fn wording(&self, cue: Cue) -> String {
        let label = &self.inquiry.class.labels[usize::from(cue.label)];
        let form = if cue.is_plural { &label.plurals[0] } else { &label.singular };
        let head = self.inquiry.labels.head(cue.label.into(), cue.is_plural);
        cue.shape.with(if cue.fit == Fit::Scattered { head } else { form })
    }

    /// What having `feature` adds to a name's log odds, by naive Bayes.
    fn weight(&self, feature: usize) -> f64 {
        let (survey, members) = (self.inquiry.survey, f64::from(self.having[feature]));
        let others = f64::from(survey.features.frequencies[feature].names) - members;
        libm::log(
            (members + 0.1) / (self.members.len() as f64 + 1.0) / ((others + 1.0) / survey.len() as f64),
        )
    }

    /// How much a reader learns from `feature`: much if many members have it, and few others.
    fn interest(&self, feature: usize) -> f64 {
        self.weight(feature) * libm::log(f64::from(self.having[feature].max(1)))
    }

    /// The mention that best supports `name`, and its pattern.
    fn reason(&self, name: u32) -> (Place, String) {
        let sightings = self.inquiry.sightings(name).iter().filter(|sighting| self.counts(sighting.cue));
        let rank = |Sighting { cue, .. }: &&Sighting| {
            (!cue.shape.is_strong(), cue.shape == Shape::Within, cue.fit, cue.shape)
        };
        if let Some(best) = sightings.min_by_key(rank).filter(|best| best.cue.shape != Shape::Within) {
            return (best.place, self.wording(best.cue));
        }
        let scored = |citation: &'a Citation| {
            let features = citation.features.iter().filter(|&&feature| feature != u32::MAX);
            features.map(|&feature| (self.interest(feature as usize), feature as usize))
        };
        let total = |citation: &'a Citation| {
            scored(citation).map(|scored| scored.0).sum::<f64>()
                + ON_A_PAGE_OF_THE_LABEL * f64::from(self.inquiry.has_label_on(citation.place.document))
        };
        let citations = self.inquiry.survey.citations(name);
        let best = citations
            .iter()
            .max_by(|one, other| total(one).total_cmp(&total(other)))
            .unwrap_or(&citations[0]);
        let feature =
            scored(best).filter(|scored| scored.0 > 0.0).max_by(|one, other| one.0.total_cmp(&other.0));
        (
            best.place,
            feature.and_then(|(_, feature)| self.inquiry.survey.describe(feature)).unwrap_or_default(),
        )
    }

    /// The features that say most of the members.
    fn learned(&self) -> Vec<PatternRow> {
        let survey = self.inquiry.survey;
        let worded = [Family::Context, Family::Hypernym, Family::Nearby, Family::Topic]
            .map(|family| survey.features.range(family));
        let shared = worded.into_iter().flatten().filter(|&feature| self.having[feature] > 1);
        let mut best: Vec<(f64, usize)> =
            shared.map(|feature| (self.interest(feature), feature)).filter(|scored| scored.0 > 0.0).collect();
        best.sort_by(|one, other| other.0.total_cmp(&one.0));
        // Features that differ only in a symbol that is not written read the same.
        let mut seen = FxHashSet::default();
        let row = |(_, feature): (f64, usize)| {
            let pattern = survey.describe(feature).filter(|pattern| seen.insert(pattern.clone()))?;
            let (extractions, weight) = (Some(self.having[feature].into()), Some(self.weight(feature)));
            Some(PatternRow { pattern, extractions, weight, ..PatternRow::default() })
        };
        best.into_iter().filter_map(row).take(PATTERNS).collect()
    }

    /// The generic patterns that count as evidence, with the members that each found.
    fn generic(&self) -> Vec<PatternRow> {
        let mut members = BTreeMap::<String, u64>::new();
        for &name in &self.members {
            let cues = self.inquiry.cues(name).into_iter().filter(|&(cue, _)| self.counts(cue));
            let patterns: FxHashSet<String> = cues.map(|(cue, _)| self.wording(cue)).collect();
            patterns.into_iter().for_each(|pattern| *members.entry(pattern).or_default() += 1);
        }
        let row = |(pattern, members)| PatternRow {
            pattern,
            kind: PatternKind::Generic,
            extractions: Some(members),
            ..PatternRow::default()
        };
        let mut rows: Vec<PatternRow> = members.into_iter().map(row).collect();
        rows.sort_by_key(|row| Reverse(row.extractions));
        rows
    }
}

/// Spellings that have this in common are not shown beside each other. They differ only in case, accents, spaces,
/// punctuation, an article or a plural, and the rarer of two such spellings is too often the name of something else.
fn alike(spelling: &str) -> Key {
    let words: String = text::words(without_article(spelling)).map(|word| text::fold(word.text)).collect();
    Key::in_sense(&words, Kind::Common)
}
