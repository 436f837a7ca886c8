//! Turns mentions into features, and each candidate into a vector of them.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mentions::{Mention, Spelling};
use super::symbols::{self, NAME, NONE, RARE, Symbol};
use super::{FullSettings, Step};

/// Features are chosen from so many mentions, with no more than [`MENTIONS_OF_EACH`] of one candidate.
const MENTIONS_TO_CHOOSE_FROM: usize = 2_500_000;
const MENTIONS_OF_EACH: usize = 32;
/// A feature must be shared by so many of those candidates.
const LEAST_NAMES: usize = 3;
/// A feature counts by this power of the number of mentions that have it.
const REPEAT_POWER: f32 = 0.15;
/// Added to the squares of a vector before it is scaled.
const DAMPING: f32 = 180.0;

/// What a feature's symbols mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Family {
    /// So many of them stand before the name, and the rest after it.
    Context(u8),
    /// The same around a name in quotes.
    QuotedContext(u8),
    Nearby,
    Topic,
    IsA,
    FirstWord,
    LastWord,
    /// The symbols are pairs of bytes.
    Ending,
    /// The first symbol is a [`Spelling::look`].
    Look,
}

/// Something that may be true of a mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Feature {
    family: Family,
    symbols: [Symbol; 3],
}

impl Feature {
    fn word(family: Family, symbol: Symbol) -> Self {
        Self { family, symbols: [symbol, NONE, NONE] }
    }

    /// It as one number, which sorts and hashes faster.
    #[inline]
    fn code(self) -> u64 {
        let family = match self.family {
            Family::Context(before) => before,
            Family::QuotedContext(before) => 4 + before,
            Family::Nearby => 8,
            Family::Topic => 9,
            Family::IsA => 10,
            Family::FirstWord => 11,
            Family::LastWord => 12,
            Family::Ending => 13,
            Family::Look => 14,
        };
        self.symbols.iter().fold(family.into(), |code, &symbol| code << 16 | u64::from(symbol))
    }

    /// How many symbols it has, if it is a phrase around the name.
    pub fn phrase_length(self) -> f64 {
        let is_phrase = matches!(self.family, Family::Context(_) | Family::QuotedContext(_) | Family::IsA);
        self.symbols.iter().filter(|&&symbol| is_phrase && symbol != NONE).count() as f64
    }

    /// The ranks of the words that [`Self::describe`] needs.
    pub fn words(self) -> impl Iterator<Item = usize> {
        let has_words = !matches!(self.family, Family::Ending | Family::Look);
        self.symbols.into_iter().filter(move |_| has_words).filter_map(symbols::word_rank)
    }

    /// It in words. `word` gives the word of each rank.
    pub fn describe<'a>(self, word: &impl Fn(usize) -> &'a str) -> String {
        let written = |before: u8, slot: &str| {
            let (mut text, (before, after)) = (String::new(), self.symbols.split_at(before.into()));
            before.iter().for_each(|&symbol| symbols::write(symbol, word, &mut text));
            symbols::write_word(slot, &mut text);
            after.iter().for_each(|&symbol| symbols::write(symbol, word, &mut text));
            text
        };
        match self.family {
            Family::Context(before) => written(before, "<X>"),
            Family::QuotedContext(before) => written(before, "“<X>”"),
            Family::Nearby => written(0, "<X> near:"),
            Family::Topic => written(0, "<X> on a page about:"),
            Family::IsA => written(0, "<X> is a …"),
            Family::FirstWord => written(0, "<X> starts with:"),
            Family::LastWord => written(0, "<X> ends with:"),
            Family::Ending => {
                let bytes: Vec<u8> = self.symbols.iter().flat_map(|pair| pair.to_be_bytes()).collect();
                format!("<X> ends with: -{}", String::from_utf8_lossy(&bytes).replace(['\0', '\u{FFFD}'], ""))
            }
            Family::Look => {
                let looks = (0..).zip(Spelling::LOOKS).filter(|(bit, _)| self.symbols[0] >> bit & 1 == 1);
                let looks: Vec<&str> = looks.map(|look| look.1).collect();
                format!(
                    "<X> has: {}",
                    if looks.is_empty() { "one word".to_owned() } else { looks.join(", ") }
                )
            }
        }
    }
}

/// Calls `visit` with each feature of what stands around `mention`.
#[inline]
pub(super) fn for_each_around(mention: &Mention, mut visit: impl FnMut(Feature)) {
    let ([l1, l2, l3], [r1, r2, r3]) = (mention.left, mention.right);
    let family = if mention.spelling.is_quoted { Family::QuotedContext } else { Family::Context };
    let contexts = [
        (1, [l1, NONE, NONE]),
        (0, [r1, NONE, NONE]),
        (2, [l2, l1, NONE]),
        (0, [r1, r2, NONE]),
        (1, [l1, r1, NONE]),
        (3, [l3, l2, l1]),
        (0, [r1, r2, r3]),
        (2, [l2, l1, r1]),
        (1, [l1, r1, r2]),
    ];
    for (before, symbols) in contexts {
        let general = symbols.map(|symbol| symbol.min(NAME));
        visit(Feature { family: family(before), symbols: general });
        if general != symbols && symbols[2] == NONE {
            visit(Feature { family: family(before), symbols });
        }
    }
    if mention.spelling.is_quoted {
        visit(Feature::word(family(0), NONE));
    }
    let words = [
        (Family::Nearby, &mention.nearby[..]),
        (Family::Topic, &mention.topic),
        (Family::IsA, &[mention.is_a]),
    ];
    for (family, symbols) in words {
        symbols
            .iter()
            .take_while(|&&symbol| symbol != NONE)
            .for_each(|&symbol| visit(Feature::word(family, symbol)));
    }
}

/// Calls `visit` with each feature of a name's own words.
fn for_each_within(spelling: &Spelling, mut visit: impl FnMut(Feature)) {
    let words = [(Family::FirstWord, spelling.first), (Family::LastWord, spelling.last)];
    words
        .into_iter()
        .filter(|word| word.1 != RARE)
        .for_each(|(family, word)| visit(Feature::word(family, word)));
    let [fourth, third, second, last] = spelling.ending;
    for start in [[0, 0], [0, third], [fourth, third]] {
        let symbols = [Symbol::from_be_bytes(start), Symbol::from_be_bytes([second, last]), NONE];
        visit(Feature { family: Family::Ending, symbols });
    }
    visit(Feature::word(Family::Look, spelling.look.into()));
}

/// Calls `visit` with the features of a name's `mentions`, but with those of the context only for the `shown`.
pub(super) fn for_each_of_name(
    mentions: &[Mention],
    shown: impl Fn(&Mention) -> bool,
    mut visit: impl FnMut(Feature),
) {
    mentions.iter().filter(|mention| shown(mention)).for_each(|mention| for_each_around(mention, &mut visit));
    mentions.iter().take(1).for_each(|mention| for_each_within(&mention.spelling, &mut visit));
}

/// The features that several candidates share, numbered from the commonest.
pub(super) struct Dictionary {
    numbers: FxHashMap<u64, u32>,
    /// What each counts for in a vector: the rarer, the more.
    pub values: Vec<f32>,
    /// What a feature's value is multiplied by, for each number of times that a name has it.
    repeats: [f32; 1 << REPEAT_BITS],
}

/// So many of the lowest bits of a vector's entry say how often the name has the feature.
const REPEAT_BITS: u32 = 8;

/// A candidate's features.
#[derive(Clone, Default)]
pub(super) struct Vector {
    entries: Box<[u32]>,
    pub scale: f32,
}

impl Dictionary {
    /// `names` are the mentions of each candidate, the commonest first.
    pub fn of<'a>(names: impl Iterator<Item = &'a [Mention]>, settings: &FullSettings) -> Self {
        let mut room = MENTIONS_TO_CHOOSE_FROM;
        let names: Vec<&[Mention]> = (names
            .map(|mentions| &mentions[..mentions.len().min(MENTIONS_OF_EACH)]))
        .take_while(|mentions| room.checked_sub(mentions.len()).inspect(|&left| room = left).is_some())
        .collect();
        let mut codes: Vec<u64> = (names.par_iter())
            .flat_map_iter(|mentions| {
                let mut codes = Vec::with_capacity(mentions.len() * 24);
                for_each_of_name(mentions, |_| true, |feature| codes.push(feature.code()));
                codes.sort_unstable();
                codes.dedup();
                codes
            })
            .collect();
        codes.par_sort_unstable();
        let weight = |code: u64| {
            let from = |family| code >= Feature::word(family, NONE).code();
            let (step, weight) = match () {
                _ if from(Family::FirstWord) => (Step::Spelling, 0.5),
                _ if from(Family::IsA) => return 1.0,
                _ if from(Family::Topic) => (Step::Topics, 0.4),
                _ if from(Family::Nearby) => (Step::NearbyWords, 0.7),
                _ => return 1.0,
            };
            if settings.has(step) { weight } else { 0.0 }
        };
        let shared = codes.chunk_by(|one, other| one == other).filter(|same| same.len() >= LEAST_NAMES);
        let mut shared: Vec<(usize, u64)> =
            shared.map(|same| (same.len(), same[0])).filter(|&(_, code)| weight(code) > 0.0).collect();
        shared.par_sort_unstable_by(|one, other| other.cmp(one));
        let value = |&(count, code): &(usize, u64)| {
            (weight(code) * libm::log(1.0 + names.len() as f64 / count as f64).sqrt()) as f32
        };
        Self {
            numbers: shared.iter().map(|feature| feature.1).zip(0..).collect(),
            values: shared.iter().map(value).collect(),
            repeats: std::array::from_fn(|times| libm::powf(times as f32 + 1.0, REPEAT_POWER)),
        }
    }

    pub fn number(&self, feature: Feature) -> Option<u32> {
        self.numbers.get(&feature.code()).copied()
    }

    /// The vector of a name with these mentions, in which only the contexts of the `shown` count.
    pub fn vector(&self, mentions: &[Mention], shown: impl Fn(&Mention) -> bool) -> Vector {
        let mut codes = Vec::with_capacity(mentions.len() * 24);
        for_each_of_name(mentions, shown, |feature| codes.push(feature.code()));
        let mut numbers = Vec::with_capacity(codes.len());
        numbers.extend(codes.iter().filter_map(|code| self.numbers.get(code).copied()));
        numbers.sort_unstable();
        let entry = |same: &[u32]| same[0] << REPEAT_BITS | (same.len().min(1 << REPEAT_BITS) - 1) as u32;
        let mut entries = Vec::with_capacity(numbers.chunk_by(u32::eq).count());
        entries.extend(numbers.chunk_by(u32::eq).map(entry));
        let mut vector = Vector { entries: entries.into(), scale: 1.0 };
        // A name with few features stays short of unit length, and so near the middle of the scores.
        let squares: f32 = self.row(&vector).map(|(_, value)| value * value).sum();
        vector.scale = (squares + DAMPING).sqrt().recip();
        vector
    }

    /// A model's `weights` times the features' values, for [`Self::dot`].
    pub fn folded(&self, weights: &[f32]) -> Vec<f32> {
        self.values
            .iter()
            .zip(weights.iter().chain(std::iter::repeat(&0.0)))
            .map(|(value, weight)| value * weight)
            .collect()
    }

    /// The product of [`Self::row`] and a model's weights.
    pub fn dot(&self, vector: &Vector, folded: &[f32]) -> f64 {
        let term =
            |&entry: &u32| folded[(entry >> REPEAT_BITS) as usize] * self.repeats[usize::from(entry as u8)];
        f64::from(vector.entries.iter().map(term).sum::<f32>() * vector.scale)
    }

    /// The features of `vector`, with their values.
    #[inline]
    pub fn row(&self, vector: &Vector) -> impl Iterator<Item = (u32, f32)> {
        vector.entries.iter().map(|&entry| {
            let (number, repeats) = (entry >> REPEAT_BITS, usize::from(entry as u8));
            (number, self.values[number as usize] * self.repeats[repeats] * vector.scale)
        })
    }
}
