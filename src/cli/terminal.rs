//! Progress and messages, on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use console::{StyledObject, style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::progress::{Amount, Progress};
use crate::report::inert;

pub(super) struct Terminal {
    quiet: bool,
    bar: Mutex<Option<ProgressBar>>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, bar: Mutex::new(None) }
    }

    pub fn error(&self, message: &str) {
        self.end_stage();
        self.say(style("error:").red(), message);
    }

    pub fn end_stage(&self) {
        self.bar().take();
    }

    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Messages quote file names and crawl text, so they are made inert.
    fn say(&self, label: StyledObject<&str>, message: &str) {
        let lines: Vec<String> = message.lines().map(inert).collect();
        // There is nowhere left to report that standard error is closed.
        let write = || drop(writeln!(io::stderr(), "{} {}", label.bold().for_stderr(), lines.join("\n")));
        match &*self.bar() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Progress for Terminal {
    fn stage(&self, name: &str, total: Amount) {
        if self.quiet || !io::stderr().is_terminal() {
            return;
        }
        let (length, template) = match total {
            Amount::Bytes(bytes) => {
                (bytes, "{spinner} {msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")
            }
            Amount::Steps(steps) => (steps, "{spinner} {msg} {wide_bar} {percent}%, {eta} left"),
            Amount::Unknown => (0, "{spinner} {msg}, {elapsed}"),
        };
        self.end_stage();
        let style = ProgressStyle::with_template(template).expect("the templates are well formed");
        let bar = ProgressBar::new(length)
            .with_style(style)
            .with_message(inert(name))
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(120));
        *self.bar() = Some(bar);
    }

    fn advance(&self, done: u64) {
        if let Some(bar) = &*self.bar() {
            bar.inc(done);
        }
    }

    fn note(&self, message: &str) {
        if !self.quiet {
            self.say(style("note:").cyan(), message);
        }
    }

    fn warn(&self, message: &str) {
        self.say(style("warning:").yellow(), message);
    }
}
