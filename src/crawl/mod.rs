//! How do files and downloads become documents?

mod document;

pub use document::{Document, Entry, Loss, MAX_TEXT_BYTES, ReadOptions};
