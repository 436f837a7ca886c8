//! Where the reader of each format puts what it finds.

use std::collections::VecDeque;

use super::language::{LanguageFilter, Verdict};
use super::{Document, Entry, Loss, MAX_TEXT_BYTES};

/// The remark on a record whose text was not all UTF-8.
pub(super) const INVALID_UTF8: &str = "had invalid UTF-8 replaced";

/// The remark on a record that is left out because its text is missing.
pub(super) const NO_TEXT: &str = "left out for having no text";

/// The cause of losing a `part`, such as "the record", that is over the limit.
pub(super) fn too_large(part: &str) -> String {
    format!("{part} is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20)
}

/// A run of bad lines or rows, which is told as one loss.
struct BadRun {
    first: Loss,
    unit: &'static str,
    from: u64,
    to: u64,
}

/// Entries that are yet to be handed out.
pub(super) struct Entries {
    queue: VecDeque<Entry>,
    languages: LanguageFilter,
    bad_run: Option<BadRun>,
    /// What the start of the file shows to be wrong with it. It says more than what a reader trips over there.
    pub diagnosis: Option<String>,
}

impl Entries {
    pub fn new(languages: LanguageFilter) -> Self {
        Self { queue: VecDeque::new(), languages, bad_run: None, diagnosis: None }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn pop(&mut self) -> Option<Entry> {
        let mut entry = self.queue.pop_front()?;
        if let (Entry::Loss(loss), Some(diagnosis)) = (&mut entry, self.diagnosis.take()) {
            loss.cause = diagnosis;
        }
        Some(entry)
    }

    /// Adds a document if it is in a wanted language, with a remark if it was `mended`. `stated` is its language
    /// as its record gives it, and may be empty.
    pub fn document(&mut self, document: Document, stated: &str, mended: Option<&'static str>) {
        if let Verdict::LeaveOut(reason) = self.languages.judge(stated, &document.text) {
            return self.remark(reason);
        }
        if let Some(reason) = mended {
            self.remark(reason);
        }
        self.push(Entry::Document(document));
    }

    /// Leaves a record out if its `stated` language is reason enough, which saves reading its text, and says so.
    pub fn leaves_out(&mut self, stated: &str) -> bool {
        let Some(Verdict::LeaveOut(reason)) = self.languages.judge_stated(stated) else { return false };
        self.remark(reason);
        true
    }

    pub fn remark(&mut self, reason: &'static str) {
        self.push(Entry::Remark(reason));
    }

    pub fn loss(&mut self, offset: u64, cause: impl Into<String>) {
        self.push(Entry::Loss(Loss { offset, cause: cause.into() }));
    }

    /// Loses the `unit` ("line" or "row") with this `number`. Neighbours make one loss, so that a file of the
    /// wrong kind does not make millions.
    pub fn bad_record(&mut self, unit: &'static str, number: u64, offset: u64, cause: String) {
        let first = Loss { offset, cause };
        self.bad_run.get_or_insert(BadRun { first, unit, from: number, to: number }).to = number;
    }

    /// Tells of the bad records so far.
    pub fn flush(&mut self) {
        let Some(BadRun { first: Loss { offset, cause }, unit, from, to }) = self.bad_run.take() else {
            return;
        };
        let cause = if from == to {
            format!("{unit} {from} {cause}")
        } else {
            format!("{unit}s {from} to {to} cannot be read; the first {cause}")
        };
        self.queue.push_back(Entry::Loss(Loss { offset, cause }));
    }

    fn push(&mut self, entry: Entry) {
        self.flush();
        self.queue.push_back(entry);
    }
}
