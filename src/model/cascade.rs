//! Networks that judge the same candidates in rounds. Each round's signals may draw on the verdicts of the last.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Case, Network};
use crate::Result;
use crate::progress::Progress;

/// Columns of evidence, each with a value for every candidate of a round.
#[derive(Default)]
pub struct Signals {
    names: Vec<String>,
    columns: Vec<Vec<f32>>,
}

impl Signals {
    /// The values of the candidate at `index`.
    pub fn row(&self, index: usize) -> impl Iterator<Item = f32> {
        self.columns.iter().map(move |column| column[index])
    }

    /// The log-odds of each candidate.
    fn scores(&self, network: &Network) -> Vec<f32> {
        let candidates = self.columns.first().map_or(0, Vec::len);
        (0..candidates)
            .into_par_iter()
            .with_min_len(256)
            .map(|index| network.score(self.row(index)))
            .collect()
    }
}

impl FromIterator<(String, Vec<f32>)> for Signals {
    fn from_iter<I: IntoIterator<Item = (String, Vec<f32>)>>(columns: I) -> Self {
        let (names, columns): (_, Vec<Vec<f32>>) = columns.into_iter().unzip();
        debug_assert!(columns.iter().flatten().all(|value| value.is_finite()));
        Self { names, columns }
    }
}

/// What a [`Cascade`] judges.
pub trait Question: Sync {
    /// The last so many signals say what the user gave. They change what the others mean, so training never hides them.
    const MODES: usize;

    /// The candidates of one round.
    type Round: Send + Sync;
    /// What a round ends with.
    type Beliefs;

    /// The round after one that ended with `last`, or else the first.
    fn round(&self, last: Option<&Self::Beliefs>) -> (Self::Round, Signals);

    /// The beliefs that the log-odds of its candidates come to.
    fn conclude(&self, round: &Self::Round, scores: &[f32]) -> Self::Beliefs;
}

/// A question whose answer is known.
pub trait Exercise: Sync {
    type Question: Question;

    fn question(&self) -> Self::Question;

    /// Related questions must be in one fold.
    fn fold(&self) -> usize;

    /// Some of the candidates of `round`, with their labels.
    fn cases(&self, round: &<Self::Question as Question>::Round, signals: &Signals) -> Vec<Case>;
}

/// The weights of each of three rounds.
#[derive(Default, Serialize, Deserialize)]
pub struct Cascade {
    /// The columns that it was trained on.
    signals: Vec<String>,
    rounds: Vec<Network>,
}

impl Cascade {
    /// The beliefs that the last round ends with.
    pub fn answer<Q: Question>(&self, question: Q, progress: &dyn Progress) -> Result<Option<Q::Beliefs>> {
        let mut beliefs = None;
        for network in &self.rounds {
            progress.checkpoint()?;
            let (round, signals) = question.round(beliefs.as_ref());
            assert_eq!(
                signals.names, self.signals,
                "the signals have changed since the weights were trained"
            );
            beliefs = Some(question.conclude(&round, &signals.scores(network)));
        }
        Ok(beliefs)
    }
}

/// Trains cascades on some or all of the same exercises.
pub struct Trainer<E: Exercise> {
    /// The first round needs no weights, so all cascades share its signals.
    first: Vec<Studied<E>>,
}

/// One round of an exercise.
struct Studied<E: Exercise> {
    exercise: E,
    round: <E::Question as Question>::Round,
    signals: Signals,
    cases: Vec<Case>,
}

impl<E: Exercise + Copy + Send> Trainer<E> {
    pub fn new(exercises: &[E]) -> Self {
        Self {
            first: exercises
                .par_iter()
                .with_max_len(1)
                .map(|&exercise| Self::study(exercise, None))
                .collect(),
        }
    }

    /// Trains on the exercises of all folds but those that are `held_out`.
    pub fn train(&self, held_out: &[usize]) -> Cascade {
        let first: Vec<_> =
            self.first.iter().filter(|studied| !held_out.contains(&studied.exercise.fold())).collect();
        let second = Self::next_round(&first, |studied| studied);
        let second: Vec<_> = second.iter().collect();
        let third = Self::next_round(&second, |studied| studied.cases);
        let cases = [cases_of(&first, None), cases_of(&second, None), third.iter().flatten().collect()];
        let rounds = cases.par_iter().map(|cases| Network::fit(cases, E::Question::MODES)).collect();
        Cascade { signals: first[0].signals.names.clone(), rounds }
    }

    fn study(exercise: E, last: Option<&<E::Question as Question>::Beliefs>) -> Studied<E> {
        let (round, signals) = exercise.question().round(last);
        Studied { exercise, cases: exercise.cases(&round, &signals), round, signals }
    }

    /// What is `kept` of the next round of each exercise. That round must learn how far to trust this one on a question
    /// that is new to it, so its beliefs come from weights that were trained without the exercise's fold.
    fn next_round<T: Send>(studied: &[&Studied<E>], kept: impl Fn(Studied<E>) -> T + Sync) -> Vec<T> {
        let folds: BTreeSet<usize> = studied.iter().map(|studied| studied.exercise.fold()).collect();
        let without = |fold| (fold, Network::fit(&cases_of(studied, Some(fold)), E::Question::MODES));
        let networks: BTreeMap<usize, Network> = folds.into_par_iter().map(without).collect();
        let next = |&Studied { exercise, round, signals, .. }: &&Studied<E>| {
            let beliefs = exercise.question().conclude(round, &signals.scores(&networks[&exercise.fold()]));
            kept(Self::study(*exercise, Some(&beliefs)))
        };
        studied.par_iter().with_max_len(1).map(next).collect()
    }
}

fn cases_of<'a, E: Exercise>(studied: &[&'a Studied<E>], without: Option<usize>) -> Vec<&'a Case> {
    let kept = studied.iter().filter(|studied| Some(studied.exercise.fold()) != without);
    kept.flat_map(|studied| &studied.cases).collect()
}
