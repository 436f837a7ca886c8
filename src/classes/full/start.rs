//! The first model of a class, which tells whether it can be learned, and which candidates are worth more work.

use rayon::prelude::*;

use super::regression::{Regression, Weighted, quantile};
use super::senses;
use super::subject::{Entry, Given, Subject};

/// The usual C, for members against the background.
pub(super) const COST: f64 = 2.0;
/// So many candidates, drawn by the square root of their mentions, stand for what is not in the class.
const BACKGROUND: usize = 20_000;
/// So many of the best candidates go on, beside the background and those with evidence.
const SHORTLIST: usize = 150_000;
/// Fewer examples than this show nothing that they have in common.
const LEAST_EXAMPLES: usize = 3;
/// The most of all exposure that may score above the examples' lower quartile. By chance, three quarters does.
const MOST_CROWD: f64 = 1.0 / 3.0;

/// The shortlist. Its vectors have an item for each entry.
pub(super) struct Start<'a> {
    pub entries: Vec<Entry<'a>>,
    pub is_background: Vec<bool>,
    /// The probability that it is not of the kind that the user rejects.
    pub wanted: Vec<f64>,
    pub regression: Regression,
    /// Why the class cannot be learned, if it cannot.
    pub shortfall: Option<String>,
}

impl<'a> Start<'a> {
    pub fn of(subject: &'a Subject, seed: u64) -> Self {
        let (all, dictionary) = (subject.entries(), &subject.survey.dictionary);
        let is_named = |entry: &Entry| entry.strong() > 0.0 || entry.given == Some(Given::Seed);
        let named: Weighted = (0..all.len())
            .filter(|&index| all[index].can_teach() && is_named(&all[index]))
            .map(|index| (index, 1.0))
            .collect();
        let wanted = senses::wanted(dictionary, &all, &named);
        let is_background = among_best(
            all.par_iter().map(|entry| libm::log(entry.lot(seed)) / entry.wordings.sqrt()).collect(),
            BACKGROUND,
        );
        let positives: Weighted = named
            .iter()
            .map(|&(index, _)| (index, wanted[index] * all[index].strong().clamp(1.0, 9.0).sqrt()))
            .collect();
        let negatives: Weighted = (0..all.len())
            .filter(|&index| is_background[index] && !is_named(&all[index]))
            .map(|index| (index, 1.0))
            .collect();
        let Regression { model, scores } = Regression::of(dictionary, &all, &positives, &negatives, COST);

        let bar = quantile(&scores, &positives, 0.25);
        let crowd: f64 = all
            .iter()
            .zip(&scores)
            .filter(|(_, score)| **score > bar)
            .map(|(entry, _)| entry.exposure())
            .sum();
        let examples = positives.iter().filter(|example| example.1 > 0.5).count();
        let shortfall = shortfall(subject, examples, crowd / all.iter().map(Entry::exposure).sum::<f64>());

        let is_likely = among_best(scores.clone(), if shortfall.is_some() { 0 } else { SHORTLIST });
        let is_known = |entry: &Entry| !entry.sightings.is_empty() || entry.given.is_some();
        let kept: Vec<usize> = (0..all.len())
            .filter(|&index| is_likely[index] || is_background[index] || is_known(&all[index]))
            .collect();
        fn only<T: Copy>(items: &[T], kept: &[usize]) -> Vec<T> {
            kept.iter().map(|&index| items[index]).collect()
        }
        Self {
            entries: only(&all, &kept),
            is_background: only(&is_background, &kept),
            wanted: only(&wanted, &kept),
            regression: Regression { model, scores: only(&scores, &kept) },
            shortfall,
        }
    }
}

/// For each of `scores`, whether it is above all but `count` of them.
fn among_best(scores: Vec<f64>, count: usize) -> Vec<bool> {
    let bar = match scores.len() > count {
        true => *scores.clone().select_nth_unstable_by(count, |one, other| other.total_cmp(one)).1,
        false => f64::NEG_INFINITY,
    };
    scores.into_iter().map(|score| score > bar).collect()
}

fn shortfall(subject: &Subject, examples: usize, crowd: f64) -> Option<String> {
    let plural = &subject.class.labels[0].plurals[0];
    if examples < LEAST_EXAMPLES {
        Some(format!(
            "it takes {LEAST_EXAMPLES} examples to learn from, and seeds and phrases like \"{plural} such as …\" gave \
             {examples}. Add labels after a /, give known instances with --seeds, or index more text"
        ))
    } else if crowd > MOST_CROWD {
        Some(format!(
            "its {examples} examples, from seeds and phrases like \"{plural} such as …\", are not used alike. \
             Try a narrower label, give more known instances with --seeds, or index more text"
        ))
    } else {
        None
    }
}
