//! Makes a document of a WARC record.

use super::Document;
use super::entries::{Entries, INVALID_UTF8, utf8};

/// The fields of a record's header that matter; those that it lacks are empty.
#[derive(Default)]
pub(super) struct Header {
    pub kind: String,
    pub url: String,
    pub id: String,
    pub languages: String,
    pub content_type: String,
    pub length: Option<u64>,
}

pub(super) struct Record<'a> {
    pub header: Header,
    pub body: &'a [u8],
    pub number: u64,
    pub offset: u64,
    /// If not, its loss has been told, and `body` is what is left of it.
    pub whole: bool,
}

pub(super) fn read(record: Record, entries: &mut Entries) {
    let Record { header, body, number, offset, whole } = record;
    if header.kind.eq_ignore_ascii_case("response") {
        return entries.loss(offset, format!("{} records cannot be read yet", header.content_type));
    }
    let stated = !header.languages.is_empty();
    if !header.kind.eq_ignore_ascii_case("conversion") || (stated && !entries.admits(&header.languages)) {
        return;
    }
    let (text, mended) = utf8(body);
    let text = if whole { &text } else { text.trim_end_matches(|letter: char| !letter.is_whitespace()) };
    let document = Document { url: header.url, text: text.to_owned(), id: header.id, record: number };
    let mended = mended.then_some(INVALID_UTF8);
    if stated { entries.wanted_document(document, mended) } else { entries.document(document, mended) }
}
