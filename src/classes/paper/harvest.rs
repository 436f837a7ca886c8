//! Applies extractors to the corpus: the names that they find, and a sentence for each.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::edges::Edges;
use super::sample::merge_samples;
use crate::Result;
use crate::index::{Hits, Member, Shard, Stream, WordId};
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
}

/// An extractor at work in one shard, on one thread.
struct Search<'a> {
    slot: Slot,
    stream: &'a Stream,
    slots: Slots<'a>,
    edges: Edges<'a>,
    left: Vec<WordId>,
    right: Vec<WordId>,
    /// Those of the side that has fewer.
    hits: Hits,
    are_hits_left: bool,
}

impl<'a> Search<'a> {
    fn new(extractor: &Extractor, shard: Member, reader: &'a Reader<'a>) -> Self {
        let Pattern { left, right } = &extractor.pattern;
        let [left, right] = [left, right].map(|side| shard.vocabulary.phrase(side));
        let (left_hits, right_hits) = (shard.find(&left), shard.find(&right));
        let is_left_rarer = left_hits.count().occurrences <= right_hits.count().occurrences;
        let are_hits_left = right.is_empty() || !left.is_empty() && is_left_rarer;
        Self {
            slot: extractor.slot,
            stream: &reader.shard.stream,
            slots: Slots::new(reader),
            edges: Edges::new(reader),
            left,
            right,
            hits: if are_hits_left { left_hits } else { right_hits },
            are_hits_left,
        }
    }

    /// The positions of each name that it finds at one of its hits. No word of the pattern is part of one.
    fn names_at(&mut self, hit: u32) -> Vec<Range<u32>> {
        let mut names =
            if self.are_hits_left { self.after(hit + self.left.len() as u32) } else { self.before(hit) };
        names.retain(|name| {
            let is_apart = self.slot == Slot::Name && self.edges.is_set_apart(name.start);
            (self.left.is_empty() || !is_apart && !self.slots.splits_name(name.start))
                && (self.right.is_empty() || !self.slots.splits_name(name.end))
                && self.slots.is_whole(name)
        });
        names
    }

    fn after(&mut self, start: u32) -> Vec<Range<u32>> {
        if self.slot == Slot::List {
            return items(self.stream, self.slots.list_starting_at(start));
        }
        Vec::from_iter(
            self.slots.starting_at(start).filter(|name| self.stream.matches(name.end, &self.right)),
        )
    }

    fn before(&mut self, end: u32) -> Vec<Range<u32>> {
        let Self { slot, slots, stream, left, right, .. } = self;
        let length = left.len() as u32;
        match slot {
            // Which side is rarer differs between tables, so this must find just what `after` does.
            Slot::Name if length > 0 => (end.saturating_sub(MOST_WORDS as u32).max(length)..end)
                .filter(|&start| stream.matches(start - length, left))
                .filter_map(|start| slots.starting_at(start).filter(|name| name.end == end))
                .collect(),
            Slot::Name => Vec::from_iter(slots.ending_at(end)),
            _ if !slots.ends_phrase(end + right.len() as u32) => Vec::new(),
            Slot::List => items(stream, slots.list_ending_at(end)),
            Slot::Subject => {
                Vec::from_iter(slots.ending_at(end).filter(|name| !slots.follows_preposition(name.start)))
            }
        }
    }
}

/// The items among the `names` of a list. Where semicolons part the items, what follows a comma only qualifies one:
/// "Austin, Texas; Athens, Georgia".
fn items(stream: &Stream, mut names: Vec<Range<u32>>) -> Vec<Range<u32>> {
    names.sort_unstable_by_key(|name| name.start);
    if names.iter().any(|name| stream.gap(name.end).contains(';')) {
        let first = names[0].start;
        names.retain(|name| name.start == first || !stream.gap(name.start).contains(','));
    }
    names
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
        let mention = |name: Range<u32>| Mention {
            is_doubtful: name.len() == 1 && !stream.word(name.start - 1).is_word(),
            name: spelling(stream, name),
        };
        let sample = |extractor: &Extractor| {
            let mut search = Search::new(extractor, shard, &reader);
            let with_hash = |hit: u32| {
                let content = documents.hash(documents.at(hit)).to_le_bytes();
                (xxh3_64_with_seed(&content, self.random_seed), hit)
            };
            // Pages are read in the order of the sample, so those beyond it are never read.
            let mut hits: Vec<(u64, u32)> = shard.positions(&search.hits).map(with_hash).collect();
            hits.sort_unstable();
            let page = |hits: &[(u64, u32)]| {
                let mut mentions: Vec<_> =
                    hits.iter().flat_map(|hit| search.names_at(hit.1)).map(mention).collect();
                mentions.sort_unstable();
                mentions.dedup_by(|later, earlier| later.name == earlier.name);
                (!mentions.is_empty()).then_some((hits[0].0, mentions))
            };
            hits.chunk_by(|one, other| one.0 == other.0).filter_map(page).take(self.pages).collect()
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
            let (mut search, mut best) = (Search::new(extractor, shard, &reader), BTreeMap::new());
            for name in shard.positions(&search.hits).flat_map(|hit| search.names_at(hit)) {
                let Some(&number) = numbers.get(&Key::of(&stream.text(name.clone()))) else { continue };
                let words = stream.sentence(name.clone(), REACH).len();
                let rank = (words.abs_diff(IDEAL_WORDS), documents.position_hash(name.start, 0));
                if best.get(&number).is_none_or(|(earlier, _)| rank < *earlier) {
                    best.insert(number, (rank, name));
                }
            }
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

    #[test]
    fn a_name_that_is_set_apart_or_only_qualifies_an_item_is_not_taken() {
        let text = "We saw cities such as Austin, Texas; Reno; and Athens, Georgia. In that town, Ann sang. The town Vik.";
        let mut extractors = generic::extractors(&"city".parse().unwrap());
        extractors.push(Extractor::learned("town <X>".parse().unwrap()));
        let samples = corpus_of(&[text], 100).ask(&Harvest { extractors, pages: 9, random_seed: 0 }).unwrap();
        let names: Vec<_> =
            samples.iter().flatten().flat_map(|page| &page.1).map(|found| &found.name).collect();
        assert_eq!(names, ["Athens", "Austin", "Reno", "Vik"]);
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
