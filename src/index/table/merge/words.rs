//! Joins the vocabularies of the shards of a new table.

use rayon::prelude::*;

use crate::Result;
use crate::error::At;
use crate::index::Shard;
use crate::index::storage::lookup::{Interner, Key};
use crate::index::storage::{Array, SectionWriter};
use crate::index::table::alphabet::Alphabet;
use crate::index::table::code::WordCode;
use crate::index::table::dictionary::Dictionary;
use crate::index::table::text::{self, CODES};
use crate::progress::Progress;

/// Writes the dictionary and the code of each shard's pieces, and returns the latter.
pub(super) fn write(
    file: &mut SectionWriter,
    shards: &[&Shard],
    progress: &dyn Progress,
) -> Result<Array<WordCode>> {
    let (mut words, mut counts) = (Interner::default(), Vec::new());
    for shard in shards {
        progress.checkpoint()?;
        let (ids, own_counts) = rayon::join(|| intern(&mut words, shard), || count_words(shard));
        counts.resize(words.strings().len(), 0);
        ids.into_iter().zip(own_counts).for_each(|(id, count)| counts[id as usize] += u64::from(count));
        shard.release();
    }
    let alphabet = Alphabet::new(|id| words.strings().get(id), &counts);
    let codes = alphabet.by_id(|place| alphabet.codes[place]);
    drop((alphabet, counts));

    let mut spool = file.spool()?;
    for shard in shards {
        progress.checkpoint()?;
        let own: Vec<WordCode> =
            intern(&mut words, shard).into_par_iter().map(|id| codes[id as usize]).collect();
        text::write_codes(&mut spool, &shard.stream.tokens, &own).at(file.path())?;
        shard.release();
    }
    let words = words.into_strings();
    Dictionary::write(file, |id| words.get(id), &codes)?;
    spool.copy_into(file, CODES)?;
    spool.into_array().at(file.path())
}

/// The id in `words` of each word of `shard`.
fn intern(words: &mut Interner, shard: &Shard) -> Vec<u32> {
    const AT_A_TIME: usize = 32;
    let (mut own, mut ids) = (shard.vocabulary.ids().map(|id| shard.vocabulary.word(id)), Vec::new());
    let mut some = Vec::with_capacity(AT_A_TIME);
    while ids.len() < shard.vocabulary.len() {
        some.extend(own.by_ref().take(AT_A_TIME).map(|word| (Key::of(word), word)));
        some.iter().for_each(|&(key, _)| words.prefetch(key));
        ids.extend(some.drain(..).map(|(key, word)| words.intern(key, word)));
    }
    ids
}

/// How often each word of `shard` occurs.
fn count_words(Shard { stream, vocabulary, .. }: &Shard) -> Vec<u32> {
    let (mut pieces, mut words) = (vec![0u32; stream.piece_count()], vec![0; vocabulary.len()]);
    (0..stream.len()).for_each(|position| pieces[stream.piece(position) as usize] += 1);
    (0..).zip(pieces).for_each(|(piece, count)| words[stream.piece_token(piece).word().index()] += count);
    words
}
