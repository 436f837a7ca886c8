//! `fetch`.

use std::path::PathBuf;

use clap::Args;

use super::session::{Session, Status};
use crate::Result;
use crate::crawl::{self, FetchOptions};
use crate::progress::Progress;
use crate::report::Cell;

#[derive(Args)]
#[command(after_help = "Examples:
  suchas fetch latest --files 8 && suchas index --lang eng
  suchas fetch CC-MAIN-2024-33 --files 100 --random-seed 7 --out /mnt/crawls")]
pub(super) struct FetchArguments {
    /// A crawl's id, such as CC-MAIN-2024-33, or `latest`
    crawl: String,
    /// How many files to take, from all over the crawl
    #[arg(long, value_name = "N", default_value_t = FetchOptions::default().files)]
    files: usize,
    /// Picks the files. With one seed, a larger sample holds every smaller one
    #[arg(long = "random-seed", alias = "seed", value_name = "N", default_value_t = FetchOptions::default().seed)]
    seed: u64,
    /// Where to put the crawl's folder
    #[arg(long = "out", value_name = "DIR", default_value_os_t = FetchOptions::default().folder)]
    folder: PathBuf,
    /// How many files to download at once, up to 10
    #[arg(long, value_name = "N", default_value_t = FetchOptions::default().connections)]
    connections: usize,
    /// How often to repeat a request while the server is busy
    #[arg(long, value_name = "N", default_value_t = FetchOptions::default().retries)]
    retries: u32,
    /// The server that holds crawl-data/
    #[arg(long, value_name = "URL", default_value_t = FetchOptions::default().data_url)]
    data_url: String,
    /// The list of crawls, for `latest`
    #[arg(long, value_name = "URL", default_value_t = FetchOptions::default().crawls_url)]
    crawls_url: String,
}

impl FetchArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self { crawl, files, seed, folder, connections, retries, data_url, crawls_url } = self;
        let options = FetchOptions { crawl, files, seed, folder, connections, retries, data_url, crawls_url };
        let fetched = crawl::fetch(&options, &session.terminal)?;
        session.print_table(|sink| {
            sink.columns(&["crawl", "file", "bytes", "status"])?;
            fetched.files.iter().try_for_each(|file| {
                sink.row(&[
                    Cell::Text(&fetched.crawl),
                    Cell::Text(&file.path.to_string_lossy()),
                    Cell::Integer(file.bytes),
                    Cell::Text(if file.is_new { "downloaded" } else { "already there" }),
                ])
            })
        })?;
        if fetched.failures == 0 {
            return Ok(Status::Done);
        }
        let (failures, all) = (fetched.failures, fetched.failures + fetched.files.len());
        session.terminal.warn(&format!(
            "could not download {failures} of {all} files. Run again later, or raise --files"
        ));
        Ok(Status::IncompleteInput)
    }
}
