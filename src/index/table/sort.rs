//! Builds the suffix array and what is searched beside it, in time linear in the text.

use libsais::SuffixArrayConstruction;
use rayon::prelude::*;

use super::WordId;
use super::block::{BLOCK, Block};
use super::code::{self, CODE_BITS, Code};
use super::documents::Locator;
use super::pairs::Pairs;
use super::search::{BLOCKS, OVERFLOWS, POSITIONS};
use super::tree::Tree;
use crate::index::storage::{Packed, Scratch, SectionWriter, prefetch};
use crate::{Error, Result};

/// The most that is held at once: the text, the suffixes, their overlaps, and the keys of the tree.
pub(super) const BYTES_PER_SYMBOL: usize = 13;

/// How far ahead random accesses are prefetched.
const AHEAD: usize = 32;
/// An overlap is the words that two suffixes share, shifted up by this much, and their split.
const SPLIT_BITS: u32 = 7;

/// `text` holds word ids, and starts and ends with [`WordId::END`].
pub(super) fn write_suffixes(
    file: &mut SectionWriter,
    mut text: Scratch<u32>,
    documents: Locator,
) -> Result<()> {
    Pairs::write(file, &text)?;
    let mut suffixes = sort(&mut text)?;
    let suffixes = &mut suffixes[..text.len()];
    // No phrase starts with an end or a break. One such suffix stays, so that the first is below every phrase.
    let first = suffixes.partition_point(|&position| !WordId(text[position as usize]).is_word()) - 1;
    let suffixes = &mut suffixes[first..];
    Packed::write(file, POSITIONS, suffixes, text.len())?;

    let head = |block: &[u32]| {
        Code::of(text[block[0] as usize..].iter().copied().take_while(|&word| word != WordId::END.0)).head()
    };
    let heads = suffixes.par_chunks(BLOCK * AHEAD).flat_map_iter(|blocks| {
        blocks.iter().step_by(BLOCK).for_each(|&position| prefetch(&text, position as usize));
        blocks.chunks(BLOCK).map(head)
    });
    Tree::write(file, heads.collect())?;

    let overlaps = overlaps(&text, suffixes);
    drop(text);
    let splits = charge_repeats(suffixes, &overlaps, documents);
    drop(overlaps);
    write_blocks(file, &splits, suffixes)
}

/// The suffix array, and after it the room that libsais worked in.
fn sort(text: &mut [u32]) -> Result<Scratch<u32>> {
    let alphabet = text.par_iter().max().map_or(0, |&largest| largest as usize + 1);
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

/// For each position of a word, the overlap of its suffix with the one before it in `suffixes`, up to the
/// end of a document. From one position to the next it falls by one word at most (Kasai et al. 2001), so
/// repeated pages cost no more than others.
fn overlaps(text: &[u32], suffixes: &[u32]) -> Scratch<u32> {
    const CHUNK: usize = 1 << 20;
    let mut overlaps = Scratch::new(text.len());
    let predecessors = &mut *overlaps;
    for rank in 1..suffixes.len() {
        prefetch(predecessors, suffixes.get(rank + AHEAD).map_or(0, |&later| later as usize));
        predecessors[suffixes[rank] as usize] = suffixes[rank - 1];
    }
    overlaps.par_chunks_mut(CHUNK).enumerate().for_each(|(number, chunk)| {
        let mut shared = 0usize;
        for offset in 0..chunk.len() {
            prefetch(text, chunk.get(offset + AHEAD).map_or(0, |&later| later as usize + 1));
            let (suffix, predecessor) = (&text[number * CHUNK + offset..], &text[chunk[offset] as usize..]);
            if WordId(suffix[0]).is_word() {
                while suffix[shared] == predecessor[shared] && suffix[shared] != WordId::END.0 {
                    shared += 1;
                }
                let split = code::shared_bits(&suffix[..shared], (suffix[shared], predecessor[shared]));
                // The cap is above the length of the longest phrase that is accepted.
                chunk[offset] = (shared as u32).min(u32::MAX >> SPLIT_BITS) << SPLIT_BITS | split;
            }
            shared = shared.saturating_sub(1);
        }
    });
    overlaps
}

/// Returns each boundary's split, and overwrites `suffixes` with each boundary's repeats. A suffix whose
/// document has been seen before is a repeat at the boundary where the two share the fewest words.
fn charge_repeats(suffixes: &mut [u32], overlaps: &[u32], documents: Locator) -> Scratch<u8> {
    let mut splits = Scratch::new(suffixes.len());
    let mut last_rank = vec![0u32; documents.documents()];
    // The boundaries that share fewer words than all later ones so far, as (boundary, words).
    let mut minima: Vec<(u32, u32)> = Vec::new();
    for (boundary, split) in splits[..suffixes.len() - 1].iter_mut().enumerate() {
        prefetch(overlaps, suffixes.get(boundary + AHEAD).map_or(0, |&later| later as usize));
        let position = suffixes[boundary + 1];
        let overlap = overlaps[position as usize];
        let words = overlap >> SPLIT_BITS;
        *split = (overlap % (1 << SPLIT_BITS)) as u8;
        while minima.pop_if(|&mut (_, earlier)| earlier >= words).is_some() {}
        minima.push((boundary as u32, words));
        suffixes[boundary] = 0;

        let previous =
            std::mem::replace(&mut last_rank[documents.document_at(position) as usize], boundary as u32 + 1);
        // The first minimum is where this first word began, and no phrase's hits lie on both sides of it.
        if previous > minima[0].0 {
            suffixes[minima[minima.partition_point(|&(at, _)| at < previous)].0 as usize] += 1;
        }
    }
    // After the last suffix there is no boundary.
    (splits[suffixes.len() - 1], suffixes[suffixes.len() - 1]) = (CODE_BITS as u8, 0);
    splits
}

fn write_blocks(file: &mut SectionWriter, splits: &[u8], repeats: &[u32]) -> Result<()> {
    const AT_ONCE: usize = BLOCK << 11;
    let (mut earlier, mut overflows) = (0, Vec::new());
    file.put_with(BLOCKS, |out| {
        splits.chunks(AT_ONCE).zip(repeats.chunks(AT_ONCE)).try_for_each(|(splits, repeats)| {
            let block = |(splits, repeats): (&[u8], &[u32])| {
                let block = Block::new(splits, repeats, earlier, &mut overflows);
                earlier += repeats.iter().sum::<u32>();
                block
            };
            let blocks: Vec<Block> = splits.chunks(BLOCK).zip(repeats.chunks(BLOCK)).map(block).collect();
            out.write_all(bytemuck::cast_slice(&blocks))
        })
    })?;
    file.put(OVERFLOWS, &overflows)
}
