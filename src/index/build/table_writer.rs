//! Makes the file of a table.

use super::FIXED_MEMORY;
use super::names::{Names, Unfinished};
use crate::Result;
use crate::index::content::WordText;
use crate::index::manifest::TableEntry;
use crate::index::storage::SectionWriter;
use crate::index::table::sort;

/// About the memory that [`sort`] takes for a mapped shard of so many `words`.
pub(super) fn memory_to_sort(words: u64) -> u64 {
    FIXED_MEMORY + words * 20
}

/// Writes the table of the one shard whose file is `shard`.
pub(super) fn sort(names: &Names, shard: &str, text: WordText) -> Result<TableEntry> {
    write(names, vec![shard.to_owned()], |file| sort::write_sorted(file, text))
}

/// Writes a table of `shards`, durably, with the sections that `fill` adds.
pub(super) fn write(
    names: &Names,
    shards: Vec<String>,
    fill: impl FnOnce(&mut SectionWriter) -> Result<()>,
) -> Result<TableEntry> {
    let name = names.new_table();
    let mut file = SectionWriter::create(&names.folder.join(&name))?;
    let unfinished = Unfinished(file.path().to_owned());
    fill(&mut file)?;
    Ok(TableEntry { file: name, checksum: file.finish()?, sound_at: unfinished.keep()?, shards })
}
