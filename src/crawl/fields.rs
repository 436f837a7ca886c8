//! Which fields of a JSON line or a Parquet row make a document.

use super::{Document, ReadOptions};

// In order of preference. A dot leads into a nested object.
const TEXT: &[&str] = &["text", "raw_content", "content", "contents", "body"];
const URL: &[&str] = &["url", "uri", "warc_headers.warc-target-uri", "metadata.url", "meta.url"];
const ID: &[&str] = &["id", "warc_headers.warc-record-id"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Text,
    Url,
    Id,
}

/// The paths of the fields to look for, with their roles; of one role, the preferred come first.
pub(super) struct Fields(pub Vec<(String, Role)>);

impl Fields {
    pub fn new(options: &ReadOptions) -> Self {
        let mut fields = Vec::new();
        for (role, given, usual) in [
            (Role::Text, &options.text_field, TEXT),
            (Role::Url, &options.url_field, URL),
            (Role::Id, &None, ID),
        ] {
            match given {
                Some(path) => fields.push((path.clone(), role)),
                None => fields.extend(usual.iter().map(|&path| (path.to_owned(), role))),
            }
        }
        Self(fields)
    }

    /// The document that `values`, one for each field, make; `None` if they hold no text. They are used up.
    pub fn document(&self, values: &mut [Option<String>], record: u64) -> Option<Document> {
        let mut best = |wanted| {
            let of_role = self.0.iter().zip(&mut *values).filter(|((_, role), _)| *role == wanted);
            of_role.filter_map(|(_, value)| value.take()).min_by_key(String::is_empty)
        };
        let (url, id) = (best(Role::Url).unwrap_or_default(), best(Role::Id).unwrap_or_default());
        Some(Document { text: best(Role::Text)?, url, id, record })
    }

    /// What is wrong with a record that has only the fields `present`, as a predicate.
    pub fn no_text<'a>(&self, present: impl Iterator<Item = &'a str>) -> String {
        let present: Vec<_> = present.take(12).map(|name| format!("{name:.40}")).collect();
        format!(
            "has no text in a field {:?} (its fields are {present:?}); name the right one with --text-field",
            self.0[0].0
        )
    }
}
