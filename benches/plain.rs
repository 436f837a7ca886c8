//! The Rust side of `rivals.py`: a plain suffix array over the same words as an index.
//!
//! `plain INDEX FOLDER [LIST]...` writes the words as ids to `FOLDER/words.u32` and their suffix array to
//! `FOLDER/suffixes.u32`, unless they are there. For each file LIST of phrases, it writes beside it their ids
//! (`.ids`), each phrase's length (`.lengths`) and its occurrences by binary search (`.counts`), and prints the
//! nanoseconds that a search took. All numbers in files are little-endian `u32`.

use std::collections::HashMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use libsais::SuffixArrayConstruction;
use suchas::internal::{Index, symbols};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [index, folder, lists @ ..] = &arguments[..] else {
        return Err("usage: plain INDEX FOLDER [LIST]...".into());
    };
    let index = Index::open(index)?;
    // Id 0 is for the words that the index lacks.
    let (mut ids, mut words) = (HashMap::<&str, u32>::new(), Vec::new());
    for shard in index.shards() {
        let id = |word| {
            let next = ids.len() as u32 + 1;
            *ids.entry(shard.vocabulary.word(word)).or_insert(next)
        };
        let own: Vec<u32> = shard.vocabulary.ids().map(id).collect();
        words.extend((0..shard.stream.len()).map(|position| own[shard.stream.word(position).index()]));
    }
    let sorted = folder.join("suffixes.u32");
    if !sorted.exists() {
        write(&folder.join("words.u32"), &words)?;
        let sorting = SuffixArrayConstruction::for_text_mut(bytemuck::cast_slice_mut::<u32, i32>(&mut words));
        write(
            &sorted,
            bytemuck::cast_slice(sorting.in_owned_buffer32().single_threaded().run()?.suffix_array()),
        )?;
    }
    let mut suffixes = vec![0u32; words.len()];
    File::open(&sorted)?.read_exact(bytemuck::cast_slice_mut(&mut suffixes))?;

    for list in lists {
        let ids = |line| symbols(line).iter().map(|word| ids.get(&**word).copied().unwrap_or(0)).collect();
        let phrases: Vec<Vec<u32>> = fs::read_to_string(list)?.lines().map(ids).collect();
        let start = Instant::now();
        let counts: Vec<u32> = phrases.iter().map(|phrase| occurrences(&words, &suffixes, phrase)).collect();
        println!("{}", start.elapsed().as_secs_f64() * 1e9 / phrases.len() as f64);
        write(&list.with_extension("ids"), &phrases.concat())?;
        write(
            &list.with_extension("lengths"),
            &phrases.iter().map(|phrase| phrase.len() as u32).collect::<Vec<_>>(),
        )?;
        write(&list.with_extension("counts"), &counts)?;
    }
    Ok(())
}

fn occurrences(words: &[u32], suffixes: &[u32], phrase: &[u32]) -> u32 {
    let prefix =
        |&position: &u32| &words[position as usize..words.len().min(position as usize + phrase.len())];
    let before = suffixes.partition_point(|position| prefix(position) < phrase);
    (suffixes.partition_point(|position| prefix(position) <= phrase) - before) as u32
}

fn write(path: &Path, numbers: &[u32]) -> std::io::Result<()> {
    fs::write(path, bytemuck::cast_slice(numbers))
}
