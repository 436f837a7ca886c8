//! Generic patterns: where a sentence states a relation by its label, as in "Lima, the capital of Peru".

use super::ends::{OBJECT, SUBJECT};
use super::label::Form;
use super::statement::Cue;
use super::tokens::Token;
use crate::names::{Mark, Role};

const COPULAS: [&str; 10] = ["is", "was", "are", "were", "as", "became", "been", "being", "remains", "be"];
/// The most tokens between an end and the label that ties it.
const REACH: usize = 6;
/// The most between the object and a label that is beside it.
const BESIDE: usize = 3;

/// Two ends in a sentence that has a word of the label.
pub(super) struct Scene<'a> {
    pub before: &'a [Token],
    pub between: &'a [Token],
    pub after: &'a [Token],
    /// The end that comes first.
    pub first: usize,
}

impl Scene<'_> {
    pub fn cue(&self) -> Cue {
        let is_label = |token: &Token| token.form.is_some();
        let [left, right] =
            if self.first == OBJECT { [self.before, self.between] } else { [self.between, self.after] };
        let mut beside = left.iter().rev().take(BESIDE).chain(right.iter().take(BESIDE));
        let readings = (0..self.between.len()).filter_map(|at| self.reading_at(at)).chain(self.noun_before());
        let cues = readings.map(
            |(cue, is_object_first)| {
                if is_object_first == (self.first == OBJECT) { cue } else { Cue::Inverse }
            },
        );
        cues.min().unwrap_or(if beside.any(is_label) { Cue::Beside } else { Cue::Near })
    }

    /// The pattern around the label that starts at token `at` between the ends, and whether it puts the object first.
    fn reading_at(&self, at: usize) -> Option<(Cue, bool)> {
        let (left, form) = (&self.between[..at], self.between[at].form?);
        if left.last().is_some_and(|token| token.form == Some(Form::Noun)) {
            return None;
        }
        let length =
            self.between[at..].iter().take_while(|token| token.form == Some(Form::Noun)).count().max(1);
        let right = &self.between[at + length..];
        if has_rival(left, self.first) || has_rival(right, 1 - self.first) || right.len() > REACH + 2 {
            return None;
        }
        match form {
            Form::Noun if is_predicate(left) && is_complement(right) => {
                let has_ended =
                    self.after.iter().take(2).any(|token| token.is_any(&["until", "from", "between"]));
                Some((if has_ended { Cue::Qualified } else { noun_after(left) }, true))
            }
            Form::Noun if is_possessor(left) && is_link(right) => Some((noun_after(left), false)),
            Form::Noun if is_holder(left) && is_amount(right) => Some((noun_after(left), false)),
            Form::Noun => None,
            _ if right.len() > REACH => None,
            Form::Deed if is_agent(right) => Some((Cue::Passive, false)),
            Form::Deed => (is_actor(left) && is_patient(right)).then_some((Cue::Active, true)),
            Form::Verb if self.first == SUBJECT => Some((Cue::Passive, false)),
            Form::Verb => is_actor(left).then_some((Cue::Active, true)),
        }
    }

    /// "The capital of <X> is <Y>".
    fn noun_before(&self) -> Option<(Cue, bool)> {
        let end = self.before.iter().rposition(|token| token.form == Some(Form::Noun))? + 1;
        let start = self.before[..end].iter().rposition(|token| token.form != Some(Form::Noun))? + 1;
        // After "Lima, the capital of Peru," comes something else.
        let is_predicated = self.before[..start]
            .iter()
            .rev()
            .take(4)
            .any(|token| token.is_mention() || token.is_any(&COPULAS));
        let has_copula = self.between.first().is_some_and(|token| token.is_any(&COPULAS));
        let rest = &self.before[end..];
        (is_complement(rest)
            && !rest.iter().any(Token::is_mention)
            && !self.between.is_empty()
            && is_link(self.between))
        .then(|| (noun_after(&self.before[..start]), false))
        .filter(|_| has_copula || !is_predicated)
    }
}

fn has_rival(tokens: &[Token], end: usize) -> bool {
    tokens.iter().any(|token| token.fits[end])
}

/// The cue of a noun of the label that stands after these tokens.
fn noun_after(left: &[Token]) -> Cue {
    let qualifies = |token: &Token| {
        matches!(token.role(), Some(Role::Content | Role::Modifier)) && !token.is_any(&COPULAS)
            || token.gap().is_some_and(|gap| gap.is(Mark::Hyphen))
    };
    if left.last().is_some_and(qualifies) { Cue::Qualified } else { Cue::Noun }
}

fn is_preposition(token: &Token) -> bool {
    token.role() == Some(Role::Preposition)
}

/// ", the", "is the largest city and".
fn is_predicate(tokens: &[Token]) -> bool {
    let is_linking = |token: &Token| token.is_any(&COPULAS) || token.gap().is_some_and(|gap| !gap.glues());
    tokens.len() <= REACH + 2
        && tokens.iter().take(3).any(is_linking)
        && tokens.iter().all(|token| !is_preposition(token) || token.is_any(&["as"]))
}

/// "of", "and largest city of", "of the 1975 film".
fn is_complement(tokens: &[Token]) -> bool {
    tokens.iter().position(is_preposition).is_some_and(|at| {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        tokens[at].is_any(&["of", "behind"])
            && (before.len() < 2 || before.len() < 5 && before[0].is_any(&["and"]))
            && !before.iter().any(|token| token.is_mention() || token.is_any(&COPULAS))
            && is_patient(after)
    })
}

/// "'s", "'s new", or nothing.
fn is_possessor(tokens: &[Token]) -> bool {
    let is_mark =
        |token: &Token| token.gap().is_some_and(|gap| matches!(gap.mark, Mark::Apostrophe | Mark::Quote));
    let is_modifier =
        |token: &Token| token.is_any(&["s"]) || matches!(token.role(), Some(Role::Content | Role::Modifier));
    tokens
        .split_first()
        .is_none_or(|(mark, rest)| is_mark(mark) && rest.len() <= 3 && rest.iter().all(is_modifier))
}

/// "has a", "is a town with an estimated".
fn is_holder(tokens: &[Token]) -> bool {
    let opens = |pair: &[Token]| {
        pair[0].is_any(&["has", "had", "have", "having", "with"]) && pair[1].is_any(&["a", "an"])
    };
    tokens.windows(2).rev().take(2).any(opens)
}

/// "of", "of about".
fn is_amount(tokens: &[Token]) -> bool {
    matches!(tokens, [of] | [of, _] if of.is_any(&["of"])) && !tokens.iter().any(Token::is_mention)
}

/// Nothing, ",", "is", "city is", "are in".
fn is_link(tokens: &[Token]) -> bool {
    let is_linking = |token: &Token| {
        token.is_any(&COPULAS)
            || token.is_any(&["in", "at", "the"])
            || token.gap().is_some_and(|gap| !gap.glues())
    };
    let is_noun = tokens.len() > 1 && tokens[0].role() == Some(Role::Content);
    tokens.len() <= 3 && tokens[usize::from(is_noun)..].iter().all(is_linking)
}

/// "by", "and produced by", "in 1975 by the young".
fn is_agent(tokens: &[Token]) -> bool {
    tokens.iter().position(|token| token.is_any(&["by"])).is_some_and(|at| {
        let has_other_agent = tokens[..at].iter().any(|token| token.is_mention() && !token.fits[SUBJECT]);
        !has_other_agent && is_patient(&tokens[at + 1..])
    })
}

/// Nothing, ", who", "also wrote and".
fn is_actor(tokens: &[Token]) -> bool {
    tokens.len() < REACH
        && !tokens.iter().any(|token| token.is_mention() || token.role() == Some(Role::Article))
}

/// The start of a noun phrase: nothing, "the", "the 1975 thriller".
fn is_patient(tokens: &[Token]) -> bool {
    let stops = |token: &Token| is_preposition(token) || token.gap().is_some_and(|gap| gap.closes_bracket);
    let has_clause = |pair: &[Token]| pair[0].gap().is_some_and(|gap| !gap.glues());
    tokens.len() < REACH && !tokens.iter().any(stops) && !tokens.windows(2).any(has_clause)
}
