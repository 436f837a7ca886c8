//! Finds names in text that is in no index.

use std::ops::Range;

use super::lists::Names;
use super::sentences::{Sentence, typed_words};
use crate::text;

/// The bytes of each proper name in one `sentence`, in order. They are found by capitals and quotes alone.
pub(crate) fn proper_names(sentence: &str) -> Vec<Range<usize>> {
    let (mut typed, mut names) = (Sentence::default(), Names::default());
    typed.words = typed_words(sentence);
    names.read_proper(&typed);
    let words: Vec<text::Word> = text::words(sentence).collect();
    names.heads().iter().map(|name| words[name.words.start].start..words[name.words.end - 1].end()).collect()
}
