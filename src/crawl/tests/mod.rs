//! Whole files through [`Reader`].

mod damage;
mod files;
mod records;
mod tables;

use std::io::Write;

use super::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ::zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A record with these header lines, which claims to be `length` long.
fn record_of_length(header: &str, length: impl std::fmt::Display, body: &[u8]) -> Vec<u8> {
    [format!("WARC/1.0\r\nContent-Length: {length}\r\n{header}\r\n\r\n").as_bytes(), body, b"\r\n\r\n"]
        .concat()
}

fn record(header: &str, body: &[u8]) -> Vec<u8> {
    record_of_length(header, body.len(), body)
}

const CONVERSION: &str =
    "WARC-Type: conversion\r\nWARC-Target-URI: http://example.org/\r\nContent-Type: text/plain";

fn wet(text: &str) -> Vec<u8> {
    record(CONVERSION, text.as_bytes())
}

/// The entries of a file, by kind.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    documents: Vec<Document>,
    losses: Vec<Loss>,
    remarks: Vec<&'static str>,
}

impl Outcome {
    fn of(reader: impl Iterator<Item = Entry>) -> Self {
        let mut outcome = Self::default();
        for entry in reader {
            match entry {
                Entry::Document(document) => outcome.documents.push(document),
                Entry::Loss(loss) => outcome.losses.push(loss),
                Entry::Remark(remark) => outcome.remarks.push(remark),
            }
        }
        outcome
    }

    fn texts(&self) -> Vec<&str> {
        self.documents.iter().map(|document| document.text.as_str()).collect()
    }

    /// The texts of a file that lost nothing.
    #[track_caller]
    fn clean_texts(&self) -> Vec<&str> {
        assert_eq!(self.losses, []);
        self.texts()
    }

    #[track_caller]
    fn assert_one_loss(&self, offset: usize, cause: &str) {
        let matches =
            matches!(&self.losses[..], [loss] if loss.offset == offset as u64 && loss.cause.contains(cause));
        assert!(matches, "expected {cause:?} at {offset}, found {:?}", self.losses);
    }
}

fn read_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Outcome {
    Outcome::of(Reader::from_bytes(name, bytes.as_ref().to_vec(), options))
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Outcome {
    read_with(name, bytes, &ReadOptions::default())
}

#[test]
fn a_reader_can_move_between_threads() {
    let reader = Reader::from_bytes("a.wet", wet("one"), &ReadOptions::default());
    assert_eq!(std::thread::spawn(|| Outcome::of(reader)).join().unwrap().clean_texts(), ["one"]);
}
