//! How like the members a name is by its dense vector. This is what lets a few examples find a small class.

use std::ops::Range;

use rayon::prelude::*;

use super::{Columns, Tally, column};
use crate::classes::full::round::Round;
use crate::model::dense::{Ridge, UNIT, dot, dots, project, sum_of};
use crate::survey::{Flag, TOPIC, USE, Vector, likeness};

/// A ridge regression learns from so many names, with this penalty.
const EXAMPLES: usize = 3000;
const PENALTY: f32 = 3.0;
/// So many pairs of names are compared in the search for neighbours.
const COMPARISONS: usize = 16_000_000;
const NEIGHBOURS: [usize; 3] = [3, 10, 30];
/// So many seeds, and as many rejects, are compared with every name.
const MOST_GIVEN: usize = 200;

/// The cosine with the members' mean, and ridge regressions that tell them from the rest of the shortlist.
pub(super) fn directions(columns: &mut Columns) {
    let round = columns.round;
    let mean = sum_of(round.vectors.iter().zip(round.weights.iter().copied()));
    for (name, part) in [("use", USE), ("topic", TOPIC)] {
        columns.add_score(format!("cosine of {name}"), cosines(round, &round.weights, &mean, part.clone()));
        columns.add_constant(
            &format!("coherence of {name}"),
            mean[part].iter().map(|value| value * value).sum::<f32>()
                - round.typical(|index| round.weights[index]),
        );
    }
    // The vector of a name with few mentions is mostly noise.
    let trust = |index: usize| {
        let (wordings, membership) = (round.profile(index).wordings, round.memberships[index]);
        membership * wordings / (wordings + 5.0) + (1.0 - membership) * round.doubt(index)
    };
    let examples: Vec<(usize, f32)> =
        round.representatives(EXAMPLES).into_iter().map(|(index, _)| (index, trust(index))).collect();
    let ridge = Ridge::new(&round.vectors, &examples, PENALTY);
    let sharp: Vec<f32> = round.memberships.iter().map(|membership| membership * membership).collect();
    columns.add_score("ridge", ridge.predict(&sharp));
    columns.add_score("ridge of priors", ridge.predict(&round.each(|index| round.beliefs[index].prior)));
}

/// The cosine with the mean of the examples, whatever is believed of them.
pub(super) fn examples(columns: &mut Columns) {
    let round = columns.round;
    // A common name is an example by mistake more often.
    let mut weights = round.each(|index| {
        let wordings = round.profile(index).wordings;
        let defined = wordings * round.profile(index).share(Flag::Defined);
        (round.strong[index].min(4.0) * (round.strong[index] / (defined + 1.0)).min(1.0)).sqrt() * wordings
            / (wordings + 3.0)
    });
    let total = weights.iter().sum::<f32>().max(1e-6);
    weights.iter_mut().for_each(|weight| *weight /= total);
    let mean = sum_of(round.vectors.iter().zip(weights.iter().copied()));
    for (name, part) in [("use", USE), ("topic", TOPIC)] {
        columns.add_score(format!("like the examples, {name}"), cosines(round, &weights, &mean, part));
    }
}

/// Each name's cosine, in one `part` of the vectors, with the `mean` of the others, which has these `weights`.
fn cosines(round: &Round, weights: &[f32], mean: &[f32; TOPIC.end], part: Range<usize>) -> Vec<f32> {
    let direction = std::array::from_fn(|at| if part.contains(&at) { mean[at] } else { 0.0 });
    let (products, square) =
        (project(&direction, &round.vectors), direction.iter().map(|value| value * value).sum::<f32>());
    round.each(|index| {
        let (vector, weight) = (&round.vectors[index][part.clone()], weights[index]);
        let own = weight * dot(vector, vector) as f32 / (UNIT * UNIT);
        (products[index] - own)
            / ((square - 2.0 * weight * products[index] + weight * own).max(0.0).sqrt() + 0.01)
    })
}

/// What is believed of each name's nearest neighbours, and how near those are.
pub(super) fn neighbours(columns: &mut Columns) {
    let (round, tallies) = (columns.round, columns.tallies);
    let most = (COMPARISONS / round.len().max(1)).clamp(200, EXAMPLES);
    let references: Vec<usize> =
        round.representatives(most).into_iter().map(|reference| reference.0).collect();
    let vectors: Vec<Vector> = references.iter().map(|&index| round.vectors[index]).collect();
    let measure = |(products, nearest): &mut (Vec<i32>, Vec<(i32, usize)>), index: usize| {
        dots(&round.vectors[index].map(i16::from), &vectors, products);
        nearest.clear();
        let mut bar = i32::MIN;
        for (&product, &other) in products.iter().zip(&references) {
            if product > bar && other != index {
                nearest.insert(nearest.partition_point(|near| near.0 >= product), (product, other));
                nearest.truncate(NEIGHBOURS[2]);
                bar = nearest.get(NEIGHBOURS[2] - 1).map_or(bar, |near| near.0);
            }
        }
        let mean = |count: usize, value: &dyn Fn(i32, usize) -> f32| {
            nearest.iter().take(count).map(|near| value(near.0, near.1)).sum::<f32>() / count as f32
        };
        let [few, some, many] = NEIGHBOURS.map(|count| mean(count, &|_, other| round.memberships[other]));
        let cosine = |product: i32| product as f32 / (2.0 * UNIT * UNIT);
        let best = nearest.iter().map(|near| cosine(near.0) * round.memberships[near.1]).fold(0.0, f32::max);
        let priors = mean(NEIGHBOURS[1], &|_, other| round.beliefs[other].prior).sqrt();
        let sighted = nearest.iter().map(|near| tallies[near.1]).sum::<Tally>().surprise();
        [few, some, many, priors, best, mean(NEIGHBOURS[1], &|product, _| cosine(product)), sighted]
    };
    let rows: Vec<[f32; 7]> =
        (0..round.len()).into_par_iter().with_min_len(256).map_init(Default::default, measure).collect();
    for (at, name) in
        ["few neighbours", "some neighbours", "many neighbours", "neighbours' priors", "nearest member"]
            .into_iter()
            .enumerate()
    {
        columns.add_trait(name, column(&rows, at));
    }
    columns.add("density", column(&rows, 5));
    columns.add("neighbours, sighted", column(&rows, 6));
}

/// How like the user's own seeds a name is.
pub(super) fn seeds(columns: &mut Columns) {
    let (round, inquiry) = (columns.round, columns.round.inquiry);
    let seeds: Vec<u32> = inquiry.seeds.iter().flatten().copied().take(MOST_GIVEN).collect();
    // The mean of each part's cosines, and the least and the greatest of the whole's.
    let likeness = |index: usize, given: &[u32]| {
        let others = given.iter().filter(|&&other| other != round.name(index));
        let (mut sums, mut range, mut count) = ([0.0; 2], None::<(f32, f32)>, 0.0f32);
        for other in others.map(|&other| &inquiry.survey.vectors[other as usize]) {
            let parts = [USE, TOPIC]
                .map(|part| dot(&round.vectors[index][part.clone()], &other[part]) as f32 / (UNIT * UNIT));
            let whole = parts[0].midpoint(parts[1]);
            (sums, count) = ([sums[0] + parts[0], sums[1] + parts[1]], count + 1.0);
            range = Some(range.map_or((whole, whole), |(least, most)| (least.min(whole), most.max(whole))));
        }
        let (least, most) = range.unwrap_or_default();
        [sums[0] / count.max(1.0), sums[1] / count.max(1.0), least, most]
    };
    let to_seeds = round.each(|index| likeness(index, &seeds));
    // Where the labels' examples are unlike the seeds, the seeds choose another sense.
    let examples: Vec<usize> = (0..round.len()).filter(|&index| round.strong[index] > 1.0).collect();
    for (at, name) in ["use", "topic", "least", "most"].into_iter().enumerate() {
        let among_seeds = seeds.iter().filter_map(|&seed| round.index(seed)).map(|index| to_seeds[index][at]);
        let usual = among_seeds.sum::<f32>() / seeds.len().max(1) as f32;
        columns.add_trait(format!("like the seeds, {name}"), column(&to_seeds, at));
        columns.add(
            format!("as like the seeds as they are, {name}"),
            round.each(|index| to_seeds[index][at] - usual),
        );
        let of_examples = (usual + examples.iter().map(|&index| to_seeds[index][at]).sum::<f32>())
            / (examples.len() + 1) as f32;
        let sighted = |index: usize| round.strong[index].min(1.0);
        columns.add(
            format!("more like the seeds than the examples, {name}"),
            round.each(|index| to_seeds[index][at] - of_examples),
        );
        columns.add(
            format!("sighted, but unlike the seeds, {name}"),
            round.each(|index| sighted(index) * (usual - to_seeds[index][at]).max(0.0)),
        );
    }
}

/// How much more like the rejects a name is than like the members. It is zero for most, so that a reject bears only on
/// the names of its own kind.
pub(super) fn rejects(columns: &mut Columns) {
    let (round, inquiry) = (columns.round, columns.round.inquiry);
    let rejects = &inquiry.rejects[..inquiry.rejects.len().min(MOST_GIVEN)];
    let has_members = round.has_members();
    let weights = round.each(|index| match round.name(index) {
        _ if has_members => round.weights[index],
        name => f32::from(!inquiry.is_given(name)) * round.strong[index].min(3.0),
    });
    let ours = likeness(&sum_of(round.vectors.iter().zip(weights)), &round.vectors);
    let vectors = rejects.iter().map(|&name| (&inquiry.survey.vectors[name as usize], 1.0));
    let theirs = likeness(&sum_of(vectors), &round.vectors);
    let nearest = round.each(|index| {
        rejects.iter().map(|&name| inquiry.survey.cosine(round.name(index), name)).fold(0.0, f32::max)
    });
    let excess = |value: f32, bar: f32| (value - bar.max(0.0)).max(0.0).sqrt();
    columns.add("more like the rejects", round.each(|index| excess(theirs[index], ours[index])));
    columns.add("more like one reject", round.each(|index| excess(nearest[index], ours[index])));
}
