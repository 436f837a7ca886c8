//! How a name is used whatever the class, and how much is known of the class whatever the name.

use super::{Columns, log1p};
use crate::model::logit;
use crate::names::Kind;
use crate::survey::{Flag, Profile};

pub(super) fn usage(columns: &mut Columns) {
    let round = columns.round;
    let of = |measure: &(dyn Fn(&Profile) -> f32 + Sync)| round.each(|index| measure(round.profile(index)));
    columns.add_trait("wordings", of(&|profile| log1p(profile.wordings)));
    columns.add("documents", of(&|profile| log1p(profile.documents.max(5) as f32)));
    columns.add("pages", of(&|profile| log1p(profile.pages.into())));
    columns.add("mentions on a page", of(&|profile| f32::from(profile.pages) / f32::from(profile.sampled)));
    columns.add("copies", of(&|profile| (profile.wordings / profile.readings as f32).min(1.0)));
    columns.add_trait(
        "occurrences that are the name",
        of(&|profile| (profile.readings as f32 / profile.occurrences.max(1) as f32).min(1.0)),
    );
    for kind in [Kind::Common, Kind::Title] {
        columns.add_trait(format!("{kind:?}"), of(&|profile| f32::from(profile.key.kind() == kind)));
    }
    let words = |index| round.inquiry.survey.spelling(round.name(index)).split(' ').count().min(5) as f32;
    columns.add_trait("words", round.each(words));
    use Flag::*;
    let (mut oddness, mut oddest) = (vec![0.0; round.len()], vec![0.0f32; round.len()]);
    for flag in [Quoted, Listed, Line, Opening, Modifier, Plural, AfterThe, AfterA, Defined, Outer, Shortened]
    {
        let shares = of(&|profile| profile.share(flag).sqrt());
        // Which habit marks a near miss depends on the class, so they are also taken together. Only a name with many
        // mentions shows its habits.
        let sure = round.typical(|index| round.doubt(index)).max(1e-6);
        let mean = round.typical(|index| round.doubt(index) * shares[index]) / sure;
        let variance =
            round.typical(|index| round.doubt(index) * (shares[index] - mean).powi(2)) / sure + 0.003;
        for (index, share) in shares.iter().enumerate() {
            let deviation = log1p(round.doubt(index) * (share - mean).powi(2) / variance);
            (oddness[index], oddest[index]) = (oddness[index] + deviation, oddest[index].max(deviation));
        }
        columns.add_trait(format!("{flag:?}"), shares);
    }
    columns.add("odd habits", oddness);
    columns.add("oddest habit", oddest);
}

pub(super) fn class(columns: &mut Columns) {
    let round = columns.round;
    let odds = |probability: f32| logit(f64::from(probability).clamp(0.002, 0.998)) as f32;
    columns.add_score("belief", round.each(|index| odds(round.beliefs[index].probability)));
    columns.add_trait("prior", round.each(|index| round.beliefs[index].prior.sqrt()));
    let priors: f32 = round.beliefs.iter().map(|belief| belief.prior * belief.prior.sqrt()).sum();
    columns.add(
        "place, against the priors",
        round.each(|index| log1p(index as f32 / (priors + 2.0)) * f32::from(!round.is_first)),
    );
    columns.add_constant("growth", log1p(round.memberships.iter().sum::<f32>() / (priors + 2.0)));
    columns.add_constant("members", log1p(round.memberships.iter().sum()));
    columns.add_constant("members' belief", round.typical(|index| round.beliefs[index].probability));
    columns.add_constant("members' prior", round.typical(|index| round.beliefs[index].prior).sqrt());
}

/// The [`MODES`](super::MODES).
pub(super) fn modes(columns: &mut Columns) {
    let inquiry = columns.round.inquiry;
    columns.add_constant("has seeds", f32::from(inquiry.seeds.iter().any(Option::is_some)));
    columns.add_constant("has sightings", f32::from(inquiry.sighted().next().is_some()));
    columns.add_constant(
        "has a qualifier",
        f32::from(inquiry.labels.phrases.first().is_some_and(|first| !first.qualifiers.is_empty())),
    );
}
