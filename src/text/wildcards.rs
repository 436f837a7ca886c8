//! Patterns with wildcards and alternatives, such as `(take|took) a * decision`.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{BREAK, fold, for_each_symbol, has_words, nfc};
use crate::{Error, Result};

/// Stands for `*` while a pattern is split into words. It is a letter with no case, from one medieval manuscript.
pub(crate) const STAR: char = 'ꙮ';

/// A pattern in which `*` is any word or part of one, and `(a|b c|)` is one of several phrases.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wildcards {
    typed: String,
    expansions: Vec<Expansion>,
}

/// A pattern with one of each of its alternatives chosen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Expansion {
    /// With [`STAR`] for each `*`.
    pub text: String,
    /// One for each symbol. The first and the last are no break.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Slot {
    /// A folded word, or [`BREAK`].
    Symbol(String),
    /// A word with a star in it: folded, and as it is written.
    Glob(Glob, Glob),
}

/// What a word has before, between and after its stars.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Glob(Vec<String>);

impl Glob {
    fn of(word: &str) -> Self {
        Self(word.split(STAR).map(str::to_owned).collect())
    }

    /// Whether it fits every word.
    pub fn is_open(&self) -> bool {
        self.0.iter().all(String::is_empty)
    }

    /// `word` is UTF-8.
    pub fn fits(&self, word: &[u8]) -> bool {
        let [first, inner @ .., last] = &self.0[..] else { return false };
        // Most words fail at a byte or two, which a call of `memcmp` would take longer over.
        let has_ends = word.len() >= first.len() + last.len()
            && first.bytes().zip(word).all(|(wanted, &byte)| wanted == byte)
            && last.bytes().rev().zip(word.iter().rev()).all(|(wanted, &byte)| wanted == byte);
        let after =
            |rest: &'_ [u8], part: &String| Some(memchr::memmem::find(rest, part.as_bytes())? + part.len());
        has_ends && {
            let middle = &word[first.len()..word.len() - last.len()];
            inner.iter().try_fold(0, |used, part| Some(used + after(&middle[used..], part)?)).is_some()
        }
    }
}

impl Wildcards {
    /// A pattern has at most so many bytes.
    pub const MOST_BYTES: usize = 4096;
    /// It has at most so many words, whichever alternatives are chosen.
    pub const MOST_WORDS: usize = 128;
    /// Its alternatives combine in at most so many ways.
    pub const MOST_EXPANSIONS: usize = 256;

    /// The pattern of so many stars.
    pub fn any(words: usize) -> Result<Self> {
        vec!["*"; words.min(Self::MOST_WORDS + 1)].join(" ").parse()
    }

    pub(crate) fn expansions(&self) -> &[Expansion] {
        &self.expansions
    }

    /// How many words at the start and at the end of every phrase lie outside its filler. The filler is what the stars
    /// stand for, with all between them. If an expansion has no star, it is all that varies.
    pub(crate) fn frame(&self) -> (usize, usize) {
        let words = |expansion: &'_ Expansion| -> Vec<Slot> {
            expansion.slots.iter().filter(|&slot| !slot.is_break()).cloned().collect()
        };
        let mut all: Vec<Vec<Slot>> = self.expansions.iter().map(words).collect();
        let is_glob = |slot: &Slot| matches!(slot, Slot::Glob(..));
        let around_stars = all.iter().try_fold((usize::MAX, usize::MAX), |(before, after), slots| {
            Some((
                before.min(slots.iter().position(is_glob)?),
                after.min(slots.iter().rev().position(is_glob)?),
            ))
        });
        let mut take_fixed = || {
            let is_fixed = |&index: &usize| {
                matches!(all[0].get(index), Some(Slot::Symbol(_)))
                    && all.iter().all(|slots| slots.get(index) == all[0].get(index))
            };
            let fixed = (0..).take_while(is_fixed).count();
            all.iter_mut().for_each(|slots| *slots = slots.drain(fixed..).rev().collect());
            fixed
        };
        around_stars.unwrap_or_else(|| (take_fixed(), take_fixed()))
    }
}

impl Slot {
    pub fn is_break(&self) -> bool {
        matches!(self, Self::Symbol(symbol) if symbol == BREAK)
    }
}

impl FromStr for Wildcards {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        if typed.len() > Self::MOST_BYTES {
            return Err(Error::input(format!(
                "the pattern is longer than the limit of {} bytes",
                Self::MOST_BYTES
            )));
        } else if typed.contains(STAR) {
            return Err(Error::input(format!("a pattern cannot have the letter {STAR}. Put * in its place")));
        }
        let expansions: Vec<Expansion> =
            expand(typed)?.into_iter().filter(|text| has_words(text)).map(Expansion::new).collect();
        let words = |expansion: &Expansion| expansion.slots.iter().filter(|slot| !slot.is_break()).count();
        match expansions.iter().map(words).max() {
            None => Err(Error::input(format!(
                "the pattern {typed:?} has no word and no *. Give one such as \"as * as possible\""
            ))),
            Some(..=Self::MOST_WORDS) => Ok(Self { typed: typed.to_owned(), expansions }),
            Some(_) => Err(Error::input(format!(
                "the pattern is longer than the limit of {} words",
                Self::MOST_WORDS
            ))),
        }
    }
}

impl fmt::Display for Wildcards {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.typed)
    }
}

impl Expansion {
    fn new(text: String) -> Self {
        let mut slots = Vec::new();
        for_each_symbol(&text, |symbol| {
            slots.push(match symbol.contains(STAR) {
                true => Slot::Glob(Glob::of(&fold(symbol)), Glob::of(&nfc(symbol))),
                false => Slot::Symbol(fold(symbol)),
            });
        });
        Self { text: text.trim().to_owned(), slots }
    }
}

/// Every way to choose among the alternatives of `typed`.
fn expand(typed: &str) -> Result<BTreeSet<String>> {
    /// An open parenthesis: the ways of its alternatives so far, and those of the one that is being read.
    #[derive(Default)]
    struct Group {
        earlier: BTreeSet<String>,
        current: Vec<String>,
    }
    let unbalanced =
        || Error::input(format!("the parentheses of {typed:?} do not match. Write alternatives as (a|b)"));
    let too_many = || {
        let limit = Wildcards::MOST_EXPANSIONS;
        Error::input(format!(
            "the pattern's alternatives combine in more than {limit} ways. Use * for some, or run it in parts"
        ))
    };
    let (start, mut outer) = (|| vec![String::new()], Vec::new());
    let mut group = Group { current: start(), ..Group::default() };
    for c in typed.chars() {
        match c {
            '(' => outer.push(std::mem::replace(&mut group, Group { current: start(), ..Group::default() })),
            '|' => group.earlier.extend(std::mem::replace(&mut group.current, start())),
            ')' => {
                let Group { mut earlier, current } =
                    std::mem::replace(&mut group, outer.pop().ok_or_else(unbalanced)?);
                // Parentheses with no bar are only punctuation.
                let [open, close] = if earlier.is_empty() { ["(", ")"] } else { ["", ""] };
                earlier.extend(current);
                let joined = |before: &String| {
                    earlier.iter().map(|way| [before, open, way, close].concat()).collect::<Vec<_>>()
                };
                group.current =
                    group.current.iter().flat_map(joined).take(Wildcards::MOST_EXPANSIONS + 1).collect();
            }
            _ => group.current.iter_mut().for_each(|way| way.push(if c == '*' { STAR } else { c })),
        }
        if group.earlier.len() + group.current.len() > Wildcards::MOST_EXPANSIONS {
            return Err(too_many());
        }
    }
    group.earlier.extend(group.current);
    // An empty alternative leaves two spaces side by side.
    let spaced = |way: &String| way.split(' ').filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    if outer.is_empty() { Ok(group.earlier.iter().map(spaced).collect()) } else { Err(unbalanced()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ways(typed: &str) -> Vec<String> {
        let pattern: Wildcards = typed.parse().unwrap();
        pattern
            .expansions
            .iter()
            .map(|expansion| crate::text::key(&expansion.text).replace(STAR, "*"))
            .collect()
    }

    #[test]
    fn alternatives_nest_and_join_the_letters_beside_them() {
        assert_eq!(ways("Colo(u|)r *ing"), ["color *ing", "colour *ing"]);
        assert_eq!(ways("a (b|(c|d) e|) f"), ["a b f", "a c e f", "a d e f", "a f"]);
        assert_eq!(ways("a (*|) (*|) b"), ["a b", "a * b", "a * * b"]);
        assert_eq!(ways("tea|coffee|"), ["coffee", "tea"]);
        assert_eq!(ways("Mr. * left(*). 北*"), ["mr * left * . 北 *"]);
    }

    #[test]
    fn a_glob_fits_by_its_parts_in_order() {
        let fits = |glob: &str, word: &str| Glob::of(&glob.replace('*', "ꙮ")).fits(word.as_bytes());
        assert!(fits("un*able", "unable") && fits("*a*b*", "cab") && fits("*", "é"));
        assert!(!fits("ab*ba", "aba") && !fits("*a*b*", "bca") && !fits("walk*", "wal"));
    }

    #[test]
    fn the_frame_is_what_lies_around_the_stars_or_else_the_alternatives() {
        for (typed, fixed) in [
            ("as * as possible", (1, 2)),
            ("(strong|weak) tea", (0, 1)),
            ("a (a|) b", (1, 1)),
            ("* *", (0, 0)),
            ("(a|b c) * d", (1, 1)),
        ] {
            assert_eq!(typed.parse::<Wildcards>().unwrap().frame(), fixed, "{typed}");
        }
    }

    #[test]
    fn a_pattern_past_a_limit_is_refused() {
        for (typed, cause) in [
            ("(a|b) ".repeat(9), "256 ways"),
            ("* ".repeat(129), "128 words"),
            ("a".repeat(5000), "4096 bytes"),
            ("(a|b".to_owned(), "parentheses"),
            ("a)".to_owned(), "parentheses"),
            ("(|) ...".to_owned(), "no word"),
        ] {
            let message = typed.parse::<Wildcards>().unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
