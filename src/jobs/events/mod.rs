//! Event roles: learning a model, applying it, and the experiment of Patwardhan & Riloff.

mod experiment;
mod extract;
mod files;
mod learn;

pub use experiment::run_experiment;
pub use extract::Loaded;
pub use learn::{Material, learn};
