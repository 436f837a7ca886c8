//! Many strings in a request.

use serde::{Deserialize, Serialize};

/// Strings in one buffer, which is quick to send.
#[derive(Serialize, Deserialize)]
pub(super) struct Texts {
    joined: String,
    lengths: Vec<u32>,
}

impl Texts {
    /// None of `texts` is longer than a phrase may be.
    pub fn new<S: AsRef<str>>(texts: &[S]) -> Self {
        let lengths: Vec<u32> = texts.iter().map(|text| text.as_ref().len() as u32).collect();
        let mut joined = String::with_capacity(lengths.iter().map(|&length| length as usize).sum());
        joined.extend(texts.iter().map(AsRef::as_ref));
        Self { joined, lengths }
    }

    /// Whether looking all of them up reads only a few places of a table.
    pub fn is_short(&self) -> bool {
        self.joined.len() <= 1 << 14
    }

    pub fn split(&self) -> Vec<&str> {
        let mut rest = self.joined.as_str();
        let next = |&length: &u32| {
            let text;
            (text, rest) = rest.split_at(length as usize);
            text
        };
        self.lengths.iter().map(next).collect()
    }
}
