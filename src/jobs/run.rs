//! Runs an experiment file of any kind.

use std::path::Path;

use serde::Deserialize;

use super::experiment::ExperimentFile;
use super::{classes, events, relations, warn_if_incomplete};
use crate::Result;
use crate::index::Totals;
use crate::progress::Progress;
use crate::query::{Corpus, Engine};
use crate::report::RowSink;

/// The key `kind` of an experiment file.
#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Classes,
    Events,
    Relation,
}

/// Runs the experiment in `file` on the corpus that `index` opens, unless it asks for the sample. Writes the
/// results in the folder `out`, gives `sink` the main table, and returns what the corpus held.
pub fn run(
    file: &ExperimentFile,
    index: impl FnOnce() -> Result<Corpus>,
    engine: Engine,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<Totals> {
    let mut totals = Totals::default();
    let open = |sample: bool| {
        let corpus = if sample { Corpus::sample()? } else { index()? };
        totals = corpus.index().totals();
        warn_if_incomplete(&totals, progress);
        Ok(corpus.with_engine(engine))
    };
    let mut keys = file.keys()?;
    match keys.take("kind")?.unwrap_or_default() {
        Kind::Classes => classes::run_experiment(file, keys, open, out, sink, progress)?,
        Kind::Relation => relations::run_experiment(file, keys, open, out, sink, progress)?,
        Kind::Events => {
            let corpus = open(keys.take("sample")?.unwrap_or(false))?;
            events::run_experiment(file, keys, &corpus, out, sink, progress)?
        }
    }
    Ok(totals)
}
