//! `extract` and `run`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::session::{Session, Status};
use crate::classes::{Class, Method, Settings};
use crate::crawl::typed;
use crate::jobs::classes::Plan;
use crate::jobs::experiment::ExperimentFile;
use crate::progress::Progress;
use crate::query::{Corpus, Engine};
use crate::{Error, Result, jobs};

#[derive(Args)]
#[command(after_help = "Examples:
  suchas extract city film --sample
  suchas extract city/town film/movie \"chemical element/element\"
  suchas extract language --seeds language=good.txt --reject language=bad.txt
  suchas extract --seeds rivers.txt
  suchas extract city --method paper --budget 20000 --set paper.patterns=100")]
pub(super) struct ExtractArguments {
    /// Singular labels of a class, with / between them. The first is its name. With none, each file of
    /// seeds is a class
    #[arg(value_name = "CLASS", required_unless_present = "seeds")]
    classes: Vec<String>,
    /// Use the small built-in corpus, and no index
    #[arg(long)]
    sample: bool,
    /// How to extract and assess
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// Known instances of a class: one a line, or rows of an earlier result; can be repeated
    #[arg(long, value_name = "CLASS=FILE")]
    seeds: Vec<String>,
    /// Known errors, in the same form. They are never listed
    #[arg(long = "reject", value_name = "CLASS=FILE")]
    rejects: Vec<String>,
    /// Leave out less likely instances
    #[arg(long, value_name = "P", default_value_t = Settings::default().min_probability)]
    min_probability: f64,
    /// With the method paper or baseline: assess each class with only so many counts
    #[arg(long, value_name = "N")]
    budget: Option<u64>,
    /// The folder for the results [default: out/ and the classes' names]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where document counts come from
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
#[command(after_help = "Examples:
  suchas run experiments/downey-2004.toml --data data/
  suchas run out/city/experiment.toml --set min_probability=0.9")]
pub(super) struct RunArguments {
    /// The experiment's file
    #[arg(value_name = "EXPERIMENT.toml")]
    file: PathBuf,
    /// The folder with its data files [default: the file's own]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder for the results [default: out/ and the file's name, or out/X-rerun for X/experiment.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where document counts come from
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub(super) struct Shared {
    /// Settles every sample and tie
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    random_seed: Option<i64>,
    /// Override any setting of an experiment file; can be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

impl Shared {
    pub fn overrides(&self) -> Vec<String> {
        self.random_seed
            .map(|seed| format!("random_seed={seed}"))
            .into_iter()
            .chain(self.overrides.clone())
            .collect()
    }
}

impl ExtractArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self { method, min_probability, budget, sample, .. } = self;
        let mut classes = self.classes.iter().map(|class| class.parse()).collect::<Result<Vec<Class>>>()?;
        for typed in &self.seeds {
            if self.classes.is_empty() {
                classes.push(class_of_seeds(typed)?);
                continue;
            }
            let (class, names) = read_names("--seeds", typed, &mut classes)?;
            if names.is_empty() {
                session.terminal.warn(&format!("--seeds {typed}: the file has no names. Give one a line"));
            }
            class.seeds.extend(names);
        }
        for typed in &self.rejects {
            let (class, names) = read_names("--reject", typed, &mut classes)?;
            class.rejects.extend(names);
        }
        let settings = Settings { method, min_probability, budget, ..Settings::default() };
        let plan = Plan { classes, settings, sample }.with(&self.shared.overrides())?;
        let out = self.out.unwrap_or_else(|| plan.default_folder());
        session.with_corpus_or_sample(plan.sample, |corpus| {
            let corpus = corpus.with_engine(self.engine);
            session.print_table(|sink| {
                jobs::classes::extract(&corpus, &plan, &out, sink, &session.terminal).map(drop)
            })
        })
    }
}

/// The class that has only the seeds in `NAME=FILE`, or in a `FILE` whose stem names it.
fn class_of_seeds(typed: &str) -> Result<Class> {
    let stem = Path::new(typed).file_stem().and_then(|stem| stem.to_str()).filter(|&stem| stem != "-");
    let (name, file) = typed.split_once('=').unwrap_or((stem.unwrap_or("seeds"), typed));
    Ok(Class { seeds: typed::read_names(Path::new(file))?, ..Class::unlabelled(name)? })
}

/// The class and the names that `CLASS=FILE` stands for. If there is only one class, the file is enough.
fn read_names<'a>(flag: &str, typed: &str, classes: &'a mut [Class]) -> Result<(&'a mut Class, Vec<String>)> {
    let found = match typed.split_once('=') {
        Some((labels, file)) => {
            classes.iter().position(|class| class.is_called(labels)).map(|number| (number, file))
        }
        None => (classes.len() == 1).then_some((0, typed)),
    };
    let Some((number, file)) = found else {
        let names: Vec<&str> = classes.iter().map(Class::name).collect();
        return Err(Error::input(format!(
            "{flag} {typed}: give CLASS=FILE, where CLASS is {}",
            names.join(" or ")
        )));
    };
    Ok((&mut classes[number], typed::read_names(Path::new(file))?))
}

impl RunArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let file = ExperimentFile::read(&self.file, self.data.as_deref(), &self.shared.overrides())?;
        let out = self.out.unwrap_or_else(|| file.default_folder());
        let index = || Corpus::open(&session.common.index);
        let mut status = Status::Done;
        session.print_table(|sink| {
            let totals = jobs::run(&file, index, self.engine, &out, sink, &session.terminal)?;
            status = Status::of(&totals);
            Ok(())
        })?;
        Ok(status)
    }
}
