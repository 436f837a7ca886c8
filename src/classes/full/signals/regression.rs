//! A logistic regression over sparse features, which tells members from the rest of the shortlist. It is what ranks the
//! long tail of a large class.

use super::Columns;
use crate::index::prefetch;
use crate::model::{Example, Logistic, Rows};
use crate::survey::{Family, Survey};

/// It learns from no fewer names than the first, and otherwise from so many for each member, up to the second.
const EXAMPLES: [usize; 2] = [1200, 12_000];
const EXAMPLES_FOR_A_MEMBER: f32 = 6.0;
/// The usual C.
const COST: f64 = 2.0;
/// Added to the squares of a row before it is scaled, so that a name with few features scores near the middle.
const DAMPING: f32 = 180.0;
/// Features go together, so a weight is far freer to move than its own curvature says.
const CURVATURE_SHARE: f64 = 0.1;
/// What each family counts for. Hypernyms are left out, or it would learn only the generic patterns.
const FAMILIES: [(Family, f32); 7] = [
    (Family::Context, 1.0),
    (Family::Nearby, 0.7),
    (Family::Topic, 0.4),
    (Family::FirstWord, 0.5),
    (Family::LastWord, 0.5),
    (Family::Ending, 0.5),
    (Family::Look, 0.5),
];

pub(super) fn contexts(columns: &mut Columns) {
    let round = columns.round;
    if !round.has_members() {
        return columns.add_score("regression", vec![0.0; round.len()]);
    }
    let members: f32 = round.memberships.iter().sum();
    let chosen =
        round.representatives(((EXAMPLES_FOR_A_MEMBER * members) as usize).clamp(EXAMPLES[0], EXAMPLES[1]));
    let survey = round.inquiry.survey;
    let is_background =
        |&name: &u32| survey.profiles[name as usize].sampled > 4 && round.index(name).is_none();
    let background: Vec<u32> = (0..survey.len() as u32).filter(is_background).take(chosen.len()).collect();
    let names = chosen.iter().map(|&(index, _)| round.name(index)).chain(background.iter().copied());
    let rows: Rows = names.map(|name| row(survey, name)).collect();
    // Members that are few are weighted up to a tenth of the others.
    let chosen_members: f32 = chosen.iter().map(|&(index, _)| round.memberships[index]).sum();
    let boost = (0.1 * chosen.len() as f32 / chosen_members.max(1.0)).max(1.0);
    let weights = chosen.iter().map(|&(index, _)| match round.memberships[index] {
        membership if membership > 0.3 => (true, boost * membership),
        membership => (false, (1.0 - 3.0 * membership) * round.doubt(index)),
    });
    let example = |(row, (positive, weight)): (usize, (bool, f32))| Example {
        row,
        positive,
        cost: COST * f64::from(weight),
    };
    let examples: Vec<Example> =
        weights.chain(background.iter().map(|_| (false, 1.0))).enumerate().map(example).collect();
    let fit = Logistic::fit(&rows, &examples);
    let mut scores = round.each(|index| fit.model.score(&row(survey, round.name(index))) as f32);
    chosen
        .iter()
        .zip(influences(&rows, &examples, &fit.duals))
        .for_each(|(&(index, _), own)| scores[index] -= own as f32);
    columns.add_score("regression", scores);
}

/// A name's features, weighted by IDF.
fn row(survey: &Survey, name: u32) -> Vec<(u32, f32)> {
    let (name, features, names) = (name as usize, &survey.features, survey.len() as u32);
    let (mut row, frequencies) = (Vec::with_capacity(features.row(name).len()), &*features.frequencies);
    let rarities: [f32; 32] = std::array::from_fn(|log| (0.6 * log as f32).sqrt());
    for (family, weight) in FAMILIES {
        let entries = features.within(name, features.range(family));
        entries.iter().for_each(|entry| prefetch(frequencies, entry.feature()));
        row.extend(entries.iter().map(|entry| {
            let rarity = names / frequencies[entry.feature()].names + 1;
            let repeats = 1.0 + 0.125 * entry.count().ilog2() as f32;
            (entry.feature() as u32, weight * repeats * rarities[rarity.ilog2() as usize])
        }));
    }
    let scale = (row.iter().map(|cell| cell.1 * cell.1).sum::<f32>() + DAMPING).sqrt().recip();
    row.iter_mut().for_each(|cell| cell.1 *= scale);
    row
}

/// What each example adds to its own score: one Newton step back, with the diagonal of the curvature. It moves
/// only the weights that few other examples hold in place.
fn influences(rows: &Rows, examples: &[Example], duals: &[f64]) -> Vec<f64> {
    let curvature = |example: &Example| {
        let share = duals[example.row].abs();
        (CURVATURE_SHARE * share * (1.0 - share / example.cost)) as f32
    };
    let mut stiffness = vec![0.0; rows.width()];
    for example in examples {
        let own = curvature(example);
        rows.row(example.row)
            .iter()
            .for_each(|&(feature, value)| stiffness[feature as usize] += own * value * value);
    }
    let influence = |example: &Example| {
        let own = curvature(example);
        let give = |&(feature, value): &(u32, f32)| {
            value * value / (1.0 + (stiffness[feature as usize] - own * value * value).max(0.0))
        };
        duals[example.row] * f64::from(rows.row(example.row).iter().map(give).sum::<f32>())
    };
    examples.iter().map(influence).collect()
}
