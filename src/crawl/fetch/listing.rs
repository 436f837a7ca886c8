//! Which crawl, and which of its files.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::client::{Client, Fault};
use crate::crawl::lines::lines;
use crate::{Error, Result};

/// A listing of 100,000 files has about 11 MB.
const MAX_LISTING_BYTES: u64 = 256 << 20;

/// A file of a crawl.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Listed {
    /// Its path on the server.
    pub path: String,
    /// Its name in the crawl's folder.
    pub name: String,
}

/// Whether `name` means the same in a URL and in any file system, and cannot lead out of its folder.
pub(super) fn is_plain_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        && !(name.is_empty() || name.starts_with('.') || name.contains(".."))
}

fn download(client: &Client, url: &str) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    let receive = |piece: &[u8], _| {
        bytes.extend_from_slice(piece);
        Ok(())
    };
    client.get(url, MAX_LISTING_BYTES, receive).map(|()| bytes)
}

/// The id of the newest crawl in the list at `url`.
pub(super) fn latest(client: &Client, url: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Crawl {
        id: String,
    }
    let newest = client.retry(url, || {
        let crawls: Vec<Crawl> = serde_json::from_slice(&download(client, url)?).unwrap_or_default();
        // Ids hold the year and the week, so they sort by age.
        let newest = crawls.into_iter().map(|crawl| crawl.id).filter(|id| is_plain_name(id)).max();
        newest.ok_or_else(|| Fault::Content("it is not a list of crawls".to_owned()))
    })?;
    newest.map_err(|cause| Error::Failed(format!("{cause}. Name a crawl by its id, such as CC-MAIN-2024-33")))
}

/// The text of the listing at `url`.
pub(super) fn paths(client: &Client, url: &str) -> Result<String> {
    let listing = client.retry(url, || {
        let mut text = String::new();
        match MultiGzDecoder::new(&download(client, url)?[..])
            .take(MAX_LISTING_BYTES)
            .read_to_string(&mut text)
        {
            Ok(length) if (length as u64) < MAX_LISTING_BYTES && !text.trim().is_empty() => Ok(text),
            _ => Err(Fault::Content("it is not a gzipped list of files".to_owned())),
        }
    })?;
    listing.map_err(|cause| {
        Error::input(format!(
            "{cause}. Check the crawl's id, such as CC-MAIN-2024-33 (letter case matters), or give `latest`"
        ))
    })
}

/// Up to `count` files from all over `listing`. With one seed, a larger sample holds every smaller one.
pub(super) fn sample(listing: &str, count: usize, seed: u64) -> Result<Vec<Listed>> {
    let mut paths: Vec<_> = lines(listing).map(|(_, path)| path).collect();
    if let Some(path) = paths.iter().find(|path| !path.split('/').all(is_plain_name)) {
        return Err(Error::Failed(format!(
            "the crawl's listing holds {path:?}, which is not a plain relative path. Check --data-url"
        )));
    }
    paths.sort_by_cached_key(|&path| (xxh3_64_with_seed(path.as_bytes(), seed), path));
    paths.dedup();
    let mut namesakes = FxHashMap::<_, usize>::default();
    for path in &paths {
        *namesakes.entry(file_name(path)).or_default() += 1;
    }
    let listed = |path: &str| {
        let name =
            if namesakes[file_name(path)] == 1 { file_name(path).to_owned() } else { path.replace('/', "+") };
        Listed { path: path.to_owned(), name }
    };
    Ok(paths.iter().take(count).map(|path| listed(path)).collect())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_follows_its_seed_and_grows_by_adding() {
        let listing: String = (0..1000).map(|file| format!("segment-{}/{file}.gz\n", file / 100)).collect();
        let twenty = sample(&listing, 20, 1).unwrap();
        assert_eq!(twenty[..8], sample(&listing, 8, 1).unwrap());
        assert_ne!(twenty, sample(&listing, 20, 2).unwrap());
        let segments: rustc_hash::FxHashSet<_> =
            twenty.iter().map(|file| file.path.split('/').next()).collect();
        assert!(segments.len() > 5);
    }

    #[test]
    fn files_of_one_name_stay_apart() {
        let mut names: Vec<_> = sample("a/x.gz\nb/x.gz\nb/y.gz\nb/y.gz", 9, 0)
            .unwrap()
            .into_iter()
            .map(|file| file.name)
            .collect();
        names.sort();
        assert_eq!(names, ["a+x.gz", "b+x.gz", "y.gz"]);
    }

    #[test]
    fn a_path_that_could_leave_the_folder_is_refused() {
        for path in ["/a.gz", "a/../b.gz", "a\\b.gz", "C:a.gz", "a/"] {
            assert!(sample(&format!("good.gz\n{path}"), 1, 0).is_err(), "{path}");
        }
    }
}
