//! Where a filler starts and ends, given its head.

use std::ops::Range;

use super::aliases::is_within;
use super::features::{Featurised, Mention, class};
use super::linear::Features;
use crate::events::hashing::{feature, hash};
use crate::events::matching::{Matching, follows_head, is_article};
use crate::events::syntax::{Sentence, Tag};
use crate::model::sigmoid;

/// The most tokens that a filler has before its head.
const MAX_MODIFIERS: usize = 7;
/// The most noun groups that it has after its head.
const MAX_COMPLEMENTS: usize = 2;

/// The most mentions of a head that are compared.
const MAX_MENTIONS: usize = 20;

/// How much a mention's own score counts in the choice of a span.
const PULL: f32 = 0.5;

/// The runs of tokens that have `mention` as their head.
pub(super) fn spans(featurised: &Featurised, mention: Mention) -> Vec<Range<usize>> {
    let Sentence { tokens, groups, .. } = &featurised.sentences[mention.sentence];
    let inside = |&at: &usize| {
        !follows_head(&tokens[at].word) && !matches!(tokens[at].word.as_str(), "," | "(" | ")" | "--" | ":")
    };
    let before = (mention.token.saturating_sub(MAX_MODIFIERS)..mention.token).rev().take_while(inside);
    let starts = before.filter(|&at| tokens[at].is_word() && !is_article(&tokens[at].word)).map(|at| {
        // "At least" is whole or absent.
        at - usize::from(at > 0 && tokens[at - 1].tag == Tag::Adjective && follows_head(&tokens[at - 1].word))
    });
    let starts = starts.chain([mention.token]);
    let mut ends = vec![mention.token + 1];
    if tokens.get(mention.token + 1).is_some_and(|next| follows_head(&next.word)) {
        ends.extend(groups[mention.group + 1..].iter().take(MAX_COMPLEMENTS).map(|group| group.tokens.end));
    }
    starts.flat_map(|start| ends.iter().map(move |&end| start..end)).collect()
}

/// A way to write a filler.
pub(super) struct Choice<'a> {
    pub mention: usize,
    pub filler: &'a str,
    /// That this is a filler, given that its head is the head of one.
    pub probability: f64,
    words: String,
}

/// The fillers that have one head, best first. "The Soviet embassy" and "the Chinese embassy" are two, but
/// "the embassy" is not a third. `mentions` come with their log-odds, and `fit` gives those of a span.
pub(super) fn choose<'a>(
    featurised: &Featurised<'a>,
    mut mentions: Vec<(usize, f32)>,
    fit: impl Fn(Mention, &Range<usize>) -> f32,
) -> Vec<Choice<'a>> {
    mentions.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut choices: Vec<Choice> = Vec::new();
    for &(index, score) in mentions.iter().take(MAX_MENTIONS) {
        let mention = featurised.mentions[index];
        for span in spans(featurised, mention) {
            let probability = sigmoid(f64::from(fit(mention, &span) + PULL * (score - mentions[0].1)));
            let filler = featurised.sentences[mention.sentence].filler(span);
            choices.push(Choice { mention: index, filler, probability, words: Matching::Exact.key(filler) });
        }
    }
    choices.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let mut chosen: Vec<Choice> = Vec::new();
    for choice in choices {
        if chosen.iter().all(|known| {
            known.mention != choice.mention
                && !is_within(&known.words, &choice.words)
                && !is_within(&choice.words, &known.words)
        }) {
            chosen.push(choice);
        }
    }
    chosen
}

/// The features of one of a mention's [`spans`] as a filler of `role`.
pub(super) fn features(
    featurised: &Featurised,
    mention: Mention,
    span: &Range<usize>,
    role: usize,
) -> Features {
    let Sentence { tokens, groups, .. } = &featurised.sentences[mention.sentence];
    let lemma = |at: usize| tokens.get(at).map_or(0, |token| hash(&token.lemma));
    let kind = |at: usize| tokens.get(at).map_or(0, class);
    let tag = |at: usize| tokens.get(at).map_or(99, |token| token.tag as u64);
    let (first, before, head) = (span.start, span.start.wrapping_sub(1), mention.token);
    let group = &groups[mention.group];
    let opening = group.tokens.clone().find(|&at| tokens[at].tag != Tag::Determiner).unwrap_or(head);
    let place = (first.cmp(&opening) as i64 + 1) as u64;
    let modifiers = (head - first) as u64;
    let complements =
        groups[mention.group + 1..].iter().take_while(|group| group.tokens.end <= span.end).count() as u64;
    let complement = if complements > 0 { span.end - 1 } else { usize::MAX };
    let whole = span.clone().fold(0, |whole: u64, at| whole.rotate_left(7) ^ lemma(at));
    let names = |range: Range<usize>| range.filter(|&at| tokens[at].is_name()).count() as u64;
    let embedding = |at: usize| featurised.embeddings[mention.sentence].get(at).copied().flatten();
    let capitals = |at| embedding(at).map_or(9, |embedding| u64::from(embedding.capitals));
    let cluster = |at| embedding(at).map_or(0, |embedding| u64::from(embedding.path >> 4) + 1);
    // What the head's other mentions say: how many share the span's first word or the one before it, and
    // whether one has a longer name.
    let others = || {
        featurised.candidates[mention.candidate]
            .mentions
            .iter()
            .take(MAX_MENTIONS)
            .map(|&other| featurised.mentions[other])
    };
    let back = |other: Mention, steps: usize| {
        other.token.checked_sub(steps).map(|at| &featurised.sentences[other.sentence].tokens[at])
    };
    let word = |other, steps| back(other, steps).map(|token| &token.word);
    let sharing =
        |steps| others().filter(|&other| word(other, steps) == word(mention, steps)).count().min(3) as u64;
    let name = |other| {
        (1..=MAX_MODIFIERS)
            .take_while(|&steps| back(other, steps).is_some_and(|token| token.is_name()))
            .count()
    };
    let longer = u64::from(others().any(|other| name(other) > name(mention)));
    let rank =
        others().take_while(|other| (other.sentence, other.token) < (mention.sentence, head)).count().min(2)
            as u64;
    let singles: [&[u64]; 28] = [
        &[capitals(before), capitals(first), place],
        &[cluster(before)],
        &[cluster(first), modifiers.min(1)],
        &[sharing(head - first), sharing(head - first + 1), modifiers.min(1)],
        &[longer, modifiers.min(2), u64::from(tokens[head].is_name())],
        &[rank],
        &[rank, modifiers.min(2)],
        &[others().count().min(3) as u64, modifiers.min(2), complements],
        &[whole],
        &[modifiers],
        &[place, modifiers.min(2)],
        &[lemma(first), modifiers.min(1)],
        &[lemma(before)],
        &[kind(first), modifiers.min(1)],
        &[kind(before), place],
        &[kind(before), kind(first)],
        &[tag(before), tag(first), place],
        &[lemma(before), lemma(first)],
        &[lemma(head), modifiers.min(2)],
        &[kind(head), modifiers.min(3), names(first..head)],
        &[complements, lemma(span.end)],
        &[complements, tag(span.end), u64::from(head == group.head)],
        &[complements, lemma(head + 1)],
        &[complements, lemma(head + 1), lemma(head)],
        &[complements, lemma(head + 1), kind(head)],
        &[lemma(head + 1), kind(complement)],
        &[lemma(complement)],
        &[complements, modifiers.min(2)],
    ];
    let mut all: Vec<u32> = (0..).zip(singles).map(|(kind, values)| feature(kind, values)).collect();
    for at in span.clone().filter(|&at| at != head) {
        all.extend([
            feature(100, &[u64::from(at < head), lemma(at)]),
            feature(101, &[u64::from(at < head), kind(at)]),
        ]);
    }
    let for_role = all.iter().map(|&shared| feature(102, &[role as u64, shared.into()]));
    Features::new(for_role.chain(all.iter().copied()).map(|feature| (feature, 1.0)).collect())
}
