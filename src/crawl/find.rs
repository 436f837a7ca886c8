//! Finds the data files among the paths that a user gives.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::content::Unpacked;
use super::format::{Format, Name, PROBE_BYTES};
use super::input::Input;
use super::unpack::Unpacker;
use super::{Entry, ReadOptions, Reader};
use crate::error::At;
use crate::progress::Progress;
use crate::{Error, Result};

/// Text files that come with a data set and are no part of it.
const COMPANIONS: [&str; 9] =
    ["README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "CHANGELOG", "CHECKSUMS", "MD5SUMS", "SHA256SUMS"];

/// Extensions that browsers and downloaders give to unfinished files.
const PARTIAL: [&str; 7] = ["part", "partial", "crdownload", "download", "incomplete", "tmp", "open"];

/// Extensions of compressed files that are not documents.
const PACKED_STRAYS: [&str; 7] = ["paths", "cdx", "cdxj", "csv", "tsv", "log", "md"];

/// No more than this is parsed to tell whether a `.json` file is metadata.
const MOST_METADATA_BYTES: u64 = 16 << 20;

/// The outcome of [`find`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Found {
    /// The files to read, sorted, each as it was given or joined to the folder that was given.
    pub files: Vec<PathBuf>,
    /// The files and hidden folders that are skipped, likewise.
    pub strays: Vec<PathBuf>,
}

/// Sorts the files at and below `paths` into data and strays. Links are followed, and no folder is entered twice.
pub fn find(paths: &[PathBuf], options: &ReadOptions) -> Result<Found> {
    let mut found = Found::default();
    let mut entered = HashSet::new();
    for path in paths {
        if let Err(error) = fs::metadata(path)
            && error.kind() == ErrorKind::NotFound
        {
            let path = path.display();
            return Err(Error::input(format!(
                "{path} does not exist. Give the path of a crawl file or of a folder of them"
            )));
        }
        let mut pending = vec![path.clone()];
        while let Some(path) = pending.pop() {
            if !path.is_dir() {
                // Whoever names one file means it as data, and is told what is wrong with it.
                let is_wanted = is_data(&path) && (paths == [path.as_path()] || !is_metadata(&path, options));
                if is_wanted { found.files.push(path) } else { found.strays.push(path) }
            } else if entered.insert(fs::canonicalize(&path).at(&path)?) {
                let children =
                    fs::read_dir(&path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
                let (hidden, mut visible): (Vec<_>, Vec<_>) =
                    Vec::into_iter(children.at(&path)?).partition(|child: &PathBuf| is_hidden(child));
                found.strays.extend(hidden);
                visible.sort_by(|a, b| b.cmp(a));
                pending.extend(visible);
            }
        }
    }
    for list in [&mut found.files, &mut found.strays] {
        list.sort();
        list.dedup();
    }
    Ok(found)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// A broken link that is named like data is data, so that its absence is an error. A pipe or a device never is.
fn is_data(path: &Path) -> bool {
    let name = Name::of(path);
    if fs::metadata(path).is_ok_and(|file| !file.is_file()) || PARTIAL.contains(&name.extension.as_str()) {
        return false;
    }
    match name.format() {
        Some(Format::Text) => !is_companion(&name.stem),
        Some(Format::Foreign(_)) => false,
        Some(_) => true,
        None if name.compressed => !PACKED_STRAYS.contains(&name.extension.as_str()),
        None => match format_of_content(path) {
            Some(Format::JsonLines) => !name.extension.starts_with(char::is_alphabetic),
            Some(Format::Foreign(_)) | None => false,
            Some(_) => true,
        },
    }
}

/// Whether a `.json` file is one whole JSON value with no text to index, as settings, manifests and results are.
/// One that has text in any layout, or is cut short, is data, so that it is either read or reported.
fn is_metadata(path: &Path, options: &ReadOptions) -> bool {
    let parse = || {
        let file = BufReader::new(Unpacked::open(path).ok()?.take(MOST_METADATA_BYTES));
        serde_json::from_reader::<_, Value>(file).ok()
    };
    let Some(value) = (Name::of(path).extension == "json").then(parse).flatten() else { return false };
    let records = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    let in_any_language = ReadOptions { languages: Vec::new(), ..options.clone() };
    !Reader::from_bytes("records.jsonl", lines, &in_any_language)
        .any(|entry| matches!(entry, Entry::Document(_)))
}

/// `readme` and `LICENSE-MIT` are companions; `license-plates` is not.
fn is_companion(stem: &str) -> bool {
    let first_word = stem.split(['-', '_', '.', ' ']).next();
    COMPANIONS.iter().any(|&name| stem.eq_ignore_ascii_case(name) || first_word == Some(name))
}

fn format_of_content(path: &Path) -> Option<Format> {
    let unpacker = Unpacker::new(Box::new(File::open(path).ok()?), path).ok()?;
    Format::of_content(Input::new(unpacker).peek(PROBE_BYTES))
}

/// Says that the stray at `path` is skipped. If it holds documents in a format that is not read, that is a warning.
pub(crate) fn tell_of_stray(path: &Path, progress: &dyn Progress) {
    let format = Name::of(path).format().or_else(|| path.is_file().then(|| format_of_content(path))?);
    match format {
        Some(Format::Foreign(advice)) => progress.warn(&format!("skipped {}: {advice}", path.display())),
        _ => progress.note(&format!("skipped {}, which does not look like data", path.display())),
    }
}
