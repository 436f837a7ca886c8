//! Where the data comes from, and how each gold list is made of it: the content of `catalogue.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::crawl::Pin;
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Catalogue {
    pub repositories: Vec<Repository>,
    pub lists: Vec<List>,
}

/// A repository on GitHub, at one commit.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Repository {
    /// `owner/name`.
    pub name: String,
    pub commit: String,
    pub credit: String,
    pub terms: String,
    /// By the names that recipes call them.
    pub files: BTreeMap<String, File>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    pub path: String,
    bytes: u64,
    sha256: String,
}

/// A gold list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    /// Its path in the data folder.
    pub file: String,
    /// Its labels and how complete it is, if it is in the table of classes.
    pub class: Option<(String, String)>,
    pub from: Vec<Recipe>,
}

/// How some files give entities. Every file is read as JSON, and a *path* has keys or column numbers with `/` between
/// them, where `*` is any.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recipe {
    pub files: Vec<String>,
    #[serde(default)]
    pub format: Format,
    /// The path to the entities.
    #[serde(default = "any")]
    pub entities: String,
    /// The paths from an entity to its names, the main one first. With none, an entity is its name.
    #[serde(default)]
    pub names: Vec<String>,
    /// A path from an entity, and what must stand there.
    pub only: Option<(String, serde_json::Value)>,
}

fn any() -> String {
    "*".to_owned()
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    #[default]
    Json,
    /// An array of rows, each an array of its cells.
    Tsv,
    /// The same.
    Csv,
    /// WordNet's `data.noun`, as an array of the instances of the synset at this offset, each an array of its names.
    WordNet(u32),
}

impl Catalogue {
    pub fn parse(text: &str) -> Result<Self> {
        toml::from_str(text)
            .map_err(|error| Error::Failed(format!("the catalogue of data is damaged: {error}")))
    }

    /// The files that `is_wanted` by their names, each with its name and its repository.
    pub fn files(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(&str, &Repository, &File)> {
        let all = self.repositories.iter().flat_map(|repository| {
            repository.files.iter().map(move |(name, file)| (name.as_str(), repository, file))
        });
        all.filter(|(name, ..)| is_wanted(name)).collect()
    }
}

impl File {
    pub fn pin(&self) -> Pin<'_> {
        Pin { bytes: self.bytes, sha256: &self.sha256 }
    }
}
