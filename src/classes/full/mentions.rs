//! Gathers a sample of each candidate's mentions, with what stands around them.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::{CheckedBitPattern, NoUninit};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::evidence::is_head;
use super::lists::{Names, wording};
use super::quotes::Place;
use super::sample::{self, Sampler, Samples};
use super::symbols::{self, EDGE, FIRST_WORD, NAME, NONE, RARE, Symbol};
use crate::Result;
use crate::index::Shard;
use crate::names::{Kind, Lexicon, Mark, Name, Reader, Role, Sentence, Word, word_key};
use crate::query::Request;
use crate::text::Case;

/// How far from a name its nearby words are looked for.
const NEARBY_REACH: usize = 40;
/// How far from its article the head of a noun phrase is looked for.
const HEAD_REACH: usize = 8;
/// In place of a candidate's number.
pub(super) const NOBODY: u32 = u32::MAX;

/// A candidate in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub(super) struct Mention {
    /// The candidate's number.
    pub name: u32,
    pub wording: u32,
    pub place: Place,
    /// The candidates before and after it in a list.
    pub neighbours: [u32; 2],
    /// The candidate before it in an address.
    pub inner: u32,
    /// The symbols on either side, nearest first.
    pub left: [Symbol; 3],
    pub right: [Symbol; 3],
    /// The nearest nouns, verbs and adjectives.
    pub nearby: [Symbol; 6],
    /// Those that its page uses most.
    pub topic: [Symbol; 3],
    /// What the sentence says that it is: "village", in "X is a small village".
    pub is_a: Symbol,
    pub spelling: Spelling,
    padding: u16,
}

/// How a name is written in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub(super) struct Spelling {
    pub first: Symbol,
    pub last: Symbol,
    pub ending: [u8; 4],
    pub is_quoted: bool,
    /// The sum of those of [`Self::LOOKS`] that hold, as bits.
    pub look: u8,
}

impl Spelling {
    pub const LOOKS: [&str; 6] = [
        "several words",
        "three words or more",
        "a word in capitals",
        "a small word",
        "a digit",
        "punctuation",
    ];

    pub fn has_several_words(&self) -> bool {
        self.look & 1 == 1
    }

    fn of(words: &[Word], is_quoted: bool, symbols: &[Symbol]) -> Self {
        let looks = [
            words.len() > 1,
            words.len() > 2,
            words.iter().any(|word| word.case == Case::Upper),
            words.iter().any(|word| !word.has_capital()),
            words.iter().any(|word| word.entry.role == Role::Number),
            words[1..].iter().any(|word| !word.gap.is(Mark::Space)),
        ];
        let last = &words[words.len() - 1];
        Self {
            first: symbols::of_word(&words[0], symbols),
            last: symbols::of_word(last, symbols),
            ending: last.entry.ending,
            is_quoted,
            look: looks.iter().rev().fold(0, |bits, &look| bits << 1 | u8::from(look)),
        }
    }
}

impl sample::Item for Mention {
    fn identity(&self) -> (u64, u32) {
        (self.name.into(), self.wording)
    }
}

/// Asks for a sample of the mentions of some names.
#[derive(Serialize, Deserialize)]
pub(super) struct GatherMentions {
    pub lexicon: Lexicon,
    /// The key of each candidate.
    pub names: Vec<u64>,
    /// The key of each word that has a symbol.
    pub words: Vec<u64>,
    /// The most mentions of one candidate.
    pub most: usize,
    pub seed: u64,
}

impl Request for GatherMentions {
    const NAME: &'static str = "mentions";
    type Answer = Samples<Mention>;

    fn answer(&self, shard: &Shard) -> Result<Self::Answer> {
        let reader = Reader::new(&shard.table);
        let known: FxHashMap<u64, Symbol> = self.words.iter().copied().zip(FIRST_WORD..).collect();
        let gatherer = Gatherer {
            request: self,
            numbers: self.names.iter().copied().zip(0..).collect(),
            symbols: reader
                .entries
                .iter()
                .map(|entry| known.get(&entry.key()).copied().unwrap_or(RARE))
                .collect(),
            reader: &reader,
            sampler: Sampler::new(self.names.len(), self.most),
        };
        reader.parts().for_each(|documents| gatherer.gather(documents));
        Ok(gatherer.sampler.finish())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        one.merge(other, self.most)
    }
}

struct Gatherer<'a> {
    request: &'a GatherMentions,
    reader: &'a Reader<'a>,
    /// Of the candidates, by key.
    numbers: FxHashMap<u64, u32>,
    /// By word.
    symbols: Vec<Symbol>,
    sampler: Sampler<Mention>,
}

/// A sentence in symbols, in which each proper name is one.
#[derive(Default)]
struct Line {
    symbols: Vec<Symbol>,
    /// For each word, the index of its symbol.
    places: Vec<usize>,
    /// For each word, its [`Gatherer::content`].
    content: Vec<Symbol>,
}

impl Gatherer<'_> {
    fn gather(&self, documents: Range<u32>) {
        let (mut sentence, mut names, mut line) = (Sentence::default(), Names::default(), Line::default());
        let (mut mentions, mut numbers, mut topic) = (Vec::new(), Vec::new(), Topic::default());
        for document in documents {
            self.reader.for_each_sentence(document, &mut sentence, |sentence| {
                line.symbols.clear();
                line.content.clear();
                line.content.extend(sentence.words.iter().map(|word| self.content(word)));
                line.content.iter().for_each(|&symbol| topic.add(symbol));
                names.read(&self.request.lexicon, sentence);
                numbers.clear();
                numbers.extend(
                    names.all.iter().map(|name| self.numbers.get(&name.key).copied().unwrap_or(NOBODY)),
                );
                for (index, &number) in numbers.iter().enumerate().filter(|(_, number)| **number != NOBODY) {
                    let wording = wording(sentence, &names.all[index], self.request.seed);
                    if !self.sampler.admits(number, wording) {
                        continue;
                    } else if line.symbols.is_empty() {
                        self.write(sentence, &names.all, &mut line);
                    }
                    let candidate = |other: Option<usize>| other.map_or(NOBODY, |other| numbers[other]);
                    let (neighbours, inner) =
                        (names.neighbours(index).map(candidate), candidate(names.inner(sentence, index)));
                    let mention = self.mention(sentence, &line, &names.all[index]);
                    mentions.push(Mention { name: number, wording, neighbours, inner, ..mention });
                }
            });
            let topic = topic.take();
            mentions.drain(..).for_each(|mention| self.sampler.add(Mention { topic, ..mention }));
        }
    }

    /// The symbol of a noun, verb or adjective that is no part of a proper name, and otherwise [`NONE`].
    #[inline]
    fn content(&self, word: &Word) -> Symbol {
        let symbol = self.symbols[word.id.index()];
        let is_content = matches!(word.entry.role, Role::Content | Role::Modifier) & !word.has_capital();
        std::hint::select_unpredictable(is_content & (symbol != RARE), symbol, NONE)
    }

    fn write(&self, sentence: &Sentence, names: &[Name], line: &mut Line) {
        line.places.clear();
        line.symbols.push(EDGE);
        let mut names = names.iter().filter(|_| self.request.lexicon.kind() == Kind::Proper).peekable();
        while let Some(word) = sentence.words.get(line.places.len()) {
            line.symbols.extend(symbols::of_gap(word.gap));
            let name = names.next_if(|name| name.words.start == line.places.len());
            let end = name.map_or(line.places.len() + 1, |name| name.words.end);
            line.places.resize(end, line.symbols.len());
            let symbol = symbols::of_word(&sentence.words[end - 1], &self.symbols);
            line.symbols.push(if name.is_some() { symbol | NAME } else { symbol });
        }
        line.symbols.extend(symbols::of_gap(sentence.gap(sentence.words.len())));
        line.symbols.push(EDGE);
    }

    /// What the sentence alone tells of `name`.
    fn mention(&self, sentence: &Sentence, line: &Line, name: &Name) -> Mention {
        let (Range { start, end }, words) = (name.words.clone(), &sentence.words);
        let is_content = |symbol: &Symbol| *symbol != NONE;
        let before = line.content[..start].iter().rev().take(NEARBY_REACH).copied().filter(is_content);
        let after = line.content[end..].iter().take(NEARBY_REACH).copied().filter(is_content);
        Mention {
            name: NOBODY,
            wording: 0,
            place: Place::of(self.reader.table, sentence, name),
            neighbours: [NOBODY; 2],
            inner: NOBODY,
            left: first_few(line.symbols[..line.places[start]].iter().rev().copied()),
            right: first_few(line.symbols[line.places[end - 1] + 1..].iter().copied()),
            nearby: first_few(before.take(4).chain(after)),
            topic: [NONE; 3],
            is_a: self.is_a(sentence, end).unwrap_or(NONE),
            spelling: Spelling::of(&words[start..end], name.is_quoted, &self.symbols),
            padding: 0,
        }
    }

    /// The head of the noun phrase that follows "is a" or ", a" at word `end`.
    fn is_a(&self, sentence: &Sentence, end: usize) -> Option<Symbol> {
        let end = super::lists::past_aside(sentence, end);
        let has_verb = [word_key("is"), word_key("was")].contains(&sentence.key(end));
        let article = end + usize::from(has_verb);
        if !(has_verb || sentence.gap(end).mark == Mark::Comma) || sentence.role(article)? != Role::Article {
            return None;
        }
        let is_noun = |&index: &usize| {
            sentence.role(index) == Some(Role::Content) && !sentence.words[index].has_capital()
        };
        let head =
            (article + 1..article + HEAD_REACH).filter(is_noun).find(|index| is_head(sentence, index + 1))?;
        Some(self.content(&sentence.words[head]))
    }
}

fn first_few<const N: usize>(mut symbols: impl Iterator<Item = Symbol>) -> [Symbol; N] {
    std::array::from_fn(|_| symbols.next().unwrap_or(NONE))
}

/// Counts the words of one page.
struct Topic {
    counts: Vec<u32>,
    /// The first `distinct` are the words, in the order in which they came.
    seen: Vec<Symbol>,
    distinct: usize,
}

impl Default for Topic {
    fn default() -> Self {
        Self { counts: vec![0; NAME.into()], seen: vec![NONE; NAME.into()], distinct: 0 }
    }
}

impl Topic {
    fn add(&mut self, symbol: Symbol) {
        let count = &mut self.counts[usize::from(symbol)];
        // Whether a word is new is as likely as not, so it is written down without a branch.
        self.seen[self.distinct] = symbol;
        self.distinct += usize::from((*count == 0) & (symbol != NONE));
        *count = count.wrapping_add(1);
    }

    /// The most used words since the last call; among equals, the earliest.
    fn take(&mut self) -> [Symbol; 3] {
        let mut best = [(Reverse(0), usize::MAX, NONE); 4];
        for (order, &symbol) in self.seen[..std::mem::take(&mut self.distinct)].iter().enumerate() {
            best[3] = (Reverse(std::mem::take(&mut self.counts[usize::from(symbol)])), order, symbol);
            if best[3] < best[2] {
                best.sort_unstable();
            }
        }
        first_few(best.iter().map(|word| word.2))
    }
}
