//! Polite requests: retries that back off, and one halt for all connections.

use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use ureq::tls::{RootCerts, TlsConfig};

use crate::progress::Progress;
use crate::{Error, Result};

/// The least time between two retries, over all connections. A request's own wait starts here and doubles.
const RETRY_SPACING: Duration = Duration::from_secs(1);
/// In spacings.
const LONGEST_BACK_OFF: u32 = 60;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// The most retries for a fault that waiting is unlikely to cure.
const FEW_RETRIES: u32 = 2;

/// Why one attempt failed.
pub(super) enum Fault {
    /// The server is busy or the connection broke. It may have said how long to wait.
    Passing(String, Option<Duration>),
    /// What arrived is not what was asked for.
    Content(String),
    Missing(String),
    /// No further request should be made.
    Fatal(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(super) struct Client<'a> {
    agent: ureq::Agent,
    retries: u32,
    /// What status 403 means from this server, and what to do.
    blocked: &'static str,
    spacing: Duration,
    progress: &'a dyn Progress,
    last_retry: Mutex<Instant>,
    /// Until a server has answered, a failure is more likely a wrong address or no network than a passing fault.
    answered: AtomicBool,
    halt: OnceLock<Error>,
}

impl<'a> Client<'a> {
    pub fn new(retries: u32, blocked: &'static str, progress: &'a dyn Progress) -> Self {
        let config = ureq::Agent::config_builder()
            .user_agent(concat!("suchas/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .http_status_as_error(false)
            .timeout_connect(Some(LONGEST_SILENCE))
            .timeout_per_read(Some(LONGEST_SILENCE));
        let (agent, last_retry) = (config.build().new_agent(), Mutex::new(Instant::now()));
        Self {
            agent,
            retries,
            blocked,
            spacing: RETRY_SPACING,
            progress,
            last_retry,
            answered: AtomicBool::new(false),
            halt: OnceLock::new(),
        }
    }

    /// Stops all connections at their next safe point. The first cause is the one reported.
    pub fn halt(&self, cause: Error) {
        _ = self.halt.set(cause);
    }

    pub fn finish(self) -> Result<()> {
        self.halt.into_inner().map_or(Ok(()), Err)
    }

    pub fn checkpoint(&self) -> Result<()> {
        if self.halt.get().is_some() { Err(Error::Interrupted) } else { self.progress.checkpoint() }
    }

    /// Repeats `attempt` while that may help. The inner error concerns only this `url`; the outer one, all.
    pub fn retry<T>(
        &self,
        url: &str,
        mut attempt: impl FnMut() -> Result<T, Fault>,
    ) -> Result<Result<T, String>> {
        let mut retries = 0;
        loop {
            self.checkpoint()?;
            let outcome = attempt();
            let few = self.retries.min(FEW_RETRIES);
            let allowed = if self.answered.load(Relaxed) { self.retries } else { few };
            let (cause, asked) = match outcome {
                Ok(value) => return Ok(Ok(value)),
                Err(Fault::Fatal(error)) => return Err(error),
                Err(Fault::Content(cause)) if retries < few => (cause, None),
                Err(Fault::Content(cause) | Fault::Missing(cause)) => {
                    return Ok(Err(format!("{url}: {cause}")));
                }
                Err(Fault::Passing(cause, asked)) if retries < allowed => (cause, asked),
                Err(Fault::Passing(cause, _)) => {
                    return Err(Error::Failed(format!(
                        "{url}: {cause}. Check the network, or wait, and run the same command again: finished files are kept"
                    )));
                }
            };
            let jitter = 1.0 + (RandomState::new().hash_one(url) % 500) as f64 / 1000.0;
            let back_off = (self.spacing * 2_u32.pow(retries.min(8)).min(LONGEST_BACK_OFF)).mul_f64(jitter);
            let wait = back_off.max(asked.unwrap_or_default().min(LONGEST_RETRY_AFTER));
            self.progress.note(&format!("{url}: {cause}; trying again in {} s", wait.as_secs()));
            self.wait_for_turn(Instant::now() + wait)?;
            retries += 1;
        }
    }

    fn wait_for_turn(&self, earliest: Instant) -> Result<()> {
        loop {
            self.checkpoint()?;
            std::thread::sleep(Duration::from_millis(50));
            let mut last_retry = self.last_retry.lock().unwrap_or_else(PoisonError::into_inner);
            let now = Instant::now();
            if now >= earliest.max(*last_retry + self.spacing) {
                *last_retry = now;
                return Ok(());
            }
        }
    }

    /// Passes the body at `url` to `receive` piece by piece, with the share of it that has come so far. It
    /// succeeds only if all that the server announced came, and that is at most `limit` bytes.
    pub fn get(
        &self,
        url: &str,
        limit: u64,
        mut receive: impl FnMut(&[u8], f64) -> Result<()>,
    ) -> Result<(), Fault> {
        let response = self.agent.get(url).call().map_err(|error| unanswered(url, &error))?;
        self.answered.store(true, Relaxed);
        let answer = format!("the server answered {}", response.status());
        match response.status().as_u16() {
            200 => {}
            403 => {
                return Err(Fault::Fatal(Error::Failed(format!(
                    "{url}: {answer}, {}: finished files are kept",
                    self.blocked
                ))));
            }
            408 | 429 | 500.. => {
                let seconds =
                    response.headers().get("Retry-After").and_then(|value| value.to_str().ok()?.parse().ok());
                return Err(Fault::Passing(answer, seconds.map(Duration::from_secs)));
            }
            _ => return Err(Fault::Missing(answer)),
        }

        let announced = response.body().content_length();
        // This reader fails if the body is shorter than announced.
        let mut body = response.into_body().into_reader();
        let mut buffer = vec![0; 64 << 10];
        let mut received = 0;
        while received.max(announced.unwrap_or(0)) <= limit {
            self.checkpoint()?;
            let count = body.read(&mut buffer).map_err(|error| {
                Fault::Passing(format!("the download broke off after {received} bytes ({error})"), None)
            })?;
            if count == 0 {
                return Ok(());
            }
            received += count as u64;
            receive(&buffer[..count], announced.map_or(0.0, |all| received as f64 / all as f64))?;
        }
        Err(Fault::Missing(format!("it is larger than the limit of {} MiB", limit >> 20)))
    }
}

/// The fault of a request that got no answer. Waiting does not cure a certificate.
fn unanswered(url: &str, error: &ureq::Error) -> Fault {
    let cause = error.to_string();
    // The verifier's errors arrive wrapped in several ways, and all of them have the word.
    if !cause.contains("certificate") {
        return Fault::Passing(cause, None);
    }
    Fault::Fatal(Error::Failed(format!(
        "{url}: {cause}. Add the root certificate of the server or of your proxy to the system's store; on Linux, \
         SSL_CERT_FILE can name its file"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Silent;
    use crate::crawl::FetchOptions;

    #[test]
    fn a_server_that_stays_busy_for_long_is_waited_for() {
        let client = Client::new(FetchOptions::default().retries, "", &Silent);
        let client = Client { spacing: Duration::ZERO, answered: true.into(), ..client };
        let mut attempts = 0;
        let outcome = client.retry("url", || {
            attempts += 1;
            if attempts < 20 { Err(Fault::Passing("busy".to_owned(), None)) } else { Ok(attempts) }
        });
        assert_eq!(outcome.unwrap(), Ok(20));
    }
}
