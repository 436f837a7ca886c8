//! Which names belong to a class? Downey et al. 2004: seeds, pattern learning, extraction and assessment.

mod class;
mod findings;
mod full;
mod gold;
mod method;
pub(crate) mod paper;
mod plural;
mod settings;

pub(crate) use class::quoted;
pub use class::{Class, Label};
pub use findings::{Findings, Instance, Origin, PatternKind, PatternRow};
pub(crate) use full::{BELIEVED, Entity, is_listed};
pub use full::{Lesson, Ranker, train};
pub use gold::Gold;
pub(crate) use gold::{Verdicts, plain};
pub use method::extract;
pub use paper::{Hits, Ordering, PaperSettings};
pub use settings::{Assessment, Extractors, Method, Settings};

use crate::query::Handler;

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] =
    &[paper::HARVEST, paper::NAMES, paper::QUOTE, paper::CONTEXTS, full::SIGHTINGS];
