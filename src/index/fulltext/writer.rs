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
use super::{postings, schema};
use crate::error::At;
use crate::index::content::Numbered;
use crate::index::storage::SectionWriter;
use crate::{Error, Result};

/// The memory for postings of tantivy's writer, which is given only empty documents.
const LEAST_ARENA: usize = 1 << 20;

/// The files of the tantivy half, in their scratch folder.
pub(in crate::index) struct FullTextFiles<'a> {
    scratch: &'a Path,
}

impl<'a> FullTextFiles<'a> {
    /// Creates the folder `scratch`, and indexes `text` in it.
    pub fn write(scratch: &'a Path, text: &Numbered) -> Result<Self> {
        fs::create_dir(scratch).at(scratch)?;
        let settings = IndexSettings {
            docstore_compression: Compressor::Zstd(ZstdCompressor::default()),
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        let builder = tantivy::Index::builder().schema(schema::schema()).settings(settings);
        let directory = MmapDirectory::open(scratch).map_err(io::Error::other).at(scratch)?;
        let mut segment: SingleSegmentIndexWriter =
            builder.single_segment_index_writer(directory, LEAST_ARENA).map_err(failure(scratch))?;
        text.hosts()
            .try_for_each(|_| segment.add_document(TantivyDocument::with_capacity(0)))
            .map_err(failure(scratch))?;

        let index = segment.finalize().map_err(failure(scratch))?;
        for segment in index.searchable_segments().map_err(failure(scratch))? {
            for empty in [SegmentComponent::Terms, SegmentComponent::Postings, SegmentComponent::Positions] {
                fs::remove_file(scratch.join(segment.relative_path(empty))).at(scratch)?;
            }
            let serializer = InvertedIndexSerializer::open(&segment).map_err(failure(scratch))?;
            postings::write(text, serializer).at(scratch)?;
        }
        Ok(Self { scratch })
    }

    pub fn copy_into(self, file: &mut SectionWriter) -> Result<()> {
        let entries =
            fs::read_dir(self.scratch).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.at(self.scratch)?;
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
