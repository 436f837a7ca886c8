//! How is a result shown?

mod aligned;
pub mod html;
mod printer;
mod rows;

pub use aligned::inert;
pub use printer::{Format, Printer};
pub use rows::{Both, Cell, RowSink};
