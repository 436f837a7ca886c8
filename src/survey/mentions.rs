//! A name in one place, with what stands around it.

use bytemuck::{Pod, Zeroable};

use super::quotes::Place;
use super::sample;
use super::symbols::Symbol;

/// In place of a name's slot in the lexicon.
pub(super) const NOBODY: u32 = u32::MAX;

/// What may be true of a mention. Each is a bit of [`Mention::flags`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    Quoted,
    /// It is in a list within its sentence.
    Listed,
    /// It is a whole line.
    Line,
    /// It opens a sentence.
    Opening,
    /// It only qualifies a noun.
    Modifier,
    Plural,
    AfterThe,
    AfterA,
    /// A strong pattern says what it is.
    Defined,
    /// [`Mention::related`] stands before it in an address.
    Outer,
    /// [`Mention::related`] is a longer name, earlier on its page, that it starts or ends.
    Shortened,
    /// The sentence says that [`Mention::related`] is another name for it.
    Renamed,
}

impl Flag {
    pub const COUNT: usize = Self::Renamed as usize + 1;

    pub(super) fn when(self, holds: bool) -> u16 {
        u16::from(holds) << self as u16
    }
}

/// Names are given by their slots in the lexicon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mention {
    pub name: u32,
    /// A hash that its copies share, divided by its [`boost`]. The smallest are sampled.
    pub priority: u32,
    pub place: Place,
    /// A hash of the list that it is in, in its sentence or down the page; or zero.
    pub list: u32,
    /// The names before and after it there.
    pub neighbours: [u32; 2],
    pub related: u32,
    /// The symbols on either side, nearest first.
    pub left: [Symbol; 3],
    pub right: [Symbol; 3],
    /// The nearest nouns, verbs and adjectives.
    pub nearby: [Symbol; 6],
    /// Those that are most typical of its page.
    pub topic: [Symbol; 3],
    /// What the sentence says that it is: "village", in "X is a small village".
    pub hypernyms: [Symbol; 2],
    /// A hash of how it is written.
    pub spelling: u16,
    pub flags: u16,
    pub padding: u16,
}

impl Mention {
    #[inline]
    pub fn is(&self, flag: Flag) -> bool {
        self.flags & flag.when(true) != 0
    }
}

impl sample::Item for Mention {
    fn identity(&self) -> (u64, u32) {
        (self.name.into(), self.priority)
    }
}

/// How many times as likely as others a mention with `flags` is to be sampled. Those that say most are rare.
#[inline]
pub(super) fn boost(flags: u16) -> u32 {
    let has = |flag: Flag| flags & flag.when(true) != 0;
    if has(Flag::Renamed) {
        64
    } else if has(Flag::Defined) {
        8
    } else if has(Flag::Listed) || has(Flag::Line) {
        2
    } else {
        1
    }
}

/// How many different wordings each mention of a `sample` stands for, if the sample could have `quota` of them.
pub(super) fn weights(sample: &[Mention], quota: usize) -> impl Iterator<Item = f32> {
    let share = sample.get(quota - 1).map_or(1.0, |last| (last.priority as f32 + 1.0) / u32::MAX as f32);
    sample.iter().map(move |mention| (share * boost(mention.flags) as f32).recip().max(1.0))
}
