//! The ledger and `dedup` against simple models, and builds that are interrupted or shared out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::sample::Index as Pick;
use tempfile::TempDir;

use super::{BuildOptions, Builders, Writer, carry_out};
use crate::index::Index;
use crate::index::manifest::{FILE_NAME, ManifestFile};
use crate::progress::{Progress, Silent};
use crate::{Error, Result};

/// A URL and a text.
type Page = (String, String);

fn page(number: usize) -> Page {
    (format!("https://a.example/{number:03}"), format!("Page {number}"))
}

/// Files of pages on disk, and an index beside them.
struct Crawl {
    folder: TempDir,
    /// By their names in the folder.
    files: BTreeMap<String, Vec<Page>>,
    options: BuildOptions,
}

impl Crawl {
    fn new(options: BuildOptions) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), files: BTreeMap::new(), options }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file with the compression that its name calls for.
    fn write(&mut self, name: &str, pages: Vec<Page>) {
        let line = |(url, text): &Page| format!("{}\n", serde_json::json!({"url": url, "text": text}));
        let (path, lines) = (self.path(name), pages.iter().map(line).collect::<String>());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = fs::File::create(&path).unwrap();
        match name.rsplit('.').next() {
            Some("gz") => GzEncoder::new(file, flate2::Compression::fast()).write_all(lines.as_bytes()),
            Some("zst") => zstd::stream::copy_encode(lines.as_bytes(), file, 1),
            _ => file.write_all(lines.as_bytes()),
        }
        .unwrap();
        self.files.insert(name.to_owned(), pages);
    }

    fn remove(&mut self, name: &str) -> Vec<Page> {
        fs::remove_file(self.path(name)).unwrap();
        self.files.remove(name).unwrap()
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.files.keys().map(|name| self.path(name)).collect()
    }

    fn writer(&self) -> Writer {
        Writer::open(self.path("index"), self.options.clone()).unwrap()
    }

    fn index(&self, paths: &[PathBuf]) {
        let mut writer = self.writer();
        writer.add_files(paths, &Silent).and_then(|()| writer.finish(&Silent)).unwrap();
    }

    fn forget(&self, name: &str) {
        let mut writer = self.writer();
        writer.forget(&[self.path(name).display().to_string()], &Silent).unwrap();
        writer.finish(&Silent).unwrap();
    }

    /// Indexes all the files, but stops once `shards` are committed.
    fn interrupt(&self, shards: usize) {
        let stop = StopAt { folder: self.path("index"), shards };
        assert!(matches!(self.writer().add_files(&self.paths(), &stop), Err(Error::Interrupted)));
    }

    /// The indexed pages, sorted. Each must be the record that the index says it is, of a file that exists.
    fn pages(&self) -> Vec<Page> {
        let (mut pages, index) = (Vec::new(), Index::open(self.path("index")));
        for shard in index.iter().flat_map(Index::shards) {
            let documents = &shard.documents;
            for (number, stored) in documents.ids().zip(shard.stored(|_| true).unwrap()) {
                let page = (documents.url(number).to_owned(), stored.document.text);
                let name = Path::new(documents.source(number)).strip_prefix(self.folder.path()).unwrap();
                assert_eq!(self.files[name.to_str().unwrap()][documents.record(number) as usize - 1], page);
                pages.push(page);
            }
        }
        let counted = index.iter().flat_map(Index::tables).map(|table| table.find("page").count().documents);
        assert_eq!(counted.sum::<u64>(), pages.len() as u64);
        pages.sort();
        pages
    }

    /// The model of the ledger: the pages of each distinct content on disk, once.
    fn pages_of_distinct_files(&self) -> Vec<Page> {
        let mut pages: Vec<Page> =
            BTreeSet::from_iter(self.files.values()).into_iter().flatten().cloned().collect();
        pages.sort();
        pages
    }

    /// The model of `dedup`: for each text, the page with the first URL.
    fn pages_of_distinct_texts(&self) -> Vec<Page> {
        let (mut pages, mut texts) = (self.pages_of_distinct_files(), BTreeSet::new());
        pages.retain(|(_, text)| texts.insert(text.clone()));
        pages
    }
}

struct StopAt {
    folder: PathBuf,
    shards: usize,
}

impl Progress for StopAt {
    fn interrupted(&self) -> bool {
        ManifestFile::open(&self.folder).unwrap().is_some_and(|file| file.summary.shards.len() >= self.shards)
    }
}

/// Three machines, which finish their orders last first.
struct Backwards;

impl Builders for Backwards {
    fn machines(&self) -> Result<usize> {
        Ok(3)
    }

    fn run(&self, orders: Vec<Vec<u8>>, take: &mut dyn FnMut(Vec<Vec<u8>>) -> Result<()>) -> Result<()> {
        orders.iter().rev().try_for_each(|order| take(vec![carry_out(order, &Silent)?]))
    }
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Add,
    Copy,
    /// In place, or the reverse.
    Compress,
    Move,
    Append,
    /// And delete.
    Forget,
    IndexOne,
    IndexAll,
}

fn actions() -> impl Strategy<Value = Vec<(Action, Pick, Pick)>> {
    use Action::*;
    let action = prop::sample::select(vec![
        Add, Copy, Copy, Compress, Move, Move, Append, Append, Forget, IndexOne, IndexAll,
    ]);
    prop::collection::vec((action, any::<Pick>(), any::<Pick>()), 4..16)
}

const ENDINGS: [&str; 3] = [".jsonl", ".jsonl.gz", ".jsonl.zst"];

/// Carries `actions` out, with `new_page` for each page that is added, and calls `check` whenever the index has
/// seen all the files.
fn play(
    crawl: &mut Crawl,
    actions: &[(Action, Pick, Pick)],
    mut new_page: impl FnMut() -> Page,
    check: impl Fn(&Crawl),
) {
    let names = ["d/a", "d/b", "e/a", "e/b", "e/d/a", "e/d/b"]
        .map(|stem| ENDINGS.map(|ending| format!("{stem}{ending}")));
    let start = [(Action::Add, actions[0].2, actions[0].1), (Action::IndexAll, actions[0].1, actions[0].2)];
    for (action, from, to) in [&start, actions, &start[1..]].concat() {
        let free: Vec<&String> =
            names.iter().flatten().filter(|name| !crawl.files.contains_key(*name)).collect();
        let (used, free) = (Vec::from_iter(crawl.files.clone()), to.get(&free).as_str());
        let Some((name, pages)) = (!used.is_empty()).then(|| from.get(&used).clone()) else {
            crawl.write(free, vec![new_page(), new_page()]);
            continue;
        };
        match action {
            Action::Add => crawl.write(free, vec![new_page(), new_page()]),
            Action::Copy => crawl.write(free, pages),
            Action::Append => crawl.write(&name, [pages, vec![new_page()]].concat()),
            Action::Move | Action::Compress => {
                let packed = format!("{}{}", name.split('.').next().unwrap(), to.get(&ENDINGS));
                let target = if matches!(action, Action::Move) { free } else { &packed };
                if !crawl.files.contains_key(target) {
                    crawl.remove(&name);
                    crawl.write(target, pages);
                }
            }
            Action::IndexOne => crawl.index(&[crawl.path(&name)]),
            Action::IndexAll | Action::Forget => {
                crawl.index(&crawl.paths());
                if matches!(action, Action::Forget) {
                    crawl.forget(&name);
                    crawl.remove(&name);
                }
                check(crawl);
            }
        }
    }
}

fn with_dedup(shard_words: u64) -> BuildOptions {
    BuildOptions { dedup: true, shard_words, ..BuildOptions::default() }
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn the_index_holds_each_distinct_file_once(actions in actions(), shard_words in prop_oneof![Just(6), Just(1000)]) {
        let (mut crawl, mut numbers) = (Crawl::new(BuildOptions { shard_words, ..BuildOptions::default() }), 0..);
        play(&mut crawl, &actions, || page(numbers.next().unwrap()), |crawl| {
            let pages = crawl.pages();
            assert_eq!(pages, crawl.pages_of_distinct_files());
            if let Ok(index) = Index::open(crawl.path("index")) {
                let duplicates = (pages.len() - crawl.pages_of_distinct_texts().len()) as u64;
                assert_eq!([index.duplicates(), index.duplicates_within(40)], [duplicates; 2]);
            }
        });
    }

    #[test]
    fn with_dedup_it_holds_each_distinct_text_once(actions in actions(), shard_words in prop_oneof![Just(4), Just(1000)]) {
        let (mut crawl, mut numbers) = (Crawl::new(with_dedup(shard_words)), 0..);
        let new_page = || numbers.next().map(|number| (page(number).0, page(number * number % 7).1)).unwrap();
        play(&mut crawl, &actions, new_page, |crawl| {
            let texts = |pages: Vec<Page>| {
                let mut texts: Vec<String> = pages.into_iter().map(|(_, text)| text).collect();
                texts.sort();
                texts
            };
            assert_eq!(texts(crawl.pages()), texts(crawl.pages_of_distinct_texts()));
            let sources = Index::open(crawl.path("index")).and_then(|index| index.sources()).unwrap_or_default();
            let left_out: u64 = sources.iter().map(|source| source.left_out).sum();
            assert_eq!(left_out as usize, crawl.pages_of_distinct_files().len() - crawl.pages().len());
        });
    }
}

/// Twenty files in which each text comes several times, and the last time under its first URL.
fn repetitive_crawl() -> Crawl {
    let mut crawl = Crawl::new(with_dedup(4));
    for file in 0..20 {
        let page = |number: usize| (page(999 - number).0, page(number % 25).1);
        crawl.write(&format!("{file:02}{}", ENDINGS[file % 3]), (file * 3..file * 3 + 3).map(page).collect());
    }
    crawl
}

#[test]
fn dedup_keeps_the_same_pages_on_a_cluster_and_after_an_interruption() {
    let (here, spread, resumed) = (repetitive_crawl(), repetitive_crawl(), repetitive_crawl());
    here.index(&here.paths());
    let mut writer = spread.writer();
    writer.add_files_on(&Backwards, &spread.paths(), &Silent).unwrap();
    assert_eq!(writer.finish_on(Some(&Backwards), &Silent).unwrap().totals.tables, 1);
    resumed.interrupt(3);
    resumed.index(&resumed.paths());
    for crawl in [here, spread, resumed] {
        assert_eq!(crawl.pages(), crawl.pages_of_distinct_texts());
    }
}

#[test]
fn a_duplicate_of_a_page_that_never_came_is_read_again() {
    let mut crawl = repetitive_crawl();
    crawl.interrupt(1);
    crawl.forget("19.jsonl.gz");
    crawl.remove("19.jsonl.gz");
    crawl.index(&crawl.paths());
    assert_eq!(crawl.pages(), crawl.pages_of_distinct_texts());
    assert!(Index::open(crawl.path("index")).unwrap().totals().is_complete());
}

/// Notes the checksum of the manifest whenever a build has committed more shards.
struct Watch {
    folder: PathBuf,
    manifests: Mutex<BTreeMap<usize, u64>>,
}

impl Progress for Watch {
    fn interrupted(&self) -> bool {
        if let Some(file) = ManifestFile::open(&self.folder).unwrap() {
            self.manifests.lock().unwrap().insert(file.summary.shards.len(), file.checksum());
        }
        false
    }
}

#[test]
fn a_commit_does_not_rewrite_the_manifest() {
    let crawl = repetitive_crawl();
    let watch = Watch { folder: crawl.path("index"), manifests: Mutex::default() };
    crawl.writer().add_files(&crawl.paths(), &watch).unwrap();
    let manifests = watch.manifests.into_inner().unwrap();
    assert!(manifests.len() > 3 && BTreeSet::from_iter(manifests.values()).len() == 1, "{manifests:?}");
}

#[test]
fn moving_files_rewrites_no_shard() {
    let mut crawl = Crawl::new(BuildOptions::default());
    crawl.write("d/a.jsonl", vec![page(1)]);
    let shard = |crawl: &Crawl| {
        crawl.index(&crawl.paths());
        assert_eq!(crawl.pages(), [page(1)]);
        Index::open(crawl.path("index")).unwrap().shards().next().unwrap().path().to_owned()
    };
    let before = shard(&crawl);
    let pages = crawl.remove("d/a.jsonl");
    crawl.write("e/b.jsonl.gz", pages);
    assert_eq!(shard(&crawl), before);
}

#[test]
fn without_locks_a_build_works_and_the_earlier_of_two_writers_gives_way() {
    let mut crawl = Crawl::new(BuildOptions::default());
    crawl.write("a.jsonl", vec![page(1)]);
    fs::create_dir(crawl.path("index")).unwrap();
    let unlocked = || Writer::open_with(None, &crawl.path("index"), BuildOptions::default()).unwrap();
    let (mut earlier, mut later) = (unlocked(), unlocked());
    let refusal = earlier.add_files(&crawl.paths(), &Silent).unwrap_err().to_string();
    assert!(refusal.contains("another `suchas index`"), "{refusal}");
    later.add_files(&crawl.paths(), &Silent).and_then(|()| later.finish(&Silent)).unwrap();
    assert!(crawl.pages() == [page(1)] && crawl.path("index").join(FILE_NAME).exists());
}

#[test]
fn a_source_whose_content_was_never_learned_is_recognised_by_its_texts() {
    // The last file has only some of the earlier texts, so it is another source.
    for (later, documents) in [(0..3, 3), (0..5, 5), (1..5, 7)] {
        let mut crawl = Crawl::new(BuildOptions::default());
        crawl.write("d/a.jsonl.gz", (0..3).map(page).collect());
        crawl.index(&crawl.paths());
        let folder = crawl.path("index");
        let mut manifest = ManifestFile::open(&folder).unwrap().unwrap().read_all().unwrap();
        manifest.ledger.sources.values_mut().for_each(|source| (source.head, source.content) = (None, None));
        manifest.write(&folder, folder.join("temporary"), "journal".to_owned()).unwrap();

        crawl.remove("d/a.jsonl.gz");
        crawl.write("e/a.jsonl", later.map(page).collect());
        crawl.index(&crawl.paths());
        assert_eq!(Index::open(&folder).unwrap().totals().documents, documents);
    }
}
