//! Counts phrases.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Corpus, Count, Engine, Filter, Request, Scope};
use crate::index::{Batch, Selector, Shard};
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
        let mut counts = if self.engine() != Engine::Table || !filter.is_open() {
            let filter = filter.resolve(self)?;
            let phrases = phrases.iter().map(|phrase| phrase.as_ref().to_owned()).collect();
            self.ask(&CountPhrases::Texts { phrases, filter, engine: self.engine() })?
        } else if let Some(shards) =
            self.local_shards().filter(|shards| shards.len() == 1 || phrases.len() == 1)
        {
            if phrases.len() > BATCH {
                shards.iter().for_each(Shard::expect_many_reads);
            }
            // Nothing is gained by keeping the batches, so each is counted while it is in the cache.
            return Ok(in_batches(phrases.len(), |number, counts| {
                let batch = Batch::new(&phrases[number * BATCH..][..counts.len()]);
                shards.iter().for_each(|shard| add_counts(shard, &batch, counts));
            }));
        } else {
            self.ask(&CountPhrases::Batches(phrases.par_chunks(BATCH).map(Batch::new).collect()))?
        };
        counts.resize(phrases.len(), Count::default());
        Ok(counts)
    }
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

fn add_counts(shard: &Shard, batch: &Batch, counts: &mut [Count]) {
    shard.table.find_all(batch, |phrase, hits| counts[phrase] += hits.count());
}

#[derive(Serialize, Deserialize)]
pub(super) enum CountPhrases {
    /// Tokenised once for all shards. All but the last have [`BATCH`] phrases.
    Batches(Vec<Batch>),
    /// As they were typed, which a filter and tantivy need.
    Texts { phrases: Vec<String>, filter: Filter, engine: Engine },
}

impl Request for CountPhrases {
    const NAME: &'static str = "count";
    type Answer = Vec<Count>;

    fn answer(&self, shard: &Shard) -> Result<Vec<Count>> {
        match self {
            Self::Batches(batches) => {
                Ok(in_batches(batches.iter().map(Batch::len).sum(), |number, counts| {
                    batches.get(number).into_iter().for_each(|batch| add_counts(shard, batch, counts));
                }))
            }
            Self::Texts { phrases, filter, engine: Engine::Table } => {
                let scope = Scope::new(filter, &shard.table);
                Ok(in_batches(phrases.len(), |number, counts| {
                    let phrases = &phrases[number * BATCH..][..counts.len()];
                    shard.table.find_all(&Batch::new(phrases), |phrase, hits| {
                        scope
                            .documents(&phrases[phrase], hits)
                            .into_iter()
                            .for_each(|(_, count)| counts[phrase] += count);
                    });
                }))
            }
            Self::Texts { phrases, engine: Engine::Tantivy, .. } => {
                let (table, fulltext) = (&shard.table, shard.fulltext()?);
                let count = |phrase: &String| {
                    let documents = fulltext.count(&Selector::Phrase(text::symbols(phrase)))?;
                    // tantivy's phrase query stops at a document's first match.
                    Ok(Count { documents, ..table.find(&table.vocabulary.phrase(phrase)).count() })
                };
                phrases.par_iter().map(count).collect()
            }
        }
    }

    fn is_light(&self) -> bool {
        match self {
            Self::Batches(batches) => batches.len() <= 1,
            Self::Texts { phrases, .. } => phrases.len() <= BATCH,
        }
    }

    fn merge(&self, mut one: Vec<Count>, other: Vec<Count>) -> Vec<Count> {
        one.iter_mut().zip(other).for_each(|(sum, count)| *sum += count);
        one
    }
}
