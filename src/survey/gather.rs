//! Reads the corpus for a sample of each name's mentions.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::mentions::{Flag, Mention, NOBODY, boost};
use super::quotes::Place;
use super::sample::{Sampler, Samples};
use super::symbols::{self, EDGE, NAME, NONE, Symbol, Symbols};
use super::topic::Topic;
use crate::Result;
use crate::index::{DocumentId, DocumentIds, Member};
use crate::names::{
    Key, Kind, Lexeme, Lexicon, Mark, Name, Names, Reader, Role, Sentence, Shape, for_each_cue, is_opening,
    mix, past_aside,
};
use crate::query::Request;
use crate::text::Case;

/// How far from a name its nearby words are looked for.
const NEARBY_REACH: usize = 20;
/// Two mentions of a name are copies if so many words on either side are the same.
const COPY_REACH: usize = 4;
/// The most mentions that are kept of one name.
const LARGEST_SAMPLE: usize = 256;
/// So many lines in a row make a list.
const SHORTEST_COLUMN: usize = 3;
/// A longer name has no short forms.
const MOST_WORDS_TO_SHORTEN: usize = 5;

/// Which names are sampled, and how much.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Quotas {
    /// A sample has so many times the square root of its name's occurrences.
    pub scale: f32,
    /// A name with fewer occurrences has none.
    pub least: u32,
}

impl Quotas {
    /// For a name with so many `occurrences`.
    #[inline]
    pub fn of(self, occurrences: u32) -> usize {
        let quota = ((self.scale * (occurrences as f32).sqrt()) as usize).min(LARGEST_SAMPLE);
        if occurrences < self.least { 0 } else { quota }
    }
}

/// Asks for a sample of the mentions of the names in a lexicon.
#[derive(Serialize, Deserialize)]
pub(super) struct GatherMentions {
    pub lexicon: Lexicon,
    /// The key of each word that has a symbol.
    pub words: Vec<Key>,
    pub quotas: Quotas,
    pub seed: u64,
}

impl GatherMentions {
    pub fn quota(&self, slot: u64) -> usize {
        self.quotas.of(self.lexicon.slots[slot as usize].all)
    }
}

impl Request for GatherMentions {
    const NAME: &'static str = "mentions";
    const IS_LARGE: bool = true;
    type Part<'a> = Member<'a>;
    type Answer = Samples<Mention>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let (reader, quota) = (Reader::of_all(shard.shard()), |slot| self.quota(slot));
        let known = Symbols::of(&self.words);
        let noun =
            |lexeme: &Lexeme| known.find(lexeme.stem_key()).or(known.find(lexeme.key())).unwrap_or(NONE);
        let gatherer = Gatherer {
            request: self,
            symbols: known.by_word(&reader),
            nouns: reader.lexemes().par_iter().map(noun).collect(),
            reader: &reader,
            sampler: Sampler::new(self.lexicon.slots.len(), &quota),
        };
        reader.parts().for_each(|documents| gatherer.gather(documents));
        Ok(gatherer.sampler.finish())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        one.merge(other, &|slot| self.quota(slot))
    }
}

struct Gatherer<'a> {
    request: &'a GatherMentions,
    reader: &'a Reader<'a>,
    /// By word.
    symbols: Vec<Symbol>,
    /// The same, with a plural as its singular.
    nouns: Vec<Symbol>,
    sampler: Sampler<'a, Mention>,
}

/// What is known of the page that is being read.
#[derive(Default)]
struct Page {
    document: DocumentId,
    mentions: Vec<Mention>,
    topic: Topic,
    /// For each start and end of a proper name, the last name that had it.
    long_forms: FxHashMap<Key, u32>,
    /// The names that have been whole lines since the last other line, each with its place among `mentions`.
    column: Vec<(u32, Option<usize>)>,
    /// A hash of the last sentence, if it was short.
    last_line: u64,
}

/// The sentence that is being read.
#[derive(Default)]
struct Line {
    names: Names,
    /// Of its heads, and then of its modifiers.
    slots: Vec<u32>,
    /// It in symbols, in which each proper name is one. It is written when it is first needed.
    symbols: Vec<Symbol>,
    /// For each word, the index of its symbol.
    places: Vec<usize>,
    /// For each word, its symbol if it is a noun, a verb or an adjective, and otherwise [`NONE`].
    content: Vec<Symbol>,
}

impl Gatherer<'_> {
    fn gather(&self, documents: DocumentIds) {
        let (mut sentence, mut line, mut page) = (Sentence::default(), Line::default(), Page::default());
        for document in documents {
            (page.document, page.last_line) = (document, 0);
            self.reader.for_each_sentence(document, &mut sentence, |sentence| {
                self.read(sentence, &mut line, &mut page)
            });
            page.end_column();
            page.long_forms = FxHashMap::default();
            let topic = page.topic.take();
            page.mentions.drain(..).for_each(|mention| self.sampler.add(Mention { topic, ..mention }));
        }
    }

    fn slot(&self, name: &Name) -> u32 {
        let GatherMentions { lexicon, quotas, .. } = self.request;
        lexicon
            .slot(name.key)
            .filter(|&slot| lexicon.slots[slot as usize].all >= quotas.least)
            .unwrap_or(NOBODY)
    }

    fn read(&self, sentence: &Sentence, line: &mut Line, page: &mut Page) {
        line.names.read(&self.request.lexicon, sentence);
        line.names
            .heads()
            .iter()
            .chain(line.names.modifiers())
            .for_each(|name| self.request.lexicon.prefetch(name.key));
        line.symbols.clear();
        line.content.clear();
        line.content.extend(sentence.words.iter().map(|word| {
            let is_content = matches!(word.lexeme.role, Role::Content | Role::Modifier);
            std::hint::select_unpredictable(is_content, self.nouns[word.id.index()], NONE)
        }));
        line.content.iter().for_each(|&symbol| page.topic.add(symbol));
        line.slots.clear();
        line.slots
            .extend(line.names.heads().iter().chain(line.names.modifiers()).map(|name| self.slot(name)));
        line.slots.iter().for_each(|&slot| self.sampler.prefetch(slot));

        let is_line = line.names.heads().first().is_some_and(|name| is_whole_line(sentence, name));
        if !is_line {
            page.end_column();
        }
        let heads = line.names.heads().len();
        for index in 0..heads {
            let (slot, count) = (line.slots[index], page.mentions.len());
            if slot != NOBODY {
                let name = line.names.heads()[index].clone();
                let mut mention = self.relations(sentence, line, index, page);
                mention.flags |= Flag::Line.when(is_line && index == 0);
                self.offer(mention, sentence, &name, line, page);
                page.remember_long_form(sentence, &name, slot);
            }
            if is_line && index == 0 {
                page.column.push((slot, (page.mentions.len() > count).then_some(count)));
            }
        }
        for index in 0..line.names.modifiers().len() {
            let name = line.names.modifiers()[index].clone();
            let mention =
                Mention { flags: Flag::Modifier.when(true), ..unrelated(line.slots[heads + index]) };
            if mention.name != NOBODY {
                self.offer(mention, sentence, &name, line, page);
            }
        }
        page.last_line =
            if sentence.words.len() <= COPY_REACH { sentence.wording(0..COPY_REACH, 0) } else { 0 };
    }

    /// What head `index` has to do with other names and nouns.
    fn relations(
        &self,
        sentence: &Sentence,
        Line { names, slots, .. }: &Line,
        index: usize,
        page: &Page,
    ) -> Mention {
        let (name, series, mut mention) =
            (&names.heads()[index], names.series(index), unrelated(slots[index]));
        let (mut hypernyms, mut is_defined) = (mention.hypernyms.iter_mut(), false);
        for_each_cue(sentence, names, index, |shape, noun| {
            if shape.is_strong() || matches!(shape, Shape::IsAKindOf | Shape::SuchAsLater | Shape::Called) {
                is_defined |= shape.is_strong();
                hypernyms
                    .next()
                    .into_iter()
                    .for_each(|free| *free = self.nouns[sentence.words[noun].id.index()]);
            }
        });
        mention.flags = Flag::Defined.when(is_defined) | Flag::Listed.when(series.is_list);
        if series.is_list {
            let ends = [series.names.start, series.names.end - 1].map(|end| names.heads()[end].key.hash());
            mention.list = mix(mix(series.names.len() as u64, ends[0]), ends[1]) as u32;
            mention.neighbours =
                names.neighbours(index).map(|other| other.map_or(NOBODY, |other| slots[other]));
        }
        let is_proper = name.key.kind() != Kind::Common;
        let related = (is_renamed(sentence, names, index).then(|| (Flag::Renamed, slots[index - 1])))
            .or_else(|| {
                is_proper.then(|| page.long_forms.get(&name.key).map(|&long| (Flag::Shortened, long)))?
            })
            .or_else(|| {
                is_proper.then(|| names.inner(sentence, index).map(|inner| (Flag::Outer, slots[inner])))?
            });
        if let Some((flag, other)) = related {
            (mention.flags, mention.related) = (mention.flags | flag.when(true), other);
        }
        mention
    }

    /// Completes `mention` and adds it to the page's, if it could be in the sample.
    fn offer(&self, mention: Mention, sentence: &Sentence, name: &Name, line: &mut Line, page: &mut Page) {
        let Range { start, end } = name.words;
        // In a menu or a table, the line above is all the context that there is.
        let seed = self.request.seed ^ if mention.is(Flag::Line) { page.last_line } else { 0 };
        let before = sentence.wording(start.saturating_sub(COPY_REACH)..start, seed);
        let wording = sentence.wording(end..end + COPY_REACH, mix(before, name.key.hash())) as u32;
        let priority = wording / boost(mention.flags);
        if !self.sampler.admits(mention.name, priority) {
            return;
        } else if line.symbols.is_empty() {
            self.write(sentence, line);
        }
        let is_content = |symbol: &Symbol| *symbol != NONE;
        let before = line.content[..start].iter().rev().take(NEARBY_REACH).copied().filter(is_content);
        let after = line.content[end..].iter().take(NEARBY_REACH).copied().filter(is_content);
        let follows = |words: &[&str]| sentence.is_any(name.phrase_start.wrapping_sub(1), words);
        let flags = Flag::Quoted.when(name.is_quoted)
            | Flag::Opening.when(is_opening(sentence, start))
            | Flag::Plural.when(sentence.words[end - 1].lexeme.is_plural)
            | Flag::AfterThe.when(follows(&["the"]))
            | Flag::AfterA.when(follows(&["a", "an"]));
        let spelling = sentence.words[start..end].iter().enumerate().fold(0, |hash, (index, word)| {
            let mark = if index > 0 { word.gap.mark as u64 } else { 0 };
            mix(
                hash,
                word.lexeme.key() ^ (mark << 3 | (word.case as u64) << 1 | u64::from(word.lexeme.is_ascii)),
            )
        });
        page.mentions.push(Mention {
            priority,
            place: Place::of(self.reader.shard, page.document, sentence, &name.words),
            left: first_few(line.symbols[..line.places[start]].iter().rev().copied()),
            right: first_few(line.symbols[line.places[end - 1] + 1..].iter().copied()),
            nearby: first_few(before.take(3).chain(after)),
            spelling: spelling as u16,
            flags: mention.flags | flags,
            ..mention
        });
    }

    fn write(&self, sentence: &Sentence, Line { names, symbols, places, .. }: &mut Line) {
        places.clear();
        symbols.push(EDGE);
        let mut names = names.heads().iter().filter(|name| name.key.kind() != Kind::Common).peekable();
        while let Some(word) = sentence.words.get(places.len()) {
            symbols.extend(symbols::of_gap(word.gap));
            let name = names.next_if(|name| name.words.start == places.len());
            let end = name.map_or(places.len() + 1, |name| name.words.end);
            places.resize(end, symbols.len());
            let symbol = symbols::of_word(&sentence.words[end - 1], &self.symbols);
            symbols.push(if name.is_some() { symbol | NAME } else { symbol });
        }
        symbols.extend(symbols::of_gap(sentence.gap(sentence.words.len())));
        symbols.push(EDGE);
    }
}

impl Page {
    /// Makes a list of the lines in `column`, if they are enough.
    fn end_column(&mut self) {
        if self.column.len() >= SHORTEST_COLUMN {
            let list = self.column.iter().fold(0, |hash, line| mix(hash, line.0.into())) as u32;
            let slot = |index: usize| self.column.get(index).map_or(NOBODY, |line| line.0);
            for (index, &(_, at)) in self.column.iter().enumerate() {
                if let Some(mention) = at.map(|at| &mut self.mentions[at]) {
                    (mention.list, mention.neighbours) =
                        (list, [slot(index.wrapping_sub(1)), slot(index + 1)]);
                }
            }
        }
        self.column.clear();
    }

    fn remember_long_form(&mut self, sentence: &Sentence, name: &Name, slot: u32) {
        let words = &sentence.words[name.words.clone()];
        if name.key.kind() != Kind::Common && words.len() <= MOST_WORDS_TO_SHORTEN {
            let splits = (1..words.len()).filter(|&split| words[split].gap.is(Mark::Space));
            let parts = splits.flat_map(|split| [&words[..split], &words[split..]]);
            let keys = parts.map(|part| Key::of_words(part, Kind::Proper));
            self.long_forms.extend(keys.filter(|&key| key != name.key).map(|key| (key, slot)));
        }
    }
}

fn unrelated(name: u32) -> Mention {
    Mention { name, neighbours: [NOBODY; 2], related: NOBODY, ..Mention::zeroed() }
}

/// Whether `sentence` has nothing but `name`, with perhaps a number before it and a remark after it.
pub(crate) fn is_whole_line(sentence: &Sentence, name: &Name) -> bool {
    let end = past_aside(sentence, name.words.end);
    let has_prefix = matches!(sentence.role(0), Some(Role::Number | Role::Article));
    let has_remark = matches!(sentence.gap(end).mark, Mark::Dash | Mark::Colon);
    name.words.start <= usize::from(has_prefix) && (end == sentence.words.len() || has_remark)
}

/// Whether head `index` is given as another name for the one before it: "X (ABC)", "X, also known as Y".
fn is_renamed(sentence: &Sentence, names: &Names, index: usize) -> bool {
    let Some(before) = index.checked_sub(1).map(|before| names.heads()[before].words.end) else {
        return false;
    };
    let Name { words, phrase_start, .. } = &names.heads()[index];
    let start = words.start - usize::from(sentence.is_any(words.start.wrapping_sub(1), &["the"]));
    let is_acronym = || {
        sentence.words[words.clone()].iter().all(|word| word.case == Case::Upper || word.lexeme.length() == 1)
    };
    let is_set_off = || {
        let gap = sentence.gap(before);
        (gap.opens_bracket || gap.mark == Mark::Comma) && !sentence.gap(words.end).is(Mark::Space)
    };
    match start.saturating_sub(before) {
        0 => sentence.gap(before).opens_bracket && sentence.gap(words.end).closes_bracket && is_acronym(),
        3 => {
            sentence.is_any(before, &["also", "better", "otherwise"])
                && sentence.is_any(before + 1, &["known"])
                && *phrase_start == words.start
                && is_set_off()
        }
        _ => false,
    }
}

fn first_few<const N: usize>(mut symbols: impl Iterator<Item = Symbol>) -> [Symbol; N] {
    std::array::from_fn(|_| symbols.next().unwrap_or(NONE))
}
