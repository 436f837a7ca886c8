//! The streams that shards are built from: the documents of files, or those of other shards.

use std::collections::VecDeque;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::crawl::{Document, Entry, ReadOptions, Reader};
use crate::index::content::Stored;
use crate::index::content::TextHash;
use crate::index::ledger::{Duplicate, Reading, SourceId};
use crate::index::manifest::Ended;
use crate::index::storage::memory_allowed;
use crate::progress::Progress;

pub(super) enum Item {
    Document(Stored),
    /// A document that is left out.
    Duplicate(SourceId, Duplicate),
    EndOfFile(Ended),
}

/// A file, or the rest of one, that is still to be indexed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Pending {
    pub path: PathBuf,
    pub name: String,
    pub source: SourceId,
    pub bytes: u64,
    /// The records up to this one are in the index already.
    pub indexed: u64,
    /// The records to leave out, in rising order.
    pub duplicates: Vec<u64>,
    /// Whether the ledger has yet to learn what the file unpacks to.
    pub needs_content: bool,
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

    fn item(&self, document: Document) -> Item {
        let Pending { name, source, duplicates, .. } = self.file;
        if duplicates.binary_search(&document.record).is_err() {
            return Item::Document(Stored { document, source: name.clone(), source_id: source.clone() });
        }
        let Document { url, text, id, record } = document;
        Item::Duplicate(source.clone(), Duplicate { text: TextHash::of(&text), record, url, id })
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
                return Some(self.item(document));
            }
        }
        let content = self.reader.take().filter(|_| self.file.needs_content).map(Reader::into_content);
        self.report(self.file.bytes);
        let reading = Reading { finished: true, ..std::mem::take(&mut self.reading) };
        Some(Item::EndOfFile(Ended { source: self.file.source.clone(), reading, content }))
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
        let reader = Reader::open_within(memory_allowed(), &file.path, options);
        or_error(reader.map(|reader| FileFeed::new(file, reader, progress)))
    })
}

/// The `items`, or the one error in their place.
pub(super) fn or_error<I: Iterator>(items: Result<I>) -> impl Iterator<Item = Result<I::Item>> {
    let (items, error) = match items {
        Ok(items) => (Some(items), None),
        Err(error) => (None, Some(error)),
    };
    items.into_iter().flatten().map(Ok).chain(error.map(Err))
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
