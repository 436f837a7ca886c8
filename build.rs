//! Gives the crate a hash of its sources, so that a cached stage is never taken from another program.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // Cargo would run this on every build if it had to watch a file that is missing.
    for path in ["src", "Cargo.toml", "Cargo.lock"].map(Path::new).into_iter().filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        add(path, &mut hasher)?;
    }
    println!("cargo::rustc-env=SUCHAS_SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        paths.iter().try_for_each(|path| add(path, hasher))?;
    } else if path.is_file() {
        (path, fs::read(path)?).hash(hasher);
    }
    Ok(())
}
