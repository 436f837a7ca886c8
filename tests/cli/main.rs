//! Runs the `suchas` binary as its users do.

mod count;
mod damage;
mod docs;
mod events;
mod extract;
mod fetch;
mod index;
mod pages;
mod questions;
mod relate;
mod sources;
mod study;
mod support;
mod tables;
mod typed;
mod upgrade;
mod wildcards;
