//! Corrects a name's odds by how the names that share a trait with it have turned out.
//!
//! "Kent County" stands wherever a city does, and among its hundreds of features one word weighs little. But no
//! name that ends in "County" is ever called a city, though their contexts promise that many would be.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mentions::Spelling;
use super::subject::Entry;
use super::survey::Survey;
use super::symbols::RARE;
use crate::model::sigmoid;

/// Names with lower log odds say nothing of their peers.
const LEAST_ODDS: f64 = -5.0;
/// Log odds are shrunk by this first, or those that are sure and wrong could not surprise.
const DOUBT: f64 = 0.6;
/// A group's correction is held back as by so many names that are sure to need none.
const INERTIA: f64 = 2.0;

/// For each entry, its group, if it is in one. Groups are numbered from zero, with no large gaps.
pub(super) type Groups = Vec<Option<u32>>;

/// The ways to group `entries` by their own words, from the coarsest.
pub(super) fn namesakes(survey: &Survey, entries: &[Entry]) -> Vec<Groups> {
    let traits: Vec<_> =
        entries.par_iter().map(|entry| traits(&survey.mentions(entry.number)[0].spelling)).collect();
    let groups = |way: usize| {
        let mut numbers = FxHashMap::default();
        let mut number = |shared: u32| {
            let next = numbers.len() as u32;
            *numbers.entry(shared).or_insert(next)
        };
        traits.iter().map(|traits| traits[way].map(&mut number)).collect()
    };
    (0..TRAITS).into_par_iter().map(groups).collect()
}

const TRAITS: usize = 5;

/// Its look; whether it ends like a plural; the last and the first of several words; the ending of a single one.
fn traits(spelling @ &Spelling { first, last, ending, look, .. }: &Spelling) -> [Option<u32>; TRAITS] {
    let word = |symbol| (spelling.has_several_words() && symbol != RARE).then_some(u32::from(symbol));
    let is_plural = ending[3] == b's' && !b"isu".contains(&ending[2]);
    let last_three = (!spelling.has_several_words()).then(|| u32::from_be_bytes(ending) << 8);
    [Some(look.into()), Some(is_plural.into()), word(last), word(first), last_three]
}

/// For each entry, what to add to its log odds, by how far the `evidence` of its peers moves them from their
/// `priors`. For each of `ways` in turn, that is a Newton step on the likelihood of the others' evidence.
pub(super) fn corrections<'a>(
    ways: impl Iterator<Item = &'a Groups>,
    priors: &[f64],
    evidence: &[f64],
) -> Vec<f64> {
    let mut corrections = vec![0.0; priors.len()];
    for groups in ways {
        let surprise = |index: usize| {
            let odds = DOUBT * priors[index] + corrections[index];
            if priors[index] > LEAST_ODDS { sigmoid(odds + evidence[index]) - sigmoid(odds) } else { 0.0 }
        };
        let surprises: Vec<f64> = (0..priors.len()).map(surprise).collect();
        let mut sums =
            vec![(0.0, INERTIA); groups.iter().flatten().max().map_or(0, |&last| last as usize + 1)];
        for (group, surprise) in groups.iter().zip(&surprises) {
            if let Some(sum) = group.map(|group| &mut sums[group as usize]) {
                *sum = (sum.0 + surprise, sum.1 + surprise * surprise);
            }
        }
        for ((correction, group), own) in corrections.iter_mut().zip(groups).zip(surprises) {
            if let Some((sum, squares)) = group.map(|group| sums[group as usize]) {
                *correction += (sum - own) / (squares - own * own);
            }
        }
    }
    corrections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_follows_the_evidence_of_its_peers_and_not_its_own() {
        let groups = vec![Some(0), Some(0), Some(0), Some(1), Some(1), Some(1), Some(2), None];
        let found =
            corrections([&groups].into_iter(), &[0.0; 8], &[0.0, 3.0, 3.0, 0.0, -3.0, -3.0, 3.0, 3.0]);
        assert!(found[0] > found[1] && found[1] > 0.0 && found[3] < found[4] && found[4] < 0.0, "{found:?}");
        assert!(found[6].abs() < 1e-12 && found[7] == 0.0);
    }
}
