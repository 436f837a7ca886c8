//! Works out what is new among the files that a build is given, and what should be merged afterwards.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::feed::Pending;
use crate::Result;
use crate::error::At;
use crate::index::manifest::{Ledger, Place, ShardEntry};
use crate::progress::{Amount, Progress};

/// A file that was given, known by its content.
pub(super) struct Given {
    pub path: PathBuf,
    pub place: Place,
    pub bytes: u64,
    pub hash: String,
}

/// The content hashes of files, by their paths.
pub(super) type Hashes = BTreeMap<PathBuf, String>;

/// Identifies `files`. `hash` is given those that `ledger` does not know, or that have changed since.
pub(super) fn identify(
    files: &[PathBuf],
    ledger: &Ledger,
    hash: impl FnOnce(&[PathBuf]) -> Result<Hashes>,
    progress: &dyn Progress,
) -> Result<Vec<Given>> {
    let mut known = BTreeMap::new();
    for (hash, source) in &ledger.sources {
        known.extend(source.places.iter().map(|place| ((&place.path, place.changed, source.bytes), hash)));
    }
    let look_up = |path: &PathBuf| {
        progress.checkpoint()?;
        let (place, bytes) = place_of(path).at(path)?;
        let hash = known.get(&(&place.path, place.changed, bytes)).map(|&hash| hash.clone());
        Ok(Given { path: path.clone(), place, bytes, hash: hash.unwrap_or_default() })
    };
    let mut given: Vec<Given> = files.par_iter().map(look_up).collect::<Result<_>>()?;
    let unknown: Vec<&mut Given> = given.iter_mut().filter(|file| file.hash.is_empty()).collect();
    let paths: Vec<PathBuf> = unknown.iter().map(|file| PathBuf::from(&file.place.path)).collect();
    progress.stage("Checking files", Amount::Steps(paths.len() as u64));
    let hashes = hash(&paths)?;
    unknown.into_iter().zip(&paths).for_each(|(file, path)| file.hash = hashes[path].clone());
    Ok(given)
}

/// Hashes files on this machine.
pub(super) fn hash_files(paths: &[PathBuf], progress: &dyn Progress) -> Result<Hashes> {
    let hash = |path: &PathBuf| {
        progress.checkpoint()?;
        let hash = File::open(path).and_then(|file| content_hash(BufReader::with_capacity(1 << 18, file)));
        progress.advance(1);
        Ok((path.clone(), hash.at(path)?))
    };
    paths.par_iter().map(hash).collect()
}

fn place_of(path: &Path) -> io::Result<(Place, u64)> {
    let metadata = fs::metadata(path)?;
    // Unlike the time of modification, this one cannot be set back by a copy.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        UNIX_EPOCH + std::time::Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32)
    };
    #[cfg(not(unix))]
    let changed = metadata.modified()?;
    let changed = changed.duration_since(UNIX_EPOCH).unwrap_or_default();
    let path = fs::canonicalize(path)?.to_string_lossy().into_owned();
    Ok((Place { path, changed: (changed.as_secs(), changed.subsec_nanos()) }, metadata.len()))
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
