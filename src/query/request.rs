//! The contract between those who ask and the shards that answer.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::Deref;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::index::{self, Shard, codec};

/// Plain data that each shard answers alone, on this machine or on another.
///
/// A request and its answer carry text and integers: word ids and positions belong to one shard, and sums of
/// floats depend on their order. Thresholds and ratios are taken after merging.
pub trait Request: Serialize + DeserializeOwned + Sync {
    /// By this a worker finds the request's [`Handler`].
    const NAME: &'static str;

    /// Whether an answer can take gigabytes, so that shards must answer one at a time.
    const IS_LARGE: bool = false;

    /// What one shard says, and what any number say together. The default is what no shard says.
    type Answer: Serialize + DeserializeOwned + Default + Send;

    /// Answers from one shard. It may use rayon.
    fn answer(&self, shard: &Shard) -> Result<Self::Answer>;

    /// Whether it reads only a few places of a shard, so that the rest is not worth loading.
    fn is_light(&self) -> bool {
        false
    }

    /// Joins the answers of two sets of shards. It must be associative and commutative.
    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer;
}

/// Answers `request` from `shards`, several at a time.
pub(super) fn answer_all<R: Request>(request: &R, shards: &[impl Borrow<Shard> + Sync]) -> Result<R::Answer> {
    let shards: Vec<&Shard> = shards.iter().map(Borrow::borrow).collect();
    let answer = |shard: &&Shard| shard.guard(|| request.answer(shard));
    if request.is_light() {
        return merge_each(request, &shards, answer);
    }
    shards.iter().for_each(|shard| shard.expect_many_reads());
    // Shards that are read side by side must fit in memory together, or they push each other out.
    let at_a_time =
        index::physical_memory() / 2 / shards.iter().map(|shard| shard.bytes()).max().unwrap_or(1);
    let at_a_time = if R::IS_LARGE { 1 } else { at_a_time };
    let mut answers =
        shards.chunks(at_a_time.max(1) as usize).map(|shards| merge_each(request, shards, answer));
    let first = answers.next().transpose()?.unwrap_or_default();
    answers.try_fold(first, |merged, answer| Ok(request.merge(merged, answer?)))
}

/// Merges encoded answers to `request`.
pub(super) fn merge_all<R: Request>(request: &R, answers: &[&[u8]]) -> Result<R::Answer> {
    merge_each(request, answers, |answer| codec::decode(answer))
}

fn merge_each<R: Request, T: Sync>(
    request: &R,
    parts: &[T],
    answer: impl Fn(&T) -> Result<R::Answer> + Sync,
) -> Result<R::Answer> {
    match parts {
        [part] => answer(part),
        _ => {
            let merged =
                parts.par_iter().map(&answer).try_reduce_with(|one, other| Ok(request.merge(one, other)));
            merged.unwrap_or_else(|| Ok(R::Answer::default()))
        }
    }
}

/// An encoded answer, in whatever holds it. It can be too large to copy.
pub type Encoded = Box<dyn Deref<Target = [u8]> + Sync>;

/// Machines that answer requests for the shards of one index.
pub trait Cluster: Send + Sync {
    /// Has every shard answer the encoded `request` once, and merges the answers until few are left, both by
    /// the [`Handler`] called `name`. A shard that cannot answer is an error.
    fn ask(&self, name: &str, request: Vec<u8>) -> Result<Vec<Encoded>>;
}

/// A worker's side of one kind of request. It takes and gives encoded bytes.
#[derive(Clone, Copy)]
pub struct Handler {
    /// The name of the request.
    pub name: &'static str,
    /// Answers a request from some shards.
    pub answer: fn(request: &[u8], shards: &[&Shard]) -> Result<Vec<u8>>,
    /// Merges answers to a request.
    pub merge: Merge,
}

type Merge = fn(request: &[u8], answers: &[&[u8]]) -> Result<Vec<u8>>;

impl Handler {
    /// The handler of `R`.
    pub const fn of<R: Request>() -> Self {
        Self {
            name: R::NAME,
            answer: |request, shards| Ok(codec::encode(&answer_all(&codec::decode::<R>(request)?, shards)?)),
            merge: |request, answers| Ok(codec::encode(&merge_all(&codec::decode::<R>(request)?, answers)?)),
        }
    }
}

/// Merges two maps. `join` takes the values of a key that both have.
pub fn merge_maps<K: Ord, V>(
    one: BTreeMap<K, V>,
    other: BTreeMap<K, V>,
    join: impl Fn(&mut V, V),
) -> BTreeMap<K, V> {
    let (one, other): (Vec<_>, Vec<_>) = (one.into_iter().collect(), other.into_iter().collect());
    merge_sorted(one, other, |one, other| one.0.cmp(&other.0), |one, other| join(&mut one.1, other.1))
        .into_iter()
        .collect()
}

/// Merges two lists that are sorted by `order`, with no two items equal. `join` takes an item that both have.
pub fn merge_sorted<T>(
    one: Vec<T>,
    other: Vec<T>,
    order: impl Fn(&T, &T) -> std::cmp::Ordering,
    join: impl Fn(&mut T, T),
) -> Vec<T> {
    let mut merged = Vec::with_capacity(one.len() + other.len());
    let mut other = other.into_iter().peekable();
    for mut item in one {
        merged.extend(std::iter::from_fn(|| other.next_if(|next| order(next, &item).is_lt())));
        if let Some(equal) = other.next_if(|next| order(next, &item).is_eq()) {
            join(&mut item, equal);
        }
        merged.push(item);
    }
    merged.extend(other);
    merged
}
