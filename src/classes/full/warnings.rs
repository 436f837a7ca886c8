//! Tells the user why a list is short, and which of the names that they gave had no effect.

use super::inquiry::{Inquiry, senses};
use super::sightings::Fit;
use crate::classes::{Instance, quoted};

/// A list with fewer names than this, beside its seeds, needs explaining.
const SHORT: usize = 3;
/// With fewer examples than this, it is they that are lacking.
const FEW_EXAMPLES: usize = 10;
/// A seed in fewer wordings shows next to nothing of how members are used.
const LEAST_WORDINGS: f32 = 2.0;
/// Members of one class are mostly more alike than this.
const LEAST_COSINE: f32 = 0.2;

/// Why so few names were `found`, if they are few.
pub(super) fn shortfall(inquiry: &Inquiry, found: usize) -> Option<String> {
    let seeds = inquiry.seeds.iter().flatten().count();
    let examples =
        seeds + inquiry.sighted().filter(|&name| inquiry.strong(name) > 0 && !inquiry.is_given(name)).count();
    let (sources, advice) = match inquiry.class.labels.first() {
        Some(label) if inquiry.sighted().next().is_some() || inquiry.class.seeds.is_empty() => (
            format!("seeds and phrases like \"{} such as …\"", label.plurals[0]),
            "Give known instances with --seeds, add labels after a /, or index more text",
        ),
        _ => ("its seeds".to_owned(), "Give more seeds or a label, or index more text"),
    };
    let terms = inquiry.labels.terms.iter().zip(&inquiry.company);
    let absent = quoted(terms.filter(|(_, company)| company.rate == 0.0).map(|(term, _)| &term.forms[0]));
    let cause = match examples {
        0 if let Some(absent) = absent => {
            format!("the corpus lacks the word {absent}, so {sources} gave no example")
        }
        0 => format!("{sources} gave no example"),
        _ if seeds > 1 && !are_seeds_alike(inquiry) => "its seeds are not used alike".to_owned(),
        1 => format!("{sources} gave only 1 example (--min-probability 0 lists the guesses)"),
        2..FEW_EXAMPLES => {
            format!("{sources} gave only {examples} examples (--min-probability 0 lists the guesses)")
        }
        _ => format!(
            "its {examples} examples, from {sources}, are not used alike (--min-probability 0 lists the guesses)"
        ),
    };
    (found < SHORT).then(|| format!("{cause}. {advice}"))
}

fn are_seeds_alike(inquiry: &Inquiry) -> bool {
    let seeds: Vec<u32> = inquiry.seeds.iter().flatten().copied().collect();
    let cosines = seeds.windows(2).map(|pair| inquiry.survey.cosine(pair[0], pair[1]));
    cosines.sum::<f32>() >= LEAST_COSINE * (seeds.len() - 1) as f32
}

/// A warning if the list has names, but no sentence ties any name to all the words of a label.
pub(super) fn of_qualifiers(inquiry: &Inquiry, found: usize) -> Option<String> {
    let has_only_head = |name| inquiry.sightings(name).iter().all(|sighting| sighting.cue.fit >= Fit::Head);
    (found > 0 && inquiry.class.seeds.is_empty() && inquiry.sighted().all(has_only_head)).then(|| {
        format!(
            "no sentence calls anything a {:?}, so its list rests on a part of that label. Give --seeds",
            inquiry.class.name()
        )
    })
}

/// Names the seeds that taught nothing, and the rejects that are no name. A seed with no hits at all, which is among
/// `instances`, is left to the caller, since that is so for every method.
pub(super) fn of_given_names(inquiry: &Inquiry, instances: &[Instance]) -> Vec<String> {
    let (survey, class) = (inquiry.survey, inquiry.class);
    let has_no_hits = |seed: &String| {
        instances.iter().take(class.seeds.len()).any(|row| row.name == *seed && row.documents == 0)
    };
    let is_idle = |(seed, name): &(&String, &Option<u32>)| {
        name.is_none_or(|name| survey.profiles[name as usize].wordings < LEAST_WORDINGS) && !has_no_hits(seed)
    };
    let seeds = quoted(class.seeds.iter().zip(&inquiry.seeds).filter(is_idle).map(|(seed, _)| seed));
    let seeds = seeds.map(|seeds| {
        format!(
            "these seeds of {} taught nothing, since the corpus hardly uses them as whole names: {seeds}",
            class.name()
        )
    });
    let rejects = class.unmatched_rejects(|reject| senses(survey, reject).next().is_some());
    seeds.into_iter().chain(rejects).collect()
}
