//! Takes the names or phrases out of a table, which may have been cut from a result or saved by a spreadsheet.

use std::borrow::Cow;

use super::cells::{
    Fault, GUTTER, all_delimiters, cells, figure, is_digit_comma, is_divided, is_figure, is_prose_comma,
    rejoin, unguarded, without_spaced_figures,
};
use super::header::{Header, REACH, TITLES, filled_lines};
use crate::crawl::lines::trim;
use crate::text::SLOT;

const ABOVE_HEADER: &str = "this stands above the header. Move it below if it is data, or else remove it";
const TITLE: &str = "this looks like a title above a table. Remove it, or move it to the end if it is a name";
const HEADING: &str = "this looks like a heading. Remove it, or its colon if it is a name";
const OPEN_QUOTE: &str = "a quoted cell does not end on this line. Remove its line break, or close it";
const TOTAL: &str = "this looks like a row of totals. Remove it, or its figures if it is a name";
const PATTERN: &str = "this is a pattern, where a name is expected. Give one name a line";
const JSON: &str = "this is JSON, where a name is expected. Give one name a line, or rows of TSV";
const NO_FIGURE: &str = "most lines have a number after their phrase, as a table does, but this one has none. Remove it, \
    or add a header that calls the column `phrase`";
const WHICH_COLUMN: &str = "it is unclear which column is meant. Cut out that column, or add a header that calls it `phrase` or `name`";

/// The phrases of a table.
pub(crate) struct Column {
    pub texts: Vec<String>,
    /// One for each text, if there is a column `id`.
    pub ids: Option<Vec<String>>,
}

/// The names in a plain list or a table.
pub(super) fn names(text: &str) -> Result<Vec<String>, Fault> {
    if let Some((number, _)) = filled_lines(text).next().filter(|(_, line)| starts_json(trim(line))) {
        return Err((number, JSON));
    }
    let text = &without_spaced_figures(text);
    let header = Header::titled(text, TITLES).or_else(|| Header::untitled(text));
    let is_used = |&delimiter: &char| filled_lines(text).any(|(_, line)| is_surely_row(line, delimiter));
    let delimiter = header.map(|header| header.delimiter).or_else(|| all_delimiters().find(is_used));
    let mut rows = rows(text, delimiter, header)?;
    for Row { number, value, .. } in &rows {
        if value.contains(SLOT) {
            return Err((*number, PATTERN));
        } else if value.contains('\n') {
            return Err((*number, OPEN_QUOTE));
        }
    }
    if header.is_none() {
        remove_headings(&mut rows)?;
        remove_numbering(&mut rows);
    }
    Ok(rows.into_iter().map(|row| row.value).collect())
}

/// Whether `line` is the first of a JSON object, or of an array of objects or strings.
pub(crate) fn starts_json(line: &str) -> bool {
    let opens = |line: &str, bracket| {
        line.strip_prefix(bracket).is_some_and(|rest| rest.trim_start().starts_with('"'))
    };
    line == "[" || opens(line, '[') || opens(line.trim_start_matches('['), '{')
}

/// Takes comments and the title out of a list that has no header.
fn remove_headings(rows: &mut Vec<Row>) -> Result<(), Fault> {
    let is_comment =
        |row: &Row| row.value.starts_with('#') && row.value.trim_start_matches('#').starts_with(' ');
    let is_heading = |row: &Row| row.is_alone && row.value.ends_with(':');
    rows.retain(|row| !(row.is_alone && is_comment(row)));
    if rows.first().is_some_and(|row| is_heading(row) || is_among(&row.value, TITLES)) {
        rows.remove(0);
    }
    // Names are often typed above rows that were pasted from a result, but a table of one's own has a title there.
    let is_own_row = |row: &Row| row.figure_after.is_some() && !row.is_scored;
    match &rows[..] {
        [first, rest @ ..] if first.is_alone && rest.len() > 1 && rest.iter().all(is_own_row) => {
            Err((first.number, TITLE))
        }
        _ => rows.iter().find(|row| is_heading(row)).map_or(Ok(()), |row| Err((row.number, HEADING))),
    }
}

/// Takes off `1.`, `2.` and so on. A number that does not count up is part of a name, as in "1. FC Köln".
fn remove_numbering(rows: &mut [Row]) {
    let unnumbered = |(row, number): (&Row, usize)| {
        let name =
            row.value.strip_prefix(&number.to_string())?.strip_prefix(['.', ')'])?.strip_prefix(' ')?;
        Some(trim(name).to_owned())
    };
    let names: Option<Vec<String>> = rows.iter().zip(1..).map(unnumbered).collect();
    let names = names.filter(|names| names.len() > 1).unwrap_or_default();
    rows.iter_mut().zip(names).for_each(|(row, name)| row.value = name);
}

/// The phrases in a table; `None` for a plain list. Any line can be a phrase, so it takes a header, or figures in
/// most lines, to make a table.
pub(super) fn phrases(text: &str, title: Option<&str>) -> Result<Option<Column>, Fault> {
    let text = &without_spaced_figures(text);
    let Some((number, first)) = filled_lines(text).next() else { return Ok(None) };
    let is_lone_title = title.is_some_and(|title| is_among(trim(first).trim_matches('"'), &[title]));
    let header = match is_lone_title {
        true => Some(Header { line: number, delimiter: '\t', width: 1, column: 0, id_column: None }),
        false => Header::titled(text, title.as_ref().map_or(TITLES, std::slice::from_ref)),
    };
    let top: Vec<&str> = filled_lines(text).take(REACH).map(|(_, line)| line).collect();
    let is_used = |&delimiter: &char| {
        top.iter().filter(|line| has_figure(&cells(line, delimiter))).count() * 2 > top.len()
            && top.iter().any(|line| is_surely_row(line, delimiter))
    };
    let delimiter = header.map(|header| header.delimiter).or_else(|| all_delimiters().find(is_used));
    if delimiter.is_none() {
        return Ok(None);
    }
    let header = header.or_else(|| Header::untitled(text).filter(|_| title.is_none()));
    let rows = rows(text, delimiter, header)?;
    // In a result of `count`, what stands before the phrase is an id, and what stands after it a site.
    if let Some(row) = rows.iter().find(|row| header.is_none() && row.figure_after != Some(0)) {
        return Err((row.number, if row.figure_after.is_some() { WHICH_COLUMN } else { NO_FIGURE }));
    }
    let (texts, ids): (_, Vec<_>) = rows.into_iter().map(|row| (row.value, row.id)).unzip();
    Ok(Some(Column { texts, ids: ids.into_iter().collect::<Option<Vec<_>>>().filter(|ids| !ids.is_empty()) }))
}

/// What is kept of a row of data.
struct Row {
    number: usize,
    /// The wanted cell, which is not empty.
    value: String,
    id: Option<String>,
    /// How many cells stand between that one and the next figure.
    figure_after: Option<usize>,
    /// Whether all other cells are empty.
    is_alone: bool,
    /// Whether a cell has what may be a probability.
    is_scored: bool,
}

/// With no `delimiter`, the text is a plain list.
fn rows(text: &str, delimiter: Option<char>, mut header: Option<Header>) -> Result<Vec<Row>, Fault> {
    let (is_table, delimiter) = (delimiter.is_some(), delimiter.unwrap_or('\t'));
    let header_line = header.map_or(0, |header| header.line);
    let (mut rows, mut sums, mut labels) = (Vec::new(), Sums::default(), Labels::default());
    let mut lines = filled_lines(text).filter(|&(number, _)| number != header_line);
    while let Some((number, line)) = lines.next() {
        let line = match is_table && is_open(line, delimiter) {
            true => until_closed(text, line, &mut lines).ok_or((number, OPEN_QUOTE))?,
            false => line,
        };
        let mut row = cells(line, delimiter);
        if delimiter == ',' && header.is_none_or(|header| row.len() > header.width) {
            row = rejoin(row, is_prose_comma);
        }
        // Results that were joined end to end bring their headers.
        if let Some(later) = Header::of_result(number, delimiter, &row) {
            header = Some(later);
            continue;
        }
        if header.is_none() && delimiter != '\t' && !is_row(&row) {
            row = cells(trim(line), '\n');
        }
        let column = wanted_column(&row, header);
        let value = row.get(column).map_or("", |cell| unguarded(trim(cell)));
        if value.is_empty() {
            continue;
        } else if number < header_line && !is_pasted(&row, header) {
            return Err((number, ABOVE_HEADER));
        } else if sums.is_total(value, &row) {
            return Err((number, TOTAL));
        } else if header.is_none() && column == 0 {
            labels.see(&row);
        }
        sums.add(&row);
        let id =
            header.and_then(|header| row.get(header.id_column?)).map(|id| unguarded(trim(id)).to_owned());
        let figure_after = row[column + 1..].iter().position(|cell| is_figure(cell));
        let is_alone = row.iter().filter(|cell| !trim(cell).is_empty()).count() == 1;
        let is_scored = row.iter().any(|cell| is_probability(cell));
        rows.push(Row { number, value: value.to_owned(), id, figure_after, is_alone, is_scored });
    }
    match rows.first() {
        Some(first) if rows.len() > 1 && labels.rows == rows.len() => Err((first.number, WHICH_COLUMN)),
        _ => Ok(rows),
    }
}

/// Whether a quoted cell runs past the end of `line`.
fn is_open(line: &str, delimiter: char) -> bool {
    line.matches('"').count() % 2 == 1 && cells(line, delimiter).iter().any(|cell| cell.starts_with('"'))
}

/// The stretch of `text` from its line `first` through the one of its next `lines` that closes an open quote.
fn until_closed<'a>(
    text: &'a str,
    first: &str,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Option<&'a str> {
    let (_, last) = lines.find(|(_, line)| line.matches('"').count() % 2 == 1)?;
    let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    Some(&text[offset(first)..offset(last) + last.len()])
}

/// Where the name is: under its title, or else where the result that `row` was cut from has it, or else first.
fn wanted_column(row: &[Cow<str>], header: Option<Header>) -> usize {
    let cell = |column: usize| row.get(column).map_or("", |cell| trim(cell));
    // `extract` prints a class, a name, a probability with four decimals, a count and a pattern.
    let is_printed = (is_probability(cell(2)) && cell(2).len() == "0.1234".len()) || cell(4).contains(SLOT);
    // The second cell is the name in a grid, and in a table of patterns is a pattern, which is refused.
    let has_pattern =
        row.len() > 2 && (cell(1).contains(SLOT) || (cell(0).contains(SLOT) && !is_figure(cell(1))));
    match header {
        Some(header) if row.len() == header.width => header.column,
        _ if is_printed || has_pattern => 1,
        Some(header) if row.len() > header.column && !cell(3).contains(SLOT) => header.column,
        _ => 0,
    }
}

/// Whether a `row` above the header was pasted there from a result, and is no title.
fn is_pasted(row: &[Cow<str>], header: Option<Header>) -> bool {
    let fits = header.is_some_and(|header| header.width == row.len());
    has_figure(row) && (fits || row.iter().any(|cell| cell.contains(SLOT)))
}

fn is_probability(cell: &str) -> bool {
    figure(cell).is_some_and(|value| value <= 1.0)
}

fn is_among(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

fn has_figure(row: &[Cow<str>]) -> bool {
    row.iter().skip(1).any(|cell| is_figure(cell))
}

/// Whether a figure follows the name, as in all our results, or only empty cells do.
fn is_row(row: &[Cow<str>]) -> bool {
    has_figure(row) || row.iter().skip(1).all(|cell| trim(cell).is_empty())
}

/// Whether `line` cannot be one name such as "Paris, Texas", "Fiesta 10,000" or "2,4,6-trichlorophenol".
fn is_surely_row(line: &str, delimiter: char) -> bool {
    if !is_divided(line, delimiter) {
        return false;
    }
    let row = cells(line, delimiter);
    match delimiter {
        '\t' => true,
        GUTTER => row.len() > 2 && is_row(&row),
        ',' => {
            let has_decimal = row.iter().any(|cell| is_figure(cell) && cell.contains('.'));
            let is_inside = |before: &str, after: &str| {
                let is_thousands = after.bytes().take_while(u8::is_ascii_digit).count() == 3;
                is_prose_comma(before, after)
                    || (is_digit_comma(before, after) && (is_thousands || !has_decimal))
            };
            let row = rejoin(row, is_inside);
            row.len() > 1 && is_row(&row)
        }
        _ => row.len() > 1 && is_row(&row),
    }
}

/// The sum of each column so far.
#[derive(Default)]
struct Sums(Vec<f64>);

impl Sums {
    fn add(&mut self, row: &[Cow<str>]) {
        self.0.resize(self.0.len().max(row.len()), 0.0);
        self.0.iter_mut().zip(row).for_each(|(sum, cell)| *sum += figure(cell).unwrap_or(0.0));
    }

    /// Whether `row` adds up a table. Total is also a company and a word, which a result lists with several figures.
    fn is_total(&self, name: &str, row: &[Cow<str>]) -> bool {
        if !is_among(name.trim_end_matches(':'), &["total", "totals", "grand total", "subtotal", "sum"]) {
            return false;
        }
        let figures = row.iter().filter(|cell| is_figure(cell)).count();
        let texts = row.iter().filter(|cell| !trim(cell).is_empty()).count() - figures;
        let adds_up = row.iter().zip(&self.0).any(|(cell, &sum)| figure(cell) == Some(sum));
        texts == 1 && (figures == 1 || adds_up)
    }
}

/// Counts the rows whose first cell only labels the text in the second: it is always the same, or counts up.
#[derive(Default)]
struct Labels {
    rows: usize,
    last: Option<String>,
}

impl Labels {
    fn see(&mut self, row: &[Cow<str>]) {
        let [label, text, ..] = row else { return };
        let is_next =
            |last: &str| last == label || figure(last).is_some_and(|last| figure(label) == Some(last + 1.0));
        self.rows += usize::from(
            !is_figure(text) && !trim(text).is_empty() && self.last.as_deref().is_none_or(is_next),
        );
        self.last = Some(label.to_string());
    }
}
