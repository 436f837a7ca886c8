//! Parts of speech.

use serde::{Deserialize, Serialize};

/// The Penn Treebank's tags, less the distinctions that the chunker has no use for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::events) enum Tag {
    Noun,
    Name,
    Pronoun,
    /// With possessive pronouns.
    Determiner,
    Adjective,
    Number,
    Adverb,
    Particle,
    Preposition,
    Subordinator,
    /// Before an infinitive.
    To,
    Conjunction,
    Modal,
    Base,
    Present,
    Past,
    Participle,
    Gerund,
    Relative,
    Possessive,
    Mark,
    Other,
}

impl Tag {
    #[rustfmt::skip]
    pub(super) const ALL: [Self; TAGS] = [
        Self::Noun, Self::Name, Self::Pronoun, Self::Determiner, Self::Adjective, Self::Number, Self::Adverb,
        Self::Particle, Self::Preposition, Self::Subordinator, Self::To, Self::Conjunction, Self::Modal,
        Self::Base, Self::Present, Self::Past, Self::Participle, Self::Gerund, Self::Relative,
        Self::Possessive, Self::Mark, Self::Other,
    ];

    pub fn is_noun(self) -> bool {
        matches!(self, Self::Noun | Self::Name)
    }

    pub fn is_verb(self) -> bool {
        matches!(self, Self::Base | Self::Present | Self::Past | Self::Participle | Self::Gerund)
    }
}

pub(super) const TAGS: usize = 22;
