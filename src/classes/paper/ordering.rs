//! The discriminator ordering problem: which discriminator to run on which extraction, under a budget.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{logit, sigmoid};
use crate::text::{self, Pattern};

/// How the next action is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ordering {
    /// The action with the highest marginal utility, on whichever extraction.
    Utility,
    /// Every extraction in turn gets the most precise discriminator that it has not had.
    Precision,
    /// The same, by F-measure.
    FMeasure,
}

impl Ordering {
    /// The word for it in settings and tables.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Utility => "utility",
            Self::Precision => "precision",
            Self::FMeasure => "f-measure",
        }
    }
}

/// The chances that a discriminator says "true".
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Test {
    /// Of a true extraction.
    pub recall: f64,
    /// Of a false one.
    pub false_alarms: f64,
}

impl Test {
    /// What an answer adds to the log odds: the Naive Bayes update.
    pub fn evidence(self, answer: bool) -> f64 {
        let (if_true, if_false) = self.chances(answer);
        libm::log(if_true / if_false)
    }

    /// The expected gain in reward (equation 4) from running it at `belief`: equation 6 before the cost.
    pub fn gain(self, belief: f64, beta: f64) -> f64 {
        let gain_from = |answer| {
            let (if_true, if_false) = self.chances(answer);
            let (and_true, and_false) = (belief * if_true, (1.0 - belief) * if_false);
            let chance = and_true + and_false;
            // The changes in belief average zero, so equation 6 is (1 + β) times their variance. In this form
            // rounding cannot make it negative.
            if chance > 0.0 {
                (and_true - belief * chance) * (and_true - belief * chance) / chance
            } else {
                0.0
            }
        };
        (1.0 + beta) * (gain_from(true) + gain_from(false))
    }

    fn precision(self, prior: f64) -> f64 {
        prior * self.recall / (prior * self.recall + (1.0 - prior) * self.false_alarms)
    }

    fn chances(self, answer: bool) -> (f64, f64) {
        if answer { (self.recall, self.false_alarms) } else { (1.0 - self.recall, 1.0 - self.false_alarms) }
    }
}

/// What is known before any action. An action is a discriminator and an extraction, by their numbers.
pub(crate) struct Problem<'a> {
    /// The pattern of each discriminator, and how it does in general.
    pub discriminators: Vec<(&'a Pattern, Test)>,
    /// The first belief in each extraction.
    pub priors: Vec<f64>,
    /// How a discriminator does on an extraction.
    pub test: &'a dyn Fn(usize, usize) -> Test,
    /// What an action costs; above zero.
    pub cost: &'a dyn Fn(usize, usize) -> f64,
}

/// A way to spend a budget.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    pub ordering: Ordering,
    /// Whether both rules of [`Independence`] hold.
    pub independence: bool,
    pub beta: f64,
    pub budget: f64,
}

impl Policy {
    /// Runs actions by `act` until no more can be paid for, and returns the log odds of each extraction.
    pub fn spend(
        self,
        problem: &Problem,
        mut act: impl FnMut(usize, usize) -> Result<bool>,
    ) -> Result<Vec<f64>> {
        let rules = self.independence.then(|| Independence::of(problem));
        let mut log_odds: Vec<f64> = problem.priors.iter().map(|&prior| logit(prior)).collect();
        let mut histories = vec![Vec::new(); log_odds.len()];
        // An extraction's best action, in the order of the queue. Bits order numbers that are not negative.
        let best = |extraction: usize, log_odds: f64, history: &[usize], left: f64| {
            let belief = sigmoid(log_odds);
            let is_open = |&number: &usize| {
                !history.contains(&number)
                    && (problem.cost)(number, extraction) <= left
                    && rules.as_ref().is_none_or(|rules| rules.allow(history, number))
            };
            let open = (0..problem.discriminators.len()).filter(is_open);
            let (merit, number) = open
                .map(|number| (self.merit(problem, number, extraction, belief).to_bits(), Reverse(number)))
                .max()?;
            let urgency = if self.ordering == Ordering::Utility { merit } else { !(history.len() as u64) };
            Some((urgency, Reverse(extraction), number))
        };
        let mut left = self.budget;
        let mut queue: BinaryHeap<_> = (0..log_odds.len())
            .filter_map(|extraction| best(extraction, log_odds[extraction], &[], left))
            .collect();
        while left > 0.0
            && let Some((_, Reverse(extraction), Reverse(number))) = queue.pop()
        {
            let cost = (problem.cost)(number, extraction);
            if cost <= left {
                left -= cost;
                log_odds[extraction] += (problem.test)(number, extraction).evidence(act(number, extraction)?);
                histories[extraction].push(number);
            }
            queue.extend(best(extraction, log_odds[extraction], &histories[extraction], left));
        }
        Ok(log_odds)
    }

    fn merit(self, problem: &Problem, number: usize, extraction: usize, belief: f64) -> f64 {
        let general = problem.discriminators[number].1;
        let precision = || general.precision(problem.priors[extraction]);
        match self.ordering {
            Ordering::Utility => {
                (problem.test)(number, extraction).gain(belief, self.beta)
                    / (problem.cost)(number, extraction)
            }
            Ordering::Precision => precision(),
            Ordering::FMeasure => 2.0 * precision() * general.recall / (precision() + general.recall),
        }
    }
}

/// Keeps the discriminators of one extraction closer to independent: none lies inside another, and those with
/// words on the left alternate with those with words on the right. One with both may stand anywhere.
struct Independence {
    nested: Vec<Vec<bool>>,
    /// Whether each has words on the left, and on the right.
    hands: Vec<(bool, bool)>,
}

impl Independence {
    fn of(problem: &Problem) -> Self {
        let sides =
            |(pattern, _): &(&Pattern, _)| (text::symbols(&pattern.left), text::symbols(&pattern.right));
        let sides: Vec<_> = problem.discriminators.iter().map(sides).collect();
        let holds = |outer: usize, inner: usize| {
            sides[outer].0.ends_with(&sides[inner].0) && sides[outer].1.starts_with(&sides[inner].1)
        };
        let nested_with =
            |one| (0..sides.len()).map(|other| holds(one, other) || holds(other, one)).collect();
        Self {
            nested: (0..sides.len()).map(nested_with).collect(),
            hands: sides.iter().map(|(left, right)| (!left.is_empty(), !right.is_empty())).collect(),
        }
    }

    fn allow(&self, history: &[usize], next: usize) -> bool {
        let hand = self.hands[next];
        !history.iter().any(|&earlier| self.nested[next][earlier])
            && (hand == (true, true) || history.last().is_none_or(|&last| self.hands[last] != hand))
    }
}

#[cfg(test)]
mod tests;
