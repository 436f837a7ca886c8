//! A table of classes, each with its gold list.

use std::collections::BTreeSet;
use std::path::Path;

use crate::classes::{Class, Gold};
use crate::crawl::typed;
use crate::{Error, Result, text};

/// A class of proper names from a table.
pub(super) struct Listed {
    /// With the table's seeds.
    pub class: Class,
    pub gold: Gold,
    /// Whether its gold list is known to lack many instances.
    pub is_partial: bool,
}

/// The classes of the table at `path`, but for those of common nouns, which the paper's methods cannot find.
pub(super) fn read(path: &Path, min_hits: u64) -> Result<Vec<Listed>> {
    let (mut classes, mut names) = (Vec::new(), BTreeSet::new());
    for (line, cells) in typed::read_records(path, ["file", "labels", "seeds", "kind", "complete"], 2)? {
        let [file, labels, seeds, kind, complete] = cells;
        let fault = |cause: &str| typed::at_line(path, line, cause);
        let is_partial = match &*complete.to_lowercase() {
            "" | "closed" | "most" => false,
            "partial" => true,
            _ => return Err(fault(&format!("`complete` is {complete:?}. Give closed, most or partial"))),
        };
        match &*kind.to_lowercase() {
            "" | "proper" => {}
            "common" => continue,
            _ => return Err(fault(&format!("`kind` is {kind:?}. Give proper or common"))),
        }
        let mut class: Class = labels.parse().map_err(|error: Error| fault(&error.to_string()))?;
        let seeds = seeds.split('|').map(str::trim).filter(|seed| !seed.is_empty());
        class.seeds = seeds.map(|seed| text::nfc(seed).into_owned()).collect();
        if !names.insert(text::fold(class.name())) {
            return Err(fault(&format!("{} is already in the table. Give each class once", class.name())));
        }
        let list = path.parent().unwrap_or(path).join(file);
        if !list.is_file() {
            return Err(fault(&format!(
                "there is no {}. Give a path from the table's folder",
                list.display()
            )));
        }
        let gold = Gold::new(&typed::read_entities(&list)?, &[], min_hits);
        if gold.is_empty() {
            return Err(fault(&format!("{} is empty. Give it one entity a line", list.display())));
        }
        classes.push(Listed { class, gold, is_partial });
    }
    if classes.is_empty() {
        return Err(Error::input(format!("{} has no class of proper names. Add a row", path.display())));
    }
    Ok(classes)
}
