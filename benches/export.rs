//! Writes an index's text for the rivals of `wildcards.py`: `export INDEX FOLDER`.
//!
//! `text.txt` has all of it, for ripgrep. `pages-N.jsonl.gz` have a document a line, for wimbd, which reads one file
//! on each core.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use suchas::internal::Index;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [index, folder] = &arguments[..] else { return Err("usage: export INDEX FOLDER".into()) };
    let (index, mut all) = (Index::open(index)?, BufWriter::new(File::create(folder.join("text.txt"))?));
    let create = |number| File::create(folder.join(format!("pages-{number}.jsonl.gz")));
    let files: Vec<File> = (0..rayon::current_num_threads()).map(create).collect::<Result<_, _>>()?;
    let mut files: Vec<_> = files.into_iter().map(|file| GzEncoder::new(file, Compression::fast())).collect();
    let documents = index
        .shards()
        .flat_map(|shard| shard.documents.ids().map(move |id| (shard, shard.documents.range(id))));
    for ((shard, range), file) in documents.zip((0..files.len()).cycle()) {
        let text = shard.stream.text_with_gap(range.start..range.end + 1);
        writeln!(all, "{text}")?;
        files[file].write_all(format!("{}\n", serde_json::json!({ "text": text })).as_bytes())?;
    }
    files.into_iter().try_for_each(|file| file.finish().map(drop))?;
    Ok(all.flush()?)
}
