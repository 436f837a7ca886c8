//! A shard with any bytes written over it is refused, and if it is open already, answers without a panic or a hang.
//!
//! The input is a list of changes: three bytes of offset and one of value each. Nearly all changes to whole
//! files would only fail the header's checksum.

#![no_main]

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use suchas::{BuildOptions, Corpus, Silent};

#[path = "../tests/cli/questions.rs"]
mod questions;

/// An index's folder, its one shard, and that shard's sound bytes.
static INDEX: LazyLock<(PathBuf, PathBuf, Vec<u8>)> = LazyLock::new(|| {
    // The fuzzer's hook aborts on any panic, even one that a shard turns into a report of damage. One that escapes
    // still ends the run.
    drop(std::panic::take_hook());
    let folder = std::env::temp_dir().join(format!("suchas-fuzz-{}", std::process::id()));
    let pages = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/pages.jsonl");
    suchas::build(&[pages], &folder, BuildOptions::default(), &Silent).unwrap();
    let shard = Corpus::open(&folder).unwrap().index().shards()[0].path().to_owned();
    let sound = fs::read(&shard).unwrap();
    (folder, shard, sound)
});

libfuzzer_sys::fuzz_target!(|changes: &[u8]| {
    let (folder, shard, sound) = &*INDEX;
    let mut bytes = sound.clone();
    for &[low, middle, high, value] in changes.as_chunks().0 {
        bytes[u32::from_le_bytes([low, middle, high, 0]) as usize % sound.len()] = value;
    }
    // In place, since a mapped file must not be cut short.
    let write = |bytes: &[u8]| File::options().write(true).open(shard).unwrap().write_all(bytes).unwrap();
    write(sound);
    let corpus = Corpus::open(folder).unwrap();
    write(&bytes);

    questions::ask_everything(&corpus);
    assert_eq!(Corpus::open(folder).is_ok(), bytes == *sound);
});
