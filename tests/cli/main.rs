//! Runs the `suchas` binary as its users do.

mod count;
mod events;
mod fetch;
mod support;
