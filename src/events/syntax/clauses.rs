//! Finds each verb's subject and object, and what each prepositional phrase and list member belongs to.

use super::chunks::{Chunk, NounGroup, VerbGroup};

/// A verb group with what it governs. Numbers are noun groups, unless they are said to be tokens.
pub(super) struct Clause {
    pub verb: VerbGroup,
    /// The verb that stands straight before this infinitive: "tried" in "tried to kill".
    pub matrix: Option<VerbGroup>,
    pub subject: Option<usize>,
    pub object: Option<usize>,
    /// The token of an adjective that follows the verb.
    pub complement: Option<usize>,
}

/// A prepositional phrase.
pub(super) struct Oblique {
    /// A token.
    pub preposition: usize,
    pub group: usize,
    /// The clause that it may belong to, and whether it follows the verb at once.
    pub clause: Option<(usize, bool)>,
}

/// The links of one sentence.
#[derive(Default)]
pub(super) struct Links {
    pub clauses: Vec<Clause>,
    pub obliques: Vec<Oblique>,
    /// Groups that nothing governs and whose verb has not come yet, innermost last.
    waiting: Vec<usize>,
    /// The clause that a prepositional phrase would belong to.
    open: Option<usize>,
}

impl Links {
    /// Links `chunks` in one pass, and sets the leader and parent of each group.
    pub fn find(chunks: &[Chunk], groups: &mut [NounGroup]) -> Self {
        let mut links = Self::default();
        for (at, chunk) in chunks.iter().enumerate() {
            match (*chunk, &chunks[..at]) {
                (Chunk::Noun(group), before) => links.noun(group, before, groups),
                (Chunk::Verb(verb), before) => links.verb(verb, before, groups),
                (Chunk::Adjective(token), [.., Chunk::Verb(_)]) => {
                    links.clauses.last_mut().into_iter().for_each(|clause| clause.complement = Some(token));
                }
                (Chunk::Boundary | Chunk::Relative, _) => links.open = None,
                _ => {}
            }
        }
        links
    }

    fn noun(&mut self, group: usize, before: &[Chunk], groups: &mut [NounGroup]) {
        use Chunk::{Comma, Conjunction, Noun, Preposition, Verb};
        match *before {
            [ref earlier @ .., Preposition(preposition)] => {
                if let [.., Noun(parent)] = *earlier {
                    groups[group].parent = Some(parent);
                }
                let clause = self.open.map(|clause| (clause, matches!(earlier, [.., Verb(_)])));
                self.obliques.push(Oblique { preposition, group, clause });
            }
            [.., Verb(_)] => {
                self.clauses.last_mut().into_iter().for_each(|clause| clause.object = Some(group))
            }
            // After an opening phrase such as "in the capital,", the subject is still to come.
            [.., Comma] if self.clauses.is_empty() && self.waiting.is_empty() => self.waiting.push(group),
            [.., Noun(last), Comma | Conjunction] | [.., Noun(last), Comma, Conjunction] => {
                // After "Bank of America", a list goes on from the whole name.
                let is_same_name =
                    |&parent: &usize| groups[parent].run.is_some() && groups[parent].run == groups[last].run;
                let last = groups[last].parent.filter(is_same_name).unwrap_or(last);
                groups[group].leader = Some(groups[last].leader.unwrap_or(last));
            }
            [.., Noun(_)] if self.open.is_some() || !self.waiting.is_empty() => {}
            _ => {
                self.waiting.push(group);
                self.open = None;
            }
        }
    }

    fn verb(&mut self, verb: VerbGroup, before: &[Chunk], groups: &mut [NounGroup]) {
        use Chunk::{Comma, Conjunction, Noun, Relative, Verb};
        let shared = self.clauses.last().and_then(|clause| clause.subject);
        let subject = match *before {
            _ if verb.infinitive => shared,
            [.., Noun(group), Relative] | [.., Noun(group), Comma, Relative] => {
                Some(groups[group].leader.unwrap_or(group))
            }
            [.., Verb(_), Conjunction | Comma] if !verb.finite => shared,
            [.., Conjunction] => shared,
            [.., Noun(group)] if !verb.finite => Some(group),
            [.., Noun(group), Comma] if !verb.finite && verb.passive => Some(group),
            _ if !verb.finite => shared,
            _ => self.waiting.pop().or_else(|| self.claim_subject(before, groups)).or(shared),
        };
        let matrix = match *before {
            [.., Verb(matrix)] if verb.infinitive && !matrix.infinitive => Some(matrix),
            _ => None,
        };
        self.open = Some(self.clauses.len());
        self.clauses.push(Clause { verb, matrix, subject, object: None, complement: None });
    }

    /// Takes the noun phrase that ends `before` from whatever it was given to: in "said the rebels fled",
    /// "the rebels" is no object after all.
    fn claim_subject(&mut self, mut before: &[Chunk], groups: &mut [NounGroup]) -> Option<usize> {
        use Chunk::{Comma, Noun, Preposition};
        if let [.., Noun(_), Comma, Noun(_), Comma] = before {
            before = &before[..before.len() - 3];
        }
        while let [.., Noun(_), Preposition(_), Noun(_)] = before {
            before = &before[..before.len() - 2];
        }
        let &Noun(subject) = before.last()? else { return None };
        if let Some(leader) = groups[subject].leader.take() {
            let followers = groups[subject..].iter_mut().filter(|group| group.leader == Some(leader));
            followers.for_each(|group| group.leader = Some(subject));
        }
        if let Some(clause) = self.clauses.last_mut() {
            clause.object.take_if(|object| *object == subject);
        }
        self.obliques.retain(|oblique| oblique.group != subject);
        self.obliques
            .iter_mut()
            .filter(|oblique| oblique.group > subject)
            .for_each(|oblique| oblique.clause = None);
        Some(subject)
    }
}
