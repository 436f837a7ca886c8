//! Holds the MU heuristic to the paper's theorems, against a policy found by brute force.

use proptest::prelude::*;

use super::*;

/// A problem in which a discriminator does and costs the same on every extraction.
#[derive(Debug)]
struct Case {
    priors: Vec<f64>,
    tests: Vec<Test>,
    costs: Vec<f64>,
    beta: f64,
    budget: f64,
}

fn test((recall, false_alarms): (f64, f64)) -> Test {
    Test { recall, false_alarms }
}

impl Case {
    fn with_unit_costs(priors: Vec<f64>, tests: Vec<Test>, beta: f64, budget: u32) -> Self {
        Self { priors, costs: vec![1.0; tests.len()], tests, beta, budget: budget.into() }
    }

    /// The beliefs that a policy ends with.
    fn run(&self, policy: Policy, patterns: &[&str], mut act: impl FnMut(usize, usize) -> bool) -> Vec<f64> {
        let patterns: Vec<Pattern> = patterns.iter().map(|pattern| pattern.parse().unwrap()).collect();
        let problem = Problem {
            discriminators: patterns.iter().cycle().zip(self.tests.iter().copied()).collect(),
            priors: self.priors.clone(),
            test: &|number, _| self.tests[number],
            cost: &|number, _| self.costs[number],
        };
        let log_odds = policy.spend(&problem, |number, extraction| Ok(act(number, extraction))).unwrap();
        log_odds.into_iter().map(sigmoid).collect()
    }

    fn policy(&self, ordering: Ordering) -> Policy {
        Policy { ordering, independence: false, beta: self.beta, budget: self.budget }
    }

    /// Equation 4, averaged over every truth of the extractions and every answer to every action.
    fn reward_of_utility(&self) -> f64 {
        let (extractions, discriminators) = (self.priors.len(), self.tests.len());
        let in_world = |world: u32| {
            let truth = |extraction: usize| world >> extraction & 1 == 1;
            let answer = |number: usize, extraction: usize| {
                world >> ((number + 1) * extractions + extraction) & 1 == 1
            };
            let either = |happens: bool, chance: f64| if happens { chance } else { 1.0 - chance };
            let (mut chance, mut reward) = (1.0, 0.0);
            for (extraction, belief) in
                self.run(self.policy(Ordering::Utility), &["a <X>"], answer).iter().enumerate()
            {
                reward += if truth(extraction) { *belief } else { -self.beta * belief };
                chance *= either(truth(extraction), self.priors[extraction]);
                for (number, test) in self.tests.iter().enumerate() {
                    let says_true = if truth(extraction) { test.recall } else { test.false_alarms };
                    chance *= either(answer(number, extraction), says_true);
                }
            }
            chance * reward
        };
        (0..1 << (extractions * (discriminators + 1))).map(in_world).sum()
    }

    /// The most that any policy can expect, from `beliefs` and with the actions `done`.
    fn best_reward(&self, beliefs: &[f64], done: &[(usize, usize)], left: f64) -> f64 {
        let mut best: f64 = beliefs.iter().map(|b| b * b - self.beta * b * (1.0 - b)).sum();
        for (number, test) in self.tests.iter().enumerate().filter(|(number, _)| self.costs[*number] <= left)
        {
            for extraction in (0..beliefs.len()).filter(|&extraction| !done.contains(&(number, extraction))) {
                let after = |(if_true, if_false): (f64, f64)| {
                    let mut beliefs = beliefs.to_vec();
                    let chance = beliefs[extraction] * if_true + (1.0 - beliefs[extraction]) * if_false;
                    beliefs[extraction] *= if_true / chance;
                    let done = [done, &[(number, extraction)]].concat();
                    chance * self.best_reward(&beliefs, &done, left - self.costs[number])
                };
                let (recall, false_alarms) = (test.recall, test.false_alarms);
                best = best.max(after((recall, false_alarms)) + after((1.0 - recall, 1.0 - false_alarms)));
            }
        }
        best
    }

    /// How far marginal utility falls short of the optimum.
    fn regret(&self) -> f64 {
        self.best_reward(&self.priors, &[], self.budget) - self.reward_of_utility()
    }
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn theorem_2_utility_is_optimal_for_one_discriminator(
        priors in prop::collection::vec(0.02..0.98, 2..5),
        chances in (0.5..0.99, 0.01..0.5),
        beta in 0.0..4.0,
        budget in 1..4u32,
    ) {
        prop_assert!(Case::with_unit_costs(priors, vec![test(chances)], beta, budget).regret().abs() < 1e-9);
    }

    #[test]
    fn theorem_3_utility_is_optimal_for_one_extraction(
        prior in 0.02..0.98,
        strengths in prop::collection::vec(0.05..1.0, 2..6),
        beta in 0.0..4.0,
        budget in 1..4u32,
    ) {
        // More recall always comes with fewer false alarms, so the order is the same at every belief (A2).
        let tests = strengths.iter().map(|strength| test((0.4 + 0.55 * strength, 0.4 - 0.3 * strength))).collect();
        prop_assert!(Case::with_unit_costs(vec![prior], tests, beta, budget).regret().abs() < 1e-9);
    }

    #[test]
    fn gain_is_the_expected_change_in_reward(prior in 0.02..0.98, chances in (0.5..0.99, 0.01..0.5), beta in 0.0..4.0) {
        let reward = |budget| Case::with_unit_costs(vec![prior], vec![test(chances)], beta, budget).reward_of_utility();
        prop_assert!((test(chances).gain(prior, beta) - (reward(1) - reward(0))).abs() < 1e-9);
    }
}

#[test]
fn outside_the_assumptions_utility_can_fall_short() {
    // Without A1: the cheap action is the better buy, and leaves too little for the good one.
    let tests = vec![test((0.8, 0.2)), test((0.95, 0.05))];
    let knapsack = Case { priors: vec![0.5], tests, costs: vec![1.0, 3.0], beta: 1.0, budget: 3.0 };
    assert!(knapsack.regret() > 0.2);
}

#[test]
fn fixed_orderings_give_every_extraction_the_same_discriminators() {
    let tests = vec![test((0.9, 0.3)), test((0.1, 0.001)), test((0.5, 0.05))];
    let case = Case::with_unit_costs(vec![0.5, 0.5], tests, 1.0, 4);
    for (ordering, [first, second]) in [(Ordering::Precision, [1, 2]), (Ordering::FMeasure, [0, 2])] {
        let mut actions = Vec::new();
        case.run(case.policy(ordering), &["a <X>"], |number, extraction| {
            actions.push((number, extraction));
            true
        });
        assert_eq!(actions, [(first, 0), (first, 1), (second, 0), (second, 1)]);
    }
}

#[test]
fn independent_discriminators_are_not_nested_and_alternate() {
    let patterns = ["city of <X>", "the city of <X>", "in <X>", "<X> hotels", "of <X> is", "<X> is a"];
    let tests = (1..=6).map(|rank| test((0.9, 0.01 * f64::from(rank)))).collect();
    let case = Case::with_unit_costs(vec![0.5], tests, 1.0, 9);
    let mut order = Vec::new();
    case.run(Policy { independence: true, ..case.policy(Ordering::Precision) }, &patterns, |number, _| {
        order.push(patterns[number]);
        false
    });
    assert_eq!(order, ["city of <X>", "<X> hotels", "in <X>", "of <X> is", "<X> is a"]);
}
