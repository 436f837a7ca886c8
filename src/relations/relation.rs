//! What the user asks for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::known::PairPattern;
use crate::classes::Class;
use crate::names::Key;
use crate::{Error, Result, text};

/// A relation between a subject and an object, as in "the *director* of Jaws is Steven Spielberg".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Relation {
    /// The nouns for the object's role. Only its labels count, and the first is the relation's name.
    pub label: Class,
    /// What the subjects are.
    pub of: End,
    /// What the objects are.
    pub value: End,
    /// Subjects and objects that the user knows to be related.
    pub seeds: Vec<[String; 2]>,
    /// Those that the user knows not to be. They are never listed.
    pub rejects: Vec<[String; 2]>,
    /// Patterns that the user knows to state the relation.
    pub patterns: Vec<PairPattern>,
}

/// What can stand at one end of a [`Relation`]. It is written as a class, or as `year` or `number`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum End {
    /// Any name.
    #[default]
    Any,
    /// The members of a class, as [`extract`](crate::extract) finds them.
    Class(Class),
    /// These names and no others. Each is one name, followed by any aliases.
    Names(Vec<Vec<String>>),
    /// Four digits, from 1000 to 2099.
    Year,
    /// Any numeral, such as "8,848" or "3.5 million".
    Number,
}

impl Relation {
    /// The first label.
    pub fn name(&self) -> &str {
        self.label.name()
    }

    /// Refuses what cannot be meant.
    pub(crate) fn check(&self) -> Result<()> {
        let keys = |pair: &[String; 2]| pair.each_ref().map(|name| Key::of(name));
        let rejects: std::collections::BTreeSet<_> = self.rejects.iter().map(keys).collect();
        let mut given = self.seeds.iter().chain(&self.rejects);
        let cause = if self.label.labels.is_empty() {
            "a relation needs a label, such as director".to_owned()
        } else if self.of.is_numeral() {
            "a numeral cannot be a subject. Turn the relation round, and give it as the value".to_owned()
        } else if matches!(&self.of, End::Names(names) if names.is_empty()) {
            "the list of subjects is empty. Give one name a line".to_owned()
        } else if let Some(pair) = given.find(|pair| !pair.iter().all(|name| text::has_words(name))) {
            format!("the pair {:?} lacks a subject or an object. Complete it, or take it out", shown(pair))
        } else if let Some(pair) = self.seeds.iter().find(|pair| rejects.contains(&keys(pair))) {
            format!("{:?} is both a seed and a reject. Take it off one list", shown(pair))
        } else {
            return Ok(());
        };
        Err(Error::input(cause))
    }
}

/// A pair as messages show it.
pub(super) fn shown([subject, object]: &[String; 2]) -> String {
    format!("{subject} → {object}")
}

/// Reads the labels, with `/` between them. The ends are open.
impl FromStr for Relation {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let label = typed.parse().map_err(|_| {
            Error::input(format!(
                "{typed:?} is not the label of a relation. Give short nouns with / between them, as in director or \"release year/year\""
            ))
        })?;
        let (seeds, rejects, patterns) = Default::default();
        Ok(Self { label, of: End::Any, value: End::Any, seeds, rejects, patterns })
    }
}

impl End {
    pub(super) fn is_numeral(&self) -> bool {
        matches!(self, Self::Year | Self::Number)
    }
}

impl FromStr for End {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        Ok(match text::key(typed).as_str() {
            _ if typed.trim().is_empty() => Self::Any,
            "year" | "years" => Self::Year,
            "number" | "numbers" => Self::Number,
            _ => Self::Class(typed.parse()?),
        })
    }
}

/// The form that [`FromStr`] reads back. A list of names has none.
impl fmt::Display for End {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any | Self::Names(_) => Ok(()),
            Self::Class(class) => class.fmt(formatter),
            Self::Year => formatter.write_str("year"),
            Self::Number => formatter.write_str("number"),
        }
    }
}

/// How pairs are assessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RelationMethod {
    /// Snowball: the seeds' exact patterns, ranked by their precision
    Baseline,
    /// Every sentence of every pair counts, with the label and the classes
    #[default]
    Full,
}

/// How a relation is extracted. The names of the fields are the keys of an experiment file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RelationSettings {
    /// How pairs are assessed.
    pub method: RelationMethod,
    /// The table is cut below this.
    pub min_probability: f64,
    /// Settles every sample and every tie.
    pub random_seed: u64,
}

impl Default for RelationSettings {
    fn default() -> Self {
        let crate::classes::Settings { min_probability, random_seed, .. } = Default::default();
        Self { method: RelationMethod::default(), min_probability, random_seed }
    }
}

impl RelationSettings {
    /// Refuses a setting that is out of its range, or does not suit `relation`.
    pub(crate) fn check(&self, relation: &Relation) -> Result<()> {
        crate::classes::Settings { min_probability: self.min_probability, ..Default::default() }.check()?;
        if self.method == RelationMethod::Baseline && relation.seeds.is_empty() {
            return Err(Error::input("the method baseline learns from seeds alone. Give some with --seeds"));
        }
        relation.check()
    }
}
