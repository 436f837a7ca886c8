//! Which names belong to a class? Downey et al. 2004: seeds, pattern learning, extraction and assessment.

mod class;
mod findings;
mod full;
mod gold;
mod method;
pub(crate) mod paper;
mod plural;
mod settings;

pub use class::{Class, Label};
pub use findings::{Findings, Instance, Origin, PatternKind, PatternRow};
pub use full::{FullSettings, Step};
pub(crate) use gold::{Gold, Verdicts};
pub use method::extract;
pub use paper::{Ordering, PaperSettings};
pub use settings::{Assessment, Extractors, Method, Settings};

use crate::query::Handler;

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] =
    &[paper::HARVEST, paper::QUOTE, paper::CONTEXTS, full::EVIDENCE, full::MENTIONS, full::QUOTES];
