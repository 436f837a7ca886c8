//! What a word is to those who look for names: a key that is the same in every shard, and a role.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What a word does in an English phrase, as far as its spelling tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// It may be a noun or an adjective.
    #[default]
    Content,
    /// It starts with a digit.
    Number,
    Article,
    Preposition,
    /// "and" or "or".
    Conjunction,
    /// A small foreign word that stands inside names: "de", "van".
    Particle,
    /// A form in "-ed", or an adverb: it may stand before a noun, but is none.
    Modifier,
    /// A pronoun, a very common verb, or any other word that no noun phrase holds.
    Function,
}

const PREPOSITIONS: &str = "of in on at to for from by with as into onto over under upon about after before \
    between among amongst through throughout during without within against across along around near via per \
    like unlike than toward towards behind beyond above below off up down out since until despite outside inside";

const PARTICLES: &str = "de del della der den des di da das do dos du la las le les los van von al el bin ibn \
    sur en am im y d l";

const FUNCTION_WORDS: &str = "i me my we us our you your he him his she her it its they them their this that \
    these those there here who whom whose which what when where why how whether while whereas because although \
    though if unless but nor so yet not no yes is are was were be been being has have had having does did done \
    can cannot could may might must shall should will would s t ll ve re all any both each either neither every few \
    many more most much less several certain various numerous some such other others another same own also only just even very too then \
    thus however therefore now often sometimes always never still already again once ever well rather quite \
    perhaps etc including include includes especially one two three four five six seven eight nine ten \
    itself himself herself themselves become becomes became becoming make makes made making take takes took \
    taken get gets got give gives gave given go goes went gone come comes came see sees saw seen say says said \
    known found held began begun led won grew grown brought sold built written wrote shown using use uses \
    cause causes causing contain contains containing occur occurs remain remains require requires \
    following according starring featuring involving";

const ADVERB_ENDINGS: [&str; 11] =
    ["ally", "ully", "ely", "tly", "sly", "rly", "dly", "gly", "nly", "hly", "ably"];

/// The words whose role their spelling does not tell.
pub(super) fn listed_roles() -> impl Iterator<Item = (&'static str, Role)> {
    let lists = [
        ("a an the", Role::Article),
        ("and or", Role::Conjunction),
        (PREPOSITIONS, Role::Preposition),
        (PARTICLES, Role::Particle),
        (FUNCTION_WORDS, Role::Function),
    ];
    lists.into_iter().flat_map(|(words, role)| words.split_whitespace().map(move |word| (word, role)))
}

/// A hash of letters that does not depend on how they are split into words, so that "Spider-Man" and
/// "Spiderman" have the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Letters {
    pub hash: u64,
    bytes: u32,
}

impl Letters {
    const BASE: u64 = 0x9E37_79B9_7F4A_7C15;
    const POWERS: [u64; 32] = {
        let (mut powers, mut index) = ([1u64; 32], 1);
        while index < powers.len() {
            powers[index] = powers[index - 1].wrapping_mul(Self::BASE);
            index += 1;
        }
        powers
    };

    #[inline]
    const fn of(text: &str) -> Self {
        let (mut hash, mut index) = (0u64, 0);
        while index < text.len() {
            hash = hash.wrapping_add(text.as_bytes()[index] as u64).wrapping_mul(Self::BASE);
            index += 1;
        }
        Self { hash, bytes: text.len() as u32 }
    }

    #[inline]
    pub fn then(self, next: Self) -> Self {
        let power = Self::POWERS.get(next.bytes as usize).copied();
        Self {
            hash: self
                .hash
                .wrapping_mul(power.unwrap_or_else(|| Self::BASE.wrapping_pow(next.bytes)))
                .wrapping_add(next.hash),
            bytes: self.bytes.wrapping_add(next.bytes),
        }
    }
}

/// The key of a word that is in small letters and has no accent.
#[inline]
pub(crate) const fn word_key(word: &str) -> u64 {
    Letters::of(word).hash
}

/// Stirs `value` into `hash`.
#[inline]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value ^ 0x2D35_8DCC_AA6C_78A5) * 0x8BB8_4B93_962E_ACC9;
    product as u64 ^ (product >> 64) as u64
}

/// What is the same wherever a word stands.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub(super) letters: Letters,
    /// Without the ending of a regular plural.
    pub(super) singular: Letters,
    /// Its last four bytes, with zeros before a shorter word.
    pub ending: [u8; 4],
    pub role: Role,
}

impl Entry {
    /// The entry of a folded word, unless it is among the [`listed_roles`].
    pub(super) fn of(folded: &str) -> Self {
        let unaccented: String;
        let word = if folded.is_ascii() {
            folded
        } else {
            // Only the accents of European alphabets are optional in spelling.
            unaccented = folded.nfd().filter(|&c| !(is_combining_mark(c) && c < '\u{370}')).collect();
            &unaccented
        };
        let is_past = word.ends_with("ed") && !word.ends_with("eed");
        let is_adverb = word.ends_with("ly") && ADVERB_ENDINGS.iter().any(|ending| word.ends_with(ending));
        let role = if word.starts_with(|c: char| c.is_ascii_digit()) {
            Role::Number
        } else if word.len() > 3 && (is_past || is_adverb) {
            Role::Modifier
        } else {
            Role::Content
        };
        let mut ending = [0; 4];
        ending.iter_mut().rev().zip(word.bytes().rev()).for_each(|(place, byte)| *place = byte);
        let letters = Letters::of(word);
        Self { letters, singular: singular(word).unwrap_or(letters), ending, role }
    }

    /// The same for every letter case, with or without accents.
    #[inline]
    pub fn key(&self) -> u64 {
        self.letters.hash
    }

    /// Its length in bytes.
    #[inline]
    pub fn length(&self) -> u32 {
        self.letters.bytes
    }
}

fn singular(word: &str) -> Option<Letters> {
    let stem = word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with(['s', 'u', 'i']))?;
    Some(if let Some(stem) = stem.strip_suffix("ie").filter(|stem| stem.len() > 1) {
        Letters::of(stem).then(Letters::of("y"))
    } else if ["che", "she", "sse", "xe", "toe", "goe"].iter().any(|ending| stem.ends_with(ending)) {
        Letters::of(&stem[..stem.len() - 1])
    } else {
        Letters::of(stem)
    })
}
