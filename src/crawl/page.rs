//! Makes a document of a WARC record.

use encoding_rs::UTF_8;

use super::entries::{Entries, INVALID_UTF8, NO_TEXT};
use super::header::{self, named_encoding};
use super::http::{Payload, Response};
use super::{Document, html};

const NOT_TEXT: &str = "left out for having neither text nor HTML";

/// The fields of a record's header that matter; those that it lacks are empty.
pub(super) struct Header {
    kind: String,
    url: String,
    id: String,
    languages: String,
    content_type: String,
    pub length: Option<u64>,
}

/// What a record holds.
enum Content<'a> {
    /// A description of the file.
    Preface,
    /// No page, for this reason.
    Other(&'static str),
    /// The body is the page.
    Bare,
    Response(Response<'a>),
}

impl Header {
    /// The header in `block`, and whether it is whole.
    pub fn parse(block: &[u8]) -> (Self, bool) {
        let names = [
            "WARC-Type",
            "WARC-Target-URI",
            "WARC-Record-ID",
            "WARC-Identified-Content-Language",
            "Content-Type",
            "Content-Length",
        ];
        let ([mut kind, mut url, id, languages, content_type, length], whole) = header::values(block, names);
        kind.make_ascii_lowercase();
        // WARC 1.0 showed the URI in angle brackets, and wget follows it.
        if let Some(bare) = url.strip_prefix('<').and_then(|url| url.strip_suffix('>')) {
            url = bare.to_owned();
        }
        let version = block.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
        let whole = whole && !kind.is_empty() && version.len() <= "WARC/0.18".len();
        (Self { kind, url, id, languages, content_type, length: length.parse().ok() }, whole)
    }

    /// Why a record whose body starts so holds no page.
    pub fn objection(&self, start: &[u8]) -> Option<&'static str> {
        if let Content::Other(reason) = self.content(start) { Some(reason) } else { None }
    }

    fn content<'a>(&self, body: &'a [u8]) -> Content<'a> {
        match self.kind.as_str() {
            "warcinfo" => Content::Preface,
            "conversion" if self.content_type.is_empty() => Content::Bare,
            // wget files its own log as a resource.
            "conversion" | "resource" if !self.url.starts_with("metadata:") => {
                match media(&self.content_type) {
                    Some(_) => Content::Bare,
                    None => Content::Other(NOT_TEXT),
                }
            }
            "response" => match Response::parse(body) {
                Some(response) if !response.succeeded => {
                    Content::Other("left out for having a redirect or an error status")
                }
                Some(response) if media(&response.content_type).is_some() => Content::Response(response),
                Some(response)
                    if response.content_type.is_empty()
                        && response.body.trim_ascii_start().starts_with(b"<") =>
                {
                    Content::Response(response)
                }
                _ => Content::Other(NOT_TEXT),
            },
            _ => Content::Other("left out for having a request, a revisit or metadata"),
        }
    }
}

#[derive(PartialEq, Eq)]
enum Media {
    Text,
    Html,
}

fn media(content_type: &str) -> Option<Media> {
    match content_type.split([';', ',', ' ']).next()?.to_ascii_lowercase().as_str() {
        "text/plain" => Some(Media::Text),
        "text/html" | "application/xhtml+xml" => Some(Media::Html),
        _ => None,
    }
}

pub(super) struct Record<'a> {
    pub header: Header,
    pub body: &'a [u8],
    pub number: u64,
    pub offset: u64,
    /// If not, its loss has been told, and `body` is what is left of it.
    pub whole: bool,
}

impl Record<'_> {
    /// Adds the record's document, or the reason why it has none.
    pub fn read(self, entries: &mut Entries) {
        let Self { header, body, number, offset, whole } = self;
        let stated = !header.languages.is_empty();
        let (text, remark, cut) = match header.content(body) {
            Content::Preface => return,
            Content::Other(reason) => return entries.remark(reason),
            _ if stated && !entries.admits(&header.languages) => return,
            Content::Bare => {
                let (text, remark) = text(body, &header.content_type, Media::Text);
                (text, remark, !whole)
            }
            Content::Response(response) => match response.payload() {
                Ok(Payload { bytes, cut }) => {
                    let (text, remark) = text(&bytes, &response.content_type, Media::Html);
                    (
                        text,
                        if cut && whole { Some("cut short by the crawler") } else { remark },
                        cut || !whole,
                    )
                }
                Err(cause) => return entries.loss(offset, cause),
            },
        };
        let mut document = Document { url: header.url, text, id: header.id, record: number };
        if cut {
            // Half a word would be counted as a word.
            let kept = document.text.trim_end_matches(|letter: char| !letter.is_whitespace()).len();
            document.text.truncate(kept);
            if kept == 0 {
                return entries.remark(NO_TEXT);
            }
        }
        if stated { entries.wanted_document(document, remark) } else { entries.document(document, remark) }
    }
}

/// A page's text, and a remark if it was mended; one of no type is taken as `unstated`.
/// The encoding is that of the byte order mark, the header or the
/// page, in that order, or else UTF-8.
fn text(page: &[u8], content_type: &str, unstated: Media) -> (String, Option<&'static str>) {
    let is_html = media(content_type).unwrap_or(unstated) == Media::Html;
    let declared = named_encoding(content_type.as_bytes(), "charset")
        .or_else(|| is_html.then(|| html::declared_encoding(page)).flatten());
    let (decoded, encoding, mended) = declared.unwrap_or(UTF_8).decode(page);
    let remark = if encoding == UTF_8 { INVALID_UTF8 } else { "had bytes outside their encoding replaced" };
    (if is_html { html::text(&decoded) } else { decoded.into_owned() }, mended.then_some(remark))
}
