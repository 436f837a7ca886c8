//! Tells the user why a table is short, and which of the pairs that they gave had no effect.

use super::ends::{Admits, Domain, OBJECT, SUBJECT};
use super::inquiry;
use super::pairs::Pairs;
use super::relation::{End, Relation, shown};
use crate::classes::quoted;

/// A table with fewer pairs than this, beside its seeds, needs explaining.
const SHORT: usize = 3;

/// Why so few pairs were `found`, if they are few.
pub(super) fn shortfall(
    relation: &Relation,
    domains: &[Domain; 2],
    pairs: &Pairs,
    found: usize,
) -> Option<String> {
    let lacking = [(SUBJECT, &relation.of, "--subjects"), (OBJECT, &relation.value, "another --value")]
        .into_iter()
        .find_map(|(end, class, advice)| {
            let is_empty = domains[end].admits == Admits::Stated && !domains[end].has_likely_members();
            is_empty.then(|| format!("the corpus has hardly any {class}. Give {advice}, or index more text"))
        });
    let seeds = relation.seeds.iter().filter_map(|seed| inquiry::find(seed, domains, pairs)).count();
    let cued = (0..pairs.len()).filter(|&pair| pairs.is_cued(pair)).count();
    let sources = format!("phrases like \"…, the {} of …\"", relation.name());
    let numerals =
        if relation.value == End::Any { " If its values are numerals, add --value number." } else { "" };
    let advice = format!(
        "Give known pairs with --seeds, a --pattern or more labels after a /, or index more text.{numerals}"
    );
    let cause = match (lacking, seeds + cued) {
        (Some(lacking), _) => lacking,
        _ if pairs.len() == 0 => format!(
            "no sentence has both a subject and an object. Widen the classes, or index more text.{numerals}"
        ),
        (_, 0) => format!("seeds and {sources} gave no example. {advice}"),
        (_, examples) => format!(
            "seeds and {sources} gave {examples} example{}, which taught too little (--min-probability 0 lists the guesses). {advice}",
            if examples == 1 { "" } else { "s" }
        ),
    };
    (found < SHORT).then(|| cause.trim_end_matches('.').to_owned())
}

/// For a table whose pairs without the label are held back, since they could be those of another relation.
pub(super) fn of_held_back_pairs(relation: &Relation, domains: &[Domain; 2]) -> String {
    let (cause, advice) = match domains.iter().all(|domain| domain.admits == Admits::Names) {
        true => ("neither end has a class", "--of or --value"),
        false => ("few pairs have the label", "--seeds or a --pattern"),
    };
    format!(
        "{cause}, so the table leaves out the pairs that no sentence states with {:?}. For more, give {advice}",
        relation.name()
    )
}

/// Names the seeds that taught nothing, and the rejects that match no pair.
pub(super) fn of_given_pairs(relation: &Relation, domains: &[Domain; 2], pairs: &Pairs) -> Vec<String> {
    let absent = |given: &[[String; 2]]| {
        let absent: Vec<String> =
            given.iter().filter(|pair| inquiry::find(pair, domains, pairs).is_none()).map(shown).collect();
        quoted(absent.iter())
    };
    let name = relation.name();
    let seeds = absent(&relation.seeds).map(|seeds| {
        format!("these seeds of {name} taught nothing, since no sentence has both as whole names: {seeds}. Check the spelling, and that the subject comes first")
    });
    let rejects = absent(&relation.rejects)
        .map(|rejects| format!("these rejects of {name} match no pair that could be listed: {rejects}"));
    seeds.into_iter().chain(rejects).collect()
}
