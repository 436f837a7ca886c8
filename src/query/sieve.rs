//! Tells the hits of a phrase that are written as it is.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::index::{Stream, WordId};
use crate::text::{self, Case};

/// The hits of a phrase with no more symbols than this overlap too little to be worth sorting.
const SHORT: usize = 4;

/// How closely a hit must be written like its phrase.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[non_exhaustive]
pub enum Match {
    /// The same words, in any letter case and with any punctuation
    #[default]
    Words,
    /// Also the same letter case: US is not us
    Case,
    /// Also the same punctuation, as in .NET and AT&T
    Exact,
}

/// How a phrase is written, as far as a [`Match`] asks.
pub(crate) struct Sieve {
    /// The phrase's words, with `None` for each break. Empty if any case will do.
    symbols: Vec<Option<Spelling>>,
    /// The punctuation before the first word and after the last; empty if any will do.
    edges: (String, String),
}

#[derive(PartialEq)]
struct Spelling {
    case: Case,
    /// `None` if any will do.
    text: Option<String>,
    /// The gap between this word and the one before it, if that counts.
    gap: Option<String>,
}

impl Sieve {
    pub fn new(phrase: &str, matching: Match) -> Self {
        let (mut symbols, mut edges) = (Vec::new(), <(String, String)>::default());
        if matching >= Match::Case {
            text::for_each_symbol(phrase, |symbol| {
                let spelling = || Spelling {
                    case: Case::of(symbol),
                    text: Some(text::nfc(symbol).into_owned()),
                    gap: None,
                };
                symbols.push((symbol != text::BREAK).then(spelling));
            });
        }
        if matching == Match::Exact {
            let phrase = phrase.trim();
            let mut gaps = text::words(phrase).map(|word| plain_gap(word.gap));
            edges = (gaps.next().unwrap_or_default(), plain_gap(text::edges(phrase).1));
            symbols.iter_mut().flatten().skip(1).zip(gaps).for_each(|(word, gap)| word.gap = Some(gap));
        }
        Self { symbols, edges }
    }

    /// The same, but any word will do in place of one that has `wildcard`.
    pub fn with_any_spelling_of(mut self, wildcard: char) -> Self {
        self.symbols
            .iter_mut()
            .flatten()
            .for_each(|word| drop(word.text.take_if(|text| text.contains(wildcard))));
        self
    }

    /// How many characters of punctuation before and after its words are part of a hit.
    pub fn edges(&self) -> (usize, usize) {
        (self.edges.0.chars().count(), self.edges.1.chars().count())
    }

    /// Whether the hit at `position` is written as the phrase is.
    pub fn passes(&self, stream: &Stream, position: u32) -> bool {
        self.has_edges(stream, position)
            && (1..self.symbols.len()).all(|offset| self.has(stream, position, offset))
    }

    /// [`Self::passes`] for a hit of the phrase's words that may have other breaks between them.
    pub fn passes_in_any_wrapping(&self, stream: &Stream, start: u32) -> bool {
        let mut next = start;
        let is_next = |word: &Spelling| {
            next += 1 + u32::from(stream.word(next) == WordId::BREAK);
            word.is_at(stream, next - 1)
        };
        self.symbols.iter().flatten().all(is_next) && self.has_punctuation(stream, start..next)
    }

    /// Those of `hits` that pass, in rising order if they come so. The time follows the text that they cover, however they overlap.
    pub fn sift(self, stream: &Stream, mut hits: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
        let overlapping = if self.symbols.len() > SHORT {
            self.sift_in_order(stream, hits.by_ref().collect())
        } else {
            Vec::new()
        };
        hits.filter(move |&position| self.passes(stream, position)).chain(overlapping)
    }

    /// The Z-algorithm (Gusfield 1997), over the symbols after the first.
    fn sift_in_order(&self, stream: &Stream, mut hits: Vec<u32>) -> Vec<u32> {
        let tail = &self.symbols[1..];
        let (mut shared, mut window) = (vec![tail.len()], 0..0);
        for shift in 1..tail.len() {
            let agrees =
                |offset: usize| tail.get(shift + offset).is_some_and(|symbol| *symbol == tail[offset]);
            shared.push(common_prefix(shift, &shared, &mut window, agrees));
        }
        hits.sort_unstable();
        window = 0..0;
        hits.retain(|&position| {
            let agrees = |offset: usize| offset < tail.len() && self.has(stream, position, offset + 1);
            common_prefix(position as usize, &shared, &mut window, agrees) == tail.len()
                && self.has_edges(stream, position)
        });
        hits
    }

    /// Whether the hit at `position` has the symbol at `offset` as the phrase has it.
    fn has(&self, stream: &Stream, position: u32, offset: usize) -> bool {
        self.symbols[offset]
            .as_ref()
            .is_none_or(|word| word.is_at(stream, position.wrapping_add(offset as u32)))
    }

    /// Whether the hit at `position` has the phrase's first word, and the punctuation on either side.
    fn has_edges(&self, stream: &Stream, position: u32) -> bool {
        let hit = position..position.wrapping_add(self.symbols.len() as u32);
        self.symbols.is_empty() || self.has(stream, position, 0) && self.has_punctuation(stream, hit)
    }

    fn has_punctuation(&self, stream: &Stream, Range { start, end }: Range<u32>) -> bool {
        let ((before, after), next_word) =
            (&self.edges, || end.wrapping_add(u32::from(stream.word(end) == WordId::BREAK)));
        (before.is_empty() || whole_gap(stream, start).ends_with(before))
            && (after.is_empty() || whole_gap(stream, next_word()).starts_with(after))
    }
}

impl Spelling {
    fn is_at(&self, stream: &Stream, position: u32) -> bool {
        // A spelling is slow to read, and the token's case rules out most.
        let is_spelt = |text: &String| {
            (!text.is_ascii() || stream.token(position).case() == self.case)
                && text::nfc(stream.spelling(position)) == *text
        };
        let is_after = |gap: &String| {
            gap == " " && stream.token(position).is_plain() && stream.word(position.wrapping_sub(1)).is_word()
                || whole_gap(stream, position) == *gap
        };
        self.text.as_ref().is_none_or(is_spelt) && self.gap.as_ref().is_none_or(is_after)
    }
}

/// For how many symbols a text agrees with a pattern from `start` on, which must rise from call to call.
///
/// `window` is the stretch of the text, of those found so far, that agrees furthest, and `shared` has this same
/// length for the pattern against itself. So `agrees` is asked about no offset that is known to agree.
fn common_prefix(
    start: usize,
    shared: &[usize],
    window: &mut Range<usize>,
    agrees: impl Fn(usize) -> bool,
) -> usize {
    let known = window.end.saturating_sub(start);
    if known > 0 && shared[start - window.start] < known {
        return shared[start - window.start];
    }
    let length = known + (known..).take_while(|&offset| agrees(offset)).count();
    *window = start..start + length;
    length
}

/// The gap before `position`, with the part of it that a break holds.
fn whole_gap(stream: &Stream, position: u32) -> String {
    let before = position.wrapping_sub(1);
    let of_break = if stream.word(before) == WordId::BREAK { stream.gap(before) } else { "" };
    plain_gap(&[of_break, stream.gap(position)].concat())
}

/// `gap` without what depends on the keyboard: the kind and amount of space, and the curl of quotes.
fn plain_gap(gap: &str) -> String {
    let plain = |c: char| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ if c.is_whitespace() => ' ',
        _ => c,
    };
    let mut chars: Vec<char> = text::nfc(gap).chars().map(plain).collect();
    chars.dedup_by(|one, other| (*one, *other) == (' ', ' '));
    chars.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use proptest::prelude::*;

    use super::*;
    use crate::query::testing::corpus_of;

    /// One word again and again, mostly written one way.
    fn laughter() -> impl Strategy<Value = Vec<&'static str>> {
        let piece =
            prop_oneof![12 => Just("Ha "), 1 => prop::sample::select(vec!["ha ", "Ha, ", "Ha! ", "Ha  "])];
        (prop::collection::vec(piece, 1..30), 1..8usize).prop_map(|(pieces, times)| pieces.repeat(times))
    }

    proptest! {
        #![proptest_config(crate::seeded(48))]

        #[test]
        fn sifting_overlapping_hits_is_testing_each(pieces in laughter(), length in 1..25usize) {
            let corpus = corpus_of(&[pieces.concat()], 1_000_000);
            let shard = &corpus.index().tables()[0].member(0);
            for phrase in pieces.chunks(length).map(<[&str]>::concat) {
                for matching in [Match::Case, Match::Exact] {
                    let (sieve, hits) = (Sieve::new(&phrase, matching), shard.find(&shard.vocabulary.phrase(&phrase)));
                    let mut expected: Vec<u32> = shard.positions(&hits).filter(|&at| sieve.passes(&shard.stream, at)).collect();
                    let mut sifted: Vec<u32> = sieve.sift(&shard.stream, shard.positions(&hits)).collect();
                    expected.sort_unstable();
                    sifted.sort_unstable();
                    prop_assert!(!expected.is_empty());
                    prop_assert_eq!(sifted, expected);
                }
            }
        }
    }

    #[test]
    fn a_run_of_overlapping_hits_is_read_once() {
        let (shared, mut window, looks) = (Vec::from_iter((1..=100).rev()), 0..0, Cell::new(0));
        for start in 0..1000 {
            let agrees = |offset| {
                looks.set(looks.get() + 1);
                offset < 100
            };
            assert_eq!(common_prefix(start, &shared, &mut window, agrees), 100);
        }
        assert_eq!(looks.get(), 101 + 2 * 999);
    }
}
