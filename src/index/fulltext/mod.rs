//! The tantivy half of a shard: postings with positions, and the stored documents.

mod directory;
mod postings;
mod reader;
mod schema;
mod writer;

pub(super) use reader::Stored;
pub use reader::{FullText, Selector};
pub(super) use writer::FullTextWriter;
