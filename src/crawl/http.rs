//! An HTTP response as a crawler recorded it.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use memchr::memmem;

use super::encoding::marked_as_other;
use super::entries::too_large;
use super::format::{after_blanks, starts_as_binary};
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

    /// The body as its author wrote it, or why that cannot be had. `cut` says that its end is known to be missing.
    pub fn payload(&self, cut: bool) -> Result<Payload<'a>, String> {
        let mut payload = Payload { bytes: self.body.into(), cut };
        // No server stacks more than a few codings, and each one costs time.
        for coding in self.codings.rsplit(',').map(str::trim).filter(|coding| !coding.is_empty()).take(3) {
            let undone = if coding == "chunked" { dechunk(&payload) } else { decompress(coding, &payload)? };
            payload = undone.unwrap_or(payload);
        }
        Ok(payload)
    }
}

/// `None` if `body` is not in chunks. Some crawlers decode a body and keep the header that names its coding.
fn dechunk(body: &Payload) -> Option<Payload<'static>> {
    let first_size = first_chunk_size(&body.bytes)?;
    let (mut decoder, mut bytes) = (chunked_transfer::Decoder::new(&body.bytes[..]), Vec::new());
    let outcome = decoder.read_to_end(&mut bytes);
    let (read, unread) = body.bytes.split_at(body.bytes.len() - decoder.into_inner().len());
    // The decoder stops with an error one byte into a trailer.
    let ended = outcome.is_ok() || memmem::find(&read[read.len().saturating_sub(5)..], b"\n0\r\n").is_some();
    // A text may start with a line such as "2024", so one chunk that never ends proves little.
    let is_chunked = match ended {
        true => first_size > 0 || unread.is_empty(),
        false => bytes.len() > first_size || (unread.is_empty() && (body.cut || !is_prose(&bytes))),
    };
    is_chunked.then(|| Payload { bytes: bytes.into(), cut: body.cut || !ended })
}

fn first_chunk_size(body: &[u8]) -> Option<usize> {
    let (digits, rest) = body.split_at(body.iter().take_while(|byte| byte.is_ascii_hexdigit()).count());
    let size = usize::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    matches!(rest.iter().find(|&&byte| byte != b' '), Some(b'\r' | b';')).then_some(size)
}

/// `None` if `body` is not in this `coding`.
fn decompress(coding: &str, body: &Payload) -> Result<Option<Payload<'static>>, String> {
    let packed = &body.bytes[..];
    let damaged = |error| format!("the page's {coding} coding is damaged ({error})");
    let decoder: Box<dyn Read> = match coding {
        "gzip" | "x-gzip" if packed.starts_with(GZIP_MAGIC) => Box::new(GzDecoder::new(packed)),
        "zstd" if packed.starts_with(ZSTD_MAGIC) => {
            Box::new(zstd::Decoder::with_buffer(packed).map_err(damaged)?)
        }
        _ if packed.is_empty() => return Ok(None),
        "deflate" if packed[0] & 0x0f == 8 => Box::new(ZlibDecoder::new(packed)),
        "deflate" => Box::new(DeflateDecoder::new(packed)),
        "br" => Box::new(brotli::Decompressor::new(packed, 4096)),
        _ => return Ok(None),
    };
    let mut bytes = Vec::new();
    let outcome = decoder.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes);
    // Deflate and Brotli have no magic number, and the first bytes of a text can pass for a short stream.
    let is_plausible = outcome.is_ok() && bytes.len() >= packed.len() / 2;
    let cut = match outcome {
        _ if !is_plausible && (is_markup(packed) || is_prose(packed)) => return Ok(None),
        Ok(length) if length > MAX_TEXT_BYTES => return Err(too_large("the decompressed page")),
        Ok(_) => body.cut,
        Err(error) if body.cut || error.kind() == ErrorKind::UnexpectedEof => true,
        Err(error) => return Err(damaged(error)),
    };
    Ok(Some(Payload { bytes: bytes.into(), cut }))
}

/// Whether `body` starts as HTML does.
pub(super) fn is_markup(body: &[u8]) -> bool {
    after_blanks(body).starts_with(b"<")
}

/// Whether `body` starts as text does, and not as HTML or compressed data.
fn is_prose(body: &[u8]) -> bool {
    !is_markup(body) && (!starts_as_binary(body) || marked_as_other(body).is_some())
}
