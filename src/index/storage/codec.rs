//! The only caller of bincode, so that it can be swapped.

use bincode::config::{self, Config};
use bytemuck::{CheckedBitPattern, NoUninit, checked};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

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

/// Items that are encoded as they lie in memory, which is many times as fast as field by field. Their layout
/// may change with the program, so this is for messages and never for an index.
pub(crate) struct Flat<T>(pub Vec<T>);

impl<T> Default for Flat<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: NoUninit> Serialize for Flat<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(&self.0))
    }
}

impl<'de, T: CheckedBitPattern> Deserialize<'de> for Flat<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?;
        let mut items = Vec::with_capacity(bytes.len() / size_of::<T>());
        for item in bytes.chunks(size_of::<T>()) {
            items.push(checked::try_pod_read_unaligned(item).map_err(de::Error::custom)?);
        }
        Ok(Self(items))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flat_items_come_back_and_a_part_of_one_is_refused() {
        assert_eq!(decode::<Flat<u32>>(&encode(&Flat(vec![7u32, 1 << 30]))).unwrap().0, [7, 1 << 30]);
        assert!(decode::<Flat<u32>>(&encode(&Flat(vec![1u16; 3]))).is_err());
    }
}
