//! Gathers tagged tokens into noun groups and verb groups, by rule.

use std::ops::Range;

use super::tags::Tag;
use super::tokens::Token;
use crate::events::wordnet::Supersense;

/// A noun with its determiner and the modifiers before it, or a pronoun.
#[derive(Clone, Debug)]
pub(in crate::events) struct NounGroup {
    pub tokens: Range<usize>,
    /// The token that the group is about.
    pub head: usize,
    /// The group before "'s".
    pub possessor: Option<usize>,
    /// The first group of the list or apposition that this one continues.
    pub leader: Option<usize>,
    /// The group that this one follows with a preposition: "members" for "the party" in "members of the party".
    pub parent: Option<usize>,
    /// The run of capitals that its head is in.
    pub run: Option<u32>,
}

/// A verb with its auxiliaries and its particle.
#[derive(Clone, Copy, Debug)]
pub(super) struct VerbGroup {
    /// Its first token, which may be an auxiliary or "to".
    pub start: usize,
    pub head: usize,
    pub particle: Option<usize>,
    pub passive: bool,
    pub infinitive: bool,
    /// Whether it has a tense, and so a subject of its own.
    pub finite: bool,
}

/// What a sentence is made of, once adverbs, quotes and times such as "last night" are left out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Chunk {
    /// An index among the noun groups.
    Noun(usize),
    Verb(VerbGroup),
    /// This and the next hold a token's index.
    Preposition(usize),
    Adjective(usize),
    Relative,
    Conjunction,
    /// A comma, a dash or an opening bracket.
    Comma,
    /// Anything that starts a new clause.
    Boundary,
}

/// Words that go with the number after them.
const APPROXIMATIONS: [&[&str]; 8] = [
    &["at", "least"],
    &["at", "most"],
    &["up", "to"],
    &["more", "than"],
    &["less", "than"],
    &["fewer", "than"],
    &["as", "many", "as"],
    &["no", "fewer", "than"],
];

/// Tags the words before the number in "at least 400 people" as adjectives, so that all are one group.
pub(super) fn tag_approximations(tokens: &mut [Token]) {
    for number in 0..tokens.len() {
        if tokens[number].tag != Tag::Number {
            continue;
        }
        for words in APPROXIMATIONS {
            let before = &mut tokens[number.saturating_sub(words.len())..number];
            if before.iter().map(|token| token.word.as_str()).eq(words.iter().copied()) {
                before.iter_mut().for_each(|token| token.tag = Tag::Adjective);
            }
        }
    }
}

pub(super) fn chunks(tokens: &[Token]) -> (Vec<Chunk>, Vec<NounGroup>) {
    let (mut chunks, mut groups) = (Vec::with_capacity(tokens.len()), Vec::<NounGroup>::new());
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if let Some(mut group) = noun_group(tokens, at, chunks.last()) {
            if let Some(&Chunk::Noun(owner)) = chunks.last().filter(|_| tokens[at - 1].tag == Tag::Possessive)
            {
                group.possessor = Some(owner);
                chunks.pop();
            }
            // In "FMLN (the front) rebels", the last group goes on from those before it.
            if at > 0 && tokens[at - 1].word == ")" && matches!(chunks.last(), Some(Chunk::Noun(_))) {
                chunks.push(Chunk::Comma);
            }
            at = group.tokens.end;
            if !is_time(&tokens[group.head]) || matches!(chunks.last(), Some(Chunk::Preposition(_))) {
                chunks.push(Chunk::Noun(groups.len()));
            }
            groups.push(group);
        } else if let Some(group) = verb_group(tokens, at, &chunks) {
            chunks.push(Chunk::Verb(group));
            at = group.particle.unwrap_or(group.head) + 1;
        } else {
            chunks.extend(match (token.tag, token.word.as_str()) {
                (Tag::Preposition | Tag::To, _) => Some(Chunk::Preposition(at)),
                (Tag::Adjective, _) => Some(Chunk::Adjective(at)),
                (Tag::Relative, _) => Some(Chunk::Relative),
                (Tag::Conjunction, _) => Some(Chunk::Conjunction),
                (_, "," | "--" | "(") => Some(Chunk::Comma),
                (Tag::Subordinator, _) | (_, ";" | ":") => Some(Chunk::Boundary),
                _ => None,
            });
            at += 1;
        }
    }
    (chunks, groups)
}

fn is_time(token: &Token) -> bool {
    token.tag.is_noun() && token.supersense == Some(Supersense::TIME)
}

/// The noun group that starts at `start`, if one does.
fn noun_group(tokens: &[Token], start: usize, previous: Option<&Chunk>) -> Option<NounGroup> {
    let group = |head: usize, end| NounGroup {
        run: tokens[head].run,
        tokens: start..end,
        head,
        possessor: None,
        leader: None,
        parent: None,
    };
    if tokens[start].tag == Tag::Pronoun {
        return Some(group(start, start + 1));
    }
    let tag = |at: usize| tokens.get(at).map_or(Tag::Mark, |token| token.tag);
    let nominal = |at| matches!(tag(at), Tag::Noun | Tag::Name | Tag::Adjective | Tag::Number);
    let body = (start..).find(|&at| tag(at) != Tag::Determiner)?;
    let owned = start > 0 && tag(start - 1) == Tag::Possessive;
    let mut noun: Option<usize> = None;
    let mut end = body;
    while let Some(token) = tokens.get(end) {
        let (opened, bare) = (end > start || owned, noun.is_none());
        // "The rebels yesterday" is two groups, and so is "yesterday rebels".
        let time_starts = is_time(token) || token.word == "last" && tokens.get(end + 1).is_some_and(is_time);
        let parts = noun.is_some_and(|noun| match is_time(&tokens[noun]) {
            // So is "March Acme" after "in".
            true if token.run.is_some() && matches!(previous, Some(Chunk::Preposition(_))) => !time_starts,
            true => !time_starts && ["day", "night"].iter().any(|ending| tokens[noun].word.ends_with(ending)),
            false => time_starts,
        });
        let continues = match token.tag {
            _ if parts => false,
            Tag::Noun | Tag::Name => true,
            _ if token.word == "&" => !bare && tag(end - 1) == Tag::Name && tag(end + 1) == Tag::Name,
            Tag::Number => bare || !nominal(end + 1),
            Tag::Adjective => bare || nominal(end + 1),
            Tag::Participle => {
                bare && nominal(end + 1)
                    && (opened
                        || tokens[end + 1].run.is_none()
                            && !matches!(previous, Some(Chunk::Noun(_) | Chunk::Conjunction)))
            }
            Tag::Gerund | Tag::Past => bare && opened && nominal(end + 1) && tag(end - 1) != Tag::Number,
            Tag::Adverb => bare && opened && matches!(tag(end + 1), Tag::Adjective | Tag::Participle),
            Tag::Conjunction => {
                bare && opened && tag(end - 1) == Tag::Adjective && tag(end + 1) == Tag::Adjective
            }
            Tag::Other => token.is_word() && nominal(end + 1),
            Tag::Mark => opened && token.word == "\"" && nominal(end + 1),
            _ => false,
        };
        if !continues {
            break;
        }
        noun = Some(end).filter(|_| token.tag.is_noun()).or(noun);
        end += 1;
    }
    let stands_alone = body > start || (start..end).any(|at| tag(at) == Tag::Number);
    noun.or_else(|| stands_alone.then(|| end - 1)).map(|head| group(head, end))
}

/// The verb group that starts at `start`, if one does.
fn verb_group(tokens: &[Token], start: usize, before: &[Chunk]) -> Option<VerbGroup> {
    let first = tokens[start].tag;
    if !first.is_verb() && !matches!(first, Tag::To | Tag::Modal) {
        return None;
    }
    let (mut head, mut auxiliary) = (start, None);
    while !tokens[head].tag.is_verb() || matches!(tokens[head].lemma.as_str(), "be" | "have" | "do" | "get") {
        let next =
            (head + 1..tokens.len()).find(|&at| tokens[at].tag != Tag::Adverb && tokens[at].word != "\"");
        let Some(next) = next.filter(|&next| tokens[next].tag.is_verb()) else { break };
        (auxiliary, head) = (Some(tokens[head].lemma.as_str()), next);
    }
    let follows = tokens.get(head + 1);
    let passive = match (tokens[head].tag, auxiliary, before) {
        (tag, ..) if !tag.is_verb() => return None,
        (Tag::Participle | Tag::Past, Some(auxiliary), _) => matches!(auxiliary, "be" | "get"),
        // "Was kidnapped and killed", "has kidnapped and killed".
        (Tag::Participle | Tag::Past, None, [.., Chunk::Verb(first), Chunk::Conjunction | Chunk::Comma]) => {
            first.passive
        }
        // With no auxiliary, an object shows that a verb is active, and "by" that it is passive.
        (Tag::Participle, None, _) => {
            let next = tokens[head + 1..]
                .iter()
                .take(3)
                .find(|next| !is_time(next) && !matches!(next.word.as_str(), "this" | "last"));
            !next.is_some_and(|next| {
                next.tag.is_noun()
                    || next.word == "that"
                    || matches!(next.tag, Tag::Determiner | Tag::Number | Tag::Adjective | Tag::Pronoun)
            })
        }
        (Tag::Past, None, _) => follows.is_some_and(|next| next.word == "by"),
        _ => false,
    };
    let finite = match first {
        Tag::To | Tag::Gerund => false,
        _ => auxiliary.is_some() || !passive,
    };
    let particle = follows.filter(|next| next.tag == Tag::Particle).map(|_| head + 1);
    Some(VerbGroup { start, head, particle, passive, infinitive: first == Tag::To, finite })
}
