//! The 17 templates of AutoSlog-TS, and how their patterns are written.
//!
//! A pattern is its text: plain English around `<X>`, with every verb in the past tense and every noun in
//! the singular. So "has been kidnapping the mayors" matches `kidnapped <X>`.

use super::chunks::{NounGroup, VerbGroup};
use super::clauses::{Clause, Links, Oblique};
use super::scope::{Scopes, is_implicative};
use super::tokens::Token;
use super::verbs::past;
use crate::events::wordnet::WordNet;
use crate::names::Factuality;
use crate::text::SLOT;

/// A pattern that extracts a noun group.
#[derive(Clone, Debug)]
pub(in crate::events) struct Match {
    /// As the paper names it, such as `<subj> PassVP`.
    pub template: &'static str,
    pub pattern: String,
    pub trigger: Trigger,
}

/// The words that name an event, and what the sentence says of it.
#[derive(Clone, Copy, Debug)]
pub(in crate::events) struct Trigger {
    /// A verb and its noun, as in "completed the purchase", or else one token twice.
    pub tokens: [usize; 2],
    pub factuality: Factuality,
}

impl Trigger {
    fn at(token: usize, factuality: Factuality) -> Self {
        Self { tokens: [token; 2], factuality }
    }

    fn at_most(self, factuality: Factuality) -> Self {
        Self { factuality: self.factuality.max(factuality), ..self }
    }
}

impl Match {
    /// Whether the sentence asserts what the pattern says. One such as `to buy <X>` itself asks for no more than a plan.
    pub fn is_asserted(&self) -> bool {
        match self.trigger.factuality {
            Factuality::Actual => true,
            Factuality::Possible => is_infinitival(self.template),
            Factuality::Denied => false,
        }
    }
}

/// Whether the patterns of `template` have an infinitive.
pub(in crate::events) fn is_infinitival(template: &str) -> bool {
    template.contains("InfVP")
}

/// For each noun group, every pattern that extracts it.
pub(super) fn matches(
    tokens: &[Token],
    groups: &[NounGroup],
    links: &Links,
    wordnet: &WordNet,
) -> Vec<Vec<Match>> {
    let scopes = Scopes::new(tokens, groups, links);
    let mut writer = Writer { tokens, groups, wordnet, scopes, found: vec![Vec::new(); groups.len()] };
    let verbs: Vec<String> = links.clauses.iter().map(|clause| writer.verb(clause.verb)).collect();
    for (index, clause) in links.clauses.iter().enumerate() {
        writer.clause(index, clause, &verbs[index]);
    }
    for oblique in &links.obliques {
        writer.of_noun(oblique);
        let preposition = tokens[oblique.preposition].word.as_str();
        if let Some((clause, _)) = oblique.clause.filter(|&(_, adjacent)| adjacent || preposition != "of") {
            let verb = links.clauses[clause].verb;
            let template = match verb {
                VerbGroup { passive: true, .. } => "PassVP Prep <np>",
                VerbGroup { infinitive: true, .. } => "InfVP Prep <np>",
                _ => "ActVP Prep <np>",
            };
            let trigger = Trigger::at(verb.head, writer.scopes.clauses[clause]);
            writer.add(Some(oblique.group), template, &[&verbs[clause], preposition, SLOT], trigger);
        }
    }
    for (index, group) in groups.iter().enumerate() {
        if let Some((noun, trigger)) = writer.noun(group.possessor.and(Some(index))) {
            writer.add(group.possessor, "<possessive> NP", &[POSSESSOR, noun], trigger);
        }
        if let Some(leader) = group.leader {
            writer.inherit(index, leader);
        }
    }
    writer.found
}

/// The most patterns of one group that are compared or handed on, so that time stays in proportion to the text.
const MAX_COMPARED: usize = 32;
const POSSESSOR: &str = "<X>'s";

struct Writer<'a> {
    tokens: &'a [Token],
    groups: &'a [NounGroup],
    wordnet: &'a WordNet,
    scopes: Scopes<'a>,
    found: Vec<Vec<Match>>,
}

impl<'a> Writer<'a> {
    fn add(&mut self, group: Option<usize>, template: &'static str, words: &[&str], trigger: Trigger) {
        let Some(group) = group else { return };
        let (pattern, trigger) = (words.join(" "), trigger.at_most(self.scopes.of_argument(group)));
        // "Acme bought Zed and later bought Yon" tells of two events.
        let is_known = |known: &Match| known.pattern == pattern && known.trigger.tokens == trigger.tokens;
        if !self.found[group].iter().rev().take(MAX_COMPARED).any(is_known) {
            self.found[group].push(Match { template, pattern, trigger });
        }
    }

    fn inherit(&mut self, group: usize, from: usize) {
        let inherited: Vec<Match> = self.found[from].iter().take(MAX_COMPARED).cloned().collect();
        for Match { template, pattern, trigger } in inherited {
            self.add(Some(group), template, &[&pattern], trigger);
        }
    }

    /// The head of `group`, if that is a noun.
    fn noun(&self, group: Option<usize>) -> Option<(&'a str, Trigger)> {
        let (group, tokens) = (group?, self.tokens);
        let head = self.groups[group].head;
        tokens[head]
            .tag
            .is_noun()
            .then(|| (&*tokens[head].lemma, Trigger::at(head, self.scopes.nouns[group])))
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

    /// The patterns that a prepositional phrase has from the nouns before it.
    fn of_noun(&mut self, oblique: &Oblique) {
        let Self { tokens, groups, .. } = *self;
        let (parent, preposition) = (groups[oblique.group].parent, tokens[oblique.preposition].word.as_str());
        // In "the murder of Ana by rebels", the phrase may as well belong to "murder".
        let is_of = |outer: &usize| tokens[groups[*outer].tokens.end].word == "of" && preposition != "of";
        let outer = parent.and_then(|parent| groups[parent].parent).filter(is_of);
        for (noun, trigger) in [self.noun(parent), self.noun(outer)].into_iter().flatten() {
            self.add(Some(oblique.group), "NP Prep <np>", &[noun, preposition, SLOT], trigger);
        }
        // "Some of the bombs exploded" says that bombs exploded.
        if let Some(part) = parent.filter(|_| preposition == "of" && self.noun(parent).is_none()) {
            self.inherit(oblique.group, part);
        }
    }

    fn clause(&mut self, index: usize, clause: &Clause, verb: &str) {
        let trigger = Trigger::at(clause.verb.head, self.scopes.clauses[index]);
        if clause.verb.passive {
            self.add(clause.subject, "<subj> PassVP", &[SLOT, verb], trigger);
        } else if clause.verb.infinitive {
            self.infinitive(index, clause, verb, trigger);
        } else if matches!(verb, "was" | "had") {
            self.with_noun(clause.subject, "<subj> AuxVP Dobj", verb, clause.object, trigger);
            if let Some((noun, own)) = self.noun(clause.subject) {
                let trigger = Trigger { tokens: [clause.verb.head, own.tokens[0]], ..trigger };
                self.add(clause.object, "Subj AuxVP <dobj>", &[noun, verb, SLOT], trigger);
            }
            if let Some(adjective) = clause.complement.map(|at| &self.tokens[at]) {
                self.add(clause.subject, "<subj> AuxVP Adj", &[SLOT, verb, &adjective.word], trigger);
            }
        } else {
            self.active(clause, verb, trigger);
        }
    }

    fn active(&mut self, clause: &Clause, verb: &str, trigger: Trigger) {
        self.add(clause.subject, "<subj> ActVP", &[SLOT, verb], trigger);
        self.add(clause.object, "ActVP <dobj>", &[verb, SLOT], trigger);
        self.with_noun(clause.subject, "<subj> ActVP Dobj", verb, clause.object, trigger);
    }

    /// Gives `subject` a pattern that ends with the head of `object`.
    fn with_noun(
        &mut self,
        subject: Option<usize>,
        template: &'static str,
        verb: &str,
        object: Option<usize>,
        trigger: Trigger,
    ) {
        if let Some((object, (noun, own))) = object.zip(self.noun(object)) {
            let trigger = Trigger { tokens: [trigger.tokens[0], own.tokens[0]], ..trigger };
            self.add(
                subject,
                template,
                &[SLOT, verb, noun],
                trigger.at_most(self.scopes.of_modifiers(object)),
            );
        }
    }

    fn infinitive(&mut self, index: usize, clause: &Clause, verb: &str, trigger: Trigger) {
        self.add(clause.object, "InfVP <dobj>", &[verb, SLOT], trigger);
        let Some(matrix) = clause.matrix else { return };
        let [of_subject, of_object] = match matrix.passive {
            true => ["<subj> PassInfVP", "PassInfVP <dobj>"],
            false => ["<subj> ActInfVP", "ActInfVP <dobj>"],
        };
        // `failed to kill <X>` holds if the failing does.
        let (first, whole) =
            (self.verb(matrix), Trigger::at(clause.verb.head, self.scopes.clauses[index - 1]));
        self.add(clause.subject, of_subject, &[SLOT, &first, verb], whole);
        self.add(clause.object, of_object, &[&first, verb, SLOT], whole);
        if is_implicative(self.tokens, matrix) {
            self.active(clause, &self.verb(VerbGroup { infinitive: false, ..clause.verb }), trigger);
        }
    }
}
