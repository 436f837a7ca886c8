//! What a word is to those who look for names: a key that is the same in every shard, and a role.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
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
    /// Digits and then a word, which cannot show a capital: "49ers".
    Numbered,
    Article,
    Preposition,
    /// "and" or "or".
    Conjunction,
    /// A small foreign word that stands inside names: "de", "van".
    Particle,
    /// A form in "-ed", or an adverb: it may stand before a noun, but is none.
    Modifier,
    /// A very common verb or adverb, which is a noun only where nothing else fits: "a saw", "the well".
    Verb,
    /// A pronoun, or any other word that no noun phrase holds.
    Function,
}

const PREPOSITIONS: &str = "of in on at to for from by with as into onto over under upon about after before \
    between among amongst through throughout during without within against across along around near via per \
    like unlike than toward towards behind beyond above below off up down out since until despite outside inside";

const PARTICLES: &str = "de del della der den des di da das do dos du la las le les los van von al el bin ibn \
    sur en am im y d l";

const FUNCTION_WORDS: &str = "i me my we us our you your he him his she her it its they them their this that \
    these those there here who whom whose which what when where why how whether while whereas because although \
    though if unless but nor so yet not no yes is are was were be been has have had having does did done \
    cannot could shall should would s t ll ve re all any both each either neither every few \
    many more most much less several certain various numerous some such other others another same own also only \
    just even very too then thus however therefore now often sometimes always never already again once ever rather \
    quite perhaps etc including include includes especially particularly notably one two three four five six seven \
    eight nine ten itself himself herself themselves following according starring featuring involving";

const VERBS: &str = "being can may might must will still well become becomes became becoming make makes made \
    making take takes took taken get gets got give gives gave given go goes went gone come comes came see sees saw \
    seen say says said known found held began begun led won grew grown brought sold built written wrote shown using \
    use uses cause causes causing contain contains containing occur occurs remain remains require requires";

const ADVERB_ENDINGS: [&str; 11] =
    ["ally", "ully", "ely", "tly", "sly", "rly", "dly", "gly", "nly", "hly", "ably"];

/// The words whose role their spelling does not tell.
static LISTED_ROLES: LazyLock<FxHashMap<&str, Role>> = LazyLock::new(|| {
    let lists = [
        ("a an the", Role::Article),
        ("and or", Role::Conjunction),
        (PREPOSITIONS, Role::Preposition),
        (PARTICLES, Role::Particle),
        (VERBS, Role::Verb),
        (FUNCTION_WORDS, Role::Function),
    ];
    lists.iter().flat_map(|&(words, role)| words.split_whitespace().map(move |word| (word, role))).collect()
});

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
    pub const fn of(text: &str) -> Self {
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
pub(crate) struct Lexeme {
    pub(super) letters: Letters,
    /// What a noun and its regular plural share.
    pub(super) stem: Letters,
    /// Its last four bytes, with zeros before a shorter word.
    pub ending: [u8; 4],
    pub role: Role,
    /// Whether it ends as a regular plural does.
    pub is_plural: bool,
    pub is_ascii: bool,
}

impl Lexeme {
    pub fn of(folded: &str) -> Self {
        let unaccented: String;
        let word = if folded.is_ascii() {
            folded
        } else {
            // Only the accents of European alphabets are optional in spelling.
            unaccented = folded.nfd().filter(|&c| !(is_combining_mark(c) && c < '\u{370}')).collect();
            &unaccented
        };
        let mut ending = [0; 4];
        ending.iter_mut().rev().zip(word.bytes().rev()).for_each(|(place, byte)| *place = byte);
        let singular =
            word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with(['s', 'u', 'i']));
        Self {
            letters: Letters::of(word),
            stem: stem(singular.unwrap_or(word)),
            ending,
            role: LISTED_ROLES.get(folded).copied().unwrap_or_else(|| role_by_spelling(word)),
            is_plural: singular.is_some(),
            is_ascii: folded.is_ascii(),
        }
    }

    /// The same for every letter case, with or without accents.
    #[inline]
    pub fn key(&self) -> u64 {
        self.letters.hash
    }

    /// A [`Self::key`] that a noun shares with its regular plural.
    #[inline]
    pub fn stem_key(&self) -> u64 {
        self.stem.hash
    }

    /// Its length in bytes.
    #[inline]
    pub fn length(&self) -> u32 {
        self.letters.bytes
    }
}

fn role_by_spelling(word: &str) -> Role {
    let letters = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_past = word.ends_with("ed") && !word.ends_with("eed");
    let is_adverb = word.ends_with("ly") && ADVERB_ENDINGS.iter().any(|ending| word.ends_with(ending));
    if letters.len() < word.len() {
        // Ordinals, decades and most units have fewer letters.
        let is_word = letters.len() > 2 && letters.bytes().all(|byte| byte.is_ascii_alphabetic());
        if is_word { Role::Numbered } else { Role::Number }
    } else if word.len() > 3 && (is_past || is_adverb) {
        Role::Modifier
    } else {
        Role::Content
    }
}

/// Of a word without a plural's "s". Spelling does not tell "cookie" from "cherrie", nor "quiche" from "peache", so
/// a singular is shortened as a plural is.
fn stem(word: &str) -> Letters {
    if let Some(start) = word.strip_suffix("ie").filter(|start| start.len() > 1) {
        Letters::of(start).then(Letters::of("y"))
    } else if word.len() > 3
        && ["che", "she", "sse", "xe", "toe", "goe"].iter().any(|end| word.ends_with(end))
    {
        Letters::of(&word[..word.len() - 1])
    } else {
        Letters::of(word)
    }
}
