//! Both ends of a cluster. `suchas/_dask.py` carries encoded bytes between them.

use std::num::NonZeroU16;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use suchas::internal::{self, Builders, Cluster, Encoded, Handler, jobs};

use crate::job::{Job, carried, exception};

/// An object of `suchas._dask`, as the library's way to the workers.
pub struct Dask(Py<PyAny>);

impl Dask {
    pub fn builders(client: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(client.py().import("suchas._dask")?.call_method1("Builders", (client,))?.unbind()))
    }

    pub fn cluster(client: &Bound<PyAny>, index: &internal::Index) -> PyResult<Self> {
        let listings = index.table_listings().map_err(exception)?;
        let tables = listings
            .into_iter()
            .zip(index.tables())
            .map(|(listing, table)| (listing, table.bytes(), table.shards().len()));
        let arguments =
            (client, std::path::absolute(index.folder())?.into_os_string(), tables.collect::<Vec<_>>());
        Ok(Self(client.py().import("suchas._dask")?.call_method1("Cluster", arguments)?.unbind()))
    }

    fn call<T>(&self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> suchas::Result<T> {
        Python::attach(|py| call(self.0.bind(py))).map_err(carried)
    }
}

impl Cluster for Dask {
    fn crew(&self) -> suchas::Result<usize> {
        self.call(|cluster| cluster.call_method0("crew")?.extract())
    }

    fn ask(&self, name: &str, requests: Vec<Vec<u8>>, by_table: bool) -> suchas::Result<Vec<Vec<Encoded>>> {
        let answers: Vec<Vec<PyBackedBytes>> =
            self.call(|cluster| cluster.call_method1("ask", (name, requests, by_table))?.extract())?;
        let boxed = |answers: Vec<_>| answers.into_iter().map(|answer| Box::new(answer) as Encoded).collect();
        Ok(answers.into_iter().map(boxed).collect())
    }
}

impl Builders for Dask {
    fn machines(&self) -> suchas::Result<usize> {
        self.call(|builders| builders.call_method0("machines")?.extract())
    }

    fn run(
        &self,
        orders: Vec<Vec<u8>>,
        take: &mut dyn FnMut(Vec<Vec<u8>>) -> suchas::Result<()>,
    ) -> suchas::Result<()> {
        let batches = self.call(|builders| Ok(Self(builders.call_method1("run", (orders,))?.unbind())))?;
        let mut take_all = || {
            while let Some(results) = batches
                .call(|batches| batches.try_iter()?.next().map(|batch| batch?.extract()).transpose())?
            {
                take(results)?;
            }
            Ok(())
        };
        take_all().and(batches.call(|batches| batches.call_method0("close").map(drop)))
    }
}

/// A table that a worker holds open, with its shards.
#[pyclass(frozen, module = "suchas._suchas")]
pub struct OpenTable(internal::Table);

#[pymethods]
impl OpenTable {
    #[new]
    fn new(py: Python, folder: PathBuf, listing: PyBackedBytes) -> PyResult<Self> {
        Job::reading(Some(NonZeroU16::MIN))
            .run(py, move |_| internal::open_table(&folder, &listing))
            .map(Self)
    }

    /// Whether a writer has replaced it, so that holding it open only keeps its disk space taken.
    fn is_deleted(&self) -> bool {
        !self.0.path().exists()
    }
}

fn handler(name: &str) -> PyResult<Handler> {
    jobs::handler(name).ok_or_else(|| PyValueError::new_err(format!("no request is called {name}")))
}

/// Answer an encoded request for some shards, each given by its table and its number there.
#[pyfunction]
pub fn answer(
    py: Python,
    name: &str,
    request: PyBackedBytes,
    shards: Vec<(Py<OpenTable>, usize)>,
    threads: NonZeroU16,
) -> PyResult<Vec<u8>> {
    let answer = handler(name)?.answer;
    Job::reading(Some(threads)).run(py, move |_| {
        answer(
            &request,
            &shards.iter().map(|(table, number)| table.get().0.member(*number)).collect::<Vec<_>>(),
        )
    })
}

/// Merge encoded answers to a request.
#[pyfunction]
pub fn merge(
    py: Python,
    name: &str,
    request: PyBackedBytes,
    answers: Vec<PyBackedBytes>,
    threads: NonZeroU16,
) -> PyResult<Vec<u8>> {
    let merge = handler(name)?.merge;
    Job::reading(Some(threads))
        .run(py, move |_| merge(&request, &answers.iter().map(|answer| &answer[..]).collect::<Vec<_>>()))
}

/// Carry out an encoded order of a build.
#[pyfunction]
pub fn carry_out(py: Python, order: PyBackedBytes, threads: NonZeroU16) -> PyResult<Vec<u8>> {
    Job::writing(Some(threads)).run(py, move |progress| internal::carry_out(&order, progress))
}
