//! Builds the tantivy half as one segment in a scratch folder, and then moves it into the shard.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tantivy::directory::MmapDirectory;
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::store::{Compressor, ZstdCompressor};
use tantivy::{IndexSettings, SingleSegmentIndexWriter, TantivyDocument};

use super::directory::{is_bookkeeping, with_kind};
use super::{Stored, postings, schema};
use crate::error::At;
use crate::index::storage::SectionWriter;
use crate::index::table::Numbered;
use crate::{Error, Result};

/// The memory for postings of tantivy's writer, which is given only stored fields.
const LEAST_ARENA: usize = 1 << 20;

pub(in crate::index) struct FullTextWriter {
    scratch: PathBuf,
    segment: SingleSegmentIndexWriter,
}

impl FullTextWriter {
    /// Creates the folder `scratch`.
    pub fn create(scratch: &Path) -> Result<Self> {
        fs::create_dir(scratch).at(scratch)?;
        let settings = IndexSettings {
            docstore_compression: Compressor::Zstd(ZstdCompressor { compression_level: Some(1) }),
            docstore_blocksize: 256 << 10,
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        let builder = tantivy::Index::builder().schema(schema::schema()).settings(settings);
        let directory = MmapDirectory::open(scratch).map_err(io::Error::other).at(scratch)?;
        let segment =
            builder.single_segment_index_writer(directory, LEAST_ARENA).map_err(failure(scratch))?;
        Ok(Self { scratch: scratch.to_owned(), segment })
    }

    pub fn store(&mut self, Stored { document, source, source_hash }: &Stored, host: &str) -> Result<()> {
        let mut fields = TantivyDocument::with_capacity(document.text.len() + 1024);
        fields.add_text(schema::TEXT, &document.text);
        fields.add_text(schema::URL, &document.url);
        fields.add_text(schema::HOST, host);
        fields.add_text(schema::SOURCE, source);
        fields.add_text(schema::SOURCE_HASH, source_hash);
        fields.add_u64(schema::RECORD, document.record);
        fields.add_text(schema::ID, &document.id);
        self.segment.add_document(fields).map_err(failure(&self.scratch))
    }

    /// Writes the segment's files. `text` has the documents that were stored, in the same order.
    pub fn finish(self, text: &Numbered) -> Result<FinishedFullText> {
        let index = self.segment.finalize().map_err(failure(&self.scratch))?;
        for segment in index.searchable_segments().map_err(failure(&self.scratch))? {
            for empty in [SegmentComponent::Terms, SegmentComponent::Postings, SegmentComponent::Positions] {
                fs::remove_file(self.scratch.join(segment.relative_path(empty))).at(&self.scratch)?;
            }
            let serializer = InvertedIndexSerializer::open(&segment).map_err(failure(&self.scratch))?;
            postings::write(text, serializer).at(&self.scratch)?;
        }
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
