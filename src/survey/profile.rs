//! What a name's sample of mentions says of it, beside its features.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};

use super::mentions::{Flag, Mention, weights};
use super::quotes::Place;
use crate::names::Key;

/// A name's key, and how it is used.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Profile {
    pub key: Key,
    /// What `count` gives for its spelling.
    pub documents: u64,
    pub occurrences: u64,
    /// Where the census found it.
    pub readings: u32,
    /// In how many different wordings it is mentioned, as its sample suggests.
    pub wordings: f32,
    /// The size of that sample, and the pages that it is from.
    pub sampled: u16,
    pub pages: u16,
    shares: [u8; Flag::COUNT],
}

impl Profile {
    /// It lacks what `count` gives.
    pub(super) fn new(key: Key, readings: u32, sample: &[Mention], quota: usize) -> Self {
        let (mut wordings, mut flagged) = (0.0, [0.0; Flag::COUNT]);
        for (mention, weight) in sample.iter().zip(weights(sample, quota)) {
            wordings += weight;
            (0..)
                .zip(&mut flagged)
                .for_each(|(bit, sum)| *sum += weight * f32::from(mention.flags >> bit & 1));
        }
        let mut pages: Vec<u64> = sample.iter().map(|mention| mention.place.document).collect();
        pages.sort_unstable();
        pages.dedup();
        Self {
            key,
            readings,
            wordings,
            sampled: sample.len() as u16,
            pages: pages.len() as u16,
            shares: flagged.map(|sum: f32| (255.0 * (sum / wordings).sqrt()).round() as u8),
            ..Self::zeroed()
        }
    }

    /// The share of its wordings of which `flag` holds.
    pub fn share(&self, flag: Flag) -> f32 {
        (f32::from(self.shares[flag as usize]) / 255.0).powi(2)
    }
}

/// How two names stand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// The other is next to it in a list within a sentence.
    List,
    /// The other is the line above it or below it.
    Column,
    /// The other stands before it in an address.
    Inner,
    /// The other is a longer name, earlier on a page, that it starts or ends.
    LongForm,
    /// A sentence gives it as another name for the other.
    Alias,
}

impl Relation {
    pub const ALL: [Self; 5] = [Self::List, Self::Column, Self::Inner, Self::LongForm, Self::Alias];
}

/// Another name, and in how many of a name's sampled mentions the two are related.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub other: u32,
    relation: u16,
    pub count: u16,
}

impl Link {
    pub fn relation(self) -> Relation {
        Relation::ALL[usize::from(self.relation)]
    }
}

/// The links of a name with this `sample`. `number` gives the name in a slot, if there is one.
pub(super) fn links(sample: &[Mention], number: impl Fn(u32) -> Option<u32>) -> Vec<Link> {
    let mut related = Vec::new();
    for mention in sample {
        let beside = if mention.is(Flag::Line) { Relation::Column } else { Relation::List };
        let flags = [
            (Flag::Outer, Relation::Inner),
            (Flag::Shortened, Relation::LongForm),
            (Flag::Renamed, Relation::Alias),
        ];
        let flagged = flags.into_iter().find(|pair| mention.is(pair.0)).map(|pair| (pair.1, mention.related));
        let slots = mention.neighbours.into_iter().map(|slot| (beside, slot)).chain(flagged);
        let slots = slots.filter(|&(_, slot)| slot != mention.name);
        related.extend(slots.filter_map(|(relation, slot)| Some((relation as u16, number(slot)?))));
    }
    related.sort_unstable();
    let link = |same: &[(u16, u32)]| Link { other: same[0].1, relation: same[0].0, count: same.len() as u16 };
    related.chunk_by(|one, other| one == other).map(link).collect()
}

/// A mention that can be quoted, with some of its features. [`u32::MAX`] stands for none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Citation {
    pub place: Place,
    pub features: [u32; 4],
}

/// Where the name has its commonest spelling, and the next commonest if it has that twice. At the start of a sentence a
/// capital says nothing, so those count less.
pub(super) fn usual_spellings(sample: &[Mention]) -> Vec<Place> {
    let mut mentions: Vec<&Mention> = sample.iter().collect();
    mentions.sort_by_key(|mention| mention.spelling);
    let mut spellings: Vec<&[&Mention]> =
        mentions.chunk_by(|one, other| one.spelling == other.spelling).collect();
    let votes =
        |mention: &&Mention| if mention.is(Flag::Opening) && !mention.is(Flag::Quoted) { 1 } else { 3 };
    spellings.sort_by_cached_key(|same| Reverse(same.iter().map(votes).sum::<usize>()));
    let usual = spellings.iter().take(2).enumerate().filter(|(rank, same)| *rank == 0 || same.len() > 1);
    usual.map(|(_, same)| same[0].place).collect()
}
