//! Exact phrase counts, pattern learning and fact extraction over a local web crawl.
//!
//! [`build`] indexes a crawl, and a [`Corpus`] counts in the index:
//!
//! ```
//! use suchas::{BuildOptions, Corpus, Silent};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (crawl, folder) = (scratch.path().join("pages.jsonl"), scratch.path().join("index"));
//! # std::fs::write(&crawl, r#"{"text": "Cities, such as Lagos, and cities such as Lima."}"#)?;
//! suchas::build(&[crawl], &folder, BuildOptions::default(), &Silent)?;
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
//! [`extract`] lists the instances of classes:
//!
//! ```
//! use suchas::{Corpus, Settings, Silent};
//!
//! let found = suchas::extract(&Corpus::sample()?, &["city".parse()?], &Settings::default(), &Silent)?;
//! assert!(found[0].instances.iter().any(|city| city.name == "Paris" && city.probability > 0.5));
//! # Ok::<(), suchas::Error>(())
//! ```
//!
//! [`learn_events`] gives a model of who did what, and an [`EventExtractor`] applies it:
//!
//! ```
//! use suchas::{EventExtractor, EventMethod, EventSettings, Material, Role, Silent};
//!
//! let role = |name: &str, seed: &str| Role { name: name.into(), seeds: vec![seed.into()], ..Role::default() };
//! let roles = vec![role("buyer", "<X> acquired"), role("bought", "acquired <X>")];
//! let settings = EventSettings { roles, ..EventSettings::default() };
//! # let settings = EventSettings { wordnet: "tests/fixtures/wordnet".into(), ..settings };
//! let model = suchas::learn_events(&settings, EventMethod::Baseline, Material::default(), &Silent)?;
//!
//! let found = EventExtractor::new(model)?.extract("Acme acquired Zed. Acme never acquired Yon.");
//! let rows: Vec<_> = found.iter().map(|found| (found.event, found.role, found.filler.as_str())).collect();
//! assert_eq!(rows, [(1, 0, "Acme"), (1, 1, "Zed")]);
//! # Ok::<(), suchas::Error>(())
//! ```
//!
//! Work runs on the rayon pool that it is called in. Later releases may add options, so end a literal of them with
//! `..Default::default()`. Fetching a crawl and experiments are commands only.

mod classes;
mod cli;
mod crawl;
mod error;
mod events;
mod index;
#[doc(hidden)]
pub mod internal;
mod jobs;
mod model;
mod names;
mod progress;
mod query;
mod relations;
mod report;
mod survey;
mod text;

pub use classes::{
    Assessment, Class, Extractors, Findings, Hits, Instance, Label, Method, Ordering, Origin, PaperSettings,
    PatternKind, PatternRow, Settings, extract,
};
pub use crawl::ReadOptions;
pub use error::{Error, Result};
pub use events::{
    Extraction as EventFiller, Extractor as EventExtractor, Labelled, Method as EventMethod,
    Model as EventModel, Origin as RuleOrigin, Review as ReviewSettings, Role, Rule,
    Settings as EventSettings, Story, Web as WebSettings,
};
pub use index::{BuildOptions, Count, Totals};
pub use jobs::events::{Material, learn as learn_events, read_labelled};
pub use jobs::{DataOptions, Dataset, fetch_data};
pub use jobs::{index as build, upgrade};
pub use names::{FillOptions, Filler, fill};
pub use progress::{Amount, Progress, Silent};
pub use query::{
    Corpus, Engine, Filter, GridCell, Group, GroupCount, Grouping, Hit, HitOrder, LocateOptions, Located,
    Match, Overlap, Passage, PhraseCount, PhraseOptions, PhraseOrder, Span,
};
pub use relations::{End, Fact, Facts, PairPattern, Relation, RelationMethod, RelationSettings, relate};
pub use text::{Pattern, Wildcards};

/// Settings for a property test that tries the same `cases` inputs on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(2004), failure_persistence: None, ..Config::default() }
}
