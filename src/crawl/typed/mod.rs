//! Files that people type or save from a spreadsheet: phrases, patterns, names, gold lists, experiments.

mod cells;
mod entities;
mod header;
mod pairs;
mod records;
mod table;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::encoding::{file_text, first_line_with};
use super::unpack::{GZIP_MAGIC, ZSTD_MAGIC};
use crate::error::At;
use crate::text::MAX_PHRASE_BYTES;
use crate::{Error, Result};

pub(crate) use super::lines::{all_lines, lines};
pub(crate) use cells::{DELIMITERS, cells, unguarded};
pub(crate) use table::{Column, starts_json};

/// The text of a file, or of standard input if `path` is `-`. It is UTF-8, unless a byte order mark says UTF-16,
/// and may be compressed with gzip or zstd.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = if path == Path::new("-") {
        read_unpacked(io::stdin(), 0)
    } else {
        File::open(path).and_then(|file| read_unpacked(&file, file.metadata()?.len()))
    };
    let bytes = bytes.at(shown(path))?;
    let refuse =
        |line| at_line(path, line, "this is not UTF-8 text. Save the file as plain text or CSV in UTF-8");
    let text = match file_text(&bytes).map_err(refuse)? {
        text if text.contains('\0') => return Err(refuse(first_line_with('\0', &text))),
        // Plain UTF-8 is its own text, and a list of millions is not copied.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).unwrap_or_default(),
        text => text.into_owned(),
    };
    Ok(without_code_fence(text))
}

/// The content of `input`, whose `size` may be unknown.
fn read_unpacked(mut input: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    input.by_ref().take(ZSTD_MAGIC.len() as u64).read_to_end(&mut start)?;
    let input = start.chain(input);
    match &start[..] {
        ZSTD_MAGIC => read_lines(zstd::Decoder::new(input)?, size),
        start if start.starts_with(GZIP_MAGIC) => read_lines(MultiGzDecoder::new(input), size),
        _ => read_lines(input, size),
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

/// Drops the fence that comes with text copied from Markdown. The lines keep their numbers.
fn without_code_fence(text: String) -> String {
    const FENCE: &str = "```";
    let inside = text.trim().strip_prefix(FENCE).and_then(|rest| rest.strip_suffix(FENCE));
    match inside.map(|inside| inside.trim_start_matches(char::is_alphanumeric)) {
        Some(body) if body.starts_with(['\n', '\r']) => {
            [&text[..text.len() - text.trim_start().len()], body].concat()
        }
        _ => text,
    }
}

/// The names in a file, in order: a plain list with one a line, or a column of a table, such as a result.
pub fn read_names(path: &Path) -> Result<Vec<String>> {
    table::names(&read_text(path)?).map_err(|(line, cause)| at_line(path, line, cause))
}

/// The [names](read_names) in a file, each followed by its aliases if the file has a column of them.
pub fn read_names_with_aliases(path: &Path) -> Result<Vec<Vec<String>>> {
    let text = read_text(path)?;
    let names = table::names(&text).map_err(|(line, cause)| at_line(path, line, cause))?;
    let mut aliases: HashMap<String, Vec<String>> = pairs::aliases(&text).into_iter().collect();
    Ok(names
        .into_iter()
        .map(|name| [vec![name.clone()], aliases.remove(&name).unwrap_or_default()].concat())
        .collect())
}

/// The subjects and objects in a file. `titles` has what a header may call each column, beside `subject` and `object`.
pub(crate) fn read_pairs(path: &Path, titles: &[Vec<String>; 2]) -> Result<Vec<[String; 2]>> {
    let pairs =
        pairs::pairs(&read_text(path)?, titles).map_err(|(line, cause)| at_line(path, line, cause))?;
    if pairs.is_empty() {
        return Err(Error::input(format!(
            "{} has no pair. Give a subject, a tab and an object on each line",
            shown(path).display()
        )));
    }
    Ok(pairs)
}

/// The phrases in `text`, which was read from `path`, if it is a table and not a plain list. They are in the column
/// with this `title`, or else with a usual one.
pub(crate) fn column_in(text: &str, path: &Path, title: Option<&str>) -> Result<Option<Column>> {
    table::phrases(text, title).map_err(|(line, cause)| at_line(path, line, cause))
}

/// The passages in `text`, which was read from `path`, if it has several columns. None is guessed: it must have a
/// usual title. If the file `is_named_table`, any delimiter in its first line makes columns.
pub(crate) fn passages_in(text: &str, path: &Path, is_named_table: bool) -> Result<Option<Column>> {
    let first = lines(text).next().map_or("", |(_, line)| line);
    let has_columns = first.contains('\t') || is_named_table && first.contains(DELIMITERS);
    if !has_columns && matches!(column_in(text, path, None), Ok(None)) {
        return Ok(None);
    }
    let header = first.to_lowercase();
    let is_title =
        |title: &&str| header.split(DELIMITERS).any(|cell| cell.trim_matches(['"', ' ']) == *title);
    let mut columns = ["text", "passage", "phrase"]
        .into_iter()
        .filter(is_title)
        .map(|title| column_in(text, path, Some(title)));
    columns.find(|column| !matches!(column, Ok(None))).unwrap_or_else(|| {
        Err(Error::input(format!(
            "{} has several columns, and none is called text. Name the one with the passages with --text-field. It starts with {:?}",
            shown(path).display(),
            first.chars().take(200).collect::<String>()
        )))
    })
}

/// A gold list: an entity a line, with tabs before its aliases, whatever stands there in the file.
pub(crate) fn read_entities(path: &Path) -> Result<String> {
    entities::with_tabs(read_text(path)?).map_err(|(line, cause)| at_line(path, line, cause))
}

/// The rows of a table with a header, which must have the first `required` of `titles`.
pub(crate) fn read_records<const N: usize>(
    path: &Path,
    titles: [&str; N],
    required: usize,
) -> Result<Vec<records::Record<N>>> {
    records::records(&read_text(path)?, titles, required).map_err(|(line, cause)| at_line(path, line, &cause))
}

/// What messages call the file at `path`.
pub(crate) fn shown(path: &Path) -> &Path {
    if path == Path::new("-") { Path::new("standard input") } else { path }
}

pub(crate) fn at_line(path: &Path, line: usize, cause: &str) -> Error {
    Error::input(format!("{}, line {line}: {cause}", shown(path).display()))
}
