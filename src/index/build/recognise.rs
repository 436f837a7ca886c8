//! Recognises by its texts a source that cannot be known by its content.
//!
//! A ledger of version 1 has only the hash of a compressed file as it lay on disk. If that file is gone before its
//! content is learned, its documents are all that is left to compare a new file with.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::identify::{Given, Identified};
use super::inspect::ListTexts;
use super::remote::{Inspector, Order};
use crate::Result;
use crate::index::content::TextHash;
use crate::index::ledger::{Place, SourceId};
use crate::index::manifest::Manifest;

impl Draft {
    /// Notes that a new file continues such a source if it has that source's file name and all its texts.
    pub(super) fn recognise(&self, files: &mut Identified, inspector: Inspector) -> Result<()> {
        let (mut unknown, mut file_names) = (FxHashMap::default(), FxHashSet::default());
        for (id, source) in &self.manifest.ledger.sources {
            if source.head.is_none()
                && source.content.is_none()
                && !source.current_places().any(Place::exists)
            {
                unknown.insert(source.name.as_str(), id);
                file_names.extend(source.current_places().map(Place::file_name));
            }
        }
        if unknown.is_empty() {
            return Ok(());
        }
        let is_candidate = |file: &&Given| {
            files.new.contains_key(&file.source) && file_names.contains(&file.place.file_name())
        };
        let candidates: Vec<&Given> = files.given.iter().filter(is_candidate).collect();
        if candidates.is_empty() {
            return Ok(());
        }
        let mut by_first_text = FxHashMap::<TextHash, Vec<_>>::default();
        for (id, texts) in self.texts_of(&unknown)? {
            by_first_text.entry(texts[0]).or_default().push((id, texts));
        }
        let list = |file: &&Given| ListTexts {
            path: file.place.path.clone().into(),
            options: self.options.read.clone(),
            indexed: 0,
        };
        let lists = inspector.inspect(candidates.iter().map(list).collect(), Order::ListTexts)?;
        for (file, listed) in candidates.into_iter().zip(lists) {
            let own: FxHashSet<TextHash> = listed.iter().map(|document| document.text).collect();
            let sharing = own.iter().filter_map(|text| by_first_text.get(text)).flatten();
            let continued = sharing.filter(|(_, texts)| texts.iter().all(|text| own.contains(text)));
            if let Some(source) = files.new.get_mut(&file.source) {
                source.continues.extend(continued.map(|&(id, _)| id.clone()));
            }
        }
        Ok(())
    }

    /// The texts of those `sources`, given by name, that have any.
    fn texts_of<'a>(
        &self,
        sources: &FxHashMap<&str, &'a SourceId>,
    ) -> Result<FxHashMap<&'a SourceId, Vec<TextHash>>> {
        let mut texts = FxHashMap::<_, Vec<_>>::default();
        let Manifest { summary, ledger, .. } = &self.manifest;
        let is_wanted = |id: &SourceId| sources.contains_key(ledger.sources[id].name.as_str());
        for entry in summary.shards.iter().filter(|entry| ledger.holdings[&entry.file].keys().any(is_wanted))
        {
            let shard = self.open_shard(entry)?;
            for (number, &text) in shard.documents.ids().zip(shard.documents.texts()) {
                if let Some(&id) = sources.get(shard.documents.source(number)) {
                    texts.entry(id).or_default().push(text);
                }
            }
        }
        Ok(texts)
    }
}
