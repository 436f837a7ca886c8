//! KnowItAll's patterns, which are made from a class's labels.

use super::harvest::{Extractor, Slot};
use crate::classes::Class;
use crate::text::Pattern;

fn pattern(left: &str, right: &str) -> Pattern {
    Pattern { left: left.to_owned(), right: right.to_owned() }
}

/// The generic extractors.
pub(super) fn extractors(class: &Class) -> Vec<Extractor> {
    let mut extractors = Vec::new();
    let mut add = |left: &str, right: &str, slot| {
        let extractor = Extractor { pattern: pattern(left, right), slot };
        if !extractors.contains(&extractor) {
            extractors.push(extractor);
        }
    };
    for label in &class.labels {
        for plural in &label.plurals {
            add(&format!("{plural} such as "), "", Slot::List);
            add(&format!("such {plural} as "), "", Slot::List);
            add(&format!("{plural} including "), "", Slot::List);
            add(&format!("{plural} especially "), "", Slot::List);
            add("", &format!(" and other {plural}"), Slot::List);
            add("", &format!(" or other {plural}"), Slot::List);
        }
        // Spelling does not tell "an hour" from "a university", and the wrong article has no hits.
        for article in ["a", "an", "the"] {
            add("", &format!(" is {article} {}", label.singular), Slot::Subject);
        }
    }
    extractors
}

/// The generic discriminators: the extractors, and each label beside the name.
pub(super) fn discriminators(class: &Class) -> Vec<Pattern> {
    let mut patterns: Vec<Pattern> =
        extractors(class).into_iter().map(|extractor| extractor.pattern).collect();
    for noun in class.labels.iter().flat_map(|label| label.plurals.iter().chain([&label.singular])) {
        patterns.extend([pattern(&format!("{noun} "), ""), pattern("", &format!(" {noun}"))]);
    }
    patterns.sort();
    patterns.dedup();
    patterns
}
