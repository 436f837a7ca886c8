//! Gathers a sample of each candidate's mentions, with what stands around them.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::evidence::is_head;
use super::lists::{Names, wording};
use super::quotes::Place;
use super::sample;
use super::symbols::{self, EDGE, FIRST_WORD, NAME, NONE, RARE, Symbol};
use crate::Result;
use crate::index::Shard;
use crate::names::{Kind, Lexicon, Mark, Name, Reader, Role, Sentence, Word, word_key};
use crate::query::Request;
use crate::text::Case;

/// How far from a name its nearby words are looked for.
const NEARBY_REACH: usize = 8;
/// In place of a candidate's number.
pub(super) const NOBODY: u32 = u32::MAX;

/// A candidate in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Mention {
    /// The candidate's number.
    pub name: u32,
    pub wording: u32,
    pub place: Place,
    /// The candidates before and after it in a list.
    pub neighbours: [u32; 2],
    /// The symbols on either side, nearest first.
    pub left: [Symbol; 3],
    pub right: [Symbol; 3],
    /// Nouns, verbs and adjectives within a few words.
    pub nearby: [Symbol; 6],
    /// Those that its page uses most.
    pub topic: [Symbol; 3],
    /// What the sentence says that it is: "village", in "X is a small village".
    pub is_a: Symbol,
    pub spelling: Spelling,
}

/// How a name is written in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// Sorted.
    type Answer = Vec<Mention>;

    fn answer(&self, shard: &Shard) -> Result<Vec<Mention>> {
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
        };
        let parts = reader.parts().map(|documents| sample::of(gatherer.gather(documents), self.most));
        Ok(parts.reduce(Vec::new, |one, other| self.merge(one, other)))
    }

    fn merge(&self, one: Vec<Mention>, other: Vec<Mention>) -> Vec<Mention> {
        sample::merge(one, other, self.most)
    }
}

struct Gatherer<'a> {
    request: &'a GatherMentions,
    reader: &'a Reader<'a>,
    /// Of the candidates, by key.
    numbers: FxHashMap<u64, u32>,
    /// By word.
    symbols: Vec<Symbol>,
}

/// A sentence in symbols, in which each proper name is one.
#[derive(Default)]
struct Line {
    symbols: Vec<Symbol>,
    /// For each word, the index of its symbol.
    places: Vec<usize>,
}

impl Gatherer<'_> {
    fn gather(&self, documents: Range<u32>) -> Vec<Mention> {
        let (mut sentence, mut names, mut line) = (Sentence::default(), Names::default(), Line::default());
        let (mut mentions, mut numbers, mut topic) = (Vec::new(), Vec::new(), Topic::default());
        for document in documents {
            let first = mentions.len();
            self.reader.for_each_sentence(document, &mut sentence, |sentence| {
                sentence
                    .words
                    .iter()
                    .filter_map(|word| self.content(word))
                    .for_each(|symbol| topic.add(symbol));
                names.read(&self.request.lexicon, sentence);
                numbers.clear();
                numbers.extend(
                    names.all.iter().map(|name| self.numbers.get(&name.key).copied().unwrap_or(NOBODY)),
                );
                if numbers.iter().any(|&number| number != NOBODY) {
                    self.write(sentence, &names.all, &mut line);
                }
                for (index, name) in
                    names.all.iter().enumerate().filter(|(index, _)| numbers[*index] != NOBODY)
                {
                    let neighbours =
                        names.neighbours(index).map(|other| other.map_or(NOBODY, |other| numbers[other]));
                    mentions.push(self.mention(sentence, &line, name, numbers[index], neighbours));
                }
            });
            let topic = topic.take();
            mentions[first..].iter_mut().for_each(|mention| mention.topic = topic);
        }
        mentions
    }

    /// The symbol of a noun, verb or adjective that is no part of a proper name.
    fn content(&self, word: &Word) -> Option<Symbol> {
        let is_content = matches!(word.entry.role, Role::Content | Role::Modifier) && !word.has_capital();
        is_content.then(|| self.symbols[word.id.index()]).filter(|&symbol| symbol != RARE)
    }

    fn write(&self, sentence: &Sentence, names: &[Name], line: &mut Line) {
        line.symbols.clear();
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

    fn mention(
        &self,
        sentence: &Sentence,
        line: &Line,
        name: &Name,
        number: u32,
        neighbours: [u32; 2],
    ) -> Mention {
        let (Range { start, end }, words) = (name.words.clone(), &sentence.words);
        let before = words[..start].iter().rev().take(NEARBY_REACH).filter_map(|word| self.content(word));
        let after = words[end..].iter().take(NEARBY_REACH).filter_map(|word| self.content(word));
        Mention {
            name: number,
            wording: wording(sentence, name, self.request.seed),
            place: Place::of(self.reader.table, sentence, name),
            neighbours,
            left: first_few(line.symbols[..line.places[start]].iter().rev().copied()),
            right: first_few(line.symbols[line.places[end - 1] + 1..].iter().copied()),
            nearby: first_few(before.take(3).chain(after.take(3))),
            topic: [NONE; 3],
            is_a: self.is_a(sentence, end).unwrap_or(NONE),
            spelling: Spelling::of(&words[start..end], name.is_quoted, &self.symbols),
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
        let head = (article + 1..article + NEARBY_REACH)
            .filter(is_noun)
            .find(|index| is_head(sentence, index + 1))?;
        self.content(&sentence.words[head])
    }
}

fn first_few<const N: usize>(mut symbols: impl Iterator<Item = Symbol>) -> [Symbol; N] {
    std::array::from_fn(|_| symbols.next().unwrap_or(NONE))
}

/// Counts the words of one page.
struct Topic {
    counts: Vec<u32>,
    seen: Vec<Symbol>,
}

impl Default for Topic {
    fn default() -> Self {
        Self { counts: vec![0; NAME.into()], seen: Vec::new() }
    }
}

impl Topic {
    fn add(&mut self, symbol: Symbol) {
        let count = &mut self.counts[usize::from(symbol)];
        if *count == 0 {
            self.seen.push(symbol);
        }
        *count += 1;
    }

    /// The most used words since the last call; among equals, the earliest.
    fn take(&mut self) -> [Symbol; 3] {
        let mut best = [(Reverse(0), usize::MAX, NONE); 4];
        for (order, symbol) in self.seen.drain(..).enumerate() {
            best[3] = (Reverse(std::mem::take(&mut self.counts[usize::from(symbol)])), order, symbol);
            if best[3] < best[2] {
                best.sort_unstable();
            }
        }
        first_few(best.iter().map(|word| word.2))
    }
}
