//! Makes a document of a WARC record.

use encoding_rs::{Encoding, UTF_8};

use super::entries::{Entries, INVALID_UTF8, NO_TEXT};
use super::http::{self, Payload, Response};
use super::{Document, encoding, header, html};
use crate::text::is_unspaced;

const NOT_TEXT: &str = "left out for having neither text nor HTML";
const CUT: &str = "cut short by the crawler";

/// The fields of a record's header that matter; those that it lacks are empty.
pub(super) struct Header {
    kind: String,
    url: String,
    id: String,
    languages: String,
    content_type: String,
    /// Whether the crawler cut the body short, or put its rest in `continuation` records.
    partial: bool,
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
            "WARC-Truncated",
            "WARC-Segment-Number",
        ];
        let ([mut kind, mut url, id, languages, content_type, length, truncated, segment], whole) =
            header::values(block, names);
        kind.make_ascii_lowercase();
        // WARC 1.0 showed the URI in angle brackets, and wget follows it.
        if let Some(bare) = url.strip_prefix('<').and_then(|url| url.strip_suffix('>')) {
            url = bare.to_owned();
        }
        let version = block.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
        let whole = whole && !kind.is_empty() && version.len() <= "WARC/0.18".len();
        let partial = !(truncated.is_empty() && segment.is_empty());
        (Self { kind, url, id, languages, content_type, partial, length: length.parse().ok() }, whole)
    }

    /// Why a record whose body starts so holds no page.
    pub fn objection(&self, start: &[u8]) -> Option<&'static str> {
        if let Content::Other(reason) = self.content(start) { Some(reason) } else { None }
    }

    /// The encoding of the record's page, unless a byte order mark overrides it.
    fn encoding(&self, page: &Payload, content_type: &str, is_html: bool) -> &'static Encoding {
        let declared = encoding::named(content_type.as_bytes(), "charset")
            .or_else(|| is_html.then(|| html::declared_encoding(&page.bytes)).flatten());
        match declared {
            Some(declared) => declared,
            // The text of a WET file has been decoded once, and written as UTF-8.
            None if self.kind == "conversion" && !is_html => UTF_8,
            None => encoding::guess(&page.bytes, &self.url, page.cut),
        }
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
                Some(response) if response.content_type.is_empty() && http::is_markup(response.body) => {
                    Content::Response(response)
                }
                _ => Content::Other(NOT_TEXT),
            },
            "continuation" => Content::Other("left out for being a later segment of another record"),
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
        let cut = header.partial || !whole;
        let (payload, content_type, unstated) = match header.content(body) {
            Content::Preface => return,
            Content::Other(reason) => return entries.remark(reason),
            _ if entries.leaves_out(&header.languages) => return,
            Content::Bare => (Payload { bytes: body.into(), cut }, header.content_type.clone(), Media::Text),
            Content::Response(response) => match response.payload(cut) {
                Ok(payload) => (payload, response.content_type, Media::Html),
                Err(cause) => return entries.loss(offset, cause),
            },
        };
        let is_html = media(&content_type).unwrap_or(unstated) == Media::Html;
        let (decoded, encoding, mended) =
            header.encoding(&payload, &content_type, is_html).decode(&payload.bytes);
        let mut text = if is_html { html::text(&decoded, payload.cut) } else { decoded.into_owned() };
        if payload.cut {
            // Half a word would be counted as a word.
            text.truncate(
                text.trim_end_matches(|letter: char| !letter.is_whitespace() && !is_unspaced(letter)).len(),
            );
        }
        let remark = match mended {
            // What damage has cut is told as a loss.
            _ if payload.cut && whole => Some(CUT),
            true if encoding == UTF_8 => Some(INVALID_UTF8),
            true => Some("had bytes outside their encoding replaced"),
            false => None,
        };
        if payload.cut && text.is_empty() {
            return remark.into_iter().chain([NO_TEXT]).for_each(|remark| entries.remark(remark));
        }
        let document = Document { url: header.url, text, id: header.id, record: number };
        entries.document(document, &header.languages, remark);
    }
}
