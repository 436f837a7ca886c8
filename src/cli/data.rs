//! `fetch-data`.

use std::fs;
use std::path::PathBuf;

use clap::Args;

use super::session::{Session, Status};
use crate::Result;
use crate::error::At;
use crate::jobs::{self, DataOptions, Dataset};
use crate::progress::Progress;
use crate::report::Cell;

#[derive(Args)]
#[command(after_help = "Examples:
  suchas fetch-data && suchas run experiments/downey-2004.toml --data data
  suchas fetch-data muc4 --out /mnt/data")]
pub(super) struct DataArguments {
    /// What to get; by default, all of it
    #[arg(value_name = "DATASET")]
    datasets: Vec<Dataset>,
    /// Where to put their folders
    #[arg(long = "out", value_name = "DIR", default_value_os_t = DataOptions::default().folder)]
    folder: PathBuf,
    /// The server that has each source file as OWNER/REPOSITORY/COMMIT/PATH
    #[arg(long, value_name = "URL", default_value_t = DataOptions::default().source_url)]
    source_url: String,
}

impl DataArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self { datasets, folder, source_url } = self;
        let options = DataOptions { datasets, folder, source_url };
        let paths = jobs::fetch_data(&options, &session.terminal)?;
        session.print_table(|sink| {
            sink.columns(&["file", "bytes"])?;
            paths.iter().try_for_each(|path| {
                sink.row(&[
                    Cell::Text(&path.to_string_lossy()),
                    Cell::Integer(fs::metadata(path).at(path)?.len()),
                ])
            })
        })?;
        session.terminal.note(&format!(
            "give `suchas run` the option --data {}. Each SOURCES.tsv has the credits and the terms of use",
            options.folder.display()
        ));
        Ok(Status::Done)
    }
}
