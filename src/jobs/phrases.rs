//! Phrases and patterns, as people hand them in.

use std::collections::BTreeMap;
use std::path::Path;

use super::counted;
use crate::crawl::typed::{self, Column};
use crate::crawl::{Document, Entry, ReadOptions, Reader};
use crate::progress::Progress;
use crate::query::{Corpus, Filter, Match};
use crate::text::{self, Pattern};
use crate::{Error, Result};

/// Phrases, in the order in which they were given.
#[derive(Clone, Debug, Default)]
pub struct Phrases<'a> {
    /// As they were typed.
    pub texts: Vec<&'a str>,
    /// One for each text, if they came with ids.
    pub ids: Option<&'a [String]>,
}

impl<'a> Phrases<'a> {
    /// Phrases from a command line. Says how one is read if `matching` ignores a symbol at its edge.
    pub fn typed(texts: &'a [String], matching: Match, progress: &dyn Progress) -> Self {
        for phrase in texts.iter().filter(|phrase| matching != Match::Exact && text::has_words(phrase)) {
            let (before, after) = text::edges(phrase);
            if !before.trim().is_empty() || !after.trim().is_empty() {
                let read = &phrase[before.len()..phrase.len() - after.len()];
                progress
                    .note(&format!("{phrase:?} is read as {read:?}. --match exact keeps its punctuation"));
            }
        }
        Self { texts: texts.iter().map(String::as_str).collect(), ids: None }
    }
}

/// Warns of the sites of `filter` that `corpus` lacks.
pub(super) fn warn_of_unknown_sites(corpus: &Corpus, filter: &Filter, progress: &dyn Progress) {
    filter
        .unknown_sites(corpus)
        .iter()
        .for_each(|site| progress.warn(&format!("no page in the index is from {site}")));
}

/// Warns of those among `texts` that have no word.
pub(super) fn warn_of_wordless<'a>(texts: impl Iterator<Item = &'a str>, progress: &dyn Progress) {
    let mut wordless = texts.filter(|text| !text::has_words(text));
    if let Some(first) = wordless.next() {
        let first: String = first.chars().take(40).collect();
        progress.warn(&match wordless.count() as u64 {
            0 => format!("{first:?} has no words, and counts zero"),
            more => format!("{first:?} and {} have no words, and count zero", counted(more, "other line")),
        });
    }
}

/// A file of phrases: one a line, a column of a table such as a result, or records in JSON Lines or Parquet.
pub struct PhraseFile(Content);

enum Content {
    Lines(String),
    Records(Column),
}

impl PhraseFile {
    /// `-` is standard input. The file is JSON Lines if it is named so, or if it starts as JSON does. `text_field`
    /// names the field or the column with the phrases, where the usual names do not.
    pub fn read(path: &Path, text_field: Option<&str>, progress: &dyn Progress) -> Result<Self> {
        Self::read_as(false, path, text_field, progress)
    }

    /// [`Self::read`] for passages that are checked for copies. The wrong column would pass as clean, so none is guessed.
    pub fn read_passages(path: &Path, text_field: Option<&str>, progress: &dyn Progress) -> Result<Self> {
        Self::read_as(true, path, text_field, progress)
    }

    fn read_as(
        are_passages: bool,
        path: &Path,
        text_field: Option<&str>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let options = ReadOptions { text_field: text_field.map(str::to_owned), ..ReadOptions::default() };
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named = |extension: &str| name.split('.').skip(1).any(|part| part == extension);
        if is_named("parquet") {
            return Self::of_records(Reader::open(path, &options)?, path, progress);
        }
        let content = typed::read_text(path)?;
        let Some((_, first)) = typed::lines(&content).next() else {
            return Ok(Self(Content::Lines(content)));
        };
        if typed::starts_json(first) || ["jsonl", "ndjson", "json"].into_iter().any(is_named) {
            let lines: String = typed::all_lines(&content).flat_map(|(_, line)| [line, "\n"]).collect();
            return Self::of_records(Reader::from_bytes("phrases.jsonl", lines, &options), path, progress);
        }
        let column = match text_field {
            None if are_passages => {
                typed::passages_in(&content, path, ["csv", "tsv"].into_iter().any(is_named))
            }
            title => typed::column_in(&content, path, title),
        };
        match (column?, text_field) {
            (Some(column), _) => return Ok(Self(Content::Records(column))),
            (None, Some(field)) => {
                return Err(Error::input(format!(
                    "{} has no header with a column {field:?}. Correct --text-field, or leave it out",
                    typed::shown(path).display()
                )));
            }
            (None, None) if first.contains('\t') => progress.warn(
                "the phrases have tabs. Each whole line is one phrase, so name the column that you mean with --text-field, or cut it out",
            ),
            (None, None) => {}
        }
        Ok(Self(Content::Lines(content)))
    }

    /// The texts of the documents of `reader`. One without an id has the number of its line or row.
    fn of_records(reader: Reader, path: &Path, progress: &dyn Progress) -> Result<Self> {
        let (mut texts, mut ids, mut remarks) = (Vec::new(), Vec::new(), BTreeMap::<_, u64>::new());
        for entry in reader {
            match entry {
                Entry::Document(Document { text, id, record, .. }) => {
                    texts.push(text);
                    ids.push(if id.is_empty() { record.to_string() } else { id });
                }
                Entry::Remark(reason) => *remarks.entry(reason).or_default() += 1,
                Entry::Loss(loss) => {
                    return Err(Error::input(format!("{}: {}", typed::shown(path).display(), loss.cause)));
                }
            }
        }
        for (reason, records) in remarks {
            progress.warn(&format!(
                "{}: {} {reason}",
                typed::shown(path).display(),
                counted(records, "record")
            ));
        }
        Ok(Self(Content::Records(Column { texts, ids: Some(ids) })))
    }

    /// The same, but phrases that have no ids get the numbers of their lines, if they are one a line.
    pub fn numbered(self) -> Self {
        let Content::Lines(content) = &self.0 else { return self };
        let (ids, texts) =
            typed::lines(content).map(|(number, line)| (number.to_string(), line.to_owned())).unzip();
        Self(Content::Records(Column { texts, ids: Some(ids) }))
    }

    /// Its phrases.
    pub fn phrases(&self) -> Phrases<'_> {
        match &self.0 {
            Content::Lines(content) => {
                Phrases { texts: typed::lines(content).map(|(_, line)| line).collect(), ids: None }
            }
            Content::Records(Column { texts, ids }) => {
                Phrases { texts: texts.iter().map(String::as_str).collect(), ids: ids.as_deref() }
            }
        }
    }
}

/// The patterns in a file: one a line, or the column `pattern` of a table.
pub fn read_patterns(path: &Path) -> Result<Vec<Pattern>> {
    let content = typed::read_text(path)?;
    if let Some(Column { texts, .. }) = typed::column_in(&content, path, Some("pattern"))? {
        let refuse = |error| Error::input(format!("{}: {error}", typed::shown(path).display()));
        return texts.iter().map(|text| text.parse().map_err(refuse)).collect();
    }
    let parse = |(number, line): (usize, &str)| {
        if line.contains('\t') {
            return Err(typed::at_line(
                path,
                number,
                "this has several columns. Cut out the one with the patterns",
            ));
        }
        line.parse().map_err(|error: Error| typed::at_line(path, number, &error.to_string()))
    };
    typed::lines(&content).map(parse).collect()
}
