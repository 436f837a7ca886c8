//! An index with the means to put requests to it.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::request::{self, Cluster, Request};
use crate::Result;
use crate::error::At;
use crate::index::{BuildOptions, Index, Shard, Writer, codec};
use crate::progress::Silent;

/// Which half of the index counts documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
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
    pub fn temporary(options: BuildOptions, fill: impl FnOnce(&mut Writer) -> Result<()>) -> Result<Self> {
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
    pub fn with_cluster(self, cluster: Arc<dyn Cluster>) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// The index itself.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Where document counts come from.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Puts `request` to every shard, and merges their answers.
    pub fn ask<R: Request>(&self, request: &R) -> Result<R::Answer> {
        match &self.cluster {
            Some(cluster) => request::merge_all(request, &cluster.ask(R::NAME, codec::encode(request))?),
            None => request::answer_all(request, self.index.shards()),
        }
    }

    /// The shards, if this machine answers for them.
    pub(super) fn local_shards(&self) -> Option<&[Shard]> {
        self.cluster.is_none().then(|| self.index.shards())
    }
}
