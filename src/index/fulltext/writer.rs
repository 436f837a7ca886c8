//! Builds the tantivy half as one segment in a scratch folder, and then moves it into the shard.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tantivy::directory::MmapDirectory;
use tantivy::store::{Compressor, ZstdCompressor};
use tantivy::tokenizer::TokenizerManager;
use tantivy::{IndexSettings, SingleSegmentIndexWriter, TantivyDocument};

use super::directory::{is_bookkeeping, with_kind};
use super::schema::{self, Symbols};
use crate::crawl::Document;
use crate::error::At;
use crate::index::site;
use crate::index::storage::SectionWriter;
use crate::{Error, Result};

/// Only sets the first size of tantivy's table of terms: a lone segment is never flushed early.
const ARENA_HINT: usize = 8 << 20;

/// A document that has been through the tokeniser, and waits for tantivy.
pub(in crate::index) struct Prepared {
    pub document: Document,
    pub symbols: String,
    pub host: String,
    pub source: String,
    pub source_hash: String,
}

impl Prepared {
    /// About the memory that it holds.
    pub fn bytes(&self) -> usize {
        self.document.text.capacity() + self.symbols.capacity() + self.document.url.len() + 512
    }
}

pub(in crate::index) struct FullTextWriter {
    scratch: PathBuf,
    segment: SingleSegmentIndexWriter,
}

impl FullTextWriter {
    /// Creates the folder `scratch`.
    pub fn create(scratch: &Path) -> Result<Self> {
        fs::create_dir(scratch).at(scratch)?;
        let tokenizers = TokenizerManager::default();
        tokenizers.register(schema::TOKENIZER, Symbols::default());
        let settings = IndexSettings {
            docstore_compression: Compressor::Zstd(ZstdCompressor { compression_level: Some(1) }),
            docstore_blocksize: 256 << 10,
            // The two halves of a shard keep two threads busy.
            docstore_compress_dedicated_thread: rayon::current_num_threads() > 2,
            ..IndexSettings::default()
        };
        let builder =
            tantivy::Index::builder().schema(schema::schema()).settings(settings).tokenizers(tokenizers);
        let directory = MmapDirectory::open(scratch).map_err(io::Error::other).at(scratch)?;
        let segment = builder.single_segment_index_writer(directory, ARENA_HINT).map_err(failure(scratch))?;
        Ok(Self { scratch: scratch.to_owned(), segment })
    }

    pub fn add(&mut self, prepared: &Prepared) -> Result<()> {
        let Prepared { document, symbols, host, source, source_hash } = prepared;
        let mut fields = TantivyDocument::with_capacity(prepared.bytes());
        fields.add_text(schema::SYMBOLS, symbols);
        site::domains(host).for_each(|domain| fields.add_text(schema::DOMAINS, domain));
        fields.add_text(schema::TEXT, &document.text);
        fields.add_text(schema::URL, &document.url);
        fields.add_text(schema::HOST, host);
        fields.add_text(schema::SOURCE, source);
        fields.add_text(schema::SOURCE_HASH, source_hash);
        fields.add_u64(schema::RECORD, document.record);
        fields.add_text(schema::ID, &document.id);
        self.segment.add_document(fields).map_err(failure(&self.scratch))
    }

    /// The memory that the postings take so far.
    pub fn memory(&self) -> usize {
        self.segment.mem_usage()
    }

    /// Writes the segment's files.
    pub fn finish(self) -> Result<FinishedFullText> {
        self.segment.finalize().map_err(failure(&self.scratch))?;
        Ok(FinishedFullText { scratch: self.scratch })
    }
}

pub(in crate::index) struct FinishedFullText {
    scratch: PathBuf,
}

impl FinishedFullText {
    pub fn copy_into(self, file: &mut SectionWriter) -> Result<()> {
        let entries =
            fs::read_dir(&self.scratch).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.at(&self.scratch)?;
        paths.retain(|path| !is_bookkeeping(path));
        paths.sort();
        for path in paths {
            let mut part = io::BufReader::with_capacity(1 << 18, File::open(&path).at(&path)?);
            with_kind(&path, |kind| file.put_with(kind, |out| io::copy(&mut part, out).map(drop)))?;
        }
        Ok(())
    }
}

fn failure(scratch: &Path) -> impl FnOnce(tantivy::TantivyError) -> Error {
    |error| Error::Io { path: scratch.to_owned(), source: io::Error::other(error) }
}
