//! Finds the header of a table, and in it the column of names or phrases.

use std::borrow::Cow;

use super::cells::{DELIMITERS, all_delimiters, cells, is_figure, is_prose_comma};
use crate::crawl::lines::{all_lines, trim};
use crate::text::SLOT;

/// The usual titles of that column, in order of preference.
pub(super) const TITLES: &[&str] = &["instance", "phrase", "name", "instances", "phrases", "names", "text"];

/// What stands where a number is missing.
const MISSING: [&str; 8] = ["na", "n/a", "#n/a", "nan", "inf", "null", "none", "unknown"];

/// A header is looked for in so many lines, and compared with as many after it.
pub(super) const REACH: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Header {
    /// The number of its line.
    pub line: usize,
    pub delimiter: char,
    /// How many cells it has.
    pub width: usize,
    /// The column that is wanted.
    pub column: usize,
    pub id_column: Option<usize>,
}

impl Header {
    /// The header near the top of `text` that has one of these `titles`.
    pub fn titled(text: &str, titles: &[&str]) -> Option<Self> {
        search(text, |candidate| {
            let Candidate { row, below, is_first, .. } = candidate;
            // A list can hold "a word, phrase, or sign", so a header has to look like one or fit what follows.
            let fits = below.first().is_some_and(|next| next.len() == row.len());
            let is_sure = if is_prose(row) { *is_first && fits } else { *is_first || fits };
            Self::of(candidate.line, candidate.delimiter, row, titles).filter(|_| is_sure)
        })
    }

    /// The row near the top of `text` that can only be a header, whatever its titles. The first column of text is wanted.
    pub fn untitled(text: &str) -> Option<Self> {
        search(text, |Candidate { line, delimiter, row, below, .. }| {
            let next =
                below.first().filter(|next| next.len() == row.len() && is_prose(next) == is_prose(row))?;
            let column = next.iter().position(|cell| !is_figure(trim(cell)))?;
            let is_all = |column: usize, test: fn(&str) -> bool| {
                below.iter().all(|row| row.get(column).is_some_and(|cell| test(trim(cell))))
            };
            let has_capital: fn(&str) -> bool = |cell| cell.contains(char::is_uppercase);
            let heads_figures =
                (0..row.len()).any(|column| is_title(&row[column]) && is_all(column, is_figure));
            let heads_names = is_all(column, has_capital)
                && row.iter().all(|cell| !has_capital(cell) && !is_prose_comma("", cell))
                && below.iter().all(|next| next.len() == row.len());
            let titles = row.iter().filter(|cell| !trim(cell).is_empty());
            let is_titles = titles.clone().count() > 1 && titles.clone().all(|cell| is_title(cell));
            let header =
                Self { line: *line, delimiter: *delimiter, width: row.len(), column, id_column: None };
            (is_titles && (heads_figures || heads_names)).then_some(header)
        })
    }

    /// The header that `row` is, if it is that of one of our results.
    pub fn of_result(line: usize, delimiter: char, row: &[Cow<str>]) -> Option<Self> {
        let is_result = row.iter().any(|cell| matches!(trim(cell), "documents" | "probability"));
        is_result.then(|| Self::of(line, delimiter, row, TITLES))?
    }

    /// The header that `row` is, if it has several cells, one of these `titles` and no data.
    fn of(line: usize, delimiter: char, row: &[Cow<str>], titles: &[&str]) -> Option<Self> {
        let position = |title: &&str| row.iter().position(|cell| trim(cell).eq_ignore_ascii_case(title));
        let column = titles.iter().find_map(position)?;
        let is_header = row.len() > 1 && !row.iter().any(|cell| is_figure(cell) || cell.contains(SLOT));
        is_header.then(|| Self { line, delimiter, width: row.len(), column, id_column: position(&"id") })
    }
}

/// Whether a comma in `row` has a space after it.
fn is_prose(row: &[Cow<str>]) -> bool {
    row.iter().skip(1).any(|cell| is_prose_comma("", cell))
}

fn is_title(cell: &str) -> bool {
    let is_missing = MISSING.iter().any(|word| trim(cell).eq_ignore_ascii_case(word));
    cell.contains(char::is_alphabetic) && !is_missing && !cell.contains(SLOT)
}

/// A line of several cells that may be a header.
struct Candidate<'a> {
    line: usize,
    is_first: bool,
    delimiter: char,
    row: Vec<Cow<'a, str>>,
    /// The rows after it.
    below: Vec<Vec<Cow<'a, str>>>,
}

fn search(text: &str, judge: impl Fn(&Candidate) -> Option<Header>) -> Option<Header> {
    let top: Vec<_> = filled_lines(text).take(2 * REACH).collect();
    top.iter().take(REACH).enumerate().find_map(|(index, &(line, content))| {
        all_delimiters().find_map(|delimiter| {
            let row = Some(cells(content, delimiter)).filter(|row| row.len() > 1)?;
            let below = top[index + 1..].iter().map(|(_, content)| cells(content, delimiter)).collect();
            judge(&Candidate { line, is_first: index == 0, delimiter, row, below })
        })
    })
}

/// The lines of `text` that hold more than delimiters, untrimmed so that empty cells keep their places.
pub(super) fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    all_lines(text).map(|(number, line)| (number, line.trim_end_matches('\r'))).filter(|&(number, line)| {
        // A spreadsheet may announce its delimiter in a line of its own.
        let is_announcement = number == 1 && line.starts_with("sep=");
        !is_announcement && !trim(line).chars().all(|letter| DELIMITERS.contains(&letter))
    })
}
