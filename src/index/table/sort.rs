//! Builds the table of one shard, in time linear in its text.

use std::hint::select_unpredictable;
use std::io;

use libsais::SuffixArrayConstruction;
use rayon::prelude::*;

use super::alphabet::Alphabet;
use super::boundaries::BLOCK;
use super::code::{self, CODE_BITS, Code, KEY_WORDS, WordCode};
use super::dictionary::Dictionary;
use super::pairs::Pair;
use super::search::POSITIONS;
use super::text::{self, CODES};
use super::writer::SearchWriter;
use crate::error::At;
use crate::index::content::{Locator, WordId, WordText};
use crate::index::storage::{Packed, Scratch, SectionWriter, prefetch};
use crate::{Error, Result};

/// The most that is held at once: the text, the suffixes, their overlaps, and the splits or the heads of their codes.
pub(in crate::index) const BYTES_PER_SYMBOL: usize = 13;

/// How far ahead random accesses are prefetched.
const AHEAD: usize = 32;
/// An overlap is the words that two suffixes share, shifted up by this much, and their split.
const SPLIT_BITS: u32 = 7;

/// Writes the table of a shard with this text.
pub(in crate::index) fn write_sorted(file: &mut SectionWriter, shard: WordText) -> Result<()> {
    let WordText { mut text, words, tokens, documents } = shard;
    let (word, mut counts) = (|id: u32| words[id as usize], vec![0; words.len()]);
    text.iter().for_each(|&id| counts[id as usize] += 1);
    let alphabet = Alphabet::new(word, &counts);
    drop(counts);
    let (starts, codes) =
        (text::starts([text.len() as u32].into_iter())?, alphabet.by_id(|at| alphabet.codes[at]));
    text::write_starts(file, &starts)?;
    Dictionary::write(file, word, &codes)?;
    file.put_with(CODES, |out| text::write_codes(out, tokens, &codes))?;
    drop((codes, words));

    translate(&mut text, &alphabet.by_id(|place| place as u32));
    let mut suffixes = sort(&mut text, alphabet.codes.len())?;
    let suffixes = &mut suffixes[..text.len()];
    // No phrase starts with an end or a break. Only the first end stays, so that one suffix is below every phrase.
    let first =
        suffixes.partition_point(|&offset| text[offset as usize] as usize <= WordId::BREAK.index()) - 1;
    let suffixes = &mut suffixes[first..];
    suffixes[0] = 0;

    translate(&mut text, bytemuck::cast_slice(&alphabet.codes));
    let coded =
        Coded { words: bytemuck::cast_slice(&text), break_code: alphabet.codes[WordId::BREAK.index()] };
    let mut writer = SearchWriter::new(file, suffixes.len() as u64)?;
    let positions = suffixes.iter().map(|&offset| starts[0].get() + u64::from(offset));
    let (written, overlaps) = rayon::join(
        || Packed::write(file, POSITIONS, positions, starts[1].get()),
        || coded.overlaps(suffixes),
    );
    written?;
    let (heads, pairs) = rayon::join(|| coded.heads(suffixes), || coded.write_pairs(&overlaps, &mut writer));
    pairs.and_then(|()| writer.extend_heads(&heads)).at(file.path())?;

    // The first suffix has no boundary before it, and the last has none after it.
    let (suffixes, mut splits) = (&mut suffixes[1..], Scratch::<u8>::new(text.len()));
    let parts = coded.parts(suffixes, &mut splits);
    drop(text);
    parts
        .into_par_iter()
        .with_max_len(1)
        .for_each(|(suffixes, splits)| charge_repeats(suffixes, splits, &overlaps, documents));
    drop(overlaps);
    let mut boundaries = splits.iter().zip(&*suffixes).chain([(&(CODE_BITS as u8), &0)]);
    boundaries
        .try_for_each(|(&split, &repeats)| writer.boundaries.push(split, repeats.into()))
        .at(file.path())?;
    writer.finish(file, u64::MAX)
}

fn translate(text: &mut [u32], table: &[u32]) {
    text.par_chunks_mut(1 << 16)
        .for_each(|some| some.iter_mut().for_each(|word| *word = table[*word as usize]));
}

/// The suffix array, and after it the room that libsais worked in.
fn sort(text: &mut [u32], alphabet: usize) -> Result<Scratch<u32>> {
    let mut suffixes = Scratch::new(text.len() + 6 * alphabet.min(text.len() / 24));
    SuffixArrayConstruction::for_text_mut(bytemuck::cast_slice_mut::<u32, i32>(text))
        .in_borrowed_buffer(bytemuck::cast_slice_mut::<u32, i32>(&mut suffixes))
        .single_threaded()
        .run()
        .map_err(|error| {
            Error::Failed(format!("could not sort the suffixes: {error:?}. Try a smaller --memory"))
        })?;
    Ok(suffixes)
}

/// A shard's text as the codes of its table.
struct Coded<'a> {
    words: &'a [WordCode],
    break_code: WordCode,
}

impl Coded<'_> {
    fn heads(&self, suffixes: &[u32]) -> Vec<u64> {
        let heads = suffixes.par_chunks(BLOCK * AHEAD).flat_map_iter(|blocks| {
            blocks.iter().step_by(BLOCK).for_each(|&offset| prefetch(self.words, offset as usize));
            blocks.chunks(BLOCK).map(|block| {
                Code::of(&code::up_to_end(code::key_of(&self.words[block[0] as usize..]))).head()
            })
        });
        heads.collect()
    }

    /// For each position of a word, the overlap of its suffix with the one before it in `suffixes`, up to the
    /// end of a document. From one position to the next it falls by one word at most (Kasai et al. 2001), so
    /// repeated pages cost no more than others.
    fn overlaps(&self, suffixes: &[u32]) -> Scratch<u32> {
        const CHUNK: usize = 1 << 20;
        let (text, mut overlaps) = (self.words, Scratch::new(self.words.len()));
        let predecessors = &mut *overlaps;
        for rank in 1..suffixes.len() {
            prefetch(predecessors, suffixes.get(rank + AHEAD).map_or(0, |&later| later as usize));
            predecessors[suffixes[rank] as usize] = suffixes[rank - 1];
        }
        overlaps.par_chunks_mut(CHUNK).enumerate().for_each(|(number, chunk)| {
            let mut shared = 0usize;
            for offset in 0..chunk.len() {
                prefetch(text, chunk.get(offset + AHEAD).map_or(0, |&later| later as usize + 1));
                let (suffix, predecessor) =
                    (&text[number * CHUNK + offset..], &text[chunk[offset] as usize..]);
                if suffix[0] > self.break_code {
                    while suffix[shared] == predecessor[shared] && suffix[shared] != WordCode::END {
                        shared += 1;
                    }
                    let key =
                        suffix.first_chunk::<KEY_WORDS>().copied().unwrap_or_else(|| code::key_of(suffix));
                    let split = code::shared_bits(&key, shared, (suffix[shared], predecessor[shared]));
                    // The cap is above the length of the longest phrase that is accepted.
                    chunk[offset] =
                        (shared as u32).min(u32::MAX >> SPLIT_BITS) << SPLIT_BITS | u32::from(split);
                }
                shared = shared.saturating_sub(1);
            }
        });
        overlaps
    }

    /// `suffixes` and as many `splits`, in a few parts for each thread. No first word is in two parts.
    fn parts<'a>(
        &self,
        mut suffixes: &'a mut [u32],
        mut splits: &'a mut [u8],
    ) -> Vec<(&'a mut [u32], &'a mut [u8])> {
        let size = suffixes.len() / (4 * rayon::current_num_threads());
        let part = || {
            let last = self.words[*suffixes.get(size).or(suffixes.last())? as usize];
            let length = suffixes.partition_point(|&offset| self.words[offset as usize] <= last);
            Some((suffixes.split_off_mut(..length)?, splits.split_off_mut(..length)?))
        };
        std::iter::from_fn(part).collect()
    }

    /// A pair is new where a suffix shares fewer than two words with the one before it.
    fn write_pairs(&self, overlaps: &[u32], writer: &mut SearchWriter) -> io::Result<()> {
        const CHUNK: usize = 1 << 12;
        let mut pairs = [Pair::default(); CHUNK];
        overlaps.chunks(CHUNK).enumerate().try_for_each(|(number, overlaps)| {
            let mut count = 0;
            for (overlap, pair) in overlaps.iter().zip(self.words[number * CHUNK..].windows(2)) {
                pairs[count] = Pair::of(pair[0], pair[1]);
                let is_phrase = (pair[0] > self.break_code) & (pair[1] != WordCode::END);
                count += usize::from(is_phrase & (overlap >> SPLIT_BITS < 2));
            }
            writer.pairs.extend(&pairs[..count])
        })
    }
}

/// A phrase that goes on in more than one way, while its suffixes are being passed.
struct Fork {
    words: u32,
    /// The latest suffix that shares no more than its words with the one before.
    rank: u32,
    repeats: u32,
}

/// For the boundary before each of `suffixes`, fills in its split and overwrites the suffix with its repeats. A suffix
/// whose document has been seen before is a repeat of the longest phrase that the two share, and is charged to that
/// phrase's last boundary.
fn charge_repeats(suffixes: &mut [u32], splits: &mut [u8], overlaps: &[u32], documents: Locator) {
    const AT_A_TIME: usize = 128;
    // For each document, the rank after its latest suffix.
    let mut after_last = vec![0u32; documents.documents()];
    // Those that the current suffix starts with, shortest first.
    let mut forks: Vec<Fork> = Vec::new();
    let (mut some, mut earlier) = (Vec::with_capacity(AT_A_TIME), Vec::with_capacity(AT_A_TIME));
    for first in (0..suffixes.len()).step_by(AT_A_TIME) {
        // All that misses the cache is loaded first, in loops that take no branch.
        let ranks = first..suffixes.len().min(first + AT_A_TIME);
        some.clear();
        some.extend_from_slice(&suffixes[ranks.clone()]);
        suffixes[ranks.clone()].fill(0);
        some.iter().for_each(|&position| prefetch(overlaps, position as usize));
        some.iter().for_each(|&position| documents.prefetch(position));
        earlier.clear();
        earlier.extend(some.iter().map(|&position| documents.document_at(position)));
        for (document, rank) in earlier.iter_mut().zip(ranks.clone()) {
            *document = std::mem::replace(&mut after_last[*document as usize], rank as u32 + 1);
        }

        for ((rank, &position), &after_previous) in ranks.zip(&some).zip(&earlier) {
            let overlap = overlaps[position as usize];
            let mut fork = Fork { words: overlap >> SPLIT_BITS, rank: rank as u32, repeats: 0 };
            splits[rank] = (overlap % (1 << SPLIT_BITS)) as u8;
            while let Some(Fork { words, rank, repeats }) = forks.pop_if(|open| open.words >= fork.words) {
                fork.repeats = select_unpredictable(words == fork.words, repeats, 0);
                suffixes[rank as usize] = repeats - fork.repeats;
            }
            forks.push(fork);
            // The first fork is where this first word began, and no phrase's hits lie on both sides of it.
            if after_previous > forks[0].rank {
                let shared = forks.partition_point(|fork| fork.rank < after_previous);
                forks[shared].repeats += 1;
            }
        }
    }
    forks.iter().for_each(|fork| suffixes[fork.rank as usize] = fork.repeats);
}
