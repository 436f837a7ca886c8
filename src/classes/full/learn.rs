//! Gives each candidate its probability of belonging to one class, in a few rounds of learning from what the
//! round before believed.

use rayon::prelude::*;

use super::calibration;
use super::company::Company;
use super::evidence::Shape;
use super::peers::{self, Groups};
use super::regression::{Regression, Weighted, quantile, total};
use super::start::{self, COST, Start};
use super::subject::{Entry, Given, Subject};
use super::tally::Tally;
use super::{FullSettings, Step};
use crate::model::{Logistic, logit, sigmoid};

const ROUNDS: usize = 4;
/// What these count for, beside the score of a name's contexts.
const LIST_WEIGHT: f64 = 0.45;
const PAGE_WEIGHT: f64 = 0.4;
const ENDING_WEIGHT: f64 = 0.4;
const PEER_WEIGHT: f64 = 0.7;
const EVIDENCE_WEIGHT: f64 = 1.2;
/// A member's rate of sightings is that of the names that score above this share of the examples. Lower down,
/// near misses dilute it, silence stops counting against them, and they take over.
const TYPICAL: f64 = 0.7;
/// Few mentions can look right by chance. So their logarithm counts, up to as many as a sample holds.
const MENTIONS_WEIGHT: f64 = 0.25;
const PLENTY_OF_MENTIONS: f64 = 200.0;
/// Learning is cautious, since errors feed on themselves. This is added to the log odds at its end.
const CAUTION: f64 = 1.7;
/// Of a weak pattern's names, this share must score as members do, and they must have this share of the
/// strong sightings that members would.
const LEAST_ALIKE: f64 = 0.3;
const LEAST_CONFIRMED: f64 = 0.25;
const FEW_EXAMPLES: usize = 20;
/// A name is believed from this probability on.
pub(super) const BELIEVED: f64 = 0.5;
/// Labels find about ten names for each example. With so many, learning has drifted off to some larger class.
const MOST_FOR_AN_EXAMPLE: usize = 100;
/// Less probable names are never listed.
const LEAST_PROBABILITY: f64 = 0.01;
/// The probability of every example of a class that cannot be learned.
const DOUBTFUL: f64 = 0.25;
/// A seed marks where members score as much as so many sightings do.
const SEED_SIGHTINGS: f64 = 3.0;

/// What is concluded of a class.
pub(super) struct Verdict<'a> {
    /// Each with its probability, best first.
    pub ranking: Vec<(Entry<'a>, f64)>,
    pub model: Logistic,
    /// The weak patterns that hold for this class, with whether the label is a plural.
    pub accepted: Vec<(Shape, bool)>,
    pub shortfall: Option<String>,
}

pub(super) fn learn<'a>(subject: &'a Subject, settings: &FullSettings, seed: u64) -> Verdict<'a> {
    let Start { entries, is_background, wanted, mut regression, examples, mut shortfall } =
        Start::of(subject, seed);
    let sighted = |index: usize, is_wanted: fn(Shape) -> bool| {
        wanted[index]
            * entries[index].sightings.iter().filter(|sighting| is_wanted(sighting.shape)).count() as f64
    };
    let mut learner = Learner {
        subject,
        settings,
        company: Company::of(subject.survey, &entries),
        namesakes: if settings.has(Step::Namesakes) {
            peers::namesakes(subject.survey, &entries)
        } else {
            Vec::new()
        },
        strong: Tally::new(&entries, |index| sighted(index, Shape::is_strong), Entry::exposure),
        cited: Tally::new(
            &entries,
            |index| sighted(index, |shape| shape.is_strong() && !shape.defines()),
            Entry::exposure,
        ),
        defined: Tally::new(
            &entries,
            |index| sighted(index, Shape::defines),
            |entry| entry.wordings.sqrt().sqrt(),
        ),
        weak: Tally::new(&entries, |_| 0.0, Entry::exposure),
        accepted: Vec::new(),
        beliefs: wanted.clone(),
        entries,
        wanted,
    };
    let mut probabilities: Vec<f64> = Vec::new();
    if shortfall.is_none() {
        learner.judge(&regression.scores, true);
        for _ in 1..if settings.has(Step::Rounds) { ROUNDS } else { 1 } {
            regression = learner.members_against(&is_background);
            learner.judge(&regression.scores, false);
        }
        probabilities.extend(learner.beliefs.iter().copied().zip(&learner.entries).map(probability));
        let believed = probabilities.iter().filter(|&&probability| probability >= BELIEVED).count();
        let has_run_away = subject.class.seeds.is_empty() && believed > MOST_FOR_AN_EXAMPLE * examples;
        shortfall = has_run_away.then(|| start::not_alike(subject, examples));
    }
    if shortfall.is_some() {
        probabilities =
            learner.strong.counts.iter().map(|&strong| if strong > 0.5 { DOUBTFUL } else { 0.0 }).collect();
    }
    let given = |(entry, probability): (Entry<'a>, f64)| match entry.given {
        Some(Given::Seed) => Some((entry, 1.0)),
        Some(Given::Reject) => None,
        None => (probability >= LEAST_PROBABILITY).then_some((entry, probability)),
    };
    let mut ranking: Vec<(Entry, f64)> =
        learner.entries.into_iter().zip(probabilities).filter_map(given).collect();
    ranking.sort_by(|one, other| other.1.total_cmp(&one.1));
    Verdict { ranking, model: regression.model, accepted: learner.accepted, shortfall }
}

/// What is said of an entry in the end. However right its contexts are, a name with few mentions may be a
/// misspelling or a fragment, so the well attested come first.
fn probability((belief, entry): (f64, &Entry)) -> f64 {
    sigmoid(logit(belief * (1.0 - 0.7 / (entry.wordings + 5.0))) + CAUTION)
}

/// Its vectors have an item for each entry.
struct Learner<'a, 's> {
    subject: &'a Subject<'a>,
    settings: &'s FullSettings,
    entries: Vec<Entry<'a>>,
    company: Company,
    namesakes: Vec<Groups>,
    wanted: Vec<f64>,
    /// Sightings in strong patterns. Those that cite a name grow with its mentions, and those that define it hardly do.
    strong: Tally,
    cited: Tally,
    defined: Tally,
    /// Sightings in the accepted weak patterns.
    weak: Tally,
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

    /// Trains on the names with evidence, as far as they are believed, against the background and the rejected.
    fn members_against(&self, is_background: &[bool]) -> Regression {
        let is_named =
            |index: usize| self.strong.counts[index] + self.weak.counts[index] > 0.0 || self.is_seed(index);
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
        Regression::of(&self.subject.survey.dictionary, &self.entries, &positives, &negatives, COST)
    }

    /// Updates the beliefs, given the score of each entry's `contexts`.
    fn judge(&mut self, contexts: &[f64], is_first: bool) {
        let sightings = |index: usize| {
            if self.is_seed(index) { SEED_SIGHTINGS } else { self.strong.counts[index].min(10.0) }
        };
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
        if self.settings.has(Step::Endings) {
            add(&mut scores, ENDING_WEIGHT, &self.company.endings(&self.beliefs));
        }
        let addresses = self.settings.has(Step::Addresses).then(|| self.company.addresses(&self.beliefs));
        let (priors, evidence) = (self.priors(&scores, &anchors), self.evidence(&scores, &anchors));
        add(
            &mut scores,
            PEER_WEIGHT,
            &peers::corrections(self.namesakes.iter().chain(&addresses), &priors, &evidence),
        );
        let mentions = self.entries.iter().map(|entry| libm::log(entry.wordings.min(PLENTY_OF_MENTIONS)));
        add(&mut scores, MENTIONS_WEIGHT, &mentions.collect::<Vec<_>>());
        let priors = self.priors(&scores, &anchors);
        if is_first && self.settings.has(Step::WeakPatterns) {
            self.accept_weak_patterns(&scores, &anchors);
        }
        let mut odds = priors;
        if self.settings.has(Step::EvidenceRate) {
            add(&mut odds, EVIDENCE_WEIGHT, &self.evidence(&scores, &anchors));
        }
        odds.iter_mut().zip(&self.wanted).for_each(|(odds, &wanted)| *odds += 2.0 * libm::log(wanted));
        self.beliefs = (0..odds.len())
            .map(|index| if self.is_seed(index) { 1.0 } else { sigmoid(odds[index]) })
            .collect();
    }

    /// What each entry's sightings add to its log odds.
    fn evidence(&self, scores: &[f64], anchors: &Weighted) -> Vec<f64> {
        let bar = quantile(scores, anchors, TYPICAL);
        let kinds = [&self.cited, &self.defined, &self.weak].map(|tally| tally.evidence(scores, bar));
        (0..scores.len())
            .into_par_iter()
            .map(|index| kinds.iter().map(|evidence| evidence(index)).sum())
            .collect()
    }

    /// The log odds that `scores` stand for.
    fn priors(&self, scores: &[f64], anchors: &Weighted) -> Vec<f64> {
        calibration::priors(scores, &self.evidence(scores, anchors), quantile(scores, anchors, 0.3))
    }

    /// Accepts the weak patterns whose names look like members, and are in strong patterns as members are.
    fn accept_weak_patterns(&mut self, scores: &[f64], anchors: &Weighted) {
        let bar = quantile(scores, anchors, 0.25);
        let expected = self.strong.expected(scores, quantile(scores, anchors, TYPICAL));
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
            let seen = |index: usize| self.strong.counts[index] + f64::from(self.is_seed(index));
            let confirmed = sum(&|index| (seen(index) / expected(index).max(1.0)).min(1.0))
                / (sum(&|index| expected(index).min(1.0)) + 1.0);
            alike > LEAST_ALIKE && confirmed > LEAST_CONFIRMED
        };
        let accepted: Vec<_> =
            Shape::WEAK.into_iter().flat_map(|shape| [(shape, false), (shape, true)]).filter(holds).collect();
        self.weak.counts =
            (0..self.entries.len()).map(|index| self.wanted[index] * count(index, &accepted)).collect();
        self.accepted = accepted;
    }
}
