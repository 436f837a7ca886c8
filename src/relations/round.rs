//! One round of assessment: the examples that it learns from, and the probabilities that it ends with.

use super::ends::{LIKELY, OBJECT, SUBJECT};
use super::inquiry::{FOLDS, Inquiry};
use super::pairs::{Pairs, weighted_mean};
use super::patterns;
use super::statement::{Cue, Flag, Statement};
use crate::classes::BELIEVED;
use crate::model::sigmoid;

/// A pair begins to serve as an example at the first probability, and serves in full from the second.
const EXAMPLES: [f32; 2] = [0.4, 0.8];
/// What an anchor counts for as an example, whatever is believed of it.
const ANCHOR_WEIGHT: f32 = 0.5;
/// A pair loses probability if its best score is below that of a typical anchor by more than the second. At the first
/// it has only [`LEAST_CEILING`] of it left.
const UNLIKE_ANCHORS: [f32; 2] = [-3.5, -1.5];
const LEAST_CEILING: f32 = 0.4;
/// Functionality is measured on the statements that score no more than this below those of a typical example.
const STATING_MARGIN: f32 = 0.75;
/// The least probability of a pair in a pattern that the user gave, and of one in a generic pattern whose ends are both
/// believed to fit. The weights come from large corpora, and would ask for more than a small one can show.
const GIVEN_FLOOR: f32 = 0.6;
const CUED_FLOOR: f32 = 0.5;
/// What is left to a pair without a cue if neither end has a class. Patterns alone then let in too much.
const WITHOUT_CLASSES: f32 = 0.5;
/// Objects begin to compete at the first functionality, and exclude each other from the second.
const SINGLE_VALUED: [f32; 2] = [0.35, 0.65];
/// If only the label says what is meant, it should be in at least this share of the believed pairs.
const LEAST_CUED: f32 = 0.12;

/// What one round starts from.
pub(super) struct Round {
    /// By pair: its probability so far.
    pub beliefs: Vec<f32>,
    /// By pair: how far it serves as an example.
    pub examples: Vec<f32>,
    /// By statement: how like it is to those of the examples.
    pub scores: Vec<f32>,
    /// By pair: the share of its probability that its best statement allows.
    ceilings: Vec<f32>,
    /// For each end, how surely one argument there has only one at the other.
    pub functionality: [f32; 2],
}

/// What a round ends with.
pub(super) struct Verdict {
    /// By pair.
    pub beliefs: Vec<f32>,
    /// Those that the round started from.
    scores: Vec<f32>,
    /// Whether the pairs without a cue lost half their probability or more.
    pub is_held_back: bool,
}

impl Round {
    pub fn new(inquiry: &Inquiry, last: Option<&Verdict>) -> Self {
        let Inquiry { pairs, anchors, anchor_scores, .. } = inquiry;
        let (beliefs, examples, scores) = match last {
            Some(Verdict { beliefs, scores, .. }) => {
                let examples =
                    pairs.each(|pair| ramp(beliefs[pair], EXAMPLES).max(ANCHOR_WEIGHT * anchors[pair]));
                let scores = patterns::scores(pairs, &examples, Some(scores), FOLDS);
                (beliefs.clone(), examples, scores)
            }
            None => (anchors.clone(), anchors.clone(), anchor_scores[0].clone()),
        };
        let best = pairs.each(|pair| scores[pairs.range(pair)].iter().copied().fold(f32::MIN, f32::max));
        let stating = weighted_mean(&best, &examples) - STATING_MARGIN;
        let functionality = [SUBJECT, OBJECT].map(|end| functionality(inquiry, end, &scores, stating));
        let anchored = weighted_mean(&best, anchors);
        let ceilings = pairs.each(|pair| match pairs.is_cued(pair) {
            true => 1.0,
            false => ramp(best[pair] - anchored, UNLIKE_ANCHORS).max(LEAST_CEILING),
        });
        Self { beliefs, examples, scores, ceilings, functionality }
    }

    /// The probability of each pair with these log-odds. Seeds hold, and rejects do not.
    pub fn conclude(&self, inquiry: &Inquiry, scores: &[f32]) -> Verdict {
        let Inquiry { pairs, discounts, given, .. } = inquiry;
        let mut own = pairs.each(|pair| {
            let probability = sigmoid(scores[pair].into()) as f32;
            probability.max(floor(pairs, pair) + 0.1 * probability) * discounts[pair] * self.ceilings[pair]
        });
        given.iter().for_each(|(&pair, &holds)| own[pair] = f32::from(holds));
        let mut beliefs = self.after_competition(inquiry, &own);
        // The few pairs of a rare label teach the patterns of whichever relation is commonest between the two classes.
        let believed = (0..pairs.len()).filter(|&pair| beliefs[pair] >= BELIEVED && inquiry.rests_on_label());
        let (cued, all) =
            believed.fold((1.0, 1.0), |(cued, all), pair| (cued + f32::from(pairs.is_cued(pair)), all + 1.0));
        let trust = (cued / all / LEAST_CUED).min(1.0).powi(2).min(if inquiry.is_open == [true; 2] {
            WITHOUT_CLASSES
        } else {
            1.0
        });
        (0..pairs.len())
            .filter(|&pair| trust < 1.0 && !pairs.is_cued(pair))
            .for_each(|pair| beliefs[pair] *= trust);
        Verdict { beliefs, scores: self.scores.clone(), is_held_back: trust <= WITHOUT_CLASSES }
    }

    /// If a subject has one value, its likeliest object leaves the others only what it lacks itself. Objects that a
    /// generic pattern lists together do not compete, and nor do seeds.
    fn after_competition(&self, Inquiry { pairs, .. }: &Inquiry, own: &[f32]) -> Vec<f32> {
        let (rivals, exclusion) =
            (pairs.best_rivals(SUBJECT, own, 0.0), ramp(self.functionality[SUBJECT], SINGLE_VALUED));
        let is_joint =
            |statement: &Statement| statement.cue().is_strong() && statement.is(OBJECT, Flag::Listed);
        pairs.each(|pair| match own[pair] < rivals[pair] && !pairs.statements_of(pair).iter().any(is_joint) {
            true => own[pair] * (1.0 - exclusion * rivals[pair].min(0.99)),
            false => own[pair],
        })
    }
}

/// The least probability that the cues of `pair` give it.
fn floor(pairs: &Pairs, pair: usize) -> f32 {
    let fits = [SUBJECT, OBJECT].into_iter().all(|end| pairs.end(pair, end).fit >= BELIEVED);
    match pairs.statements_of(pair).iter().map(Statement::cue).min() {
        Some(Cue::Given) => GIVEN_FLOOR,
        Some(Cue::Noun | Cue::Passive) if fits => CUED_FLOOR,
        _ => 0.0,
    }
}

/// Where `value` lies between two bounds, from zero to one.
fn ramp(value: f32, [low, high]: [f32; 2]) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

/// How often two statements that share the argument at `end` agree on the other, if both have `scores` from `stating`
/// on. It is near one if a subject has one value, and low if it has several.
fn functionality(inquiry: &Inquiry, end: usize, scores: &[f32], stating: f32) -> f32 {
    const PSEUDO_COUNT: f32 = 3.0;
    let pairs = &inquiry.pairs;
    let counts = pairs.each(|pair| {
        let is_likely = pairs.end(pair, 1 - end).fit >= LIKELY || inquiry.is_open[1 - end];
        scores[pairs.range(pair)].iter().filter(|&&score| is_likely && score >= stating).count() as f32
    });
    let agreeing = pairs.sums(end, &pairs.each(|pair| counts[pair] * (counts[pair] - 1.0)));
    let shares = pairs.sums(end, &counts).into_iter().zip(agreeing).filter(|&(all, _)| all > 1.0);
    let add = |(sum, count), (all, same): (f32, f32)| (sum + same / (all * (all - 1.0)), count + 1.0);
    let (sum, count) = shares.fold((PSEUDO_COUNT / 2.0, PSEUDO_COUNT), add);
    sum / count
}
