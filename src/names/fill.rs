//! What stands in a pattern's slot.

use std::cmp::Reverse;
use std::num::NonZeroU32;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::key::Key;
use super::sentences::Reader;
use super::slots::{Slots, spelling};
use super::spans::MOST_WORDS;
use crate::index::{DocumentId, Hits, Member, Shard, WordId};
use crate::query::{Corpus, Count, Filter, Match, Request, Scope, Sieve, merge_sorted};
use crate::text::{self, Pattern};
use crate::{Error, Result};

/// The most words between the two sides of a pattern, unless a number is asked for.
const MOST_BETWEEN: u32 = 4;
/// The most words that can be asked for.
const MOST_ASKED: u32 = 8;

/// What counts as a filler.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FillOptions {
    /// Which hits of the pattern count. If it tells case or punctuation apart, fillers are told apart so too.
    pub filter: Filter,
    /// Take exactly so many words. Otherwise a slot at the edge of the pattern takes a proper name,
    /// or else one word, and a slot inside it takes up to four words.
    pub words: Option<NonZeroU32>,
}

/// Something that stands in the slot.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filler {
    /// As it is most often written there.
    pub instance: String,
    /// The places where it is the whole filler.
    pub count: Count,
}

/// What stands in the slot of `pattern`, in the most documents first.
pub fn fill(corpus: &Corpus, pattern: &Pattern, options: &FillOptions) -> Result<Vec<Filler>> {
    text::check_lengths(&[pattern.to_string()])?;
    let options = FillOptions { filter: options.filter.resolve(corpus)?, words: options.words };
    if !text::has_words(&pattern.left) && !text::has_words(&pattern.right) {
        return Err(Error::input(
            "the pattern has no words. Give some beside the slot, as in \"cities such as <X>\"",
        ));
    } else if pattern.left.ends_with(text::joins_words) || pattern.right.starts_with(text::joins_words) {
        return Err(Error::input(
            "the slot takes whole words. Put a space or a hyphen between it and the word beside it",
        ));
    } else if options.words.is_some_and(|words| words.get() > MOST_ASKED) {
        return Err(Error::input(format!("--words can be at most {MOST_ASKED}")));
    }
    let filler = |found: Found| {
        let commonest = found.spellings.into_iter().min_by_key(|(_, occurrences)| Reverse(*occurrences));
        Filler { instance: commonest.unwrap_or_default().0, count: found.count }
    };
    let found = corpus.ask(&Fill { pattern: pattern.clone(), options })?;
    let mut fillers: Vec<Filler> = found.into_par_iter().map(filler).collect();
    fillers.par_sort_by_cached_key(|filler| (Reverse(filler.count), text::key(&filler.instance)));
    Ok(fillers)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Fill {
    pattern: Pattern,
    options: FillOptions,
}

/// A filler in some shards.
#[derive(Serialize, Deserialize)]
pub(super) struct Found {
    key: String,
    count: Count,
    /// Sorted, each with its occurrences.
    spellings: Vec<(String, u64)>,
}

impl Request for Fill {
    const NAME: &'static str = "fill";
    type Part<'a> = Member<'a>;
    /// Sorted by key.
    type Answer = Vec<Found>;

    fn answer(&self, shard: Member) -> Result<Vec<Found>> {
        let Shard { stream, documents, .. } = shard.shard();
        let frame = Frame::new(self, shard);
        let names_read = if self.takes_names() { shard.share_of(&frame.hits) } else { 0 };
        let reader = Reader::new(&shard, names_read);
        let spell = |(slot, documents): (Range<u32>, Vec<DocumentId>)| {
            let spelling = match self.takes_names() && self.options.filter.matching != Match::Exact {
                true => spelling(stream, slot),
                false => text::nfc(&stream.text(slot)).into_owned(),
            };
            (self.key(&spelling), spelling, documents)
        };
        let written = shard.positions_in_parts(&frame.hits).flat_map_iter(|positions| {
            // Each way of writing a filler, by its pieces: where it was first seen, and the document of every hit.
            let mut written = FxHashMap::<[u32; MOST_WORDS], (Range<u32>, Vec<DocumentId>)>::default();
            let mut names = Slots::new(&reader);
            for slot in positions.flat_map(|position| frame.beside(position, &mut names)) {
                let mut pieces = [0; MOST_WORDS];
                pieces
                    .iter_mut()
                    .zip(slot.clone())
                    .for_each(|(piece, position)| *piece = stream.piece(position));
                let document = documents.at(slot.start);
                written.entry(pieces).or_insert((slot, Vec::new())).1.push(document);
            }
            written.into_values().map(spell)
        });
        let mut written: Vec<(String, String, Vec<DocumentId>)> = written.collect();
        written.par_sort_unstable_by(|one, other| (&one.0, &one.1).cmp(&(&other.0, &other.1)));
        let found = |ways: &[(String, String, Vec<DocumentId>)]| {
            let mut documents: Vec<DocumentId> = ways.iter().flat_map(|way| &way.2).copied().collect();
            let occurrences = documents.len() as u64;
            documents.sort_unstable();
            documents.dedup();
            let spelling = |same: &[(_, String, Vec<DocumentId>)]| {
                (same[0].1.clone(), same.iter().map(|way| way.2.len() as u64).sum())
            };
            Found {
                key: ways[0].0.clone(),
                count: Count { documents: documents.len() as u64, occurrences },
                spellings: ways.chunk_by(|one, other| one.1 == other.1).map(spelling).collect(),
            }
        };
        Ok(written.par_chunk_by(|one, other| one.0 == other.0).map(found).collect())
    }

    fn merge(&self, one: Vec<Found>, other: Vec<Found>) -> Vec<Found> {
        merge_sorted(
            one,
            other,
            |one, other| one.key.cmp(&other.key),
            |sum, found| {
                sum.count += found.count;
                let earlier = std::mem::take(&mut sum.spellings);
                sum.spellings = merge_sorted(
                    earlier,
                    found.spellings,
                    |one, other| one.0.cmp(&other.0),
                    |sum, more| sum.1 += more.1,
                );
            },
        )
    }
}

impl Fill {
    fn takes_names(&self) -> bool {
        let sides = [&self.pattern.left, &self.pattern.right];
        self.options.words.is_none() && !sides.into_iter().all(|side| text::has_words(side))
    }

    fn key(&self, spelling: &str) -> String {
        // A single word may be no name, and then its accents tell it from another: "ou" and "où".
        let is_name = self.takes_names() && (spelling.is_ascii() || text::words(spelling).nth(1).is_some());
        match self.options.filter.matching {
            Match::Words if is_name => format!("{:016x}", Key::of(spelling).hash()),
            Match::Words => text::key(spelling),
            Match::Case => text::words(spelling).flat_map(|word| [word.text, " "]).collect(),
            Match::Exact => spelling.to_owned(),
        }
    }
}

/// Finds the slots of a pattern in one shard.
struct Frame<'a> {
    fill: &'a Fill,
    shard: &'a Shard,
    scope: Scope<'a>,
    left: Vec<WordId>,
    right: Vec<WordId>,
    /// Those of the side that has fewer.
    hits: Hits,
    are_hits_left: bool,
    /// Otherwise each phrase is spelt out, since whether a stop beside the slot is a break depends on the filler.
    is_plain: bool,
}

impl<'a> Frame<'a> {
    fn new(fill: &'a Fill, member: Member<'a>) -> Self {
        let (Fill { pattern, options }, shard) = (fill, member.shard());
        let (left, right) = (shard.vocabulary.phrase(&pattern.left), shard.vocabulary.phrase(&pattern.right));
        let (left_hits, right_hits) = (member.find(&left), member.find(&right));
        let is_left_rarer = left_hits.count().occurrences <= right_hits.count().occurrences;
        let are_hits_left = right.is_empty() || !left.is_empty() && is_left_rarer;
        Self {
            fill,
            shard,
            scope: Scope::new(&options.filter, shard),
            left,
            right,
            hits: if are_hits_left { left_hits } else { right_hits },
            are_hits_left,
            is_plain: pattern.keeps_apart() && options.filter.matching == Match::Words,
        }
    }

    /// The fillers beside the hit at `position`.
    fn beside<'s>(
        &'s self,
        position: u32,
        names: &mut Slots,
    ) -> impl Iterator<Item = Range<u32>> + use<'s, 'a> {
        let edge = match position + self.left.len() as u32 {
            after if self.are_hits_left => after + self.breaks(&self.left, after),
            _ => position - self.breaks(&self.right, position.wrapping_sub(1)),
        };
        let lengths = match self.fill.options.words {
            Some(words) => words.get()..=words.get(),
            None if !self.left.is_empty() && !self.right.is_empty() => 1..=MOST_BETWEEN,
            None => {
                let name = if self.are_hits_left { names.starting_at(edge) } else { names.ending_at(edge) };
                let words = name.map_or(1, |name| name.len() as u32);
                words..=words
            }
        };
        let slot = move |words| {
            Some(if self.are_hits_left { edge..edge + words } else { edge.checked_sub(words)?..edge })
        };
        lengths.filter_map(slot).filter(|slot| self.fits(slot.clone()))
    }

    /// How many breaks may stand at `position`, between `side` and the slot.
    fn breaks(&self, side: &[WordId], position: u32) -> u32 {
        u32::from(!self.is_plain && !side.is_empty() && self.shard.stream.word(position) == WordId::BREAK)
    }

    fn fits(&self, slot: Range<u32>) -> bool {
        let stream = &self.shard.stream;
        let before = self.left.len() as u32 + self.breaks(&self.left, slot.start.wrapping_sub(1));
        let (start, resumes) =
            (slot.start.wrapping_sub(before), slot.end + self.breaks(&self.right, slot.end));
        let is_hit = |phrase: String| {
            let symbols = self.shard.vocabulary.phrase(&phrase);
            symbols.len() as u32 == (resumes + self.right.len() as u32).wrapping_sub(start)
                && stream.matches(start, &symbols)
                && Sieve::new(&phrase, self.fill.options.filter.matching).passes(stream, start)
        };
        slot.clone().all(|position| stream.word(position).is_word())
            && stream.matches(start, &self.left)
            && stream.matches(resumes, &self.right)
            && self.scope.holds_position(slot.start)
            && (self.is_plain || is_hit(self.fill.pattern.with(&stream.text(slot))))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::query::testing::{corpus_of, tiny_text};

    /// The alphabet has no particle and no opener, so a run is capitals joined by spaces or the stops of initials.
    fn naive_fill(texts: &[String], pattern: &Pattern, words: Option<NonZeroU32>) -> BTreeMap<String, Count> {
        let (left, right) = (text::words(&pattern.left).count(), text::words(&pattern.right).count());
        let mut fillers = BTreeMap::<String, Count>::new();
        for text in texts {
            let all: Vec<_> = text::words(text).collect();
            let has_capital = |index: usize| all[index].text.contains(char::is_uppercase);
            let joins = |index: usize| {
                let gap = all[index].gap;
                has_capital(index - 1)
                    && has_capital(index)
                    && [" ", ". "].contains(&gap)
                    && text::break_in(all[index - 1].text, gap, all[index].text).is_none()
            };
            let mut here = BTreeMap::<String, u64>::new();
            for start in left..all.len() {
                for end in (start + 1..=start + MOST_WORDS).filter(|end| end + right <= all.len()) {
                    let is_run = (start + 1..end).all(joins);
                    let is_wanted = match words {
                        Some(words) => end - start == words.get() as usize,
                        None if left > 0 && right > 0 => end - start <= 4,
                        None if left > 0 => {
                            is_run && (end - start == MOST_WORDS || end == all.len() || !joins(end))
                        }
                        None => is_run && (end - start == MOST_WORDS || start == 0 || !joins(start)),
                    };
                    let written = &text[all[start].start..all[end - 1].end()];
                    let filler = text::key(written);
                    let around = &text[all[start - left].start..all[end + right - 1].end()];
                    if is_wanted
                        && !filler.contains('.')
                        && text::key(around) == text::key(&pattern.with(written))
                    {
                        *here.entry(filler).or_default() += 1;
                    }
                }
            }
            for (filler, occurrences) in here {
                *fillers.entry(filler).or_default() += Count { documents: 1, occurrences };
            }
        }
        fillers
    }

    proptest! {
        #![proptest_config(crate::seeded(16))]

        #[test]
        fn fillers_equal_a_naive_scan(texts in prop::collection::vec(tiny_text(1..80), 1..8), shard_words in 60..600u64) {
            // What a hyphen joins is the finder's to say, and is tested there.
            let texts: Vec<String> = texts.iter().map(|text| text.replace('-', " ")).collect();
            let corpus = corpus_of(&texts, shard_words);
            for pattern in ["ab <X>", "<X> cd", "ab cd <X>", "ab <X> cd", "cd <X> ab ab", "ab. <X>", "<X>. cd"] {
                for words in [None, NonZeroU32::new(2)] {
                    let pattern: Pattern = pattern.parse().unwrap();
                    let fillers = fill(&corpus, &pattern, &FillOptions { words, ..FillOptions::default() }).unwrap();
                    prop_assert!(fillers.is_sorted_by_key(|filler| Reverse(filler.count)));
                    let fillers = fillers.into_iter().map(|filler| (text::key(&filler.instance), filler.count));
                    prop_assert_eq!(fillers.collect::<BTreeMap<_, _>>(), naive_fill(&texts, &pattern, words), "{}", pattern);
                }
            }
        }
    }

    #[test]
    fn names_are_whole_and_written_as_usual() {
        let corpus = corpus_of(
            &[
                "In Rio de Janeiro and more. St. Louis and more",
                "Go to St. Louis, to ST. LOUIS, to St. Louis.",
            ],
            100,
        );
        let instances = |pattern: &str, matching| {
            let options = FillOptions { filter: Filter { matching, ..Filter::default() }, words: None };
            fill(&corpus, &pattern.parse().unwrap(), &options)
                .unwrap()
                .into_iter()
                .map(|filler| filler.instance)
                .collect::<Vec<_>>()
        };
        assert_eq!(instances("<X> and more", Match::Words), ["Rio de Janeiro", "St. Louis"]);
        assert_eq!(instances("St. <X>", Match::Words), ["Louis"]);
        assert_eq!(instances("<X>. Louis and", Match::Exact), ["St"]);
        assert_eq!(instances("to <X>", Match::Words), ["St. Louis"]);
        assert_eq!(instances("to <X>", Match::Case), ["St. Louis", "ST. LOUIS"]);
    }
}
