//! The streams that shards are built from: the documents of files, or those of other shards.

use std::collections::VecDeque;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::crawl::{Entry, ReadOptions, Reader};
use crate::index::fulltext::Stored;
use crate::index::manifest::Reading;
use crate::index::storage::memory_allowed;
use crate::progress::Progress;

pub(super) enum Item {
    Document(Stored),
    /// The file with this hash has no more documents.
    EndOfFile(String, Reading),
}

/// A file, or the rest of one, that is still to be indexed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pending {
    pub path: PathBuf,
    pub name: String,
    pub hash: String,
    pub bytes: u64,
    /// The records up to this one are in the index already.
    pub indexed: u64,
}

/// The items of one file.
pub(super) struct FileFeed<'a> {
    file: &'a Pending,
    /// `None` once the end has been given.
    reader: Option<Reader>,
    reading: Reading,
    reported: u64,
    progress: &'a dyn Progress,
}

impl<'a> FileFeed<'a> {
    pub fn new(file: &'a Pending, reader: Reader, progress: &'a dyn Progress) -> Self {
        Self { file, reader: Some(reader), reading: Reading::default(), reported: 0, progress }
    }

    fn report(&mut self, bytes_read: u64) {
        self.progress.advance(bytes_read.saturating_sub(self.reported));
        self.reported = self.reported.max(bytes_read);
    }
}

impl Iterator for FileFeed<'_> {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        while let Some(entry) = self.reader.as_mut()?.next() {
            let bytes_read = self.reader.as_ref()?.bytes_read();
            if bytes_read > self.reported + (1 << 18) {
                self.report(bytes_read);
            }
            self.reading.note(&entry);
            if let Entry::Document(document) = entry
                && document.record > self.file.indexed
            {
                let (source, source_hash) = (self.file.name.clone(), self.file.hash.clone());
                return Some(Item::Document(Stored { document, source, source_hash }));
            }
        }
        self.reader = None;
        self.report(self.file.bytes);
        Some(Item::EndOfFile(
            self.file.hash.clone(),
            Reading { finished: true, ..std::mem::take(&mut self.reading) },
        ))
    }
}

impl Reading {
    pub(super) fn note(&mut self, entry: &Entry) {
        match entry {
            Entry::Document(_) => self.documents += 1,
            Entry::Remark(reason) => *self.remarks.entry((*reason).to_owned()).or_default() += 1,
            Entry::Loss(loss) => {
                self.lost += 1;
                if self.losses.len() < Self::LISTED_LOSSES {
                    self.losses.push(loss.clone());
                }
            }
        }
    }
}

/// The items of `files`, one file after the other.
pub(super) fn of_files<'a>(
    files: &'a [Pending],
    options: &'a ReadOptions,
    progress: &'a dyn Progress,
) -> impl Iterator<Item = Result<Item>> + Send {
    files.iter().flat_map(move |file| {
        let (feed, error) = match Reader::open_within(memory_allowed(), &file.path, options) {
            Ok(reader) => (Some(FileFeed::new(file, reader, progress)), None),
            Err(error) => (None, Some(error)),
        };
        feed.into_iter().flatten().map(Ok).chain(error.map(Err))
    })
}

/// Takes items from `feed` until they hold about `bytes` bytes. Empty only at the end.
pub(super) fn take(feed: &mut impl Iterator<Item = Result<Item>>, bytes: usize) -> Result<VecDeque<Item>> {
    let (mut items, mut taken) = (VecDeque::new(), 0);
    while taken < bytes
        && let Some(item) = feed.next().transpose()?
    {
        taken += 512
            + if let Item::Document(stored) = &item {
                stored.document.text.len() + stored.document.url.len()
            } else {
                0
            };
        items.push_back(item);
    }
    Ok(items)
}
