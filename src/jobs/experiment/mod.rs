//! What every kind of experiment needs: its file, its output folder, cached stages and a record of the run.

mod file;
mod output;
mod results;
mod run;

pub use file::{DataPath, ExperimentFile, Keys};
pub(super) use output::Output;
pub use results::{EXPERIMENT, PATTERNS, REPORT, TOP, report_page, report_table, to_toml};
pub use run::Run;
