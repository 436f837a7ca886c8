//! Works out which source each given file holds: two files hold the same if they unpack to the same bytes.
//!
//! Unpacking every file twice would slow a build down, so the cheap tests come first. A file with the path and
//! the time of change of a place is not opened. One with the bytes of a place is not unpacked. Of the rest, only
//! those are unpacked whose head some other has too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::inspect::{Start, Survey, Surveyed, Unpack};
use super::remote::{Inspector, Order};
use crate::Result;
use crate::crawl::{Content, without_compression};
use crate::index::ledger::{Ledger, Place, Source, SourceId};

/// A file that was given, and the source that it holds.
pub(super) struct Given {
    pub path: PathBuf,
    pub place: Place,
    pub source: SourceId,
    /// Why it could not be read. Its source is then one of its own, with no content.
    pub unreadable: Option<String>,
}

/// The outcome of [`identify`].
#[derive(Default)]
pub(super) struct Identified {
    /// In the order of their paths.
    pub given: Vec<Given>,
    /// The sources that the ledger does not have.
    pub new: FxHashMap<SourceId, NewSource>,
}

#[derive(Default)]
pub(super) struct NewSource {
    pub head: Option<u64>,
    pub content: Option<Content>,
    /// The sources that it starts with, of those that are no longer at any of their places.
    pub continues: Vec<SourceId>,
}

/// A file whose bytes the ledger has not seen.
struct Unseen {
    path: String,
    /// Its [`Place::file_name`].
    name: String,
    /// Of its bytes on disk.
    hash: String,
    start: Start,
    content: Option<Content>,
    /// The hashes of some of its prefixes.
    prefixes: Vec<String>,
}

/// Finds the source of each of `files`. On the way, `ledger` learns heads and contents that it lacked.
pub(super) fn identify(files: &[PathBuf], ledger: &mut Ledger, inspector: Inspector) -> Result<Identified> {
    let (mut given, mut unseen) = survey(files, ledger, inspector)?;
    let paths: FxHashMap<&SourceId, &String> =
        given.iter().map(|file| (&file.source, &file.place.path)).collect();
    let find = |id: &SourceId, source: &Source| {
        let intact = || source.current_places().find(|place| place.is_intact()).map(|place| &place.path);
        paths.get(id).copied().or_else(intact).map(PathBuf::from)
    };
    learn_heads(ledger, &find);
    let gone = compare(&mut unseen, ledger, &find, inspector)?;

    // The first source with a content stands for all that have it.
    let (mut firsts, mut aliases, mut new) =
        (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    for (id, source) in &ledger.sources {
        if let Some(content) = &source.content {
            let first = firsts.entry(content.clone()).or_insert(id.clone());
            if first != id && ledger.sources[first].options == source.options {
                aliases.insert(id.clone(), first.clone());
            }
        }
    }
    for Unseen { hash, start, content, prefixes, .. } in unseen {
        let first = content.clone().map(|content| firsts.entry(content).or_insert(hash.clone()));
        if let Some(first) = first.filter(|first| **first != hash) {
            ledger
                .sources
                .entry(first.clone())
                .and_modify(|source| source.head = source.head.or(start.head()));
            aliases.insert(hash, first.clone());
        } else {
            let continues = prefixes.iter().filter_map(|hash| gone.get(hash)).cloned().collect();
            new.insert(hash, NewSource { head: start.head(), content, continues });
        }
    }
    for file in &mut given {
        if let Some(first) = aliases.get(&file.source) {
            file.source.clone_from(first);
        }
    }
    // A source that has turned up under another compression is not gone.
    let present: FxHashSet<&SourceId> = given.iter().map(|file| &file.source).collect();
    new.values_mut().for_each(|source| source.continues.retain(|id| !present.contains(id)));
    Ok(Identified { given, new })
}

/// Knows `files` by their bytes on disk. Of several unseen files with the same bytes, only the first is listed.
fn survey(files: &[PathBuf], ledger: &Ledger, inspector: Inspector) -> Result<(Vec<Given>, Vec<Unseen>)> {
    let (mut hashes, mut sources) = (FxHashMap::default(), FxHashMap::default());
    for (id, source) in &ledger.sources {
        sources.insert(id.clone(), id.clone());
        for place in source.places.iter().filter(|place| !place.former) {
            sources.insert(place.hash.clone(), id.clone());
            hashes.extend(
                place.changed.map(|changed| ((place.path.as_str(), Some(changed), place.bytes), &place.hash)),
            );
        }
    }
    let known = |place: &Place| {
        hashes.get(&(place.path.as_str(), place.changed, place.bytes)).map(|&hash| hash.clone())
    };
    let mut places: Vec<(&PathBuf, Place)> = files.iter().zip(Place::of_each(files)?).collect();
    places.sort_by_key(|&(path, _)| path);
    let changed = places.iter().filter(|(_, place)| known(place).is_none());
    let surveys = changed.map(|(_, place)| Survey(place.path.clone().into())).collect();
    let mut findings = inspector.inspect(surveys, Order::Survey)?.into_iter();

    let (mut given, mut unseen) = (Vec::new(), Vec::new());
    for (path, mut place) in places {
        let mut unreadable = None;
        match known(&place).ok_or_else(|| findings.next().expect("each survey has a finding")) {
            Ok(hash) => place.hash = hash,
            Err(Ok(Surveyed { on_disk, start })) => {
                (place.hash, place.bytes) = (on_disk.hash.clone(), on_disk.bytes);
                sources.entry(place.hash.clone()).or_insert_with(|| {
                    let content = (!start.is_compressed).then_some(on_disk);
                    unseen.push(Unseen {
                        path: place.path.clone(),
                        name: place.file_name(),
                        hash: place.hash.clone(),
                        start,
                        content,
                        prefixes: Vec::new(),
                    });
                    place.hash.clone()
                });
            }
            Err(Err(cause)) => {
                (place.hash, place.changed) = (format!("{:016x}", xxh3_64(place.path.as_bytes())), None);
                unreadable = Some(cause);
            }
        }
        let source = sources.get(&place.hash).unwrap_or(&place.hash).clone();
        given.push(Given { path: path.clone(), place, source, unreadable });
    }
    Ok((given, unseen))
}

/// Gives the path of a file that holds a source now.
type Find<'a> = &'a dyn Fn(&SourceId, &Source) -> Option<PathBuf>;

/// Reads the start of each source that a ledger of version 1 has, where the id is the hash of the file.
fn learn_heads(ledger: &mut Ledger, find: Find) {
    for (id, source) in ledger.sources.iter_mut().filter(|(_, source)| source.head.is_none()) {
        let start = find(id, source).and_then(|path| Start::of(&path).ok());
        let is_plain = match &start {
            Some(start) => !start.is_compressed,
            None => {
                source.reading.documents > 0
                    && without_compression(source.name.as_ref()) == Path::new(&source.name)
            }
        };
        source.head = start.as_ref().and_then(Start::head);
        if is_plain {
            source.content = Some(Content { bytes: source.bytes, hash: id.clone(), damaged: false });
        }
    }
}

/// What a file must have to be compared with a source. The name stands in for a head that is not known.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Clue {
    Head(u64),
    FileName(String),
}

impl Unseen {
    /// Those of the sources that it may be a copy of.
    fn own_clues(&self) -> impl Iterator<Item = Clue> {
        self.start.head().map(Clue::Head).into_iter().chain([Clue::FileName(self.name.clone())])
    }

    /// Those of the sources that it may start with.
    fn prefix_clues(&self) -> impl Iterator<Item = Clue> {
        self.start.heads.iter().copied().map(Clue::Head).chain([Clue::FileName(self.name.clone())])
    }
}

/// Unpacks each file and each source that may be the copy of another, and each file that may start with a source
/// that is gone from its places. Returns the gone sources that were looked for, by the hash of their content.
fn compare(
    unseen: &mut [Unseen],
    ledger: &mut Ledger,
    find: Find,
    inspector: Inspector,
) -> Result<BTreeMap<String, SourceId>> {
    let clue_of = |source: &Source| {
        source
            .head
            .map(Clue::Head)
            .or_else(|| Some(Clue::FileName(source.current_places().next()?.file_name())))
    };
    let known: FxHashSet<Clue> = ledger.sources.values().filter_map(clue_of).collect();
    let mut holders = FxHashMap::<Clue, usize>::default();
    let heads = unseen.iter().filter_map(|file| file.start.head()).map(Clue::Head);
    for clue in ledger.sources.values().filter_map(clue_of).chain(heads) {
        *holders.entry(clue).or_default() += 1;
    }
    let is_shared = |clue: Clue| {
        holders.get(&clue).is_some_and(|&count| count > usize::from(matches!(clue, Clue::Head(_))))
    };
    let sought: FxHashSet<Clue> =
        unseen.iter().flat_map(Unseen::prefix_clues).filter(|clue| known.contains(clue)).collect();

    let (mut gone, mut lengths) = (BTreeMap::new(), FxHashMap::<Clue, BTreeSet<u64>>::default());
    let (mut unpacks, mut learners) = (Vec::new(), Vec::new());
    for (id, source) in &mut ledger.sources {
        let Some(clue) = clue_of(source) else { continue };
        match &source.content {
            Some(content) if content.bytes > 0 && sought.contains(&clue) && find(id, source).is_none() => {
                lengths.entry(clue).or_default().insert(content.bytes);
                gone.insert(content.hash.clone(), id.clone());
            }
            None if source.head.is_some() && is_shared(clue) => {
                if let Some(path) = find(id, source) {
                    unpacks.push(Unpack { path, lengths: Vec::new() });
                    learners.push((&mut source.content, None));
                }
            }
            _ => {}
        }
    }
    for file in unseen {
        let wanted: BTreeSet<u64> =
            file.prefix_clues().filter_map(|clue| lengths.get(&clue)).flatten().copied().collect();
        if !wanted.is_empty() || file.content.is_none() && file.own_clues().any(is_shared) {
            unpacks.push(Unpack { path: file.path.clone().into(), lengths: wanted.into_iter().collect() });
            learners.push((&mut file.content, Some(&mut file.prefixes)));
        }
    }
    for ((content, prefixes), digests) in learners.into_iter().zip(inspector.inspect(unpacks, Order::Unpack)?)
    {
        *content = Some(digests.whole);
        if let Some(prefixes) = prefixes {
            *prefixes = digests.prefixes;
        }
    }
    Ok(gone)
}
