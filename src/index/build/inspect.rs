//! What a writer must learn from files before it builds. Any machine that sees a file can find it out.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::crawl::{Content, Digest, Entry, ReadOptions, Reader, Unpacked};
use crate::error::At;
use crate::index::content::TextHash;
use crate::index::storage::memory_allowed;
use crate::progress::Progress;

const BUFFER_BYTES: usize = 1 << 18;
/// The longest head.
const HEAD_BYTES: u64 = 4096;

/// A question about one file.
pub(super) trait Inspection: Sync {
    type Finding: Serialize + DeserializeOwned + Send;

    /// What the user is told is going on.
    const STAGE: &str;

    fn run(&self, progress: &dyn Progress) -> Result<Self::Finding>;
}

/// Hashes a file as it lies, and unpacks only its start. The finding is why it cannot be read, if it cannot.
#[derive(Serialize, Deserialize)]
pub(super) struct Survey(pub PathBuf);

#[derive(Serialize, Deserialize)]
pub(super) struct Surveyed {
    pub on_disk: Content,
    pub start: Start,
}

impl Inspection for Survey {
    type Finding = Result<Surveyed, String>;
    const STAGE: &str = "Checking files";

    fn run(&self, _: &dyn Progress) -> Result<Self::Finding> {
        let file = Unpacked::open(&self.0);
        if let Ok(file) = &file {
            file.check_window(memory_allowed(), &self.0)?;
        }
        Ok(file
            .and_then(|file| self.survey(file))
            .map_err(|error| format!("the file cannot be read: {error}")))
    }
}

impl Survey {
    fn survey(&self, mut file: Unpacked) -> io::Result<Surveyed> {
        let mut digest = Digest::default();
        let (start, bytes) = Start::read(&mut file)?;
        // A short plain file has been read whole, and crawls can have millions of them.
        if start.is_compressed || file.is_damaged() || bytes.len() as u64 == HEAD_BYTES {
            return Ok(Surveyed { on_disk: digest_file(&self.0, u64::MAX)?, start });
        }
        digest.write_all(&bytes).map(|()| Surveyed { on_disk: digest.content(), start })
    }
}

/// Of the file's first `most` bytes, as they lie on disk.
pub(super) fn digest_file(path: &Path, most: u64) -> io::Result<Content> {
    let mut digest = Digest::default();
    io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, File::open(path)?.take(most)), &mut digest)?;
    Ok(digest.content())
}

/// How a file starts.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub is_compressed: bool,
    /// The hashes of its first 0, 1, 2, 4, 8 ... unpacked bytes. The last is its own *head*, and among them is
    /// the head of every content that it starts with.
    pub heads: Vec<u64>,
}

impl Start {
    pub fn of(path: &Path) -> io::Result<Self> {
        Ok(Self::read(&mut Unpacked::open(path)?)?.0)
    }

    /// With the bytes that it took.
    fn read(file: &mut Unpacked) -> io::Result<(Self, Vec<u8>)> {
        let mut bytes = Vec::with_capacity(HEAD_BYTES as usize);
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
        let lengths = std::iter::successors(Some(0), |length| Some(1.max(length * 2)));
        let heads = lengths.map_while(|length| bytes.get(..length)).map(xxh3_64).collect();
        Ok((Self { is_compressed: file.is_compressed(), heads }, bytes))
    }

    pub fn head(&self) -> Option<u64> {
        self.heads.last().copied()
    }
}

/// Unpacks all of a file.
#[derive(Serialize, Deserialize)]
pub(super) struct Unpack {
    pub path: PathBuf,
    /// The lengths of the prefixes that are wanted, in rising order.
    pub lengths: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Digests {
    pub whole: Content,
    /// The hashes of those of the prefixes that it has.
    pub prefixes: Vec<String>,
}

impl Inspection for Unpack {
    type Finding = Digests;
    const STAGE: &str = "Comparing files";

    fn run(&self, _: &dyn Progress) -> Result<Digests> {
        let file = Unpacked::open(&self.path).at(&self.path)?;
        file.check_window(memory_allowed(), &self.path)?;
        let mut file = BufReader::with_capacity(BUFFER_BYTES, file);
        let (mut digest, mut read, mut prefixes) = (Digest::default(), 0, Vec::new());
        for &length in self.lengths.iter().chain(&[u64::MAX]) {
            read += io::copy(&mut file.by_ref().take(length - read), &mut digest).at(&self.path)?;
            if read < length {
                break;
            }
            prefixes.push(digest.content().hash);
        }
        Ok(Digests { whole: Content { damaged: file.get_ref().is_damaged(), ..digest.content() }, prefixes })
    }
}

/// Hashes the text of each of a file's documents after record `indexed`.
#[derive(Serialize, Deserialize)]
pub(super) struct ListTexts {
    pub path: PathBuf,
    pub options: ReadOptions,
    pub indexed: u64,
}

/// A document, in few bytes.
#[derive(Serialize, Deserialize)]
pub(super) struct Listed {
    pub text: TextHash,
    pub url: UrlKey,
    pub record: u64,
}

/// Orders URLs by their first bytes after the scheme, and then by their hash. An empty one comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct UrlKey([u8; 24], u64);

impl UrlKey {
    fn of(url: &str) -> Self {
        let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
        let mut start = [if url.is_empty() { u8::MAX } else { 0 }; 24];
        start.iter_mut().zip(rest.bytes()).for_each(|(slot, byte)| *slot = byte);
        Self(start, xxh3_64(url.as_bytes()))
    }
}

impl Inspection for ListTexts {
    type Finding = Vec<Listed>;
    const STAGE: &str = "Finding duplicates";

    fn run(&self, progress: &dyn Progress) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for entry in Reader::open_within(memory_allowed(), &self.path, &self.options)? {
            progress.checkpoint()?;
            if let Entry::Document(document) = entry
                && document.record > self.indexed
            {
                let (text, url) = (TextHash::of(&document.text), UrlKey::of(&document.url));
                listed.push(Listed { text, url, record: document.record });
            }
        }
        Ok(listed)
    }
}
