//! Asks the tantivy half which documents match.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tantivy::postings::Postings;
use tantivy::query::{
    AllQuery, BooleanQuery, EmptyQuery, EnableScoring, Occur, PhraseQuery, Query, TermQuery, Weight,
};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, SegmentReader, Term};

use super::directory::SectionDirectory;
use super::schema;
use crate::index::content::DocumentId;
use crate::index::storage::SectionFile;
use crate::{Error, Result};

/// Which documents are wanted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Selector {
    /// Those with these [`crate::text::symbols`] in a row.
    Phrase(Vec<String>),
    /// Those from this host, in small letters, or from a subdomain of it.
    Site(String),
    /// Those that match every one.
    All(Vec<Selector>),
    /// Those that match at least one.
    Any(Vec<Selector>),
    /// Those that do not match.
    Not(Box<Selector>),
}

impl Selector {
    fn query(&self) -> Box<dyn Query> {
        let term = |term| Box::new(TermQuery::new(term, IndexRecordOption::Basic));
        match self {
            Self::Phrase(symbols) => match &symbols[..] {
                [] => Box::new(EmptyQuery),
                [word] => term(schema::symbol_term(word)),
                _ => Box::new(PhraseQuery::new(
                    symbols.iter().map(|symbol| schema::symbol_term(symbol)).collect(),
                )),
            },
            Self::Site(domain) => term(Term::from_field_text(schema::DOMAINS, domain)),
            Self::All(parts) => Box::new(BooleanQuery::intersection(parts.iter().map(Self::query).collect())),
            Self::Any(parts) => Box::new(BooleanQuery::union(parts.iter().map(Self::query).collect())),
            Self::Not(part) => Box::new(BooleanQuery::new(vec![
                (Occur::Must, Box::new(AllQuery)),
                (Occur::MustNot, part.query()),
            ])),
        }
    }
}

/// The one segment of the tantivy index that lies in `file`.
pub(in crate::index) fn open_segment(file: &Arc<SectionFile>) -> Result<SegmentReader> {
    let damaged = |error| Error::damaged(file.path(), error);
    let index = tantivy::Index::open(SectionDirectory(file.clone())).map_err(damaged)?;
    match &index.searchable_segments().map_err(damaged)?[..] {
        [segment] => SegmentReader::open(segment).map_err(damaged),
        _ => Err(Error::damaged(file.path(), "its tantivy half is not one segment")),
    }
}

/// The tantivy half of a shard.
pub struct FullText {
    path: PathBuf,
    segment: SegmentReader,
}

impl FullText {
    pub(in crate::index) fn open(file: &Arc<SectionFile>) -> Result<Self> {
        Ok(Self { path: file.path().to_owned(), segment: open_segment(file)? })
    }

    /// The number of documents.
    pub fn documents(&self) -> u32 {
        self.segment.max_doc()
    }

    /// How many documents match.
    pub fn count(&self, selector: &Selector) -> Result<u64> {
        self.weight(selector)?.count(&self.segment).map(u64::from).map_err(|error| self.damaged(error))
    }

    /// The documents that match, in rising order.
    pub fn select(&self, selector: &Selector) -> Result<Vec<DocumentId>> {
        let mut documents = Vec::new();
        let found = self.weight(selector)?.for_each_no_score(&self.segment, &mut |more| {
            documents.extend(more.iter().copied().map(DocumentId))
        });
        found.map(|()| documents).map_err(|error| self.damaged(error))
    }

    /// How often a folded word occurs in each of `documents`, which are in rising order.
    pub fn frequencies(&self, word: &str, documents: &[DocumentId]) -> Result<Vec<u32>> {
        let inverted = self.segment.inverted_index(schema::SYMBOLS).map_err(|error| self.damaged(error))?;
        let postings = inverted.read_postings(&schema::symbol_term(word), IndexRecordOption::WithFreqs);
        let Some(mut postings) = postings.map_err(|error| self.damaged(error))? else {
            return Ok(vec![0; documents.len()]);
        };
        let frequency = |&DocumentId(document): &DocumentId| {
            if postings.doc() <= document && postings.seek(document) == document {
                postings.term_freq()
            } else {
                0
            }
        };
        Ok(documents.iter().map(frequency).collect())
    }

    fn weight(&self, selector: &Selector) -> Result<Box<dyn Weight>> {
        selector
            .query()
            .weight(EnableScoring::disabled_from_schema(self.segment.schema()))
            .map_err(|error| self.damaged(error))
    }

    fn damaged(&self, error: impl std::fmt::Display) -> Error {
        Error::damaged(&self.path, format!("its tantivy half cannot be read ({error})"))
    }
}
