//! Goes through some places in a table, shard by shard.

use std::ops::Range;

use rayon::prelude::*;

use super::filter::{Scope, Scopes};
use crate::index::{Count, DocumentId, Hits, Shard};

/// Given the number of a shard and candidates in it, in no order, gives the positions that are selected, in rising order.
pub(super) type Select<'a> = Box<dyn Fn(usize, Vec<u32>) -> Vec<u32> + Sync + 'a>;

/// The places in one table at which a phrase or a pattern stands, and which a filter lets.
pub(super) struct Selection<'s, 'a> {
    pub scopes: &'a Scopes<'a>,
    /// `None` stands for every position of the documents that the filter lets.
    pub candidates: Option<Hits>,
    pub select: Select<'s>,
}

impl<'s, 'a: 's> Selection<'s, 'a> {
    pub fn of_phrase(scopes: &'a Scopes<'a>, phrase: &'s str, hits: Hits) -> Self {
        let select = move |shard: usize, positions| scopes.of_shards[shard].positions(phrase, positions);
        Self { scopes, candidates: Some(hits), select: Box::new(select) }
    }

    pub fn shard(&self, number: usize) -> &'a Shard {
        self.scopes.of_shards[number].shard
    }

    /// No more places than this are selected.
    pub fn most(&self) -> u64 {
        self.candidates.as_ref().map_or(u64::MAX, |hits| hits.count().occurrences)
    }

    /// Has `digest` make something of the positions in some whole documents of one shard, on several threads if there
    /// are many. Calls `take` with each result. Both are given the shard's number.
    pub fn digest<T: Send>(
        &self,
        digest: impl Fn(usize, Vec<u32>) -> T + Sync,
        mut take: impl FnMut(usize, T),
    ) {
        const WORTH_THREADS: u64 = 1 << 12;
        let digested =
            |(shard, candidates): (usize, Vec<u32>)| (shard, digest(shard, (self.select)(shard, candidates)));
        let mut digest_all = |parts: Vec<(usize, Vec<u32>)>| {
            let digests: Vec<(usize, T)> = match self.most() {
                ..WORTH_THREADS => parts.into_iter().map(digested).collect(),
                _ => parts.into_par_iter().map(digested).collect(),
            };
            digests.into_iter().for_each(|(shard, digest)| take(shard, digest));
        };
        if let Some(hits) = &self.candidates {
            return self.scopes.table.offsets_by_shard(hits).for_each(digest_all);
        }
        let of_shard = |(shard, scope)| stretches(scope).map(move |positions| (shard, positions));
        let mut parts = self.scopes.of_shards.iter().enumerate().flat_map(of_shard).peekable();
        while parts.peek().is_some() {
            digest_all(parts.by_ref().take(rayon::current_num_threads()).collect());
        }
    }

    /// Calls `visit` with the shard, the id and the count of each document that has a selected place.
    pub fn for_each_document(&self, mut visit: impl FnMut(usize, DocumentId, Count)) {
        let by_document = |shard: usize, positions: Vec<u32>| {
            let documents = &self.shard(shard).documents;
            let documents: Vec<DocumentId> =
                positions.into_iter().map(|position| documents.at(position)).collect();
            documents.chunk_by(DocumentId::eq).map(|run| (run[0], run.len() as u32)).collect::<Vec<_>>()
        };
        self.digest(by_document, |shard, documents| {
            for (document, occurrences) in documents {
                visit(shard, document, Count { documents: 1, occurrences: occurrences.into() });
            }
        });
    }
}

/// Every position of the documents that `scope` lets, some documents at a time.
fn stretches<'a>(scope: &'a Scope) -> impl Iterator<Item = Vec<u32>> + 'a {
    const STRETCH: usize = if cfg!(test) { 30 } else { 1 << 18 };
    let mut ranges = scope.ranges();
    scope.shard.expect_many_reads();
    std::iter::from_fn(move || {
        let mut positions: Vec<u32> = ranges.next()?.collect();
        while positions.len() < STRETCH
            && let Some(Range { start, end }) = ranges.next()
        {
            positions.extend(start..end);
        }
        Some(positions)
    })
}
