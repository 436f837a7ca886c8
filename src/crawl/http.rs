//! An HTTP response as a crawler recorded it.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

use super::entries::too_large;
use super::unpack::{GZIP_MAGIC, ZSTD_MAGIC};
use super::{MAX_TEXT_BYTES, header};

pub(super) struct Response<'a> {
    /// Whether the status is 2xx.
    pub succeeded: bool,
    pub content_type: String,
    /// Content codings, then transfer codings: the order in which they were applied.
    codings: String,
    pub body: &'a [u8],
}

/// A body with its codings undone.
pub(super) struct Payload<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// Whether the crawler stopped before the end.
    pub cut: bool,
}

impl<'a> Response<'a> {
    /// `None` if `message` is of another protocol. Servers break the rules, so nothing else is refused.
    pub fn parse(message: &'a [u8]) -> Option<Self> {
        let message = message.trim_ascii_start();
        let status = message
            .strip_prefix(b"HTTP/")?
            .split(|&byte| byte == b' ')
            .filter(|word| !word.is_empty())
            .nth(1)?;
        let (block, rest) = message.split_at(header::find_blank_line(message).unwrap_or(message.len()));
        let body = rest.strip_prefix(b"\r\n").or(rest.strip_prefix(b"\n")).unwrap_or(rest);
        let ([content_type, content, transfer], _) =
            header::values(block, ["Content-Type", "Content-Encoding", "Transfer-Encoding"]);
        let codings = format!("{content},{transfer}").to_ascii_lowercase();
        Some(Self { succeeded: status.starts_with(b"2"), content_type, codings, body })
    }

    /// The body as its author wrote it, or why that cannot be had.
    pub fn payload(&self) -> Result<Payload<'a>, String> {
        let mut payload = Payload { bytes: self.body.into(), cut: false };
        // No server stacks more than a few codings, and each one costs time.
        for coding in self.codings.rsplit(',').map(str::trim).filter(|coding| !coding.is_empty()).take(3) {
            let Some(decoder) = decoder(coding, &payload.bytes) else { continue };
            let mut decoded = Vec::new();
            match decoder
                .and_then(|decoder| decoder.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut decoded))
            {
                Ok(length) if length > MAX_TEXT_BYTES => return Err(too_large("the decompressed page")),
                Ok(_) => {}
                Err(error) if coding == "chunked" || error.kind() == ErrorKind::UnexpectedEof => {
                    payload.cut = true
                }
                Err(error) => return Err(format!("the page's {coding} coding is damaged ({error})")),
            }
            payload.bytes = decoded.into();
        }
        Ok(payload)
    }
}

/// `None` if there is nothing to undo. Some crawlers decode a body and keep the header that names its coding.
fn decoder<'a>(coding: &str, body: &'a [u8]) -> Option<io::Result<Box<dyn Read + 'a>>> {
    let boxed = |decoder: Box<dyn Read + 'a>| Some(Ok(decoder));
    match coding {
        "chunked" if starts_with_chunk_size(body) => boxed(Box::new(chunked_transfer::Decoder::new(body))),
        "gzip" | "x-gzip" if body.starts_with(GZIP_MAGIC) => boxed(Box::new(GzDecoder::new(body))),
        "zstd" if body.starts_with(ZSTD_MAGIC) => {
            Some(zstd::Decoder::with_buffer(body).map(|zstd| Box::new(zstd) as _))
        }
        _ if body.is_empty() || body.trim_ascii_start().starts_with(b"<") => None,
        "deflate" if body[0] & 0x0f == 8 => boxed(Box::new(ZlibDecoder::new(body))),
        "deflate" => boxed(Box::new(DeflateDecoder::new(body))),
        "br" => boxed(Box::new(brotli::Decompressor::new(body, 4096))),
        _ => None,
    }
}

fn starts_with_chunk_size(body: &[u8]) -> bool {
    let digits = body.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    let after = body[digits..].iter().find(|&&byte| byte != b' ');
    digits > 0 && matches!(after, Some(b'\r' | b';'))
}
