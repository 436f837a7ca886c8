//! Makes a gold list from the files of its sources.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::catalogue::{Format, Recipe};
use crate::crawl::typed;
use crate::names::Key;

/// The list that `recipes` make of `files`: an entity a line, with tabs before its aliases. `None` if a file is not of
/// its format or gives no entity.
pub(super) fn make(recipes: &[Recipe], files: &BTreeMap<&str, Vec<u8>>) -> Option<String> {
    let (mut entities, mut numbers) = (Vec::<Vec<String>>::new(), FxHashMap::<Key, usize>::default());
    for recipe in recipes {
        let earlier = entities.len();
        for file in &recipe.files {
            for names in recipe.entities_in(str::from_utf8(files.get(file.as_str())?).ok()?)? {
                // Within one source, namesakes are different entities. Between two, they are mostly one.
                match numbers.get(&Key::of(&names[0])) {
                    Some(&number) => entities[number].extend(names),
                    None => entities.push(names),
                }
            }
        }
        for (number, names) in entities.iter().enumerate().skip(earlier).filter(|_| recipes.len() > 1) {
            names.iter().for_each(|name| _ = numbers.entry(Key::of(name)).or_insert(number));
        }
    }
    let lines = entities.into_iter().map(|names| distinct(names).join("\t") + "\n");
    Some(distinct(lines.collect()).concat())
}

fn distinct(mut texts: Vec<String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    texts.retain(|text| seen.insert(text.clone()));
    texts
}

impl Recipe {
    /// The names of each entity in `text`, the main one first.
    fn entities_in(&self, text: &str) -> Option<Vec<Vec<String>>> {
        let rows = |delimiter| typed::lines(text).map(|(_, line)| typed::cells(line, delimiter)).collect();
        let content: Value = match self.format {
            Format::Json => serde_json::from_str(text).ok()?,
            Format::Tsv => rows('\t'),
            Format::Csv => rows(','),
            Format::WordNet(synset) => instances(text, synset)?.into(),
        };
        let is_meant = |entity: &&Value| {
            self.only.as_ref().is_none_or(|(path, value)| at(entity, path).contains(&value))
        };
        let names_of = |entity: &Value| {
            let values = match entity {
                _ if !self.names.is_empty() => self.names.iter().flat_map(|path| at(entity, path)).collect(),
                Value::Array(names) => names.iter().collect(),
                name => vec![name],
            };
            let mut names = values.into_iter().filter_map(Value::as_str).map(tidy);
            let main = names.next().filter(|name| !name.is_empty())?;
            Some([main].into_iter().chain(names.filter(|alias| is_plausible(alias))).collect())
        };
        let entities: Vec<_> =
            at(&content, &self.entities).into_iter().filter(is_meant).filter_map(names_of).collect();
        (!entities.is_empty()).then_some(entities)
    }
}

/// What stands at `path` in `value`.
fn at<'a>(value: &'a Value, path: &str) -> Vec<&'a Value> {
    let step = |value: &'a Value, key: &str| match value {
        Value::Array(items) if key == "*" => items.iter().collect(),
        Value::Object(items) if key == "*" => items.values().collect(),
        Value::Array(items) => Vec::from_iter(key.parse().ok().and_then(|number: usize| items.get(number))),
        _ => Vec::from_iter(value.get(key)),
    };
    path.split('/')
        .fold(vec![value], |values, key| values.into_iter().flat_map(|value| step(value, key)).collect())
}

/// `name` with single spaces, and without a closing remark such as "(1999 film)".
fn tidy(name: &str) -> String {
    let bare = name.rsplit_once(" (").filter(|_| name.ends_with(')')).map_or(name, |(bare, _)| bare);
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Codes such as "IT" or "AND", and transcriptions in small letters, would pass ordinary words as instances.
fn is_plausible(alias: &str) -> bool {
    alias.starts_with(char::is_uppercase) && alias.contains(char::is_lowercase)
}

/// The names of each instance of `synset`, or of a kind of it, in WordNet's `data.noun`. A synset is known by the offset
/// of its line, which has: that offset, a topic, a part of speech, a hexadecimal number of words, each word with a
/// number, a number of pointers, and each pointer as a symbol, an offset and two more fields.
fn instances(nouns: &str, synset: u32) -> Option<Vec<Vec<String>>> {
    let (mut found, mut seen, mut waiting) = (BTreeMap::new(), FxHashSet::default(), vec![(synset, false)]);
    while let Some((synset, is_instance)) = waiting.pop() {
        let fields: Vec<&str> =
            nouns.get(synset as usize..)?.lines().next()?.split(" | ").next()?.split(' ').collect();
        let words =
            usize::from_str_radix(fields.get(3).filter(|_| fields[0].parse() == Ok(synset))?, 16).ok()?;
        if is_instance {
            let names = fields.get(4..4 + 2 * words)?.iter().step_by(2).map(|word| word.replace('_', " "));
            found.insert(synset, names.collect());
        }
        for pointer in
            fields.get(5 + 2 * words..)?.chunks_exact(4).filter(|pointer| pointer[0].starts_with('~'))
        {
            let below = (pointer[1].parse().ok()?, pointer[0] == "~i");
            waiting.extend(seen.insert(below).then_some(below));
        }
    }
    Some(found.into_values().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From recipes in TOML, and the files `a` and `b`.
    fn list(recipes: &str, [a, b]: [&str; 2]) -> Option<String> {
        let recipes: Vec<Recipe> = recipes.parse::<toml::Value>().unwrap().try_into().unwrap();
        make(&recipes, &BTreeMap::from([("a", a.into()), ("b", b.into())]))
    }

    #[test]
    fn sources_are_joined_by_name_and_codes_are_no_aliases() {
        let json = r#"{"1": {"name": "Mumbai", "more": ["BOM", "Bombay", "mumbai"], "big": true},
            "2": {"name": "Vila", "big": false}, "3": {"name": "Mumbai", "more": ["Elsewhere"], "big": true}}"#;
        let csv = "1,\"Bombay (city)\",Bom Bahia\n2,\"Washington,  D.C.\"\n3,\"Washington, D.C.\"\n4,";
        let recipes = "[{ files = ['a'], names = ['name', 'more/*'], only = ['big', true] },
            { files = ['b'], format = 'csv', names = ['1', '2'] }]";
        assert_eq!(
            list(recipes, [json, csv]).unwrap(),
            "Mumbai\tBombay\tBom Bahia\nMumbai\tElsewhere\nWashington, D.C.\n"
        );
        assert_eq!(list(recipes, ["<html>", csv]), None);
        assert_eq!(list(recipes, ["{}", csv]), None);
    }

    #[test]
    fn wordnet_gives_the_instances_of_every_kind_of_a_synset() {
        let nouns = [
            "00000000 17 n 01 lake 0 003 @ 00000400 n 0000 ~ 00000100 n 0000 ~i 00000200 n 0000 | water",
            "00000100 17 n 01 loch 0 002 @ 00000000 n 0000 ~i 00000300 n 0000 | a lake",
            "00000200 17 n 02 Lake_Erie 0 Erie 1 001 @i 00000000 n 0000 | one ~i 00000400 n 0000",
            "00000300 17 n 01 Loch_Ness 0 001 @i 00000100 n 0000 | another",
        ];
        let nouns = nouns.map(|line| format!("{line:99}\n")).concat();
        let below = |offset| list(&format!("[{{ files = ['a'], format.wordnet = {offset} }}]"), [&nouns, ""]);
        assert_eq!(below(0).unwrap(), "Lake Erie\tErie\nLoch Ness\n");
        assert_eq!([below(101), below(999)], [None, None]);
    }
}
