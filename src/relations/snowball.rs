//! The method `baseline`: one round of Snowball (Agichtein & Gravano 2000), with exact patterns.
//!
//! A pattern is all that stands between a seed's subject and its object. Its confidence is its precision on the
//! seeds' subjects, and a pair holds unless all its patterns fail. The classes stand in for Snowball's tagger.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::ends::{Admits, Domain, OBJECT, SUBJECT};
use super::listing::Assessment;
use super::pairs::Pairs;
use super::patterns::{NO_SCORE, STATING};
use super::statement::{Flag, Statement};

/// A name is tagged with its class from this probability on.
const TAGGED: f32 = 0.5;

/// `given` has the seeds and the rejects, each with whether it holds.
pub(super) fn assess(pairs: &Pairs, domains: &[Domain; 2], given: &FxHashMap<usize, bool>) -> Assessment {
    let is_tagged =
        |pair: usize, end: usize| domains[end].admits == Admits::Names || pairs.end(pair, end).fit >= TAGGED;
    let pattern = |pair: usize, statement: &Statement| {
        let is_plain = |end: usize| {
            is_tagged(pair, end) && !statement.is(end, Flag::Anaphor) && statement.is(end, Flag::Nearest)
        };
        statement.exact_pattern().filter(|_| is_plain(SUBJECT) && is_plain(OBJECT))
    };
    let patterns = |pair: usize| -> BTreeSet<u64> {
        pairs.statements_of(pair).iter().filter_map(|statement| pattern(pair, statement)).collect()
    };
    let seeded: BTreeSet<usize> =
        given.iter().filter(|given| *given.1).map(|(&pair, _)| pairs.index(pair, SUBJECT)).collect();
    let mut matches = FxHashMap::<u64, [f32; 2]>::default();
    for pair in (0..pairs.len())
        .filter(|&pair| seeded.contains(&pairs.index(pair, SUBJECT)) || given.contains_key(&pair))
    {
        let is_seed = given.get(&pair) == Some(&true);
        patterns(pair)
            .into_iter()
            .for_each(|pattern| matches.entry(pattern).or_default()[usize::from(is_seed)] += 1.0);
    }
    // One more miss is assumed, so that a pattern of one seed is not certain.
    let confidence =
        |pattern: u64| matches.get(&pattern).map_or(0.0, |[misses, hits]| hits / (hits + misses + 1.0));
    let belief = |pair: usize| match given.get(&pair) {
        Some(&holds) => f32::from(holds),
        None => 1.0 - patterns(pair).into_iter().map(|pattern| 1.0 - confidence(pattern)).product::<f32>(),
    };
    let scores = (0..pairs.len()).flat_map(|pair| {
        let confidences =
            pairs.statements_of(pair).iter().map(move |own| pattern(pair, own).map_or(0.0, confidence));
        confidences.map(|confidence| if confidence > 0.0 { STATING + confidence } else { NO_SCORE })
    });
    Assessment {
        scores: scores.collect(),
        beliefs: pairs.each(belief),
        functionality: None,
        is_held_back: false,
    }
}
