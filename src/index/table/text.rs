//! The text of a table's shards, read as the table's codes.

use std::cmp::Ordering;
use std::io::{self, Write};

use super::code::{KEY_WORDS, Key, WordCode};
use super::position::{Place, Position};
use super::section;
use crate::index::Shard;
use crate::index::content::Token;
use crate::index::storage::{Array, Kind, SectionFile, SectionWriter, Skewed, prefetch};
use crate::{Error, Result};

const STARTS: Kind = section("shards.starts");
pub(super) const CODES: Kind = section("pieces.codes");

/// So many keys are read in step.
pub(super) const GROUP: usize = 128;

/// Where each shard starts in a new table, and where the last ends.
pub(super) fn starts(lengths: impl Iterator<Item = u32>) -> Result<Vec<Position>> {
    let mut starts = vec![Position::FIRST];
    for length in lengths {
        let end = starts[starts.len() - 1].checked_add(length);
        starts
            .push(end.ok_or_else(|| Error::input("a table cannot hold so many words. Lower --table-words"))?);
    }
    Ok(starts)
}

pub(super) fn write_starts(file: &mut SectionWriter, starts: &[Position]) -> Result<()> {
    file.put(STARTS, &starts.iter().map(|start| start.get()).collect::<Vec<_>>())
}

/// Writes one shard's part of [`CODES`], given the code of each of its words.
pub(super) fn write_codes(out: &mut dyn Write, tokens: &[Token], codes: &[WordCode]) -> io::Result<()> {
    tokens.chunks(1 << 14).try_for_each(|tokens| {
        let codes: Vec<WordCode> = tokens.iter().map(|token| codes[token.word().index()]).collect();
        out.write_all(bytemuck::cast_slice(&codes))
    })
}

/// The words of all the shards of a table.
pub struct Text {
    starts: Vec<Position>,
    parts: Vec<Part>,
}

/// One shard's pieces, and the code of each one's word.
struct Part {
    stream: Skewed,
    codes: Array<WordCode>,
}

impl Part {
    #[inline(always)]
    fn code(&self, piece: u32) -> WordCode {
        self.codes.get(piece as usize).copied().unwrap_or_default()
    }
}

impl Text {
    /// `None` unless `starts` and `codes` fit `shards`.
    pub(super) fn new(shards: &[&Shard], starts: Vec<Position>, codes: &Array<WordCode>) -> Option<Self> {
        let (mut parts, mut pieces) = (Vec::new(), 0..0);
        for (shard, bounds) in shards.iter().zip(starts.windows(2)) {
            bounds[0].checked_add(shard.stream.len()).filter(|&end| end == bounds[1])?;
            pieces = pieces.end..pieces.end + shard.stream.piece_count();
            parts.push(Part { stream: shard.stream.stream.clone(), codes: codes.part(pieces.clone())? });
        }
        (!parts.is_empty() && starts.len() == shards.len() + 1).then_some(Self { starts, parts })
    }

    pub(super) fn open(file: &SectionFile, shards: &[Shard]) -> Result<Self> {
        let starts = file.array::<u64>(STARTS)?.iter().map(|&start| Position::stored(start)).collect();
        Self::new(&shards.iter().collect::<Vec<_>>(), starts, &file.array(CODES)?)
            .ok_or_else(|| file.damaged(STARTS, "does not fit its shards"))
    }

    /// Where the shard of this number starts. One past the last gives the end of the text.
    #[inline(always)]
    pub(super) fn start(&self, shard: usize) -> Position {
        self.starts[shard]
    }

    #[inline(always)]
    pub(super) fn place(&self, position: Position) -> Place {
        let shard = self.starts[1..self.parts.len()].partition_point(|&start| start <= position);
        Place { shard: shard as u32, offset: position.offset_from(self.starts[shard]) }
    }

    #[inline(always)]
    fn part(&self, place: Place) -> &Part {
        &self.parts[place.shard as usize]
    }

    /// The word at `place`.
    #[inline(always)]
    pub fn word(&self, place: Place) -> WordCode {
        let part = self.part(place);
        part.code(part.stream.get(place.offset))
    }

    /// Starts the first of the three loads that reading `count` words from `place` on takes.
    #[inline(always)]
    pub fn prefetch(&self, place: Place, count: u32) {
        self.part(place).stream.prefetch(place.offset, count);
    }

    /// Starts the second, for one word.
    #[inline(always)]
    pub fn prefetch_piece(&self, place: Place) {
        self.part(place).stream.prefetch_item(place.offset);
    }

    /// Starts the third, for one word.
    #[inline(always)]
    pub fn prefetch_word(&self, place: Place) {
        let part = self.part(place);
        prefetch(&part.codes, part.stream.get(place.offset) as usize);
    }

    /// How the words from `place` on compare with `phrase`, for as long as `phrase` is.
    #[inline(always)]
    pub(super) fn compare(&self, place: Place, phrase: &[WordCode]) -> Ordering {
        let part = self.part(place);
        let words = (0..).map(|offset| part.code(part.stream.get(place.offset.wrapping_add(offset))));
        let difference = phrase.iter().zip(words).find(|&(&wanted, word)| word != wanted);
        difference.map_or(Ordering::Equal, |(wanted, word)| word.cmp(wanted))
    }

    /// Reads so many words at each of up to [`GROUP`] places into its key, and leaves the rest of the key to chance.
    /// Each load is started for all of them before any is waited for.
    #[inline(always)]
    pub(super) fn read_keys(&self, wanted: &[(Place, u32)], keys: &mut [Key]) {
        wanted.iter().for_each(|&(place, words)| self.prefetch(place, words));
        // Most words are common, and their codes are in the cache. The others are listed, by key and word.
        let (mut rare, mut count) = ([0u16; GROUP * KEY_WORDS], 0);
        for (index, (&(place, words), key)) in wanted.iter().zip(keys.iter_mut()).enumerate() {
            let part = self.part(place);
            let (units, codes) = (part.stream.window(place.offset), &*part.codes);
            for (word, unit) in units.into_iter().enumerate() {
                let (is_wanted, is_small) = ((word as u32) < words, Skewed::is_small(unit));
                let piece = usize::from(unit) * usize::from(is_wanted & is_small);
                key[word] = codes.get(piece).copied().unwrap_or_default();
                rare[count % rare.len()] = (index * KEY_WORDS + word) as u16;
                count += usize::from(is_wanted & !is_small);
            }
        }
        // Until its code is known, each of those holds what leads to it.
        let (rare, words) = (&rare[..count], keys.as_flattened_mut());
        let place_of =
            |at: u16| wanted[usize::from(at) / KEY_WORDS].0.moved(i32::from(at) % KEY_WORDS as i32);
        for &at in rare {
            let place = place_of(at);
            let stream = &self.part(place).stream;
            words[usize::from(at)].0 = stream.place(place.offset, stream.unit(place.offset));
            stream.prefetch_large(words[usize::from(at)].0);
        }
        for &at in rare {
            let (part, word) = (self.part(place_of(at)), &mut words[usize::from(at)]);
            word.0 = part.stream.large(word.0);
            prefetch(&part.codes, word.0 as usize);
        }
        for &at in rare {
            words[usize::from(at)] = self.part(place_of(at)).code(words[usize::from(at)].0);
        }
    }
}
