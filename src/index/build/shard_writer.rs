//! Builds one shard, its two halves side by side.
//!
//! tantivy is the slower half while documents come in, and the table is slower afterwards, when it sorts.
//! So documents wait for tantivy in a backlog, which it works off during the sort.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::BuildOptions;
use super::feed::Item;
use super::names::{self, Names};
use crate::Result;
use crate::index::fulltext::{FullTextWriter, Prepared, Stored};
use crate::index::manifest::{Holdings, Reading, ShardEntry};
use crate::index::storage::SectionWriter;
use crate::index::table::Intake;
use crate::index::{Shard, site};

/// What tantivy's postings take for a word of the text, at most, and for a byte of its distinct words.
const POSTINGS_PER_WORD: u64 = 8;
const POSTINGS_PER_STRING_BYTE: u64 = 3;
/// The program, the buffers of files, and tantivy's empty tables.
const FIXED_MEMORY: u64 = 44_000_000;
/// Offsets into strings, and tantivy's into its postings, have 32 bits.
const MOST_BYTES: usize = 2 << 30;

/// The least memory in which a shard of `words` words of ordinary text is sure to be built.
pub(super) fn memory_for(words: u64) -> u64 {
    FIXED_MEMORY + words * 32
}

pub(super) struct ShardWriter {
    table: TableHalf,
    fulltext: FullTextHalf,
    scratch: Removed,
}

/// A path that is deleted when this is dropped.
struct Removed(PathBuf);

impl Drop for Removed {
    fn drop(&mut self) {
        names::remove(&self.0);
    }
}

struct TableHalf {
    intake: Intake,
    entry: ShardEntry,
    holdings: Holdings,
    most_words: u64,
    most_memory: u64,
}

struct FullTextHalf {
    writer: FullTextWriter,
    backlog: VecDeque<Prepared>,
    backlog_bytes: usize,
    most_backlog: usize,
}

impl ShardWriter {
    pub fn create(names: &Names, options: &BuildOptions) -> Result<Self> {
        let scratch = Removed(names.new_temporary());
        let spare = options.memory.saturating_sub(FIXED_MEMORY);
        // With one thread, nothing is gained by waiting.
        let most_backlog = if rayon::current_num_threads() > 1 { (spare / 8) as usize } else { 0 };
        let fulltext = FullTextHalf {
            writer: FullTextWriter::create(&scratch.0)?,
            backlog: VecDeque::new(),
            backlog_bytes: 0,
            most_backlog,
        };
        let table = TableHalf {
            intake: Intake::new(),
            entry: ShardEntry { file: names.new_shard(), ..ShardEntry::default() },
            holdings: Holdings::new(),
            most_words: options.shard_words(),
            most_memory: spare - spare / 8,
        };
        Ok(Self { table, fulltext, scratch })
    }

    pub fn is_empty(&self) -> bool {
        self.table.entry.documents == 0
    }

    pub fn is_full(&self) -> bool {
        self.table.entry.full
    }

    /// Takes from the front of `items` until the shard is full, while `meanwhile` runs beside it. The files
    /// that end among them go to `ended`.
    pub fn add<T: Send>(
        &mut self,
        items: &mut VecDeque<Item>,
        ended: &mut Vec<(String, Reading)>,
        meanwhile: impl FnOnce() -> T + Send,
    ) -> Result<T> {
        let tokenised = AtomicBool::new(false);
        let ((result, prepared), indexed) = rayon::join(
            || {
                let both = rayon::join(meanwhile, || self.table.add(items, ended));
                tokenised.store(true, Relaxed);
                both
            },
            || self.fulltext.work_until(|| tokenised.load(Relaxed)),
        );
        indexed?;
        self.table.entry.full |= self.fulltext.writer.memory() > MOST_BYTES;
        self.fulltext.backlog_bytes += prepared.iter().map(Prepared::bytes).sum::<usize>();
        self.fulltext.backlog.extend(prepared);
        Ok(result)
    }

    /// Writes the shard's file, durably; `None` if it has no document.
    pub fn finish(self, names: &Names) -> Result<Option<(ShardEntry, Holdings)>> {
        let Self { table: TableHalf { intake, mut entry, holdings, .. }, mut fulltext, scratch } = self;
        if entry.documents == 0 {
            return Ok(None);
        }
        let path = names.folder.join(&entry.file);
        let mut file = SectionWriter::create(&path)?;
        let unfinished = Removed(path);
        Shard::write_header(&mut file)?;
        let (table, fulltext) = rayon::join(
            || intake.write(&mut file).and_then(|()| file.sync()),
            || fulltext.work_until(|| false).and_then(|()| fulltext.writer.finish()),
        );
        table?;
        fulltext?.copy_into(&mut file)?;
        drop(scratch);
        entry.checksum = file.finish()?;
        std::mem::forget(unfinished);
        Ok(Some((entry, holdings)))
    }
}

impl TableHalf {
    fn add(&mut self, items: &mut VecDeque<Item>, ended: &mut Vec<(String, Reading)>) -> Vec<Prepared> {
        let mut prepared = Vec::new();
        // The end of a file stays with its last document, even in a full shard.
        while let Some(item) =
            items.pop_front_if(|item| !self.entry.full || matches!(item, Item::EndOfFile(..)))
        {
            match item {
                Item::Document(stored) => prepared.push(self.add_document(stored)),
                Item::EndOfFile(hash, reading) => ended.push((hash, reading)),
            }
        }
        prepared
    }

    fn add_document(&mut self, Stored { document, source, source_hash }: Stored) -> Prepared {
        let host = site::host(&document.url);
        let added = self.intake.add(&document, &host, &source);
        match self.holdings.get_mut(&source_hash) {
            Some((first, last)) => {
                (*first, *last) = (document.record.min(*first), document.record.max(*last))
            }
            None => drop(self.holdings.insert(source_hash.clone(), (document.record, document.record))),
        }
        let entry = &mut self.entry;
        entry.documents += 1;
        entry.words += added.words;
        entry.text_bytes += document.text.len() as u64;
        entry.fingerprint = entry.fingerprint.wrapping_add(added.hash);

        let strings = self.intake.string_bytes();
        let postings = entry.words * POSTINGS_PER_WORD + strings as u64 * POSTINGS_PER_STRING_BYTE;
        entry.full = entry.words.max(entry.documents) >= self.most_words
            || self.intake.peak_memory() as u64 + postings >= self.most_memory
            || strings > MOST_BYTES;
        Prepared { document, symbols: added.symbols, host, source, source_hash }
    }
}

impl FullTextHalf {
    /// Works off the backlog until it is empty, or until it is short enough and `should_stop` says so.
    fn work_until(&mut self, should_stop: impl Fn() -> bool) -> Result<()> {
        while let Some(next) =
            self.backlog.pop_front_if(|_| self.backlog_bytes > self.most_backlog || !should_stop())
        {
            self.backlog_bytes -= next.bytes();
            self.writer.add(&next)?;
        }
        Ok(())
    }
}
