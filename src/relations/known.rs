//! Patterns that the user gives, such as `<X> was directed by <Y>`.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::names::{Gap, Sentence, Word, past_aside, typed_words};
use crate::survey::symbols::{self, Symbol};
use crate::{Error, Result, text};

/// The slots of the subject and the object, and the words that stand in for them while a pattern is read.
pub(super) const SLOTS: [&str; 2] = [text::SLOT, "<Y>"];
const STAND_INS: [&str; 2] = ["0subject0", "0object0"];

/// Words and punctuation with two slots: `<X>` for the subject and `<Y>` for the object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairPattern {
    text: String,
    /// Each word's key, with the punctuation before it. The slots are among them.
    words: Vec<(u64, Option<Symbol>)>,
    /// Where the subject and the object are among the words.
    slots: [usize; 2],
}

impl PairPattern {
    /// Whether `sentence` has it, with a subject and an object at these `ends`. An aside may follow the first. It may
    /// have more punctuation than the pattern, unless the pattern has no word between its slots.
    pub(super) fn matches(&self, sentence: &Sentence, ends: [&Range<usize>; 2]) -> bool {
        let first = usize::from(self.slots[1] < self.slots[0]);
        let (one, other, at, to) = (ends[first], ends[1 - first], self.slots[first], self.slots[1 - first]);
        let fits = |&(key, gap): &(u64, Option<Symbol>), word: &Word| {
            word.lexeme.key() == key && (gap.is_none() || gap == punctuation(word.gap))
        };
        let stands_at = |words: &[(u64, Option<Symbol>)], start: usize| {
            let own = sentence.words.get(start..).and_then(|rest| rest.get(..words.len()));
            own.is_some_and(|own| words.iter().zip(own).all(|(wanted, word)| fits(wanted, word)))
        };
        let (between, gap) = (&self.words[at + 1..to], self.words[to].1);
        let leads_on = |start: usize| start + between.len() == other.start && stands_at(between, start);
        (leads_on(one.end) || leads_on(past_aside(sentence, one.end)))
            && (gap == punctuation(sentence.gap(other.start)) || gap.is_none() && !between.is_empty())
            && stands_at(&self.words[..at], one.start.wrapping_sub(at))
            && stands_at(&self.words[to + 1..], other.end)
    }
}

/// What counts of a gap. A closing bracket does not, since it may be that of an aside.
fn punctuation(gap: Gap) -> Option<Symbol> {
    symbols::of_gap(Gap { closes_bracket: false, ..gap })
}

impl FromStr for PairPattern {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let text = text::nfc(typed.trim()).replace("<x>", SLOTS[0]).replace("<y>", SLOTS[1]);
        let filled = text.replace(SLOTS[0], STAND_INS[0]).replace(SLOTS[1], STAND_INS[1]);
        let words = typed_words(&filled);
        let place = |slot: usize| {
            let place = words.iter().position(|word| word.is(STAND_INS[slot]));
            place.filter(|_| text.matches(SLOTS[slot]).count() == 1 && text::sentences(&filled).len() == 1)
        };
        let (Some(subject), Some(object)) = (place(0), place(1)) else {
            return Err(Error::input(format!(
                "the pattern {typed:?} needs one <X> and one <Y> as words of one sentence, as in \"<X> was directed by <Y>\""
            )));
        };
        let words = words.iter().map(|word| (word.lexeme.key(), punctuation(word.gap))).collect();
        Ok(Self { text, words, slots: [subject, object] })
    }
}

impl fmt::Display for PairPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
