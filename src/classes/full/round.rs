//! One round of ranking: the names that are worth a close look, and what was believed of them before it.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::inquiry::Inquiry;
use super::sightings::Sighting;
use crate::model::dense::sum_of;
use crate::model::sigmoid;
use crate::survey::{self, Profile, Relation, Vector};

/// A shortlist has so many of the names that are most like the members, and [`ROOM_TO_GROW`] more for each member.
const ALIKE: usize = 2000;
const ROOM_TO_GROW: f32 = 4.0;
/// It has the names that so many of the best members are linked to.
const LINKED: usize = 500;
/// It keeps so many of the best names of the round before, and all that are at least [`PLAUSIBLE`].
const KEPT: usize = 1000;
const PLAUSIBLE: f32 = 0.08;
/// It has so many names drawn at random, which show what a member is not.
const BACKGROUND: usize = 400;

/// What is believed of one name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Belief {
    /// Its number in the survey.
    pub name: u32,
    pub probability: f32,
    /// Its probability after the first round, which rests on the labels and the seeds alone.
    pub prior: f32,
    /// Its log-odds, if they come from a round that had members to compare it with.
    odds: Option<f32>,
}

impl Belief {
    fn unknown(name: u32) -> Self {
        Self { name, probability: 0.0, prior: 0.0, odds: None }
    }
}

/// The vectors have an item for each name of the shortlist, the most promising first.
pub(super) struct Round<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub is_first: bool,
    pub beliefs: Vec<Belief>,
    /// The probabilities, scaled so that the best are about one. However unsure, they are what there is to learn from.
    pub memberships: Vec<f32>,
    /// The squares of those, with a sum of one: the weights of a typical member.
    pub weights: Vec<f32>,
    pub vectors: Vec<Vector>,
    pub sightings: Vec<&'a [Sighting]>,
    /// How many of those are in strong patterns with a whole label. A name that has any is an example.
    pub strong: Vec<f32>,
    /// What the sightings of a member grow with.
    pub exposures: Vec<f32>,
    indices: FxHashMap<u32, usize>,
}

/// `beliefs` with what the user knows put in, the highest first.
fn settle(inquiry: &Inquiry, mut beliefs: Vec<Belief>) -> Vec<Belief> {
    let own = inquiry.own_names().into_iter().map(|name| (name, 0.0));
    let known: FxHashMap<u32, f32> =
        own.chain(inquiry.given.iter().map(|(&name, &is_member)| (name, is_member.into()))).collect();
    for belief in &mut beliefs {
        if let Some(&known) = known.get(&belief.name) {
            (belief.probability, belief.prior) = (known, known);
        }
    }
    beliefs
        .sort_by(|one, other| other.probability.total_cmp(&one.probability).then(one.name.cmp(&other.name)));
    beliefs.dedup_by_key(|belief| belief.name);
    beliefs
}

impl<'a> Round<'a> {
    /// The round after the one that gave `beliefs`, or else the first, in which only the seeds are believed.
    pub fn new(inquiry: &'a Inquiry<'a>, beliefs: Option<&[Belief]>) -> Self {
        let (survey, is_first) = (inquiry.survey, beliefs.is_none());
        let seeds =
            settle(inquiry, inquiry.seeds.iter().flatten().map(|&name| Belief::unknown(name)).collect());
        let beliefs = beliefs.unwrap_or(&seeds);
        let best = beliefs.iter().take(5).map(|belief| belief.probability);
        let scale = best.len().max(1) as f32 / best.sum::<f32>().max(1e-6);
        let membership = |belief: &Belief| sharpen((belief.probability * scale).min(1.0));
        let likeness =
            likeness(inquiry, beliefs.iter().map(|belief| (belief.name, membership(belief).powi(2))));

        let kept = beliefs
            .iter()
            .enumerate()
            .take_while(|(rank, belief)| *rank < KEPT || belief.probability >= PLAUSIBLE);
        let mut names: Vec<u32> =
            kept.map(|(_, belief)| belief.name).chain(inquiry.rejects.iter().copied()).collect();
        let mass: f32 = beliefs.iter().map(|belief| sharpen(belief.probability)).sum();
        names.extend(best_of(&likeness, ALIKE + (ROOM_TO_GROW * mass) as usize));
        for member in beliefs.iter().take(LINKED).take_while(|belief| membership(belief) > 0.5) {
            let links = survey.links(member.name).iter().filter(|link| link.relation() != Relation::Inner);
            names.extend(links.map(|link| link.other));
        }
        names.extend(
            (0..survey.len() as u32)
                .filter(|&name| survey.profiles[name as usize].sampled > 8)
                .take(BACKGROUND + mass as usize / 4),
        );
        if is_first {
            names.extend(inquiry.sighted().chain(inquiry.near(ALIKE / 2)));
        }
        names.par_sort_unstable();
        names.dedup();

        let known: FxHashMap<u32, Belief> = beliefs.iter().map(|belief| (belief.name, *belief)).collect();
        let belief = |&name: &u32| known.get(&name).copied().unwrap_or(Belief::unknown(name));
        let mut beliefs: Vec<Belief> = names.iter().map(belief).collect();
        let sighted = |name: u32| if is_first { 0.1 * inquiry.strong(name).min(3) as f32 } else { 0.0 };
        let promise =
            |belief: &Belief| membership(belief) + likeness[belief.name as usize] + sighted(belief.name);
        beliefs.par_sort_by_cached_key(|belief| (-1e6 * promise(belief)) as i64);
        let memberships: Vec<f32> = beliefs.iter().map(membership).collect();
        let total = memberships.iter().map(|membership| membership * membership).sum::<f32>().max(1e-9);
        let exposure = |belief: &Belief| {
            let wordings = survey.profiles[belief.name as usize].wordings;
            (wordings * wordings.sqrt()).sqrt()
        };
        Self {
            inquiry,
            sightings: beliefs.iter().map(|belief| inquiry.sightings(belief.name)).collect(),
            strong: beliefs.iter().map(|belief| inquiry.strong(belief.name) as f32).collect(),
            exposures: beliefs.iter().map(exposure).collect(),
            is_first,
            weights: memberships.iter().map(|membership| membership * membership / total).collect(),
            memberships,
            vectors: beliefs.iter().map(|belief| survey.vectors[belief.name as usize]).collect(),
            indices: beliefs.iter().map(|belief| belief.name).zip(0..).collect(),
            beliefs,
        }
    }

    /// The beliefs that this round ends with, given the ranker's `odds`; the highest first. They move only half way from
    /// the round before, if that could compare names with members, so that an error does not grow from round to round.
    pub fn conclude(&self, odds: &[f32]) -> Vec<Belief> {
        let has_members = self.has_members();
        let belief = |(before, &odds): (&Belief, &f32)| {
            let odds = before.odds.map_or(odds, |before| before.midpoint(odds));
            let probability = sigmoid(odds.into()) as f32;
            let prior = if self.is_first { probability } else { before.prior };
            Belief { name: before.name, probability, prior, odds: has_members.then_some(odds) }
        };
        settle(self.inquiry, self.beliefs.iter().zip(odds).map(belief).collect())
    }

    /// Whether any name is believed at all. None is in the first round of a class that has no seeds.
    pub fn has_members(&self) -> bool {
        self.memberships.iter().any(|&membership| membership > 0.0)
    }

    pub fn len(&self) -> usize {
        self.beliefs.len()
    }

    /// The number in the survey of the name at `index`.
    pub fn name(&self, index: usize) -> u32 {
        self.beliefs[index].name
    }

    pub fn profile(&self, index: usize) -> &Profile {
        &self.inquiry.survey.profiles[self.name(index) as usize]
    }

    /// Where a name of the survey is in the shortlist.
    pub fn index(&self, name: u32) -> Option<usize> {
        self.indices.get(&name).copied()
    }

    /// `measure` of each name.
    pub fn each<T: Send>(&self, measure: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.len()).into_par_iter().with_min_len(256).map(measure).collect()
    }

    /// How far it counts against a name that it is not believed. One with few mentions has had no chance to show itself.
    pub fn doubt(&self, index: usize) -> f32 {
        let wordings = self.profile(index).wordings;
        if self.inquiry.is_given(self.name(index)) { 1.0 } else { wordings / (wordings + 40.0) }
    }

    /// The value of a typical member.
    pub fn typical(&self, value: impl Fn(usize) -> f32) -> f32 {
        self.weights
            .iter()
            .enumerate()
            .filter(|weight| *weight.1 > 0.0)
            .map(|(index, weight)| weight * value(index))
            .sum()
    }

    /// About `most` indices that stand for the whole shortlist, each with how many it stands for. The first half are
    /// the most promising.
    pub fn representatives(&self, most: usize) -> Vec<(usize, f32)> {
        let members = self.memberships.iter().sum::<f32>().ceil() as usize;
        if !self.has_members() {
            return Vec::new();
        }
        let promising = self.len().min((most / 2).max(3 * members));
        let spread = |names: std::ops::Range<usize>| {
            let step = names.len().div_ceil(most / 2).max(1);
            names.step_by(step).map(move |index| (index, step as f32))
        };
        spread(0..promising).chain(spread(promising..self.len())).collect()
    }
}

/// Squares the odds. Otherwise the many doubtful names would outweigh the few sure ones, and a class would drift.
fn sharpen(probability: f32) -> f32 {
    probability.powi(2) / (probability.powi(2) + (1.0 - probability).powi(2))
}

/// For every name of the survey, its cosine with the mean of weighted `members`, less if it has few mentions.
fn likeness(inquiry: &Inquiry, members: impl Iterator<Item = (u32, f32)>) -> Vec<f32> {
    let survey = inquiry.survey;
    let members = members
        .filter(|member| member.1 > 1e-3)
        .map(|(name, weight)| (&survey.vectors[name as usize], weight));
    let mean = sum_of(members);
    if mean.iter().all(|&value| value == 0.0) {
        return vec![0.0; survey.len()];
    }
    let mut cosines = survey::likeness(&mean, &survey.vectors);
    let shrink =
        |(cosine, profile): (&mut f32, &Profile)| *cosine *= profile.wordings / (profile.wordings + 0.7);
    cosines.par_iter_mut().zip(&*survey.profiles).for_each(shrink);
    cosines
}

/// The indices of the `most` highest of `scores` that are above zero.
fn best_of(scores: &[f32], most: usize) -> impl Iterator<Item = u32> {
    let mut positive: Vec<f32> = scores.iter().copied().filter(|&score| score > 0.0).collect();
    let bar = match positive.len() > most {
        true => *positive.select_nth_unstable_by(most, |one, other| other.total_cmp(one)).1,
        false => 0.0,
    };
    (0..).zip(scores).filter(move |(_, score)| **score > bar).map(|(index, _)| index)
}
