//! Makes a corpus ten times as large as another, for measuring scale: `tenfold CORPUS OUT`.
//!
//! The first tenth is the corpus itself. In each of the others, the lines are dealt out to pages at random, one
//! word in twelve is swapped for another of the corpus, and one long word in eight has a new spelling throughout.
//! So the vocabulary and the distinct phrases grow, as they do in a real crawl.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use suchas::ReadOptions;
use suchas::internal::{Document, Entry, Reader, find, words};
use xxhash_rust::xxh3::xxh3_64_with_seed;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [corpus, out] = &arguments[..] else { return Err("usage: tenfold CORPUS OUT".into()) };
    let mut documents = Vec::new();
    for file in find(std::slice::from_ref(corpus), &ReadOptions::default())?.files {
        let entries = Reader::open(&file, &ReadOptions::default())?;
        documents.extend(
            entries.filter_map(
                |entry| if let Entry::Document(document) = entry { Some(document) } else { None },
            ),
        );
    }
    fs::create_dir_all(out)?;
    Ok((0..10).into_par_iter().try_for_each(|part| write_part(&documents, part, out))?)
}

fn write_part(documents: &[Document], part: u64, out: &Path) -> io::Result<()> {
    let mut random = ChaCha8Rng::seed_from_u64(part);
    let mut lines: Vec<&str> = documents.iter().flat_map(|document| document.text.lines()).collect();
    lines.shuffle(&mut random);
    let spare: Vec<&str> =
        lines.iter().flat_map(|line| words(line)).map(|word| word.text).take(1 << 16).collect();
    let mut lines = lines.into_iter();
    let mut file = zstd::Encoder::new(File::create_new(out.join(format!("part-{part}.jsonl.zst")))?, 1)?;
    for document in documents {
        let mut text = String::new();
        for line in lines.by_ref().take(document.text.lines().count()).filter(|_| part > 0) {
            let mut end = 0;
            for word in words(line) {
                let spelling = if random.random_ratio(1, 12) {
                    spare[random.random_range(0..spare.len())]
                } else {
                    word.text
                };
                text.extend([word.gap, spelling]);
                if spelling.len() > 7 && xxh3_64_with_seed(spelling.as_bytes(), part).is_multiple_of(8) {
                    text.push(char::from(b'a' + part as u8));
                }
                end = word.end();
            }
            text.extend([&line[end..], "\n"]);
        }
        let (url, text) = match part {
            0 => (document.url.clone(), &document.text),
            _ => (document.url.replacen("://", &format!("://part{part}."), 1), &text),
        };
        file.write_all(format!("{}\n", serde_json::json!({"url": url, "text": text})).as_bytes())?;
    }
    file.finish().map(drop)
}
