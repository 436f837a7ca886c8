//! Builds one shard, its two halves side by side.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;

use super::BuildOptions;
use super::feed::Item;
use super::names::{self, Names};
use crate::Result;
use crate::error::At;
use crate::index::fulltext::{FullTextWriter, Stored};
use crate::index::ledger::{Holdings, LeftOut};
use crate::index::manifest::{Ended, ShardEntry, Step};
use crate::index::storage::{SectionWriter, Stamp};
use crate::index::table::Intake;
use crate::index::{Shard, site};

/// The program, the buffers of files, and tantivy's empty tables.
const FIXED_MEMORY: u64 = 50_000_000;
/// Offsets into strings have 32 bits.
const MOST_STRING_BYTES: usize = 2 << 30;

/// The least memory in which a shard of `words` words of ordinary text is sure to be built.
pub(super) fn memory_for(words: u64) -> u64 {
    FIXED_MEMORY + words * 32
}

pub(super) struct ShardWriter {
    text: Text,
    fulltext: FullTextWriter,
    /// Documents that have been tokenised, with their hosts. They are stored while the next are tokenised.
    unstored: Vec<(Stored, String)>,
    scratch: Removed,
}

/// A path that is deleted when this is dropped.
struct Removed(PathBuf);

impl Drop for Removed {
    fn drop(&mut self) {
        names::remove(&self.0);
    }
}

/// The documents that have been tokenised.
struct Text {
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
    pub fn create(names: &Names, options: &BuildOptions) -> Result<Self> {
        let scratch = Removed(names.new_temporary());
        let text = Text {
            intake: Intake::new(),
            entry: ShardEntry { file: names.new_shard(), ..ShardEntry::default() },
            holdings: Holdings::new(),
            left_out: LeftOut::new(),
            ended: Vec::new(),
            most_words: options.shard_words(),
            // The documents on their way in take a few hundredths.
            most_memory: options.memory.saturating_sub(FIXED_MEMORY + options.memory / 32),
        };
        Ok(Self { text, fulltext: FullTextWriter::create(&scratch.0)?, unstored: Vec::new(), scratch })
    }

    pub fn is_empty(&self) -> bool {
        self.text.entry.documents == 0
    }

    pub fn is_full(&self) -> bool {
        self.text.entry.full
    }

    /// A bound on the memory that it holds now.
    pub fn memory(&self) -> u64 {
        self.text.intake.memory() as u64 + FIXED_MEMORY
    }

    /// What the build may use beside this shard until it is written.
    pub fn spare_memory(&self) -> u64 {
        self.text.most_memory.saturating_sub(self.text.intake.peak_memory() as u64)
    }

    /// Takes from the front of `items` until the shard is full, while `meanwhile` runs beside it.
    pub fn add<T: Send>(
        &mut self,
        items: &mut VecDeque<Item>,
        meanwhile: impl FnOnce() -> T + Send,
    ) -> Result<T> {
        let unstored = std::mem::take(&mut self.unstored);
        let (tokenised, (result, stored)) = rayon::join(
            || self.text.add(items),
            || rayon::join(meanwhile, || store(&mut self.fulltext, unstored)),
        );
        self.unstored = tokenised;
        stored.map(|()| result)
    }

    /// Writes the shard's file, durably, unless it has no document.
    pub fn finish(self, names: &Names) -> Result<Step> {
        let Self {
            text: Text { intake, mut entry, holdings, left_out, ended, .. },
            mut fulltext,
            unstored,
            scratch,
        } = self;
        if entry.documents == 0 {
            return Ok(Step { shard: None, left_out, ended });
        }
        let path = names.folder.join(&entry.file);
        let mut file = SectionWriter::create(&path)?;
        let unfinished = Removed(path);
        Shard::write_header(&mut file)?;
        store(&mut fulltext, unstored)?;
        let text = intake.finish();
        let (table, fulltext) = rayon::join(|| text.write_table(&mut file), || fulltext.finish(&text));
        drop(text);
        table?;
        fulltext?.copy_into(&mut file)?;
        drop(scratch);
        entry.checksum = file.finish()?;
        entry.sound_at = Stamp::of_change(&fs::metadata(&unfinished.0).at(&unfinished.0)?);
        std::mem::forget(unfinished);
        Ok(Step { shard: Some((entry, holdings)), left_out, ended })
    }
}

fn store(fulltext: &mut FullTextWriter, documents: Vec<(Stored, String)>) -> Result<()> {
    documents.into_iter().try_for_each(|(stored, host)| fulltext.store(&stored, &host))
}

impl Text {
    fn add(&mut self, items: &mut VecDeque<Item>) -> Vec<(Stored, String)> {
        let mut tokenised = Vec::new();
        // The end of a file stays with its last document, even in a full shard.
        while let Some(item) =
            items.pop_front_if(|item| !self.entry.full || matches!(item, Item::EndOfFile(..)))
        {
            match item {
                Item::Document(stored) => {
                    let host = site::host(&stored.document.url);
                    self.add_document(&stored, &host);
                    tokenised.push((stored, host));
                }
                Item::Duplicate(source, duplicate) => {
                    self.left_out.entry(source).or_default().push(duplicate)
                }
                Item::EndOfFile(ended) => self.ended.push(ended),
            }
        }
        tokenised
    }

    fn add_document(&mut self, Stored { document, source, source_hash }: &Stored, host: &str) {
        let added = self.intake.add(document, host, source);
        match self.holdings.get_mut(source_hash) {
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

        entry.full = entry.words.max(entry.documents) >= self.most_words
            || self.intake.peak_memory() as u64 >= self.most_memory
            || self.intake.string_bytes() > MOST_STRING_BYTES;
    }
}
