//! Tells from the corpus whether the members of a class are proper names or common nouns.

use std::num::NonZeroU32;

use crate::Result;
use crate::classes::Class;
use crate::names::{FillOptions, Kind, fill};
use crate::query::{Corpus, Filter, Match};
use crate::text::{Case, Pattern};

/// Proper classes have capitals on two thirds of their examples or more, and common ones on a third at most.
const LEAST_CAPITALS: f64 = 0.45;
/// A seed says as much as so many examples in the corpus.
const SEED_VOTES: usize = 10;

pub(super) fn of(corpus: &Corpus, class: &Class) -> Result<Kind> {
    let filter = Filter { matching: Match::Case, ..Filter::default() };
    let options = FillOptions { filter: filter.clone(), words: NonZeroU32::new(1) };
    // Whether each has a capital. A word votes once for each pattern, so boilerplate cannot outvote the rest.
    let mut votes = Vec::new();
    for plural in class.labels.iter().flat_map(|label| &label.plurals) {
        for (left, right) in
            [(format!("{plural} such as "), String::new()), (String::new(), format!(" and other {plural}"))]
        {
            let fillers = fill(corpus, &Pattern { left, right }, &options)?;
            let words = fillers.iter().map(|filler| filler.instance.as_str());
            votes.extend(
                words
                    .filter(|word| !["the", "a", "an"].contains(word))
                    .map(|word| Case::of(word) != Case::Lower),
            );
        }
    }
    // How the corpus writes a seed counts, and not how it was typed.
    let small: Vec<String> = class.seeds.iter().map(|seed| seed.to_lowercase()).collect();
    for (small, all) in corpus.count_where(&small, &filter)?.into_iter().zip(corpus.count(&small)?) {
        if all.documents > 0 {
            votes.extend([2 * small.documents < all.documents; SEED_VOTES]);
        }
    }
    let capitals = votes.iter().filter(|&&has_capital| has_capital).count();
    Ok(if capitals as f64 >= LEAST_CAPITALS * votes.len() as f64 { Kind::Proper } else { Kind::Common })
}
