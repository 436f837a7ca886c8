//! `count`, and the arguments that it shares with `fill` and `locate`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;

use super::session::{Session, Status};
use crate::crawl::typed;
use crate::jobs::{self, CountOptions, PhraseFile, Phrases};
use crate::progress::Progress;
use crate::query::{Engine, Filter, Grouping, Match};
use crate::{Error, Result};

#[derive(Args)]
#[command(after_help = "Examples:
  suchas count \"cities such as\" \"New York\"
  suchas count Apple --match case --by site
  suchas count --phrases passages.jsonl --ngrams 13
  suchas count --patterns patterns.txt --instances names.txt")]
pub(super) struct CountArguments {
    #[command(flatten)]
    phrases: PhraseArguments,
    /// Count a grid: patterns, one a line, each with a slot <X>
    #[arg(long, value_name = "FILE", requires = "instances", conflicts_with_all = ["texts", "file", "text_field", "by", "ngrams"])]
    patterns: Option<PathBuf>,
    /// What to put in each pattern's slot, one a line
    #[arg(long, value_name = "FILE", requires = "patterns")]
    instances: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterArguments,
    /// Break each count down, with each group's size and the rate per million words
    #[arg(long, value_name = "GROUP")]
    by: Option<Grouping>,
    /// Add the share of each phrase's runs of N words that the corpus holds, however they are wrapped
    #[arg(long, value_name = "N")]
    ngrams: Option<NonZeroUsize>,
    /// Where document counts come from
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
}

impl CountArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let (filter, progress) = (Filter::from(self.filter), &session.terminal);
        session.with_corpus(|corpus| {
            let corpus = corpus.with_engine(self.engine);
            if let (Some(patterns), Some(instances)) = (&self.patterns, &self.instances) {
                if patterns == Path::new("-") && instances == patterns {
                    return Err(Error::input("only one of --patterns and --instances can be standard input"));
                }
                let (patterns, instances) = (jobs::read_patterns(patterns)?, typed::read_names(instances)?);
                return session
                    .print_table(|sink| jobs::grid(&corpus, &patterns, &instances, &filter, sink, progress));
            }
            let options = CountOptions { filter, by: self.by, ngrams: self.ngrams };
            let read = if self.ngrams.is_some() { PhraseFile::read_passages } else { PhraseFile::read };
            self.phrases.read(options.filter.matching, read, session, |phrases| {
                session.print_table(|sink| jobs::count(&corpus, phrases, &options, sink, progress))
            })
        })
    }
}

#[derive(Args)]
pub(super) struct PhraseArguments {
    /// Phrases. Put one of several words in quotes
    #[arg(value_name = "PHRASE")]
    texts: Vec<String>,
    /// Phrases in a file: one a line, a table with a header, JSON Lines or Parquet. - is standard input
    #[arg(long = "phrases", value_name = "FILE", conflicts_with = "texts")]
    file: Option<PathBuf>,
    /// The field or column of that file with the phrases [default: the usual names, such as text and phrase]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
}

impl PhraseArguments {
    pub fn read(
        &self,
        matching: Match,
        read: fn(&Path, Option<&str>, &dyn Progress) -> Result<PhraseFile>,
        session: &Session,
        job: impl FnOnce(&Phrases) -> Result<()>,
    ) -> Result<()> {
        let read = |path| read(path, self.text_field.as_deref(), &session.terminal);
        match (&self.file, &self.texts[..]) {
            (Some(file), _) => job(&read(file)?.phrases()),
            (None, [dash]) if dash == "-" => job(&read(Path::new(dash))?.phrases()),
            (None, _) if self.text_field.is_some() => {
                Err(Error::input("--text-field names a field of a file. Give the file with --phrases"))
            }
            (None, []) => Err(Error::input(
                "there is no phrase. Give some, such as \"cities such as\", or a file with --phrases",
            )),
            (None, texts) => job(&Phrases::typed(texts, matching, &session.terminal)),
        }
    }
}

#[derive(Args)]
pub(super) struct FilterArguments {
    /// How closely a hit must be written like the phrase
    #[arg(long = "match", value_name = "HOW", value_enum, default_value_t)]
    matching: Match,
    /// Only pages from this host or its subdomains; can be repeated
    #[arg(long = "site", value_name = "HOST")]
    sites: Vec<String>,
    /// Only pages from this indexed file or folder; can be repeated
    #[arg(long = "source", value_name = "PATH")]
    sources: Vec<String>,
}

impl From<FilterArguments> for Filter {
    fn from(FilterArguments { matching, sites, sources }: FilterArguments) -> Self {
        Self { matching, sites, sources }
    }
}
