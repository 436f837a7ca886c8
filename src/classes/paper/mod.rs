//! The methods `baseline` and `paper`: KnowItAll, and the pattern learning that Downey et al. 2004 add to it.
//!
//! [`learn`] gives each class a [`Model`]: its extractors, what they find, and its discriminators. The model
//! then ranks what either set of extractors found by either set of discriminators.

mod accuracy;
mod bootstrap;
mod candidates;
mod discriminator;
mod edges;
mod generic;
mod harvest;
mod hits;
mod model;
mod ordering;
mod patterns;
mod ranking;
mod sample;
mod settings;
mod yields;

pub(crate) use accuracy::{BANDS, Condition, Design, Score, Spending, System};
pub use hits::Hits;
pub(crate) use model::{Model, learn};
pub use ordering::Ordering;
pub use settings::PaperSettings;
pub(crate) use yields::{Trial, Yield};

use crate::query::Handler;

/// With fewer seeds, half of them could neither set a threshold nor estimate a probability.
const LEAST_SEEDS: usize = 4;

pub(super) const HARVEST: Handler = Handler::of::<harvest::Harvest>();
pub(super) const NAMES: Handler = Handler::of::<hits::CountNames>();
pub(super) const QUOTE: Handler = Handler::of::<harvest::Quote>();
pub(super) const CONTEXTS: Handler = Handler::of::<patterns::Contexts>();
