//! `index`, `upgrade`, `info` and `verify`.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;
use indicatif::{DecimalBytes, HumanCount};

use super::session::{Session, Status};
use crate::Result;
use crate::crawl::ReadOptions;
use crate::index::BuildOptions;
use crate::jobs::{self, Info, counted};
use crate::report::{Cell, Format, inert};

#[derive(Args)]
#[command(after_help = "Examples:
  suchas index
  suchas index crawl/ more.jsonl.zst --lang eng --memory 2GB")]
pub(super) struct IndexArguments {
    /// Files and folders [default: corpus/, less the sample]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Add nothing, and take out the documents and losses of this file or folder; can be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "paths")]
    forget: Vec<String>,
    /// Keep only pages in these languages, by ISO 639-3 code
    #[arg(long = "lang", value_name = "CODE", value_delimiter = ',')]
    languages: Vec<String>,
    /// The field with the text, in JSON Lines and Parquet [default: the usual names]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// The field with the URL, such as metadata.url [default: the usual names]
    #[arg(long, value_name = "NAME")]
    url_field: Option<String>,
    /// Take each line of a .txt file as a document [default: the whole file is one]
    #[arg(long)]
    lines: bool,
    /// Leave out each document whose text is already in the index
    #[arg(long, conflicts_with = "forget")]
    dedup: bool,
    #[command(flatten)]
    sizes: Sizes,
}

#[derive(Args)]
struct Sizes {
    /// Close a shard once it has this many words, such as 20M
    #[arg(long, value_name = "N", default_value = "128M", value_parser = parse_amount)]
    shard_words: u64,
    /// Merge tables only up to this many words. Each table costs a count one search
    #[arg(long, value_name = "N", default_value = "128G", value_parser = parse_amount)]
    table_words: u64,
    /// The memory that the build may use, beside the window of a zstd file, if the system allows that much. Less makes smaller shards and tables
    #[arg(long, value_name = "SIZE", default_value = "4GiB")]
    memory: ByteSize,
}

impl Sizes {
    fn options(&self) -> BuildOptions {
        let &Self { shard_words, table_words, memory } = self;
        BuildOptions { shard_words, table_words, memory: memory.as_u64(), ..BuildOptions::default() }
    }
}

fn parse_amount(typed: &str) -> Result<u64, &'static str> {
    let amount = typed.replace(['_', ','], "").parse::<ByteSize>();
    amount.map(|amount| amount.as_u64()).map_err(|_| "give a number such as 500000 or 20M")
}

impl IndexArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self { paths, forget, languages, text_field, url_field, lines, dedup, sizes } = self;
        let options = BuildOptions {
            read: ReadOptions { text_field, url_field, languages, lines },
            dedup,
            ..sizes.options()
        };
        if !forget.is_empty() {
            return jobs::forget(&forget, &session.common.index, options, &session.terminal)
                .map(|()| Status::Done);
        }
        jobs::index(&paths, &session.common.index, options, &session.terminal)
            .map(|totals| Status::of(&totals))
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  suchas upgrade --index /data/index")]
pub(super) struct UpgradeArguments {
    #[command(flatten)]
    sizes: Sizes,
}

impl UpgradeArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        jobs::upgrade(&session.common.index, self.sizes.options(), &session.terminal)
            .map(|totals| Status::of(&totals))
    }
}

#[derive(Args)]
#[command(after_help = "Examples:\n  suchas info\n  suchas info --format json")]
pub(super) struct InfoArguments {}

impl InfoArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        session.with_corpus(|corpus| {
            let info = Info::with_duplicates(corpus.index())?;
            match session.format() {
                Format::Json => session.print(&format!("{}\n", serde_json::json!(info))),
                Format::Tsv => print_properties(&info, session),
                Format::Table => print_for_reading(&info, session),
            }
        })
    }
}

fn print_properties(info: &Info, session: &Session) -> Result<()> {
    session.print_table(|sink| {
        sink.columns(&["property", "value"])?;
        let mut row = |property, value: &str| sink.row(&[Cell::Text(property), Cell::Text(value)]);
        let totals = serde_json::json!(info.totals);
        for (property, value) in totals.as_object().into_iter().flatten() {
            row(property, value.to_string().trim_matches('"'))?;
        }
        row("duplicates", &info.duplicates.unwrap_or_default().to_string())?;
        row("duplicates_left_out", &info.duplicates_left_out.to_string())?;
        row("complete", &info.complete.to_string())?;
        info.sources.iter().try_for_each(|source| row("source", &source.source))?;
        info.problems().iter().try_for_each(|problem| row("problem", problem))
    })
}

fn print_for_reading(info: &Info, session: &Session) -> Result<()> {
    let totals = &info.totals;
    let left_out = match info.duplicates_left_out {
        0 => String::new(),
        count => format!(" ({} left out)", HumanCount(count)),
    };
    session.print(&format!(
        "Documents    {}\nDuplicates   {}{left_out}\nWords        {}\nShards       {}\nTables       {}\nText         {}\nIndex        {}\nFingerprint  {}\n\n",
        HumanCount(totals.documents),
        HumanCount(info.duplicates.unwrap_or_default()),
        HumanCount(totals.words),
        totals.shards,
        totals.tables,
        DecimalBytes(totals.text_bytes),
        DecimalBytes(totals.index_bytes),
        totals.fingerprint
    ))?;
    session.print_table(|sink| {
        sink.columns(&["source", "documents", "losses", "remarks"])?;
        info.sources.iter().try_for_each(|source| {
            let reading = &source.reading;
            let remarks: Vec<String> = reading
                .remarks
                .iter()
                .map(|(reason, &records)| format!("{} {reason}", counted(records, "record")))
                .collect();
            sink.row(&[
                Cell::Text(&source.source),
                Cell::Integer(reading.documents),
                Cell::Integer(reading.lost),
                Cell::Text(&remarks.join(", ")),
            ])
        })
    })?;
    let problems: String = info.problems().iter().map(|problem| format!("\n{}", inert(problem))).collect();
    if problems.is_empty() { Ok(()) } else { session.print(&format!("{problems}\n")) }
}

#[derive(Args)]
#[command(after_help = "Example:\n  suchas verify --index /mnt/copy/index")]
pub(super) struct VerifyArguments {}

impl VerifyArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        session.with_corpus(|corpus| {
            let (compared, totals) = (corpus.index().verify(&session.terminal)?, corpus.index().totals());
            session.print_table(|sink| {
                sink.columns(&["result", "shards", "bytes_checked", "phrases_compared"])?;
                sink.row(&[
                    Cell::Text("ok"),
                    Cell::Integer(totals.shards),
                    Cell::Integer(totals.index_bytes),
                    Cell::Integer(compared),
                ])
            })
        })
    }
}
