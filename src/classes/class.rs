//! What the user asks for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::plural::plurals;
use crate::{Error, Result, text};

/// Keeps the name of a class's file within every system's limit.
const MOST_LABEL_BYTES: usize = 120;

/// A noun for a member of a class, such as "city" or "head of state".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Label {
    /// As it was typed, with single spaces.
    pub singular: String,
    /// At least one, the likeliest first: "people", "persons". A form that is not English has no hits.
    pub plurals: Vec<String>,
}

/// A kind of thing to list. It is written as its labels with `/` between them: `film/movie`. A label may
/// bring its own plural after a colon: `stadt:städte`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Class {
    /// No two are alike. The first is the class's name. A class [of seeds alone](Self::unlabelled) has none.
    pub labels: Vec<Label>,
    /// Names that the user knows to be instances.
    pub seeds: Vec<String>,
    /// Names that the user knows not to be. They are never listed.
    pub rejects: Vec<String>,
    /// What it is called if it has no label.
    #[serde(default)]
    pub(crate) title: String,
}

impl Class {
    /// A class that is to be learned from its seeds alone. Its `name` is not looked for in the corpus.
    pub fn unlabelled(name: &str) -> Result<Self> {
        let title = text::nfc(name).split_whitespace().collect::<Vec<_>>().join(" ");
        let is_fit_for_a_file = |c: char| !c.is_control() && !"/\\:*?\"<>|".contains(c);
        if text::has_words(&title) && title.len() <= MOST_LABEL_BYTES && title.chars().all(is_fit_for_a_file)
        {
            return Ok(Self { labels: Vec::new(), seeds: Vec::new(), rejects: Vec::new(), title });
        }
        Err(Error::input(format!(
            "{name:?} cannot name a class. Give a short name, as in --seeds rivers=FILE"
        )))
    }

    /// The first label, or the name of a class that has none.
    pub fn name(&self) -> &str {
        self.labels.first().map_or(&self.title, |label| &label.singular)
    }

    /// A warning of the rejects that match no name, if there are any.
    pub(super) fn unmatched_rejects(&self, matches: impl Fn(&str) -> bool) -> Option<String> {
        let rejects = quoted(self.rejects.iter().filter(|reject| !matches(reject)))?;
        Some(format!(
            "these rejects of {} match no name that could be listed: {rejects}. Give one whole name a line",
            self.name()
        ))
    }

    /// The name as it stands in the names of files.
    pub(crate) fn file_stem(&self) -> String {
        self.name().replace(' ', "_")
    }

    /// Whether a user means this class by `typed`: one of its labels, all of them, or the name of its file.
    pub fn is_called(&self, typed: &str) -> bool {
        typed == self.name()
            || typed == self.file_stem()
            || self.has_label(&typed.split('/').next().unwrap_or_default().replace('_', " "))
    }

    /// Whether `label` is one of its labels, in any letter case.
    pub(crate) fn has_label(&self, label: &str) -> bool {
        self.labels.iter().any(|own| text::key(&own.singular) == text::key(label))
    }
}

impl FromStr for Class {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        if typed.contains([',', ';', '|']) {
            let parts: Vec<&str> = typed.split([',', ';', '|']).map(str::trim).collect();
            return Err(Error::input(format!(
                "{typed:?} is not a class. Put a space between classes ({}), or / between labels of one class ({})",
                parts.join(" ").trim(),
                parts.join("/").trim_matches('/'),
            )));
        }
        let mut class =
            Self { labels: Vec::new(), seeds: Vec::new(), rejects: Vec::new(), title: String::new() };
        for label in typed.split('/') {
            let (singular, plural) =
                label.split_once(':').map_or((label, None), |(one, more)| (one, Some(more)));
            let singular = noun(singular, typed)?;
            let plurals = match plural {
                Some(plural) => vec![noun(plural, typed)?],
                None => plurals(&singular),
            };
            if !class.has_label(&singular) {
                class.labels.push(Label { singular, plurals });
            }
        }
        Ok(class)
    }
}

/// The first few of `names` in quotes, for a message; `None` if there is none.
pub(crate) fn quoted<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<String> {
    const SHOWN: usize = 10;
    let shown: Vec<String> = names.by_ref().take(SHOWN).map(|name| format!("{name:?}")).collect();
    match names.count() {
        0 => (!shown.is_empty()).then(|| shown.join(", ")),
        more => Some(format!("{} and {more} more", shown.join(", "))),
    }
}

/// `typed` with single spaces, if it can be a label of `class`.
fn noun(typed: &str, class: &str) -> Result<String> {
    let noun = text::nfc(typed).split_whitespace().collect::<Vec<_>>().join(" ");
    let is_spelling = |word: text::Word| word.gap.chars().all(|c| " -'’.&".contains(c));
    if text::edges(&noun) == ("", "")
        && (1..=MOST_LABEL_BYTES).contains(&noun.len())
        && text::words(&noun).all(is_spelling)
    {
        return Ok(noun);
    }
    Err(Error::input(format!(
        "{class:?} is not a class. Give short singular nouns with / between them, as in city, film/movie or \"video game\""
    )))
}

/// The form that [`FromStr`] reads back.
impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let typed = |label: &Label| match label.plurals == plurals(&label.singular) {
            true => label.singular.clone(),
            false => format!("{}:{}", label.singular, label.plurals[0]),
        };
        formatter.write_str(&self.labels.iter().map(typed).collect::<Vec<_>>().join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_read_and_written_back() {
        let class: Class = " video  game/Game/game/spiel:spiele".parse().unwrap();
        assert_eq!(class.to_string(), "video game/Game/spiel:spiele");
        assert_eq!(class.file_stem(), "video_game");
        assert_eq!(class.labels[2].plurals, ["spiele"]);
    }

    #[test]
    fn what_is_no_class_gets_a_hint() {
        let error = |typed: &str| typed.parse::<Class>().unwrap_err().to_string();
        assert!(error("city,film").contains("(city film)") && error("city, film").contains("(city/film)"));
        for typed in ["", "city/", "..", "a\\b", "city=x.txt", "<X>", "city:"] {
            assert!(error(typed).contains("singular nouns"), "{typed}");
        }
    }
}
