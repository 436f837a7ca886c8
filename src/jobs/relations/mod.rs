//! Tables of pairs: the job `relate`.

mod plan;
mod table;

pub use plan::{RelationPlan, read_given_pairs};
pub(super) use table::run_experiment;
pub use table::{pairs, relate};
