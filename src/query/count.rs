//! Counts phrases.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::filter::Scopes;
use super::selection::Selection;
use super::texts::Texts;
use super::{Corpus, Count, Engine, Filter, Request};
use crate::index::{Batch, Selector, Table, physical_memory};
use crate::{Result, text};

/// Phrases are tokenised and found so many at a time, which stays in the nearest caches.
pub(super) const BATCH: usize = 512;

impl Corpus {
    /// How often each of `phrases` occurs. A phrase with no word counts zero.
    pub fn count<S: AsRef<str> + Sync>(&self, phrases: &[S]) -> Result<Vec<Count>> {
        self.count_where(phrases, &Filter::default())
    }

    /// [`Self::count`] of the hits that `filter` lets.
    pub fn count_where<S: AsRef<str> + Sync>(&self, phrases: &[S], filter: &Filter) -> Result<Vec<Count>> {
        text::check_lengths(phrases)?;
        if phrases.is_empty() {
            // On a cluster even an empty request takes a round trip.
            return filter.resolve(self).map(|_| Vec::new());
        }
        let is_plain = self.engine() == Engine::Table && filter.is_open();
        let fit_together =
            |tables: &[Table]| tables.iter().map(Table::searched_bytes).sum::<u64>() <= physical_memory();
        if let Some(tables) =
            self.local_tables().filter(|tables| is_plain && (phrases.len() <= BATCH || fit_together(tables)))
        {
            if phrases.len() > BATCH {
                tables.iter().for_each(Table::expect_many_reads);
            }
            return Ok(count_in(tables, phrases));
        }
        let (filter, engine) = (filter.resolve(self)?, self.engine());
        let shares = phrases.par_chunks(self.share(phrases.len())?);
        let request = |some| CountPhrases { phrases: Texts::new(some), filter: filter.clone(), engine };
        let mut counts = self.ask_each(&shares.map(request).collect::<Vec<_>>())?.concat();
        // An index with no table has said nothing.
        counts.resize(phrases.len(), Count::default());
        Ok(counts)
    }
}

/// Each batch is tokenised once, and counted in all `tables` while it is in the cache.
fn count_in<S: AsRef<str> + Sync>(tables: &[Table], phrases: &[S]) -> Vec<Count> {
    in_batches(phrases.len(), |number, counts| {
        let batch = Batch::new(&phrases[number * BATCH..][..counts.len()]);
        tables.iter().for_each(|table| table.find_all(&batch, |phrase, hits| counts[phrase] += hits.count()));
    })
}

/// The counts of `phrases` phrases, each batch of which `count` fills in, given its number.
fn in_batches(phrases: usize, count: impl Fn(usize, &mut [Count]) + Sync) -> Vec<Count> {
    if phrases <= BATCH {
        let mut counts = vec![Count::default(); phrases];
        count(0, &mut counts);
        return counts;
    }
    // Each thread clears its own batches, where one array would be cleared before any could start.
    let batch = |number: usize| {
        let mut counts = [Count::default(); BATCH];
        count(number, &mut counts[..BATCH.min(phrases - number * BATCH)]);
        counts
    };
    let mut counts = (0..phrases.div_ceil(BATCH))
        .into_par_iter()
        .with_max_len(1)
        .map(batch)
        .collect::<Vec<_>>()
        .into_flattened();
    counts.truncate(phrases);
    counts
}

#[derive(Serialize, Deserialize)]
pub(super) struct CountPhrases {
    phrases: Texts,
    filter: Filter,
    engine: Engine,
}

impl Request for CountPhrases {
    const NAME: &'static str = "count";
    type Part<'a> = &'a Table;
    type Answer = Vec<Count>;

    fn answer(&self, table: &Table) -> Result<Vec<Count>> {
        let phrases = self.phrases.split();
        if self.engine == Engine::Tantivy {
            let count = |phrase: &&str| {
                let selector = Selector::Phrase(text::symbols(phrase));
                let documents = table.shards().iter().map(|shard| shard.fulltext()?.count(&selector));
                // tantivy's phrase query stops at a document's first match.
                Ok(Count { documents: documents.sum::<Result<u64>>()?, ..table.find(phrase).count() })
            };
            phrases.par_iter().map(count).collect()
        } else if !self.filter.is_open() {
            let scopes = Scopes::new(&self.filter, table);
            Ok(in_batches(phrases.len(), |number, counts| {
                let phrases = &phrases[number * BATCH..][..counts.len()];
                table.find_all(&Batch::new(phrases), |phrase, hits| {
                    Selection::of_phrase(&scopes, phrases[phrase], hits)
                        .for_each_document(|_, _, count| counts[phrase] += count);
                });
            }))
        } else if phrases.len() > BATCH && table.is_worth_sweeping(phrases.len()) {
            Ok(table.sweep(&phrases.par_chunks(BATCH).map(Batch::new).collect::<Vec<_>>()))
        } else {
            Ok(count_in(std::slice::from_ref(table), &phrases))
        }
    }

    fn is_light(&self) -> bool {
        self.phrases.is_short()
    }

    fn merge(&self, mut one: Vec<Count>, other: Vec<Count>) -> Vec<Count> {
        one.iter_mut().zip(other).for_each(|(sum, count)| *sum += count);
        one
    }
}
