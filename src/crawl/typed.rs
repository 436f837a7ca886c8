//! Files that people type or save from a spreadsheet: phrases, patterns, names, experiments.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::error::At;
use crate::text::MAX_PHRASE_BYTES;
use crate::{Error, Result};

/// What separates cells, the least likely to be part of a name first.
pub(crate) const DELIMITERS: [char; 3] = ['\t', ';', ','];

/// The columns of our own results that hold names.
const NAME_COLUMNS: [&str; 2] = ["instance", "phrase"];

/// The text of a file, or of standard input if `path` is `-`. It is UTF-8, unless a byte order mark says UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = if path == Path::new("-") {
        read_lines(io::stdin(), 0)
    } else {
        File::open(path).and_then(|file| read_lines(&file, file.metadata()?.len()))
    };
    let bytes = bytes.at(shown(path))?;
    let (text, encoding, invalid) = encoding_rs::UTF_8.decode(&bytes);
    let fault =
        if invalid { text.find(char::REPLACEMENT_CHARACTER) } else { memchr::memchr(0, text.as_bytes()) };
    match fault {
        // Plain UTF-8 is its own text, and a list of millions is not copied.
        None if matches!(text, Cow::Borrowed(text) if text.len() == bytes.len()) => {
            Ok(String::from_utf8(bytes).unwrap_or_default())
        }
        None => Ok(text.into_owned()),
        Some(at) => {
            let line = lines(&text[..text.ceil_char_boundary(at + 1)]).last().map_or(1, |(number, _)| number);
            Err(at_line(
                path,
                line,
                &format!("this is not {} text. Save the file as plain text in UTF-8", encoding.name()),
            ))
        }
    }
}

/// Reads all of `input`, whose `size` may be unknown, but gives up on a line that is far longer than any phrase.
fn read_lines(mut input: impl Read, size: u64) -> io::Result<Vec<u8>> {
    const STEP: usize = MAX_PHRASE_BYTES + 1;
    let mut bytes = Vec::with_capacity(size.min(1 << 28) as usize + 1);
    while input.by_ref().take(STEP as u64).read_to_end(&mut bytes)? == STEP {
        if memchr::memrchr2(b'\n', b'\r', &bytes[bytes.len() - STEP..]).is_none() {
            return Err(io::Error::other(format!(
                "a line is longer than the limit of {} MiB. Split it",
                STEP >> 20
            )));
        }
    }
    Ok(bytes)
}

/// The lines of `text` that are not blank, trimmed, each with its number from 1. LF, CRLF and CR all end a line.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    all_lines(text).map(|(number, line)| (number, trim(line))).filter(|(_, line)| !line.is_empty())
}

/// The names in a file, in order: a plain list with one a line, or rows of a result whose first column holds
/// them, with or without the header, as TSV or as a spreadsheet saves them in CSV.
pub fn read_names(path: &Path) -> Result<Vec<String>> {
    names_in(&read_text(path)?, path)
}

/// [`read_names`] of the `text` that was read from `path`.
pub(crate) fn names_in(text: &str, path: &Path) -> Result<Vec<String>> {
    names(text).map_err(|(line, cause)| at_line(path, line, cause))
}

fn shown(path: &Path) -> &Path {
    if path == Path::new("-") { Path::new("standard input") } else { path }
}

pub(crate) fn at_line(path: &Path, line: usize, cause: &str) -> Error {
    Error::input(format!("{}, line {line}: {cause}", shown(path).display()))
}

/// Files that were joined end to end have byte order marks inside.
fn trim(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
}

pub(crate) fn all_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(move |&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
        .chain([text.len()]);
    let mut start = 0;
    (1..).zip(ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]))
}

/// How the lines of a file of names divide into cells.
#[derive(Clone, Copy)]
struct Layout {
    delimiter: char,
    /// Where the header puts the names, if there is one.
    column: Option<usize>,
}

fn names(text: &str) -> Result<Vec<String>, (usize, &'static str)> {
    // A spreadsheet may announce its delimiter in a line of its own.
    let rows = || all_lines(text).filter(|(number, line)| !(*number == 1 && line.starts_with("sep=")));
    let header = rows().find_map(|(number, line)| Some((number, header_layout(line)?)));
    let layout = header.map(|(_, layout)| layout).or_else(|| {
        let delimiter =
            DELIMITERS.into_iter().find(|&mark| rows().any(|(_, line)| is_surely_row(line, mark)))?;
        Some(Layout { delimiter, column: None })
    });

    let mut names = Vec::new();
    let mut first = true;
    for (number, line) in rows().filter(|(_, line)| header_layout(line).is_none()) {
        let mut row = layout.map_or_else(Vec::new, |layout| cells(line, layout.delimiter));
        if row.len() > 1 && row.iter().any(|cell| cell.starts_with('"')) && line.matches('"').count() % 2 == 1
        {
            return Err((
                number,
                "a quoted cell does not end on this line. Remove its line break, or close it",
            ));
        }
        let has_figure = row.iter().skip(1).any(|cell| is_figure(cell));
        let name = match layout {
            Some(Layout { column: Some(column), .. }) if row.len() > column => row.swap_remove(column),
            Some(Layout { delimiter, .. }) if delimiter == '\t' || is_row(&row) => row.swap_remove(0),
            _ => cells(trim(line), '\n').swap_remove(0),
        };
        let name = trim(&name);
        if name.is_empty() || (std::mem::take(&mut first) && is_name_column(name)) {
            continue;
        }
        if !has_figure && header.is_some_and(|(header_line, _)| number < header_line) {
            return Err((
                number,
                "this stands above the header. Move it below if it is a name, or else remove it",
            ));
        }
        if name.contains("<X>") {
            return Err((number, "this is a pattern, where a name is expected. Give one name a line"));
        }
        names.push(unguarded(name).to_owned());
    }
    Ok(names)
}

/// A cell without the apostrophe that keeps a spreadsheet from taking it for a formula.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}

fn is_name_column(cell: &str) -> bool {
    NAME_COLUMNS.iter().any(|name| trim(cell).eq_ignore_ascii_case(name))
}

/// The layout that `line` announces, if it is a header of several columns.
fn header_layout(line: &str) -> Option<Layout> {
    DELIMITERS.into_iter().filter(|&delimiter| line.contains(delimiter)).find_map(|delimiter| {
        let row = cells(line, delimiter);
        let column = row.iter().position(|cell| is_name_column(cell))?;
        let mut letters = row.iter().flat_map(|cell| trim(cell).chars());
        letters
            .all(|letter| letter.is_alphabetic() || "_ ".contains(letter))
            .then_some(Layout { delimiter, column: Some(column) })
    })
}

fn is_figure(cell: &str) -> bool {
    cell.starts_with(|first: char| first.is_ascii_digit())
        && cell.trim_end().trim_end_matches('%').replace(',', ".").parse::<f64>().is_ok()
}

/// Whether a figure follows the name, as in all our results, or only empty cells do.
fn is_row(cells: &[Cow<str>]) -> bool {
    cells.get(1).is_some_and(|cell| is_figure(cell)) || cells[1..].iter().all(|cell| trim(cell).is_empty())
}

/// Whether `line` cannot be one name such as "Paris, Texas" or "Fiesta 10,000".
fn is_surely_row(line: &str, delimiter: char) -> bool {
    if delimiter == '\t' || !line.contains(delimiter) {
        return line.contains(delimiter);
    }
    let row = cells(line, delimiter);
    let digit_grouping = row.len() > 1
        && row[0].ends_with(|last: char| last.is_ascii_digit())
        && row[1..].iter().all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
    row.len() > 1 && is_row(&row) && !digit_grouping
}

/// The cells of one line; there is at least one. Quotes count only around a whole cell, so that a typed name such
/// as `"Weird Al" Yankovic` keeps its own, and an open quote never swallows the lines after it, as it does in CSV.
pub(crate) fn cells(mut line: &str, delimiter: char) -> Vec<Cow<'_, str>> {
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
    let rest = inside[end + 1..].trim_start_matches(' ');
    (rest.is_empty() || rest.starts_with(delimiter))
        .then(|| (inside[..end].replace("\"\"", "\"").into(), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_text(file.path())
    }

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        let text = "\u{feff}Zürich\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big] {
            assert_eq!(read(bytes).unwrap(), "Zürich\r\n");
        }
    }

    #[test]
    fn another_encoding_is_refused_by_line() {
        for bytes in [&b"Paris\r\n\r\nZ\xfcrich\r\n"[..], b"Paris\r\rR\0o\0m\0e\0"] {
            let message = read(bytes).unwrap_err().to_string();
            assert!(message.contains("line 3: this is not UTF-8"), "{message}");
        }
    }

    #[test]
    fn lines_are_trimmed_and_numbered_whatever_ends_them() {
        let found: Vec<_> = lines(" a \r\n\r\nb\u{a0}\r\t\n\u{feff}c d").collect();
        assert_eq!(found, [(1, "a"), (3, "b"), (5, "c d")]);
    }

    #[test]
    fn a_plain_list_keeps_its_punctuation() {
        let list = [
            "Paris, Texas",
            "\"Weird Al\" Yankovic",
            "\"Open",
            "10,000",
            "Room 1,408",
            "'s-Hertogenbosch",
            "a; b",
        ];
        assert_eq!(names(&list.join("\n")).unwrap(), list);
    }

    #[test]
    fn results_give_their_names_however_they_were_cut_or_saved() {
        for text in [
            "instance\tprobability\nParis, Texas\t0.9\n'-30-\t0.8\n\"A \"\"B\"\"\"\t0.7\n",
            "Paris, Texas\t0.9\ta word, phrase, or sign\n'-30-\t0.8\t3\n\t0.7\t1\nA \"B\"\n",
            "Paris, Texas\t0.9\ninstance\tprobability\n'-30-\t0.8\nA \"B\"\n",
            "instance\nParis, Texas\n'-30-\n\"A \"\"B\"\"\"\n",
            "\"Paris, Texas\"\n-30-\n\"A \"\"B\"\"\"\n",
            "pattern\tinstance\tdocuments\nin <X>\tParis, Texas\t1\nin <X>\t'-30-\t1\nin <X>\tA \"B\"\t1",
            "Instance,Probability\r\n\"Paris, Texas\",0.9\r\n,\r\n'-30-,1\r\n\"A \"\"B\"\"\",0.7\r\n",
            "Paris, Texas\n'-30-,1,5,\"x, y\"\n\"A \"\"B\"\"\",0.7,5,z\n",
            "sep=;\nParis, Texas;0,9;4\n'-30-;1;4\n;;\n\"A \"\"B\"\"\";0,7;4\n",
            "\"Paris, Texas\",,\n'-30-,,\n,,\n\"A \"\"B\"\"\",,\n",
        ] {
            assert_eq!(names(text).unwrap(), ["Paris, Texas", "-30-", "A \"B\""], "{text}");
        }
    }

    #[test]
    fn what_may_not_be_a_name_is_refused_by_line() {
        assert_eq!(names("\nMy cities\ninstance,probability\nParis,0.9").unwrap_err().0, 2);
        assert_eq!(names("Paris,0.9,\"two\nlines\"").unwrap_err().0, 1);
        assert_eq!(names("cities such as <X>\tParis\t3").unwrap_err().0, 1);
    }
}
