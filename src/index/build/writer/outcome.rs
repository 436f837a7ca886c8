//! What a writer did.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::index::{Source, Totals};

/// What a build did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// What the index now holds.
    pub totals: Totals,
    /// The sources that were read.
    pub read: Vec<Source>,
    /// How many files were in the index already, under this name or another.
    pub known: u64,
    /// How many were copies of another that was given.
    pub copies: u64,
    /// How many documents were added.
    pub added: u64,
    /// Files that have changed, and whose earlier documents were replaced.
    pub replaced: Vec<PathBuf>,
    /// Files that have changed for the worse, and whose earlier documents were kept.
    pub refused: Vec<PathBuf>,
    /// Whether more tables would have been merged with more memory.
    pub merging_lacked_memory: bool,
}

impl Outcome {
    /// Whether files were given, and none of them has a document.
    pub fn found_nothing(&self) -> bool {
        self.is_empty_handed(&self.read)
    }

    /// What [`Self::found_nothing`] says once these sources are `read`.
    pub(super) fn is_empty_handed<'a>(&self, read: impl IntoIterator<Item = &'a Source>) -> bool {
        let most = read.into_iter().map(|source| source.reading.documents).max();
        most == Some(0) && self.known == 0 && self.refused.is_empty()
    }
}

/// What [`Writer::forget`] did.
pub struct Forgotten {
    /// How many documents the index lost.
    pub documents: u64,
    /// The other files that hold the same content as a forgotten one, and so keep its documents.
    pub copies: BTreeSet<String>,
}
