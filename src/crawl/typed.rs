//! Files that people type or save from a spreadsheet: phrases, patterns, names, experiments.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use crate::error::At;
use crate::{Error, Result};

/// Headers of our own results whose first column holds names.
const NAME_COLUMNS: [&str; 2] = ["instance", "phrase"];

/// The text of a file, or of standard input if `path` is `-`. It is UTF-8, unless a byte order mark says UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        io::stdin().read_to_end(&mut bytes).at(shown(path))?;
    } else {
        bytes = fs::read(path).at(path)?;
    }
    let (text, encoding, invalid) = encoding_rs::UTF_8.decode(&bytes);
    let fault =
        if invalid { text.find(char::REPLACEMENT_CHARACTER) } else { memchr::memchr(0, text.as_bytes()) };
    match fault {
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

/// The lines of `text` that are not blank, trimmed, each with its number from 1. LF, CRLF and CR all end a line.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(move |&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
        .chain([text.len()]);
    let mut start = 0;
    (1..).zip(ends).filter_map(move |(number, end)| {
        let line = trim(&text[std::mem::replace(&mut start, end + 1)..end]);
        (!line.is_empty()).then_some((number, line))
    })
}

/// The names in a file, in order: a plain list with one a line, or rows of a result whose first column holds
/// them, with or without the header, as TSV or as a spreadsheet saves them in CSV.
pub fn read_names(path: &Path) -> Result<Vec<String>> {
    names(&read_text(path)?).map_err(|(line, cause)| at_line(path, line, &cause))
}

fn shown(path: &Path) -> &Path {
    if path == Path::new("-") { Path::new("standard input") } else { path }
}

fn at_line(path: &Path, line: usize, cause: &str) -> Error {
    Error::input(format!("{}, line {line}: {cause}", shown(path).display()))
}

/// Files that were joined end to end have byte order marks inside.
fn trim(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
}

fn names(text: &str) -> Result<Vec<String>, (usize, String)> {
    Ok(lines(text)
        .filter(|(_, line)| !NAME_COLUMNS.contains(line))
        .map(|(_, line)| line.split('\t').next().unwrap_or(line).to_owned())
        .collect())
}
