//! Lists of instances: the job `extract`, and experiments on classes.

mod lists;
mod plan;
mod study;

pub use lists::{extract, list};
pub use plan::Plan;

use std::path::Path;

use crate::Result;
use crate::jobs::experiment::{ExperimentFile, Keys};
use crate::progress::Progress;
use crate::query::Corpus;
use crate::report::RowSink;

/// Runs the experiment that the `keys` of `file` describe on the corpus that `open` gives, which is told
/// whether the file asks for the sample.
pub(super) fn run_experiment(
    file: &ExperimentFile,
    mut keys: Keys,
    open: impl FnOnce(bool) -> Result<Corpus>,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let Some(table) = keys.take("study")? else {
        let plan = Plan::read(file, keys)?;
        return lists::repeat(file, &open(plan.sample)?, &plan, out, sink, progress);
    };
    let study = study::Study::read(file, table, keys)?;
    study.run(file, &open(study.plan.sample)?, out, sink, progress)
}
