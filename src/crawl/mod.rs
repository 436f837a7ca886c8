//! How do files and downloads become documents?
//!
//! [`find`] picks the data files, and a [`Reader`] turns each into documents and losses. [`typed`] reads the
//! files that people write themselves.

mod document;
mod entries;
mod fields;
mod find;
mod format;
mod input;
mod json_lines;
mod language;
mod page;
mod reader;
pub mod typed;
mod unpack;
mod warc;

pub use document::{Document, Entry, Loss, MAX_TEXT_BYTES, ReadOptions};
pub use find::{Found, find};
pub use reader::Reader;
