//! One shard: an immutable file with a phrase table and a tantivy index of the same documents.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Once, OnceLock};

use serde::{Deserialize, Serialize};

use super::fulltext::{FullText, Selector};
use super::integrity;
use super::manifest::ShardEntry;
use super::storage::{Kind, SectionFile, SectionWriter, Stamp, codec};
use super::table::Table;
use crate::text::{TOKENISER_VERSION, UNICODE_VERSION};
use crate::{Error, Result};

const HEADER: Kind = Kind { name: "shard", version: 1 };

/// By which rules the shard's text was split and folded.
#[derive(Serialize, Deserialize)]
struct Header {
    tokeniser: u32,
    unicode: (u8, u8, u8),
}

/// Documents that answer requests on their own.
pub struct Shard {
    /// The phrase table.
    pub table: Table,
    file: Arc<SectionFile>,
    unicode: (u8, u8, u8),
    fulltext: OnceLock<FullText>,
    advised: Once,
}

impl Shard {
    pub(super) fn write_header(file: &mut SectionWriter) -> Result<()> {
        file.put(HEADER, &codec::encode(&Header { tokeniser: TOKENISER_VERSION, unicode: UNICODE_VERSION }))
    }

    /// Opens the shard that a manifest lists as `entry`. A file that has changed since is checked whole.
    pub(super) fn open_listed(path: &Path, entry: &ShardEntry) -> Result<Self> {
        let file = SectionFile::open(path).map_err(|error| match error {
            Error::Io { source, .. } if source.kind() == ErrorKind::NotFound => {
                Error::damaged(path, "it is missing")
            }
            error => error,
        })?;
        if file.checksum() != entry.checksum {
            return Err(Error::damaged(path, "it is another shard than the manifest names"));
        }
        integrity::check(&file, entry.sound_at)?;
        let mut shard = Self::of(file)?;
        shard
            .table
            .documents
            .rename_sources(entry.renamed.values().map(|name| (&*name.from, &*name.to)).collect());
        Ok(shard)
    }

    fn of(file: SectionFile) -> Result<Self> {
        let path = file.path();
        let header: Header =
            codec::decode(&file.read(HEADER)?).map_err(|error| Error::damaged(path, error))?;
        if header.tokeniser != TOKENISER_VERSION {
            return Err(Error::input(format!(
                "{} was written by a later release of suchas, which splits words differently. Upgrade suchas",
                path.display()
            )));
        }
        Ok(Self {
            table: Table::open(&file)?,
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

    /// The file's time of change when it was opened.
    pub(super) fn changed(&self) -> Option<Stamp> {
        self.file.changed()
    }

    /// Says that far more than a few phrases are about to be looked up, which changes how the file is paged in.
    pub fn expect_many_reads(&self) {
        self.advised.call_once(|| self.file.expect_many_reads());
    }

    /// Runs `work`, which reads this shard. Damage that came after opening, or from the disk itself, may
    /// make it panic. The file is checked then, and any damage is returned as the cause.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            self.file.verify()?;
            panic::resume_unwind(panic)
        })
    }

    /// Checks every byte against its checksum, and the table's document counts against tantivy's for phrases
    /// spread over the text. Returns how many phrases that was.
    pub fn verify(&self) -> Result<u64> {
        const PLACES: u32 = 200;
        self.file.verify()?;
        let (Table { stream, vocabulary, documents, .. }, fulltext) = (&self.table, self.fulltext()?);
        let disagreement = |what: &str, ours: u64, theirs: u64| {
            Error::damaged(self.path(), format!("its table counts {ours} {what}, and tantivy {theirs}"))
        };
        if documents.len() != fulltext.documents() {
            return Err(disagreement("documents", documents.len().into(), fulltext.documents().into()));
        }
        let phrase_at = |(number, start): (usize, u32)| {
            let words = (start..).map(|position| stream.word(position)).take_while(|word| word.is_word());
            words.take(1 + number % 5).collect::<Vec<_>>()
        };
        let starts = (1..stream.len()).step_by(stream.len().div_ceil(PLACES) as usize);
        // Each phrase costs tantivy all its words' positions, and repetitive text gives the same few again and again.
        let phrases: BTreeSet<_> =
            starts.enumerate().map(phrase_at).filter(|phrase| !phrase.is_empty()).collect();
        for phrase in &phrases {
            let symbols: Vec<String> = phrase.iter().map(|&word| vocabulary.word(word).to_owned()).collect();
            let (ours, what) = (
                self.table.find(phrase).count().documents,
                format!("documents with {:?}", symbols.join(" ")),
            );
            let theirs = fulltext.count(&Selector::Phrase(symbols))?;
            if ours != theirs {
                return Err(disagreement(&what, ours, theirs));
            }
        }
        Ok(phrases.len() as u64)
    }
}
