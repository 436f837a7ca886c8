//! The relation that is to be extracted, as an experiment file states it.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Serialize;
use toml::Spanned;

use crate::crawl::typed;
use crate::jobs::experiment::{ExperimentFile, Keys, to_toml};
use crate::relations::{End, Relation, RelationSettings};
use crate::{Error, Result, text};

/// A relation, and how to extract it.
#[derive(Clone, Debug, PartialEq)]
pub struct RelationPlan {
    /// What is wanted.
    pub relation: Relation,
    /// How.
    pub settings: RelationSettings,
    /// Whether the corpus is the built-in sample.
    pub sample: bool,
}

impl RelationPlan {
    pub(super) fn read(file: &ExperimentFile, mut keys: Keys) -> Result<Self> {
        fn parse<T: FromStr<Err = Error>>(file: &ExperimentFile, typed: Spanned<String>) -> Result<T> {
            typed.get_ref().parse().map_err(|error: Error| file.fault(typed.span(), &error.to_string()))
        }
        let label = keys
            .take("label")?
            .ok_or_else(|| Error::input("there is no label. Add one, such as label = \"director\""))?;
        let mut relation: Relation = parse(file, label)?;
        for (key, end) in [("of", &mut relation.of), ("value", &mut relation.value)] {
            *end = keys.take(key)?.map(|class| parse(file, class)).transpose()?.unwrap_or_default();
        }
        let composed = |name: String| text::nfc(&name).into_owned();
        if let Some(subjects) = keys.take::<Vec<String>>("subjects")? {
            relation.of = End::Names(
                subjects
                    .iter()
                    .map(|names| names.split('|').map(str::to_owned).map(composed).collect())
                    .collect(),
            );
        }
        for (key, given) in [("seeds", &mut relation.seeds), ("rejects", &mut relation.rejects)] {
            let pairs: Vec<[String; 2]> = keys.take(key)?.unwrap_or_default();
            given.extend(pairs.into_iter().map(|pair| pair.map(composed)));
        }
        let patterns: Vec<_> = keys.take("patterns")?.unwrap_or_default();
        relation.patterns =
            patterns.into_iter().map(|pattern| parse(file, pattern)).collect::<Result<_>>()?;
        let plan = Self { relation, sample: keys.take("sample")?.unwrap_or(false), settings: keys.rest()? };
        plan.check().map(|()| plan)
    }

    /// The plan with `KEY=VALUE` settings applied, as to its experiment file.
    pub fn with(&self, overrides: &[String]) -> Result<Self> {
        let file = ExperimentFile::new(Path::new("the settings"), &self.to_toml()?, overrides)?;
        let mut keys = file.keys()?;
        keys.take::<String>("kind")?;
        Self::read(&file, keys)
    }

    /// Where the results go unless the user says.
    pub fn default_folder(&self) -> PathBuf {
        let stem = self.relation.label.file_stem();
        Path::new("out").join(match &self.relation.of {
            End::Class(class) => format!("{stem}-of-{}", class.file_stem()),
            _ => format!("{stem}-of"),
        })
    }

    /// The name of the table's file.
    pub(super) fn table_file(&self) -> String {
        format!("{}.tsv", self.relation.label.file_stem())
    }

    /// An experiment file with every setting.
    pub(super) fn to_toml(&self) -> Result<String> {
        #[derive(Serialize)]
        struct File<'a> {
            kind: &'a str,
            sample: bool,
            #[serde(flatten)]
            settings: &'a RelationSettings,
            label: String,
            of: String,
            value: String,
            patterns: Vec<String>,
            seeds: &'a [[String; 2]],
            rejects: &'a [[String; 2]],
            subjects: Option<Vec<String>>,
        }
        let Relation { label, of, value, seeds, rejects, patterns } = &self.relation;
        to_toml(&File {
            kind: "relation",
            sample: self.sample,
            settings: &self.settings,
            label: label.to_string(),
            of: of.to_string(),
            value: value.to_string(),
            patterns: patterns.iter().map(ToString::to_string).collect(),
            seeds,
            rejects,
            subjects: if let End::Names(names) = of {
                Some(names.iter().map(|names| names.join("|")).collect())
            } else {
                None
            },
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        if text::fold(&self.table_file()) == crate::jobs::experiment::PATTERNS {
            return Err(Error::input(
                "two results would be called patterns.tsv. Give a singular label first",
            ));
        }
        self.settings.check(&self.relation)
    }
}

/// The seeds or rejects of `relation` in a file, whose header may call its columns by the classes or the label.
pub fn read_given_pairs(path: &Path, relation: &Relation) -> Result<Vec<[String; 2]>> {
    let nouns = |typed: String| typed.split('/').filter(|noun| !noun.is_empty()).map(str::to_owned).collect();
    let titles = [relation.of.to_string(), format!("{}/{}", relation.label, relation.value)].map(nouns);
    typed::read_pairs(path, &titles)
}
