//! How far negation and modality reach: which clauses and nouns of a sentence tell of something that happened.

use super::chunks::{NounGroup, VerbGroup};
use super::clauses::{Clause, Links};
use super::tags::Tag;
use super::tokens::Token;
use crate::events::wordnet::Supersense;
use crate::names::Factuality::{self, Actual, Denied, Possible};
use crate::names::{FactualityCue as Cue, word_key};

/// The most tokens between a verb and the word that opens its clause.
const MAX_CLAUSE: usize = 30;
/// So many tokens before "that" or a gerund can govern it: "no evidence that", "interested in buying".
const MAX_GOVERNOR: usize = 3;

/// The factuality of the parts of one sentence.
pub(super) struct Scopes<'a> {
    tokens: &'a [Token],
    groups: &'a [NounGroup],
    pub clauses: Vec<Factuality>,
    /// For each group, that of the event that its noun may name, as in "the planned sale".
    pub nouns: Vec<Factuality>,
}

impl<'a> Scopes<'a> {
    pub fn new(tokens: &'a [Token], groups: &'a [NounGroup], links: &Links) -> Self {
        let mut scopes = Self { tokens, groups, clauses: Vec::new(), nouns: Vec::new() };
        let is_question = tokens.iter().rev().take(2).any(|token| token.word == "?");
        for clause in &links.clauses {
            let arguments = [clause.subject, clause.object].into_iter().flatten();
            let all = arguments.map(|group| scopes.of_argument(group)).chain([
                scopes.of_auxiliaries(clause.verb),
                scopes.of_governor(clause),
                scopes.of_opener(clause),
                if is_question { Possible } else { Actual },
            ]);
            scopes.clauses.push(all.fold(Actual, Factuality::max));
        }
        scopes.nouns = (0..groups.len()).map(|group| scopes.of_noun(group)).collect();
        links.clauses.iter().enumerate().for_each(|(index, clause)| scopes.govern_nouns(index, clause));
        scopes
    }

    fn is(&self, at: usize, words: &[&str]) -> bool {
        self.tokens.get(at).is_some_and(|token| words.contains(&token.word.as_str()))
    }

    fn cue(&self, at: usize) -> Option<Cue> {
        let token = self.tokens.get(at).filter(|token| token.tag != Tag::Name || token.run.is_none())?;
        // "Not only bought", "not until 1990" and "no fewer than" deny nothing.
        let is_idiom = self.is(at + 1, &["only", "just", "until", "fewer", "less", "doubt"]);
        Cue::of(word_key(&token.word)).filter(|&cue| cue != Cue::Negation || !is_idiom)
    }

    /// What the cues among `tokens` come to.
    fn of_cues(&self, tokens: impl Iterator<Item = usize>) -> Factuality {
        tokens.filter_map(|at| self.cue(at)).map(Cue::factuality).max().unwrap_or(Actual)
    }

    /// "No rebels", "neither Acme nor Zed" and "Acme, not Zed" take no part.
    pub fn of_argument(&self, group: usize) -> Factuality {
        let NounGroup { ref tokens, leader, .. } = self.groups[group];
        let before = tokens.start.wrapping_sub(1);
        let is_excluded =
            self.is(before, &["neither", "nor"]) || leader.is_some() && self.is(before, &["not"]);
        if is_excluded || self.cue(tokens.start) == Some(Cue::Negation) { Denied } else { Actual }
    }

    /// "A failed takeover", "the proposed sale".
    pub fn of_modifiers(&self, group: usize) -> Factuality {
        self.of_cues(self.groups[group].tokens.start..self.groups[group].head)
    }

    /// With the noun that it hangs on: "plans for the sale".
    fn of_noun(&self, group: usize) -> Factuality {
        // The tagger seldom takes "fell" after a name for a verb, so no clause shows it.
        let falls = |at| self.is(at, &["fell", "fallen"]) && self.is(at + 1, &["through"]);
        if (self.groups[group].head..).take(MAX_CLAUSE / 3).any(falls) && self.may_be_event(group) {
            return Denied;
        }
        let parent = self.groups[group].parent.filter(|_| self.may_be_event(group));
        self.of_modifiers(group).max(self.of_cues(parent.map(|parent| self.groups[parent].head).into_iter()))
    }

    fn may_be_event(&self, group: usize) -> bool {
        use Supersense as S;
        let supersense = self.tokens[self.groups[group].head].supersense;
        !matches!(supersense, Some(S::PERSON | S::GROUP | S::ARTIFACT | S::PLACE))
    }

    /// "Blocked the sale", "the sale failed", "will complete the sale", "the sale never happened".
    fn govern_nouns(&mut self, index: usize, clause: &Clause) {
        let verb = clause.verb.head;
        let lemma = self.tokens[verb].lemma.as_str();
        let own = match lemma {
            "complete" | "close" | "finalize" | "finalise" | "happen" | "occur" => self.clauses[index],
            "take" if self.is(verb + 1, &["place"]) => self.clauses[index],
            "call" if self.is(verb + 1, &["off"]) => Denied,
            _ => self.of_cues(verb..verb + 1),
        };
        if let Some(group) = clause.object.or(clause.subject).filter(|&group| self.may_be_event(group)) {
            self.nouns[group] = self.nouns[group].max(own);
        }
        if let Some(group) = clause.subject.filter(|_| lemma == "take") {
            self.nouns[group] = self.nouns[group].max(own);
        }
        if let Some(group) = clause.object.filter(|_| lemma == "be") {
            self.nouns[group] = self.nouns[group].max(self.clauses[index]);
        }
    }

    /// "Never bought", "may buy".
    fn of_auxiliaries(&self, verb: VerbGroup) -> Factuality {
        let adverbs = self.tokens[..verb.start].iter().rev().take_while(|token| token.tag == Tag::Adverb);
        let words = verb.start - adverbs.count()..verb.head;
        let has = |list: &[&str]| words.clone().any(|at| self.is(at, list));
        // "Was not sold until 1990" and "would later buy" tell of the past.
        let is_delayed = (verb.head..verb.head + MAX_CLAUSE / 3).any(|at| self.is(at, &["until"]));
        let is_narrated = has(&["would"]) && has(&["later", "eventually", "subsequently", "ultimately"]);
        if has(&["almost", "nearly"]) {
            Denied
        } else if self.tokens[verb.start].tag == Tag::Modal && !is_narrated {
            Possible.max(self.of_cues(words))
        } else if is_delayed {
            Actual
        } else {
            self.of_cues(words)
        }
    }

    /// What a verb with no tense of its own takes from the words before it. The earlier clauses are known.
    fn of_governor(&self, clause: &Clause) -> Factuality {
        let VerbGroup { start, head, infinitive, .. } = clause.verb;
        let (last, before) = (self.clauses.last().copied().unwrap_or(Actual), start.wrapping_sub(1));
        let near = self.of_cues(self.phrase_before(start));
        match (clause.matrix, self.tokens[start].tag) {
            (Some(matrix), _) if is_implicative(self.tokens, matrix) => last,
            (Some(_), _) => last.max(near).max(Possible),
            _ if infinitive || self.is(head.wrapping_sub(2), &["to"]) && self.is(head - 1, &["be"]) => {
                near.max(Possible)
            }
            // "Will buy Acme and sell Zed", "never bought or sold".
            (_, tag)
                if start == head && self.is(before, &["or", "nor"])
                    || tag == Tag::Base && self.is(before, &["and"]) =>
            {
                last
            }
            (_, Tag::Gerund) if self.is(before, &["after", "by", "since", "upon"]) => Actual,
            (_, Tag::Gerund) if self.is(before, &["about", "to", "into", "from", "than"]) => {
                near.max(Possible)
            }
            (_, Tag::Gerund) if self.is(start.wrapping_sub(2), &["interest", "process"]) => Possible,
            (_, Tag::Gerund) => near,
            _ => Actual,
        }
    }

    /// The last few tokens before `end`, back to a mark.
    fn phrase_before(&self, end: usize) -> impl Iterator<Item = usize> {
        (end.saturating_sub(MAX_GOVERNOR)..end).rev().take_while(|&at| self.tokens[at].tag != Tag::Mark)
    }

    /// "If Acme bought", "denied that Acme bought", "denied Acme bought".
    fn of_opener(&self, clause: &Clause) -> Factuality {
        let start = clause.verb.start;
        let subject = clause.subject.map(|group| self.groups[group].tokens.start);
        for at in (start.saturating_sub(MAX_CLAUSE)..start).rev() {
            let token = &self.tokens[at];
            if self.cue(at) == Some(Cue::Condition) {
                return Possible;
            } else if token.word == "that" && subject.is_some_and(|subject| at < subject) {
                let is_cleft =
                    (at.saturating_sub(2 * MAX_GOVERNOR)..at).any(|at| self.is(at, &["until", "doubt"]));
                return if is_cleft { Actual } else { self.of_cues(self.phrase_before(at)) };
            } else if token.tag.is_verb() && subject == Some(at + 1) && clause.verb.finite {
                return self.of_cues(at..at + 1);
            } else if token.tag == Tag::Relative
                || self.is(at, &["but", ";", ":"])
                || subject.is_none_or(|subject| at < subject)
                    && token.tag != Tag::Adverb
                    && !self.opens_with(at)
            {
                break;
            }
        }
        Actual
    }

    /// Whether the token at `at` can stand between "that" and a subject: "that in 1990 Acme", "that Zed's owner".
    fn opens_with(&self, at: usize) -> bool {
        let tag = self.tokens[at].tag;
        tag.is_noun() || matches!(tag, Tag::Possessive | Tag::Determiner | Tag::Number | Tag::Preposition)
    }
}

/// Whether `matrix` says that the infinitive after it came true, as in "managed to buy".
pub(super) fn is_implicative(tokens: &[Token], matrix: VerbGroup) -> bool {
    match tokens[matrix.head].lemma.as_str() {
        "manage" | "managed" | "proceed" | "proceeded" => !matrix.passive,
        "go" => tokens[matrix.head + 1].word == "on",
        _ => false,
    }
}
