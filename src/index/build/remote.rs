//! Has other machines read the files of a build. The writer's machine reads none that is new.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Writer;
use super::plan::{Hashes, hash_files};
use super::shard_writer::Built;
use super::task::Task;
use crate::index::codec;
use crate::progress::{Amount, Progress};
use crate::{Error, Result};

/// So many files are hashed to an order.
const FILES_HASHED: usize = 16;
/// A task gets about so many bytes of files for each word of a shard, which fills a few shards. Its last shard
/// is short, and all of it is done again if its machine fails.
const TASK_BYTES_A_WORD: u64 = 16;

/// Machines that see the files and the index's folder at the same paths as this one.
pub trait Builders {
    /// How many there are.
    fn machines(&self) -> Result<usize>;

    /// Has each of `orders` given to [`carry_out`] somewhere, and passes one result of each to `take`, in any
    /// order. While it waits it calls `take` now and then with none, and it stops at the first error.
    fn run(&self, orders: Vec<Vec<u8>>, take: &mut dyn FnMut(Vec<Vec<u8>>) -> Result<()>) -> Result<()>;
}

#[derive(Serialize, Deserialize)]
enum Order {
    Hash(Vec<PathBuf>),
    Build(Task),
}

/// Does what a writer has asked of its [`Builders`]. An order can safely be carried out more than once.
pub fn carry_out(order: &[u8], progress: &dyn Progress) -> Result<Vec<u8>> {
    match codec::decode(order)? {
        Order::Hash(paths) => Ok(codec::encode(&hash_files(&paths, progress)?)),
        Order::Build(task) => {
            let mut steps = Vec::new();
            task.run(progress, |built| {
                steps.push(built);
                Ok(())
            })?;
            Ok(codec::encode(&(task.bytes(), steps)))
        }
    }
}

impl Writer {
    /// Indexes what is new among `files`, on `builders`.
    pub fn add_files_on(
        &mut self,
        builders: &dyn Builders,
        files: &[PathBuf],
        progress: &dyn Progress,
    ) -> Result<()> {
        if self.names.folder.to_str().is_none() {
            return Err(Error::input("a cluster needs an index whose path is UTF-8. Name another folder"));
        }
        let hash = |paths: &[PathBuf]| {
            let mut hashes = Hashes::new();
            let orders = paths.chunks(FILES_HASHED).map(|paths| Order::Hash(paths.to_vec()));
            give(builders, orders, progress, |results: Vec<Hashes>| {
                progress.advance(results.iter().map(|result| result.len() as u64).sum());
                hashes.extend(results.into_iter().flatten());
                Ok(())
            })?;
            Ok(hashes)
        };
        let (machines, task_bytes) = (builders.machines()?, TASK_BYTES_A_WORD * self.options.shard_words());
        let tasks = self.plan(files, hash, |bytes| machines.max((bytes / task_bytes) as usize), progress)?;
        progress.stage("Indexing", Amount::Bytes(tasks.iter().map(Task::bytes).sum()));
        give(builders, tasks.into_iter().map(Order::Build), progress, |results: Vec<(u64, Vec<Built>)>| {
            progress.advance(results.iter().map(|(bytes, _)| bytes).sum());
            self.commit(results.into_iter().flat_map(|(_, steps)| steps))
        })
    }
}

/// Gives out `orders`, and passes their results to `take` as they come, several at a time.
fn give<T: DeserializeOwned>(
    builders: &dyn Builders,
    orders: impl Iterator<Item = Order>,
    progress: &dyn Progress,
    mut take: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    builders.run(orders.map(|order| codec::encode(&order)).collect(), &mut |results| {
        if !results.is_empty() {
            take(results.iter().map(|result| codec::decode(result)).collect::<Result<_>>()?)?;
        }
        progress.checkpoint()
    })
}
