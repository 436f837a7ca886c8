//! Times the parts of suchas. Counting is timed on the index that `SUCHAS_INDEX` names, or else on made-up text.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::slice;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use suchas::internal::jobs::Workload;
use suchas::internal::{Batch, Entry, Reader, words};
use suchas::{BuildOptions, Corpus, Engine, FillOptions, LocateOptions, ReadOptions, Silent};

const SAMPLE: &[u8] = include_bytes!("../corpus/sample.warc.wet");

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let folder = tempfile::tempdir().unwrap();
    reading_and_building(&mut criterion, folder.path());
    let corpus = match std::env::var_os("SUCHAS_INDEX") {
        Some(index) => Corpus::open(index).unwrap(),
        None => index(&made_up(&folder.path().join("large.jsonl"), 40_000_000)),
    };
    let workload = Workload::draw(corpus.index(), 1_000_000, 0).unwrap();
    // Counting is timed on this thread alone.
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap();
    counting(&mut criterion, &corpus, &workload);
    looking(&mut criterion, &corpus, &workload);
    drop(one_thread);
    criterion.final_summary();
}

/// Writes pages of words whose frequencies follow Zipf's law, one in eight with a capital.
fn made_up(path: &Path, words: usize) -> PathBuf {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut word = |_| {
        let rank = 500_000f64.powf(random.random()) as u32;
        format!(
            "{}{rank:x}{}",
            if rank % 8 == 7 { 'W' } else { 'w' },
            if random.random_ratio(1, 20) { ". " } else { " " }
        )
    };
    let page = |_| format!("{{\"text\":\"{}\"}}\n", (0..400).map(&mut word).collect::<String>());
    fs::write(path, (0..words / 400).map(page).collect::<String>()).unwrap();
    path.to_owned()
}

/// Indexes `file` in a new folder beside it.
fn index(file: &PathBuf) -> Corpus {
    let folder = tempfile::tempdir_in(file.with_file_name("")).unwrap();
    suchas::build(slice::from_ref(file), folder.path(), BuildOptions::default(), &Silent).unwrap();
    // The shard stays mapped once its file is gone.
    Corpus::open(folder.path()).unwrap()
}

fn reading_and_building(criterion: &mut Criterion, folder: &Path) {
    let documents = || {
        Reader::from_bytes("sample.wet", SAMPLE, &ReadOptions::default())
            .filter(|entry| matches!(entry, Entry::Document(_)))
    };
    let sample = str::from_utf8(SAMPLE).unwrap();
    let mut group = criterion.benchmark_group("text");
    group.throughput(Throughput::Bytes(SAMPLE.len() as u64));
    group.bench_function("read WET", |bencher| bencher.iter(|| assert_eq!(documents().count(), 200)));
    group.bench_function("find words", |bencher| bencher.iter(|| words(black_box(sample)).count()));
    group.bench_function("tokenise", |bencher| bencher.iter(|| Batch::new(&[black_box(sample)])));
    let file = made_up(&folder.join("small.jsonl"), 1_000_000);
    group.throughput(Throughput::Bytes(fs::metadata(&file).unwrap().len()));
    group.bench_function("build a shard", |bencher| {
        bencher.iter(|| assert_eq!(index(&file).index().totals().words, 1_000_000))
    });
}

fn counting(criterion: &mut Criterion, corpus: &Corpus, workload: &Workload) {
    let (tantivy, few) = (corpus.clone().with_engine(Engine::Tantivy), &workload.present[..500]);
    let (start, expected) = (Instant::now(), tantivy.count(few).unwrap());
    let slow = start.elapsed().as_secs_f64() / few.len() as f64;
    let (start, counts) = (Instant::now(), corpus.count(&workload.present).unwrap());
    let fast = start.elapsed().as_secs_f64() / counts.len() as f64;
    assert!(counts.starts_with(&expected) && counts.iter().all(|count| count.documents > 0));
    println!("On present phrases the table is {:.0} times as fast as tantivy's phrase query.\n", slow / fast);

    let mut group = criterion.benchmark_group("count");
    for (name, corpus, phrases) in [
        ("present", corpus, &workload.present[..]),
        ("present, by tantivy", &tantivy, few),
        ("discriminators", corpus, &workload.discriminators),
    ] {
        group.throughput(Throughput::Elements(phrases.len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| corpus.count(phrases).unwrap()));
    }
    group.throughput(Throughput::Elements((workload.patterns.len() * workload.instances.len()) as u64));
    group.bench_function("grid", |bencher| {
        bencher.iter(|| corpus.grid(&workload.patterns, &workload.instances).unwrap())
    });
    let mut phrases = workload.present.chunks(1).cycle();
    group.throughput(Throughput::Elements(1));
    group.bench_function("one phrase", |bencher| {
        bencher.iter(|| corpus.count(phrases.next().unwrap()).unwrap())
    });
}

fn looking(criterion: &mut Criterion, corpus: &Corpus, workload: &Workload) {
    let (patterns, instances) = (&workload.patterns[..20], &workload.instances[..20]);
    let fill = |pattern| suchas::fill(corpus, pattern, &FillOptions::default()).unwrap().len();
    let search = |query: &String| corpus.search(query, 10).unwrap().1;
    let options = LocateOptions { limit: Some(100), ..LocateOptions::default() };
    let mut group = criterion.benchmark_group("look");
    group.throughput(Throughput::Elements(20));
    group.bench_function("fill", |bencher| {
        bencher.iter(|| assert!(patterns.iter().map(fill).all(|fillers| fillers > 0)))
    });
    group.bench_function("search", |bencher| {
        bencher.iter(|| assert!(instances.iter().map(search).all(|found| found > 0)))
    });
    group.bench_function("locate", |bencher| {
        bencher.iter(|| corpus.locate(instances, &options, |_| Ok(())).unwrap())
    });
}
