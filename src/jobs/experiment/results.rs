//! What the results of `extract` and `relate` have in common: their files, and the frame of their report.

use indicatif::HumanCount;
use serde::Serialize;

use crate::jobs::{Info, counted};
use crate::query::Corpus;
use crate::report::html::{Page, Table};
use crate::{Error, Result};

pub const PATTERNS: &str = "patterns.tsv";
pub const REPORT: &str = "report.html";
pub const EXPERIMENT: &str = "experiment.toml";

/// So many rows of each result are shown at once.
pub const TOP: usize = 10;

/// The report shows so many rows of each result.
const MOST_IN_REPORT: usize = 100_000;

/// The text of an [`EXPERIMENT`] with these `keys`.
pub fn to_toml(keys: &impl Serialize) -> Result<String> {
    let text =
        toml::to_string(keys).map_err(|error| Error::input(format!("a setting is out of range: {error}")))?;
    Ok(format!("# `suchas run` repeats the extraction from this file.\n\n{text}"))
}

/// A page with a `title`, the size of the corpus, what it lacks, and more `warnings`.
pub fn report_page(title: &str, corpus: &Corpus, warnings: impl Iterator<Item = String>) -> Result<Page> {
    let (mut page, info) = (Page::new(title), Info::of(corpus.index())?);
    page.figure("documents", HumanCount(info.totals.documents))
        .figure("words", HumanCount(info.totals.words));
    for warning in info.problems().into_iter().chain(warnings) {
        page.warning(&warning);
    }
    Ok(page)
}

/// The `rows` that a report has room for, and an empty table for them. `noun` says what one is.
pub fn report_table<'a, T>(rows: &'a [T], noun: &str) -> (&'a [T], Table) {
    let shown = &rows[..rows.len().min(MOST_IN_REPORT)];
    let size = counted(shown.len() as u64, noun);
    (shown, Table::new(if shown.len() < rows.len() { format!("The best {size}") } else { size }))
}
