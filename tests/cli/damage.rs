//! An index with a changed byte: `verify` finds it, and nothing panics or hangs.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};

use suchas::{Corpus, Silent};

use crate::questions::ask_everything;
use crate::support::{Sandbox, in_repository};

#[test]
fn every_changed_byte_is_found_and_survived() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["index", in_repository("tests/fixtures/pages.jsonl").to_str().unwrap()]);
    for path in fs::read_dir(sandbox.path("index")).unwrap().map(|entry| entry.unwrap().path()) {
        let mut file = File::options().write(true).open(&path).unwrap();
        let mut put = |offset: usize, byte: u8| {
            file.seek(SeekFrom::Start(offset as u64)).and_then(|_| file.write_all(&[byte])).unwrap();
        };
        for (offset, sound) in fs::read(&path).unwrap().into_iter().enumerate() {
            put(offset, sound ^ [0x01, 0x80, 0xFF][offset % 3]);
            if let Ok(corpus) = Corpus::open(sandbox.path("index")) {
                assert!(corpus.verify(&Silent).is_err(), "{path:?} at {offset}");
                ask_everything(&corpus);
            }
            put(offset, sound);
        }
    }
    sandbox.ok(&["verify"]);
}
