//! What a shard holds: its text to the byte, its words and its documents. `docs/format.md` has the layout.

mod documents;
mod intake;
mod numbered;
mod stream;
mod vocabulary;

pub use documents::{DocumentId, DocumentIds, Documents};
pub(super) use documents::{Locator, TextHash};
pub(super) use intake::Intake;
pub(super) use numbered::Numbered;
pub use stream::{Stream, Token};
pub use vocabulary::{Vocabulary, WordId};

use super::storage::{Kind, Scratch};
use crate::crawl::Document;

/// A section of a shard. They change version together.
pub(super) const fn section(name: &str) -> Kind<'_> {
    Kind { name, version: 2 }
}

/// A document with all that is needed to index it.
pub(super) struct Stored {
    pub document: Document,
    /// The name of its file.
    pub source: String,
    /// The id of that file in the ledger.
    pub source_id: String,
}

/// A shard's text as plain word ids, from which its suffixes are sorted.
pub(super) struct WordText<'a> {
    /// It starts and ends with [`WordId::END`].
    pub text: Scratch<u32>,
    /// By id.
    pub words: Vec<&'a str>,
    /// By piece.
    pub tokens: &'a [Token],
    pub documents: Locator<'a>,
}
