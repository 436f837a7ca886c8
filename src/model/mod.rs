//! How is a classifier trained and calibrated?
//!
//! Training is deterministic: the same rows in the same order give the same bits on any machine. Callers
//! put their rows in an order that depends on content alone.

mod bootstrap;
mod cascade;
pub mod dense;
mod logistic;
mod network;
mod rows;
mod trees;

pub(crate) use bootstrap::bootstrap_interval;
pub use cascade::{Cascade, Exercise, Question, Signals, Trainer};
pub use logistic::{Example, Logistic};
pub use network::{Case, Network};
pub use rows::{Row, Rows};
pub use trees::{Boosting, Forest};

/// The probability whose log-odds are `score`.
pub fn sigmoid(score: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-score))
}

/// The log-odds of `probability`, which is first kept a little away from 0 and 1 so that they are finite.
pub fn logit(probability: f64) -> f64 {
    const MARGIN: f64 = 1e-12;
    let probability = probability.clamp(MARGIN, 1.0 - MARGIN);
    libm::log(probability / (1.0 - probability))
}
