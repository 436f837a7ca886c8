//! Arguments, progress bars and exit status.

mod allocator;
mod bench;
mod count;
mod data;
mod events;
mod extract;
mod fetch;
mod index;
mod look;
mod relate;
mod session;
mod terminal;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use clap::{CommandFactory, Parser, Subcommand};

use crate::{Error, Result};
pub use allocator::Allocator;
use allocator::NOT_DONE;
use session::{Common, Session, Status};

/// Exact phrase counts, pattern learning and fact extraction over a local web crawl
#[derive(Parser)]
#[command(
    name = "suchas",
    version,
    max_term_width = 100,
    after_help = "Examples:
  suchas extract city film --sample     Try it on the built-in sample
  suchas index my-crawl/                Index a crawl
  suchas count \"cities such as\"         Count a phrase in it

Exit status: 0 done, 1 done but on incomplete input, 2 not done."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

// Building every command's arguments would take longer than counting a phrase.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Download a sample of WET files from Common Crawl
    ///
    /// The files go into corpus/CRAWL/, where `suchas index` finds them. Each has about 65 MB and 21,000 pages. Run
    /// again, it skips the files that are there.
    Fetch(fetch::FetchArguments),
    /// Index crawl files or folders; run again, it adds what is new
    ///
    /// Reads WET, WARC, JSON Lines, Parquet and .txt files, plain or compressed with gzip or zstd. Damaged parts
    /// are named and the rest is indexed. If it is stopped, the same command resumes.
    Index(index::IndexArguments),
    /// Rebuild an index of an earlier release in place, from the index alone
    ///
    /// It keeps the documents, the list of files and their losses. If it is stopped, the same command resumes.
    Upgrade(index::UpgradeArguments),
    /// Count phrases exactly: the documents that hold each, and its occurrences
    ///
    /// Letter case and punctuation inside a sentence are ignored. A phrase crosses the end of a sentence or a
    /// line only where it has one itself.
    Count(count::CountArguments),
    /// List what stands in a pattern's slot, commonest first
    ///
    /// A slot at the edge of the pattern takes a run of capitalised words, or else one word. A slot inside it
    /// takes up to four words. Only whole fillers count, so "New" does not get the hits of "New York".
    Fill(look::FillArguments),
    /// List the phrases that fit a pattern with wildcards, commonest first
    ///
    /// A * is any one word. walk*, *able and un*able are words that start or end so. (a|b c|) is one of several phrases,
    /// here also none. No wildcard crosses the end of a sentence or a line.
    Phrases(look::PhrasesArguments),
    /// List every hit of phrases, with the text around it and the record that it is in
    Locate(look::LocateArguments),
    /// List the longest stretches of passages that the corpus has, each with a page that holds it
    ///
    /// Letter case, punctuation and line breaks are ignored, in the passages and in the corpus.
    Overlap(look::OverlapArguments),
    /// Find the documents that best match a query, each with its best passage
    ///
    /// All words must match. "Quotes" make a phrase, OR joins its two neighbours, NOT or -word excludes, site:HOST
    /// keeps a host and its subdomains, and parentheses group. Any other punctuation is text.
    Search(look::SearchArguments),
    /// List the instances of classes, each with a probability and a sentence that supports it
    ///
    /// Prints the top of each list, and writes the lists, their patterns and a report in a folder.
    Extract(extract::ExtractArguments),
    /// List the pairs in a relation, such as films and their directors, each with a probability and a sentence
    ///
    /// Prints the top of the table, and writes the table, its patterns and a report in a folder.
    Relate(relate::RelateArguments),
    /// Learn the patterns that fill an event's roles, and extract with them
    Events(events::EventsArguments),
    /// Download the gold lists and MUC-4 that the papers' experiments need
    ///
    /// About 100 MB come from public repositories, at pinned commits, and are checked against their checksums. Run
    /// again, it downloads only what it lacks.
    FetchData(data::DataArguments),
    /// Run an experiment file, and write its tables and its report
    Run(extract::RunArguments),
    /// Measure the throughput and latency of counting, on your own index
    ///
    /// Phrases are drawn at random from the index, and counted from text. The latencies are those of one call,
    /// which counts a batch, a whole grid or a single phrase.
    Bench(bench::BenchArguments),
    /// Show what the index holds, and what was lost on the way in
    Info(index::InfoArguments),
    /// Check every byte of the index against its checksums, and its counts against tantivy's
    Verify(index::VerifyArguments),
    /// Print a script that completes suchas's commands in a shell
    #[command(
        after_help = "Example:\n  suchas completions bash > ~/.local/share/bash-completion/completions/suchas"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self, session: &Session) -> Result<Status> {
        match self {
            Self::Fetch(arguments) => arguments.run(session),
            Self::Index(arguments) => arguments.run(session),
            Self::Upgrade(arguments) => arguments.run(session),
            Self::Count(arguments) => arguments.run(session),
            Self::Fill(arguments) => arguments.run(session),
            Self::Phrases(arguments) => arguments.run(session),
            Self::Overlap(arguments) => arguments.run(session),
            Self::Locate(arguments) => arguments.run(session),
            Self::Search(arguments) => arguments.run(session),
            Self::Relate(arguments) => arguments.run(session),
            Self::Events(arguments) => arguments.run(session),
            Self::Extract(arguments) => arguments.run(session),
            Self::FetchData(arguments) => arguments.run(session),
            Self::Run(arguments) => arguments.run(session),
            Self::Bench(arguments) => arguments.run(session),
            Self::Info(arguments) => arguments.run(session),
            Self::Verify(arguments) => arguments.run(session),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "suchas", &mut script);
                session.print(&String::from_utf8_lossy(&script)).map(|()| Status::Done)
            }
        }
    }
}

/// Runs a command line, whose first argument is the program's name, and returns its exit status.
///
/// It is meant to be all that the process does: it sets the panic hook and rayon's global pool.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { command, common } = match Arguments::try_parse_from(look::protect_exclusions(arguments)) {
        Ok(arguments) => arguments,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { NOT_DONE } else { 0 };
        }
    };
    let session = Session::new(common);
    match without_panics(|| session.start_threads().and_then(|()| command.run(&session))) {
        Ok(status) => status as u8,
        // Whoever reads the output has seen enough.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            session.terminal.error(&error.to_string());
            if let Error::Io { source, .. } = &error {
                advice(source.kind()).inspect(|advice| session.terminal.error(advice));
            }
            NOT_DONE
        }
    }
}

/// What to do about an error of the system.
fn advice(kind: ErrorKind) -> Option<&'static str> {
    match kind {
        ErrorKind::OutOfMemory => Some(allocator::ADVICE),
        ErrorKind::StorageFull => Some("make room, and run the same command again"),
        ErrorKind::NotFound | ErrorKind::IsADirectory | ErrorKind::NotADirectory => Some("check the path"),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            Some("check its permissions, or choose another path")
        }
        _ => None,
    }
}

/// Holds a panic's message back, since a shard may yet turn it into a report of damage.
fn without_panics(work: impl FnOnce() -> Result<Status>) -> Result<Status> {
    static MESSAGE: Mutex<Option<String>> = Mutex::new(None);
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|setting| setting == "0") {
        panic::set_hook(Box::new(|panic| {
            MESSAGE.lock().into_iter().for_each(|mut message| *message = Some(panic.to_string()))
        }));
    }
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        if let Ok(source) = payload.downcast::<io::Error>() {
            return Err(Error::Io { path: "out of memory".into(), source: *source });
        }
        let message =
            MESSAGE.lock().ok().and_then(|mut message| message.take()).unwrap_or("panicked".to_owned());
        Err(Error::Failed(format!(
            "suchas {message}. If `suchas verify` finds no damage, this is a bug: please report it"
        )))
    })
}
