//! What is to be extracted, as an experiment file states it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::classes::{Class, Settings};
use crate::jobs::experiment::{ExperimentFile, Keys, to_toml};
use crate::names::Key;
use crate::{Error, Result, text};

/// Classes, and how to extract them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// At least one.
    pub classes: Vec<Class>,
    /// How.
    pub settings: Settings,
    /// Whether the corpus is the built-in sample.
    pub sample: bool,
}

/// A table `[[classes]]`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry<Labels> {
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<Labels>,
    /// In place of labels, for a class of seeds alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Labels>,
    #[serde(default)]
    seeds: Vec<String>,
    #[serde(default)]
    rejects: Vec<String>,
}

impl Plan {
    pub(super) fn read(file: &ExperimentFile, keys: Keys) -> Result<Self> {
        Self::read_with(file, keys, Vec::new())
    }

    /// With `more` classes after the file's own.
    pub(super) fn read_with(file: &ExperimentFile, mut keys: Keys, more: Vec<Class>) -> Result<Self> {
        let class = |entry: Spanned<Entry<Spanned<String>>>| {
            let (span, Entry { labels, name, seeds, rejects }) = (entry.span(), entry.into_inner());
            let (class, span) = match (labels, name) {
                (Some(labels), None) => (labels.get_ref().parse(), labels.span()),
                (None, Some(name)) => (Class::unlabelled(name.get_ref()), name.span()),
                _ => (Err(Error::input("a class needs either labels, or a name and seeds")), span),
            };
            let class = class.map_err(|error| file.fault(span, &error.to_string()))?;
            // macOS saves an accent as a character of its own, and the name is the same.
            let composed = |names: Vec<String>| names.iter().map(|name| text::nfc(name).into()).collect();
            Ok(Class { seeds: composed(seeds), rejects: composed(rejects), ..class })
        };
        let entries: Vec<_> = keys.take("classes")?.unwrap_or_default();
        let classes =
            entries.into_iter().map(class).chain(more.into_iter().map(Ok)).collect::<Result<_>>()?;
        let plan = Self { classes, sample: keys.take("sample")?.unwrap_or(false), settings: keys.rest()? };
        plan.check().map(|()| plan)
    }

    /// The plan with `KEY=VALUE` settings applied, as to its experiment file.
    pub fn with(&self, overrides: &[String]) -> Result<Self> {
        let file = ExperimentFile::new(Path::new("the settings"), &self.to_toml()?, overrides)?;
        Self::read(&file, file.keys()?)
    }

    /// Where the results go unless the user says.
    pub fn default_folder(&self) -> PathBuf {
        Path::new("out").join(self.classes.iter().map(Class::file_stem).collect::<Vec<_>>().join("-"))
    }

    /// An experiment file with every setting.
    pub(super) fn to_toml(&self) -> Result<String> {
        #[derive(Serialize)]
        struct File<'a> {
            sample: bool,
            #[serde(flatten)]
            settings: &'a Settings,
            classes: Vec<Entry<String>>,
        }
        let entry = |class: &Class| Entry {
            labels: (!class.labels.is_empty()).then(|| class.to_string()),
            name: class.labels.is_empty().then(|| class.name().to_owned()),
            seeds: class.seeds.clone(),
            rejects: class.rejects.clone(),
        };
        let file = File {
            sample: self.sample,
            settings: &self.settings,
            classes: self.classes.iter().map(entry).collect(),
        };
        to_toml(&file)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.classes.is_empty() {
            return Err(Error::input("there is no class. Add a table [[classes]] with labels = \"city\""));
        }
        let mut files = BTreeSet::from(["patterns".to_owned()]);
        for class in &self.classes {
            let name = class.name();
            let rejects: BTreeSet<Key> = class.rejects.iter().map(|name| Key::of(name)).collect();
            if !files.insert(text::fold(&class.file_stem())) {
                return Err(Error::input(format!(
                    "two results would be called {}.tsv. Give each class once, with a singular label first",
                    class.file_stem()
                )));
            } else if class.labels.is_empty() && class.seeds.is_empty() {
                return Err(Error::input(format!("{name} has neither a label nor a seed. Give it some")));
            } else if let Some(seed) = class.seeds.iter().find(|seed| !text::has_words(seed)) {
                return Err(Error::input(format!("the seed {seed:?} of {name} has no word. Take it out")));
            } else if let Some(seed) = class.seeds.iter().find(|seed| rejects.contains(&Key::of(seed))) {
                return Err(Error::input(format!(
                    "{seed:?} is both a seed and a reject of {name}. Take it off one list"
                )));
            }
        }
        self.settings.check()
    }
}
