//! A subject and an object in one sentence, with the words that join them.

use bytemuck::{Pod, Zeroable};

use super::ends::{OBJECT, SUBJECT};
use super::known::SLOTS;
use crate::names::{Key, mix};
use crate::survey::symbols::{self, NAME, NONE, Symbol};
use crate::survey::{Place, sample};

/// So many symbols are kept of what stands between the ends: all, or else half of these at each end.
pub(super) const BETWEEN: usize = 12;
/// The stand-ins for other names between the ends that could be a subject, and an object.
pub(super) const RIVALS: [Symbol; 2] = [NAME | 5, NAME | 6];

/// How a sentence names the relation, the most telling first. `<X>` is the subject and `<Y>` the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cue {
    /// By a pattern that the user gave.
    Given,
    /// "<Y>, the director of <X>", "the director of <X> is <Y>", "<X>'s director <Y>".
    Noun,
    /// "<X> was directed by <Y>".
    Passive,
    /// "<Y> directed <X>".
    Active,
    /// As a noun, with a word that may make it another role: "assistant director".
    Qualified,
    /// The label is next to the object.
    Beside,
    /// It is elsewhere in the sentence.
    Near,
    /// By one of the first four, with the ends the other way round.
    Inverse,
    Absent,
}

impl Cue {
    const ALL: [Self; 9] = {
        use Cue::*;
        [Given, Noun, Passive, Active, Qualified, Beside, Near, Inverse, Absent]
    };

    /// Whether it states the relation by itself.
    pub fn is_strong(self) -> bool {
        self <= Self::Active
    }
}

/// What may be true of one end of a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flag {
    /// It is what the page is about.
    Topic,
    /// The sentence has only a pronoun or the like for it.
    Anaphor,
    Quoted,
    /// It is in a list, which the symbols take as one with it.
    Listed,
    /// It is the item of that list that is nearest to the other end.
    Nearest,
    /// The other end is in the same list.
    Fellow,
    /// The noun of its class is in the sentence, or at the top of the page that is about it. So it has that sense here.
    /// This always holds of an end that has no class.
    Typed,
    /// It stands before the other end.
    First,
}

impl Flag {
    pub fn when(self, holds: bool) -> u8 {
        u8::from(holds) << self as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Statement {
    /// The sample that it competes in, which is its subject's.
    pub sample: u32,
    /// A hash that its copies share, and that is lower if it is likely to matter. The smallest are sampled.
    pub priority: u32,
    pub keys: [Key; 2],
    /// Where each end is named. For an anaphor, that is an earlier sentence.
    pub places: [Place; 2],
    /// The symbols on the far side of the first and of the second end in the text, nearest first.
    pub outer: [[Symbol; 2]; 2],
    pub between: [Symbol; BETWEEN],
    /// The word that an anaphor ends with.
    pub anaphor: Symbol,
    /// How many symbols stand between the ends.
    pub distance: u8,
    /// How many of those are names, and how many could be each end.
    pub names: u8,
    pub rivals: [u8; 2],
    pub flags: [u8; 2],
    pub cue: u8,
    /// The number of its sentence on its page, up to 255.
    pub line: u8,
    /// Which of the user's patterns it has, for [`Cue::Given`].
    pub pattern: u16,
    /// How many pages have it.
    pub copies: u32,
}

impl sample::Item for Statement {
    fn identity(&self) -> (u64, u32) {
        (self.sample.into(), self.priority)
    }

    fn with_copy(self, copy: Self) -> Self {
        Self { copies: self.copies.saturating_add(copy.copies), ..self.min(copy) }
    }
}

impl Statement {
    #[inline]
    pub fn is(&self, end: usize, flag: Flag) -> bool {
        self.flags[end] & flag.when(true) != 0
    }

    #[inline]
    pub fn cue(&self) -> Cue {
        Cue::ALL[usize::from(self.cue)]
    }

    /// Whether its subject may well be something else of the same name. Titles are shared by works of all sorts, and
    /// a page is about one thing only.
    #[inline]
    pub fn is_doubtful(&self) -> bool {
        (self.is(SUBJECT, Flag::Quoted) || self.is(SUBJECT, Flag::Topic)) && !self.is(SUBJECT, Flag::Typed)
    }

    /// The end that comes first in the text.
    #[inline]
    pub fn first(&self) -> usize {
        usize::from(self.is(OBJECT, Flag::First))
    }

    /// The symbols between the ends. If they are more than [`BETWEEN`], the middle is missing.
    #[inline]
    pub fn between(&self) -> &[Symbol] {
        &self.between[..usize::from(self.distance).min(BETWEEN)]
    }

    /// A hash of its order and of all that stands between its ends, if that is known.
    #[inline]
    pub fn exact_pattern(&self) -> Option<u64> {
        let hash =
            || self.between().iter().fold(self.first() as u64, |hash, &symbol| mix(hash, symbol.into()));
        (usize::from(self.distance) <= BETWEEN).then(hash)
    }

    /// Its pattern in words. `word` gives the word of each rank.
    pub fn describe<'a>(&self, word: impl Fn(usize) -> &'a str + Copy) -> String {
        let mut text = SLOTS[self.first()].to_owned();
        for (index, &symbol) in self.between().iter().enumerate().filter(|(_, symbol)| **symbol != NONE) {
            if index == BETWEEN / 2 && usize::from(self.distance) > BETWEEN {
                symbols::write_word("…", &mut text);
            }
            symbols::write(symbol, word, &mut text);
        }
        symbols::write_word(SLOTS[1 - self.first()], &mut text);
        text.extend((text.matches('(').count() > text.matches(')').count()).then_some(')'));
        text
    }
}
