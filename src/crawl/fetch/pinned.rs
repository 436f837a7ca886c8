//! Downloads a file whose content is known in advance.

use sha2::{Digest, Sha256};

use super::client::{Client, Fault};
use crate::progress::Progress;
use crate::{Error, Result};

/// A busy server is waited for about a minute.
const RETRIES: u32 = 6;

const BLOCKED: &str =
    "so it or a proxy refuses this address. Wait, or change the network, and run the same command";

/// The size and the checksum that a file must have.
#[derive(Clone, Copy)]
pub(crate) struct Pin<'a> {
    pub bytes: u64,
    /// In small hexadecimal digits.
    pub sha256: &'a str,
}

impl Pin<'_> {
    /// Whether `content` is that file.
    pub fn matches(self, content: &[u8]) -> bool {
        content.len() as u64 == self.bytes && sha256(content) == self.sha256
    }

    /// The file, from `url`. Tells `progress` of its bytes. The inner error concerns only this file, and the outer
    /// one the server.
    pub fn download(self, url: &str, progress: &dyn Progress) -> Result<Result<Vec<u8>, String>> {
        let client = Client::new(RETRIES, BLOCKED, progress);
        let mut shown = 0;
        client.retry(url, || {
            let mut content = Vec::new();
            // An error page may be longer than a small file, and is better reported by its checksum.
            client.get(url, self.bytes.max(1 << 20), |piece, _| {
                content.extend_from_slice(piece);
                let reached = (content.len() as u64).clamp(shown, self.bytes);
                progress.advance(reached - std::mem::replace(&mut shown, reached));
                Ok::<_, Error>(())
            })?;
            if self.matches(&content) {
                return Ok(content);
            }
            Err(Fault::Content(format!(
                "it is not the pinned file: its SHA-256 is {}, and should be {}",
                sha256(&content),
                self.sha256
            )))
        })
    }
}

/// The checksum of `content`, as a [`Pin`] has it.
pub(crate) fn sha256(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}
