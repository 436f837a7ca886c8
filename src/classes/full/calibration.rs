//! Turns scores into probabilities with no labels, by how often names are seen in generic patterns.
//!
//! A member is seen in them at some rate for its number of mentions, and a near miss at a tenth of that.

use rayon::prelude::*;

use crate::model::sigmoid;

const NEAR_MISS_RATE: f64 = 0.1;
/// Of the negative binomial distribution of counts: members differ much in how often they serve as examples.
const DISPERSION: f64 = 4.0;
/// Log odds for each unit of score.
const SLOPE: f64 = 1.25;
/// The search for even odds halves its step so many times.
const STEPS: usize = 9;
const FIRST_STEP: f64 = 3.0;
/// A unit of distance from the guess counts as much as so many names.
const INERTIA: f64 = 2.0;

/// What the `count` of a name's sightings adds to its log odds, if a member would be `expected` to have so many.
pub(super) fn evidence(count: f64, expected: f64) -> f64 {
    let odds = (DISPERSION + expected) / (DISPERSION + expected * NEAR_MISS_RATE);
    -count * libm::log(NEAR_MISS_RATE) - (count + DISPERSION) * libm::log(odds)
}

/// The log odds of names with these `scores`. Even odds lie where the names' [`evidence`] is likeliest, which
/// is where it leaves the number of members unchanged. With no evidence, they lie at `guess`.
pub(super) fn priors(scores: &[f64], evidence: &[f64], guess: f64) -> Vec<f64> {
    let gained = |middle: f64| {
        let in_part = |(scores, evidence): (&[f64], &[f64])| {
            let odds = scores.iter().map(|score| SLOPE * (score - middle)).zip(evidence);
            odds.map(|(odds, evidence)| sigmoid(odds + evidence) - sigmoid(odds)).sum::<f64>()
        };
        let parts: Vec<f64> = scores.par_chunks(4096).zip(evidence.par_chunks(4096)).map(in_part).collect();
        parts.iter().sum::<f64>() + INERTIA * (middle - guess)
    };
    let (mut middle, mut step) = (guess, FIRST_STEP);
    for _ in 0..STEPS {
        middle += if gained(middle) > 0.0 { -step } else { step };
        step /= 2.0;
    }
    scores.iter().map(|score| SLOPE * (score - middle)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silence_counts_only_against_a_name_that_is_often_mentioned() {
        assert!(evidence(0.0, 0.01) > -0.02 && evidence(0.0, 20.0) < -3.0);
        assert!(evidence(1.0, 0.1) > 2.0 && evidence(1.0, 20.0) < 0.0);
    }

    #[test]
    fn the_middle_moves_to_where_the_evidence_ends() {
        let scores: Vec<f64> = (0..1000).map(|score| f64::from(score) / 100.0).collect();
        let evidence: Vec<f64> = scores.iter().map(|&score| if score > 6.0 { 3.0 } else { -3.0 }).collect();
        let odds = priors(&scores, &evidence, 4.0);
        assert!(odds[570] < 0.0 && odds[630] > 0.0);
        assert!(priors(&scores, &[0.0; 1000], 4.0)[400].abs() < 0.05);
    }
}
