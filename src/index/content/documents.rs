//! Where each document lies in the stream, and where it came from.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use super::{Stored, section};
use crate::Result;
use crate::index::storage::lookup::{Interner, Key};
use crate::index::storage::{
    Array, Kind, SectionFile, SectionWriter, Strings, StringsBuilder, codec, prefetch,
};

const ENDS: Kind = section("documents.ends");
const LANDMARKS: Kind = section("documents.landmarks");
const FACTS: Kind = section("documents.facts");
const TEXTS: Kind = section("documents.texts");
const URLS: Kind = section("documents.urls");
const IDS: Kind = section("documents.ids");
const SITES: Kind = section("sites");
const SOURCES: Kind = section("sources");
const SOURCE_IDS: Kind = section("sources.ids");

/// The document at every so many positions is recorded.
const LANDMARK_STEP: u32 = 256;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Facts {
    hash: u64,
    record: u64,
    site: u32,
    source: u32,
    words: u64,
}

/// Stands for a document's text. With 128 bits, no two texts of any crawl have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub(in crate::index) struct TextHash([u64; 2]);

impl TextHash {
    pub fn of(text: &str) -> Self {
        Self(bytemuck::cast(xxh3_128(text.as_bytes())))
    }

    /// Which of so many equal `buckets` it falls in.
    pub fn bucket(self, buckets: u64) -> u64 {
        self.0[0] % buckets
    }
}

/// A document of one shard. They are numbered from 0, as they are in its tantivy half. Only a shard gives one out, so
/// a position or another number cannot be taken for one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentId(pub(in crate::index) u32);

/// Neighbouring documents.
#[derive(Clone)]
pub struct DocumentIds(Range<u32>);

impl Iterator for DocumentIds {
    type Item = DocumentId;

    fn next(&mut self) -> Option<DocumentId> {
        self.0.next().map(DocumentId)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

/// The way from a position to its document.
#[derive(Clone, Copy)]
pub(in crate::index) struct Locator<'a> {
    /// The position of each document's end.
    ends: &'a [u32],
    landmarks: &'a [u32],
}

impl Locator<'_> {
    #[inline(always)]
    pub fn document_at(self, position: u32) -> u32 {
        let mut document = self.landmarks.get((position / LANDMARK_STEP) as usize).copied().unwrap_or(0);
        let is_past = |document: u32| self.ends.get(document as usize).is_some_and(|&end| end < position);
        // The first step is as likely as not, so it is taken without a branch.
        document += u32::from(is_past(document));
        while is_past(document) {
            document += 1;
        }
        document
    }

    /// Starts to load what [`Self::document_at`] reads first.
    #[inline(always)]
    pub fn prefetch(self, position: u32) {
        prefetch(self.landmarks, (position / LANDMARK_STEP) as usize);
    }

    #[inline]
    pub fn range(self, document: u32) -> Range<u32> {
        let end = |document: u32| self.ends.get(document as usize).copied().unwrap_or(0);
        end(document.wrapping_sub(1)).saturating_add(1)..end(document)
    }

    pub fn documents(self) -> usize {
        self.ends.len()
    }
}

#[derive(Default)]
pub(super) struct DocumentsBuilder {
    ends: Vec<u32>,
    landmarks: Vec<u32>,
    facts: Vec<Facts>,
    texts: Vec<TextHash>,
    urls: StringsBuilder,
    sites: Interner,
    /// The crawl's own ids of the documents.
    ids: StringsBuilder,
    source_ids: Interner,
    source_names: StringsBuilder,
}

impl DocumentsBuilder {
    /// Records a document of `words` words whose end is at `end`, and returns the hash of its content.
    pub fn push(&mut self, stored: &Stored, site: &str, words: u64, end: u32) -> u64 {
        let Stored { document, source: name, source_id } = stored;
        let hash = xxh3_64_with_seed(document.text.as_bytes(), xxh3_64(document.url.as_bytes()));
        self.landmarks.resize((end / LANDMARK_STEP + 1) as usize, self.ends.len() as u32);
        self.ends.push(end);
        self.texts.push(TextHash::of(&document.text));
        self.urls.push(&document.url);
        self.ids.push(&document.id);
        let site = self.sites.intern(Key::of(site), site);
        let source = self.source_ids.intern(Key::of(source_id), source_id);
        if source as usize == self.source_names.len() {
            self.source_names.push(name);
        }
        self.facts.push(Facts { hash, record: document.record, site, source, words });
        hash
    }

    /// Each document's site, in order.
    pub fn sites(&self) -> impl Iterator<Item = &str> {
        self.facts.iter().map(|facts| self.sites.strings().get(facts.site))
    }

    pub fn string_bytes(&self) -> usize {
        self.urls.bytes()
            + self.ids.bytes()
            + self.sites.strings().bytes()
            + self.source_names.bytes()
            + self.source_ids.strings().bytes()
    }

    pub fn locator(&self) -> Locator<'_> {
        Locator { ends: &self.ends, landmarks: &self.landmarks }
    }

    pub fn write(&self, file: &mut SectionWriter) -> Result<()> {
        file.put(ENDS, &self.ends)?;
        file.put(LANDMARKS, &self.landmarks)?;
        file.put(FACTS, &self.facts)?;
        file.put(TEXTS, &self.texts)?;
        self.urls.write(file, URLS)?;
        self.sites.strings().write(file, SITES)?;
        self.source_names.write(file, SOURCES)?;
        self.source_ids.strings().write(file, SOURCE_IDS)?;
        let ids = codec::encode(&self.ids.iter().collect::<Vec<_>>());
        file.put_with(IDS, |out| zstd::stream::copy_encode(&ids[..], out, 1))
    }
}

/// A shard's documents.
pub struct Documents {
    ends: Array<u32>,
    landmarks: Array<u32>,
    facts: Array<Facts>,
    texts: Array<TextHash>,
    urls: Strings,
    sites: Strings,
    sources: Strings,
    source_ids: Strings,
    /// The names that stand in for some of `sources`, by id.
    renamed: FxHashMap<u32, String>,
}

impl Documents {
    pub(in crate::index) fn open(file: &SectionFile) -> Result<Self> {
        Ok(Self {
            ends: file.array(ENDS)?,
            landmarks: file.array(LANDMARKS)?,
            facts: file.array(FACTS)?,
            texts: file.array(TEXTS)?,
            urls: Strings::open(file, URLS)?,
            sites: Strings::open(file, SITES)?,
            sources: Strings::open(file, SOURCES)?,
            source_ids: Strings::open(file, SOURCE_IDS)?,
            renamed: FxHashMap::default(),
        })
    }

    /// The crawl's own id of each document in `file`. Only rebuilding reads them.
    pub(in crate::index) fn crawl_ids(file: &SectionFile) -> Result<Vec<String>> {
        let ids = zstd::decode_all(&file.read(IDS)?[..]).ok().and_then(|ids| codec::decode(&ids).ok());
        ids.ok_or_else(|| file.damaged(IDS, "cannot be decoded"))
    }

    /// Shows each source whose id in the ledger is a key of `names` under the value.
    pub(in crate::index) fn rename_sources(&mut self, names: &BTreeMap<String, String>) {
        if !names.is_empty() {
            let renamed = |id| Some((id, names.get(self.source_ids.get(id))?.clone()));
            self.renamed = (0..self.sources.len() as u32).filter_map(renamed).collect();
        }
    }

    /// The ledger's id of the file that the document came from.
    pub(in crate::index) fn ledger_id(&self, document: DocumentId) -> &str {
        self.source_ids.get(self.source_id(document))
    }

    /// The hash of each document's text, in order.
    pub(in crate::index) fn texts(&self) -> &[TextHash] {
        &self.texts
    }

    /// The number of documents.
    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    /// All of them, in order.
    pub fn ids(&self) -> DocumentIds {
        DocumentIds(0..self.len())
    }

    /// Those that end at one of `positions`, in order.
    pub fn ending_in(&self, positions: Range<u32>) -> DocumentIds {
        let before = |position| self.ends.partition_point(|&end| end < position) as u32;
        DocumentIds(before(positions.start)..before(positions.end))
    }

    /// The document that `position` is in.
    #[inline]
    pub fn at(&self, position: u32) -> DocumentId {
        DocumentId(self.locator().document_at(position))
    }

    #[inline]
    pub(in crate::index) fn locator(&self) -> Locator<'_> {
        Locator { ends: &self.ends, landmarks: &self.landmarks }
    }

    /// Whether two positions, of which `earlier` is not the later, are in one document.
    #[inline]
    pub fn are_together(&self, earlier: u32, later: u32) -> bool {
        let landmark = |index: u32| self.landmarks.get(index as usize).copied().unwrap_or(u32::MAX);
        // Most pairs are far apart, which the landmarks alone show.
        landmark(earlier / LANDMARK_STEP + 1) >= landmark(later / LANDMARK_STEP)
            && self.at(earlier) == self.at(later)
    }

    /// The positions of the document's words and breaks. Its end stands just after them.
    pub fn range(&self, document: DocumentId) -> Range<u32> {
        self.locator().range(document.0)
    }

    /// A hash of the URL and the text, the same in any shard.
    pub fn hash(&self, document: DocumentId) -> u64 {
        self.facts(document).hash
    }

    /// A hash of a position by its document and its place there, the same in any shard: for samples and ties.
    pub fn position_hash(&self, position: u32, seed: u64) -> u64 {
        let document = self.at(position);
        let place = [self.hash(document), position.wrapping_sub(self.range(document).start).into()];
        xxh3_64_with_seed(bytemuck::cast_slice(&place), seed)
    }

    /// How many words the document has.
    pub fn words(&self, document: DocumentId) -> u64 {
        self.facts(document).words
    }

    /// Empty if the crawl gave none.
    pub fn url(&self, document: DocumentId) -> &str {
        self.urls.get(document.0)
    }

    /// The URL's host, in small letters; empty if it has none.
    pub fn site(&self, document: DocumentId) -> &str {
        self.sites.get(self.site_id(document))
    }

    /// A number that stands for [`Self::site`] in this shard.
    pub fn site_id(&self, document: DocumentId) -> u32 {
        self.facts(document).site
    }

    /// The file that the document came from, by its name in the ledger.
    pub fn source(&self, document: DocumentId) -> &str {
        self.source_name(self.source_id(document))
    }

    /// A number that stands for [`Self::source`] in this shard.
    pub fn source_id(&self, document: DocumentId) -> u32 {
        self.facts(document).source
    }

    /// Which record, line or row of that file it was, counting from 1.
    pub fn record(&self, document: DocumentId) -> u64 {
        self.facts(document).record
    }

    /// Every [`Self::site`], by id.
    pub fn sites(&self) -> impl Iterator<Item = &str> {
        (0..self.sites.len() as u32).map(|id| self.sites.get(id))
    }

    /// Every [`Self::source`], by id.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        (0..self.sources.len() as u32).map(|id| self.source_name(id))
    }

    fn source_name(&self, id: u32) -> &str {
        self.renamed.get(&id).map_or_else(|| self.sources.get(id), String::as_str)
    }

    #[inline]
    fn facts(&self, document: DocumentId) -> Facts {
        self.facts.get(document.0 as usize).copied().unwrap_or_default()
    }
}
