//! Factuality: whether a text says that something is so, and the words by which it says otherwise.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::word_key;

/// How a text presents a statement. Of two that apply, the greater holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Factuality {
    Actual,
    /// Planned, predicted, supposed or asked about.
    Possible,
    Denied,
}

/// A word that keeps a statement from being actual. How far it reaches is for the caller to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FactualityCue {
    /// "not", "never", "no"
    Negation,
    /// "denied", "failed", "false"
    Denial,
    /// "plans", "proposed", "rumours"
    Prospect,
    /// "if", "whether"
    Condition,
}

const NEGATIONS: &str = "not n't never cannot no nor neither none nobody nothing without";
const CONDITIONS: &str = "if whether unless";
/// These two lists are of verbs and nouns, and stand for their regular inflections too.
const DENIALS: &str = "deny denial refute fail refuse reject block cancel abandon abort scrap prevent forbid \
    veto avoid thwart foil false falsely untrue unsuccessful abortive myth hoax instead \
    misconception mistakenly wrongly incorrectly erroneously";
const PROSPECTS: &str = "plan intend intention propose proposal consider contemplate explore discuss negotiate \
    negotiation talk attempt try seek sought hope want expect predict threaten threat rumor rumour speculate \
    speculation doubt possible possibility potential prospect prospective pending impending upcoming unclear \
    unlikely interested aim";

static CUES: LazyLock<FxHashMap<u64, FactualityCue>> = LazyLock::new(|| {
    use FactualityCue::{Condition, Denial, Negation, Prospect};
    let mut cues = FxHashMap::default();
    for (words, cue) in [(DENIALS, Denial), (PROSPECTS, Prospect)] {
        cues.extend(words.split_whitespace().flat_map(inflections).map(|word| (word_key(&word), cue)));
    }
    for (words, cue) in [(NEGATIONS, Negation), (CONDITIONS, Condition)] {
        cues.extend(words.split_whitespace().map(|word| (word_key(word), cue)));
    }
    cues
});

fn inflections(base: &str) -> Vec<String> {
    let (start, last) = base.split_at(base.len() - 1);
    let forms = match last {
        "e" => [[base, "s"], [start, "ed"], [start, "ing"]],
        "y" => [[start, "ies"], [start, "ied"], [base, "ing"]],
        _ => [[base, "s"], [base, "ed"], [base, "ing"]],
    };
    let doubled = ["ed", "ing"].map(|ending| [base, last, ending].concat());
    forms.iter().map(|form| form.concat()).chain(doubled).chain([base.into()]).collect()
}

impl FactualityCue {
    /// The cue that a word is, given its [`word_key`] or the key of its lexeme.
    pub fn of(key: u64) -> Option<Self> {
        CUES.get(&key).copied()
    }

    /// What it makes of a statement that it reaches.
    pub fn factuality(self) -> Factuality {
        match self {
            Self::Negation | Self::Denial => Factuality::Denied,
            Self::Prospect | Self::Condition => Factuality::Possible,
        }
    }
}
