//! The sparse matrix of names and their features: contexts, nearby words, lists, pages and the like.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::mentions::{Flag, Mention};
use super::numbering::Numbering;
use super::ragged::Ragged;
use super::symbols::{self, NAME, NONE, Symbol};
use crate::Result;
use crate::index::cache::{Stored, Transfer};
use crate::names::{Key, Kind, mix};
use crate::text::{self, Case};

/// Contexts are chosen from about so many mentions, with no more than [`MENTIONS_OF_EACH`] of one name.
const MENTIONS_TO_CHOOSE_FROM: usize = 5_000_000;
const MENTIONS_OF_EACH: usize = 32;
/// No family has more features.
const MOST_IN_FAMILY: usize = 1_000_000;

/// A kind of thing that names can have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// A phrase of up to three symbols around the name.
    Context,
    /// A noun that a sentence says it is.
    Hypernym,
    Nearby,
    /// A word that is typical of its page.
    Topic,
    List,
    Page,
    FirstWord,
    LastWord,
    /// Its last letters.
    Ending,
    /// How many words it has, and how they are written.
    Look,
}

impl Family {
    pub const ALL: [Self; 10] = [
        Self::Context,
        Self::Hypernym,
        Self::Nearby,
        Self::Topic,
        Self::List,
        Self::Page,
        Self::FirstWord,
        Self::LastWord,
        Self::Ending,
        Self::Look,
    ];

    /// Whether its codes are symbols, each of which is a feature.
    fn is_of_words(self) -> bool {
        matches!(self, Self::Hypernym | Self::Nearby | Self::Topic)
    }
}

/// A feature of one name, and how many of its mentions have it. Entries sort as their features do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Entry(u32);

impl Entry {
    #[inline(always)]
    pub fn feature(self) -> usize {
        (self.0 >> u8::BITS) as usize
    }

    #[inline(always)]
    pub fn count(self) -> u8 {
        self.0 as u8
    }
}

/// How common a feature is.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Frequency {
    pub names: u32,
    pub mentions: u32,
}

/// A name as features are made from it.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub kind: Kind,
    pub spelling: &'a str,
    pub mentions: &'a [Mention],
}

/// The features are numbered family by family. Contexts come the commonest first, and others in the order of their codes.
#[derive(Default)]
pub(crate) struct Features {
    /// By name, sorted.
    rows: Ragged<Entry>,
    /// What each feature is, within its family. That of a page is the page's hash.
    pub codes: Stored<u64>,
    pub frequencies: Stored<Frequency>,
    /// The first feature of each family, and the end of the last.
    starts: Stored<u32>,
}

impl Features {
    pub(super) fn of(dictionary: &Dictionary, names: &[Source]) -> Self {
        let rows = Ragged::new(names.len(), |name, row| {
            let room = names[name].mentions.len() * 9 + 8;
            let (mut codes, mut numbers) = (Vec::with_capacity(room), Vec::with_capacity(room));
            for family in Family::ALL {
                let numbering = &dictionary.numberings[family as usize];
                for_each_code(family, names[name], |code| {
                    numbering.prefetch(code);
                    codes.push(code);
                });
                numbers.extend(codes.drain(..).filter_map(|code| dictionary.number(family, code)));
                numbers.sort_unstable();
                let entry = |same: &[u32]| Entry(same[0] << u8::BITS | same.len().min(u8::MAX.into()) as u32);
                row.extend(numbers.chunk_by(u32::eq).map(entry));
                numbers.clear();
            }
        });
        let mut frequencies = vec![Frequency::default(); dictionary.codes.len()];
        for entry in (0..names.len()).flat_map(|name| rows.row(name)) {
            let frequency = &mut frequencies[entry.feature()];
            (frequency.names, frequency.mentions) =
                (frequency.names + 1, frequency.mentions + u32::from(entry.count()));
        }
        let (codes, starts) = (dictionary.codes.clone().into(), dictionary.starts.clone().into());
        Self { rows, codes, frequencies: frequencies.into(), starts }
    }

    /// The numbers of the features of `family`.
    #[inline]
    pub fn range(&self, family: Family) -> Range<usize> {
        self.starts[family as usize] as usize..self.starts[family as usize + 1] as usize
    }

    pub fn family(&self, feature: usize) -> Family {
        Family::ALL[self.starts.partition_point(|&start| start as usize <= feature) - 1]
    }

    /// All the features of a name.
    #[inline]
    pub fn row(&self, name: usize) -> &[Entry] {
        self.rows.row(name)
    }

    /// Those of a name that are in `range`.
    #[inline]
    pub fn within(&self, name: usize, range: Range<usize>) -> &[Entry] {
        let row = self.row(name);
        let [start, end] =
            [range.start, range.end].map(|edge| row.partition_point(|entry| entry.feature() < edge));
        &row[start..end]
    }

    /// `feature` as a pattern, if its family has words. `word` gives the word of each rank.
    pub(super) fn describe<'a>(&self, feature: usize, word: impl Fn(usize) -> &'a str) -> Option<String> {
        let [shape, first, second, third] =
            [48, 32, 16, 0].map(|shift| (self.codes[feature] >> shift) as Symbol);
        let (before, slot) = match self.family(feature) {
            Family::Context => (shape & 3, if shape & QUOTED == 0 { "<X>" } else { "“<X>”" }),
            Family::Hypernym => (0, "<X> is called:"),
            Family::Nearby => (0, "<X> near:"),
            Family::Topic => (0, "<X> on a page about:"),
            _ => return None,
        };
        let (mut text, symbols) = (String::new(), [first, second, third]);
        let (before, after) = symbols.split_at(before.into());
        before.iter().for_each(|&symbol| symbols::write(symbol, &word, &mut text));
        symbols::write_word(slot, &mut text);
        after.iter().for_each(|&symbol| symbols::write(symbol, &word, &mut text));
        Some(text)
    }

    pub(super) fn transfer(&mut self, transfer: &mut impl Transfer) -> Result<()> {
        self.rows.transfer("features", transfer)?;
        transfer.array("features.codes", &mut self.codes)?;
        transfer.array("features.frequencies", &mut self.frequencies)?;
        transfer.array("features.starts", &mut self.starts)
    }
}

/// Marks the context of a name in quotes.
const QUOTED: Symbol = 4;

/// The code of a context, of whose `symbols` so many stand `before` the name.
#[inline]
fn context(mention: &Mention, before: Symbol, symbols: [Symbol; 3]) -> u64 {
    let shape = before | if mention.is(Flag::Quoted) { QUOTED } else { 0 };
    symbols.iter().fold(shape.into(), |code, &symbol| code << 16 | u64::from(symbol))
}

/// The codes of the contexts of `mention`, the shortest first. In them all names are alike.
#[inline]
fn contexts(mention: &Mention) -> [u64; 7] {
    let [[l1, l2, l3], [r1, r2, r3]] =
        [mention.left, mention.right].map(|side| side.map(|symbol| symbol.min(NAME)));
    [
        context(mention, 1, [l1, NONE, NONE]),
        context(mention, 0, [r1, NONE, NONE]),
        context(mention, 1, [l1, r1, NONE]),
        context(mention, 2, [l2, l1, NONE]),
        context(mention, 0, [r1, r2, NONE]),
        context(mention, 3, [l3, l2, l1]),
        context(mention, 0, [r1, r2, r3]),
    ]
}

#[inline]
fn for_each_code(family: Family, Source { kind, spelling, mentions }: Source, mut visit: impl FnMut(u64)) {
    let mut visit_words = |of: fn(&Mention) -> &[Symbol]| {
        let symbols = mentions.iter().flat_map(of).filter(|&&symbol| symbol != NONE);
        symbols.for_each(|&symbol| visit(symbol.into()));
    };
    let words = || text::words(spelling.strip_prefix("The ").unwrap_or(spelling)).map(|word| word.text);
    // Words tell apart names of one word, which they are, and of several, which they head or qualify.
    let word_code =
        |word: &str| mix(u64::from(kind == Kind::Common), Key::in_sense(word, kind).with(Kind::Word).hash());
    match family {
        Family::Context => {
            // Those of a strong pattern say only that it is one, which its hypernym says better.
            for mention in mentions.iter().filter(|mention| !mention.is(Flag::Defined)) {
                contexts(mention).into_iter().for_each(&mut visit);
                let ([l1, l2, _], [r1, r2, _]) = (mention.left, mention.right);
                let with_names = [(2, [l2, l1, NONE]), (0, [r1, r2, NONE])].into_iter();
                let with_names =
                    with_names.filter(|(_, symbols)| symbols.iter().any(|&symbol| symbol > NAME));
                with_names.for_each(|(before, symbols)| visit(context(mention, before, symbols)));
            }
        }
        Family::Hypernym => visit_words(|mention| &mention.hypernyms),
        Family::Nearby => visit_words(|mention| &mention.nearby),
        Family::Topic => visit_words(|mention| &mention.topic),
        Family::List => {
            mentions.iter().filter(|mention| mention.list != 0).for_each(|mention| visit(mention.list.into()))
        }
        Family::Page => mentions.iter().for_each(|mention| visit(mention.place.document)),
        Family::FirstWord => {
            words().next().filter(|_| words().count() > 1).map(word_code).into_iter().for_each(visit)
        }
        Family::LastWord => words().last().map(word_code).into_iter().for_each(visit),
        Family::Ending => {
            let singular = spelling.strip_suffix('s').filter(|_| kind == Kind::Common).unwrap_or(spelling);
            let mut code = u64::from(kind == Kind::Common) | u64::from(words().count() > 1) << 1;
            for (index, letter) in singular.chars().rev().take(4).enumerate() {
                code = mix(code, letter.to_ascii_lowercase().into());
                (index > 0).then_some(code).into_iter().for_each(&mut visit);
            }
        }
        Family::Look => {
            let looks = [
                words().any(|word| Case::of(word) == Case::Upper),
                words().any(|word| Case::of(word) == Case::Lower),
                words().any(|word| Case::of(word) == Case::Title),
                spelling.contains(|c: char| c.is_ascii_digit()),
                spelling.contains(|c: char| c.is_ascii_punctuation()),
                spelling.starts_with("The "),
            ];
            let size = (kind as u64) << 3 | words().count().min(4) as u64;
            visit(looks.into_iter().fold(size, |code, look| code << 1 | u64::from(look)));
        }
    }
}

/// The features that several names share, by their codes.
pub(super) struct Dictionary {
    /// By family. Those of words are empty.
    numberings: Vec<Numbering>,
    codes: Vec<u64>,
    starts: Vec<u32>,
}

impl Dictionary {
    pub fn of(names: &[Source]) -> Self {
        let mut dictionary = Self { numberings: Vec::new(), codes: Vec::new(), starts: vec![0] };
        for family in Family::ALL {
            let codes: Vec<u64> = match family {
                _ if family.is_of_words() => (0..NAME.into()).collect(),
                Family::Context => commonest_contexts(names),
                _ => shared(family, names.par_iter().copied(), 2)
                    .into_iter()
                    .map(|code| code.1)
                    .take(MOST_IN_FAMILY)
                    .collect(),
            };
            dictionary.numberings.push(Numbering::of(if family.is_of_words() { &[] } else { &codes }));
            dictionary.codes.extend(codes);
            dictionary.starts.push(dictionary.codes.len() as u32);
        }
        dictionary
    }

    #[inline]
    fn number(&self, family: Family, code: u64) -> Option<u32> {
        let within =
            if family.is_of_words() { code as u32 } else { self.numberings[family as usize].get(code)? };
        Some(self.starts[family as usize] + within)
    }

    /// Some features of `mention` that can be put in words. [`u32::MAX`] stands for none.
    pub fn telling(&self, mention: &Mention) -> [u32; 4] {
        let [l1, r1, both, l2, r2, l3, r3] = contexts(mention);
        let numbering = &self.numberings[Family::Context as usize];
        [both, l2, r2, l3, r3].into_iter().for_each(|code| numbering.prefetch(code));
        let longest = |codes: &[u64]| codes.iter().find_map(|&code| self.number(Family::Context, code));
        let hypernym = Some(mention.hypernyms[0]).filter(|&noun| noun != NONE);
        let hypernym = hypernym.and_then(|noun| self.number(Family::Hypernym, noun.into()));
        [longest(&[l3, l2, l1]), longest(&[r3, r2, r1]), longest(&[l2, both]), hypernym]
            .map(|number| number.unwrap_or(u32::MAX))
    }
}

fn commonest_contexts(names: &[Source]) -> Vec<u64> {
    let shortened = |name: &Source| name.mentions.len().min(MENTIONS_OF_EACH);
    let step = names.iter().map(shortened).sum::<usize>().div_ceil(MENTIONS_TO_CHOOSE_FROM).max(1);
    // The first of a sample are mostly in strong patterns, so the last are taken.
    let chosen = names.par_iter().step_by(step);
    let chosen = chosen
        .map(|name| Source { mentions: &name.mentions[name.mentions.len() - shortened(name)..], ..*name });
    let mut contexts = shared(Family::Context, chosen, 3);
    contexts.par_sort_unstable_by(|one, other| other.cmp(one));
    contexts.into_iter().take(MOST_IN_FAMILY).map(|context| context.1).collect()
}

/// The codes that at `least` so many of `names` have, in order, each after the number of those.
fn shared<'a>(
    family: Family,
    names: impl ParallelIterator<Item = Source<'a>>,
    least: usize,
) -> Vec<(usize, u64)> {
    let distinct = |name| {
        let mut codes = Vec::new();
        for_each_code(family, name, |code| codes.push(code));
        codes.sort_unstable();
        codes.dedup();
        codes
    };
    let mut codes: Vec<u64> = names.flat_map_iter(distinct).collect();
    codes.par_sort_unstable();
    codes.chunk_by(u64::eq).filter(|same| same.len() >= least).map(|same| (same.len(), same[0])).collect()
}
