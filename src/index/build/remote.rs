//! Has other machines read the files of a build, and merge its tables. The writer's machine reads none that is new.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::inspect::{Inspection, ListTexts, Survey, Unpack};
use super::merging::{Merge, MergePlanner};
use super::task::Task;
use crate::Result;
use crate::index::codec;
use crate::progress::{Amount, Progress};

/// So many files are inspected to an order.
const FILES_AN_ORDER: usize = 16;

/// Machines that see the files and the index's folder at the same paths as this one.
pub trait Builders {
    /// How many there are.
    fn machines(&self) -> Result<usize>;

    /// Has each of `orders` given to [`carry_out`] somewhere, and passes one result of each to `take`, in any
    /// order. While it waits it calls `take` now and then with none, and it stops at the first error.
    fn run(&self, orders: Vec<Vec<u8>>, take: &mut dyn FnMut(Vec<Vec<u8>>) -> Result<()>) -> Result<()>;
}

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Survey(Vec<Survey>),
    Unpack(Vec<Unpack>),
    ListTexts(Vec<ListTexts>),
    Build(Task),
    PlanMerges(MergePlanner),
    Merge(Merge),
}

/// Does what a writer has asked of its [`Builders`]. An order can safely be carried out more than once.
pub fn carry_out(order: &[u8], progress: &dyn Progress) -> Result<Vec<u8>> {
    let (number, order): (usize, Order) = codec::decode(order)?;
    Ok(match order {
        Order::Survey(files) => codec::encode(&(number, inspect_here(&files, progress)?)),
        Order::Unpack(files) => codec::encode(&(number, inspect_here(&files, progress)?)),
        Order::ListTexts(files) => codec::encode(&(number, inspect_here(&files, progress)?)),
        Order::Build(mut task) => {
            // A worker carries out one order on each of its threads.
            task.options = task.options.fitted(rayon::current_num_threads())?;
            let mut steps = Vec::new();
            task.run(progress, |step| {
                steps.push(step);
                Ok(())
            })?;
            codec::encode(&(number, steps))
        }
        Order::PlanMerges(planner) => codec::encode(&(number, planner.run(rayon::current_num_threads())?)),
        Order::Merge(merge) => codec::encode(&(number, merge.run(progress)?)),
    })
}

/// Where the files of a build are read: on `builders`, or else on this machine.
#[derive(Clone, Copy)]
pub(super) struct Inspector<'a> {
    pub builders: Option<&'a dyn Builders>,
    pub progress: &'a dyn Progress,
}

impl Inspector<'_> {
    /// The findings of `files`, in the same order. `order` is their variant of [`Order`].
    pub fn inspect<I: Inspection>(
        self,
        files: Vec<I>,
        order: fn(Vec<I>) -> Order,
    ) -> Result<Vec<I::Finding>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        self.progress.stage(I::STAGE, Amount::Steps(files.len() as u64));
        let Some(builders) = self.builders else { return inspect_here(&files, self.progress) };
        let (count, mut files) = (files.len().div_ceil(FILES_AN_ORDER), files.into_iter());
        let orders = (0..count).map(|_| order(files.by_ref().take(FILES_AN_ORDER).collect()));
        let mut findings = BTreeMap::new();
        give(builders, orders, self.progress, |results: Vec<(usize, Vec<I::Finding>)>| {
            self.progress.advance(results.iter().map(|(_, found)| found.len() as u64).sum());
            findings.extend(results);
            Ok(())
        })?;
        Ok(findings.into_values().flatten().collect())
    }
}

fn inspect_here<I: Inspection>(files: &[I], progress: &dyn Progress) -> Result<Vec<I::Finding>> {
    let inspect = |file: &I| {
        progress.checkpoint()?;
        file.run(progress).inspect(|_| progress.advance(1))
    };
    files.par_iter().map(inspect).collect()
}

/// Gives out `orders`, and passes their numbers and results to `take` as they come, several at a time.
pub(super) fn give<T: DeserializeOwned>(
    builders: &dyn Builders,
    orders: impl Iterator<Item = Order>,
    progress: &dyn Progress,
    mut take: impl FnMut(Vec<(usize, T)>) -> Result<()>,
) -> Result<()> {
    builders.run(orders.enumerate().map(|order| codec::encode(&order)).collect(), &mut |results| {
        if !results.is_empty() {
            take(results.iter().map(|result| codec::decode(result)).collect::<Result<_>>()?)?;
        }
        progress.checkpoint()
    })
}
