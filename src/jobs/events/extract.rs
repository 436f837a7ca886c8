//! `events extract`: applies a saved model to files, or to documents of the index.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::files::{PATTERNS, read_model, read_patterns};
use crate::crawl::{self, Document, Entry, ReadOptions, Reader};
use crate::events::{Extraction, Extractor, Model, Parser, Role, Story, WordNet, extract_matching};
use crate::jobs::counted;
use crate::progress::{Amount, Progress};
use crate::query::Corpus;
use crate::report::Cell::{Decimal, Text};
use crate::report::RowSink;
use crate::{Error, Result};

const COLUMNS: [&str; 6] = ["url", "role", "filler", "probability", "pattern", "evidence"];
/// Documents are parsed, on all threads, once they come to this much text.
const BATCH_BYTES: usize = 8 << 20;

/// A saved model, ready to extract.
pub struct Loaded {
    model: Model,
    parser: Parser,
}

impl Loaded {
    /// Reads the model in `folder`. One that extracts by patterns takes them from its `patterns.tsv`, so that
    /// edits count. `wordnet` and `min_probability` override those that it was learned with.
    pub fn open(folder: &Path, wordnet: Option<&Path>, min_probability: Option<f64>) -> Result<Self> {
        let mut model = read_model(folder)?;
        model.min_probability = min_probability.unwrap_or(model.min_probability);
        if !(0.0..=1.0).contains(&model.min_probability) {
            return Err(Error::input("give --min-probability a number from 0 to 1"));
        }
        model.wordnet = wordnet.unwrap_or(&model.wordnet).to_owned();
        let parser = Parser::new(WordNet::open(&model.wordnet)?);
        if model.is_rules() {
            model.rules = read_patterns(&folder.join(PATTERNS), &model.roles, &parser)?;
        }
        Ok(Self { model, parser })
    }

    /// Extracts from the documents that match `query`, in the order of their URLs.
    pub fn extract_matching(
        &self,
        corpus: &Corpus,
        query: &str,
        sink: &mut dyn RowSink,
        progress: &dyn Progress,
    ) -> Result<()> {
        progress.stage("Extracting", Amount::Unknown);
        let stories = extract_matching(corpus, query, &self.model)?;
        progress.note(&format!("found fillers in {}", counted(stories.len() as u64, "document")));
        sink.columns(&COLUMNS)?;
        stories.iter().try_for_each(|story| self.write(story, sink))
    }

    /// Extracts from the files at and below `paths`, in their order, and says whether all could be read.
    pub fn extract_files(
        &self,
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
        let extractor = Extractor::new(&self.model, &self.parser)?;
        sink.columns(&COLUMNS)?;
        let mut flush = |batch: &mut Vec<Document>| {
            let story = |Document { url, text, .. }| Story { url, extractions: extractor.extract(&text) };
            let stories: Vec<Story> = batch.par_drain(..).map(story).collect();
            stories.iter().try_for_each(|story| self.write(story, sink)).and_then(|()| progress.checkpoint())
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
                        progress.warn(&format!(
                            "{}, at byte {}: {}",
                            file.display(),
                            loss.offset,
                            loss.cause
                        ));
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

    fn write(&self, story: &Story, sink: &mut dyn RowSink) -> Result<()> {
        write_rows(&story.url, &story.extractions, &self.model.roles, sink)
    }
}

/// The rows of one document, under [`COLUMNS`].
pub(super) fn write_rows(
    url: &str,
    found: &[Extraction],
    roles: &[Role],
    sink: &mut dyn RowSink,
) -> Result<()> {
    found.iter().try_for_each(|Extraction { role, filler, probability, pattern, evidence }| {
        sink.row(&[
            Text(url),
            Text(&roles[*role].name),
            Text(filler),
            Decimal(*probability, 3),
            Text(pattern),
            Text(evidence),
        ])
    })
}
