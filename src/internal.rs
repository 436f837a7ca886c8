//! What this repository's own binary, Python binding, benchmarks and fuzzers need beyond the public API.
//! Any release may change it.

pub use crate::classes::{Gold, Lesson, Ranker, train};
pub use crate::cli::{Allocator, run as run_command};
pub use crate::crawl::typed::{read_names, read_names_with_aliases};
pub use crate::crawl::{Document, Entry, Reader, find};
pub use crate::events::{DEFAULT_WORDNET, Treebank, WordNet};
pub use crate::index::{Batch, Builders, Index, Member, Table, carry_out, open_table};
pub use crate::query::{Cluster, Encoded, Handler};
pub use crate::relations::{Assessor, Course, GoldPairs, RelationLesson};
pub use crate::report::{Cell, RowSink, inert};
pub use crate::text::{symbols, words};

/// Whole commands, which give their tables to a [`RowSink`].
pub mod jobs {
    pub use crate::jobs::classes::{Plan, extract, list};
    pub use crate::jobs::events::{
        decode_model, encode_model, extract_files, extract_matching, extract_texts, parse_labelled,
        pattern_table,
    };
    pub use crate::jobs::experiment::ExperimentFile;
    pub use crate::jobs::relations::{RelationPlan, pairs, read_given_pairs, relate};
    pub use crate::jobs::{
        CountOptions, Info, Phrases, Workload, count, counts, fill, grid, handler, index_on, locate, overlap,
        run, search, warn_if_incomplete, wildcard_phrases,
    };
}

/// The version and a hash of the sources. Machines can work together only if theirs are the same.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SUCHAS_SOURCE_HASH"));
