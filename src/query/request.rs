//! The contract between those who ask and the parts of an index that answer.

use std::collections::BTreeMap;
use std::ops::Deref;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::index::{self, Member, Table, codec};

/// Plain data that each part of an index answers alone, on this machine or on another.
///
/// A request and its answer carry text and integers: word ids and positions belong to one part, and sums of
/// floats depend on their order. Thresholds and ratios are taken after merging.
pub trait Request: Serialize + DeserializeOwned + Sync {
    /// By this a worker finds the request's [`Handler`].
    const NAME: &'static str;

    /// Whether an answer can take gigabytes, so that parts must answer one at a time.
    const IS_LARGE: bool = false;

    /// What answers it: a [`Table`] if it mostly searches, and a [`Member`] if it mostly reads text.
    type Part<'a>: Part<'a>;

    /// What one part says, and what any number say together. The default is what no part says.
    type Answer: Serialize + DeserializeOwned + Default + Send;

    /// Answers from one part. It may use rayon.
    fn answer(&self, part: Self::Part<'_>) -> Result<Self::Answer>;

    /// Whether it reads only a few places of a part, so that the rest is not worth loading.
    fn is_light(&self) -> bool {
        false
    }

    /// Joins the answers of two sets of parts. It must be associative and commutative.
    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer;
}

/// A table, or one shard of it.
pub trait Part<'a>: Copy + Sync {
    /// Whether it is a table.
    const IS_TABLE: bool;

    /// The parts that answer for `shards`, which are in the order of their tables.
    fn of(shards: &[Member<'a>]) -> Vec<Self>;

    /// The table that it is, or is in.
    fn table(self) -> &'a Table;

    /// Says that much of it is about to be read, and returns the size of that.
    fn expect_many_reads(self) -> u64;
}

impl<'a> Part<'a> for &'a Table {
    const IS_TABLE: bool = true;

    fn of(shards: &[Member<'a>]) -> Vec<Self> {
        shards.chunk_by(|one, other| std::ptr::eq(one.table, other.table)).map(|same| same[0].table).collect()
    }

    fn table(self) -> &'a Table {
        self
    }

    fn expect_many_reads(self) -> u64 {
        Table::expect_many_reads(self);
        self.searched_bytes()
    }
}

impl<'a> Part<'a> for Member<'a> {
    const IS_TABLE: bool = false;

    fn of(shards: &[Member<'a>]) -> Vec<Self> {
        shards.to_vec()
    }

    fn table(self) -> &'a Table {
        self.table
    }

    fn expect_many_reads(self) -> u64 {
        Member::expect_many_reads(self);
        self.bytes()
    }
}

/// Answers `request` for `shards`, from several parts at a time.
pub(super) fn answer_all<R: Request>(request: &R, shards: &[Member]) -> Result<R::Answer> {
    let parts = R::Part::of(shards);
    let answer = |&part: &R::Part<'_>| part.table().guard(|| request.answer(part));
    if request.is_light() {
        return merge_each(request, &parts, answer);
    }
    // Parts that are read side by side must fit in memory together, or they push each other out.
    let largest = parts.iter().map(|part| part.expect_many_reads()).max().unwrap_or(1);
    let at_a_time = if R::IS_LARGE { 1 } else { index::physical_memory() / 2 / largest };
    let mut answers = parts.chunks(at_a_time.max(1) as usize).map(|parts| merge_each(request, parts, answer));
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
    /// How many of them can answer for each table at the same time.
    fn crew(&self) -> Result<usize>;

    /// Has each of the encoded `requests` answered once for every table if `by_table`, and else for every shard, and
    /// merges its answers until few are left, both by the [`Handler`] called `name`. Several requests go to different
    /// machines of a crew. A part that cannot answer is an error.
    fn ask(&self, name: &str, requests: Vec<Vec<u8>>, by_table: bool) -> Result<Vec<Vec<Encoded>>>;
}

/// A worker's side of one kind of request. It takes and gives encoded bytes.
#[derive(Clone, Copy)]
pub struct Handler {
    /// The name of the request.
    pub name: &'static str,
    /// Answers a request for some shards, which are in the order of their tables.
    pub answer: fn(request: &[u8], shards: &[Member]) -> Result<Vec<u8>>,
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
