//! Event roles: learning a model, applying it, and the experiment of Patwardhan & Riloff.

mod experiment;
mod extract;
mod files;
mod learn;
mod saved;

pub use experiment::run_experiment;
pub use extract::{extract_files, extract_matching, extract_texts};
pub use files::{parse_labelled, pattern_table, read_labelled};
pub use learn::{Material, learn, learn_into};
pub use saved::{decode_model, encode_model};
