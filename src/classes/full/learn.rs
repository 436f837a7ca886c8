//! Gives each candidate its probability of belonging to one class, in a few rounds of learning from what the
//! round before believed.

use rayon::prelude::*;

use super::calibration;
use super::company::Company;
use super::evidence::Shape;
use super::regression::{Regression, Weighted, quantile, total};
use super::start::{COST, Start};
use super::subject::{Entry, Given, Subject};
use super::{FullSettings, Step};
use crate::model::{Logistic, sigmoid};

const ROUNDS: usize = 3;
/// Sightings grow with this power of a member's mentions.
const EXPOSURE_POWER: f64 = 0.7;
/// What these count for, beside the score of a name's contexts.
const LIST_WEIGHT: f64 = 0.5;
const PAGE_WEIGHT: f64 = 0.5;
const CONTRAST_WEIGHT: f64 = 0.4;
const CONTRAST_COST: f64 = 1.0;
/// Of a weak pattern's names, this share must score as members do, and they must have this share of the
/// strong sightings that members would.
const LEAST_ALIKE: f64 = 0.3;
const LEAST_CONFIRMED: f64 = 0.25;
const FEW_EXAMPLES: usize = 20;
/// Names with lower log odds are not listed.
const LEAST_ODDS: f64 = -4.6;
/// The log odds of every example of a class that cannot be learned.
const DOUBTFUL_ODDS: f64 = -1.0;
/// A seed marks where members score as much as so many sightings do.
const SEED_SIGHTINGS: f64 = 3.0;

/// What is concluded of a class.
pub(super) struct Verdict<'a> {
    /// Each with its log odds, best first.
    pub ranking: Vec<(Entry<'a>, f64)>,
    pub model: Logistic,
    /// The weak patterns that hold for this class, with whether the label is a plural.
    pub accepted: Vec<(Shape, bool)>,
    pub shortfall: Option<String>,
}

pub(super) fn learn<'a>(subject: &'a Subject, settings: &FullSettings, seed: u64) -> Verdict<'a> {
    let Start { entries, is_background, wanted, mut regression, shortfall } = Start::of(subject, seed);
    let mut learner = Learner {
        subject,
        settings,
        seed,
        company: Company::of(subject.survey, &entries),
        exposure: entries.iter().map(|entry| libm::pow(entry.wordings, EXPOSURE_POWER)).collect(),
        strong: entries.iter().zip(&wanted).map(|(entry, wanted)| wanted * entry.strong()).collect(),
        weak: vec![0.0; entries.len()],
        accepted: Vec::new(),
        beliefs: wanted.clone(),
        entries,
        wanted,
    };
    let mut odds: Vec<f64> =
        learner.strong.iter().map(|&strong| if strong > 0.5 { DOUBTFUL_ODDS } else { f64::MIN }).collect();
    let rounds = if settings.has(Step::Rounds) { ROUNDS } else { 1 };
    for round in (0..rounds).filter(|_| shortfall.is_none()) {
        if round > 0 {
            regression = learner.members_against(&is_background);
        }
        odds = learner.judge(&regression.scores, round == 0);
    }
    let given = |(entry, odds): (Entry<'a>, f64)| match entry.given {
        Some(Given::Seed) => Some((entry, f64::INFINITY)),
        Some(Given::Reject) => None,
        None => (odds > LEAST_ODDS).then_some((entry, odds)),
    };
    let mut ranking: Vec<(Entry, f64)> = learner.entries.into_iter().zip(odds).filter_map(given).collect();
    ranking.sort_by(|one, other| other.1.total_cmp(&one.1));
    Verdict { ranking, model: regression.model, accepted: learner.accepted, shortfall }
}

/// Its vectors have an item for each entry.
struct Learner<'a, 's> {
    subject: &'a Subject<'a>,
    settings: &'s FullSettings,
    seed: u64,
    entries: Vec<Entry<'a>>,
    company: Company,
    wanted: Vec<f64>,
    /// What a member's sightings are in proportion to.
    exposure: Vec<f64>,
    /// Its sightings in strong patterns, and in the accepted weak ones.
    strong: Vec<f64>,
    weak: Vec<f64>,
    accepted: Vec<(Shape, bool)>,
    /// The probability that it is a member, as of the last round.
    beliefs: Vec<f64>,
}

impl Learner<'_, '_> {
    /// The entries that have contexts to learn from and a `weight` above zero.
    fn weighted(&self, weight: impl Fn(usize) -> f64) -> Weighted {
        let teachers = (0..self.entries.len()).filter(|&index| self.entries[index].can_teach());
        teachers.map(|index| (index, weight(index))).filter(|item| item.1 > 0.0).collect()
    }

    fn is_seed(&self, index: usize) -> bool {
        self.entries[index].given == Some(Given::Seed)
    }

    fn regression(&self, positives: &Weighted, negatives: &Weighted, cost: f64) -> Regression {
        Regression::of(&self.subject.survey.dictionary, &self.entries, positives, negatives, cost)
    }

    /// Trains on the names with evidence, as far as they are believed, against the background and the rejected.
    fn members_against(&self, is_background: &[bool]) -> Regression {
        let is_named = |index: usize| self.strong[index] + self.weak[index] > 0.0 || self.is_seed(index);
        let mut positives = self.weighted(|index| f64::from(is_named(index)) * self.beliefs[index]);
        // A class with few examples takes more from what it has found, which is how seeds alone grow.
        let mut found = self
            .weighted(|index| f64::from(!is_named(index) && self.beliefs[index] > 0.9) * self.beliefs[index]);
        found.sort_by(|one, other| other.1.total_cmp(&one.1));
        positives.extend(found.into_iter().take(FEW_EXAMPLES.saturating_sub(positives.len())));
        let negatives = self.weighted(|index| match &self.entries[index] {
            entry if entry.given.is_some() || entry.strong() > 0.0 && self.wanted[index] < 0.5 => {
                1.0 - self.wanted[index]
            }
            _ if is_named(index) => 0.0,
            _ => f64::from(is_background[index]) * (1.0 - self.beliefs[index]),
        });
        self.regression(&positives, &negatives, COST)
    }

    /// Each entry's log odds, given the scores of its `contexts`. It updates the beliefs.
    fn judge(&mut self, contexts: &[f64], is_first: bool) -> Vec<f64> {
        let sightings =
            |index: usize| if self.is_seed(index) { SEED_SIGHTINGS } else { self.strong[index].min(10.0) };
        let anchors = self.weighted(|index| self.beliefs[index] * sightings(index));
        let mut scores = contexts.to_vec();
        let add = |scores: &mut [f64], weight: f64, more: &[f64]| {
            scores.iter_mut().zip(more).for_each(|(score, more)| *score += weight * more);
        };
        if is_first {
            self.beliefs = self.priors(&scores, &anchors).into_iter().map(sigmoid).collect();
        }
        if self.settings.has(Step::Lists) {
            add(&mut scores, LIST_WEIGHT, &self.company.lists(&self.beliefs));
        }
        if self.settings.has(Step::Pages) {
            add(&mut scores, PAGE_WEIGHT, &self.company.pages(&self.beliefs));
        }
        if self.settings.has(Step::Contrast) {
            let contrast = self.contrast(&scores, &anchors);
            add(&mut scores, CONTRAST_WEIGHT, &contrast);
        }
        let priors = self.priors(&scores, &anchors);
        if is_first && self.settings.has(Step::WeakPatterns) {
            self.accept_weak_patterns(&scores, &anchors);
        }
        let mut odds = priors;
        if self.settings.has(Step::EvidenceRate) {
            add(&mut odds, 1.0, &self.evidence(&scores, &anchors));
        }
        odds.iter_mut().zip(&self.wanted).for_each(|(odds, &wanted)| *odds += 2.0 * libm::log(wanted));
        self.beliefs = (0..odds.len())
            .map(|index| if self.is_seed(index) { 1.0 } else { sigmoid(odds[index]) })
            .collect();
        odds
    }

    /// What each entry's sightings add to its log odds. The rates of members are those of the entries that
    /// score above half of the `anchors`.
    fn evidence(&self, scores: &[f64], anchors: &Weighted) -> Vec<f64> {
        let (strong, weak) =
            (self.rate(&self.strong, scores, anchors), self.rate(&self.weak, scores, anchors));
        let evidence = |index: usize| {
            calibration::evidence(self.strong[index], strong * self.exposure[index])
                + calibration::evidence(self.weak[index], weak * self.exposure[index])
        };
        (0..scores.len()).into_par_iter().map(evidence).collect()
    }

    fn rate(&self, counts: &[f64], scores: &[f64], anchors: &Weighted) -> f64 {
        let median = quantile(scores, anchors, 0.5);
        let sum = |values: &[f64]| {
            values.iter().zip(scores).filter(|item| *item.1 >= median).map(|item| item.0).sum::<f64>()
        };
        sum(counts) / (sum(&self.exposure) + 1.0)
    }

    /// The log odds that `scores` stand for.
    fn priors(&self, scores: &[f64], anchors: &Weighted) -> Vec<f64> {
        calibration::priors(scores, &self.evidence(scores, anchors), quantile(scores, anchors, 0.3))
    }

    /// Scores that tell, among plausible names, those with the sightings of a member from those with too few.
    fn contrast(&self, scores: &[f64], anchors: &Weighted) -> Vec<f64> {
        /// A lighter negative is drawn by lot, and given this weight.
        const LIGHTEST: f64 = 0.3;
        let (evidence, bar) = (self.evidence(scores, anchors), quantile(scores, anchors, 0.1));
        let certainty = |index: usize, sign: f64| {
            f64::from(scores[index] > bar) * (1.0 - libm::exp(-sign * evidence[index]))
        };
        let negatives = self.weighted(|index| {
            let weight = certainty(index, -1.0);
            f64::from(weight > LIGHTEST * self.entries[index].lot(!self.seed)) * weight.max(LIGHTEST)
        });
        self.regression(&self.weighted(|index| certainty(index, 1.0)), &negatives, CONTRAST_COST).scores
    }

    /// Accepts the weak patterns whose names look like members, and are in strong patterns as members are.
    fn accept_weak_patterns(&mut self, scores: &[f64], anchors: &Weighted) {
        let (bar, rate) = (quantile(scores, anchors, 0.25), self.rate(&self.strong, scores, anchors));
        let count = |index: usize, patterns: &[(Shape, bool)]| {
            let sightings = self.entries[index].sightings.iter();
            sightings.filter(|sighting| patterns.contains(&self.subject.pattern(sighting))).count() as f64
        };
        let holds = |pattern: &(Shape, bool)| {
            let names = self.weighted(|index| count(index, &[*pattern]).min(3.0));
            let sum = |value: &dyn Fn(usize) -> f64| {
                names.iter().map(|&(index, weight)| weight * value(index)).sum::<f64>()
            };
            let alike = sum(&|index| f64::from(scores[index] > bar)) / (total(&names) + 1.0);
            // No name weighs more than one that is expected to have one sighting.
            let expected = |index: usize| rate * self.exposure[index];
            let confirmed = (sum(&|index| (self.strong[index] / expected(index).max(1.0)).min(1.0)) + 1.0)
                / (sum(&|index| expected(index).min(1.0)) + 1.0);
            alike > LEAST_ALIKE && confirmed > LEAST_CONFIRMED
        };
        let accepted: Vec<_> =
            Shape::WEAK.into_iter().flat_map(|shape| [(shape, false), (shape, true)]).filter(holds).collect();
        self.weak =
            (0..self.entries.len()).map(|index| self.wanted[index] * count(index, &accepted)).collect();
        self.accepted = accepted;
    }
}
