//! A `.txt` file, which is one document.

use super::Document;
use super::entries::{Entries, INVALID_UTF8, NO_TEXT, too_large};
use super::input::{Input, Stop};

/// Nobody wraps text wider than this many characters, so a longer line is a paragraph of its own.
const WIDEST_WRAP: usize = 200;

pub(super) fn read(input: &mut Input, entries: &mut Entries) {
    let piece = input.take_until(|_| None);
    if let Stop::Gap(gap) = piece.stop {
        return entries.loss(0, gap.describe(0));
    }
    let Some(bytes) = piece.bytes else {
        return entries.loss(0, too_large("a text file is one document, and this one") + "; split it");
    };
    let (text, _, mended) = encoding_rs::UTF_8.decode(bytes);
    if text.matches('\0').count() * 100 > text.len() {
        return entries.loss(0, "the file is binary, or UTF-16 without a byte order mark; save it as UTF-8");
    }
    match unwrap(&text) {
        text if text.is_empty() => entries.remark(NO_TEXT),
        text => entries
            .document(Document { text, record: 1, ..Document::default() }, mended.then_some(INVALID_UTF8)),
    }
}

/// Puts each paragraph on one line. A blank line ends one, and a list item starts one.
fn unwrap(text: &str) -> String {
    let mut unwrapped = String::with_capacity(text.len());
    // The number of the line that would continue the paragraph.
    let mut continuation = None;
    for (number, line) in super::typed::lines(text) {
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
