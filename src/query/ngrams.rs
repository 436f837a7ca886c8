//! How much of a passage the corpus holds, run by run.

use std::num::NonZeroUsize;

use super::{Corpus, Filter};
use crate::{Result, text};

/// The runs of so many words in one passage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// How many it has. A shorter passage is one run, and one with no word has none.
    pub ngrams: u64,
    /// How many of them have a hit.
    pub found: u64,
}

impl Overlap {
    /// The share that have a hit, from 0 to 1.
    pub fn share(self) -> f64 {
        self.found as f64 / self.ngrams.max(1) as f64
    }
}

impl Corpus {
    /// For each of `passages`, how many of its runs of `words` words have a hit that `filter` lets.
    pub fn overlap<S: AsRef<str>>(
        &self,
        passages: &[S],
        words: NonZeroUsize,
        filter: &Filter,
    ) -> Result<Vec<Overlap>> {
        /// Runs are counted once they come to this much text.
        const BYTES_AT_A_TIME: usize = 16 << 20;
        text::check_lengths(passages)?;
        let mut runs = passages
            .iter()
            .enumerate()
            .flat_map(|(number, passage)| runs(passage.as_ref(), words).map(move |run| (number, run)));
        let mut overlaps = vec![Overlap::default(); passages.len()];
        loop {
            let (mut numbers, mut phrases, mut bytes) = (Vec::new(), Vec::new(), 0);
            while bytes < BYTES_AT_A_TIME
                && let Some((number, run)) = runs.next()
            {
                numbers.push(number);
                phrases.push(run);
                bytes += run.len();
            }
            if phrases.is_empty() {
                return Ok(overlaps);
            }
            for (number, count) in numbers.into_iter().zip(self.count_where(&phrases, filter)?) {
                overlaps[number].ngrams += 1;
                overlaps[number].found += u64::from(count.documents > 0);
            }
        }
    }
}

fn runs(passage: &str, length: NonZeroUsize) -> impl Iterator<Item = &str> {
    let words: Vec<text::Word> = text::words(passage).collect();
    let length = length.get().min(words.len()).max(1);
    (length - 1..words.len()).map(move |last| {
        // The outer runs keep the punctuation at the passage's ends.
        let start = if last + 1 == length { 0 } else { words[last + 1 - length].start };
        &passage[start..if last + 1 == words.len() { passage.len() } else { words[last].end() }]
    })
}
