//! Finds the stretches of passages that the corpus has. Copies differ in how they are wrapped, so here a break counts
//! as a space, in the passage and in the corpus.

mod ngrams;
mod passage;
mod spans;
#[cfg(test)]
mod tests;

pub(super) use ngrams::FindNgrams;
pub use ngrams::Overlap;
pub(super) use spans::FindSpans;
pub use spans::Span;
