//! Finds where one expansion of a pattern stands in one table.

use crate::index::{Hits, Place, Table, WordCode};
use crate::query::filter::Scopes;
use crate::query::selection::Selection;
use crate::query::{Match, Sieve};
use crate::text::{self, Expansion, STAR, Slot, Wildcards};

/// Going through a table's words takes about as long as reading one hit for so many of them.
const WORDS_A_HIT: u64 = if cfg!(test) { u64::MAX } else { 32 };

pub(in crate::query) struct Matcher<'a> {
    pub scopes: &'a Scopes<'a>,
    pub expansion: &'a Expansion,
    /// By slot. Those of globs are unknown.
    pub codes: Vec<WordCode>,
    pub sieve: Sieve,
    matching: Match,
}

/// The part of an expansion from whose hits it is found.
#[derive(Clone)]
pub(in crate::query) struct Anchor {
    /// `None` if all the text is read.
    pub hits: Option<Hits>,
    /// The slot at which they start.
    pub slot: usize,
    /// How many places have to be looked at.
    pub cost: u64,
}

impl<'a> Matcher<'a> {
    /// One for each expansion of `pattern`.
    pub fn all(pattern: &'a Wildcards, scopes: &'a Scopes<'a>, matching: Match) -> Vec<Self> {
        let code = |slot: &Slot| match slot {
            Slot::Symbol(symbol) => scopes.table.dictionary.code(symbol),
            Slot::Glob(..) => WordCode::UNKNOWN,
        };
        let matcher = |expansion: &'a Expansion| Self {
            scopes,
            expansion,
            codes: expansion.slots.iter().map(code).collect(),
            sieve: Sieve::new(&expansion.text, matching).with_any_spelling_of(STAR),
            matching,
        };
        pattern.expansions().iter().map(matcher).collect()
    }

    pub fn table(&self) -> &'a Table {
        self.scopes.table
    }

    /// How many slots from `first` on are no globs.
    pub fn symbols_from(&self, first: usize) -> usize {
        self.expansion.slots[first..].iter().take_while(|slot| matches!(slot, Slot::Symbol(_))).count()
    }

    /// The cheapest: a run of the pattern's own words, the words that fit a glob, or the text that the filter lets.
    pub fn anchor(&self) -> Anchor {
        let (table, slots) = (self.table(), &self.expansion.slots);
        let mut best = Anchor { hits: None, slot: 0, cost: self.scopes.symbols() };
        let consider = |best: &mut Anchor, slot: usize, hits: Hits| {
            if hits.count().occurrences <= best.cost {
                *best = Anchor { cost: hits.count().occurrences, hits: Some(hits), slot };
            }
        };
        let mut first = 0;
        while first < slots.len() {
            let length = if slots[first].is_break() { 0 } else { self.symbols_from(first) };
            if length > 0 {
                consider(&mut best, first, table.find_any([&self.codes[first..first + length]]));
            }
            first += length.max(1);
        }
        for (number, slot) in slots.iter().enumerate() {
            if let Slot::Glob(glob, _) = slot
                && !glob.is_open()
                && best.cost > table.dictionary.capacity() / WORDS_A_HIT
            {
                let words = table.dictionary.codes_where(|word| glob.fits(word));
                consider(&mut best, number, table.find_any(words.chunks(1)));
            }
        }
        best
    }

    /// Whether the word at `place` fits the slot of this number, in any letter case.
    #[inline]
    pub fn fits(&self, slot: usize, place: Place) -> bool {
        let table = self.table();
        let Slot::Glob(glob, _) = &self.expansion.slots[slot] else {
            return table.text.word(place) == self.codes[slot];
        };
        let shard = &table.shards()[place.shard as usize];
        let word = shard.stream.word(place.offset);
        word.is_word() && (glob.is_open() || glob.fits(shard.vocabulary.word(word).as_bytes()))
    }

    /// Whether the expansion starts at `place`, and is written there as closely as is asked.
    fn starts_at(&self, place: Place) -> bool {
        let (slots, stream) = (&self.expansion.slots, &self.table().shards()[place.shard as usize].stream);
        let has_case = |(slot, offset): (&Slot, u32)| match slot {
            Slot::Glob(_, glob) => glob.is_open() || glob.fits(text::nfc(stream.spelling(offset)).as_bytes()),
            Slot::Symbol(_) => true,
        };
        (0..slots.len()).all(|slot| self.fits(slot, place.moved(slot as i32)))
            && (self.matching == Match::Words
                || slots.iter().zip(place.offset..).all(has_case) && self.sieve.passes(stream, place.offset))
    }

    /// Where it starts, as found from `anchor`. A place is left out if one of `earlier` has the same words there.
    pub fn selection<'s>(&'s self, anchor: Anchor, earlier: &'s [Self]) -> Selection<'s, 'a> {
        let Anchor { hits, slot, .. } = anchor;
        let select = move |shard: usize, mut candidates: Vec<u32>| {
            let scope = &self.scopes.of_shards[shard];
            candidates.retain(|&position| scope.holds_position(position));
            candidates.sort_unstable();
            let is_start = |&offset: &u32| {
                let place = Place { shard: shard as u32, offset };
                let has_it = |other: &Self| other.codes.len() == self.codes.len() && other.starts_at(place);
                self.starts_at(place) && !earlier.iter().any(has_it)
            };
            let starts = candidates.into_iter().filter_map(|position| position.checked_sub(slot as u32));
            scope.shard.stream.read_ahead(starts).filter(is_start).collect()
        };
        Selection { scopes: self.scopes, candidates: hits, select: Box::new(select) }
    }

    /// Writes the phrase that starts at `place` over `phrase`, with all that the matching tells apart and no more.
    /// Counted with that matching, it has just the hits that are shown alike.
    pub fn show(&self, place: Place, phrase: &mut String) {
        let shard = &self.table().shards()[place.shard as usize];
        phrase.clear();
        if self.matching == Match::Exact {
            let (stream, mut before) = (&shard.stream, "");
            let positions = (place.offset..).filter(|&position| stream.word(position).is_word());
            for (text::Word { gap, .. }, position) in text::words(&self.expansion.text).zip(positions) {
                let word = stream.spelling(position);
                // After an initial, it takes a line end to make a stop a break.
                let has_break = position > place.offset && !stream.word(position - 1).is_word();
                match has_break && text::break_in(before, gap, word).is_none() {
                    true => phrase.push_str(&gap.replacen(char::is_whitespace, "\n", 1)),
                    false => phrase.push_str(gap),
                }
                phrase.push_str(&text::nfc(word));
                before = word;
            }
            return phrase.push_str(text::edges(&self.expansion.text).1);
        }
        for position in place.offset..place.offset + self.codes.len() as u32 {
            let id = shard.stream.word(position);
            let word = match self.matching {
                Match::Case if id.is_word() => text::nfc(shard.stream.spelling(position)),
                _ => shard.vocabulary.word(id).into(),
            };
            if !(phrase.is_empty()
                || phrase.ends_with(text::is_unspaced) && word.starts_with(text::is_unspaced))
            {
                phrase.push(' ');
            }
            phrase.push_str(&word);
        }
    }
}
