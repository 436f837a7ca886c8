//! One shard: an immutable file with the text of some documents, and a tantivy index of them.

use std::path::Path;
use std::sync::{Arc, Once, OnceLock};

use serde::{Deserialize, Serialize};

use super::content::{DocumentId, Documents, Stored, Stream, Vocabulary, WordText, section};
use super::fulltext::FullText;
use super::integrity;
use super::manifest::ShardEntry;
use super::storage::{Access, Kind, Scratch, SectionFile, SectionWriter, codec, physical_memory};
use crate::crawl::Document;
use crate::text::{TOKENISER_VERSION, UNICODE_VERSION};
use crate::{Error, Result};

const HEADER: Kind = section("shard");

/// By which rules the shard's text was split and folded.
#[derive(Serialize, Deserialize)]
struct Header {
    tokeniser: u32,
    unicode: (u8, u8, u8),
}

/// Some documents, with their text to the byte.
///
/// No method panics on a position or an id that is out of range.
pub struct Shard {
    /// The distinct words.
    pub vocabulary: Vocabulary,
    /// The text, symbol by symbol.
    pub stream: Stream,
    /// Where each document lies in the stream, and where it came from.
    pub documents: Documents,
    file: Arc<SectionFile>,
    unicode: (u8, u8, u8),
    fulltext: OnceLock<FullText>,
    advised: Once,
}

impl Shard {
    pub(super) fn write_header(file: &mut SectionWriter) -> Result<()> {
        file.put(HEADER, &codec::encode(&Header { tokeniser: TOKENISER_VERSION, unicode: UNICODE_VERSION }))
    }

    /// Opens the shard that the manifest in `folder` lists as `entry`.
    pub(super) fn open(folder: &Path, entry: &ShardEntry) -> Result<Self> {
        let path = &folder.join(&entry.file);
        let file = integrity::open(path, entry.checksum, entry.sound_at)?;
        let header: Header =
            codec::decode(&file.read(HEADER)?).map_err(|error| Error::damaged(path, error))?;
        if header.tokeniser != TOKENISER_VERSION {
            return Err(Error::input(format!(
                "{} was written by a later release of suchas, which splits words differently. Install a newer suchas",
                path.display()
            )));
        }
        let mut documents = Documents::open(&file)?;
        documents.rename_sources(&entry.renamed);
        Ok(Self {
            vocabulary: Vocabulary::open(&file)?,
            stream: Stream::open(&file)?,
            documents,
            file: Arc::new(file),
            unicode: header.unicode,
            fulltext: OnceLock::new(),
            advised: Once::new(),
        })
    }

    /// The tantivy half, which is opened when it is first needed.
    pub fn fulltext(&self) -> Result<&FullText> {
        if let Some(fulltext) = self.fulltext.get() {
            return Ok(fulltext);
        }
        let fulltext = FullText::open(&self.file)?;
        Ok(self.fulltext.get_or_init(|| fulltext))
    }

    /// The shard's file.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The size of that file.
    pub fn bytes(&self) -> u64 {
        self.file.bytes()
    }

    /// The version of Unicode by which its words were found and folded.
    pub fn unicode(&self) -> (u8, u8, u8) {
        self.unicode
    }

    /// The part of [`Self::bytes`] that a table reads.
    pub(super) fn stream_bytes(&self) -> u64 {
        self.stream.stream.bytes()
    }

    /// Says that much of it is about to be read, which changes how the file is paged in.
    pub fn expect_many_reads(&self) {
        let access = || if self.bytes() <= physical_memory() { Access::Whole } else { Access::Stretches };
        self.advised.call_once(|| self.advise(access()));
    }

    /// Only the stream is ever read a few bytes at a time.
    pub(super) fn advise(&self, access: Access) {
        match access {
            Access::Scattered => self.stream.stream.advise(access),
            _ => self.file.advise(access),
        }
    }

    /// Takes the file out of this process's memory, until it is read again.
    pub(super) fn release(&self) {
        self.file.release();
    }

    /// Checks every byte against its checksum.
    pub(super) fn verify(&self) -> Result<()> {
        self.file.verify()
    }

    /// The documents that are `wanted`, in order. Only a stretch of the file is in memory at a time.
    pub(super) fn stored(
        &self,
        wanted: impl Fn(DocumentId) -> bool + Send,
    ) -> Result<impl Iterator<Item = Stored> + Send> {
        const STRETCH: u32 = 1 << 22;
        let (Self { stream, documents, .. }, mut released) = (self, 0);
        self.advise(Access::Stretches);
        let stored = move |(number, id)| {
            let range = documents.range(number);
            let text = stream.text_with_gap(range.start..range.end + 1);
            let document = Document {
                url: documents.url(number).to_owned(),
                text,
                id,
                record: documents.record(number),
            };
            let (source, source_id) =
                (documents.source(number).to_owned(), documents.ledger_id(number).to_owned());
            if range.end - released > STRETCH || range.end + 1 == stream.len() {
                released = range.end;
                self.release();
            }
            Stored { document, source, source_id }
        };
        Ok(documents
            .ids()
            .zip(Documents::crawl_ids(&self.file)?)
            .filter(move |&(number, _)| wanted(number))
            .map(stored))
    }

    /// The text, to be sorted again.
    pub(super) fn word_text(&self) -> WordText<'_> {
        let Self { vocabulary, stream, documents, .. } = self;
        self.advise(Access::Stretches);
        let mut text = Scratch::new(stream.len() as usize);
        text.iter_mut().zip(0..).for_each(|(word, position)| *word = stream.word(position).index() as u32);
        let words = vocabulary.ids().map(|id| vocabulary.word(id)).collect();
        WordText { text, words, tokens: &stream.tokens, documents: documents.locator() }
    }
}
