//! How is an index written, opened and searched?
//!
//! An index is a folder with a manifest and immutable files: shards, which hold the text, and tables, each of which
//! finds phrases in some shards. [`Writer`] adds to it and [`Index`] reads it.

mod build;
pub(crate) mod cache;
mod content;
mod folder;
mod fulltext;
mod integrity;
mod journal;
mod ledger;
mod listing;
mod manifest;
mod shard;
mod site;
mod storage;
mod table;
#[cfg(test)]
pub(crate) mod testing;
mod verify;

pub use build::{BuildOptions, Builders, Outcome, Writer, carry_out};
pub use content::{DocumentId, DocumentIds, Documents, Stream, WordId};
pub use folder::{Index, Totals, open_table};
pub use fulltext::Selector;
pub use ledger::{Reading, Source};
pub use shard::Shard;
pub use site::{domains, typed_host};
pub(crate) use storage::{codec, memory_allowed, physical_memory, prefetch};
pub use table::{Batch, Branch, Count, Hits, Member, Place, Table, WordCode};
