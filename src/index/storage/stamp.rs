//! Tells whether a file is still the one that was seen, without reading it.

use std::fs::Metadata;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// A time that the file system has recorded, in seconds and nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(in crate::index) struct Stamp(u64, u32);

impl Stamp {
    /// When the file was last changed. Unlike the time of modification, a copy cannot set this one back.
    #[cfg(unix)]
    pub fn of_change(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self(
            metadata.ctime().try_into().ok().filter(|&seconds| seconds > 0)?,
            metadata.ctime_nsec() as u32,
        ))
    }

    /// When the file was last changed. A copy keeps the time of modification, but is created later.
    #[cfg(not(unix))]
    pub fn of_change(metadata: &Metadata) -> Option<Self> {
        Self::at(metadata.modified().ok()?).max(Self::of_creation(metadata))
    }

    /// When the file was made, if the file system keeps that.
    pub fn of_creation(metadata: &Metadata) -> Option<Self> {
        Self::at(metadata.created().ok()?)
    }

    fn at(time: SystemTime) -> Option<Self> {
        let age = time.duration_since(UNIX_EPOCH).ok().filter(|age| !age.is_zero())?;
        Some(Self(age.as_secs(), age.subsec_nanos()))
    }
}
