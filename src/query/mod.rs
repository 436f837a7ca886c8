//! How is a request put to all parts of an index, and how do their answers add up?
//!
//! A [`Corpus`] is the way in. What it does not offer as a method is written as a [`Request`].

mod breakdown;
mod cell;
mod copies;
mod corpus;
mod count;
mod filter;
mod frames;
mod grid;
mod lines;
mod locate;
mod request;
mod search;
mod selection;
mod sieve;
mod sorted_hits;
mod syntax;
mod texts;
mod wildcards;

pub use breakdown::{Group, GroupCount, Grouping};
pub use cell::GridCell;
pub use copies::{Overlap, Span};
pub use corpus::{Corpus, Engine};
pub use filter::Filter;
pub(crate) use filter::Scope;
pub use locate::{Hit, LocateOptions, Located};
pub use request::{Cluster, Encoded, Handler, Request, merge_maps, merge_sorted};
pub use search::Passage;
pub use sieve::Match;
pub(crate) use sieve::Sieve;
pub use sorted_hits::HitOrder;
pub use syntax::parse_query;
pub use wildcards::{PhraseCount, PhraseOptions, PhraseOrder};

pub use crate::index::Count;

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] = &[
    Handler::of::<count::CountPhrases>(),
    Handler::of::<grid::CountGrid>(),
    Handler::of::<breakdown::CountByGroup>(),
    Handler::of::<wildcards::ListPhrases>(),
    Handler::of::<copies::FindSpans>(),
    Handler::of::<copies::FindNgrams>(),
    Handler::of::<search::Search>(),
];

#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
