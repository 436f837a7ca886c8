//! An experiment file with the settings that override it. Every fault is reported with its place.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

use crate::crawl::typed;
use crate::{Error, Result};

/// The path of a data file as an experiment file gives it, for [`ExperimentFile::find`].
pub type DataPath = Spanned<PathBuf>;

/// TOML, and `KEY=VALUE` settings that override it.
pub struct ExperimentFile {
    name: PathBuf,
    text: String,
    /// Each as it was typed, and as TOML. That is indented past all text before it, so a span tells its source.
    overrides: Vec<(String, String)>,
    data: PathBuf,
}

impl ExperimentFile {
    /// Reads the file. Its data files are looked for in `data`, or else beside it.
    pub fn read(path: &Path, data: Option<&Path>, overrides: &[String]) -> Result<Self> {
        let data = data.or(path.parent()).unwrap_or(Path::new("")).to_owned();
        Ok(Self { data, ..Self::new(path, &typed::read_text(path)?, overrides)? })
    }

    /// Takes `text` as the content of a file called `name`.
    pub fn new(name: &Path, text: &str, overrides: &[String]) -> Result<Self> {
        let mut indent = text.len() + 1;
        let as_toml = |typed: &String| {
            let Some((key, value)) = typed.split_once('=') else {
                return Err(Error::input(format!("--set {typed}: give KEY=VALUE, as in random_seed=7")));
            };
            // A shell takes the quotes off a string.
            let value = value.trim();
            let value = value.parse().unwrap_or_else(|_| toml::Value::from(value));
            let line = format!("{}{key} = {value}", " ".repeat(indent));
            indent = line.len() + 1;
            Ok((typed.clone(), line))
        };
        let overrides = overrides.iter().map(as_toml).collect::<Result<_>>()?;
        Ok(Self { name: name.to_owned(), text: text.to_owned(), overrides, data: PathBuf::new() })
    }

    /// The keys at its top level, with the overrides applied.
    pub fn keys(&self) -> Result<Keys<'_>> {
        let parse =
            |text| DeTable::parse(text).map(Spanned::into_inner).map_err(|error| self.explain(&error));
        let mut table = parse(&self.text)?;
        for (_, line) in &self.overrides {
            overlay(&mut table, parse(line)?);
        }
        Ok(Keys { file: self, table })
    }

    /// The `KEY=VALUE` settings as they were typed. Of two for one key, the later holds.
    pub(super) fn overrides(&self) -> Vec<String> {
        self.overrides.iter().map(|(typed, _)| typed.clone()).collect()
    }

    /// Where the results go unless the user says. Every extraction writes an `experiment.toml`, so a file of
    /// that name goes by its folder.
    pub fn default_folder(&self) -> PathBuf {
        let stem = self.name.file_stem().unwrap_or_default();
        let path = std::path::absolute(&self.name).unwrap_or_default();
        match path.parent().and_then(Path::file_name) {
            Some(parent) if stem == "experiment" => {
                Path::new("out").join(format!("{}-rerun", parent.display()))
            }
            _ => Path::new("out").join(stem),
        }
    }

    /// Where a data file or folder is. It is an error if there is none.
    pub fn find(&self, path: &DataPath) -> Result<PathBuf> {
        let found = self.data.join(path.get_ref());
        if found.exists() {
            return Ok(found);
        }
        let cause = format!(
            "there is no {}. Correct the path, or name its folder with --data. \
             For the papers' experiments, run `suchas fetch-data`, and then add --data data",
            found.display()
        );
        Err(self.fault(path.span(), &cause))
    }

    /// An error about the value at `span`, which a [`Spanned`] field gives.
    pub fn fault(&self, span: Range<usize>, cause: &str) -> Error {
        let place = match self.text.as_bytes().get(..span.start) {
            Some(before) => {
                format!("{}, line {}", self.name.display(), memchr::memchr_iter(b'\n', before).count() + 1)
            }
            None => {
                let source = self.overrides.iter().find(|(_, line)| span.start <= line.len());
                format!("--set {}", source.map_or("", |(typed, _)| typed))
            }
        };
        Error::input(format!("{place}: {cause}"))
    }

    fn explain(&self, error: &toml::de::Error) -> Error {
        let cause =
            error.message().replace("unknown field", "unknown key").replace("missing field", "missing key");
        let span = error.span().unwrap_or_default();
        let (before, after) = self.text.split_at_checked(span.start).unwrap_or_default();
        let line = [before.rsplit('\n').next(), after.lines().next()];
        // They come with text that was copied from a web page or a word processor, and are hard to see.
        if line.into_iter().flatten().any(|part| part.contains(['\u{a0}', '“', '”'])) {
            return self.fault(span, &format!("{cause}. This line has a no-break space or curly quotes"));
        }
        self.fault(span, &cause)
    }
}

fn overlay<'a>(table: &mut DeTable<'a>, changes: DeTable<'a>) {
    for (key, change) in changes {
        let span = change.span();
        match (table.get_mut(&key).map(Spanned::get_mut), change.into_inner()) {
            (Some(DeValue::Table(inner)), DeValue::Table(changes)) => overlay(inner, changes),
            (_, value) => drop(table.insert(key, Spanned::new(span, value))),
        }
    }
}

/// The top-level keys of an experiment file that have not been read yet. Types that are read from them should
/// deny unknown fields.
pub struct Keys<'a> {
    file: &'a ExperimentFile,
    table: DeTable<'a>,
}

impl Keys<'_> {
    /// Reads one key, if it is there.
    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        let value = self.table.remove(key).map(|value| T::deserialize(ValueDeserializer::from(value)));
        value.transpose().map_err(|error| self.file.explain(&error))
    }

    /// Reads all the keys that are left, as one value.
    pub fn rest<T: DeserializeOwned>(self) -> Result<T> {
        T::deserialize(Deserializer::from(Spanned::new(0..0, self.table)))
            .map_err(|error| self.file.explain(&error))
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Node {
        size: u32,
        name: String,
        list: Option<DataPath>,
        inner: Option<Box<Node>>,
    }

    fn read(text: &str, overrides: &[&str]) -> Result<Node> {
        let overrides: Vec<String> = overrides.iter().map(|typed| typed.to_string()).collect();
        let file = ExperimentFile::new(Path::new("e.toml"), text, &overrides)?;
        let node: Node = file.keys()?.rest()?;
        node.list.iter().try_for_each(|list| file.find(list).map(drop))?;
        Ok(node)
    }

    #[test]
    fn an_override_changes_only_its_own_key() {
        let node = read("size = 1\n[inner]\nsize = 2\nname = 'a'", &["inner.size=3", "name=x y"]).unwrap();
        let inner = node.inner.unwrap();
        assert_eq!((node.size, &*node.name, inner.size, &*inner.name), (1, "x y", 3, "a"));
    }

    #[test]
    fn reruns_of_two_extractions_have_two_folders() {
        for (name, folder) in [
            ("out/city/experiment.toml", "out/city-rerun"),
            ("out/film/experiment.toml", "out/film-rerun"),
            ("experiments/rivers.toml", "out/rivers"),
        ] {
            assert_eq!(
                ExperimentFile::new(Path::new(name), "", &[]).unwrap().default_folder(),
                Path::new(folder)
            );
        }
    }

    #[test]
    fn what_a_word_processor_left_is_named() {
        for text in ["name = “a”", "size = 1\nname\u{a0}= 'a'"] {
            let error = read(text, &[]).unwrap_err().to_string();
            assert!(error.ends_with("a no-break space or curly quotes"), "{error}");
        }
    }

    #[test]
    fn a_fault_is_reported_with_its_place() {
        for (text, overrides, message) in [
            ("size = 1\n\n[inner]\nsise = 2", &[][..], "e.toml, line 4: unknown key `sise`"),
            ("\nlist = 'no such file'", &[], "e.toml, line 2: there is no no such file"),
            ("\n\nsize = ", &[], "e.toml, line 3: "),
            ("size = 1", &["name=a", "inner.sise=2", "size=2"], "--set inner.sise=2: unknown key"),
            ("size = 1", &["size=many"], "--set size=many: invalid type"),
            ("", &["size"], "--set size: give KEY=VALUE"),
        ] {
            let error = read(text, overrides).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
