//! How is a result shown?

mod aligned;
mod printer;
mod rows;

pub use aligned::inert;
pub use printer::{Format, Printer};
pub use rows::{Cell, RowSink, RowSource};
