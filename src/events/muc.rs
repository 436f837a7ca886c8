//! Reads the texts and answer keys of the Third and Fourth Message Understanding Conferences.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::labelled::{Entity, Labelled};
use crate::error::At;
use crate::{Error, Result};

/// Reads the texts in `folder`, and their keys from its files named `key-*`. Each role is given as the
/// numbers of the template slots that fill it. Optional fillers and templates count as required.
///
/// Files that do not start with a message id are left alone. Of two copies of a text, the first by file
/// name is read.
pub fn read_muc(folder: &Path, roles: &[Vec<u32>]) -> Result<Vec<Labelled>> {
    let entries = fs::read_dir(folder).at(folder)?.map(|entry| entry.map(|entry| entry.path()));
    let mut paths = entries.collect::<Result<Vec<_>, _>>().at(folder)?;
    paths.sort();
    let (mut texts, mut keys) = (BTreeMap::new(), BTreeMap::new());
    for path in paths.iter().filter(|path| path.is_file()) {
        let bytes = fs::read(path).at(path)?;
        let content = String::from_utf8_lossy(&bytes);
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"key-")) {
            read_keys(&content, roles, &mut keys);
        } else if message_id(content.trim_start()).is_some() {
            read_texts(&content, &mut texts);
        }
    }
    let lacks = |what: String| {
        Error::input(format!(
            "{} holds no {what}. Name a folder of MUC-4 as it was released",
            folder.display()
        ))
    };
    if texts.is_empty() {
        return Err(lacks("MUC texts".into()));
    }
    let labelled = |(id, text): (String, String)| {
        let key = keys.remove(&id).ok_or_else(|| lacks(format!("key for {id}")))?;
        Ok(Labelled { id, text, key })
    };
    texts.into_iter().map(labelled).collect()
}

/// The id that `line` starts with, such as `DEV-MUC3-0001`.
fn message_id(line: &str) -> Option<&str> {
    let id = line.split(char::is_whitespace).next()?;
    let (_, number) = id.split_once("-MUC")?.1.split_once('-')?;
    number.parse::<u32>().is_ok().then_some(id)
}

fn read_texts(content: &str, texts: &mut BTreeMap<String, String>) {
    let mut messages: Vec<(&str, String)> = Vec::new();
    for line in content.lines() {
        match (message_id(line), messages.last_mut()) {
            (Some(id), _) => messages.push((id, String::new())),
            // Lines are wrapped, so only an empty one is a break.
            (None, Some((_, text))) if line.trim().is_empty() => text.push('\n'),
            (None, Some((_, text))) => text.extend([line.trim(), " "]),
            (None, None) => {}
        }
    }
    for (id, text) in messages {
        texts.entry(id.into()).or_insert_with(|| without_dateline(text.trim()).into());
    }
}

/// The story that follows "SAN SALVADOR, 3 JAN 90 -- [REPORT] [TEXT]".
fn without_dateline(text: &str) -> &str {
    let Some(tags) = text.lines().next().and_then(|first| first.find("-- [")) else { return text };
    let mut rest = &text[tags + "-- ".len()..];
    while let Some((_, after)) = rest.strip_prefix('[').and_then(|tag| tag.split_once(']')) {
        rest = after.trim_start();
    }
    rest
}

fn read_keys(content: &str, roles: &[Vec<u32>], keys: &mut BTreeMap<String, Vec<Vec<Entity>>>) {
    let (mut id, mut slot) = ("", 0);
    for line in content.lines().filter(|line| !line.trim_start().starts_with(';')) {
        // A slot's first filler stands after its number and name, and each further one on a line of its own.
        let mut value = line;
        if let Some((Ok(number), rest)) = line.split_once('.').map(|(number, rest)| (number.parse(), rest)) {
            slot = number;
            value = rest
                .trim_start()
                .split_once("  ")
                .or_else(|| rest.split_once('\t'))
                .map_or("", |(_, value)| value);
        }
        if let Some(found) = message_id(value.trim()).filter(|_| slot == 0) {
            id = found;
        }
        let key = keys.entry(id.into()).or_insert_with(|| vec![Vec::new(); roles.len()]);
        let (names, linked) = filler(value);
        for (entities, _) in key.iter_mut().zip(roles).filter(|(_, slots)| slots.contains(&slot)) {
            add(entities, &names, &linked);
        }
    }
}

/// The alternatives in a filler such as `? "MAYOR" / "OFFICIAL": "ANA RUIZ"`, and those that it links to.
fn filler(value: &str) -> (Entity, Entity) {
    let mut sides = [Vec::new(), Vec::new()];
    let (mut side, mut open, mut characters) = (0, None::<String>, value.chars());
    while let Some(c) = characters.next() {
        match (c, &mut open) {
            ('"', None) => open = Some(String::new()),
            ('"', Some(_)) => sides[side].extend(open.take().map(|name| name.trim().to_owned())),
            ('\\', Some(name)) => name.extend(characters.next()),
            (_, Some(name)) => name.push(c),
            (':', None) => side = 1,
            _ => {}
        }
    }
    let [mut names, linked] = sides;
    // A few fillers lack their quotes.
    let bare = value.trim_matches(|c: char| c.is_whitespace() || "?\"".contains(c));
    if names.is_empty() && bare.starts_with(char::is_alphabetic) {
        names.push(bare.into());
    }
    (names, linked)
}

/// Adds an entity that is new, or more names for the one that it is linked to.
fn add(entities: &mut Vec<Entity>, names: &Entity, linked: &Entity) {
    if let Some(known) = entities.iter_mut().find(|known| linked.iter().any(|name| known.contains(name))) {
        let new: Vec<String> = names.iter().filter(|name| !known.contains(name)).cloned().collect();
        known.extend(new);
    } else if !names.is_empty() && !entities.contains(names) {
        entities.push(names.clone());
    }
}
