//! Exact phrase counts, pattern learning and fact extraction over a local web crawl.
//!
//! [`jobs::index`] builds an index, and a [`query::Corpus`] counts in it:
//!
//! ```
//! use suchas::index::BuildOptions;
//! use suchas::progress::Silent;
//! use suchas::query::Corpus;
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (crawl, folder) = (scratch.path().join("pages.jsonl"), scratch.path().join("index"));
//! # std::fs::write(&crawl, r#"{"text": "Cities, such as Lagos, and cities such as Lima."}"#)?;
//! suchas::jobs::index(&[crawl], &folder, BuildOptions::default(), &Silent)?;
//! let corpus = Corpus::open(&folder)?;
//!
//! // A batch is several times as fast as its phrases one by one.
//! let counts = corpus.count(&["cities such as", "cities such as Rome"])?;
//! assert_eq!((counts[0].documents, counts[0].occurrences, counts[1].occurrences), (1, 2, 0));
//!
//! let cells = corpus.grid(&["such as <X>".parse()?], &["Rome", "Lima"])?;
//! assert_eq!((cells.len(), cells[0].instance), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`jobs`] has every other command as a function. Work runs on the rayon pool that it is called in.

pub mod error;
pub mod progress;

pub mod text;

pub mod crawl;

pub mod index;

pub mod query;

pub mod names;

pub mod model;

pub mod classes;

pub mod events;

pub mod report;

pub mod jobs;

pub mod cli;

pub use error::{Error, Result};

/// Settings for a property test that tries the same `cases` inputs on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(2004), failure_persistence: None, ..Config::default() }
}
