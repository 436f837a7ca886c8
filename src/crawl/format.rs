//! Tells a file's format from its name and its first bytes.

use std::path::{Path, PathBuf};

use super::encoding::marked_as_other;

pub(super) const WARC_MAGIC: &[u8] = b"WARC/";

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

const ARROW: &str = "the file is in Arrow format; convert it to Parquet, as with Dataset.from_file(FILE).to_parquet(NEW) \
    of Python's datasets, or with pyarrow";
const ARC: &str = "the file is in ARC format; convert it to WARC with warcio recompress FILE NEW.warc.gz";
const WACZ: &str = "the file is a WACZ archive; unzip it, and index its folder archive/";
const WIKI_EXTRACTOR: &str =
    "the file holds WikiExtractor's <doc> elements; run WikiExtractor again with --json";
const MEDIAWIKI: &str =
    "the file is a MediaWiki dump; convert it to JSON Lines with WikiExtractor and its --json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Warc,
    JsonLines,
    Parquet,
    Text,
    /// Documents in a format that is not read, with advice on converting them.
    Foreign(&'static str),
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
            "arrow" | "feather" => Some(Format::Foreign(ARROW)),
            "wacz" => Some(Format::Foreign(WACZ)),
            _ => None,
        }
    }
}

/// `path` without the ending that compressing a file adds.
pub fn without_compression(path: &Path) -> PathBuf {
    if Name::of(path).compressed { path.with_extension("") } else { path.to_owned() }
}

/// Whether the file at `path` is named as plain text is, compressed or not.
pub(crate) fn is_named_text(path: &Path) -> bool {
    Name::of(path).format() == Some(Format::Text)
}

/// `start` without a byte order mark and the spaces after it.
pub(super) fn after_blanks(start: &[u8]) -> &[u8] {
    start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start()
}

impl Format {
    /// The format that content with this `start` evidently has.
    pub fn of_content(start: &[u8]) -> Option<Self> {
        match after_blanks(start) {
            text if text.starts_with(WARC_MAGIC) => Some(Self::Warc),
            [b'{', rest @ ..] if rest.trim_ascii_start().starts_with(b"\"") => Some(Self::JsonLines),
            [b'P', b'A', b'R', b'1', ..] => Some(Self::Parquet),
            text if text.starts_with(b"ARROW1\0") => Some(Self::Foreign(ARROW)),
            text if text.starts_with(b"filedesc://") => Some(Self::Foreign(ARC)),
            text if text.starts_with(b"<doc id=\"") => Some(Self::Foreign(WIKI_EXTRACTOR)),
            text if text.starts_with(b"<mediawiki ") => Some(Self::Foreign(MEDIAWIKI)),
            _ => None,
        }
    }

    /// How to read a file. Content counts for more than the name, but a text may start as JSON or
    /// Parquet does.
    pub fn choose(named: Option<Self>, start: &[u8]) -> Option<Self> {
        match (named, Self::of_content(start)) {
            (_, foreign @ Some(Self::Foreign(_))) => foreign,
            (Some(Self::Text), _) if !start.starts_with(b"WARC/1.") => named,
            (_, evident) => evident.or(named),
        }
    }
}

/// Whether there is a control character near the start of `bytes`, as there is in nearly all compressed data.
pub(super) fn starts_as_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(64).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// Whether `start` is neither text nor anything else that this module knows.
pub(super) fn is_unknown_binary(start: &[u8]) -> bool {
    starts_as_binary(start) && Format::of_content(start).is_none() && diagnose(start).is_none()
}

/// What is wrong with a file whose content has this `start`, if it is a familiar mistake.
pub(super) fn diagnose(start: &[u8]) -> Option<String> {
    if let Some((_, packing)) = UNSUPPORTED.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Some(format!("the file is packed with {packing}; unpack it first"));
    }
    let cause = match after_blanks(start) {
        [b'<', ..] => "the file holds HTML or XML, perhaps a server's error page; download it again",
        [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
            "the file holds a JSON array; make JSON Lines of it with jq -c '.[]'"
        }
        _ if marked_as_other(start).is_some() => "the file is in UTF-16; save it as UTF-8",
        text if text.starts_with(b"version https://git-lfs") => {
            "the file is a Git LFS pointer; run git lfs pull"
        }
        _ if start.get(257..262) == Some(b"ustar") => "the file is packed with tar; unpack it first",
        _ => return None,
    };
    Some(cause.to_owned())
}
