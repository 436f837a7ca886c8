//! The only caller of bincode, so that it can be swapped.

use bincode::config::{self, Config};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Encodes a header, a request, an answer or a cached stage.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, config::standard()).expect("plain data always encodes")
}

/// The reverse of [`encode`]. A damaged length cannot claim memory far beyond the size of `bytes`.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    // bincode's limit is a constant, and counts 8 bytes for an integer that may have taken one.
    match bytes.len() {
        0..0x10_0000 => decode_within(bytes, config::standard().with_limit::<0x100_0000>()),
        0x10_0000..0x400_0000 => decode_within(bytes, config::standard().with_limit::<0x4000_0000>()),
        _ => decode_within(bytes, config::standard().with_limit::<{ usize::MAX >> 28 }>()),
    }
}

fn decode_within<T: DeserializeOwned>(bytes: &[u8], config: impl Config) -> Result<T> {
    match bincode::serde::decode_from_slice(bytes, config) {
        Ok((value, _)) => Ok(value),
        Err(error) => Err(Error::Failed(format!("undecodable data ({error})"))),
    }
}
