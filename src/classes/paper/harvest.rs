//! Applies extractors to the corpus: the names that they find, and a sentence for each.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::sample::merge_samples;
use crate::Result;
use crate::index::{Member, Shard};
use crate::names::{Key, MOST_WORDS, Reader, Slots, spelling};
use crate::query::{Request, merge_maps};
use crate::text::Pattern;

/// Evidence reaches so many words to either side of a name.
const REACH: u32 = 30;

/// The best evidence has about so many words.
const IDEAL_WORDS: usize = 18;

/// What an extractor takes from its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Slot {
    /// The one name there.
    Name,
    /// Every name of a list. If the pattern ends in a label, that must head its phrase.
    List,
    /// The name that is the subject of the words after it, which end in a label that heads its phrase.
    Subject,
}

/// A pattern that finds names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Extractor {
    pub pattern: Pattern,
    pub slot: Slot,
}

impl Extractor {
    pub fn learned(pattern: Pattern) -> Self {
        Self { pattern, slot: Slot::Name }
    }

    /// Calls `visit` with the positions of each name that it finds. No word of the pattern is part of one.
    fn for_each_name(&self, shard: Member, reader: &Reader, mut visit: impl FnMut(Range<u32>)) {
        let (edges, mut slots) = (Slots::new(reader), Slots::new(reader));
        let [left, right] =
            [&self.pattern.left, &self.pattern.right].map(|side| shard.vocabulary.phrase(side));
        let (before, after) = (left.len() as u32, right.len() as u32);
        let mut visit = |name: Range<u32>| {
            let is_part =
                before > 0 && edges.splits_name(name.start) || after > 0 && edges.splits_name(name.end);
            if !is_part && edges.is_whole(&name) {
                visit(name);
            }
        };
        let (left_hits, right_hits) = (shard.find(&left), shard.find(&right));
        if after == 0 || before > 0 && left_hits.count().occurrences <= right_hits.count().occurrences {
            for start in shard.positions(&left_hits).map(|position| position + before) {
                if self.slot == Slot::List {
                    slots.list_starting_at(start).into_iter().for_each(&mut visit);
                } else if let Some(name) = slots.starting_at(start)
                    && shard.stream.matches(name.end, &right)
                {
                    visit(name);
                }
            }
            return;
        }
        for end in shard.positions(&right_hits) {
            match self.slot {
                // Which side is rarer differs between tables, so this must find just what the loop above does.
                Slot::Name if before > 0 => (end.saturating_sub(MOST_WORDS as u32).max(before)..end)
                    .filter(|&start| shard.stream.matches(start - before, &left))
                    .filter_map(|start| slots.starting_at(start).filter(|name| name.end == end))
                    .for_each(&mut visit),
                Slot::Name => slots.ending_at(end).into_iter().for_each(&mut visit),
                _ if !slots.ends_phrase(end + after) => {}
                Slot::List => slots.list_ending_at(end).into_iter().for_each(&mut visit),
                Slot::Subject => (slots.ending_at(end).into_iter())
                    .filter(|name| !edges.follows_preposition(name.start))
                    .for_each(&mut visit),
            }
        }
    }
}

/// A name on a page.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Mention {
    pub name: String,
    /// Whether it is one word that opens a sentence, so that its capital says nothing.
    pub is_doubtful: bool,
}

/// The hash that a page is sampled by, and the different names that an extractor finds on it.
pub(super) type Page = (u64, Vec<Mention>);

/// For each extractor, a sample of the pages on which it finds a name.
#[derive(Serialize, Deserialize)]
pub(super) struct Harvest {
    pub extractors: Vec<Extractor>,
    /// The size of each sample.
    pub pages: usize,
    pub random_seed: u64,
}

impl Request for Harvest {
    const NAME: &'static str = "harvest";
    type Part<'a> = Member<'a>;
    /// Each sample is in the order of its hashes, so its start is a smaller sample.
    type Answer = Vec<Vec<Page>>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let (Shard { stream, documents, .. }, reader) = (shard.shard(), Reader::new(shard.shard(), 0));
        let mention = |(_, name): &(u64, Range<u32>)| Mention {
            name: spelling(stream, name.clone()),
            is_doubtful: name.len() == 1 && !stream.word(name.start - 1).is_word(),
        };
        let page = |found: &[(u64, Range<u32>)]| {
            let mut mentions: Vec<Mention> = found.iter().map(mention).collect();
            mentions.sort_unstable();
            mentions.dedup_by(|later, earlier| later.name == earlier.name);
            (found[0].0, mentions)
        };
        let sample = |extractor: &Extractor| {
            let mut found = Vec::new();
            extractor.for_each_name(shard, &reader, |name| {
                let content = documents.hash(documents.at(name.start)).to_le_bytes();
                found.push((xxh3_64_with_seed(&content, self.random_seed), name));
            });
            found.sort_unstable_by_key(|(hash, _)| *hash);
            found.chunk_by(|one, other| one.0 == other.0).take(self.pages).map(page).collect()
        };
        Ok(self.extractors.par_iter().map(sample).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        merge_samples(one, other, self.pages)
    }
}

/// A sentence in which an extractor finds a name. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Quotation {
    /// How far its length is from the ideal, and then the hash of its place.
    rank: (usize, u64),
    pub sentence: String,
    pub url: String,
}

/// The best sentence for each of some names.
#[derive(Serialize, Deserialize)]
pub(super) struct Quote {
    /// Extractors, each with the names that are to be quoted from it and a number for each name.
    pub wanted: Vec<(Extractor, Vec<(String, usize)>)>,
}

impl Request for Quote {
    const NAME: &'static str = "quote";
    type Part<'a> = Member<'a>;
    /// By the name's number.
    type Answer = BTreeMap<usize, Quotation>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let (Shard { stream, documents, .. }, reader) = (shard.shard(), Reader::new(shard.shard(), 0));
        let quote = |(extractor, names): &(Extractor, Vec<(String, usize)>)| {
            let numbers: FxHashMap<Key, usize> =
                names.iter().map(|(name, number)| (Key::of(name), *number)).collect();
            let mut best = BTreeMap::new();
            extractor.for_each_name(shard, &reader, |name| {
                let Some(&number) = numbers.get(&Key::of(&stream.text(name.clone()))) else { return };
                let words = stream.sentence(name.clone(), REACH).len();
                let rank = (words.abs_diff(IDEAL_WORDS), documents.position_hash(name.start, 0));
                if best.get(&number).is_none_or(|(earlier, _)| rank < *earlier) {
                    best.insert(number, (rank, name));
                }
            });
            best.into_iter().map(|(number, (rank, name))| {
                let url = documents.url(documents.at(name.start)).to_owned();
                (number, Quotation { rank, sentence: stream.sentence_text(name, REACH), url })
            })
        };
        Ok(self.wanted.par_iter().flat_map_iter(quote).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        merge_maps(one, other, |best, other| {
            if other < *best {
                *best = other;
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::classes::paper::generic;
    use crate::query::testing::{corpus_of, tiny_text};

    #[test]
    fn a_label_must_head_its_phrase() {
        let text = "Lima is a city in Peru. Ann Lee is a city planner. The capital of Chile is a city. \
            We saw Oslo, Bern and other cities. Some cities, such as Rome and Pisa, are old.";
        let extractors = generic::extractors(&"city".parse().unwrap());
        let samples = corpus_of(&[text], 100).ask(&Harvest { extractors, pages: 9, random_seed: 0 }).unwrap();
        let mut names: Vec<_> =
            samples.iter().flatten().flat_map(|page| &page.1).map(|found| &found.name).collect();
        names.sort();
        assert_eq!(names, ["Bern", "Lima", "Oslo", "Pisa", "Rome"]);
    }

    #[test]
    fn a_pattern_takes_no_part_of_a_name() {
        let corpus = corpus_of(&["the film Jaws and the Film Industry, at the Cannes Film Festival"], 100);
        let extractors =
            ["film <X>", "<X> film"].map(|pattern| Extractor::learned(pattern.parse().unwrap())).into();
        let samples = corpus.ask(&Harvest { extractors, pages: 9, random_seed: 0 }).unwrap();
        let names: Vec<_> =
            samples.iter().flatten().flat_map(|page| &page.1).map(|found| &found.name).collect();
        assert_eq!(names, ["Jaws"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(8))]

        #[test]
        fn samples_do_not_depend_on_the_shards(texts in prop::collection::vec(tiny_text(20..80), 4..12)) {
            let patterns = ["ab <X>", "<X> cd", "cd <X> ab", "ab <X> cd", "cd <X> cd"];
            let extractors = patterns.map(|pattern| Extractor::learned(pattern.parse().unwrap())).into();
            let harvest = Harvest { extractors, pages: 3, random_seed: 1 };
            let whole = corpus_of(&texts, 10_000).ask(&harvest).unwrap();
            prop_assert!(whole.iter().any(|sample| !sample.is_empty()));
            prop_assert_eq!(corpus_of(&texts, 90).ask(&harvest).unwrap(), whole);
        }
    }
}
