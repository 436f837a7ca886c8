//! The job `fetch-data`: gets the data of the papers' experiments from its public sources, and lays it out.

mod catalogue;
mod gold_lists;
mod muc;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use super::experiment::Output;
use crate::progress::{Amount, Progress};
use crate::{Error, Result, crawl};
use catalogue::{Catalogue, List};

const CATALOGUE: &str = include_str!("catalogue.toml");

/// A part of the papers' data. Each has a folder of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
#[non_exhaustive]
pub enum Dataset {
    /// Gold lists of cities and films
    Lists,
    /// A table of more classes, each with a gold list
    Classes,
    /// MUC-4, and the predictions of two other systems
    Muc4,
}

/// What [`fetch_data`] gets, and from where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataOptions {
    /// All of them if it is empty.
    pub datasets: Vec<Dataset>,
    /// Where they go.
    pub folder: PathBuf,
    /// The server that has each source file as `OWNER/REPOSITORY/COMMIT/PATH`.
    pub source_url: String,
}

impl Default for DataOptions {
    fn default() -> Self {
        let source_url = "https://raw.githubusercontent.com".to_owned();
        Self { datasets: Vec::new(), folder: "data".into(), source_url }
    }
}

/// Downloads the data of the papers' experiments, checks it against pinned checksums, lays it out, and returns the paths
/// of the files. Downloads are kept, so a second call needs no network. A file that suchas did not write, or that has
/// been edited since, is never replaced.
pub fn fetch_data(options: &DataOptions, progress: &dyn Progress) -> Result<Vec<PathBuf>> {
    Catalogue::parse(CATALOGUE)?.fetch(options, progress)
}

/// The content of each source file, by its name in the catalogue.
type Sources<'a> = BTreeMap<&'a str, Vec<u8>>;

/// A file's path in the data folder, and its content.
type Laid = (String, Vec<u8>);

impl Dataset {
    const ALL: [Self; 3] = [Self::Lists, Self::Classes, Self::Muc4];

    /// What it and its folder are called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lists => "lists",
            Self::Classes => "classes",
            Self::Muc4 => "muc4",
        }
    }
}

impl std::str::FromStr for Dataset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|dataset| dataset.name() == name);
        found.ok_or_else(|| Error::input(format!("{name:?} is not a dataset. Give lists, classes or muc4")))
    }
}

impl Catalogue {
    fn fetch(&self, options: &DataOptions, progress: &dyn Progress) -> Result<Vec<PathBuf>> {
        crawl::check_url(&options.source_url)?;
        let is_asked = |dataset: &Dataset| options.datasets.is_empty() || options.datasets.contains(dataset);
        let datasets: Vec<Dataset> = Dataset::ALL.into_iter().filter(is_asked).collect();
        let lists = datasets.iter().flat_map(|&dataset| self.lists_of(dataset));
        let output = Output::open(&options.folder, &Vec::from_iter(lists.map(|list| list.file.as_str())))?;
        let sources = datasets.iter().flat_map(|&dataset| self.sources_of(dataset)).collect();
        let (files, failures) = self.download(&sources, &options.source_url, &output, progress)?;

        progress.stage("Laying out", Amount::Unknown);
        let has_sources =
            |&dataset: &Dataset| self.sources_of(dataset).iter().all(|name| files.contains_key(name));
        let (ready, lacking): (Vec<Dataset>, Vec<Dataset>) = datasets.into_iter().partition(has_sources);
        let laid = ready.into_iter().map(|dataset| self.lay_out(dataset, &files));
        let laid: Vec<Laid> = laid.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        laid.iter().try_for_each(|(path, _)| output.check(path))?;
        laid.iter().try_for_each(|(path, content)| output.write(path, content))?;
        if let Some(first) = failures.first() {
            failures[1..].iter().for_each(|cause| progress.warn(cause));
            let lacking = Vec::from_iter(lacking.into_iter().map(Dataset::name)).join(", ");
            return Err(Error::Failed(format!(
                "{first}. Not laid out: {lacking}. Try again later, or name a copy of the sources with --source-url"
            )));
        }
        Ok(laid.into_iter().map(|(path, _)| options.folder.join(path)).collect())
    }

    fn lists_of(&self, dataset: Dataset) -> impl Iterator<Item = &List> {
        self.lists.iter().filter(move |list| list.file.split('/').next() == Some(dataset.name()))
    }

    /// The names of the files that `dataset` is made of.
    fn sources_of(&self, dataset: Dataset) -> BTreeSet<&str> {
        let recipes = self.lists_of(dataset).flat_map(|list| &list.from);
        let of_muc = muc::SOURCES.into_iter().filter(|_| dataset == Dataset::Muc4);
        recipes.flat_map(|recipe| &recipe.files).map(String::as_str).chain(of_muc).collect()
    }

    /// The content of each of `sources` that can be had, from an earlier run if that is whole, and why the others cannot.
    fn download(
        &self,
        sources: &BTreeSet<&str>,
        server: &str,
        output: &Output,
        progress: &dyn Progress,
    ) -> Result<(Sources<'_>, Vec<String>)> {
        let wanted = self.files(|name| sources.contains(name));
        progress.stage("Downloading", Amount::Bytes(wanted.iter().map(|(.., file)| file.pin().bytes).sum()));
        let (mut files, mut failures) = (BTreeMap::new(), Vec::new());
        for (name, repository, file) in wanted {
            let (pin, kept) = (file.pin(), output.own_path(file.pin().sha256));
            if let Some(content) = fs::read(&kept).ok().filter(|content| pin.matches(content)) {
                progress.advance(pin.bytes);
                files.insert(name, content);
                continue;
            }
            let url =
                [server.trim_end_matches('/'), &repository.name, &repository.commit, &file.path].join("/");
            match pin.download(&url, progress)? {
                Ok(content) => {
                    output.replace(&kept, &content)?;
                    files.insert(name, content);
                }
                Err(cause) => failures.push(cause),
            }
        }
        Ok((files, failures))
    }

    fn lay_out(&self, dataset: Dataset, files: &Sources) -> Result<Vec<Laid>> {
        let unreadable = |what: &str| {
            Error::Failed(format!("{what} cannot be made from its sources. This is a bug: please report it"))
        };
        let list = |List { file, from, .. }: &List| {
            Ok((file.clone(), gold_lists::make(from, files).ok_or_else(|| unreadable(file))?.into_bytes()))
        };
        let mut laid: Vec<Laid> = self.lists_of(dataset).map(list).collect::<Result<_>>()?;
        match dataset {
            Dataset::Lists => {}
            Dataset::Classes => {
                laid.push(("classes/classes.tsv".to_owned(), self.table_of_classes().into_bytes()))
            }
            Dataset::Muc4 => laid.extend(muc::lay_out(files).ok_or_else(|| unreadable("muc4"))?),
        }
        laid.push((format!("{}/SOURCES.tsv", dataset.name()), self.credits(dataset).into_bytes()));
        Ok(laid)
    }

    fn table_of_classes(&self) -> String {
        let row = |list: &List| {
            let (labels, complete) = list.class.as_ref()?;
            Some(format!("{}\t{labels}\t{complete}\n", list.file.strip_prefix("classes/")?))
        };
        let rows: String = self.lists.iter().filter_map(row).collect();
        format!("file\tlabels\tcomplete\n{rows}")
    }

    /// A table of the files that `dataset` is made of.
    fn credits(&self, dataset: Dataset) -> String {
        let (sources, mut table) =
            (self.sources_of(dataset), "credit\tterms\trepository\tcommit\tpath\tsha256\n".to_owned());
        for (_, from, file) in self.files(|name| sources.contains(name)) {
            table += &[&from.credit, &from.terms, &from.name, &from.commit, &file.path, file.pin().sha256]
                .join("\t");
            table.push('\n');
        }
        table
    }
}
