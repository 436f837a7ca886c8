//! The journal: what a running build has committed since the manifest was written.
//!
//! A commit appends a line, so its cost does not grow with the index. Lines count up to the first that is cut or
//! damaged. The manifest calls the build's files unfinished until a line ends them, so a journal that has lost
//! lines leaves the index incomplete, and the build is resumed from there.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::error::At;

/// Adds `entries` durably, and makes the file if there is none.
pub(super) fn append(path: &Path, entries: &[impl Serialize]) -> Result<()> {
    let mut lines = Vec::new();
    for entry in entries {
        let json = serde_json::to_vec(entry).expect("plain data always encodes");
        lines.extend([checksum(&json).as_bytes(), &json, b"\n"].concat());
    }
    let mut file = File::options().append(true).create(true).open(path).at(path)?;
    file.write_all(&lines).and_then(|()| file.sync_data()).at(path)
}

/// The sound entries, or `None` if there is no such file.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<Vec<T>>> {
    let lines = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.at(path)?,
    };
    let entry = |line: &[u8]| {
        let (found, json) = line.split_at_checked(checksum(b"").len())?;
        serde_json::from_slice(json).ok().filter(|_| found == checksum(json).as_bytes())
    };
    Ok(Some(lines.split(|&byte| byte == b'\n').map_while(entry).collect()))
}

fn checksum(json: &[u8]) -> String {
    format!("{:016x} ", xxh3_64(json))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_or_changed_journal_gives_the_entries_before_the_damage() {
        let folder = tempfile::tempdir().unwrap();
        let (path, entries) = (folder.path().join("journal"), [11u32, 22, 33]);
        assert_eq!(read::<u32>(&path).unwrap(), None);
        append(&path, &entries[..1]).and_then(|()| append(&path, &entries[1..])).unwrap();
        let sound = fs::read(&path).unwrap();
        let (line, read_back) = (sound.len() / 3, |bytes: &[u8]| {
            fs::write(&path, bytes).unwrap();
            read::<u32>(&path).unwrap().unwrap()
        });
        assert_eq!(read_back(&sound), entries);
        for offset in 0..sound.len() {
            assert_eq!(read_back(&sound[..offset]), entries[..(offset + 1) / line]);
            let mut changed = sound.clone();
            changed[offset] ^= 1;
            assert_eq!(read_back(&changed), entries[..offset / line]);
        }
    }
}
