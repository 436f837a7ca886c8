//! Which fields of a JSON line or a Parquet row make a document.

use super::{Document, ReadOptions};

// In order of preference. A dot leads into a nested object.
const TEXT: &[&str] = &["text", "raw_content", "content", "contents", "body"];
const URL: &[&str] = &["url", "uri", "warc_headers.warc-target-uri", "metadata.url", "meta.url"];
const POSSIBLE_URL: &[&str] = &[
    "u",
    "URL",
    "WARC-Target-URI",
    "metadata.WARC-Target-URI",
    "meta.warc_headers.warc-target-uri",
    "link",
    "source_url",
    "id",
];
const ID: &[&str] = &["id", "warc_headers.warc-record-id"];
const LANGUAGE: &[&str] = &[
    "language",
    "lang",
    "metadata.language",
    "metadata.lang",
    "meta.language",
    "metadata.identification.label",
    "meta.identification.label",
    "metadata.WARC-Identified-Content-Language",
    "warc_headers.warc-identified-content-language",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Text,
    Url,
    /// The URL in some corpora, and something else in others. It counts only if it is a web address.
    PossibleUrl,
    Id,
    /// A language, or a list with the main one first.
    Language,
}

/// The paths of the fields to look for, with their roles; of one role, the preferred come first.
pub(super) struct Fields(pub Vec<(String, Role)>);

impl Fields {
    pub fn new(options: &ReadOptions) -> Self {
        let mut fields = Vec::new();
        for (role, given, usual) in [
            (Role::Text, &options.text_field, TEXT),
            (Role::Url, &options.url_field, URL),
            (Role::PossibleUrl, &None, if options.url_field.is_none() { POSSIBLE_URL } else { &[] }),
            (Role::Id, &None, ID),
            (Role::Language, &None, if options.languages.is_empty() { &[] } else { LANGUAGE }),
        ] {
            match given {
                Some(path) => fields.push((path.clone(), role)),
                None => fields.extend(usual.iter().map(|&path| (path.to_owned(), role))),
            }
        }
        Self(fields)
    }

    /// The document that `values`, one for each field, make, and the language that they state; `None` if they hold
    /// no text. They are used up.
    pub fn document(&self, values: &mut [Option<String>], record: u64) -> Option<(Document, String)> {
        let mut best = |wanted| {
            let of_role = self.0.iter().zip(&mut *values).filter(|((_, role), _)| *role == wanted);
            let found = of_role.filter_map(|(_, value)| value.take());
            found
                .filter(|value| wanted != Role::PossibleUrl || is_web_address(value))
                .min_by_key(String::is_empty)
        };
        let url = best(Role::Url).filter(|url| !url.is_empty()).or_else(|| best(Role::PossibleUrl));
        let [url, id, language] = [url, best(Role::Id), best(Role::Language)].map(Option::unwrap_or_default);
        Some((Document { text: best(Role::Text)?, url, id, record }, language))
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

fn is_web_address(value: &str) -> bool {
    value.starts_with("http://") || value.starts_with("https://")
}
