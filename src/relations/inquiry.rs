//! What the user's label, seeds and rejects come to among the pairs.

use rustc_hash::FxHashMap;

use super::ends::{Admits, Domain, OBJECT, SUBJECT};
use super::pairs::Pairs;
use super::patterns;
use super::relation::{End, Relation};
use super::statement::{Cue, Flag, Statement};
use crate::names::Kind;
use crate::survey::Survey;

/// The subjects are dealt into so many folds to learn patterns.
pub(super) const FOLDS: usize = 3;

/// An anchor's score is zero so many standard deviations above the mean, which is about where statements begin to state.
const STATING_DEVIATIONS: f32 = 2.0;
/// An object with a lower fit than this loses probability in proportion. That says little of one with so few wordings.
const FULL_FIT: f32 = 0.25;
const FEW_WORDINGS: f32 = 10.0;
/// What is left to a subject that may be a namesake: if its object is of a class, which tells the two apart, and if not.
const DOUBTFUL: [f32; 2] = [0.7, 0.3];
/// What is left to a subject that is outside its class.
const STRANGER: f32 = 0.45;
/// Patterns are learned only from so much belief.
const LEAST_EXAMPLES: f32 = 0.5;

pub(super) struct Inquiry<'a> {
    pub survey: &'a Survey,
    pub pairs: Pairs,
    /// For each end, whether any name will do there.
    pub is_open: [bool; 2],
    /// Whether the label only says what the objects are, as in the *country* of a city. Then the relation is the one
    /// that text most often means by the two side by side.
    pub is_label_a_class: bool,
    /// The seeds and the rejects that are among the pairs, each with whether it holds.
    pub given: FxHashMap<usize, bool>,
    /// By pair: the share of its probability that is left once its ends are held to their classes.
    pub discounts: Vec<f32>,
    /// By pair: how far it is believed before any weight is learned, as a seed or for its cues.
    pub anchors: Vec<f32>,
    /// By statement: how like it is to those of the seeds, and to those of the pairs with cues, in standard deviations.
    /// The first is the higher of the two, and the second the lower. A source that has no example is left out.
    pub anchor_scores: [Vec<f32>; 2],
}

impl<'a> Inquiry<'a> {
    pub fn new(
        survey: &'a Survey,
        relation: &Relation,
        domains: &[Domain; 2],
        statements: Vec<Statement>,
    ) -> Self {
        let pairs = Pairs::new(statements, domains, survey);
        let given = given(relation, domains, &pairs);
        let is_open = domains.each_ref().map(|domain| domain.admits == Admits::Names);
        let discounts = pairs.each(|pair| discount(survey, &pairs, is_open, pair));
        let learn = |belief: &(dyn Fn(usize) -> f32 + Sync), folds: usize| {
            let beliefs =
                pairs.each(|pair| if given.get(&pair) == Some(&false) { 0.0 } else { belief(pair) });
            let scores = (beliefs.iter().sum::<f32>() >= LEAST_EXAMPLES).then(|| {
                let first = patterns::scores(&pairs, &beliefs, None, FOLDS);
                standardised(patterns::scores(&pairs, &beliefs, Some(&first), folds))
            });
            (beliefs, scores)
        };
        let stated = |pair: usize| {
            let fit = |end: usize| {
                (pairs.end(pair, end).fit + if is_open[end] { 0.3 } else { 0.01 }).min(1.0).sqrt()
            };
            let strength: f32 = pairs.statements_of(pair).iter().map(strength).sum();
            strength.clamp(0.0, 1.0) * discounts[pair] * fit(SUBJECT) * fit(OBJECT)
        };
        let ((seeds, by_seeds), (cued, by_label)) =
            rayon::join(|| learn(&|pair| f32::from(given.contains_key(&pair)), 1), || learn(&stated, FOLDS));
        let anchors = pairs.each(|pair| seeds[pair].max(cued[pair]));
        let anchor_scores = match (by_seeds, by_label) {
            (Some(one), Some(other)) => [f32::max, f32::min]
                .map(|pick| one.iter().zip(&other).map(|(&one, &other)| pick(one, other)).collect()),
            (one, other) => [(); 2].map(|()| {
                one.clone()
                    .or(other.clone())
                    .unwrap_or_else(|| vec![-STATING_DEVIATIONS; pairs.statements.len()])
            }),
        };
        let is_label_a_class = match &relation.value {
            End::Any => false,
            value => value
                .to_string()
                .split('/')
                .any(|noun| crate::text::key(noun) == crate::text::key(relation.name())),
        };
        Self { discounts, survey, pairs, is_open, is_label_a_class, given, anchors, anchor_scores }
    }

    /// Whether only the sentences with its label say which relation is meant.
    pub fn rests_on_label(&self) -> bool {
        !self.is_label_a_class && !self.given.values().any(|&holds| holds)
    }

    /// Whether there is anything to start from.
    pub fn has_examples(&self) -> bool {
        self.anchors.iter().any(|&belief| belief > 0.0) || self.is_label_a_class && self.pairs.len() > 0
    }
}

/// `scores` in standard deviations from their mean, so that those from few examples and from many can be compared.
fn standardised(mut scores: Vec<f32>) -> Vec<f32> {
    let mean = |value: &dyn Fn(f32) -> f32| {
        (scores.iter().map(|&score| f64::from(value(score))).sum::<f64>() / scores.len() as f64) as f32
    };
    let centre = mean(&|score| score);
    let spread = (mean(&|score| (score - centre).powi(2)) + 0.01).sqrt();
    scores.iter_mut().for_each(|score| *score = (*score - centre) / spread - STATING_DEVIATIONS);
    scores
}

/// The seeds and the rejects of `relation` that are among `pairs`, each with whether it holds.
pub(super) fn given(relation: &Relation, domains: &[Domain; 2], pairs: &Pairs) -> FxHashMap<usize, bool> {
    let all = (relation.seeds.iter().map(|pair| (pair, true)))
        .chain(relation.rejects.iter().map(|pair| (pair, false)));
    all.filter_map(|(pair, holds)| Some((find(pair, domains, pairs)?, holds))).collect()
}

/// The index of a pair that is given as text.
pub(super) fn find(pair: &[String; 2], domains: &[Domain; 2], pairs: &Pairs) -> Option<usize> {
    pairs.find([SUBJECT, OBJECT].map(|end| domains[end].typed(&pair[end])))
}

/// The share of its probability that `pair` keeps for how well its ends fit the classes that the user asked for.
fn discount(survey: &Survey, pairs: &Pairs, is_open: [bool; 2], pair: usize) -> f32 {
    let (statements, object) = (pairs.statements_of(pair), pairs.end(pair, OBJECT));
    let wordings = object.name.map_or(0.0, |name| survey.profiles[name as usize].wordings);
    let of_object = if is_open[OBJECT] {
        1.0
    } else {
        (object.fit / FULL_FIT).max(FEW_WORDINGS / (wordings + 1.0)).min(1.0)
    };
    let is_stranger = !is_open[SUBJECT] && pairs.end(pair, SUBJECT).fit == 0.0;
    let is_vouched_for =
        |own: &Statement| own.cue().is_strong() && own.is(SUBJECT, Flag::Typed) || own.cue() == Cue::Given;
    let is_doubtful = statements.iter().any(Statement::is_doubtful)
        && !statements.iter().any(|own| own.is(SUBJECT, Flag::Typed));
    let namesake = DOUBTFUL[usize::from(is_open[OBJECT] || object.key.kind() == Kind::Word)];
    let of_subject = match () {
        _ if statements.iter().any(is_vouched_for) => 1.0,
        _ if is_doubtful && is_stranger => namesake * STRANGER,
        _ if is_stranger => STRANGER,
        _ if is_doubtful => namesake,
        _ => 1.0,
    };
    of_subject * of_object
}

/// How far one `statement` makes its pair an example.
fn strength(statement: &Statement) -> f32 {
    let sense = if statement.is_doubtful() { DOUBTFUL[1] } else { 1.0 };
    sense
        * match statement.cue() {
            Cue::Given | Cue::Noun | Cue::Passive => 0.8,
            Cue::Active => 0.5,
            Cue::Qualified | Cue::Beside => 0.05,
            Cue::Inverse => -0.3,
            Cue::Near | Cue::Absent => 0.0,
        }
}
