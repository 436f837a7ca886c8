//! Reads the corpus around the words of a class's labels: for the names that generic patterns tie to them, the names
//! near them, and the pages that have them.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::labels::{Labels, Term};
use crate::Result;
use crate::index::{DocumentId, Member, Shard, WordId};
use crate::names::{Key, Kind, Lexicon, Mark, Name, Names, Reader, Role, Sentence, Shape, for_each_cue, mix};
use crate::query::{Corpus, Engine, Request, merge_sorted};
use crate::survey::sample::{self, Item};
use crate::survey::{Place, is_whole_line};
use crate::text::Case;

/// Of a commoner term, a sample of about so many hits is read: for sightings, and for the names near it.
const MOST_HITS: u64 = 3_000_000;
const MOST_HITS_FOR_NEAR: u64 = 60_000;
/// So many sightings are kept of one name, and as many of its mentions near a term.
const MOST_OF_A_NAME: usize = 2048;
/// So many of a term's pages are kept, those with the smallest hashes.
pub(super) const MOST_PAGES: usize = 1_000_000;
/// So many words are read on either side of a head.
const REACH: u32 = 48;
/// A name is near a term within so many words.
const NEAR: usize = 10;
/// So many words open a page.
const LEAD: u32 = 30;
/// So many lines are read under a heading, which has no more than [`NEAR`] words.
const LINES_UNDER_HEADING: usize = 100;

/// How much of a label a sighting has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Fit {
    /// The first label, word for word.
    First,
    /// Another, word for word.
    Other,
    /// Its head, with its qualifiers elsewhere in the sentence.
    Scattered,
    /// Its head alone.
    Head,
    /// Its head with another qualifier: "Egyptian god" for "Greek god".
    Rival,
}

/// A generic pattern with a label in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Cue {
    pub fit: Fit,
    pub shape: Shape,
    pub label: u16,
    pub is_plural: bool,
}

/// A name in a generic pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Sighting {
    /// Its slot in the lexicon.
    pub slot: u32,
    /// A hash that its copies share, even if they differ on the side of the name that is away from the label.
    wording: u32,
    pub cue: Cue,
    pub place: Place,
}

impl Item for Sighting {
    fn identity(&self) -> (u64, u32) {
        (self.slot.into(), self.wording)
    }
}

/// A name's slot, and a hash of the words around a term that it is near.
impl Item for (u32, u32) {
    fn identity(&self) -> (u64, u32) {
        (self.0.into(), self.1)
    }
}

/// What is found around one term.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Surroundings {
    /// Sorted.
    pub sightings: Vec<Sighting>,
    pub near: Vec<(u32, u32)>,
    /// How many hits those are from.
    pub hits: u64,
    /// The hashes of its pages, sorted, each with whether it opens with the term.
    pub pages: Vec<(u64, bool)>,
}

impl Surroundings {
    fn merge(self, other: Self) -> Self {
        let mut pages = merge_sorted(self.pages, other.pages, |one, other| one.0.cmp(&other.0), |_, _| {});
        pages.truncate(MOST_PAGES);
        Self {
            sightings: sample::merge(self.sightings, other.sightings, &|_| MOST_OF_A_NAME),
            near: sample::merge(self.near, other.near, &|_| MOST_OF_A_NAME),
            hits: self.hits + other.hits,
            pages,
        }
    }
}

/// For each term of `labels`: what is around it, and the share of its hits that the names near it are from.
pub(super) fn find(
    corpus: &Corpus,
    lexicon: &Lexicon,
    labels: &Labels,
    seed: u64,
) -> Result<Vec<(Surroundings, f32)>> {
    let corpus = corpus.clone().with_engine(Engine::Table);
    let occurrences =
        |term: &Term| Ok(corpus.count(&term.forms)?.iter().map(|count| count.occurrences).sum());
    let occurrences: Vec<u64> = labels.terms.iter().map(occurrences).collect::<Result<_>>()?;
    let request = FindSightings { lexicon: lexicon.clone(), labels: labels.clone(), occurrences, seed };
    let shares = request
        .occurrences
        .iter()
        .map(|&occurrences| (MOST_HITS_FOR_NEAR as f32 / occurrences as f32).min(1.0));
    let found = corpus.ask(&request)?.into_iter().chain(std::iter::repeat_with(Surroundings::default));
    Ok(found.zip(shares).collect())
}

#[derive(Serialize, Deserialize)]
pub(super) struct FindSightings {
    lexicon: Lexicon,
    labels: Labels,
    /// By term.
    occurrences: Vec<u64>,
    seed: u64,
}

impl Request for FindSightings {
    const NAME: &'static str = "sightings";
    type Part<'a> = Member<'a>;
    /// By term.
    type Answer = Vec<Surroundings>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let words_of = |term: &Term| term.forms.iter().map(|form| shard.vocabulary.id(form)).collect();
        let words: Vec<Vec<WordId>> = self.labels.terms.iter().map(words_of).collect();
        let hits: u64 = words.iter().flatten().map(|&word| shard.share_of(&shard.find(&[word]))).sum();
        let scan = Scan { request: self, shard, reader: Reader::new(&shard, 2 * NEAR as u64 * hits), words };
        Ok((0..self.labels.terms.len()).into_par_iter().map(|term| scan.around(term)).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        one.into_iter().zip(other).map(|(one, other)| one.merge(other)).collect()
    }
}

/// The request in one shard.
struct Scan<'a> {
    request: &'a FindSightings,
    shard: Member<'a>,
    reader: Reader<'a>,
    /// By term.
    words: Vec<Vec<WordId>>,
}

impl Scan<'_> {
    fn around(&self, term: usize) -> Surroundings {
        let shard = self.shard;
        let parts =
            self.words[term].par_iter().flat_map(|&word| shard.positions_in_parts(&shard.find(&[word])));
        parts.map(|hits| self.around_hits(term, hits)).reduce(Surroundings::default, Surroundings::merge)
    }

    fn around_hits(&self, term: usize, hits: impl Iterator<Item = u32>) -> Surroundings {
        let (FindSightings { lexicon, labels, occurrences, seed }, Shard { stream, documents, .. }) =
            (self.request, self.reader.shard);
        let Term { has_capital, is_head, .. } = &labels.terms[term];
        let (mut found, mut sentence, mut names) =
            (Surroundings::default(), Sentence::default(), Names::default());
        for hit in hits.filter(|&hit| !has_capital || stream.token(hit).case() != Case::Lower) {
            let document = documents.at(hit);
            found.pages.push((documents.hash(document), hit - documents.range(document).start < LEAD));
            let lot = documents.position_hash(hit, *seed) % occurrences[term].max(1);
            if lot >= if *is_head { MOST_HITS } else { MOST_HITS_FOR_NEAR } {
                continue;
            }
            let words = stream.sentence(hit..hit + 1, if *is_head { REACH } else { NEAR as u32 + 4 });
            let at = (hit - words.start) as usize;
            self.reader.read(words, &mut sentence);
            names.read(lexicon, &sentence);
            if lot < MOST_HITS_FOR_NEAR {
                let is_near = |name: &&Name| {
                    name.words.end + NEAR > at && name.words.start <= at + NEAR && !name.words.contains(&at)
                };
                let near = names.heads().iter().chain(names.modifiers()).filter(is_near);
                let wording = sentence.wording(at.saturating_sub(4)..at + 5, *seed) as u32;
                found.near.extend(near.filter_map(|name| Some((lexicon.slot(name.key)?, wording))));
                found.hits += 1;
            }
            if *is_head {
                let scene = Scene { scan: self, document, sentence: &sentence, names: &names, head: at };
                scene.sight(scene.cue(term), &mut found.sightings);
            }
        }
        found.pages.sort_unstable_by_key(|&(hash, is_lead)| (hash, !is_lead));
        found.pages.dedup_by_key(|page| page.0);
        Surroundings {
            sightings: sample::of(found.sightings, &|_| MOST_OF_A_NAME),
            near: sample::of(found.near, &|_| MOST_OF_A_NAME),
            ..found
        }
    }
}

/// The head of a label in its sentence.
struct Scene<'a> {
    scan: &'a Scan<'a>,
    document: DocumentId,
    sentence: &'a Sentence,
    names: &'a Names,
    head: usize,
}

impl Scene<'_> {
    /// The label with the head `term` that fits best. Its shape is yet to be set.
    fn cue(&self, term: usize) -> Cue {
        let Labels { terms, phrases } = &self.scan.request.labels;
        let has = |&term: &usize| {
            let counts = |word: &&crate::names::Word| !terms[term].has_capital || word.has_capital();
            self.sentence.words.iter().filter(counts).any(|word| self.scan.words[term].contains(&word.id))
        };
        let fits =
            (0..).zip(phrases).filter(|(_, phrase)| phrase.head == term).map(|(label, phrase)| match () {
                _ if phrase.is_at(self.sentence, self.head) => {
                    (if label == 0 { Fit::First } else { Fit::Other }, label)
                }
                _ if !phrase.qualifiers.is_empty() && phrase.qualifiers.iter().all(has) => {
                    (Fit::Scattered, label)
                }
                _ if self.is_qualified() => (Fit::Rival, label),
                _ => (Fit::Head, label),
            });
        let (fit, label) = fits.min().unwrap_or((Fit::Head, 0));
        Cue {
            fit,
            label,
            shape: Shape::IsA,
            is_plural: self.sentence.words[self.head].id != self.scan.words[term][0],
        }
    }

    /// Whether a word that narrows the head stands before it, or a name after "of" or "in".
    fn is_qualified(&self) -> bool {
        let (sentence, head) = (self.sentence, self.head);
        let has_capital = |index: usize| sentence.words.get(index).is_some_and(|word| word.has_capital());
        sentence.gap(head).is(Mark::Space) && sentence.role(head.wrapping_sub(1)) == Some(Role::Content)
            || sentence.is_any(head + 1, &["of", "in"]) && has_capital(head + 2)
    }

    fn sight(&self, cue: Cue, found: &mut Vec<Sighting>) {
        let (sentence, head) = (self.sentence, self.head);
        // With a capital of its own, the label is part of a name: "Kansas City, Missouri" names no city Missouri.
        let is_noun = !sentence.words[head].has_capital() || head == 0;
        // In "heads of state such as", what stands between the noun and its examples is the label's own.
        let phrase = &self.scan.request.labels.phrases[usize::from(cue.label)];
        let owns_detour = cue.fit < Fit::Scattered && phrase.has_complement();
        for (index, name) in self.names.heads().iter().enumerate() {
            if name.words.contains(&head) {
                self.sight_within(name, cue, found);
                continue;
            }
            for_each_cue(sentence, self.names, index, |shape, noun| {
                let shape = if owns_detour && shape == Shape::SuchAsLater { Shape::SuchAs } else { shape };
                let may_have_capital = shape.is_strong() && (cue.is_plural || head > name.words.start);
                if noun == head && (is_noun || may_have_capital || shape == Shape::Colon) {
                    found.extend(self.sighting(name.key, &name.words, Cue { shape, ..cue }));
                }
            });
        }
        for name in self.names.modifiers().iter().filter(|name| name.words.end == head) {
            found.extend(self.sighting(name.key, &name.words, Cue { shape: Shape::After, ..cue }));
        }
        if cue.is_plural && sentence.words.len() <= NEAR && !sentence.is_continued {
            self.sight_lines(Cue { shape: Shape::Heading, ..cue }, found);
        }
    }

    /// The name that the head starts or ends, and the rest of that name: "Lake Victoria" and "Victoria".
    fn sight_within(&self, name: &Name, cue: Cue, found: &mut Vec<Sighting>) {
        let (Range { start, end }, sentence) = (name.words.clone(), self.sentence);
        let has_link = sentence.role(self.head + 1) == Some(Role::Preposition);
        let rest = match name.key.kind() {
            _ if end - start < 2 => return,
            _ if self.head + 1 == end => start..end - 1,
            Kind::Common => return,
            _ if self.head == start || has_link => (self.head + 1 + usize::from(has_link)).min(end - 1)..end,
            _ => return,
        };
        found.extend(self.sighting(name.key, &name.words, Cue { shape: Shape::Within, ..cue }));
        let words = &sentence.words[rest.clone()];
        let kind = if words[words.len() - 1].stands_out() { Kind::Proper } else { Kind::Common };
        let shape = if name.key.kind() == Kind::Common { Shape::After } else { Shape::Titled };
        found.extend(self.sighting(Key::of_words(words, kind), &rest, Cue { shape, ..cue }));
    }

    /// The names that stand alone on the lines after this one, if they are several.
    fn sight_lines(&self, cue: Cue, found: &mut Vec<Sighting>) {
        let (mut line, mut names, mut under) = (Sentence::default(), Names::default(), Vec::new());
        let end = self.scan.reader.shard.documents.range(self.document).end;
        let mut start = self.sentence.start + self.sentence.words.len() as u32 + 1;
        while start < end && under.len() < LINES_UNDER_HEADING {
            self.scan.reader.read(start..end.min(start + REACH), &mut line);
            names.read(&self.scan.request.lexicon, &line);
            let Some(name) = names.heads().first().filter(|name| is_whole_line(&line, name)) else { break };
            let wording = self.sentence.wording(0..NEAR, 0);
            under.push(Scene { sentence: &line, ..*self }.placed(name.key, &name.words, cue, wording));
            start += line.words.len() as u32 + 1;
        }
        if under.len() > 2 {
            found.extend(under.into_iter().flatten());
        }
    }

    fn sighting(&self, key: Key, words: &Range<usize>, cue: Cue) -> Option<Sighting> {
        const BEYOND: usize = 4;
        let stretch = match self.head {
            head if cue.shape == Shape::Within => {
                words.start.min(head).saturating_sub(BEYOND)..words.end + BEYOND
            }
            head if head < words.start => head.saturating_sub(BEYOND)..words.end,
            head => words.start..head + 1 + BEYOND,
        };
        self.placed(key, words, cue, self.sentence.wording(stretch, 0))
    }

    fn placed(&self, key: Key, words: &Range<usize>, cue: Cue, wording: u64) -> Option<Sighting> {
        let Scan { request, reader, .. } = self.scan;
        Some(Sighting {
            slot: request.lexicon.slot(key)?,
            wording: mix(mix(wording, request.seed), cue.shape as u64) as u32,
            cue,
            place: Place::of(reader.shard, self.document, self.sentence, words),
        })
    }
}
