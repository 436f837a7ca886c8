//! Whether a sentence denies a statement, or only supposes it.

use std::ops::Range;

use crate::names::{FactualityCue, Mark, Sentence, word_key};

/// How many words before a statement a cue reaches it: a negation, and any other.
const NEGATION_REACH: usize = 6;
const REACH: usize = 8;
/// The same for "not true".
const CLAUSE_REACH: usize = 30;
/// How many words after a statement "is false" reaches it.
const VERDICT_REACH: usize = 4;

/// The words of one sentence that keep a statement from being actual, each with its index.
#[derive(Default)]
pub(super) struct Denials(Vec<(usize, FactualityCue)>);

impl Denials {
    /// Replaces them with those of `sentence`.
    pub fn read(&mut self, sentence: &Sentence) {
        let cue = |at: usize| {
            let word = &sentence.words[at];
            let is_contracted = word.is("t") && word.gap.is(Mark::Apostrophe);
            let is_unfulfilled = word.is("almost")
                || sentence.is_any(at, &["would", "could", "might"]) && sentence.is_any(at + 1, &["have"])
                || sentence.is_any(at, &["was", "were"]) && sentence.is_any(at + 1, &["to"]);
            let cue = match () {
                _ if is_unfulfilled => FactualityCue::Negation,
                _ if word.is("lie") && sentence.is_any(at.wrapping_sub(1), &["a"]) => FactualityCue::Denial,
                _ => FactualityCue::of(if is_contracted { word_key("not") } else { word.lexeme.key() })?,
            };
            let holds = match cue {
                FactualityCue::Negation => !sentence.is_any(at + 1, &["only", "just", "until"]),
                // "A talk show" and "an upcoming film" are no plans.
                FactualityCue::Prospect => sentence.is_any(at + 1, &["to", "that"]),
                FactualityCue::Denial | FactualityCue::Condition => true,
            };
            // With a capital, the word is part of a name: "Never Say Never Again".
            (holds && (at == 0 || !word.has_capital())).then_some((at, cue))
        };
        self.0.clear();
        self.0.extend((0..sentence.words.len()).filter_map(cue));
    }

    /// Whether any reaches the statement whose ends are these `words`, in the order of the text.
    pub fn reach(&self, sentence: &Sentence, words: [&Range<usize>; 2]) -> bool {
        let (start, end) = (words[0].start, words[1].end);
        let first = self.0.partition_point(|&(at, _)| at + CLAUSE_REACH < start);
        let near = self.0[first..].iter().take_while(|&&(at, _)| at < end + VERDICT_REACH);
        let has_comma = |at: usize| (at + 1..=start).any(|word| sentence.gap(word).mark == Mark::Comma);
        near.filter(|(at, _)| !words[0].contains(at)).any(|&(at, cue)| match cue {
            FactualityCue::Negation if sentence.is_any(at + 1, &["true"]) => true,
            FactualityCue::Negation => at + NEGATION_REACH >= start && at < end && !has_comma(at),
            FactualityCue::Denial if at >= end => (end..at).any(|verb| sentence.is_any(verb, &["is", "was"])),
            _ => at + REACH >= start && at < end,
        })
    }
}
