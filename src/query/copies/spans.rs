//! The longest stretches of passages that the corpus has.

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::passage::{self, Passage};
use crate::index::{Branch, DocumentId, Table};
use crate::query::texts::Texts;
use crate::query::{Corpus, Request, merge_sorted};
use crate::{Result, text};

/// A stretch of a passage that the corpus has, and that is not part of a longer one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span<'a> {
    /// The index of the passage.
    pub passage: usize,
    /// How many of its words come before the stretch.
    pub start: usize,
    /// How many the stretch has.
    pub words: usize,
    /// The stretch, as the passage has it.
    pub text: &'a str,
    /// The documents that hold it.
    pub documents: u64,
    /// The URL of one of those.
    pub url: String,
    /// The file that this one came from.
    pub source: String,
    /// Which record, line or row of that file it is, counting from 1.
    pub record: u64,
}

impl Corpus {
    /// The spans of at least `min_words` words, by passage and then by start. Two can overlap. Letter case, punctuation
    /// and breaks are ignored.
    pub fn spans<'a, S: AsRef<str> + Sync>(
        &self,
        passages: &'a [S],
        min_words: NonZeroUsize,
    ) -> Result<Vec<Span<'a>>> {
        text::check_lengths(passages)?;
        let share = self.share(passages.len())?;
        let request =
            |(number, some)| FindSpans { passages: Texts::new(some), first: number * share, min_words };
        let requests: Vec<FindSpans> = passages.chunks(share).enumerate().map(request).collect();
        let found: Vec<Found> = self.ask_each(&requests)?.into_iter().flatten().collect();
        let of_passage = |found: &[Found]| {
            let text = passages[found[0].passage].as_ref();
            let words: Vec<text::Word> = text::words(text).collect();
            let span = |&Found { passage, start, end, documents, ref page }: &Found| Span {
                passage,
                start,
                words: end - start,
                text: &text[words[start].start..words[end - 1].end()],
                documents,
                url: page.url.clone(),
                source: page.source.clone(),
                record: page.record,
            };
            found.iter().map(span).collect::<Vec<_>>()
        };
        Ok(found.par_chunk_by(|one, other| one.passage == other.passage).flat_map_iter(of_passage).collect())
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::query) struct FindSpans {
    passages: Texts,
    /// The index of the first.
    first: usize,
    min_words: NonZeroUsize,
}

/// A span in some tables.
#[derive(Serialize, Deserialize)]
pub(in crate::query) struct Found {
    passage: usize,
    start: usize,
    end: usize,
    documents: u64,
    /// The first of them.
    page: Page,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Page {
    source: String,
    record: u64,
    url: String,
}

impl Request for FindSpans {
    const NAME: &'static str = "spans";
    type Part<'a> = &'a Table;
    /// By passage and start.
    type Answer = Vec<Found>;

    fn answer(&self, table: &Table) -> Result<Vec<Found>> {
        let read = |number: usize, passage: &Passage| {
            let found = |(start, end, wrappings): (_, _, Vec<Branch>)| {
                let (documents, page) = pages(table, &wrappings)?;
                Some(Found { passage: self.first + number, start, end, documents, page })
            };
            longest(passage).filter_map(found).collect::<Vec<_>>()
        };
        let found = passage::read_all(table, &self.passages.split(), |_| self.min_words.get(), read);
        Ok(found.into_iter().flatten().collect())
    }

    fn is_light(&self) -> bool {
        self.passages.is_short()
    }

    fn merge(&self, one: Vec<Found>, other: Vec<Found>) -> Vec<Found> {
        let order = |found: &Found| (found.passage, found.start, Reverse(found.end));
        let join = |sum: &mut Found, more: Found| {
            sum.documents += more.documents;
            if more.page < sum.page {
                sum.page = more.page;
            }
        };
        let mut all = merge_sorted(one, other, |one, other| order(one).cmp(&order(other)), join);
        all.dedup_by(|later, kept| later.passage == kept.passage && later.end <= kept.end);
        all
    }
}

/// The start, the end and the wrappings of each stretch that is not part of a longer one.
fn longest<'a>(passage: &'a Passage) -> impl Iterator<Item = (usize, usize, Vec<Branch>)> + 'a {
    let (mut next, length) = (0, passage.length);
    std::iter::from_fn(move || {
        loop {
            let start = passage.next_candidate(next)?;
            let (end, wrappings) = passage.follow(start, passage.words());
            next = start + 1;
            if end - start < length {
                continue;
            }
            // The next one goes on past this one's end. Mostly it starts too late to share a whole stretch with it.
            let goes_on = |start: usize| end < passage.words() && passage.follow(start, end + 1).0 > end;
            let mut latest = end + 1 - length;
            if !goes_on(latest) {
                next = latest + 1;
            } else if goes_on(next) {
                // So it is all along a word that is repeated.
                latest = next;
            }
            while next < latest {
                let middle = next.midpoint(latest);
                if goes_on(middle) { latest = middle } else { next = middle + 1 }
            }
            return Some((start, end, wrappings));
        }
    })
}

/// How many documents have any of `wrappings`, and the first of them.
fn pages(table: &Table, wrappings: &[Branch]) -> Option<(u64, Page)> {
    let documents_of = |shard: u32| &table.shards()[shard as usize].documents;
    let places = wrappings.iter().flat_map(|branch| table.places(&branch.hits));
    let mut found: Vec<(u32, DocumentId)> =
        places.map(|place| (place.shard, documents_of(place.shard).at(place.offset))).collect();
    found.sort_unstable();
    found.dedup();
    let page = |&(shard, id): &(u32, DocumentId)| {
        (documents_of(shard).source(id), documents_of(shard).record(id), shard, id)
    };
    let (source, record, shard, id) = found.iter().map(page).min()?;
    Some((
        found.len() as u64,
        Page { source: source.to_owned(), record, url: documents_of(shard).url(id).to_owned() },
    ))
}
