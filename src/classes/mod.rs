//! Which names belong to a class? Downey et al. 2004: seeds, pattern learning, extraction and assessment.

mod class;
mod findings;
mod plural;
mod settings;

pub use class::{Class, Label};
pub use findings::{Findings, Instance, Origin, PatternKind, PatternRow};
pub use settings::{Assessment, Extractors, Method, Settings};

use crate::query::Handler;

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] = &[];
