//! Runs the `suchas` binary as its users do.

mod count;
mod fetch;
mod support;
