//! Which pairs of names stand in a relation? `docs/relations.md` explains the method.
//!
//! The classes give each end its [domain](ends). One reading of the corpus [gathers](gather) the statements that join
//! the two. The label's [cues] and the seeds give the first pairs, from which [patterns] are learned. The
//! [assessor] then goes a few rounds, in each of which it weighs the [signals] of every pair.

mod assessor;
mod cues;
mod denials;
mod ends;
mod facts;
mod gather;
mod inquiry;
mod known;
mod label;
mod listing;
mod mentions;
mod numerals;
mod pairing;
mod pairs;
mod patterns;
mod relation;
mod round;
mod signals;
mod snowball;
mod statement;
#[cfg(test)]
mod tests;
mod tokens;
mod training;
mod warnings;

pub use assessor::Assessor;
pub use facts::{Fact, Facts};
pub use known::PairPattern;
pub use relation::{End, Relation, RelationMethod, RelationSettings};
pub use training::{Course, GoldPairs, RelationLesson};

use crate::Result;
use crate::classes::Ranker;
use crate::progress::Progress;
use crate::query::{Corpus, Handler};

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] = &[Handler::of::<gather::GatherStatements>()];

/// The pairs that the corpus puts in `relation`, best first.
///
/// ```
/// use suchas::{Corpus, Relation, RelationSettings, Silent};
///
/// let mut relation: Relation = "capital".parse()?;
/// (relation.of, relation.value) = ("country".parse()?, "city".parse()?);
/// let found = suchas::relate(&Corpus::sample()?, &relation, &RelationSettings::default(), &Silent)?;
/// assert!(found.pairs.iter().any(|fact| (&*fact.subject, &*fact.object) == ("France", "Paris")));
/// # Ok::<(), suchas::Error>(())
/// ```
pub fn relate(
    corpus: &Corpus,
    relation: &Relation,
    settings: &RelationSettings,
    progress: &dyn Progress,
) -> Result<Facts> {
    Assessor::built_in().relate([Ranker::built_in(); 2], corpus, relation, settings, progress)
}
