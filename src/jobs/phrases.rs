//! Phrases and patterns, as people hand them in.

use std::path::Path;

use serde_json::Value;

use super::counted;
use crate::crawl::typed;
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

/// A file of phrases: one a line, a result of `count` or `extract`, or JSON Lines with the fields `text` and `id`.
pub struct PhraseFile(Content);

enum Content {
    Lines(String),
    Records { texts: Vec<String>, ids: Option<Vec<String>> },
}

impl PhraseFile {
    /// `-` is standard input. The file is JSON Lines if it is named so, or if it starts as JSON does.
    pub fn read(path: &Path, progress: &dyn Progress) -> Result<Self> {
        let content = typed::read_text(path)?;
        let first = typed::lines(&content).next().map_or("", |(_, line)| line);
        let is_like_json = first == "["
            || first
                .trim_start_matches('[')
                .strip_prefix('{')
                .is_some_and(|rest| rest.trim_start().starts_with('"'));
        let is_named_so = path
            .extension()
            .is_some_and(|extension| ["jsonl", "ndjson", "json"].iter().any(|name| extension == *name));
        if first.starts_with("phrase\t") || first.starts_with("instance\t") {
            return Ok(Self(Content::Records { texts: typed::names_in(&content, path)?, ids: None }));
        } else if !is_named_so && !is_like_json {
            if first.contains('\t') {
                progress.warn("the phrases have tabs. Each whole line is one phrase, so cut out the column that you mean");
            }
            return Ok(Self(Content::Lines(content)));
        }
        let record = |(number, line): (usize, &str)| {
            let refuse = |cause: &str| {
                let example = r#"{"id": "q1", "text": "a passage"}"#;
                Error::input(format!(
                    "{}, line {number}: {cause}. Each line should be like {example}",
                    path.display()
                ))
            };
            let record: Value =
                serde_json::from_str(line).map_err(|_| refuse("this is not one JSON object"))?;
            let text = record["text"].as_str().ok_or_else(|| refuse("there is no \"text\""))?;
            let id = match &record["id"] {
                Value::String(id) => id.clone(),
                Value::Null => number.to_string(),
                id => id.to_string(),
            };
            Ok((text.to_owned(), id))
        };
        let (texts, ids) = typed::lines(&content).map(record).collect::<Result<_>>()?;
        Ok(Self(Content::Records { texts, ids: Some(ids) }))
    }

    /// Its phrases.
    pub fn phrases(&self) -> Phrases<'_> {
        match &self.0 {
            Content::Lines(content) => {
                Phrases { texts: typed::lines(content).map(|(_, line)| line).collect(), ids: None }
            }
            Content::Records { texts, ids } => {
                Phrases { texts: texts.iter().map(String::as_str).collect(), ids: ids.as_deref() }
            }
        }
    }
}

/// The patterns in a file, one a line.
pub fn read_patterns(path: &Path) -> Result<Vec<Pattern>> {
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
    typed::lines(&typed::read_text(path)?).map(parse).collect()
}
