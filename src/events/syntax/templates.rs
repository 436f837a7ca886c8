//! The 17 templates of AutoSlog-TS, and how their patterns are written.
//!
//! A pattern is its text: plain English around `<X>`, with every verb in the past tense and every noun in
//! the singular. So "has been kidnapping the mayors" matches `kidnapped <X>`.

use super::chunks::{NounGroup, VerbGroup};
use super::clauses::{Clause, Links};
use super::tokens::Token;
use super::verbs::{irregular_base, past};
use crate::events::wordnet::{Part, WordNet};
use crate::text::{self, SLOT};
use crate::{Error, Result};

/// A pattern that extracts a noun group.
#[derive(Clone, Debug)]
pub(in crate::events) struct Match {
    /// As the paper names it, such as `<subj> PassVP`.
    pub template: &'static str,
    pub pattern: String,
}

/// For each noun group, every pattern that extracts it.
pub(super) fn matches(
    tokens: &[Token],
    groups: &[NounGroup],
    links: &Links,
    wordnet: &WordNet,
) -> Vec<Vec<Match>> {
    let mut writer = Writer { tokens, groups, wordnet, found: vec![Vec::new(); groups.len()] };
    let verbs: Vec<String> = links.clauses.iter().map(|clause| writer.verb(clause.verb)).collect();
    for (clause, verb) in links.clauses.iter().zip(&verbs) {
        writer.clause(clause, verb);
    }
    for oblique in &links.obliques {
        let (group, preposition) = (Some(oblique.group), tokens[oblique.preposition].word.as_str());
        if let Some(noun) = writer.noun(groups[oblique.group].parent) {
            writer.add(group, "NP Prep <np>", &[noun, preposition, SLOT]);
        }
        // In "the murder of Ana by rebels", the phrase may as well belong to "murder".
        let outer = groups[oblique.group].parent.and_then(|parent| groups[parent].parent);
        let is_of = |outer: &usize| tokens[groups[*outer].tokens.end].word == "of" && preposition != "of";
        if let Some(noun) = writer.noun(outer.filter(is_of)) {
            writer.add(group, "NP Prep <np>", &[noun, preposition, SLOT]);
        }
        // "Some of the bombs exploded" says that bombs exploded.
        if let Some(part) = groups[oblique.group]
            .parent
            .filter(|&part| preposition == "of" && writer.noun(Some(part)).is_none())
        {
            writer.inherit(oblique.group, part);
        }
        if let Some((clause, _)) = oblique.clause.filter(|&(_, adjacent)| adjacent || preposition != "of") {
            let template = match links.clauses[clause].verb {
                VerbGroup { passive: true, .. } => "PassVP Prep <np>",
                VerbGroup { infinitive: true, .. } => "InfVP Prep <np>",
                _ => "ActVP Prep <np>",
            };
            writer.add(group, template, &[&verbs[clause], preposition, SLOT]);
        }
    }
    for (index, group) in groups.iter().enumerate() {
        if let Some(noun) = writer.noun(group.possessor.and(Some(index))) {
            writer.add(group.possessor, "<possessive> NP", &[POSSESSOR, noun]);
        }
        if let Some(leader) = group.leader {
            writer.inherit(index, leader);
        }
    }
    writer.found
}

const POSSESSOR: &str = "<X>'s";

struct Writer<'a> {
    tokens: &'a [Token],
    groups: &'a [NounGroup],
    wordnet: &'a WordNet,
    found: Vec<Vec<Match>>,
}

impl<'a> Writer<'a> {
    fn add(&mut self, group: Option<usize>, template: &'static str, words: &[&str]) {
        let Some(group) = group else { return };
        let pattern = words.join(" ");
        if self.found[group].iter().all(|known| known.pattern != pattern) {
            self.found[group].push(Match { template, pattern });
        }
    }

    fn inherit(&mut self, group: usize, from: usize) {
        for Match { template, pattern } in self.found[from].clone() {
            self.add(Some(group), template, &[&pattern]);
        }
    }

    fn noun(&self, group: Option<usize>) -> Option<&'a str> {
        let head = &self.tokens[self.groups[group?].head];
        head.tag.is_noun().then_some(&head.lemma)
    }

    /// "killed", "was blown up" or "to kill".
    fn verb(&self, verb: VerbGroup) -> String {
        let base = &self.tokens[verb.head].lemma;
        let mut text = match verb {
            VerbGroup { passive: true, .. } => ["was ", &past(base, true, self.wordnet)].concat(),
            VerbGroup { infinitive: true, .. } => ["to ", base].concat(),
            _ => past(base, false, self.wordnet),
        };
        if let Some(particle) = verb.particle {
            text.extend([" ", &self.tokens[particle].word]);
        }
        text
    }

    fn clause(&mut self, clause: &Clause, verb: &str) {
        let Clause { subject, object, .. } = *clause;
        if clause.verb.passive {
            self.add(subject, "<subj> PassVP", &[SLOT, verb]);
        } else if clause.verb.infinitive {
            self.add(object, "InfVP <dobj>", &[verb, SLOT]);
            if let Some(matrix) = clause.matrix {
                let [of_subject, of_object] = match matrix.passive {
                    true => ["<subj> PassInfVP", "PassInfVP <dobj>"],
                    false => ["<subj> ActInfVP", "ActInfVP <dobj>"],
                };
                let matrix = self.verb(matrix);
                self.add(subject, of_subject, &[SLOT, &matrix, verb]);
                self.add(object, of_object, &[&matrix, verb, SLOT]);
            }
        } else if matches!(verb, "was" | "had") {
            if let Some(noun) = self.noun(object) {
                self.add(subject, "<subj> AuxVP Dobj", &[SLOT, verb, noun]);
            }
            if let Some(noun) = self.noun(subject) {
                self.add(object, "Subj AuxVP <dobj>", &[noun, verb, SLOT]);
            }
            if let Some(adjective) = clause.complement.map(|at| &self.tokens[at]) {
                self.add(subject, "<subj> AuxVP Adj", &[SLOT, verb, &adjective.word]);
            }
        } else {
            self.add(subject, "<subj> ActVP", &[SLOT, verb]);
            self.add(object, "ActVP <dobj>", &[verb, SLOT]);
            if let Some(noun) = self.noun(object) {
                self.add(subject, "<subj> ActVP Dobj", &[SLOT, verb, noun]);
            }
        }
    }
}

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
    let written = words.iter().enumerate().map(|(at, &word)| match (&words[..at], &words[at + 1..]) {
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

/// Words that show the word before them to be a verb: "blows up", but "attacks on".
const PARTICLES: &[&str] = &["up", "down", "out", "off", "away"];
