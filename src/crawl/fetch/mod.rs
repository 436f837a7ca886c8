//! Downloads a sample of a Common Crawl crawl's WET files. [`pinned`] downloads any other file.

mod client;
mod listing;
pub(super) mod pinned;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use flate2::bufread::MultiGzDecoder;

use crate::error::At;
use crate::progress::{Amount, Progress};
use crate::{Error, Result};
use client::{Client, Fault};

/// As many as Common Crawl's own downloader opens.
const MAX_CONNECTIONS: usize = 10;

const BLOCKED: &str = "which is how Common Crawl blocks an address that made too many requests. Wait some hours, then \
    run the same command with --connections 1";

/// A WET file has about 65 MB.
const MAX_FILE_BYTES: u64 = 8 << 30;

/// Sizes are not known in advance, so progress counts each file as so many steps.
const STEPS_A_FILE: u64 = 1000;

/// What to download, and how.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FetchOptions {
    /// A crawl's id, such as `CC-MAIN-2024-33`, or `latest`.
    pub crawl: String,
    /// How many files to sample.
    pub files: usize,
    /// Picks the sample. With one seed, a larger sample holds every smaller one.
    pub seed: u64,
    /// The files go into a folder in this one, named by the crawl's id.
    pub folder: PathBuf,
    /// How many files to download at once, from 1 to 10.
    pub connections: usize,
    /// How often to repeat a request while the server is busy.
    pub retries: u32,
    /// The URL that holds `crawl-data/`.
    pub data_url: String,
    /// The URL of the list of crawls, which only `latest` needs.
    pub crawls_url: String,
}

impl Default for FetchOptions {
    fn default() -> Self {
        Self {
            crawl: "latest".to_owned(),
            files: 1,
            seed: 0,
            folder: "corpus".into(),
            connections: 4,
            retries: 1000,
            data_url: "https://data.commoncrawl.org/".to_owned(),
            crawls_url: "https://index.commoncrawl.org/collinfo.json".to_owned(),
        }
    }
}

impl FetchOptions {
    fn check(&self) -> Result<()> {
        let complaint = if !listing::is_plain_name(&self.crawl) {
            format!("{:?} is not a crawl's id. Give one such as CC-MAIN-2024-33, or `latest`", self.crawl)
        } else if self.files == 0 {
            "--files is 0. Ask for at least one".to_owned()
        } else if !(1..=MAX_CONNECTIONS).contains(&self.connections) {
            format!("give from 1 to {MAX_CONNECTIONS} connections; Common Crawl may block more")
        } else {
            return check_url(&self.data_url).and(check_url(&self.crawls_url));
        };
        Err(Error::input(complaint))
    }
}

/// Refuses what is not the address of a web server.
pub(crate) fn check_url(url: &str) -> Result<()> {
    if url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        return Ok(());
    }
    Err(Error::input(format!("{url:?} is not a URL. Give one that starts with https:// or http://")))
}

/// The outcome of [`fetch`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fetched {
    /// The crawl's id, with `latest` resolved.
    pub crawl: String,
    /// The sampled files that are now on disk, in the sample's order.
    pub files: Vec<FetchedFile>,
    /// How many of the sample the server lacks or has only in a damaged copy. Each was warned of.
    pub failures: usize,
}

/// A whole file on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FetchedFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// Whether this run downloaded it.
    pub is_new: bool,
}

/// Downloads those files of the sample that are not on disk yet. A file gets its name only once its length and
/// its gzip checksums are right, so whatever stops a run, the same call resumes it.
pub fn fetch(options: &FetchOptions, progress: &dyn Progress) -> Result<Fetched> {
    options.check()?;
    let client = Client::new(options.retries, BLOCKED, progress);
    progress.stage("Listing the crawl", Amount::Unknown);
    let mut crawl = options.crawl.clone();
    if crawl.eq_ignore_ascii_case("latest") {
        crawl = listing::latest(&client, &options.crawls_url)?;
        progress.note(&format!("the latest crawl is {crawl}"));
    }
    let base = options.data_url.trim_end_matches('/');
    let paths = listing::paths(&client, &format!("{base}/crawl-data/{crawl}/wet.paths.gz"))?;
    let sample = listing::sample(&paths, options.files, options.seed)?;
    if sample.len() < options.files {
        progress.warn(&format!("{} files were asked for, but {crawl} has {}", options.files, sample.len()));
    }
    let folder = options.folder.join(&crawl);
    fs::create_dir_all(&folder).at(&folder)?;

    progress.stage("Downloading", Amount::Steps(sample.len() as u64 * STEPS_A_FILE));
    let next = AtomicUsize::new(0);
    let done = vec![OnceLock::new(); sample.len()];
    let connection = || {
        while let number = next.fetch_add(1, Relaxed)
            && let Some(listed) = sample.get(number)
        {
            match obtain(&client, &format!("{base}/{}", listed.path), folder.join(&listed.name), progress) {
                Ok(Ok(file)) => _ = done[number].set(file),
                Ok(Err(cause)) => progress.warn(&cause),
                Err(error) => return client.halt(error),
            }
        }
    };
    // These threads only wait for the network, so they are not rayon's.
    std::thread::scope(|scope| (0..options.connections).for_each(|_| drop(scope.spawn(connection))));
    client.finish()?;

    let files: Vec<_> = done.into_iter().filter_map(OnceLock::into_inner).collect();
    if files.is_empty() {
        return Err(Error::Failed(
            "no file could be downloaded. Try again later, or with another --random-seed".to_owned(),
        ));
    }
    Ok(Fetched { crawl, failures: sample.len() - files.len(), files })
}

/// The file at `path`, downloaded if need be. The inner error concerns only this file.
fn obtain(
    client: &Client,
    url: &str,
    path: PathBuf,
    progress: &dyn Progress,
) -> Result<Result<FetchedFile, String>> {
    let mut shown = 0;
    let mut show = |share: f64| {
        let steps = shown.max((share * STEPS_A_FILE as f64) as u64);
        progress.advance(steps - std::mem::replace(&mut shown, steps));
    };
    let is_new = !path.exists();
    if is_new {
        let mut partial = Partial::create(&path)?;
        if let Err(cause) = client.retry(url, || partial.download(client, url, &mut show))? {
            show(1.0);
            return Ok(Err(cause));
        }
        partial.rename(&path)?;
    }
    show(1.0);
    Ok(Ok(FetchedFile { bytes: fs::metadata(&path).at(&path)?.len(), path, is_new }))
}

/// A download in progress. Its name is fixed, so that a later run replaces what a killed one left.
struct Partial {
    file: File,
    path: PathBuf,
}

impl Partial {
    fn create(target: &Path) -> Result<Self> {
        let path = target.with_added_extension("suchas.part");
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(&path).at(&path)?;
        // If the target has appeared, the file that was opened may be the one that another run renamed.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || target.exists() {
            return Err(Error::Failed(format!(
                "another fetch is downloading {}. Wait for it to end",
                target.display()
            )));
        }
        Ok(Self { file, path })
    }

    fn download(&mut self, client: &Client, url: &str, mut show: impl FnMut(f64)) -> Result<(), Fault> {
        let Self { file, path } = self;
        file.set_len(0).and_then(|()| file.rewind()).at(&path)?;
        client.get(url, MAX_FILE_BYTES, |piece, share| {
            show(share);
            file.write_all(piece).at(&path)
        })?;
        file.rewind().at(&path)?;
        let (mut content, mut start) = (MultiGzDecoder::new(BufReader::new(file)), [0; 5]);
        let checked = content.read_exact(&mut start).and_then(|()| match &start {
            b"WARC/" => io::copy(&mut content, &mut io::sink()),
            _ => Err(io::Error::other("it is not a WET file")),
        });
        checked.map(drop).map_err(|error| {
            Fault::Content(format!("the server sent an error page or a damaged file ({error})"))
        })
    }

    fn rename(self, target: &Path) -> Result<()> {
        self.file.sync_all().and_then(|()| fs::rename(&self.path, target)).at(target)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        // After the rename there is nothing to remove, and a leftover is never read as data.
        _ = fs::remove_file(&self.path);
    }
}
