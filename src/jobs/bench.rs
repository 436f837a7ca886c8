//! Measures counting on the user's own index.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::Workload;
use crate::Result;
use crate::progress::{Amount, Progress};
use crate::query::{Corpus, Engine};
use crate::report::Cell::{Decimal, Integer, Text};
use crate::report::RowSink;

/// Counts `workload` from text, in each way that there is, for about `duration` each.
///
/// Each row has the throughput over all calls, and the median and 99th percentile of one call's time.
pub fn bench(
    corpus: &Corpus,
    workload: &Workload,
    duration: Duration,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    // tantivy would take minutes over one call of the table's size.
    let (batch, rows, columns) =
        if corpus.engine() == Engine::Table { (100_000, usize::MAX, usize::MAX) } else { (200, 20, 100) };
    let count = |phrases: &[String]| corpus.count(phrases).map(|counts| black_box(counts).len());
    let batches = |phrases: &[String], size: usize| {
        measure(duration, phrases.chunks(size).cycle().map(count), progress)
    };
    let (patterns, instances) = (first(&workload.patterns, rows), first(&workload.instances, columns));
    let grid = || {
        corpus.grid(patterns, instances).map(|cells| black_box((cells, patterns.len() * instances.len())).1)
    };

    progress.stage("Measuring", Amount::Steps(4));
    let measured = [
        ("present phrases", batches(&workload.present, batch)?),
        ("discriminator phrases", batches(&workload.discriminators, batch)?),
        ("grid cells", measure(duration, std::iter::repeat_with(grid), progress)?),
        ("one phrase at a time", batches(&workload.present, 1)?),
    ];
    sink.columns(&[
        "work",
        "threads",
        "calls",
        "counts_a_call",
        "counts_a_second",
        "ns_a_count",
        "median_us",
        "p99_us",
    ])?;
    measured.iter().try_for_each(|(work, Calls { times, counts })| {
        let seconds = times.iter().sum::<Duration>().as_secs_f64();
        let percentile =
            |percent: usize| Decimal(times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e6, 2);
        sink.row(&[
            Text(work),
            Integer(rayon::current_num_threads() as u64),
            Integer(times.len() as u64),
            Integer((counts / times.len()) as u64),
            Integer((*counts as f64 / seconds) as u64),
            Decimal(seconds * 1e9 / *counts as f64, 1),
            percentile(50),
            percentile(99),
        ])
    })
}

fn first<T>(items: &[T], most: usize) -> &[T] {
    &items[..items.len().min(most)]
}

struct Calls {
    /// Sorted, and at least one.
    times: Vec<Duration>,
    counts: usize,
}

/// Times each of the endless `calls`, which yield how many counts they made. The first only maps pages in.
fn measure(
    duration: Duration,
    mut calls: impl Iterator<Item = Result<usize>>,
    progress: &dyn Progress,
) -> Result<Calls> {
    calls.next().transpose()?;
    let (start, mut measured) = (Instant::now(), Calls { times: Vec::new(), counts: 0 });
    while measured.times.is_empty() || start.elapsed() < duration {
        progress.checkpoint()?;
        let before = Instant::now();
        measured.counts += calls.next().transpose()?.unwrap_or(0);
        measured.times.push(before.elapsed());
    }
    measured.times.sort_unstable();
    progress.advance(1);
    Ok(measured)
}
