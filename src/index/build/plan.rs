//! Works out what is new among the files that a build is given, and what should be merged afterwards.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::feed::Pending;
use crate::error::At;
use crate::index::manifest::{Ledger, Place, ShardEntry};
use crate::progress::{Amount, Progress};
use crate::{Error, Result};

/// A file that was given, known by its content.
pub(super) struct Given {
    pub path: PathBuf,
    pub place: Place,
    pub bytes: u64,
    pub hash: String,
    /// Why it could not be read. Its hash is then that of its path.
    pub unreadable: Option<String>,
}

/// The hash of each file's content, or why it could not be read.
pub(super) type Hashes = BTreeMap<PathBuf, Result<String, String>>;

/// Has `hash` hash `files`, but for those that `ledger` knows and that have not changed since.
pub(super) fn identify(
    files: &[PathBuf],
    ledger: &Ledger,
    hash: impl FnOnce(&[PathBuf]) -> Result<Hashes>,
    progress: &dyn Progress,
) -> Result<Vec<Given>> {
    let mut known = BTreeMap::new();
    for (hash, source) in &ledger.sources {
        let places = source.places.iter().filter(|place| place.changed != NEVER);
        known.extend(places.map(|place| ((place.path.clone(), place.changed, source.bytes), hash)));
    }
    let known = |(place, bytes): &(Place, u64)| known.get(&(place.path.clone(), place.changed, *bytes));
    let places: Vec<(Place, u64)> = files.iter().map(|path| place_of(path)).collect::<Result<_>>()?;
    let unknown: Vec<PathBuf> = places
        .iter()
        .filter(|file| known(file).is_none())
        .map(|(place, _)| place.path.clone().into())
        .collect();
    progress.stage("Checking files", Amount::Steps(unknown.len() as u64));
    let hashes = hash(&unknown)?;
    let given = |(path, file): (&PathBuf, (Place, u64))| {
        let hash =
            known(&file).map_or_else(|| hashes[Path::new(&file.0.path)].clone(), |&hash| Ok(hash.clone()));
        let (path, (place, bytes)) = (path.clone(), file);
        match hash {
            Ok(hash) => Given { path, place, bytes, hash, unreadable: None },
            Err(cause) => {
                let hash = format!("{:016x}", xxh3_64(place.path.as_bytes()));
                Given { path, place: Place { changed: NEVER, ..place }, bytes, hash, unreadable: Some(cause) }
            }
        }
    };
    Ok(files.iter().zip(places).map(given).collect())
}

/// Hashes files on this machine.
pub(super) fn hash_files(paths: &[PathBuf], progress: &dyn Progress) -> Result<Hashes> {
    let hash = |path: &PathBuf| {
        progress.checkpoint()?;
        let hash = File::open(path).and_then(|file| content_hash(BufReader::with_capacity(1 << 18, file)));
        progress.advance(1);
        Ok((path.clone(), hash.map_err(|error| format!("the file cannot be read: {error}"))))
    };
    paths.par_iter().map(hash).collect()
}

/// The time of change of a file that has not been read.
const NEVER: (u64, u32) = (0, 0);

/// With the file's size. A link is a place of its own, which stays the same if it is pointed elsewhere.
fn place_of(path: &Path) -> Result<(Place, u64)> {
    let whole = std::path::absolute(path).at(path)?;
    let folder = fs::canonicalize(whole.parent().unwrap_or(&whole)).at(path)?;
    let Ok(whole) = folder.join(whole.file_name().unwrap_or_default()).into_os_string().into_string() else {
        return Err(Error::input(format!(
            "the path {} is not UTF-8. Rename the file or its folder",
            path.display()
        )));
    };
    let (changed, bytes) =
        fs::metadata(path).map_or((NEVER, 0), |metadata| (time_of_change(&metadata), metadata.len()));
    Ok((Place { name: path.to_string_lossy().into_owned(), path: whole, changed }, bytes))
}

/// Unlike the time of modification, this one cannot be set back by a copy.
#[cfg(unix)]
fn time_of_change(metadata: &Metadata) -> (u64, u32) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32)
}

#[cfg(not(unix))]
fn time_of_change(metadata: &Metadata) -> (u64, u32) {
    let age = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    age.map_or(NEVER, |age| (age.as_secs(), age.subsec_nanos()))
}

pub(super) fn content_hash(mut content: impl io::Read) -> io::Result<String> {
    struct Hasher(Xxh3);
    impl io::Write for Hasher {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut hasher = Hasher(Xxh3::new());
    io::copy(&mut content, &mut hasher)?;
    Ok(format!("{:032x}", hasher.0.digest128()))
}

/// Deals `files` out into at most `most` runs of about the same size, each likely to fill a shard of
/// `shard_words` words. Every shard costs each later count a search, so small input is not split for speed.
pub(super) fn share_out(files: Vec<Pending>, most: usize, shard_words: u64) -> Vec<Vec<Pending>> {
    /// Of compressed text. Where a word takes more, a run's shard is smaller than it could be.
    const BYTES_PER_WORD: u64 = 2;
    let total: u64 = files.iter().map(|file| file.bytes).sum();
    let runs = (total / (shard_words * BYTES_PER_WORD)).clamp(1, most.max(1) as u64);
    let mut shares = vec![Vec::new(); runs as usize];
    let mut before = 0;
    for file in files {
        let middle = before + file.bytes / 2;
        before += file.bytes;
        shares[(u128::from(middle) * u128::from(runs) / u128::from(total + 1)) as usize].push(file);
    }
    shares.retain(|share| !share.is_empty());
    shares
}

/// The smallest shards, if they should become one. A shard joins those below it only if they are half its
/// size together, so a document is rewritten a logarithmic number of times however often files are added.
pub(super) fn to_merge(shards: &[ShardEntry], shard_words: u64) -> Vec<String> {
    /// A shard this small is rewritten in a moment.
    const TINY: u64 = 1 << 20;
    let mut small: Vec<&ShardEntry> = shards.iter().filter(|shard| !shard.full).collect();
    small.sort_by_key(|shard| shard.words);
    let (mut words, mut count) = (0, 0);
    for (index, shard) in small.iter().enumerate() {
        if words + shard.words > shard_words {
            break;
        } else if index > 0 && shard.words <= TINY.max(2 * words) {
            count = index + 1;
        }
        words += shard.words;
    }
    small[..count].iter().map(|shard| shard.file.clone()).collect()
}
