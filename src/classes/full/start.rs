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
/// Examples are not alike if, at each of these quantiles of their scores, more than this share of all exposure lies
/// above. By chance that would be three quarters and a half. One test alone would refuse a small class with a few
/// wrong examples, or one that is a large part of its corpus.
const MOST_CROWD: [(f64, f64); 2] = [(0.25, 0.33), (0.5, 0.1)];

/// The shortlist. Its vectors have an item for each entry.
pub(super) struct Start<'a> {
    pub entries: Vec<Entry<'a>>,
    pub is_background: Vec<bool>,
    /// The probability that it is not of the kind that the user rejects.
    pub wanted: Vec<f64>,
    pub regression: Regression,
    /// How many names it was trained on.
    pub examples: usize,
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

        let is_crowded = |&(share, most): &(f64, f64)| {
            let bar = quantile(&scores, &positives, share);
            let above = all.iter().zip(&scores).filter(|(_, score)| **score > bar);
            above.map(|(entry, _)| entry.exposure()).sum::<f64>()
                > most * all.iter().map(Entry::exposure).sum::<f64>()
        };
        let examples = positives.iter().filter(|example| example.1 > 0.5).count();
        let shortfall = if examples < LEAST_EXAMPLES {
            Some(too_few(subject, examples))
        } else {
            MOST_CROWD.iter().all(is_crowded).then(|| not_alike(subject, examples))
        };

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
            examples,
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

fn too_few(subject: &Subject, examples: usize) -> String {
    format!(
        "it takes {LEAST_EXAMPLES} examples that are also mentioned elsewhere, and seeds and phrases like \"{} such as …\" \
         gave {examples}. Give known instances with --seeds, add labels after a /, or index more text",
        subject.class.labels[0].plurals[0]
    )
}

pub(super) fn not_alike(subject: &Subject, examples: usize) -> String {
    format!(
        "its {examples} examples, from seeds and phrases like \"{} such as …\", are not used alike \
         (--min-probability 0 lists them). Give known instances with --seeds, try another label, or index more text",
        subject.class.labels[0].plurals[0]
    )
}
