//! How is a shard written, opened and searched?
//!
//! An index is a folder with a manifest and immutable shards. [`Writer`] adds to it and [`Index`] reads it.

mod build;
pub(crate) mod cache;
mod folder;
mod fulltext;
mod integrity;
mod journal;
mod ledger;
mod manifest;
mod shard;
mod site;
mod storage;
mod table;

pub use build::{BuildOptions, Builders, Outcome, Writer, carry_out};
pub use folder::{Index, Totals, open_shard};
pub use fulltext::Selector;
pub use ledger::{Reading, Source};
pub use shard::Shard;
pub use site::{domains, typed_host};
pub(crate) use storage::{codec, memory_allowed, physical_memory, prefetch};
pub use table::{Batch, Count, Documents, Hits, Stream, Table, WordId};
