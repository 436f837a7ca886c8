//! Builds one shard, and its table beside it.

use std::collections::VecDeque;

use super::feed::Item;
use super::names::{Names, Unfinished};
use super::{BuildOptions, FIXED_MEMORY, table_writer};
use crate::Result;
use crate::index::content::{Intake, Numbered, Stored};
use crate::index::fulltext::FullTextFiles;
use crate::index::ledger::{Holdings, LeftOut};
use crate::index::manifest::{Ended, ShardEntry, Step};
use crate::index::storage::SectionWriter;
use crate::index::table::sort;
use crate::index::{Shard, site};

/// Offsets into strings have 32 bits.
const MOST_STRING_BYTES: usize = 2 << 30;

/// The least memory in which a shard of `words` words of ordinary text is sure to be built.
pub(super) fn memory_for(words: u64) -> u64 {
    FIXED_MEMORY + words * 32
}

/// The documents that have been tokenised.
pub(super) struct ShardWriter {
    intake: Intake,
    entry: ShardEntry,
    holdings: Holdings,
    left_out: LeftOut,
    /// The files that end among them.
    ended: Vec<Ended>,
    most_words: u64,
    most_memory: u64,
}

impl ShardWriter {
    pub fn new(names: &Names, options: &BuildOptions) -> Self {
        Self {
            intake: Intake::new(),
            entry: ShardEntry { file: names.new_shard(), ..ShardEntry::default() },
            holdings: Holdings::new(),
            left_out: LeftOut::new(),
            ended: Vec::new(),
            most_words: options.shard_words(),
            // The documents on their way in take a few hundredths.
            most_memory: options.memory.saturating_sub(FIXED_MEMORY + options.memory / 32),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entry.documents == 0
    }

    pub fn is_full(&self) -> bool {
        self.entry.full
    }

    /// A bound on the memory that it holds now.
    pub fn memory(&self) -> u64 {
        self.intake.memory() as u64 + FIXED_MEMORY
    }

    /// A bound on the memory that the shard takes from now until it is written.
    fn peak_memory(&self) -> u64 {
        // The postings are made from the stream while the suffixes are sorted.
        (self.intake.memory() + self.intake.symbols() * (size_of::<u32>() + sort::BYTES_PER_SYMBOL)) as u64
    }

    /// What the build may use beside this shard until it is written.
    pub fn spare_memory(&self) -> u64 {
        self.most_memory.saturating_sub(self.peak_memory())
    }

    /// Takes from the front of `items` until the shard is full.
    pub fn add(&mut self, items: &mut VecDeque<Item>) {
        // The end of a file stays with its last document, even in a full shard.
        while let Some(item) =
            items.pop_front_if(|item| !self.entry.full || matches!(item, Item::EndOfFile(..)))
        {
            match item {
                Item::Document(stored) => self.add_document(&stored),
                Item::Duplicate(source, duplicate) => {
                    self.left_out.entry(source).or_default().push(duplicate)
                }
                Item::EndOfFile(ended) => self.ended.push(ended),
            }
        }
    }

    fn add_document(&mut self, stored: &Stored) {
        let Stored { document, source_id, .. } = stored;
        let added = self.intake.add(stored, &site::host(&document.url));
        match self.holdings.get_mut(source_id) {
            Some((first, last)) => {
                (*first, *last) = (document.record.min(*first), document.record.max(*last))
            }
            None => drop(self.holdings.insert(source_id.clone(), (document.record, document.record))),
        }
        let entry = &mut self.entry;
        entry.documents += 1;
        entry.words += added.words;
        entry.text_bytes += document.text.len() as u64;
        entry.fingerprint = entry.fingerprint.wrapping_add(added.hash);

        self.entry.full = entry.words.max(entry.documents) >= self.most_words
            || self.peak_memory() >= self.most_memory
            || self.intake.string_bytes() > MOST_STRING_BYTES;
    }

    /// Writes the shard and its table, durably, unless it has no document.
    pub fn finish(self, names: &Names) -> Result<Step> {
        let Self { intake, mut entry, holdings, left_out, ended, .. } = self;
        if entry.documents == 0 {
            return Ok(Step { shard: None, table: None, left_out, ended });
        }
        let (text, path) = (intake.finish(), names.folder.join(&entry.file));
        let file = SectionWriter::create(&path)?;
        let unfinished = Unfinished(path);
        let (table, checksum) = rayon::join(
            || table_writer::sort(names, &entry.file, text.word_text()),
            || write_shard(file, &text, &Unfinished(names.new_temporary())),
        );
        let table = table?;
        (entry.checksum, entry.sound_at) = (checksum?, unfinished.keep()?);
        Ok(Step { shard: Some((entry, holdings)), table: Some(table), left_out, ended })
    }
}

/// Returns the file's checksum.
fn write_shard(mut file: SectionWriter, text: &Numbered, scratch: &Unfinished) -> Result<u64> {
    Shard::write_header(&mut file)?;
    text.write(&mut file)?;
    FullTextFiles::write(&scratch.0, text)?.copy_into(&mut file)?;
    file.finish()
}
