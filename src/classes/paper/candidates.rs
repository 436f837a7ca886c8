//! The names that extractors have found, each once.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::harvest::Page;
use crate::Result;
use crate::names::Key;
use crate::query::{Corpus, Engine, Filter, Match};

/// A name that is written with its capitals less often than this is mostly an ordinary word.
const LEAST_CAPITALS: f64 = 0.7;

/// An extraction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Candidate {
    /// As it was most often written where it was found.
    pub name: String,
    /// Its hits.
    pub documents: u64,
    /// The numbers of the extractors that found it, in order, each with on how many pages.
    pub found_by: Vec<(usize, u64)>,
}

impl Candidate {
    /// How many times it was found.
    pub fn support(&self) -> u64 {
        self.found_by.iter().map(|(_, pages)| pages).sum()
    }
}

#[derive(Default)]
struct Tally<'a> {
    spellings: BTreeMap<&'a str, u64>,
    found_by: BTreeMap<usize, u64>,
    is_certain: bool,
}

/// The names on each extractor's pages, in the order of their keys, but for those that are `rejected`.
pub(super) fn gather<'a>(
    corpus: &Corpus,
    samples: impl IntoIterator<Item = &'a [Page]>,
    rejected: &[String],
) -> Result<Vec<Candidate>> {
    let mut tallies = BTreeMap::<Key, Tally>::new();
    for (extractor, pages) in samples.into_iter().enumerate() {
        for mention in pages.iter().flat_map(|(_, mentions)| mentions) {
            let tally = tallies.entry(Key::of(&mention.name)).or_default();
            *tally.spellings.entry(&mention.name).or_default() += 1;
            *tally.found_by.entry(extractor).or_default() += 1;
            tally.is_certain |= !mention.is_doubtful;
        }
    }
    for name in rejected {
        tallies.remove(&Key::of(name));
    }
    let usual = |tally: &Tally<'a>| {
        tally.spellings.iter().min_by_key(|(_, pages)| Reverse(**pages)).map_or("", |(name, _)| *name)
    };
    let doubtful: Vec<&str> = tallies.values().filter(|tally| !tally.is_certain).map(usual).collect();
    let mut verdicts = are_proper(corpus, &doubtful)?.into_iter();
    let tallies: Vec<Tally> =
        tallies.into_values().filter(|tally| tally.is_certain || verdicts.next() == Some(true)).collect();
    let counts = corpus.count(&tallies.iter().map(usual).collect::<Vec<_>>())?;
    let candidates = tallies.into_iter().zip(counts).map(|(tally, count)| Candidate {
        name: usual(&tally).to_owned(),
        documents: count.documents,
        found_by: tally.found_by.into_iter().collect(),
    });
    Ok(candidates.collect())
}

/// Whether each of `names` is nearly always written with its capitals. Hits ignore case, so those of any other
/// name, such as "Crash", say little about it.
pub(super) fn are_proper(corpus: &Corpus, names: &[&str]) -> Result<Vec<bool>> {
    let corpus = corpus.clone().with_engine(Engine::Table);
    let as_written = corpus.count_where(names, &Filter { matching: Match::Case, ..Filter::default() })?;
    let counts = corpus.count(names)?.into_iter().zip(as_written);
    Ok(counts.map(|(all, own)| own.occurrences as f64 >= LEAST_CAPITALS * all.occurrences as f64).collect())
}
