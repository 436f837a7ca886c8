//! What is believed of the names that a name is linked to: beside it in lists, before it in addresses, or its other forms.

use super::{Columns, Tally, column, log1p};
use crate::names::{Key, Kind};
use crate::survey::{Link, Relation};

pub(super) fn links(columns: &mut Columns) {
    let (round, survey) = (columns.round, columns.round.inquiry.survey);
    let membership = |name: u32| round.index(name).map_or(0.0, |index| round.memberships[index]);
    let links = |index: usize, relation| {
        survey.links(round.name(index)).iter().filter(move |link| link.relation() == relation)
    };
    for relation in [Relation::List, Relation::Column] {
        let rows = round.each(|index| {
            let ([mut members, mut priors, mut all], mut tally) = ([0.0; 3], Tally::default());
            for link in links(index, relation) {
                let (weight, other) = (f32::from(link.count).sqrt(), round.index(link.other));
                members += weight * other.map_or(0.0, |other| round.memberships[other]);
                priors += weight * other.map_or(0.0, |other| round.beliefs[other].prior);
                all += weight;
                tally = tally + other.map_or(Tally::default(), |other| columns.tallies[other] * weight);
            }
            [
                members / (all + 1.0),
                log1p(members),
                log1p(all - members),
                (priors / (all + 1.0)).sqrt(),
                tally.surprise(),
            ]
        });
        columns.add_trait(format!("{relation:?}, share of members"), column(&rows, 0));
        columns.add(format!("{relation:?}, members"), column(&rows, 1));
        columns.add(format!("{relation:?}, others"), column(&rows, 2));
        columns.add(format!("{relation:?}, priors"), column(&rows, 3));
        columns.add(format!("{relation:?}, neighbours sighted"), column(&rows, 4));
    }
    for relation in [Relation::Inner, Relation::LongForm, Relation::Alias] {
        let share = |index: usize, link: &Link| {
            f32::from(link.count) / (f32::from(round.profile(index).sampled) + 1.0)
        };
        let forwards = |index| {
            links(index, relation).map(|link| share(index, link) * membership(link.other)).sum::<f32>().sqrt()
        };
        columns.add_trait(format!("{relation:?} is a member"), round.each(forwards));
        let mut backwards = vec![0.0; round.len()];
        for (index, link) in
            (0..round.len()).flat_map(|index| links(index, relation).map(move |link| (index, link)))
        {
            if let Some(other) = round.index(link.other) {
                backwards[other] += share(index, link) * round.memberships[index];
            }
        }
        columns.add(
            format!("{relation:?} of a member"),
            backwards.into_iter().map(|sum| log1p(sum).sqrt()).collect(),
        );
    }
    let other_senses = |index: usize| {
        let key = round.profile(index).key;
        let keys = [Kind::Proper, Kind::Title, Kind::Common]
            .map(|kind| key.with(kind))
            .into_iter()
            .filter(|&other| other != key);
        keys.filter_map(|key| survey.find(key)).map(membership).fold(0.0, f32::max)
    };
    columns.add("another sense is a member", round.each(other_senses));
}

/// Whether a name is another with words added, as "President Barack Obama" and "pale blue" are.
pub(super) fn parts(columns: &mut Columns) {
    let (round, survey) = (columns.round, columns.round.inquiry.survey);
    let rows = round.each(|index| {
        let (spelling, profile) = (survey.spelling(round.name(index)), round.profile(index));
        let spelling = spelling.strip_prefix("The ").unwrap_or(spelling);
        let mut row = [0.0f32; 6];
        for (space, _) in spelling.match_indices(' ') {
            for (side, part) in [&spelling[..space], &spelling[space + 1..]].into_iter().enumerate() {
                let Some(part_name) = survey.find(Key::in_sense(part, profile.key.kind())) else { continue };
                let wordings = survey.profiles[part_name as usize].wordings;
                let (share, membership) = (
                    wordings / (wordings + profile.wordings),
                    round.index(part_name).map_or(0.0, |at| round.memberships[at]),
                );
                let values = [membership, membership * share, share * f32::from(part.contains(' '))];
                row[3 * side..].iter_mut().zip(values).for_each(|(most, value)| *most = most.max(value));
            }
        }
        row
    });
    for (at, side) in [(0, "start"), (3, "end")] {
        columns.add_trait(format!("its {side} is a member"), column(&rows, at));
        columns.add(format!("its {side} is a commoner member"), column(&rows, at + 1));
        columns.add(format!("its {side} is a commoner name"), column(&rows, at + 2));
    }
}
