//! JSON Lines: one object a line, of which only the wanted fields are built.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::encoding::utf8;
use super::entries::{Entries, INVALID_UTF8, NO_TEXT};
use super::fields::{Fields, Role};
use super::json_repair::repair;
use super::lines::trim;

pub(super) struct JsonLines {
    fields: Fields,
    found: Found,
}

/// What the current line holds.
#[derive(Default)]
struct Found {
    /// One for each field.
    values: Vec<Option<String>>,
    null_text: bool,
}

impl JsonLines {
    pub fn new(fields: Fields) -> Self {
        let found = Found { values: vec![None; fields.0.len()], ..Found::default() };
        Self { fields, found }
    }

    /// Adds the document in the line with this `number`. The error completes "line 3 ...".
    pub fn read(&mut self, line: &[u8], number: u64, entries: &mut Entries) -> Result<(), String> {
        let (line, mut mended) = utf8(line);
        let repaired;
        let mut line = trim(&line);
        if line.is_empty() {
            return Ok(());
        }
        if self.parse(line).is_err() {
            repaired = repair(line);
            (line, mended) = (&repaired.0, mended || repaired.1);
            self.parse(line).map_err(|error| match error.is_eof() {
                true => "is cut short, or is not a whole JSON object".to_owned(),
                false => format!("is not JSON ({})", error.to_string().replace(" line 1 column", " column")),
            })?;
        }
        match self.fields.document(&mut self.found.values, number) {
            Some((document, language)) => {
                entries.document(document, &language, mended.then_some(INVALID_UTF8))
            }
            None if self.found.null_text => entries.remark(NO_TEXT),
            None => {
                let object: BTreeMap<String, IgnoredAny> =
                    serde_json::from_str(line).map_err(|_| "is not a JSON object".to_owned())?;
                return Err(self.fields.no_text(object.keys().map(String::as_str)));
            }
        }
        Ok(())
    }

    fn parse(&mut self, line: &str) -> serde_json::Result<()> {
        self.found.values.fill(None);
        self.found.null_text = false;
        let mut parser = serde_json::Deserializer::from_str(line);
        parser.deserialize_any(Value { fields: &self.fields, path: "", found: &mut self.found })?;
        parser.end()
    }
}

/// Reads the value at `path`, which is a wanted field or leads to one.
struct Value<'a> {
    fields: &'a Fields,
    path: &'a str,
    found: &'a mut Found,
}

impl Value<'_> {
    fn has_role(&self, wanted: Role) -> bool {
        self.fields.0.iter().any(|(path, role)| *role == wanted && path == self.path)
    }

    fn keep<E>(self, value: &str, is_string: bool) -> Result<(), E> {
        for ((path, role), slot) in self.fields.0.iter().zip(&mut self.found.values) {
            if path == self.path && (is_string || *role == Role::Id) {
                *slot = Some(value.to_owned());
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { fields, path: parent, found } = self;
        while let Some(path) = map.next_key_seed(Key { fields, parent })? {
            match path {
                Some(path) => map.next_value_seed(Value { fields, path, found })?,
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if self.has_role(Role::Language) {
            items.next_element_seed(self)?;
        }
        IgnoredAny.visit_seq(items).map(drop)
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.keep(value, true)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.keep(&value.to_string(), false)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.keep(&value.to_string(), false)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.keep(&value.to_string(), false)
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.found.null_text |= self.has_role(Role::Text);
        Ok(())
    }
}

/// Reads a key of the object at `parent`, and gives its path if that is a wanted field or leads to one.
struct Key<'a> {
    fields: &'a Fields,
    parent: &'a str,
}

impl<'de, 'a> DeserializeSeed<'de> for Key<'a> {
    type Value = Option<&'a str>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'a> Visitor<'_> for Key<'a> {
    type Value = Option<&'a str>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(self.fields.0.iter().find_map(|(path, _)| {
            let below = if self.parent.is_empty() {
                path
            } else {
                path.strip_prefix(self.parent)?.strip_prefix('.')?
            };
            let rest = below.strip_prefix(key)?;
            (rest.is_empty() || rest.starts_with('.')).then(|| &path[..path.len() - rest.len()])
        }))
    }
}
