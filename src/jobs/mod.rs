//! Whole jobs and experiments, as the command line and Python both call them.

mod bench;
pub mod classes;
mod count;
mod data;
pub mod events;
pub mod experiment;
mod hints;
mod index;
mod info;
mod look;
mod phrases;
pub mod relations;
mod run;
mod workload;

pub use bench::bench;
pub use count::{CountOptions, count, counts, grid};
pub use data::{DataOptions, Dataset, fetch_data};
pub use index::{forget, index, index_on, upgrade};
pub use info::{Info, SourceInfo, warn_if_incomplete};
pub use look::{fill, locate, overlap, search, wildcard_phrases};
pub use phrases::{PhraseFile, Phrases, read_patterns};
pub use run::run;
pub use workload::Workload;

use crate::query::Handler;

/// The handler of the request called `name`, for a worker of a cluster.
pub fn handler(name: &str) -> Option<Handler> {
    let handlers = [
        crate::query::HANDLERS,
        crate::names::HANDLERS,
        crate::survey::HANDLERS,
        crate::classes::HANDLERS,
        crate::relations::HANDLERS,
        crate::events::HANDLERS,
    ];
    handlers.into_iter().flatten().find(|handler| handler.name == name).copied()
}

/// A number with its noun, as in "1 file" and "1,200 files".
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}
