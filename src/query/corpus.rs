//! An index with the means to put requests to it.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::request::{self, Cluster, Encoded, Part, Request};
use crate::error::At;
use crate::index::{BuildOptions, Index, Member, Table, Totals, Writer, codec};
use crate::progress::{Progress, Silent};
use crate::{Error, Result};

/// Which half of the index counts documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// The phrase table
    #[default]
    Table,
    /// tantivy's phrase query: the same counts, far more slowly
    Tantivy,
}

/// An index to count in, search and learn from. Clones share it.
#[derive(Clone)]
pub struct Corpus {
    index: Arc<Index>,
    engine: Engine,
    cluster: Option<Arc<dyn Cluster>>,
    /// Holds a temporary index for as long as it is used.
    _folder: Option<Arc<TempDir>>,
}

impl Corpus {
    /// Opens the index in `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            index: Arc::new(Index::open(folder)?),
            engine: Engine::default(),
            cluster: None,
            _folder: None,
        })
    }

    /// The small corpus that is built into the program, in a temporary index.
    pub fn sample() -> Result<Self> {
        let sample = include_bytes!("../../corpus/sample.warc.wet");
        Self::temporary(BuildOptions::default(), |writer| {
            writer.add_bytes("sample.warc.wet", sample, &Silent)
        })
    }

    /// An index that `fill` adds to, and that is deleted when it is no longer used.
    pub(crate) fn temporary(
        options: BuildOptions,
        fill: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<Self> {
        let folder = TempDir::with_prefix("suchas-").at(std::env::temp_dir())?;
        let mut writer = Writer::open(folder.path(), options)?;
        fill(&mut writer)?;
        writer.finish(&Silent)?;
        let corpus = Self::open(folder.path())?;
        Ok(Self { _folder: Some(Arc::new(folder)), ..corpus })
    }

    /// Takes document counts from `engine`.
    pub fn with_engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Has `cluster` answer requests, in place of this machine.
    #[doc(hidden)]
    pub fn with_cluster(self, cluster: Arc<dyn Cluster>) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// The index itself.
    #[doc(hidden)]
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// What the index holds.
    pub fn totals(&self) -> Totals {
        self.index.totals()
    }

    /// Checks every byte of the index against its checksums, and some of its counts against tantivy's.
    pub fn verify(&self, progress: &dyn Progress) -> Result<()> {
        self.index.verify(progress).map(drop)
    }

    /// Where document counts come from.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Puts `request` to every part of the index, and merges their answers.
    pub(crate) fn ask<R: Request>(&self, request: &R) -> Result<R::Answer> {
        Ok(self.ask_each(std::slice::from_ref(request))?.pop().unwrap_or_default())
    }

    /// [`Self::ask`] of each of `requests`. On a cluster, a [crew](Self::crew) shares them out.
    pub(super) fn ask_each<R: Request>(&self, requests: &[R]) -> Result<Vec<R::Answer>> {
        let Some(cluster) = &self.cluster else {
            let shards: Vec<Member> = self.index.tables().iter().flat_map(Table::members).collect();
            return requests.iter().map(|request| request::answer_all(request, &shards)).collect();
        };
        let answers =
            cluster.ask(R::NAME, requests.par_iter().map(codec::encode).collect(), R::Part::IS_TABLE)?;
        let merge = |(request, answers): (&R, &Vec<Encoded>)| {
            request::merge_all(request, &answers.iter().map(|answer| &answer[..]).collect::<Vec<_>>())
        };
        requests.par_iter().zip(&answers).map(merge).collect()
    }

    /// How many of so many `items` each request to the tables should have, for all machines to have work. At least one.
    pub(super) fn share(&self, items: usize) -> Result<usize> {
        const WORTH_A_MACHINE: usize = if cfg!(test) { 4 } else { 1 << 12 };
        let requests = match self.cluster.as_ref().filter(|_| items >= 2 * WORTH_A_MACHINE) {
            Some(cluster) => cluster.crew()?.clamp(1, items / WORTH_A_MACHINE),
            None => 1,
        };
        Ok(items.div_ceil(requests).max(1))
    }

    /// Runs `work`, whose rayon tasks ask many small requests. On a cluster they mostly wait, so they get a thread
    /// each, and their requests can travel together.
    pub(crate) fn asking_often<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        const ASKERS: usize = 24;
        if self.cluster.is_none() || rayon::current_num_threads() >= ASKERS {
            return work();
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(ASKERS).build();
        pool.map_err(|error| Error::Failed(format!("could not start {ASKERS} threads: {error}")))?
            .install(work)
    }

    /// The tables, if this machine answers for them.
    pub(super) fn local_tables(&self) -> Option<&[Table]> {
        self.cluster.is_none().then(|| self.index.tables())
    }
}
