//! Chooses the documents that `--dedup` leaves out, and puts one back when the last with its text is taken out.
//!
//! The choice is made before any shard is built, so it is the same on any number of threads or machines.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::inspect::Listed;
use crate::crawl::Document;
use crate::index::content::Stored;
use crate::index::content::TextHash;
use crate::index::ledger::{Duplicate, LeftOut, SourceId};
use crate::index::manifest::Manifest;

/// The documents of some files, of which one is to be kept for each text that is not in the index.
pub(super) struct Candidates {
    /// With the number of their file, and sorted by text. The first with a text is the one to keep.
    documents: Vec<(Listed, usize)>,
    /// Whether the index has the text of each first document.
    is_indexed: Vec<bool>,
    files: usize,
}

impl Candidates {
    pub fn new(files: Vec<Vec<Listed>>) -> Self {
        let (count, mut documents) = (files.len(), Vec::with_capacity(files.iter().map(Vec::len).sum()));
        for (number, listed) in files.into_iter().enumerate() {
            documents.extend(listed.into_iter().map(|document| (document, number)));
        }
        documents.par_sort_unstable_by_key(|(document, file)| {
            (document.text, document.url, *file, document.record)
        });
        Self { is_indexed: vec![false; documents.len()], documents, files: count }
    }

    /// Notes that the index has these `texts`.
    pub fn exclude(&mut self, texts: &[TextHash]) {
        for text in texts {
            let first = self.documents.partition_point(|(document, _)| document.text < *text);
            if self.documents.get(first).is_some_and(|(document, _)| document.text == *text) {
                self.is_indexed[first] = true;
            }
        }
    }

    /// For each file, the records to leave out, in rising order.
    pub fn into_duplicates(self) -> Vec<Vec<u64>> {
        let (mut records, mut previous) = (vec![Vec::new(); self.files], None);
        for ((document, file), is_indexed) in self.documents.into_iter().zip(self.is_indexed) {
            if previous.replace(document.text) == Some(document.text) || is_indexed {
                records[file].push(document.record);
            }
        }
        records.iter_mut().for_each(|records| records.sort_unstable());
        records
    }
}

/// For each text, the left-out document that is to take the place of the last one with it.
pub(super) struct Heirs {
    waiting: BTreeMap<TextHash, (SourceId, Duplicate)>,
    /// The sources and records of those that have taken it.
    restored: BTreeSet<(SourceId, u64)>,
}

impl Heirs {
    /// Those among the documents that are `left_out` of sources that are not `outdated`.
    pub fn new(left_out: &LeftOut, outdated: &BTreeSet<SourceId>) -> Self {
        let mut waiting = BTreeMap::new();
        for (id, duplicates) in
            left_out.iter().filter(|(id, _)| !outdated.is_empty() && !outdated.contains(*id))
        {
            for duplicate in duplicates {
                let heir = waiting.entry(duplicate.text).or_insert_with(|| (id.clone(), duplicate.clone()));
                if duplicate.url < heir.1.url {
                    *heir = (id.clone(), duplicate.clone());
                }
            }
        }
        Self { waiting, restored: BTreeSet::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Notes that a document with `text` stays in the index.
    pub fn dismiss(&mut self, text: TextHash) {
        self.waiting.remove(&text);
    }

    /// The document that takes the place of one with `text`, if any does. Its source's name is yet to be set.
    pub fn inherit(&mut self, text: String) -> Option<Stored> {
        let (source_id, Duplicate { record, url, id, .. }) = self.waiting.remove(&TextHash::of(&text))?;
        self.restored.insert((source_id.clone(), record));
        Some(Stored { document: Document { url, text, id, record }, source: String::new(), source_id })
    }

    /// Strikes the restored documents off `manifest`'s list. Returns the sources that wait for a text which is
    /// not in the index, because an interrupted build has yet to add it.
    pub fn settle(self, manifest: &mut Manifest) -> BTreeSet<SourceId> {
        let mut waiting = BTreeSet::new();
        manifest.left_out.retain(|id, duplicates| {
            duplicates.retain(|duplicate| !self.restored.contains(&(id.clone(), duplicate.record)));
            if let Some(source) = manifest.ledger.sources.get_mut(id) {
                source.left_out = duplicates.len() as u64;
            }
            if duplicates.iter().any(|duplicate| self.waiting.contains_key(&duplicate.text)) {
                waiting.insert(id.clone());
            }
            !duplicates.is_empty()
        });
        waiting
    }
}
