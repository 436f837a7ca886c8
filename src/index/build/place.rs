//! What the file system says about a [`Place`].

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::inspect::digest_file;
use crate::crawl::without_compression;
use crate::error::At;
use crate::index::ledger::{FolderId, Place, whole_path};
use crate::index::storage::Stamp;
use crate::{Error, Result};

/// Where a file stands, whether or not it is compressed.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Position {
    Path(String),
    /// Its name in a folder, wherever that is moved.
    InFolder(FolderId, String),
}

impl Place {
    /// The places of the files at `paths`, but for their hashes.
    pub(super) fn of_each(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut places = Vec::with_capacity(paths.len());
        for neighbours in paths.chunk_by(|one, other| one.parent() == other.parent()) {
            let first = whole_path(&neighbours[0]).at(&neighbours[0])?;
            let folder = first.parent().and_then(|folder| folder_id(&fs::metadata(folder).ok()?));
            for path in neighbours {
                places.push(Self::of(
                    path,
                    first.with_file_name(path.file_name().unwrap_or_default()),
                    folder,
                )?);
            }
        }
        Ok(places)
    }

    fn of(path: &Path, whole: PathBuf, folder: Option<FolderId>) -> Result<Self> {
        let Ok(whole) = whole.into_os_string().into_string() else {
            return Err(Error::input(format!(
                "the path {} is not UTF-8. Rename the file or its folder",
                path.display()
            )));
        };
        let metadata = fs::metadata(path).ok();
        Ok(Self {
            name: path.to_string_lossy().into_owned(),
            path: whole,
            bytes: metadata.as_ref().map_or(0, Metadata::len),
            changed: metadata.as_ref().and_then(Stamp::of_change),
            folder,
            ..Self::default()
        })
    }

    /// Whether there is any file at its path.
    pub(super) fn exists(&self) -> bool {
        Path::new(&self.path).symlink_metadata().is_ok()
    }

    /// Whether the file there has the bytes that were seen.
    pub(super) fn is_intact(&self) -> bool {
        let path = Path::new(&self.path);
        fs::metadata(path).is_ok_and(|file| {
            file.len() == self.bytes
                && (self.changed.is_some() && self.changed == Stamp::of_change(&file)
                    || self.is_start_of(path))
        })
    }

    /// Whether the file at `path` starts with all the bytes that were seen here.
    pub(super) fn is_start_of(&self, path: &Path) -> bool {
        digest_file(path, self.bytes).is_ok_and(|content| content.hash == self.hash)
    }

    /// The file's name, without the ending that compressing it adds.
    pub(super) fn file_name(&self) -> String {
        without_compression(self.path.as_ref()).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = Position> + use<> {
        let path = Position::Path(without_compression(self.path.as_ref()).to_string_lossy().into_owned());
        [path].into_iter().chain(self.folder.map(|folder| Position::InFolder(folder, self.file_name())))
    }
}

#[cfg(unix)]
fn folder_id(folder: &Metadata) -> Option<FolderId> {
    Some((std::os::unix::fs::MetadataExt::ino(folder), Stamp::of_creation(folder)?))
}

#[cfg(not(unix))]
fn folder_id(_: &Metadata) -> Option<FolderId> {
    None
}
