//! `events learn` and `events extract`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use super::session::{Session, Status};
use crate::crawl::ReadOptions;
use crate::events::{Extractor, Method, Model, Settings};
use crate::jobs::events::{self, Material};
use crate::jobs::experiment::ExperimentFile;
use crate::progress::Progress;
use crate::query::Corpus;
use crate::{Error, Result};

#[derive(Args)]
#[command(after_help = "Examples:
  suchas events learn examples/acquisitions.toml --out out/acquisitions
  suchas events extract out/acquisitions --query \"acquisition company\"")]
pub(super) struct EventsArguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Learn(LearnArguments),
    Extract(ExtractArguments),
}

impl EventsArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        match self.command {
            Command::Learn(arguments) => arguments.run(session),
            Command::Extract(arguments) => arguments.run(session),
        }
    }
}

/// Learn a model of a domain's roles, from seed patterns or labelled documents
///
/// Writes the model and its list of patterns, patterns.tsv, and prints that list.
#[derive(Args)]
#[command(after_help = r#"A domain file has one such table for each role:
  [[roles]]
  name = "buyer"
  classes = ["name", "company"]
  seeds = ["<X> acquired", "was bought by <X>"]

A labelled document is one line:
  {"text": "Acme bought Zed.", "roles": {"buyer": ["Acme"]}}

Examples:
  suchas events learn examples/acquisitions.toml
  suchas events learn attacks.toml --labelled attacks.jsonl --method baseline"#)]
struct LearnArguments {
    /// A TOML file with the roles
    domain: PathBuf,
    /// JSON Lines of documents with their fillers
    #[arg(long, alias = "labeled", value_name = "FILE")]
    labelled: Option<PathBuf>,
    /// More seeds, in a table with the columns role and pattern, such as an edited patterns.tsv
    #[arg(long, value_name = "FILE")]
    patterns: Option<PathBuf>,
    /// How to learn
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// The model's folder [default: out/ and the domain file's name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Override a setting of the domain file, such as web.patterns=20
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

impl LearnArguments {
    fn run(self, session: &Session) -> Result<Status> {
        let Self { domain, labelled, patterns, method, out, overrides } = self;
        let settings: Settings = ExperimentFile::read(&domain, None, &overrides)?.keys()?.rest()?;
        let out = out.unwrap_or_else(|| Path::new("out").join(domain.file_stem().unwrap_or_default()));
        let documents = match &labelled {
            Some(path) => events::read_labelled(path, &settings.roles, &session.terminal)?,
            None => Vec::new(),
        };
        let learn = |corpus: Option<&Corpus>| {
            let material = Material { labelled: &documents, patterns: patterns.as_deref(), corpus };
            let model = events::learn_into(&out, &settings, method, material, &session.terminal)?;
            session.print_table(|sink| events::pattern_table(&model.roles, &model.rules, sink))
        };
        let (classifies, index) = (method == Method::Full && labelled.is_some(), &session.common.index);
        let reads_index = method != Method::Baseline && !(classifies && settings.web.background_words == 0);
        // The classifiers can do without an index, unless one was asked for by name.
        if reads_index
            && classifies
            && index == Path::new("index")
            && matches!(Corpus::open(index), Err(Error::Input(_)))
        {
            session
                .terminal
                .note("learning without an index. One would show how words are used, which helps a little");
        } else if reads_index {
            return session.with_corpus(|corpus| learn(Some(&corpus)));
        }
        learn(None).map(|()| Status::Done)
    }
}

/// Extract the fillers of a model's roles from files, or from the documents that match a query
#[derive(Args)]
#[command(after_help = "Examples:
  suchas events extract out/acquisitions news/ story.txt
  suchas events extract out/acquisitions --query \"acquisition site:wikinews.org\"")]
struct ExtractArguments {
    /// The folder that `suchas events learn` wrote
    model: PathBuf,
    /// Files and folders, in any format that `suchas index` reads
    #[arg(value_name = "PATH", required_unless_present = "query", conflicts_with = "query")]
    paths: Vec<PathBuf>,
    /// Read the documents of the index that match, as for `suchas search`
    #[arg(long)]
    query: Option<String>,
    /// Leave out less likely fillers [default: as the model was learned]
    #[arg(long, value_name = "P")]
    min_probability: Option<f64>,
    /// The field with the text, in JSON Lines and Parquet [default: the usual names]
    #[arg(long, value_name = "NAME", conflicts_with = "query")]
    text_field: Option<String>,
    /// The field with the URL [default: the usual names]
    #[arg(long, value_name = "NAME", conflicts_with = "query")]
    url_field: Option<String>,
    /// The folder of WordNet's database [default: as the model was learned]
    #[arg(long, value_name = "DIR")]
    wordnet: Option<PathBuf>,
}

impl ExtractArguments {
    fn run(self, session: &Session) -> Result<Status> {
        let Self { model, paths, query, min_probability, text_field, url_field, wordnet } = self;
        let mut model = Model::open(&model, wordnet.as_deref())?;
        model.min_probability = min_probability.unwrap_or(model.min_probability);
        let (extractor, progress) = (Extractor::new(model)?, &session.terminal);
        if let Some(query) = query {
            return session.with_corpus(|corpus| {
                session
                    .print_table(|sink| events::extract_matching(&extractor, &corpus, &query, sink, progress))
            });
        }
        let (options, mut complete) = (ReadOptions { text_field, url_field, ..ReadOptions::default() }, true);
        session.print_table(|sink| {
            events::extract_files(&extractor, &paths, &options, sink, progress).map(|all| complete = all)
        })?;
        Ok(if complete { Status::Done } else { Status::IncompleteInput })
    }
}
