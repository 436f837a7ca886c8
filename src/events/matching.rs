//! When two fillers are the same.

use crate::text;

/// When a filler counts as one in the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// The two have the same head: the last word before any preposition or relative word.
    Head,
    /// They have the same words, but for articles, punctuation and letter case.
    Exact,
}

impl Matching {
    /// What two fillers must share.
    pub(super) fn key(self, filler: &str) -> String {
        let bare = without_punctuation(&text::fold(filler));
        let words: Vec<&str> = bare.split_whitespace().filter(|word| !is_article(word)).collect();
        match self {
            Self::Exact => words.join(" "),
            Self::Head => {
                let end = (1..words.len()).find(|&at| follows_head(words[at])).unwrap_or(words.len());
                words[..end].last().map_or_else(String::new, |&head| head.into())
            }
        }
    }
}

pub(super) fn without_punctuation(word: &str) -> String {
    word.replace(|c: char| c.is_ascii_punctuation() || matches!(c, '’' | '‘' | '“' | '”'), "")
}

pub(super) fn is_article(word: &str) -> bool {
    matches!(word, "a" | "an" | "the")
}

pub(super) fn follows_head(word: &str) -> bool {
    ["of", "in", "on", "at", "for", "from", "with", "by", "to", "near", "who", "that", "which"]
        .contains(&word)
}
