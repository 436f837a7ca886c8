//! Exact phrase counts, pattern learning and fact extraction over a local web crawl.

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
