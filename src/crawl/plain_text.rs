//! A `.txt` file, which is one document, or under `--lines` has one a line.

use super::Document;
use super::encoding::{file_text, utf8};
use super::entries::{Entries, NO_TEXT, too_large};
use super::input::{Input, Stop};
use super::lines::{lines, trim};

/// Nobody wraps text wider than this many characters, so a longer line is a paragraph of its own.
const WIDEST_WRAP: usize = 200;

// Replacing the bytes of another encoding would cut every word with an accent in two.
const NOT_UTF8: &str =
    "is not UTF-8; save the file as UTF-8, or convert it, as with iconv -f windows-1252 -t utf-8";
const BINARY: &str = "is binary, or UTF-16 without a byte order mark; save the file as UTF-8";

/// Reads all of a file at once: as one document, or `by_line`.
pub(super) fn read(input: &mut Input, by_line: bool, entries: &mut Entries) {
    let piece = input.take_until(|_| None);
    if let Stop::Gap(gap) = piece.stop {
        return entries.loss(0, gap.describe(0));
    }
    let Some(bytes) = piece.bytes else {
        let advice = "; split it, or save it as UTF-8 with a document a line and give --lines";
        return entries.loss(0, too_large("the text file") + advice);
    };
    match file_text(bytes) {
        Err(line) => entries.loss(0, format!("line {line} {NOT_UTF8}")),
        Ok(text) if is_binary(&text) => entries.loss(0, format!("the text {BINARY}")),
        Ok(text) if trim(&text).is_empty() => entries.remark(NO_TEXT),
        Ok(text) if by_line => {
            lines(&text).for_each(|(number, line)| add(line.into(), number as u64, entries))
        }
        Ok(text) => add(unwrap(&text), 1, entries),
    }
}

/// Adds the line with this `number` as a document, unless it is blank. The error completes "line 3 ...".
pub(super) fn read_line(line: &[u8], number: u64, entries: &mut Entries) -> Result<(), String> {
    let (line, invalid) = utf8(line);
    match trim(&line) {
        _ if invalid => return Err(NOT_UTF8.to_owned()),
        line if is_binary(line) => return Err(BINARY.to_owned()),
        "" => {}
        line => add(line.to_owned(), number, entries),
    }
    Ok(())
}

fn add(text: String, record: u64, entries: &mut Entries) {
    entries.document(Document { text, record, ..Document::default() }, "", None);
}

/// A stray NUL does not make a text binary.
fn is_binary(text: &str) -> bool {
    memchr::memchr_iter(0, text.as_bytes()).count() * 100 > text.len()
}

/// Puts each paragraph on one line. A blank line ends one, and a list item starts one.
fn unwrap(text: &str) -> String {
    let mut unwrapped = String::with_capacity(text.len());
    // The number of the line that would continue the paragraph.
    let mut continuation = None;
    for (number, line) in lines(text) {
        let wrapped = line.chars().nth(WIDEST_WRAP).is_none();
        let continues = continuation == Some(number) && wrapped && !is_list_item(line);
        if !unwrapped.is_empty() {
            unwrapped.push(if continues { ' ' } else { '\n' });
        }
        unwrapped.push_str(line);
        continuation = wrapped.then_some(number + 1);
    }
    unwrapped
}

fn is_list_item(line: &str) -> bool {
    ["- ", "* ", "• "].iter().any(|bullet| line.starts_with(bullet))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_paragraph_is_one_line() {
        let text = "Title\r\n \r\ncities such\r\n  as Paris:\r\n- one\r\n  more\r\n- two\r\n";
        assert_eq!(unwrap(text), "Title\ncities such as Paris:\n- one more\n- two");
    }

    #[test]
    fn a_file_that_was_never_wrapped_keeps_its_lines() {
        let text = format!("Heading\n{}\nNext heading", ["word"; 50].join(" "));
        assert_eq!(unwrap(&text), text);
    }
}
