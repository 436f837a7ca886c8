//! The options that every command takes, and what they set up.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::Args;

use super::terminal::Terminal;
use crate::error::At;
use crate::index::Totals;
use crate::query::Corpus;
use crate::report::{Format, Printer, RowSink};
use crate::{Error, Result, jobs};

const STDOUT: &str = "standard output";

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub(super) struct Common {
    /// The index's folder
    #[arg(long, global = true, value_name = "DIR", default_value = "index")]
    pub index: PathBuf,
    /// How many threads to use [default: one a core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// How to write results [default: table on a terminal, otherwise tsv]
    #[arg(long, global = true, hide_possible_values = true, value_name = "table|tsv|json")]
    pub format: Option<Format>,
    /// Show no progress and no notes, only warnings and errors
    #[arg(long, short, global = true)]
    quiet: bool,
}

/// How a command that was carried out ends.
#[derive(Clone, Copy)]
pub(super) enum Status {
    Done = 0,
    IncompleteInput = 1,
}

impl Status {
    pub fn of(totals: &Totals) -> Self {
        if totals.is_complete() { Self::Done } else { Self::IncompleteInput }
    }
}

pub(super) struct Session {
    pub common: Common,
    pub terminal: Terminal,
}

impl Session {
    pub fn new(common: Common) -> Self {
        Self { terminal: Terminal::new(common.quiet), common }
    }

    pub fn start_threads(&self) -> Result<()> {
        let Some(threads) = self.common.threads else { return Ok(()) };
        // The main thread is one of them, so one thread means that none is started.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get().into())
            .use_current_thread()
            .build_global();
        pool.map_err(|error| Error::Failed(format!("could not start {threads} threads: {error}. Try fewer")))
    }

    pub fn format(&self) -> Format {
        self.common.format.unwrap_or(if io::stdout().is_terminal() { Format::Table } else { Format::Tsv })
    }

    /// Runs `job` on the index, and says whether that lacks some of its input.
    pub fn with_corpus(&self, job: impl FnOnce(Corpus) -> Result<()>) -> Result<Status> {
        let corpus = Corpus::open(&self.common.index)?;
        let totals = corpus.index().totals();
        jobs::warn_if_incomplete(&totals, &self.terminal);
        job(corpus).map(|()| Status::of(&totals))
    }

    /// [`Self::with_corpus`], unless the job is to run on the built-in `sample`.
    pub fn with_corpus_or_sample(
        &self,
        sample: bool,
        job: impl FnOnce(Corpus) -> Result<()>,
    ) -> Result<Status> {
        if sample { job(Corpus::sample()?).map(|()| Status::Done) } else { self.with_corpus(job) }
    }

    /// Writes the table that `fill` makes to standard output.
    pub fn print_table(&self, fill: impl FnOnce(&mut dyn RowSink) -> Result<()>) -> Result<()> {
        let mut printer = Printer::new(Stdout(&self.terminal), STDOUT, self.format());
        fill(&mut printer)?;
        printer.finish().map(drop)
    }

    pub fn print(&self, text: &str) -> Result<()> {
        let mut stdout = Stdout(&self.terminal);
        stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).at(STDOUT)
    }
}

/// Standard output, which takes the progress bar away before it writes.
struct Stdout<'a>(&'a Terminal);

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.end_stage();
        io::stdout().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
