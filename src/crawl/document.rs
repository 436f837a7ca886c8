//! What a reader yields, and what it can be told.

use serde::{Deserialize, Serialize};

use super::language;
use crate::{Error, Result};

/// The most text that one document may have. A larger record is a [`Loss`].
pub const MAX_TEXT_BYTES: usize = 64 << 20;

/// One page of a crawl.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// Where the page came from; empty if the file does not say.
    pub url: String,
    /// The page's text. A line break in it is a break.
    pub text: String,
    /// The record's own name, such as its `WARC-Record-ID`; empty if it has none.
    pub id: String,
    /// Which WARC record, line or row of its file this is, counting from 1. It rises through a file.
    pub record: u64,
}

/// A part of a file that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loss {
    /// The byte offset at which it starts, in the decompressed file.
    pub offset: u64,
    /// What is wrong there.
    pub cause: String,
}

/// One thing found while reading a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A page to index.
    Document(Document),
    /// Damage. Reading goes on after it where it can.
    Loss(Loss),
    /// A record that was left out on purpose or mended, by a reason that completes "3 records ...", such
    /// as "left out for being in another language" or "had invalid UTF-8 replaced". A mended record also yields its document.
    Remark(&'static str),
}

/// How files are read. The same file and options always yield the same entries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// The field that holds the text in JSON Lines and Parquet, where the usual names do not.
    pub text_field: Option<String>,
    /// The field that holds the URL, likewise.
    pub url_field: Option<String>,
    /// ISO 639-3 codes of the languages to keep; empty keeps all.
    pub languages: Vec<String>,
    /// Whether each line of a `.txt` file is a document, rather than the whole file.
    #[serde(default)]
    pub lines: bool,
}

impl ReadOptions {
    /// Refuses options that could only leave every document out.
    pub(crate) fn check(&self) -> Result<()> {
        if [&self.text_field, &self.url_field].into_iter().flatten().any(String::is_empty) {
            return Err(Error::input("a field's name is empty. Give one such as text or metadata.url"));
        }
        self.languages.iter().try_for_each(|code| language::check(code))
    }
}
