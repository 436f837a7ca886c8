//! Any bytes are read to their end as any streamed format, and as a record's body they come back whole.

#![no_main]

use suchas::ReadOptions;
use suchas::internal::{Entry, Reader};

fn read(name: &str, bytes: Vec<u8>) -> Reader {
    let options = ReadOptions { lines: name == "lines.txt", ..ReadOptions::default() };
    Reader::from_bytes(name, bytes, &options)
}

fn record(kind: &str, body: &[u8]) -> Vec<u8> {
    let header = format!("WARC/1.0\r\nWARC-Type: {kind}\r\nContent-Length: {}\r\n\r\n", body.len());
    [header.as_bytes(), body, b"\r\n\r\n"].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["a.warc.gz", "a.jsonl.zst", "a.txt", "lines.txt"] {
        let mut last_record = 0;
        for entry in read(name, bytes.to_vec()) {
            if let Entry::Document(document) = entry {
                assert!(document.record > last_record, "record numbers rise");
                last_record = document.record;
            }
        }
    }

    let response = [b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n", bytes].concat();
    let file = [record("response", &response), record("conversion", &[b">", bytes].concat())].concat();
    let Some(Entry::Document(last)) = read("a.warc", file).last() else { panic!("the last record is lost") };
    assert_eq!((last.record, &last.text[1..]), (2, &*String::from_utf8_lossy(bytes)));
});
