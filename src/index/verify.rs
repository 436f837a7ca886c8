//! Checks a table and its shards: every byte against its checksum, and some counts against tantivy's.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};

use rayon::prelude::*;

use super::{Selector, Shard, Table};
use crate::progress::{Progress, Silent};
use crate::{Error, Result};

/// Phrases are taken from so many places in a table's text.
const PLACES: usize = 200;

/// Returns on how many phrases the table and tantivy agree.
pub(super) fn verify(table: &Table, progress: &dyn Progress) -> Result<u64> {
    check_bytes(table, progress)?;
    let disagreement = |what: &str, ours: u64, theirs: u64| {
        Error::damaged(table.path(), format!("it counts {ours} {what}, and tantivy {theirs}"))
    };
    let mut phrases = BTreeSet::new();
    for shard in table.shards() {
        let (ours, theirs) = (shard.documents.len(), shard.fulltext()?.documents());
        if ours != theirs {
            return Err(disagreement("documents", ours.into(), theirs.into()));
        }
        // Each phrase costs tantivy all its words' positions, and repetitive text gives the same few again and again.
        phrases.extend(phrases_of(shard, PLACES.div_ceil(table.shards().len()) as u32));
    }
    phrases.par_iter().try_for_each(|symbols| {
        progress.checkpoint()?;
        let codes: Vec<_> = symbols.iter().map(|word| table.dictionary.code(word)).collect();
        let (ours, selector) =
            (table.find_any([&codes[..]]).count().documents, Selector::Phrase(symbols.clone()));
        let theirs =
            table.shards().iter().map(|shard| shard.fulltext()?.count(&selector)).sum::<Result<u64>>()?;
        if ours == theirs {
            Ok(())
        } else {
            Err(disagreement(&format!("documents with {:?}", symbols.join(" ")), ours, theirs))
        }
    })?;
    Ok(phrases.len() as u64)
}

fn check_bytes(table: &Table, progress: &dyn Progress) -> Result<()> {
    for shard in table.shards() {
        progress.checkpoint()?;
        shard.verify()?;
        progress.advance(shard.bytes());
    }
    table.verify()?;
    progress.advance(table.bytes() - table.shards().iter().map(Shard::bytes).sum::<u64>());
    Ok(())
}

/// Up to five words from each of so many `places`, spread over the shard.
fn phrases_of(Shard { stream, vocabulary, .. }: &Shard, places: u32) -> impl Iterator<Item = Vec<String>> {
    let phrase_at = |(number, start): (usize, u32)| {
        let words = (start..).map(|position| stream.word(position)).take_while(|word| word.is_word());
        words.take(1 + number % 5).map(|word| vocabulary.word(word).to_owned()).collect::<Vec<_>>()
    };
    let starts = (1..stream.len()).step_by(stream.len().div_ceil(places).max(1) as usize);
    starts.enumerate().map(phrase_at).filter(|phrase| !phrase.is_empty())
}

impl Table {
    /// Runs `work`, which reads this table. Damage that came after opening, or from the disk itself, may
    /// make it panic. The files are checked then, and any damage is returned as the cause.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            check_bytes(self, &Silent)?;
            panic::resume_unwind(panic)
        })
    }
}
