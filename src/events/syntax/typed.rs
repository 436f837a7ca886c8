//! Patterns as text: how one that was typed is read, and how one is put in the other voice.

use super::verbs::{irregular_base, past};
use crate::events::wordnet::{Part, WordNet};
use crate::text::{self, SLOT};
use crate::{Error, Result};

/// A pattern as someone typed it, such as `<X> has been acquired`, in the form in which it is matched.
pub(in crate::events) fn normalise(typed: &str, wordnet: &WordNet) -> Result<String> {
    let text::Pattern { left, right } = typed.parse()?;
    let [left, right] = [left, right].map(|side| text::fold(&side).replace('’', "'"));
    let leads = left.trim().is_empty();
    let mut words: Vec<&str> = if leads { &right } else { &left }.split_whitespace().collect();
    words.retain(|word| !matches!(*word, "a" | "an" | "the"));
    if words.is_empty() || !leads && !right.trim().is_empty() {
        return Err(Error::input(format!(
            "the pattern {typed:?} needs words on one side of {SLOT} only, as in \"{SLOT} was sold\" or \"sale of {SLOT}\""
        )));
    }
    let noun =
        |word: &str| wordnet.lemmas(word)[Part::Noun as usize].map_or(word, |noun| noun.text).to_owned();
    let base = |word: &str| {
        irregular_base(word)
            .or(wordnet.lemmas(word)[Part::Verb as usize].map(|verb| verb.text))
            .unwrap_or(word)
            .to_owned()
    };
    let is_past =
        |word: &str| [false, true].iter().any(|&participle| past(&base(word), participle, wordnet) == word);
    let is_auxiliary = |word: &str| matches!(irregular_base(word), Some("be" | "have"));
    // Tense and aspect are not part of a pattern.
    let mut is_verb = false;
    while let [first, second, ..] = words[..] {
        let helps = match irregular_base(first) {
            Some("have") => is_past(second),
            Some("be") => second.ends_with("ing") && base(second) != second,
            _ => first == "will" && wordnet.exactly(second, Part::Verb).is_some(),
        };
        if !helps {
            break;
        }
        words.remove(0);
        is_verb = true;
    }
    let is_noun = |word: &str| {
        wordnet.lemmas(word)[Part::Noun as usize].is_some() || word.ends_with("ing") || base(word) == word
    };
    // "Chief executive of" has a modifier, and "takes part in" a verb.
    let modifiers = match words[..] {
        [first, .., head, _] if !leads && !is_verb => {
            let is_inflected = is_past(first) || first.ends_with('s') && base(first) != first;
            let is_verbal = |word: &&str| *word == "to" || is_auxiliary(word);
            let has_verb =
                is_inflected || PARTICLES.contains(&head) || words[..words.len() - 1].iter().any(is_verbal);
            if has_verb { 0 } else { words.len() - 2 }
        }
        _ => 0,
    };
    let written = words.iter().enumerate().map(|(at, &word)| match (&words[..at], &words[at + 1..]) {
        _ if at < modifiers => word.into(),
        _ if at == modifiers && at > 0 => noun(word),
        (_, _) if word == "to" || word == "'s" => word.into(),
        ([.., "to"], _) => base(word),
        ([first], _) if irregular_base(first) == Some("be") && is_past(word) => {
            past(&base(word), true, wordnet)
        }
        ([], [next])
            if !leads
                && !is_verb
                && !is_auxiliary(word)
                && (is_auxiliary(next) || !is_past(word) && is_noun(word) && !PARTICLES.contains(next)) =>
        {
            noun(word)
        }
        ([], _) => past(&base(word), false, wordnet),
        (_, []) if leads => noun(word),
        (_, []) if is_auxiliary(word) => past(&base(word), false, wordnet),
        _ => word.into(),
    });
    let written = written.collect::<Vec<String>>().join(" ");
    Ok(match leads {
        true if words[0] == "'s" => [SLOT, &written].concat(),
        true => [SLOT, " ", &written].concat(),
        false => [&written, " ", SLOT].concat(),
    })
}

/// The pattern that says the same as `pattern`, of the given `template`, in the other voice.
pub(in crate::events) fn in_other_voice(pattern: &str, template: &str, wordnet: &WordNet) -> Option<String> {
    // A regular verb has one form for both.
    let form = |verb: &str, participle| {
        irregular_base(verb).map_or(verb.into(), |base| past(base, participle, wordnet))
    };
    match (template, &pattern.split(' ').collect::<Vec<_>>()[..]) {
        ("ActVP <dobj>", [verb, _]) => Some(format!("{SLOT} was {}", form(verb, true))),
        ("<subj> PassVP", [_, _, verb]) => Some(format!("{} {SLOT}", form(verb, false))),
        ("<subj> ActVP", [_, verb]) => Some(format!("was {} by {SLOT}", form(verb, true))),
        ("PassVP Prep <np>", [_, verb, "by", _]) => Some(format!("{SLOT} {}", form(verb, false))),
        _ => None,
    }
}

/// Words that show the word before them to be a verb: "blows up", but "attacks on".
const PARTICLES: &[&str] = &["up", "down", "out", "off", "away"];
