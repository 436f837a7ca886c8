//! A name's identity: what its spellings share.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::sentences::{Mark, Word, typed_words};
use super::words::{Letters, Role, mix, word_key};
use crate::text::{self, Case};

/// The senses that the same letters can have, which text tells apart by how it writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// With capitals: the country Turkey.
    Proper,
    /// In quotes, where the words mostly mean something else: the film "Chicago".
    Title,
    /// Mostly without capitals: "turkey", "yellow fever".
    Common,
    /// No name, but one word in any use.
    Word,
}

/// Stands for a name of one [`Kind`], in every shard and in all its spellings. Letter case, accents, spaces,
/// punctuation, "&" for "and", "St." for "Saint" and a leading article do not count, nor does the number of a
/// common noun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Key(pub(super) u64);

impl Key {
    /// So many of the lowest bits are zero, and free for other uses. The two above them are the kind.
    pub(super) const FREE_BITS: u32 = 8;
    const KIND: u64 = 3 << Self::FREE_BITS;

    /// The identity of a name that is given as text.
    pub fn of(name: &str) -> Self {
        Self::in_sense(name, Kind::Proper)
    }

    /// The key of one sense of a name that is given as text.
    pub fn in_sense(name: &str, kind: Kind) -> Self {
        Self::of_words(&typed_words(name), kind)
    }

    /// Every key that a name that is given as text may stand for.
    pub fn senses(name: &str) -> [Self; 3] {
        let words = typed_words(name);
        [Kind::Proper, Kind::Title, Kind::Common].map(|kind| Self::of_words(&words, kind))
    }

    #[inline]
    pub fn of_words(words: &[Word], kind: Kind) -> Self {
        let words = &words[usize::from(has_article(words))..];
        let mut letters = Letters::default();
        for (index, word) in words.iter().enumerate() {
            if index > 0 && word.gap.mark == Mark::Ampersand {
                letters = letters.then(Letters::of("and"));
            }
            letters = letters.then(match word {
                _ if index + 1 < words.len() => written_out(word),
                _ if kind == Kind::Common && word.case != Case::Upper => word.lexeme.stem,
                _ => word.lexeme.letters,
            });
        }
        Self::of_hash(letters.hash, kind)
    }

    /// From the hash of its letters.
    #[inline]
    pub fn of_hash(letters: u64, kind: Kind) -> Self {
        Self(mix(0, letters) << Self::FREE_BITS).with(kind)
    }

    /// The key of the same letters in another sense.
    #[inline]
    pub fn with(self, kind: Kind) -> Self {
        Self(self.0 & !Self::KIND | (kind as u64) << Self::FREE_BITS)
    }

    pub fn kind(self) -> Kind {
        [Kind::Proper, Kind::Title, Kind::Common, Kind::Word][(self.0 >> Self::FREE_BITS & 3) as usize]
    }

    /// It as a number, whose high bits are as good as random.
    pub fn hash(self) -> u64 {
        self.0
    }
}

/// `name` from its second word on, if its first is an article.
pub(crate) fn without_article(name: &str) -> &str {
    let second = text::words(name).nth(1).filter(|_| has_article(&typed_words(name)));
    second.map_or(name, |second| &name[second.start..])
}

/// "A Beautiful Mind" has one, and "A.C. Milan", "A C Milan" and "A-ha" have none.
fn has_article(words: &[Word]) -> bool {
    let [first, second, ..] = words else { return false };
    first.lexeme.role == Role::Article
        && second.gap.is_about(Mark::Space)
        && (second.lexeme.length() > 1 || !first.is("a"))
}

/// The letters of a word that is not the last of its name.
#[inline]
fn written_out(word: &Word) -> Letters {
    match word.lexeme.key() {
        key if key == word_key("st") => Letters::of("saint"),
        key if key == word_key("mt") => Letters::of("mount"),
        key if key == word_key("ft") => Letters::of("fort"),
        _ => word.lexeme.letters,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_share_a_key_and_other_names_do_not() {
        for (one, other) in [
            ("São Paulo", "SAO PAULO"),
            ("The Spider-Man", "Spiderman"),
            ("U.S.", "US"),
            ("Ma & Pa", "Ma and Pa"),
            ("St. Louis", "saint louis"),
            ("A.C. Milan", "AC Milan"),
        ] {
            assert_eq!(Key::of(one), Key::of(other), "{one}");
        }
        for (one, other) in
            [("Aliens", "Alien"), ("A-ha", "Ha"), ("A C", "C"), ("A and R", "R"), ("C", "C++")]
        {
            assert_ne!(Key::of(one), Key::of(other), "{one}");
        }
    }

    #[test]
    fn a_common_noun_shares_a_key_with_its_plural() {
        let common = |name| Key::senses(name)[Kind::Common as usize];
        for (one, other) in [("sour cherries", "sour cherry"), ("cookies", "Cookie"), ("quiches", "quiche")] {
            assert_eq!(common(one), common(other), "{one}");
        }
        assert_ne!(common("AIDS"), common("aid"));
    }
}
