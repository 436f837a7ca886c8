//! JSON Lines: one object a line, of which only the wanted fields are built.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::entries::{Entries, INVALID_UTF8, NO_TEXT, too_large, utf8};
use super::fields::{Fields, Role};
use super::input::{Input, Stop};

pub(super) struct JsonLines {
    fields: Fields,
    found: Found,
    line: u64,
}

/// What the current line holds.
#[derive(Default)]
struct Found {
    /// One for each field.
    values: Vec<Option<String>>,
    null_text: bool,
    mended: bool,
}

impl JsonLines {
    pub fn new(fields: Fields) -> Self {
        let found = Found { values: vec![None; fields.0.len()], ..Found::default() };
        Self { fields, found, line: 0 }
    }

    /// Reads one line, and says whether more may follow.
    pub fn read(&mut self, input: &mut Input, entries: &mut Entries) -> bool {
        self.line += 1;
        let piece = input.take_until(|bytes| memchr::memchr(b'\n', bytes));
        let offset = piece.offset;
        let sound = !matches!(&piece.stop, Stop::Gap(gap) if gap.sound_until < offset + piece.length);
        let outcome = match piece.bytes {
            Some(line) if sound => self.read_line(line, entries),
            _ => Err(too_large("is a record that")),
        };
        match (outcome, &piece.stop) {
            (_, Stop::Gap(gap)) => entries.loss(offset, gap.describe(offset)),
            (Err(cause), _) => entries.bad_record("line", self.line, offset, cause),
            (Ok(()), _) => {}
        }
        match piece.stop {
            Stop::Delimiter => _ = input.take(1),
            Stop::Gap(_) => {}
            Stop::End => return false,
        }
        true
    }

    fn read_line(&mut self, line: &[u8], entries: &mut Entries) -> Result<(), String> {
        let (line, invalid) = utf8(line.trim_ascii());
        // Files that were joined end to end can have a byte order mark on any line.
        let line = line.trim_start_matches('\u{feff}');
        if line.is_empty() {
            return Ok(());
        }
        self.parse(line, false).or_else(|error| self.parse(line, true).map_err(|_| error)).map_err(
            |error| {
                if error.is_eof() {
                    return "is cut short, or is not a whole JSON object".to_owned();
                }
                format!("is not JSON ({})", error.to_string().replace(" line 1 column", " column"))
            },
        )?;
        match self.fields.document(&mut self.found.values, self.line) {
            Some(document) => {
                entries.document(document, (invalid || self.found.mended).then_some(INVALID_UTF8))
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

    fn parse(&mut self, line: &str, lenient: bool) -> serde_json::Result<()> {
        self.found.values.fill(None);
        (self.found.null_text, self.found.mended) = (false, false);
        let mut parser = serde_json::Deserializer::from_str(line);
        parser.deserialize_any(Value { fields: &self.fields, path: "", found: &mut self.found, lenient })?;
        parser.end()
    }
}

/// Reads the value at `path`, which is a wanted field or leads to one.
struct Value<'a> {
    fields: &'a Fields,
    path: &'a str,
    found: &'a mut Found,
    /// Whether to read text as bytes, which lets in half a surrogate pair and raw control characters.
    lenient: bool,
}

impl Value<'_> {
    fn is_text(&self) -> bool {
        self.fields.0.iter().any(|(path, role)| *role == Role::Text && path == self.path)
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
        if self.lenient && self.is_text() {
            parser.deserialize_bytes(self)
        } else {
            parser.deserialize_any(self)
        }
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { fields, path: parent, found, lenient } = self;
        while let Some(path) = map.next_key_seed(Key { fields, parent })? {
            match path {
                Some(path) => map.next_value_seed(Value { fields, path, found, lenient })?,
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        IgnoredAny.visit_seq(items).map(drop)
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.keep(value, true)
    }

    fn visit_bytes<E>(self, value: &[u8]) -> Result<(), E> {
        let (text, mended) = utf8(value);
        self.found.mended |= mended;
        self.keep(&text, true)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.keep(&value.to_string(), false)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.keep(&value.to_string(), false)
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.found.null_text |= self.is_text();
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
