//! `fill`, `phrases`, `locate`, `overlap` and `search`.

use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::Args;

use super::count::{FilterArguments, PhraseArguments};
use super::session::{Session, Status};
use crate::Result;
use crate::jobs::{self, PhraseFile};
use crate::names::FillOptions;
use crate::query::{HitOrder, LocateOptions, Match, PhraseOptions, PhraseOrder};
use crate::text::Wildcards;

#[derive(Args)]
#[command(after_help = "Examples:
  suchas fill \"headquartered in <X>\" --limit 20
  suchas fill \"<X> and other cities\"
  suchas fill \"as white as <X>\" --words 2")]
pub(super) struct FillArguments {
    /// A phrase with one slot, <X>. Put it in quotes
    pattern: String,
    /// Take exactly N words as the filler
    #[arg(long, value_name = "N")]
    words: Option<NonZeroU32>,
    /// List only the N commonest
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    #[command(flatten)]
    filter: FilterArguments,
}

impl FillArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let (pattern, limit) = (self.pattern.parse()?, self.limit.map(NonZeroUsize::get));
        let options = FillOptions { filter: self.filter.into(), words: self.words };
        session.with_corpus(|corpus| {
            session
                .print_table(|sink| jobs::fill(&corpus, &pattern, &options, limit, sink, &session.terminal))
        })
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  suchas phrases \"as * as possible\"
  suchas phrases \"(take|takes|took) a * decision\"
  suchas phrases \"* rain\" --sort pmi
  suchas phrases --words 5 --limit 100")]
pub(super) struct PhrasesArguments {
    /// A phrase with wildcards. Put it in quotes
    #[arg(required_unless_present = "words")]
    pattern: Option<String>,
    /// Stands for a pattern of N stars, which lists the commonest phrases of N words
    #[arg(long, value_name = "N", conflicts_with = "pattern")]
    words: Option<NonZeroUsize>,
    /// List only the first N [default: 40 on a terminal, and else the most, a million]
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// The order of the phrases
    #[arg(long = "sort", value_name = "ORDER", value_enum, default_value_t)]
    order: PhraseOrder,
    #[command(flatten)]
    filter: FilterArguments,
}

impl PhrasesArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let pattern = match self.words {
            Some(words) => Wildcards::any(words.get())?,
            None => self.pattern.unwrap_or_default().parse()?,
        };
        let options =
            PhraseOptions { filter: self.filter.into(), order: self.order, ..PhraseOptions::default() };
        let limit = self.limit.map(NonZeroUsize::get);
        session.with_corpus(|corpus| {
            session.print_table(|sink| {
                jobs::wildcard_phrases(&corpus, &pattern, options, limit, sink, &session.terminal)
            })
        })
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  suchas overlap benchmark.jsonl --text-field question
  suchas overlap outputs.txt --min-words 20")]
pub(super) struct OverlapArguments {
    /// Passages: one a line, a table with a header, JSON Lines or Parquet. - is standard input
    file: PathBuf,
    /// The field or column with the passages [default: the usual names, such as text]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// List only stretches of at least N words
    #[arg(long, value_name = "N", default_value = "8")]
    min_words: NonZeroUsize,
}

impl OverlapArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let progress = &session.terminal;
        session.with_corpus(|corpus| {
            let file =
                PhraseFile::read_passages(&self.file, self.text_field.as_deref(), progress)?.numbered();
            session
                .print_table(|sink| jobs::overlap(&corpus, &file.phrases(), self.min_words, sink, progress))
        })
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  suchas locate \"as a matter of fact\" --sort right --limit 30
  suchas locate .NET --match exact --site example.org
  suchas locate --wildcards \"as * as possible\"
  suchas locate --phrases passages.jsonl --format json")]
pub(super) struct LocateArguments {
    #[command(flatten)]
    phrases: PhraseArguments,
    /// Read each phrase as a pattern, as `suchas phrases` does
    #[arg(long)]
    wildcards: bool,
    #[command(flatten)]
    filter: FilterArguments,
    /// Show N words on either side, within the line
    #[arg(long, value_name = "N", default_value_t = LocateOptions::default().context)]
    context: usize,
    /// The order of each phrase's hits
    #[arg(long = "sort", value_name = "ORDER", value_enum, default_value_t)]
    order: HitOrder,
    /// List a random sample of N hits for each phrase that has more
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Chooses the sample
    #[arg(long, value_name = "N", default_value_t = LocateOptions::default().random_seed)]
    random_seed: u64,
}

impl LocateArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self { phrases, wildcards, filter, context, order, limit, random_seed } = self;
        let options = LocateOptions {
            filter: filter.into(),
            context,
            order,
            limit: limit.map(NonZeroUsize::get),
            random_seed,
        };
        session.with_corpus(|corpus| {
            // A pattern's outer stars are not ignored as punctuation is, so it must not get the note that says so.
            phrases.read(
                if wildcards { Match::Exact } else { options.filter.matching },
                PhraseFile::read,
                session,
                |phrases| {
                    session.print_table(|sink| {
                        jobs::locate(&corpus, phrases, wildcards, &options, sink, &session.terminal)
                    })
                },
            )
        })
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  suchas search volcano eruption -Iceland
  suchas search '\"solar eclipse\" Chile OR Peru NOT lunar site:wikipedia.org'")]
pub(super) struct SearchArguments {
    /// The query
    #[arg(required = true)]
    query: Vec<String>,
    /// List the best N documents
    #[arg(long, value_name = "N", default_value = "10")]
    limit: NonZeroUsize,
}

/// Puts a space before each `-word` of a search, which would otherwise be parsed as short options.
pub(super) fn protect_exclusions(
    arguments: impl IntoIterator<Item = OsString>,
) -> impl Iterator<Item = OsString> {
    let mut in_search = false;
    arguments.into_iter().map(move |argument| {
        in_search |= argument == "search";
        let word =
            argument.to_str().and_then(|text| text.strip_prefix('-')).filter(|word| !word.starts_with('-'));
        // The only short options are -q and -h.
        match word.filter(|word| in_search && word.contains(|letter| letter != 'q' && letter != 'h')) {
            Some(word) => format!(" -{word}").into(),
            None => argument,
        }
    })
}

impl SearchArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let (query, limit) = (self.query.join(" "), self.limit.get());
        session.with_corpus(|corpus| {
            session.print_table(|sink| jobs::search(&corpus, &query, limit, sink, &session.terminal))
        })
    }
}
