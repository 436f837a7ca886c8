//! Puts any number of hits in an order that does not depend on the shards, in bounded memory.
//!
//! A hit is only a position, and its text is read from the shard when it is needed. So sorted runs of hits
//! are small: four bytes a hit, in a temporary file once there is more than one run's worth.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use rayon::prelude::*;

use crate::Result;
use crate::error::At;
use crate::index::{Shard, WordId};

/// The hits that are sorted in memory at once, and those that are read back from a run at once.
const RUN: usize = if cfg!(test) { 8 } else { 1 << 19 };
const BUFFER: usize = if cfg!(test) { 3 } else { 1 << 10 };

/// How many words of context a concordance is sorted by.
const SORT_WORDS: usize = 5;

/// The order of a phrase's hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum HitOrder {
    /// As they stand in the crawl: by file, record and place
    #[default]
    Source,
    /// By the words before the hit, nearest first
    Left,
    /// By the words after the hit
    Right,
}

/// What a hit is sorted by. Only hits in identical copies of a record are equal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key<'a> {
    context: Vec<&'a str>,
    source: &'a str,
    record: u64,
    document_hash: u64,
    offset: u32,
    length: u32,
}

/// How much of the text a hit takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    /// In symbols.
    pub length: u32,
    /// The characters of punctuation that it includes on either side.
    pub edges: (usize, usize),
}

impl HitOrder {
    /// That of a hit of `length` symbols.
    pub(super) fn key(self, shard: &Shard, position: u32, length: u32) -> Key<'_> {
        let words = |positions: &mut dyn Iterator<Item = u32>| {
            let words =
                positions.map(|position| shard.stream.word(position)).take_while(|&word| word != WordId::END);
            words.take(SORT_WORDS).map(|word| shard.vocabulary.word(word)).collect()
        };
        let context = match self {
            HitOrder::Source => Vec::new(),
            HitOrder::Left => words(&mut (0..position).rev()),
            HitOrder::Right => words(&mut (position.saturating_add(length)..u32::MAX)),
        };
        let (documents, document) = (&shard.documents, shard.documents.at(position));
        Key {
            context,
            source: documents.source(document),
            record: documents.record(document),
            document_hash: documents.hash(document),
            offset: position.wrapping_sub(documents.range(document).start),
            length,
        }
    }
}

/// Sorted hits of one shard.
struct Run<'a> {
    shard: &'a Shard,
    shape: Shape,
    /// The next hits, last first.
    buffer: Vec<u32>,
    /// Where the rest are in the temporary file.
    spilled: Range<u64>,
}

pub(super) struct SortedHits<'a> {
    order: HitOrder,
    runs: Vec<Run<'a>>,
    in_memory: usize,
    spill: Option<File>,
}

impl<'a> SortedHits<'a> {
    pub fn new(order: HitOrder) -> Self {
        Self { order, runs: Vec::new(), in_memory: 0, spill: None }
    }

    /// Adds hits of `shard`. If their `positions` rise, keys are quick to make, and mostly sorted already.
    pub fn add(&mut self, shard: &'a Shard, shape: Shape, positions: &[u32]) -> Result<()> {
        for mut buffer in positions.chunks(RUN).map(<[u32]>::to_vec) {
            let key = |&position: &u32| self.order.key(shard, position, shape.length);
            if buffer.len() > 1 << 12 {
                buffer.par_sort_by_cached_key(key);
            } else {
                buffer.sort_by_cached_key(key);
            }
            self.in_memory += buffer.len();
            let spilled = if self.in_memory > RUN {
                self.spill(&std::mem::take(&mut buffer)).at(std::env::temp_dir())?
            } else {
                0..0
            };
            buffer.reverse();
            self.runs.push(Run { shard, shape, buffer, spilled });
        }
        Ok(())
    }

    fn spill(&mut self, positions: &[u32]) -> io::Result<Range<u64>> {
        let file = match &mut self.spill {
            Some(file) => file,
            empty => empty.insert(tempfile::tempfile()?),
        };
        let start = file.stream_position()?;
        file.write_all(bytemuck::cast_slice(positions))?;
        Ok(start..file.stream_position()?)
    }

    /// Calls `visit` with every hit, in order.
    pub fn for_each(mut self, mut visit: impl FnMut(&'a Shard, Shape, u32) -> Result<()>) -> Result<()> {
        let mut heads = BinaryHeap::new();
        for run in 0..self.runs.len() {
            heads.extend(self.next_of(run)?);
        }
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((_, run, position)) = *head;
            visit(self.runs[run].shard, self.runs[run].shape, position)?;
            match self.next_of(run)? {
                Some(next) => *head = next,
                None => drop(PeekMut::pop(head)),
            }
        }
        Ok(())
    }

    fn next_of(&mut self, number: usize) -> Result<Option<Reverse<(Key<'a>, usize, u32)>>> {
        let run = &mut self.runs[number];
        if let Some(file) = self.spill.as_mut().filter(|_| run.buffer.is_empty() && !run.spilled.is_empty()) {
            run.buffer.resize(BUFFER.min((run.spilled.end - run.spilled.start) as usize / 4), 0);
            file.seek(SeekFrom::Start(run.spilled.start))
                .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut run.buffer)))
                .at(std::env::temp_dir())?;
            run.spilled.start += run.buffer.len() as u64 * 4;
            run.buffer.reverse();
        }
        Ok(run.buffer.pop().map(|position| {
            Reverse((self.order.key(run.shard, position, run.shape.length), number, position))
        }))
    }
}
