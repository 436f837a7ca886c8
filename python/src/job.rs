//! Runs the library while Python stays awake: the GIL is free, Ctrl-C works, and news and errors arrive in
//! the calling thread.

use std::num::NonZeroU16;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use suchas::{Amount, Error, Progress};

/// How often a waiting thread looks for signals.
const PATIENCE: Duration = Duration::from_millis(50);

/// How to run one call.
pub struct Job {
    threads: Option<NonZeroU16>,
    writes: bool,
}

impl Job {
    /// On Ctrl-C the caller goes on at once, and the job ends behind it at its next safe point.
    pub fn reading(threads: Option<NonZeroU16>) -> Self {
        Self { threads, writes: false }
    }

    /// On Ctrl-C the caller waits for a safe point, so that no file changes later. A second Ctrl-C does not wait.
    pub fn writing(threads: Option<NonZeroU16>) -> Self {
        Self { threads, writes: true }
    }

    /// Each job has threads of its own. rayon's global ones would be missing in a process that Python has forked.
    pub fn run<T: Send + 'static>(
        self,
        py: Python,
        work: impl FnOnce(&dyn Progress) -> suchas::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, |n| n.get().into())).build();
        let pool = pool.map_err(|error| PyRuntimeError::new_err(format!("{error}. Try fewer threads")))?;
        let ((sender, mut receiver), stop) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let relay = Relay { sender, stop: stop.clone() };
        pool.spawn(move || {
            let result = panic::catch_unwind(AssertUnwindSafe(|| work(&relay))).unwrap_or_else(|payload| {
                if let Ok(source) = payload.downcast::<std::io::Error>() {
                    return Err(Error::Io { path: "out of memory".into(), source: *source });
                }
                let advice = "If `suchas verify` finds no damage, this is a bug: please report it";
                Err(Error::Failed(format!("suchas panicked. {advice}")))
            });
            relay.send(News::Done(result));
        });

        let mut raised = None;
        loop {
            let receiver = &mut receiver;
            let told = match py.detach(move || receiver.recv_timeout(PATIENCE)) {
                Ok(News::Done(result)) => return raised.map_or_else(|| result.map_err(exception), Err),
                Ok(News::Told(_, _)) if raised.is_some() => Ok(()),
                Ok(News::Told(function, message)) => tell(py, function, &message),
                Err(_) => Ok(()),
            };
            if let Err(error) = told.and_then(|()| py.check_signals()) {
                if stop.swap(true, Ordering::Relaxed) || !self.writes {
                    return Err(error);
                }
                raised = Some(error);
            }
        }
    }
}

enum News<T> {
    /// A message, for the function of this name in `suchas._support`.
    Told(&'static str, String),
    Done(suchas::Result<T>),
}

struct Relay<T> {
    sender: Sender<News<T>>,
    stop: Arc<AtomicBool>,
}

impl<T> Relay<T> {
    fn send(&self, news: News<T>) {
        // The caller may have stopped waiting.
        let _ = self.sender.send(news);
    }
}

impl<T: Send> Progress for Relay<T> {
    fn stage(&self, name: &str, _: Amount) {
        self.note(name);
    }

    fn note(&self, message: &str) {
        self.send(News::Told("note", message.to_owned()));
    }

    fn warn(&self, message: &str) {
        self.send(News::Told("warn", message.to_owned()));
    }

    fn interrupted(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Messages quote crawl text, and end up on terminals.
fn tell(py: Python, function: &str, message: &str) -> PyResult<()> {
    py.import("suchas._support")?.call_method1(function, (suchas::internal::inert(message),)).map(drop)
}

/// The built-in exception for `error`.
pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(_) => PyValueError::new_err(message),
        Error::Io { path, source } => match (source.raw_os_error(), source.downcast::<PyErr>()) {
            (_, Ok(raised)) => raised,
            // Given a number, Python chooses the subclass.
            (Some(number), Err(source)) => {
                let cause = source.to_string().replace(&format!(" (os error {number})"), "");
                PyOSError::new_err((number, cause, path.into_os_string()))
            }
            (None, Err(source)) => std::io::Error::new(source.kind(), message).into(),
        },
        Error::Damaged { .. } => PyOSError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        _ => PyRuntimeError::new_err(message),
    }
}

/// Carries an exception through the library, for [`exception`] to raise again.
pub fn carried(raised: PyErr) -> Error {
    Error::Io { path: "the cluster".into(), source: std::io::Error::other(raised) }
}
