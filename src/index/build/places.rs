//! Keeps the ledger's sources in step with the paths that hold them, as files are changed, renamed and moved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::plan::Given;
use crate::crawl::{ReadOptions, Reader};
use crate::index::manifest::{Ledger, Place, Reading, Source};
use crate::{Error, Result};

/// What the shards must catch up with.
#[derive(Default)]
pub(super) struct Changes {
    /// The sources, by hash, whose documents must go.
    pub outdated: BTreeSet<String>,
    /// Those whose documents must take a new name, because their old one now stands for other content.
    pub renamed: BTreeSet<String>,
    /// The given files that took the place of other content.
    pub replaced: Vec<PathBuf>,
    /// Those that would have, and are worse.
    pub refused: Vec<PathBuf>,
}

impl Place {
    fn exists(&self) -> bool {
        Path::new(&self.path).symlink_metadata().is_ok()
    }

    /// The path without the ending that compressing the file adds.
    fn unpacked(&self) -> &str {
        [".gz", ".zst", ".zstd"]
            .iter()
            .find_map(|ending| self.path.strip_suffix(ending))
            .unwrap_or(&self.path)
    }
}

impl Ledger {
    /// Notes that the index is now in `folder`. Files that have gone from their paths, and stand where they
    /// did relative to the index, are taken to have moved with it.
    pub(super) fn move_to(&mut self, folder: &Path) {
        let earlier =
            PathBuf::from(std::mem::replace(&mut self.folder, folder.to_string_lossy().into_owned()));
        let places = self.sources.values_mut().flat_map(|source| &mut source.places);
        for place in places.filter(|place| earlier != folder && !place.exists()) {
            let mut bases = earlier.ancestors().zip(folder.ancestors());
            let moved =
                bases.find_map(|(from, to)| Some(to.join(Path::new(&place.path).strip_prefix(from).ok()?)));
            if let Some(moved) = moved.filter(|moved| moved.exists()) {
                place.path = moved.to_string_lossy().into_owned();
            }
        }
    }

    /// For each source with documents in the index: about how many, and the last of their records.
    pub(super) fn held(&self) -> BTreeMap<String, (u64, u64)> {
        let mut held = BTreeMap::<String, (u64, u64)>::new();
        for (hash, &(first, last)) in self.holdings.values().flatten() {
            let (records, highest) = held.entry(hash.clone()).or_default();
            (*records, *highest) = (*records + (last - first + 1), last.max(*highest));
        }
        held
    }

    /// Enters `given` files as the sources that they now hold. Those that are refused are taken out of it.
    pub(super) fn enter(&mut self, given: &mut Vec<Given>, options: &ReadOptions) -> Result<Changes> {
        let held = self.held();
        given.iter().try_for_each(|file| self.check_options(file, options, held.contains_key(&file.hash)))?;
        let (mut by_path, mut by_unpacked) = (BTreeMap::new(), BTreeMap::new());
        for (hash, source) in &self.sources {
            for place in &source.places {
                by_path.insert(place.path.clone(), (hash.clone(), place.clone()));
                by_unpacked.insert(place.unpacked().to_owned(), (hash.clone(), place.clone()));
            }
        }

        let (mut changes, mut vacated) = (Changes::default(), Vec::new());
        for file in std::mem::take(given) {
            let repacked = || by_unpacked.get(file.place.unpacked()).filter(|(_, place)| !place.exists());
            if let Some((hash, place)) = by_path.get(&file.place.path).or_else(repacked)
                && let Some(source) = self.sources.get_mut(hash)
            {
                if *hash != file.hash {
                    let committed = held.get(hash).map_or(0, |&(records, _)| records);
                    if is_worse(
                        &file.path,
                        source,
                        if source.reading.finished { source.reading.documents } else { committed },
                    ) {
                        changes.refused.push(file.path);
                        continue;
                    }
                    vacated.push((hash, place, file.path.clone()));
                }
                source.places.retain(|other| other.path != place.path);
            }
            let new = || Source {
                name: file.place.name.clone(),
                bytes: file.bytes,
                options: options.clone(),
                ..Source::default()
            };
            let places = &mut self.sources.entry(file.hash.clone()).or_insert_with(new).places;
            places.retain(|other| other.path != file.place.path);
            places.push(file.place.clone());
            given.push(file);
        }

        for (hash, place, path) in vacated {
            let Some(source) = self.sources.get_mut(hash) else { continue };
            match source.places.iter().find(|other| other.exists()) {
                None => {
                    changes.outdated.insert(hash.clone());
                    changes.replaced.extend(held.contains_key(hash).then_some(path));
                }
                Some(other) if source.name == place.name => {
                    source.name = other.name.clone();
                    changes.renamed.insert(hash.clone());
                }
                Some(_) => {}
            }
        }
        // A file that gave nothing is forgotten once it has been deleted.
        for (hash, source) in self.sources.iter_mut().filter(|(hash, _)| !held.contains_key(*hash)) {
            source.places.retain(Place::exists);
            match source.places.first() {
                Some(place) => source.name = place.name.clone(),
                None => drop(changes.outdated.insert(hash.clone())),
            }
        }
        Ok(changes)
    }

    /// Refuses to mix two ways of reading one file. One that gave no document is simply read again.
    fn check_options(&mut self, file: &Given, options: &ReadOptions, is_held: bool) -> Result<()> {
        if self.sources.get(&file.hash).is_none_or(|source| source.options == *options) {
            return Ok(());
        } else if is_held {
            return Err(Error::input(format!(
                "{} is in this index with other --lang, --lines, --text-field or --url-field options. Give the same again \
                 (`suchas info --format json` shows them), or take it out first with --forget",
                file.path.display(),
            )));
        }
        self.sources.remove(&file.hash);
        Ok(())
    }
}

/// Whether the file at `path`, read as `earlier` was, has fewer than its `documents` and is damaged or has none.
fn is_worse(path: &Path, earlier: &Source, documents: u64) -> bool {
    let mut reading = Reading::default();
    if documents > 0 {
        Reader::open(path, &earlier.options).into_iter().flatten().for_each(|entry| reading.note(&entry));
    }
    reading.documents < documents && (reading.lost > 0 || reading.documents == 0)
}
