//! The Python binding. It converts arguments and results, and leaves all else to the library's jobs.
//!
//! `suchas/_suchas.pyi` gives the types of what is defined here.

mod arguments;
mod cluster;
mod events;
mod experiments;
mod index;
mod job;
mod relations;
mod results;

use std::ffi::OsString;
use std::num::NonZeroU16;
use std::path::PathBuf;

use pyo3::prelude::*;
use suchas::internal::{Builders, jobs};
use suchas::{BuildOptions, DataOptions, ReadOptions};

use arguments::{Many, Size};
use cluster::Dask;
use index::Index;
use job::Job;

#[global_allocator]
static ALLOCATOR: suchas::internal::Allocator = suchas::internal::Allocator;

/// Index files or folders into the folder `index`, and open it. Run again, it adds what is new.
///
/// With a `dask.distributed` client, its workers read the files, build the shards and merge the tables.
#[pyfunction]
#[pyo3(signature = (paths, index, *, lang = None, text_field = None, url_field = None, lines = false, dedup = false, shard_words = None, table_words = None, memory = None, threads = None, client = None))]
#[expect(clippy::too_many_arguments, reason = "they are keyword arguments")]
fn build(
    py: Python,
    paths: Many<PathBuf>,
    index: PathBuf,
    lang: Option<Many<String>>,
    text_field: Option<String>,
    url_field: Option<String>,
    lines: bool,
    dedup: bool,
    shard_words: Option<u64>,
    table_words: Option<u64>,
    memory: Option<Size>,
    threads: Option<NonZeroU16>,
    client: Option<Bound<PyAny>>,
) -> PyResult<Index> {
    if paths.0.is_empty() {
        return Err(pyo3::exceptions::PyValueError::new_err("paths is empty. Name some files or folders"));
    }
    let options = BuildOptions {
        read: ReadOptions { text_field, url_field, languages: lang.unwrap_or_default().0, lines },
        shard_words: shard_words.unwrap_or(BuildOptions::MOST_SHARD_WORDS),
        table_words: table_words.unwrap_or(BuildOptions::MOST_TABLE_WORDS),
        memory: memory.map_or(BuildOptions::DEFAULT_MEMORY, |size| size.0),
        dedup,
    };
    let (builders, folder) = (client.as_ref().map(Dask::builders).transpose()?, index.clone());
    Job::writing(threads).run(py, move |progress| {
        let builders = builders.as_ref().map(|dask| dask as &dyn Builders);
        jobs::index_on(builders, &paths.0, &folder, options, progress)
    })?;
    Index::open(py, &index, threads, client)
}

/// Rebuild an index of an earlier release in place, from the index alone, and open it. If it is stopped, call it again.
#[pyfunction]
#[pyo3(signature = (index, *, memory = None, threads = None))]
fn upgrade(py: Python, index: PathBuf, memory: Option<Size>, threads: Option<NonZeroU16>) -> PyResult<Index> {
    let (memory, folder) = (memory.map_or(BuildOptions::DEFAULT_MEMORY, |size| size.0), index.clone());
    let options = BuildOptions { memory, ..BuildOptions::default() };
    Job::writing(threads).run(py, move |progress| suchas::upgrade(folder, options, progress))?;
    Index::open(py, &index, threads, None)
}

/// Download the gold lists and MUC-4 that the papers' experiments need, and return the folder that holds them.
#[pyfunction]
#[pyo3(signature = (datasets = None, *, out = None, source_url = None))]
fn fetch_data(
    py: Python,
    datasets: Option<Many<String>>,
    out: Option<PathBuf>,
    source_url: Option<String>,
) -> PyResult<PathBuf> {
    let usual = DataOptions::default();
    let datasets = datasets.unwrap_or_default().0.iter().map(|name| name.parse()).collect::<Result<_, _>>();
    let options = DataOptions {
        datasets: datasets.map_err(job::exception)?,
        folder: out.unwrap_or(usual.folder),
        source_url: source_url.unwrap_or(usual.source_url),
    };
    Job::writing(None).run(py, move |progress| suchas::fetch_data(&options, progress).map(|_| options.folder))
}

/// Run a command line, whose first argument is the program's name, and return its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| suchas::internal::run_command(arguments))
}

#[pymodule]
mod _suchas {
    #[pymodule_export]
    use super::cluster::{OpenTable, answer, carry_out, merge};
    #[pymodule_export]
    use super::events::{EventModel, learn_events};
    #[pymodule_export]
    use super::{Index, build, command, fetch_data, results::Count, upgrade};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const BUILD: &str = suchas::internal::BUILD;
}
