//! `bench`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::session::{Session, Status};
use crate::Result;
use crate::jobs::{self, Workload};
use crate::progress::{Amount, Progress};
use crate::query::Engine;

#[derive(Args)]
#[command(after_help = "Examples:\n  suchas bench\n  suchas bench --threads 1 --engine tantivy")]
pub(super) struct BenchArguments {
    /// How many phrases of each kind to draw
    #[arg(long, value_name = "N", default_value_t = 2_000_000, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    phrases: u32,
    /// How long to measure each kind of work
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_seconds)]
    seconds: Duration,
    /// Chooses the phrases
    #[arg(long, value_name = "N", default_value_t = 0)]
    random_seed: u64,
    /// Also write the phrases, patterns and instances to new files in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Where document counts come from
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
}

fn parse_seconds(typed: &str) -> Result<Duration, &'static str> {
    typed
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number such as 2 or 0.5")
}

impl BenchArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        session.with_corpus(|corpus| {
            session.terminal.stage("Drawing phrases", Amount::Unknown);
            let workload = Workload::draw(corpus.index(), self.phrases as usize, self.random_seed)?;
            self.save.iter().try_for_each(|folder| workload.save(folder))?;
            let corpus = corpus.with_engine(self.engine);
            session.print_table(|sink| jobs::bench(&corpus, &workload, self.seconds, sink, &session.terminal))
        })
    }
}
