//! How do files and downloads become documents?
//!
//! [`fetch()`] downloads files, [`find()`] picks the data files, and a [`Reader`] turns each into documents and losses.
//! [`typed`] reads the files that people write themselves.

mod content;
mod document;
mod encoding;
mod entries;
mod fetch;
mod fields;
mod find;
mod format;
mod header;
mod html;
mod http;
mod input;
mod json_lines;
mod json_repair;
mod language;
mod line_records;
mod lines;
mod page;
mod parquet_rows;
mod plain_text;
mod reader;
#[cfg(test)]
mod tests;
pub mod typed;
mod unpack;
mod warc;

pub use content::{Content, Digest, Unpacked};
pub use document::{Document, Entry, Loss, MAX_TEXT_BYTES, ReadOptions};
#[cfg(test)]
pub(crate) use fetch::pinned::sha256;
pub use fetch::{FetchOptions, fetch};
pub(crate) use fetch::{check_url, pinned::Pin};
pub(crate) use find::tell_of_stray;
pub use find::{Found, find};
pub(crate) use format::is_named_text;
pub use format::without_compression;
pub use reader::Reader;
