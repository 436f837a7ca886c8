//! One shard, with its table to find phrases in it.

use std::ops::{Deref, Range};

use rayon::prelude::*;

use super::{Hits, Table, WordCode};
use crate::index::{Shard, WordId};

/// A shard as a member of its table.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// The table.
    pub table: &'a Table,
    number: usize,
}

impl Table {
    /// The shard of this number.
    pub fn member(&self, number: usize) -> Member<'_> {
        Member { table: self, number }
    }

    /// All its shards.
    pub fn members(&self) -> impl Iterator<Item = Member<'_>> {
        (0..self.shards.len()).map(|number| self.member(number))
    }
}

impl Deref for Member<'_> {
    type Target = Shard;

    fn deref(&self) -> &Shard {
        self.shard()
    }
}

impl<'a> Member<'a> {
    /// The shard, for as long as the table lives.
    pub fn shard(self) -> &'a Shard {
        &self.table.shards[self.number]
    }

    /// Says that much of the shard is about to be read, and that far more than a few phrases may be looked up.
    pub fn expect_many_reads(self) {
        self.table.expect_many_reads();
        self.shard().expect_many_reads();
    }

    /// The hits of a phrase of this shard's words, in the whole table.
    pub fn find(self, phrase: &[WordId]) -> Hits {
        let code = |&word: &WordId| self.table.dictionary.code(self.vocabulary.word(word));
        self.table.find_any([&phrase.iter().map(code).collect::<Vec<WordCode>>()[..]])
    }

    /// About how many of `hits` are in this shard.
    pub fn share_of(self, hits: &Hits) -> u64 {
        hits.count().occurrences / self.table.shards.len() as u64
    }

    /// Where those of `hits` start that are in this shard, in no order. The text of the next few is loaded ahead.
    pub fn positions(self, hits: &Hits) -> impl Iterator<Item = u32> + use<'a> {
        self.positions_among(hits.runs().flatten())
    }

    /// [`Self::positions`] in parts, for several threads.
    pub fn positions_in_parts(
        self,
        hits: &Hits,
    ) -> impl ParallelIterator<Item = impl Iterator<Item = u32> + use<'a>> + use<'a> {
        const PART: usize = if cfg!(test) { 5 } else { 1 << 14 };
        let step = PART * self.table.shards.len();
        let parts = |run: Range<u64>| {
            run.clone().step_by(step).map(move |start| start..run.end.min(start + step as u64))
        };
        let parts: Vec<Range<u64>> = hits.runs().flat_map(parts).collect();
        parts.into_par_iter().map(move |ranks| self.positions_among(ranks))
    }

    fn positions_among<R: Iterator<Item = u64>>(self, ranks: R) -> impl Iterator<Item = u32> + use<'a, R> {
        let (Table { suffixes, text, .. }, stream) = (self.table, &self.shard().stream);
        let (start, length) = (text.start(self.number), stream.len());
        let offsets = ranks.map(move |rank| suffixes.position(rank).offset_from(start));
        stream.read_ahead(offsets.filter(move |&offset| offset < length))
    }
}
