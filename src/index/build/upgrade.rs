//! Rebuilds the shards of format version 1. Nothing else reads them.
//!
//! Such a shard has its documents in the store of its tantivy half, and is in no table.

use std::path::Path;
use std::sync::Arc;

use tantivy::TantivyDocument;
use tantivy::schema::{Field, Value};

use super::draft::Draft;
use super::feed;
use crate::crawl::Document;
use crate::index::content::Stored;
use crate::index::manifest::ShardEntry;
use crate::index::{fulltext, integrity};
use crate::progress::{Amount, Progress};
use crate::{Error, Result};

const TEXT: Field = Field::from_field_id(2);
const URL: Field = Field::from_field_id(3);
const SOURCE: Field = Field::from_field_id(5);
const SOURCE_ID: Field = Field::from_field_id(6);
const RECORD: Field = Field::from_field_id(7);
const ID: Field = Field::from_field_id(8);

/// The old file is taken out of memory after so many documents.
const STRETCH: u32 = 1024;

impl Draft {
    /// The shards to upgrade, in steps of up to a full shard's words.
    pub(super) fn plan_upgrade(&mut self, progress: &dyn Progress) -> Vec<Vec<ShardEntry>> {
        let (mut steps, mut words, mut documents) = (Vec::<Vec<ShardEntry>>::new(), 0, 0);
        for entry in self.manifest.summary.shards_of_first_format() {
            (words, documents) = (words + entry.words, documents + entry.documents);
            match steps.last_mut().filter(|_| words <= self.options.shard_words()) {
                Some(step) => step.push(entry.clone()),
                None => {
                    steps.push(vec![entry.clone()]);
                    words = entry.words;
                }
            }
        }
        if !steps.is_empty() {
            progress.stage("Upgrading", Amount::Steps(documents));
            // Version 1 let two sources have one name.
            let earlier = self.manifest.ledger.settle_names();
            self.rename(&earlier);
        }
        steps
    }

    /// Replaces `shards` with new ones.
    pub(super) fn upgrade(&mut self, shards: &[ShardEntry], progress: &dyn Progress) -> Result<()> {
        let folder = self.names.folder.clone();
        let documents = shards.iter().flat_map(|entry| feed::or_error(documents_of(&folder, entry)));
        let documents = documents.map(Result::flatten).inspect(|_| progress.advance(1));
        self.replace(&shards.iter().map(|entry| entry.file.clone()).collect(), documents, progress)
    }
}

fn documents_of(folder: &Path, entry: &ShardEntry) -> Result<impl Iterator<Item = Result<Stored>> + use<>> {
    let file = Arc::new(integrity::open(&folder.join(&entry.file), entry.checksum, entry.sound_at)?);
    let segment = fulltext::open_segment(&file)?;
    let store = segment.get_store_reader(1).map_err(|error| Error::damaged(file.path(), error))?;
    Ok((0..segment.max_doc()).map(move |number| {
        if number % STRETCH == 0 {
            file.release();
        }
        let fields: TantivyDocument =
            store.get(number).map_err(|error| Error::damaged(file.path(), error))?;
        let text =
            |field| fields.get_first(field).and_then(|value| value.as_str()).unwrap_or_default().to_owned();
        let record = fields.get_first(RECORD).and_then(|value| value.as_u64()).unwrap_or_default();
        let document = Document { url: text(URL), text: text(TEXT), id: text(ID), record };
        Ok(Stored { document, source: text(SOURCE), source_id: text(SOURCE_ID) })
    }))
}
