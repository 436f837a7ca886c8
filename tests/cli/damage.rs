//! An index with a changed byte: opening or `verify` finds it, and a reader that has it open neither panics nor
//! hangs.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};

use suchas::{Corpus, Silent};

use crate::questions::ask_everything;
use crate::support::{Sandbox, in_repository};

/// Only opening reads them.
const HEADER_BYTES: usize = 4096;

#[test]
fn every_changed_byte_is_found_and_survived() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["index", in_repository("tests/fixtures/pages.jsonl").to_str().unwrap()]);
    for path in fs::read_dir(sandbox.path("index")).unwrap().map(|entry| entry.unwrap().path()) {
        let mut file = File::options().write(true).open(&path).unwrap();
        let open = Corpus::open(sandbox.path("index")).unwrap();
        let is_manifest = path.ends_with("manifest.suchas");
        let mut put = |offset: usize, byte: u8| {
            file.seek(SeekFrom::Start(offset as u64)).and_then(|_| file.write_all(&[byte])).unwrap();
        };
        for (offset, sound) in fs::read(&path).unwrap().into_iter().enumerate() {
            put(offset, sound ^ [0x01, 0x80, 0xFF][offset % 3]);
            if let Ok(corpus) = Corpus::open(sandbox.path("index")) {
                assert!(is_manifest && corpus.verify(&Silent).is_err(), "{path:?} at {offset}");
            }
            if !is_manifest && offset >= HEADER_BYTES {
                ask_everything(&open);
            }
            put(offset, sound);
        }
    }
    sandbox.ok(&["verify"]);
}

#[cfg(unix)]
#[test]
fn a_copied_file_is_checked_once_and_again_when_it_changes() {
    let sandbox = Sandbox::with_sample(&[]);
    let expected = sandbox.ok(&["count", "city"]);
    let receipts = || fs::read_dir(sandbox.path(".cache/suchas")).map_or(0, Iterator::count);
    assert_eq!(receipts(), 0);

    let paths = fs::read_dir(sandbox.path("index")).unwrap().map(|entry| entry.unwrap().path());
    paths.for_each(|path| {
        sandbox.write(&format!("copy/{}", path.file_name().unwrap().display()), fs::read(&path).unwrap())
    });
    let (count, shard) = (["count", "city", "--index", "copy"], Corpus::open(sandbox.path("index")).unwrap());
    let shard = sandbox.path("copy").join(shard.index().shards().next().unwrap().path().file_name().unwrap());
    let untouched = fs::metadata(sandbox.path("copy")).unwrap().modified().unwrap();
    assert_eq!([sandbox.ok(&count), sandbox.ok(&count)], [expected.as_str(); 2]);
    assert_eq!((receipts(), fs::metadata(sandbox.path("copy")).unwrap().modified().unwrap()), (2, untouched));

    // The size and the time of modification stay, as after `rsync --inplace --times`.
    let (mut file, before) =
        (File::options().write(true).open(&shard).unwrap(), fs::metadata(&shard).unwrap());
    file.seek(SeekFrom::Start(before.len() / 3)).and_then(|_| file.write_all(&[0; 4096])).unwrap();
    file.set_modified(before.modified().unwrap()).unwrap();
    for command in
        [&count[..], &["locate", "city", "--index", "copy"], &["index", "sample.wet", "--index", "copy"]]
    {
        assert_eq!(sandbox.says(command, 2, "is damaged").stdout, "");
    }
}
