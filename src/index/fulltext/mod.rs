//! The tantivy half of a shard: postings with positions.

mod directory;
mod postings;
mod reader;
mod schema;
mod writer;

pub(super) use reader::open_segment;
pub use reader::{FullText, Selector};
pub(super) use writer::FullTextFiles;
