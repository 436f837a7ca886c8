//! Lists the hits of phrases, with the text around them.
//!
//! Hits stream out in order however many there are, which answers that merge could not do. So this reads the
//! shards itself, also where a cluster answers everything else.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::count::BATCH;
use super::filter::Scopes;
use super::selection::Selection;
use super::sorted_hits::{HitOrder, Shape, SortedHits};
use super::wildcards::Matcher;
use super::{Corpus, Filter, Sieve};
use crate::Result;
use crate::index::{Batch, Hits, Shard, Stream, Table, WordId};
use crate::text::{self, Wildcards};

const SHOWN_AT_A_TIME: usize = if cfg!(test) { 5 } else { 2048 };
/// The text of so many hits is loaded together, up to so many words on either side.
const READ_TOGETHER: usize = 16;
const LOADED_WORDS: usize = 16;

/// Which hits are listed, and how.
#[derive(Clone, Debug)]
pub struct LocateOptions {
    /// Which hits count.
    pub filter: Filter,
    /// How many words are shown on either side, within the hit's line.
    pub context: usize,
    /// The order of each phrase's hits.
    pub order: HitOrder,
    /// A phrase with more hits than this has a random sample of so many listed.
    pub limit: Option<usize>,
    /// Chooses that sample.
    pub random_seed: u64,
}

impl Default for LocateOptions {
    fn default() -> Self {
        Self {
            filter: Filter::default(),
            context: 8,
            order: HitOrder::default(),
            limit: None,
            random_seed: 0,
        }
    }
}

/// One hit. `left`, `matched` and `right`, joined, are a stretch of the page.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// The index of the phrase.
    pub phrase: usize,
    /// The page's URL.
    pub url: &'a str,
    /// The file that the page came from.
    pub source: &'a str,
    /// Which record, line or row of that file it is, counting from 1.
    pub record: u64,
    /// The text before the hit.
    pub left: String,
    /// The hit, as the page has it.
    pub matched: String,
    /// The text after the hit.
    pub right: String,
    /// If the hits that are listed are a sample, how many the phrase has in all.
    pub sample_of: Option<u64>,
}

/// What [`Corpus::locate`] listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Located {
    /// The hits that were listed.
    pub listed: u64,
    /// The hits that there are.
    pub total: u64,
}

impl Corpus {
    /// Calls `visit` with every hit of `phrases`, one phrase after the other.
    pub fn locate<S: AsRef<str>>(
        &self,
        phrases: &[S],
        options: &LocateOptions,
        visit: impl FnMut(Hit) -> Result<()>,
    ) -> Result<Located> {
        text::check_lengths(phrases)?;
        let (filter, tables) = (options.filter.resolve(self)?, self.index().tables());
        if phrases.len() > BATCH {
            tables.iter().for_each(Table::expect_many_reads);
        }
        let scopes: Vec<Scopes> = tables.iter().map(|table| Scopes::new(&filter, table)).collect();
        let mut concordance = Concordance::new(options, visit);
        for (number, phrases) in phrases.chunks(BATCH).enumerate() {
            let batch = Batch::new(phrases);
            let mut found: Vec<Vec<(&Scopes, Hits)>> = vec![Vec::new(); phrases.len()];
            for scopes in &scopes {
                scopes.table.find_all(&batch, |phrase, hits| found[phrase].push((scopes, hits)));
            }
            for (index, (span, found)) in
                batch.spans().zip(found).enumerate().filter(|(_, (_, found))| !found.is_empty())
            {
                let text = phrases[index].as_ref();
                let shape =
                    Shape { length: span.len() as u32, edges: Sieve::new(text, filter.matching).edges() };
                let selection = |(scopes, hits)| (shape, Selection::of_phrase(scopes, text, hits));
                concordance
                    .add(number * BATCH + index, &found.into_iter().map(selection).collect::<Vec<_>>())?;
            }
        }
        concordance.finish()
    }

    /// [`Self::locate`] for every phrase that fits each of `patterns`.
    pub fn locate_wildcards(
        &self,
        patterns: &[Wildcards],
        options: &LocateOptions,
        visit: impl FnMut(Hit) -> Result<()>,
    ) -> Result<Located> {
        let filter = options.filter.resolve(self)?;
        let scopes: Vec<Scopes> =
            self.index().tables().iter().map(|table| Scopes::new(&filter, table)).collect();
        let mut concordance = Concordance::new(options, visit);
        for (index, pattern) in patterns.iter().enumerate() {
            let matchers: Vec<_> =
                scopes.iter().map(|scopes| Matcher::all(pattern, scopes, filter.matching)).collect();
            let mut selections = Vec::new();
            for (matcher, earlier) in
                matchers.iter().flat_map(|all| (0..all.len()).map(|at| (&all[at], &all[..at])))
            {
                let shape = Shape { length: matcher.codes.len() as u32, edges: matcher.sieve.edges() };
                selections.push((shape, matcher.selection(matcher.anchor(), earlier)));
            }
            concordance.add(index, &selections)?;
        }
        concordance.finish()
    }
}

/// Takes the hits of one phrase after another, and shows them many at a time.
struct Concordance<'a, V> {
    options: &'a LocateOptions,
    visit: V,
    waiting: Vec<(Phrase, &'a Shard, u32)>,
    located: Located,
}

/// What the hits of one phrase share.
#[derive(Clone, Copy)]
struct Phrase {
    index: usize,
    shape: Shape,
    sample_of: Option<u64>,
}

impl<'a, V: FnMut(Hit) -> Result<()>> Concordance<'a, V> {
    fn new(options: &'a LocateOptions, visit: V) -> Self {
        Self { options, visit, waiting: Vec::new(), located: Located::default() }
    }

    /// Adds the hits of the phrase of this `index`.
    fn add(&mut self, index: usize, selections: &[(Shape, Selection<'_, 'a>)]) -> Result<()> {
        let most = selections.iter().fold(0u64, |most, (_, selection)| most.saturating_add(selection.most()));
        let mut sorted = SortedHits::new(self.options.order);
        let sample_of = match self.options.limit.filter(|&limit| (limit as u64) < most) {
            Some(limit) => add_sample(&mut sorted, selections, limit, self.options.random_seed)?,
            None => add_all(&mut sorted, selections).map(|()| None)?,
        };
        let before = self.located.listed;
        sorted.for_each(|shard, shape, position| {
            self.waiting.push((Phrase { index, shape, sample_of }, shard, position));
            self.located.listed += 1;
            match self.waiting.len() {
                ..SHOWN_AT_A_TIME => Ok(()),
                _ => show(&mut self.waiting, self.options.context, &mut self.visit),
            }
        })?;
        self.located.total += sample_of.unwrap_or(self.located.listed - before);
        Ok(())
    }

    fn finish(mut self) -> Result<Located> {
        show(&mut self.waiting, self.options.context, &mut self.visit).map(|()| self.located)
    }
}

/// Reads the text of the hits that are `waiting`, on several threads if they are many, and visits them in order.
fn show<'a>(
    waiting: &mut Vec<(Phrase, &'a Shard, u32)>,
    words: usize,
    visit: impl FnMut(Hit<'a>) -> Result<()>,
) -> Result<()> {
    let hit = |(phrase, shard, position): (Phrase, &'a Shard, u32)| {
        let (left, matched, right) = in_context(&shard.stream, position, phrase.shape, words);
        let (documents, document) = (&shard.documents, shard.documents.at(position));
        let (url, source, record) =
            (documents.url(document), documents.source(document), documents.record(document));
        Hit { phrase: phrase.index, url, source, record, left, matched, right, sample_of: phrase.sample_of }
    };
    let read = |some: &[(Phrase, &'a Shard, u32)]| {
        let reach = words.min(LOADED_WORDS) as u32 + 1;
        for same in some.chunk_by(|one, other| std::ptr::eq(one.1, other.1)) {
            let around = |&(phrase, _, position): &(Phrase, _, u32)| {
                position.saturating_sub(reach)
                    ..position.saturating_add(phrase.shape.length.min(reach) + reach)
            };
            same[0].1.stream.load_text(same.iter().map(around));
        }
        some.iter().copied().map(hit).collect::<Vec<_>>()
    };
    let hits: Vec<Vec<Hit>> = match waiting.len() {
        ..SHOWN_AT_A_TIME => waiting.chunks(READ_TOGETHER).map(read).collect(),
        _ => waiting.par_chunks(READ_TOGETHER).map(read).collect(),
    };
    waiting.clear();
    hits.into_iter().flatten().try_for_each(visit)
}

fn add_all<'a>(sorted: &mut SortedHits<'a>, selections: &[(Shape, Selection<'_, 'a>)]) -> Result<()> {
    let mut added = Ok(());
    for (shape, selection) in selections {
        let add = |shard: usize, positions: Vec<u32>| {
            if added.is_ok() {
                added = sorted.add(selection.shard(shard), *shape, &positions);
            }
        };
        selection.digest(|_, positions| positions, add);
    }
    added
}

/// Adds the `limit` hits with the lowest lots. If that is not all, returns how many there are.
fn add_sample<'a>(
    sorted: &mut SortedHits<'a>,
    selections: &[(Shape, Selection<'_, 'a>)],
    limit: usize,
    seed: u64,
) -> Result<Option<u64>> {
    let (mut parts, mut sample, mut total) = (Vec::new(), BinaryHeap::new(), 0);
    for (shape, selection) in selections {
        // The sample is drawn from such a sample of each part.
        let lowest_of = |shard: usize, positions: Vec<u32>| {
            let (shard, mut lowest) = (selection.shard(shard), BinaryHeap::<(u64, _, _)>::new());
            for &position in &positions {
                let lot = shard.documents.position_hash(position, seed);
                if lowest.len() < limit || lowest.peek().is_some_and(|&(highest, ..)| lot <= highest) {
                    lowest.push((lot, HitOrder::Source.key(shard, position, shape.length), position));
                }
                if lowest.len() > limit {
                    lowest.pop();
                }
            }
            (positions.len() as u64, lowest)
        };
        selection.digest(lowest_of, |shard, (count, lowest)| {
            for (lot, key, position) in lowest {
                sample.push((lot, key, parts.len(), position));
                if sample.len() > limit {
                    sample.pop();
                }
            }
            parts.push((selection.shard(shard), *shape, Vec::new()));
            total += count;
        });
    }
    sample.into_iter().for_each(|(.., part, position)| parts[part].2.push(position));
    parts.iter().try_for_each(|(shard, shape, positions)| sorted.add(shard, *shape, positions))?;
    Ok((total > limit as u64).then_some(total))
}

/// The text before, of and after the hit at `start`, with up to `words` words on either side.
fn in_context(
    stream: &Stream,
    start: u32,
    Shape { length, edges }: Shape,
    words: usize,
) -> (String, String, String) {
    // How many symbols lie that way before the end of the page, or before one word too many.
    let reach = |positions: &mut dyn Iterator<Item = u32>| {
        let mut seen = 0;
        let is_within = |&position: &u32| {
            let word = stream.word(position);
            seen += usize::from(word.is_word());
            word != WordId::END && seen <= words
        };
        positions.take_while(is_within).count() as u32
    };
    let end = start.saturating_add(length);
    let (first, last) = (start - reach(&mut (0..start).rev()), end + reach(&mut (end..stream.len())));
    let mut left = stream.text_with_gap(first..start) + stream.gap(start);
    let mut matched = stream.text(start..end);
    let mut right = stream.text_with_gap(end..last) + stream.gap(last);

    let cut = left.char_indices().rev().take(edges.0).last().map_or(left.len(), |(offset, _)| offset);
    matched.insert_str(0, &left.split_off(cut));
    matched
        .extend(right.drain(..right.char_indices().nth(edges.1).map_or(right.len(), |(offset, _)| offset)));
    // The outermost gaps are shared with the words beyond, whose punctuation is left to them.
    let beyond = |c: char| !c.is_whitespace() && !text::is_word_char(c);
    let mut shown = left.as_str();
    if stream.word(first.wrapping_sub(1)) != WordId::END {
        shown = shown.trim_start_matches(beyond);
    }
    let shown = shown.rsplit(text::is_line_break).next().unwrap_or_default().trim_start();
    left.drain(..left.len() - shown.len());
    let mut shown = right.as_str();
    if let Some(gap) = stream.word(last).is_word().then(|| stream.gap(last)) {
        shown = shown.strip_suffix(gap.trim_start_matches(beyond)).unwrap_or(shown);
    }
    right.truncate(shown.split(text::is_line_break).next().unwrap_or_default().trim_end().len());
    (left, matched, right)
}
