//! `relate`.

use std::path::PathBuf;

use clap::Args;

use super::extract::Shared;
use super::session::{Session, Status};
use crate::Result;
use crate::crawl::typed;
use crate::jobs::relations::{self, RelationPlan, read_given_pairs};
use crate::query::Corpus;
use crate::relations::{End, Relation, RelationMethod, RelationSettings};

#[derive(Args)]
#[command(after_help = "Examples:
  suchas relate capital --of country --value city --sample
  suchas relate director --of film/movie --value director/filmmaker --seeds five-pairs.tsv
  suchas relate \"birth year\" --value year --pattern \"<X> was born in <Y>\"
  suchas relate headquarters --subjects out/airline/airline.tsv")]
pub(super) struct RelateArguments {
    /// Nouns for the relation, with / between them, as in "the director of Jaws". The first is its name
    #[arg(value_name = "LABEL")]
    label: String,
    /// The class of the subjects, as extract takes it [default: any name]
    #[arg(long, value_name = "CLASS")]
    of: Option<String>,
    /// The subjects, in place of a class: one a line, or a result of extract
    #[arg(long, value_name = "FILE")]
    subjects: Option<PathBuf>,
    /// The class of the objects, or year, or number [default: any name]
    #[arg(long, value_name = "CLASS")]
    value: Option<String>,
    /// Known pairs: a subject, a tab and an object on each line, or rows of an earlier result; can be repeated
    #[arg(long, value_name = "FILE")]
    seeds: Vec<PathBuf>,
    /// Known errors, in the same form. They are never listed
    #[arg(long = "reject", value_name = "FILE")]
    rejects: Vec<PathBuf>,
    /// A known pattern, with <X> for the subject and <Y> for the object; can be repeated
    #[arg(long = "pattern", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Use the small built-in corpus, and no index
    #[arg(long)]
    sample: bool,
    /// How to assess pairs
    #[arg(long, value_enum, default_value_t)]
    method: RelationMethod,
    /// Leave out less likely pairs
    #[arg(long, value_name = "P", default_value_t = RelationSettings::default().min_probability)]
    min_probability: f64,
    /// The folder for the results [default: out/LABEL-of-CLASS]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

impl RelateArguments {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self { method, min_probability, sample, .. } = self;
        let settings = RelationSettings { method, min_probability, ..RelationSettings::default() };
        let plan =
            RelationPlan { relation: self.relation()?, settings, sample }.with(&self.shared.overrides())?;
        let out = self.out.unwrap_or_else(|| plan.default_folder());
        session.with_corpus_or_sample(plan.sample, |corpus: Corpus| {
            session.print_table(|sink| {
                relations::relate(&corpus, &plan, &out, sink, &session.terminal).map(drop)
            })
        })
    }

    fn relation(&self) -> Result<Relation> {
        let mut relation: Relation = self.label.parse()?;
        relation.of = self.of.as_deref().unwrap_or_default().parse()?;
        relation.value = self.value.as_deref().unwrap_or_default().parse()?;
        relation.patterns = self.patterns.iter().map(|pattern| pattern.parse()).collect::<Result<_>>()?;
        let read = |files: &[PathBuf]| -> Result<Vec<_>> {
            Ok(files
                .iter()
                .map(|file| read_given_pairs(file, &relation))
                .collect::<Result<Vec<_>>>()?
                .concat())
        };
        (relation.seeds, relation.rejects) = (read(&self.seeds)?, read(&self.rejects)?);
        if let Some(file) = &self.subjects {
            relation.of = End::Names(typed::read_names_with_aliases(file)?);
        }
        Ok(relation)
    }
}
