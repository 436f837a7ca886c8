//! The features that a name shares with members, family by family. A feature's precision is the share of members among
//! the other names that have it, as Downey et al. estimate that of a pattern.

use super::{Columns, Tally, column, log1p};
use crate::classes::full::round::Round;
use crate::index::prefetch;
use crate::survey::Family;

/// Added to the names that have a feature, so that one with few is not trusted far.
const PSEUDO_COUNT: f32 = 2.0;
/// The sums of a feature are fetched so many features before they are needed.
const AHEAD: usize = 16;

/// What a name adds to each of its features.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sums {
    members: f32,
    /// Names of the shortlist.
    rivals: f32,
    /// Of the members.
    tally: Tally,
}

pub(super) fn features(columns: &mut Columns) {
    let (round, features) = (columns.round, &columns.round.inquiry.survey.features);
    let own = round.each(|index| {
        let members = round.memberships[index];
        Sums { members, rivals: 1.0, tally: columns.tallies[index] * members.sqrt() }
    });
    let mut sums = bytemuck::zeroed_vec::<Sums>(features.codes.len());
    let has_members = round.has_members();
    for (index, own) in own.iter().enumerate().take_while(|_| has_members) {
        let row = features.row(round.name(index) as usize);
        for (at, entry) in row.iter().enumerate() {
            prefetch(&sums, row.get(at + AHEAD).map_or(0, |entry| entry.feature()));
            let sum = &mut sums[entry.feature()];
            *sum = Sums {
                members: sum.members + own.members,
                rivals: sum.rivals + own.rivals,
                tally: sum.tally + own.tally,
            };
        }
    }
    let members: f32 = round.memberships.iter().sum();
    let all = round.each(|index| match has_members {
        true => measures(round, index, &sums, own[index], members),
        false => Default::default(),
    });
    for family in Family::ALL {
        let rows: Vec<[f32; 5]> = all.iter().map(|families| families[family as usize]).collect();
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

/// By family.
fn measures(
    round: &Round,
    index: usize,
    sums: &[Sums],
    own: Sums,
    members: f32,
) -> [[f32; 5]; Family::ALL.len()] {
    let features = &round.inquiry.survey.features;
    let (row, frequencies) = (features.row(round.name(index) as usize), &*features.frequencies);
    let (others, names) = ((members - own.members).max(0.0) + 1.0, round.inquiry.survey.len() as f32);
    let (by_chance, mut at) = (members / round.len() as f32, 0);
    Family::ALL.map(|family| {
        let [mut total, mut among_rivals, mut best, mut sighted, mut recall, mut precisions] = [0.0f32; 6];
        let end = features.range(family).end;
        while let Some(entry) = row.get(at).filter(|entry| entry.feature() < end) {
            at += 1;
            let coming = row.get(at + AHEAD).map_or(0, |entry| entry.feature());
            prefetch(sums, coming);
            prefetch(frequencies, coming);
            let (sum, weight) = (sums[entry.feature()], f32::from(entry.count()).sqrt());
            let members = (sum.members - own.members).max(0.0);
            let having = frequencies[entry.feature()].names as f32 - 1.0 + PSEUDO_COUNT;
            let (precision, share) = (members / having, members / others);
            total += weight;
            best = best.max(precision);
            precisions += weight * precision;
            let among = (members + PSEUDO_COUNT * by_chance) / (sum.rivals - 1.0 + PSEUDO_COUNT);
            among_rivals += weight * (among.sqrt() - by_chance.sqrt());
            sighted += weight * (sum.tally - own.tally).surprise();
            // What is common among members counts, unless it is as common among all names.
            recall += weight * share.sqrt() * share / (share + 10.0 / names * having);
        }
        let mean = |sum: f32| sum / (total + if family == Family::Context { 6.0 } else { 0.5 });
        [mean(among_rivals), best.sqrt(), mean(sighted), log1p(20.0 * mean(recall)), mean(precisions).sqrt()]
    })
}
