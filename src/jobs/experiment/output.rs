//! A folder of results, in which only our own files are ever replaced.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use crate::error::At;
use crate::{Error, Result};

/// The hidden folder for what a run keeps for the next.
const OWN_FOLDER: &str = ".suchas";

/// Has a line for each content that a file was given. A file that matches none is someone else's work.
const LEDGER: &str = "written";

pub(crate) struct Output {
    folder: PathBuf,
}

impl Output {
    /// Checks that each of the files `names` can be written, so that no work is done in vain.
    pub fn open(folder: &Path, names: &[&str]) -> Result<Self> {
        let output = Self { folder: folder.to_owned() };
        if folder.exists() && !folder.is_dir() {
            return Err(Error::input(format!("{} is not a folder. Name one with --out", folder.display())));
        }
        names.iter().try_for_each(|name| output.check(name))?;
        fs::create_dir_all(folder.join(OWN_FOLDER)).at(folder)?;
        Ok(output)
    }

    /// A place for a file that is not a result.
    pub fn own_path(&self, name: &str) -> PathBuf {
        self.folder.join(OWN_FOLDER).join(name)
    }

    /// Writes the file `name`, whole or not at all.
    pub fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        self.check(name)?;
        // The ledger comes first, so that an interruption leaves no file of ours unknown.
        let (ledger, entry) = (self.own_path(LEDGER), entry(name, content));
        if !self.has_entry(&entry)? {
            let mut file = File::options().create(true).append(true).open(&ledger).at(&ledger)?;
            file.write_all(format!("\n{entry}").as_bytes()).at(&ledger)?;
        }
        self.replace(&self.folder.join(name), content)
    }

    /// Puts `content` at `path` in one step.
    pub fn replace(&self, path: &Path, content: &[u8]) -> Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all).at(path)?;
        // Made so, the file has the usual permissions and not those of a secret.
        let draft = tempfile::Builder::new().make_in(self.own_path(""), |path| File::create_new(path));
        let mut draft = draft.at(path)?;
        draft.write_all(content).at(path)?;
        draft.persist(path).map(drop).map_err(|failure| failure.error).at(path)
    }

    /// Refuses the file `name` if it is there and is not ours.
    pub fn check(&self, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        let is_ours = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => true,
            found => {
                found.at(&path)?.is_file() && self.has_entry(&entry(name, &fs::read(&path).at(&path)?))?
            }
        };
        if is_ours {
            return Ok(());
        }
        Err(Error::input(format!(
            "{} would be overwritten, and suchas did not write it, or it has been edited since. Move it, or name another folder with --out",
            path.display()
        )))
    }

    fn has_entry(&self, entry: &str) -> Result<bool> {
        let ledger = self.own_path(LEDGER);
        match fs::read(&ledger) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            read => Ok(read.at(&ledger)?.split(|&byte| byte == b'\n').any(|line| line == entry.as_bytes())),
        }
    }
}

fn entry(name: &str, content: &[u8]) -> String {
    format!("{:032x} {name}", xxh3_128(content))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_files_are_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("theirs.tsv"), "notes").unwrap();
        assert!(Output::open(folder.path(), &["theirs.tsv"]).is_err());

        let output = Output::open(folder.path(), &["a/ours.tsv"]).unwrap();
        output.write("a/ours.tsv", b"one").unwrap();
        Output::open(folder.path(), &["a/ours.tsv"]).unwrap().write("a/ours.tsv", b"two").unwrap();
        assert_eq!(fs::read(path("a/ours.tsv")).unwrap(), b"two");

        fs::write(path("a/ours.tsv"), "edited").unwrap();
        assert!(output.write("a/ours.tsv", b"three").is_err() && output.write("theirs.tsv", b"").is_err());
        assert_eq!(fs::read(path("a/ours.tsv")).unwrap(), b"edited");
    }
}
