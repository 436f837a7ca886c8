//! Tells a file's format from its name and its first bytes.

use std::path::Path;

use super::warc;

/// How much content [`Format::of_content`] should see.
pub(super) const PROBE_BYTES: usize = 1024;

const COMPRESSED: [&str; 8] = ["gz", "gzip", "zst", "zstd", "xz", "bz2", "lz4", "zip"];

const UNSUPPORTED: [(&[u8], &str); 5] = [
    (b"\xfd7zXZ", "xz"),
    (b"BZh9", "bzip2"),
    (b"\x04\x22\x4d\x18", "LZ4"),
    (b"PK\x03\x04", "zip"),
    (b"\x1f\x8b\x08", "gzip twice"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Warc,
    JsonLines,
    Parquet,
    Text,
}

/// The parts of a name such as `part-1.jsonl.gz`.
pub(super) struct Name {
    pub stem: String,
    /// In lower case; empty if there is none.
    pub extension: String,
    pub compressed: bool,
}

impl Name {
    pub fn of(path: &Path) -> Self {
        let extension = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let compressed = COMPRESSED.contains(&extension(path).as_str());
        let path = if compressed { &path.with_extension("") } else { path };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { stem, extension: extension(path), compressed }
    }

    pub fn format(&self) -> Option<Format> {
        match self.extension.as_str() {
            "warc" | "wet" => Some(Format::Warc),
            "jsonl" | "ndjson" | "json" => Some(Format::JsonLines),
            "parquet" => Some(Format::Parquet),
            "txt" => Some(Format::Text),
            _ => None,
        }
    }
}

fn after_blanks(start: &[u8]) -> &[u8] {
    start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start()
}

impl Format {
    /// The format that content with this `start` evidently has.
    pub fn of_content(start: &[u8]) -> Option<Self> {
        match after_blanks(start) {
            text if text.starts_with(warc::MAGIC) => Some(Self::Warc),
            [b'{', rest @ ..] if rest.trim_ascii_start().starts_with(b"\"") => Some(Self::JsonLines),
            [b'P', b'A', b'R', b'1', ..] => Some(Self::Parquet),
            _ => None,
        }
    }

    /// How to read a file, or why it cannot be read. Content counts for more than the name, but for `.txt`.
    pub fn choose(name: &Name, start: &[u8]) -> Result<Self, String> {
        if let Some((_, packing)) = UNSUPPORTED.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(format!("the file is packed with {packing}; unpack it first"));
        }
        let named = name.format();
        if named == Some(Self::Text) {
            return Ok(Self::Text);
        }
        if let Some(format) = Self::of_content(start) {
            return Ok(format);
        }
        Err(match (after_blanks(start), named) {
            _ if start.is_empty() => "the file is empty",
            ([b'<', ..], _) => "the file holds HTML or XML, perhaps a server's error page; download it again",
            ([b'[', ..], _) => "the file holds a JSON array; make JSON Lines of it with jq -c '.[]'",
            ([0xff, 0xfe, ..] | [0xfe, 0xff, ..], _) => "the file is in UTF-16; save it as UTF-8",
            (_, Some(format)) => return Ok(format),
            (_, None) => "the file is not WET, WARC, JSON Lines or Parquet; if it is text, name it .txt",
        }
        .to_owned())
    }
}
