//! The features that a name shares with members, family by family. A feature's precision is the share of members among
//! the other names that have it, as Downey et al. estimate that of a pattern.

use super::labels::exposure;
use super::{Columns, column, log1p};
use crate::classes::full::round::Round;
use crate::survey::Family;

/// Added to the names that have a feature, so that one with few is not trusted far.
const PSEUDO_COUNT: f32 = 2.0;

/// What a name adds to each of its features.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sums {
    members: f32,
    /// Names of the shortlist.
    rivals: f32,
    /// Members that are sighted in strong patterns, and those that would be if they were typical ones.
    sighted: f32,
    expected: f32,
}

pub(super) fn features(columns: &mut Columns) {
    let (round, features) = (columns.round, &columns.round.inquiry.survey.features);
    let (own, mut sums) = (contributions(round), bytemuck::zeroed_vec::<Sums>(features.codes.len()));
    let has_members = round.has_members();
    for (index, own) in own.iter().enumerate().take_while(|_| has_members) {
        for entry in features.row(round.name(index) as usize) {
            let sum = &mut sums[entry.feature()];
            *sum = Sums {
                members: sum.members + own.members,
                rivals: sum.rivals + own.rivals,
                sighted: sum.sighted + own.sighted,
                expected: sum.expected + own.expected,
            };
        }
    }
    let members: f32 = round.memberships.iter().sum();
    for family in Family::ALL {
        let rows = round.each(|index| {
            if has_members { measures(round, index, family, &sums, own[index], members) } else { [0.0; 5] }
        });
        columns.add_trait(format!("{family:?}, precision among rivals"), column(&rows, 0));
        columns.add(format!("{family:?}, best precision"), column(&rows, 1));
        if !matches!(family, Family::List | Family::Topic | Family::Nearby) {
            columns.add(format!("{family:?}, sighted"), column(&rows, 2));
        }
        if !matches!(family, Family::FirstWord | Family::LastWord | Family::Ending | Family::Look) {
            columns.add_score(format!("{family:?}, recall"), column(&rows, 3));
            columns.add_trait(format!("{family:?}, precision"), column(&rows, 4));
        }
    }
}

/// Whether the nouns that sentences call a name are the members' too, and how many of them are not.
pub(super) fn hypernyms(columns: &mut Columns) {
    let (round, features) = (columns.round, &columns.round.inquiry.survey.features);
    let range = features.range(Family::Hypernym);
    let nouns = |index: usize| {
        let entries = features.within(round.name(index) as usize, range.clone());
        let total: f32 = entries.iter().map(|entry| f32::from(entry.count())).sum();
        entries.iter().map(move |entry| {
            (entry.feature(), f32::from(entry.count()) / (total + 1.0), f32::from(entry.count()))
        })
    };
    let mut typical = vec![0.0; range.len()];
    for index in (0..round.len()).filter(|&index| round.weights[index] > 0.0) {
        nouns(index).for_each(|(noun, share, _)| typical[noun - range.start] += round.weights[index] * share);
    }
    let commonest = typical.iter().copied().fold(1e-6, f32::max);
    let rows = round.each(|index| {
        let [mut ours, mut theirs, mut rival] = [0.0f32; 3];
        for (noun, share, count) in nouns(index) {
            let fit =
                ((typical[noun - range.start] - round.weights[index] * share).max(0.0) / commonest).sqrt();
            (ours, theirs, rival) =
                (ours + count * fit, theirs + count * (1.0 - fit), rival.max(count * (1.0 - fit).powi(2)));
        }
        [(ours + 0.5) / (ours + theirs + 1.0), log1p(ours), log1p(rival) - log1p(ours)]
    });
    columns.add_trait("called what members are, share", column(&rows, 0));
    columns.add("called what members are", column(&rows, 1));
    columns.add_trait("called something else", column(&rows, 2));
}

fn contributions(round: &Round) -> Vec<Sums> {
    let sighted = round.each(|index| f32::from(round.inquiry.strong(round.name(index)) > 0));
    let chance = round.each(|index| exposure(round, index) / (exposure(round, index) + 20.0));
    let total = |values: &[f32]| {
        values
            .iter()
            .zip(&round.memberships)
            .map(|(value, membership)| value * membership.sqrt())
            .sum::<f32>()
    };
    let rate = total(&sighted) / total(&chance).max(1e-6);
    round.each(|index| {
        let members = round.memberships[index];
        let (sighted, expected) = (members.sqrt() * sighted[index], members.sqrt() * rate * chance[index]);
        Sums { members, rivals: 1.0, sighted, expected }
    })
}

fn measures(round: &Round, index: usize, family: Family, sums: &[Sums], own: Sums, members: f32) -> [f32; 5] {
    let features = &round.inquiry.survey.features;
    let (others, names) = ((members - own.members).max(0.0) + 1.0, round.inquiry.survey.len() as f32);
    let [mut total, mut among_rivals, mut best, mut sighted, mut recall, mut precisions] = [0.0f32; 6];
    let by_chance = members / round.len() as f32;
    for entry in features.within(round.name(index) as usize, features.range(family)) {
        let (sum, weight) = (sums[entry.feature()], f32::from(entry.count()).sqrt());
        let (members, having) =
            ((sum.members - own.members).max(0.0), features.frequencies[entry.feature()].names as f32 - 1.0);
        let precision = members / (having + PSEUDO_COUNT);
        let (observed, expected) =
            ((sum.sighted - own.sighted).max(0.0), (sum.expected - own.expected).max(0.0));
        let (share, usual) = (members / others, (having + PSEUDO_COUNT) / names);
        total += weight;
        best = best.max(precision);
        precisions += weight * precision;
        among_rivals += weight
            * (((members + PSEUDO_COUNT * by_chance) / (sum.rivals - 1.0 + PSEUDO_COUNT)).sqrt()
                - by_chance.sqrt());
        sighted += weight * (observed - expected) / (observed + expected + 2.0 * PSEUDO_COUNT);
        // What is common among members counts, unless it is as common among all names.
        recall += weight * share.sqrt() * share / (share + 10.0 * usual);
    }
    let mean = |sum: f32| sum / (total + if family == Family::Context { 6.0 } else { 0.5 });
    [mean(among_rivals), best.sqrt(), mean(sighted), log1p(20.0 * mean(recall)), mean(precisions).sqrt()]
}
