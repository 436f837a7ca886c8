//! Keeps the ledger's sources in step with the files, as those are copied, moved, changed and forgotten.
//!
//! A source stays while a file holds it, and also after the last one is deleted. It goes when it is forgotten, or
//! when it has a *successor*: a file that stands where it stood or starts with all its bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::identify::{Given, Identified, NewSource};
use super::place::Position;
use crate::crawl::{ReadOptions, Reader, is_named_text};
use crate::index::ledger::{Ledger, Named, Place, Reading, Source, SourceId, plain, whole_path};
use crate::{Error, Result};

/// See [`crate::index::manifest::Manifest::held`].
type Held = BTreeMap<SourceId, (u64, u64)>;

/// Every place with its source, by path.
type Places = FxHashMap<String, (SourceId, Place)>;

/// What [`Ledger::enter`] made of the given files.
#[derive(Default)]
pub(super) struct Changes {
    /// The files that were entered.
    pub entered: Vec<Given>,
    /// The sources whose documents must go.
    pub outdated: BTreeSet<SourceId>,
    /// The files that succeeded a source with documents.
    pub replaced: Vec<PathBuf>,
    /// Those that would have, and are worse.
    pub refused: Vec<PathBuf>,
}

impl Ledger {
    /// Notes that the index is now in `folder`. A file that stands where a place did relative to the index is taken
    /// to have come with it, if the place's own file is gone or the new one starts with all its bytes.
    pub(super) fn move_to(&mut self, folder: &Path) {
        let earlier =
            PathBuf::from(std::mem::replace(&mut self.folder, folder.to_string_lossy().into_owned()));
        let places = self.sources.values_mut().flat_map(|source| &mut source.places);
        for place in places.filter(|place| earlier != folder && !place.former) {
            let mut bases = earlier.ancestors().zip(folder.ancestors());
            let moved =
                bases.find_map(|(from, to)| Some(to.join(Path::new(&place.path).strip_prefix(from).ok()?)));
            if let Some(moved) = moved.filter(|moved| moved != Path::new(&place.path) && moved.exists())
                && (!place.exists() || place.is_start_of(&moved))
            {
                place.path = moved.to_string_lossy().into_owned();
            }
        }
    }

    /// Enters the given files as places of the sources that they now hold.
    pub(super) fn enter(&mut self, files: Identified, held: &Held, options: &ReadOptions) -> Result<Changes> {
        let Identified { given, new } = files;
        given.iter().try_for_each(|file| self.check_options(file, options, held))?;
        let mut places = self.take_places();
        let predecessors = predecessors(&given, &places);
        let (mut changes, mut successions) = (Changes::default(), Vec::new());
        for (mut file, predecessor) in given.into_iter().zip(predecessors) {
            if let Some((id, path)) = predecessor {
                if id != file.source && is_worse(&file.path, &self.sources[&id], held.get(&id)) {
                    changes.refused.push(file.path);
                    continue;
                } else if id != file.source {
                    successions.push((id, changes.entered.len()));
                } else if path == file.place.path {
                    file.place.name.clone_from(&places[&path].1.name);
                }
                places.entry(path).and_modify(|(_, place)| place.former = true);
            }
            places.insert(file.place.path.clone(), (file.source.clone(), file.place.clone()));
            changes.entered.push(file);
        }
        self.add_sources(&changes.entered, &new, options);
        self.put_places(places);

        successions.retain(|(id, _)| !self.sources[id].current_places().any(Place::exists));
        for (number, file) in changes.entered.iter().enumerate() {
            let continued =
                new.get(&file.source).into_iter().flat_map(|NewSource { continues, .. }| continues);
            successions.extend(continued.map(|id| (id.clone(), number)));
        }
        self.note_departures(held, &new);
        for (id, number) in successions {
            let successor = &changes.entered[number];
            if changes.outdated.insert(id.clone()) {
                changes.replaced.extend(held.contains_key(&id).then(|| successor.path.clone()));
                self.bequeath_places(&id, &successor.source);
            }
        }
        changes.outdated.extend(self.placeless());
        Ok(changes)
    }

    /// Takes out the places that `typed` names. Returns the sources that have no place left, and the names under
    /// which the others stay.
    pub(super) fn forget(&mut self, typed: &[String]) -> Result<(BTreeSet<SourceId>, BTreeSet<String>)> {
        let (mut ids, mut paths) = (BTreeSet::new(), BTreeSet::new());
        for typed in typed {
            let Named { places, completions } = self.named(typed)?;
            if let [one, other, ..] = Vec::from_iter(completions)[..] {
                return Err(Error::input(format!(
                    "{typed:?} may be {} or {}. Give more of its path",
                    one.display(),
                    other.display()
                )));
            }
            ids.extend(places.iter().map(|&(id, _)| id.clone()));
            paths.extend(places.iter().map(|(_, place)| place.path.clone()));
        }
        for source in self.sources.values_mut() {
            source.places.retain(|place| place.former || !paths.contains(&place.path));
        }
        let kept = ids.iter().filter_map(|id| Some(self.sources[id].current_places().next()?.name.clone()));
        Ok((self.placeless().collect(), kept.collect()))
    }

    /// Forgets files that gave nothing and are now known as `strays`.
    pub(super) fn forget_strays(&mut self, strays: &[PathBuf], held: &Held) {
        let paths: BTreeSet<PathBuf> = strays.iter().filter_map(|stray| whole_path(stray).ok()).collect();
        self.sources.retain(|id, source| {
            source.places.retain(|place| held.contains_key(id) || !paths.contains(Path::new(&place.path)));
            held.contains_key(id) || !source.places.is_empty()
        });
    }

    /// Gives each place a name of its own, and each source that of a place. Returns the earlier names of the
    /// sources that have a new one.
    pub(super) fn settle_names(&mut self) -> BTreeMap<SourceId, String> {
        let mut places = Vec::new();
        for Source { name, places: own, .. } in self.sources.values_mut() {
            places.extend(
                own.iter_mut().filter(|place| !place.former).map(|place| (place.name != *name, place)),
            );
        }
        // The names that shards have are taken first.
        places.sort_by(|one, other| (one.0, &one.1.path).cmp(&(other.0, &other.1.path)));
        let mut taken = FxHashSet::default();
        places.retain(|(_, place)| !taken.insert(plain(&place.name).to_owned()));
        for (_, place) in places {
            let path = Path::new(&place.path);
            let ends = path.ancestors().skip(2).filter_map(|folder| path.strip_prefix(folder).ok());
            let free = ends.chain([path]).find(|end| taken.insert(end.to_path_buf()));
            place.name = free.unwrap_or(path).to_string_lossy().into_owned();
        }

        let mut earlier = BTreeMap::new();
        for (id, source) in &mut self.sources {
            let place = source.current_places().min_by_key(|place| place.name != source.name);
            if let Some((name, bytes)) = place.map(|place| (place.name.clone(), place.bytes)) {
                source.bytes = bytes;
                if name != source.name {
                    earlier.insert(id.clone(), std::mem::replace(&mut source.name, name));
                }
            }
        }
        earlier
    }

    /// Refuses to mix two ways of reading one file. One that gave no document is read again if that may help.
    fn check_options(&mut self, file: &Given, options: &ReadOptions, held: &Held) -> Result<()> {
        let Some(source) = self.sources.get_mut(&file.source) else { return Ok(()) };
        // A folder can hold text that needs `lines` beside other formats, which it does not affect.
        let lines = if is_named_text(&file.path) { options.lines } else { source.options.lines };
        let options = &ReadOptions { lines, ..options.clone() };
        if !held.contains_key(&file.source) {
            if source.options != *options || source.reading.lost > 0 {
                (source.options, source.reading) = (options.clone(), Reading::default());
            }
        } else if source.options != *options {
            return Err(Error::input(format!(
                "{} is in this index with other --lang, --lines, --text-field or --url-field options. Give the same again \
                 (`suchas info --format json` shows them), or take it out first with --forget",
                file.path.display(),
            )));
        }
        Ok(())
    }

    /// Adds the sources of `entered` that the ledger lacks, without their places.
    fn add_sources(
        &mut self,
        entered: &[Given],
        new: &FxHashMap<SourceId, NewSource>,
        options: &ReadOptions,
    ) {
        let ids = entered.iter().map(|file| &file.source).filter(|&id| !self.sources.contains_key(id));
        // A map is built much faster from sorted keys than by inserting hashes one at a time.
        let added = BTreeSet::from_iter(ids).into_iter().map(|id| {
            let (head, content) = new.get(id).map_or((None, None), |new| (new.head, new.content.clone()));
            (id.clone(), Source { options: options.clone(), head, content, ..Source::default() })
        });
        self.sources.append(&mut added.collect());
    }

    fn take_places(&mut self) -> Places {
        let mut places: Vec<(SourceId, Place)> = Vec::new();
        for (id, source) in &mut self.sources {
            places.extend(source.places.drain(..).map(|place| (id.clone(), place)));
        }
        // Where a former place has the path of a current one, the current one stays.
        places.sort_by_key(|(_, place)| !place.former);
        places.into_iter().map(|(id, place)| (place.path.clone(), (id, place))).collect()
    }

    fn put_places(&mut self, places: Places) {
        let mut by_source = FxHashMap::<SourceId, Vec<Place>>::default();
        for (id, place) in places.into_values() {
            by_source.entry(id).or_insert_with(|| Vec::with_capacity(1)).push(place);
        }
        for (id, source) in &mut self.sources {
            source.places = by_source.remove(id).unwrap_or_default();
            source.places.sort_by(|one, other| one.path.cmp(&other.path));
        }
    }

    /// Marks a place whose file is gone as former, if its source is at another or gave nothing.
    fn note_departures(&mut self, held: &Held, new: &FxHashMap<SourceId, NewSource>) {
        for (id, source) in self.sources.iter_mut().filter(|(id, _)| !new.contains_key(*id)) {
            let is_elsewhere =
                || source.current_places().nth(1).is_some() && source.current_places().any(Place::exists);
            if !held.contains_key(id) || is_elsewhere() {
                source.places.iter_mut().for_each(|place| place.former = place.former || !place.exists());
            }
        }
    }

    fn bequeath_places(&mut self, from: &SourceId, to: &SourceId) {
        let places = self.sources.get_mut(from).map(|source| std::mem::take(&mut source.places));
        let former = places.into_iter().flatten().map(|place| Place { former: true, ..place });
        self.sources.entry(to.clone()).and_modify(|source| source.places.extend(former));
    }

    fn placeless(&self) -> impl Iterator<Item = SourceId> {
        self.sources
            .iter()
            .filter(|(_, source)| source.current_places().next().is_none())
            .map(|(id, _)| id.clone())
    }
}

/// For each of `given`, the source and the path of the place where it stands: the one with its path, or else one
/// at its [`Position`] whose file is gone.
fn predecessors(given: &[Given], places: &Places) -> Vec<Option<(SourceId, String)>> {
    let mut by_position = FxHashMap::<Position, Vec<_>>::default();
    for entry @ (_, place) in places.values().filter(|(_, place)| !place.former) {
        place.positions().for_each(|position| by_position.entry(position).or_default().push(entry));
    }
    let predecessor = |Given { place, .. }: &Given| {
        let vacated = || {
            let mut there = place.positions().filter_map(|position| by_position.get(&position));
            there.find_map(|there| {
                there
                    .iter()
                    .copied()
                    .filter(|(_, place)| !place.exists())
                    .min_by_key(|(_, place)| &place.path)
            })
        };
        let (id, place) = places.get(&place.path).filter(|(_, place)| !place.former).or_else(vacated)?;
        Some((id.clone(), place.path.clone()))
    };
    given.iter().map(predecessor).collect()
}

/// Whether the file at `path`, read as `earlier` was, has fewer documents and is damaged or has none.
fn is_worse(path: &Path, earlier: &Source, held: Option<&(u64, u64)>) -> bool {
    let committed = held.map_or(0, |&(records, _)| records);
    let documents = if earlier.reading.finished { earlier.reading.documents } else { committed };
    let mut reading = Reading::default();
    if documents > 0 {
        Reader::open(path, &earlier.options).into_iter().flatten().for_each(|entry| reading.note(&entry));
    }
    reading.documents < documents && (reading.lost > 0 || reading.documents == 0)
}
