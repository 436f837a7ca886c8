//! Divides a line into cells, and tells figures from text.

use std::borrow::Cow;

use crate::crawl::lines::{all_lines, lines, trim};

/// A line's number, and what is wrong there.
pub(super) type Fault = (usize, &'static str);

/// What separates cells, the least likely to be part of a name first.
pub(crate) const DELIMITERS: [char; 3] = ['\t', ';', ','];

/// Stands for two or more spaces, which separate the columns of a table that was copied from a terminal.
pub(super) const GUTTER: char = ' ';

/// [`DELIMITERS`], and then the [`GUTTER`].
pub(super) fn all_delimiters() -> impl Iterator<Item = char> {
    DELIMITERS.into_iter().chain([GUTTER])
}

/// Whether `line` holds the `delimiter`.
pub(super) fn is_divided(line: &str, delimiter: char) -> bool {
    if delimiter == GUTTER { line.contains("  ") } else { line.contains(delimiter) }
}

/// The cells of one line. Quotes count only around a whole cell, so that a typed name such
/// as `"Weird Al" Yankovic` keeps its own, and an open quote never swallows the lines after it, as it does in CSV.
pub(crate) fn cells(mut line: &str, delimiter: char) -> Vec<Cow<'_, str>> {
    if delimiter == GUTTER {
        return line
            .trim()
            .split("  ")
            .map(str::trim)
            .filter(|cell| !cell.is_empty())
            .map(Cow::from)
            .collect();
    }
    let mut cells = Vec::new();
    loop {
        let (cell, rest) = quoted_cell(line, delimiter).unwrap_or_else(|| {
            let (cell, rest) = line.split_at(line.find(delimiter).unwrap_or(line.len()));
            (cell.into(), rest)
        });
        cells.push(cell);
        match rest.strip_prefix(delimiter) {
            Some(rest) => line = rest,
            None => return cells,
        }
    }
}

/// The quoted cell that `line` starts with, and what follows it.
fn quoted_cell(line: &str, delimiter: char) -> Option<(Cow<'_, str>, &str)> {
    let inside = line.strip_prefix('"')?;
    let mut end = inside.find('"')?;
    while inside[end + 1..].starts_with('"') {
        end += 2 + inside[end + 2..].find('"')?;
    }
    let rest = inside[end + 1..].trim_start_matches([' ', '\r']);
    (rest.is_empty() || rest.starts_with(delimiter))
        .then(|| (inside[..end].replace("\"\"", "\"").into(), rest))
}

/// Undoes the division of `cells` at each comma that `is_inside` a name, given the text before and after it.
pub(super) fn rejoin<'a>(
    cells: Vec<Cow<'a, str>>,
    is_inside: impl Fn(&str, &str) -> bool,
) -> Vec<Cow<'a, str>> {
    let mut joined: Vec<Cow<str>> = Vec::new();
    for cell in cells {
        match joined.last_mut() {
            Some(last) if is_inside(last, &cell) => *last = format!("{last},{cell}").into(),
            _ => joined.push(cell),
        }
    }
    joined
}

/// Whether a comma is one of prose, as in "Paris, Texas". Programs put no space after a delimiter.
pub(super) fn is_prose_comma(_before: &str, after: &str) -> bool {
    after.starts_with(' ') && !after.trim().is_empty()
}

/// Whether a comma stands between digits, as in "10,000 Maniacs".
pub(super) fn is_digit_comma(before: &str, after: &str) -> bool {
    before.ends_with(|last: char| last.is_ascii_digit())
        && after.starts_with(|first: char| first.is_ascii_digit())
}

/// `text` without the spaces that someone typed between the cells of rows such as `red fox, 37, 37`, if it has
/// nothing else. One number after a comma can be a year, and "steps 1, 2, 3" is a series.
pub(super) fn without_spaced_figures(text: &str) -> Cow<'_, str> {
    let is_table = |&delimiter: &char| {
        let rows = || lines(text).map(|(_, line)| split_off_figures(line, delimiter));
        rows().all(|(_, figures)| figures.len() > 1)
            && rows().any(|(start, _)| !start.ends_with(char::is_numeric))
    };
    let Some(delimiter) = DELIMITERS.into_iter().find(is_table) else { return text.into() };
    let tighten = |(_, line)| {
        let (start, figures) = split_off_figures(trim(line), delimiter);
        [&[start], &figures[..]].concat().join(&delimiter.to_string()) + "\n"
    };
    all_lines(text).map(tighten).collect()
}

/// The numbers that end `line`, each after the `delimiter` and a space, and what stands before them.
fn split_off_figures(mut line: &str, delimiter: char) -> (&str, Vec<&str>) {
    let mut figures = Vec::new();
    while let Some((start, cell)) = line.rsplit_once(delimiter)
        && let Some(cell) = cell.strip_prefix(' ').filter(|cell| is_figure(cell))
    {
        figures.push(cell);
        line = start;
    }
    figures.reverse();
    (line, figures)
}

/// The value of a cell that holds a number. Where it has several marks, they are taken to group digits.
pub(super) fn figure(cell: &str) -> Option<f64> {
    let cell = cell.trim_end().trim_end_matches('%');
    if !cell.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let ungrouped = || cell.replace([',', '.', '\u{a0}', '\u{202f}'], "").parse();
    cell.replace(',', ".").parse().or_else(|_| ungrouped()).ok()
}

pub(super) fn is_figure(cell: &str) -> bool {
    figure(cell).is_some()
}

/// A cell without the apostrophe that keeps a spreadsheet from taking it for a formula.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}
