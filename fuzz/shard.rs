//! A shard or a table with any bytes written over it is refused, and if it is open already, answers without a panic or a hang.
//!
//! The input is a list of changes: three bytes of offset and one of value each. Whether its length is odd
//! chooses the file. Nearly all changes to whole
//! files would only fail the header's checksum.

#![no_main]

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use suchas::{BuildOptions, Corpus, Silent};

#[path = "../tests/cli/questions.rs"]
mod questions;

/// An index's folder, and the path and the sound bytes of its one shard and its one table.
type Sound = (PathBuf, [(PathBuf, Vec<u8>); 2]);

static INDEX: LazyLock<Sound> = LazyLock::new(|| {
    // The fuzzer's hook aborts on any panic, even one that a table turns into a report of damage. One that escapes
    // still ends the run.
    drop(std::panic::take_hook());
    let folder = std::env::temp_dir().join(format!("suchas-fuzz-{}", std::process::id()));
    let pages = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/pages.jsonl");
    suchas::build(&[pages], &folder, BuildOptions::default(), &Silent).unwrap();
    let corpus = Corpus::open(&folder).unwrap();
    let table = &corpus.index().tables()[0];
    (folder, [table.shards()[0].path(), table.path()].map(|path| (path.to_owned(), fs::read(path).unwrap())))
});

libfuzzer_sys::fuzz_target!(|changes: &[u8]| {
    let (folder, files) = &*INDEX;
    let (path, sound) = &files[changes.len() % 2];
    let mut bytes = sound.clone();
    for &[low, middle, high, value] in changes.as_chunks().0 {
        bytes[u32::from_le_bytes([low, middle, high, 0]) as usize % sound.len()] = value;
    }
    // In place, since a mapped file must not be cut short.
    let write = |bytes: &[u8]| File::options().write(true).open(path).unwrap().write_all(bytes).unwrap();
    let corpus = Corpus::open(folder).unwrap();
    write(&bytes);

    questions::ask_everything(&corpus);
    assert_eq!(Corpus::open(folder).is_ok(), bytes == *sound);
    write(sound);
});
