//! Progress and messages, on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use console::{StyledObject, style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle, WeakProgressBar};

use crate::progress::{Amount, Progress};
use crate::report::inert;

/// Where standard error is no terminal, a job logs its stages once it has run for so long. It logs a stage again each
/// time that the second has passed.
const LONG_JOB: Duration = Duration::from_secs(3);
const LOG_INTERVAL: Duration = Duration::from_secs(30);

pub(super) struct Terminal {
    quiet: bool,
    started: Instant,
    bar: Mutex<Option<ProgressBar>>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, started: Instant::now(), bar: Mutex::new(None) }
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
        if self.quiet {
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
        if !io::stderr().is_terminal() {
            let bar = ProgressBar::with_draw_target(Some(length), ProgressDrawTarget::hidden())
                .with_message(inert(name));
            let (watched, started) = (bar.downgrade(), self.started);
            *self.bar() = Some(bar);
            // The job matters more than its log, so it goes on if no thread can be had.
            return drop(thread::Builder::new().spawn(move || log_stage(&watched, started)));
        }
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

/// Logs the stage of `bar` for as long as it lasts, in a job that has `started`.
fn log_stage(bar: &WeakProgressBar, started: Instant) {
    thread::sleep(LONG_JOB.saturating_sub(started.elapsed()));
    while let Some(line) = bar.upgrade().map(|bar| log_line(&bar, started.elapsed())) {
        drop(io::stderr().write_all(line.as_bytes()));
        thread::sleep(LOG_INTERVAL);
    }
}

fn log_line(bar: &ProgressBar, elapsed: Duration) -> String {
    let share = (100 * bar.position()).checked_div(bar.length().unwrap_or(0)).filter(|&share| share > 0);
    let share = share.map(|share| format!(", {}%", share.min(100))).unwrap_or_default();
    format!("stage: {}{share} (after {} s)\n", bar.message(), elapsed.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logged_stage_says_how_far_it_is_if_that_is_known() {
        let line = |length, done| {
            let bar = ProgressBar::with_draw_target(Some(length), ProgressDrawTarget::hidden());
            log_line(&bar.with_message("Ranking").with_position(done), Duration::from_secs(33))
        };
        assert_eq!(
            [line(8, 2), line(0, 0)],
            ["stage: Ranking, 25% (after 33 s)\n", "stage: Ranking (after 33 s)\n"]
        );
    }
}
