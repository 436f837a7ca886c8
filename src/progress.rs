//! How long work reports to its caller. The library itself never prints.

use crate::{Error, Result};

/// How much work a stage holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Amount {
    /// So many bytes.
    Bytes(u64),
    /// So many steps of about equal cost.
    Steps(u64),
    /// It is not known in advance.
    Unknown,
}

/// Receives news of a running job, from any of its threads. Every method does nothing by default.
pub trait Progress: Send + Sync {
    /// A stage begins, and the one before it has ended.
    fn stage(&self, _name: &str, _total: Amount) {}

    /// So much more of the current stage is done.
    fn advance(&self, _done: u64) {}

    /// Something that the user may like to know.
    fn note(&self, _message: &str) {}

    /// Something that bears on the result, such as input that was lost.
    fn warn(&self, _message: &str) {}

    /// Whether the job should stop at its next safe point.
    fn interrupted(&self) -> bool {
        false
    }
}

impl dyn Progress + '_ {
    /// A safe point to stop at.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        if self.interrupted() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// Ignores all news.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Progress for Silent {}
