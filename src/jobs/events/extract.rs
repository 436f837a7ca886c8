//! `events extract`: applies a model to texts, to files, or to documents of the index.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::crawl::{self, Document, Entry, ReadOptions, Reader};
use crate::events::{Extraction, Extractor, Role, Story};
use crate::jobs::counted;
use crate::progress::{Amount, Progress};
use crate::query::Corpus;
use crate::report::Cell::{self, Decimal, Integer, Text};
use crate::report::RowSink;
use crate::{Error, Result};

const COLUMNS: [&str; 7] = ["url", "role", "filler", "probability", "pattern", "evidence", "event"];
/// Documents are parsed, on all threads, once they come to this much text.
const BATCH_BYTES: usize = 8 << 20;

/// Extracts from the documents that match `query`, in the order of their URLs.
pub fn extract_matching(
    extractor: &Extractor,
    corpus: &Corpus,
    query: &str,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    progress.stage("Extracting", Amount::Unknown);
    let stories = extractor.extract_matching(corpus, query)?;
    progress.note(&format!("found fillers in {}", counted(stories.len() as u64, "document")));
    sink.columns(&COLUMNS)?;
    stories.iter().try_for_each(|story| {
        write_rows(Text(&story.url), &story.extractions, &extractor.model().roles, sink)
    })
}

/// Extracts from `texts`. In place of a URL, each has its number, from 1, in the column `id`.
pub fn extract_texts(
    extractor: &Extractor,
    texts: &[String],
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let extract = |text: &String| progress.checkpoint().map(|()| extractor.extract(text));
    let found: Vec<_> = texts.par_iter().map(extract).collect::<Result<_>>()?;
    sink.columns(&[&["id"], &COLUMNS[1..]].concat())?;
    found
        .iter()
        .zip(1..)
        .try_for_each(|(found, id)| write_rows(Integer(id), found, &extractor.model().roles, sink))
}

/// Extracts from the files at and below `paths`, in their order, and says whether all could be read.
pub fn extract_files(
    extractor: &Extractor,
    paths: &[PathBuf],
    options: &ReadOptions,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<bool> {
    let crawl::Found { files, strays } = crawl::find(paths, options)?;
    strays.iter().for_each(|stray| crawl::tell_of_stray(stray, progress));
    if files.is_empty() {
        return Err(Error::input("no data file was found. `suchas index --help` lists the formats"));
    }
    sink.columns(&COLUMNS)?;
    let mut flush = |batch: &mut Vec<Document>| {
        let story = |Document { url, text, .. }| Story { url, extractions: extractor.extract(&text) };
        let stories: Vec<Story> = batch.par_drain(..).map(story).collect();
        stories
            .iter()
            .try_for_each(|story| {
                write_rows(Text(&story.url), &story.extractions, &extractor.model().roles, sink)
            })
            .and_then(|()| progress.checkpoint())
    };
    progress.stage("Extracting", Amount::Steps(files.len() as u64));
    let (mut batch, mut bytes, mut complete) = (Vec::new(), 0, true);
    for file in &files {
        for entry in Reader::open(file, options)? {
            match entry {
                Entry::Document(mut document) => {
                    if document.url.is_empty() {
                        document.url = format!("{}#{}", file.display(), document.record);
                    }
                    bytes += document.text.len();
                    batch.push(document);
                }
                Entry::Loss(loss) => {
                    progress.warn(&format!("{}, at byte {}: {}", file.display(), loss.offset, loss.cause));
                    complete = false;
                }
                Entry::Remark(_) => {}
            }
            if bytes >= BATCH_BYTES {
                flush(&mut batch)?;
                bytes = 0;
            }
        }
        progress.advance(1);
    }
    flush(&mut batch).map(|()| complete)
}

/// The rows of one document, under [`COLUMNS`].
pub(super) fn write_rows(
    document: Cell,
    found: &[Extraction],
    roles: &[Role],
    sink: &mut dyn RowSink,
) -> Result<()> {
    found.iter().try_for_each(|Extraction { event, role, filler, probability, pattern, evidence }| {
        sink.row(&[
            document,
            Text(&roles[*role].name),
            Text(filler),
            Decimal(*probability, 3),
            Text(pattern),
            Text(evidence),
            Integer(*event as u64),
        ])
    })
}
