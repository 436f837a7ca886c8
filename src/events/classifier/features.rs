//! A document as the classifiers see it: its nouns, gathered by word, and the features of each.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::embeddings::{DEPTH, Embedding, Embeddings};
use super::linear::Features;
use crate::events::hashing::{feature, hash, suffix};
use crate::events::matching::without_punctuation;
use crate::events::syntax::{Sentence, Tag, Token};
use crate::events::wordnet::{Lemma, WordNet};

/// A word of a noun group that could be the head of a filler.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub sentence: usize,
    pub group: usize,
    pub token: usize,
    pub candidate: usize,
}

/// All mentions of one word.
pub(super) struct Candidate {
    /// The word, as heads are compared.
    pub head: String,
    pub mentions: Vec<usize>,
}

pub(super) struct Featurised<'a> {
    pub sentences: Vec<Sentence<'a>>,
    pub mentions: Vec<Mention>,
    pub candidates: Vec<Candidate>,
    /// For each token of each sentence, how unlabelled text uses its word.
    pub embeddings: Vec<Vec<Option<&'a Embedding>>>,
    pub of_document: [Features; 1],
    pub of_sentences: Vec<Features>,
    pub of_mentions: Vec<Features>,
    pub of_candidates: Vec<Features>,
}

impl<'a> Featurised<'a> {
    pub fn new(sentences: Vec<Sentence<'a>>, wordnet: &WordNet, known: &'a Embeddings) -> Self {
        let (mut mentions, mut candidates) = (Vec::new(), Vec::<Candidate>::new());
        let (mut of_sentences, mut of_mentions) = (Vec::new(), Vec::new());
        let uses_in =
            |sentence: &Sentence| sentence.tokens.iter().map(|token| known.of(&token.word)).collect();
        let embeddings: Vec<Vec<_>> = sentences.iter().map(uses_in).collect();
        let mut by_head = FxHashMap::default();
        for (index, sentence) in sentences.iter().enumerate() {
            let lemmas = sentence.tokens.iter().map(|token| hash(&token.lemma)).collect();
            let view = View { sentence, lemmas, embeddings: &embeddings[index], wordnet };
            of_sentences.push(view.sentence_features());
            for (group, words) in sentence.groups.iter().enumerate() {
                for token in words
                    .tokens
                    .clone()
                    .filter(|&token| may_head(&sentence.tokens[token], token == words.head))
                {
                    let head = without_punctuation(&sentence.tokens[token].word);
                    let candidate = *by_head.entry(head).or_insert_with_key(|head| {
                        candidates.push(Candidate { head: head.clone(), mentions: Vec::new() });
                        candidates.len() - 1
                    });
                    candidates[candidate].mentions.push(mentions.len());
                    mentions.push(Mention { sentence: index, group, token, candidate });
                    of_mentions.push(view.mention_features(group, token));
                }
            }
        }
        let union = |candidate: &Candidate| {
            Features::union(candidate.mentions.iter().map(|&mention| &of_mentions[mention]))
        };
        let of_candidates = candidates.iter().map(union).collect();
        let of_document = [Features::union(&of_sentences)];
        Self {
            sentences,
            mentions,
            candidates,
            embeddings,
            of_document,
            of_sentences,
            of_mentions,
            of_candidates,
        }
    }
}

fn may_head(token: &Token, heads_group: bool) -> bool {
    token.tag.is_noun() || heads_group && !matches!(token.tag, Tag::Pronoun | Tag::Determiner | Tag::Number)
}

/// The feature of a mention that heads a group which `pattern` extracts.
pub(super) fn pattern_feature(pattern: &str) -> u32 {
    feature(Kind::Pattern as u64, &[1, hash(pattern)])
}

/// The features that a sentence has for a word, and for that word's commonest sense.
pub(super) fn word_and_sense(lemma: Lemma) -> Option<[u32; 2]> {
    let sense = lemma.senses.first()?.0.into();
    Some([feature(Kind::Lemma as u64, &[hash(lemma.text)]), feature(Kind::Ancestor as u64, &[sense])])
}

/// A rough class of a word: its WordNet supersense, or else whether it is a name, or else its tag.
pub(super) fn class(token: &Token) -> u64 {
    match token.supersense {
        Some(supersense) => u64::from(supersense.0) + 100 * u64::from(token.tag == Tag::Name),
        None => 200 + if token.is_name() { Tag::Name } else { token.tag } as u64,
    }
}

/// What a feature is about. Saved models depend on these numbers, so a new kind goes last.
#[derive(Clone, Copy)]
enum Kind {
    Word,
    Lemma,
    Ending,
    Shape,
    Ancestor,
    Neighbour,
    NeighbourClass,
    Pair,
    Modifier,
    Head,
    Pattern,
    PatternAndClass,
    Template,
    Relative,
    RelativeClass,
    RelativePattern,
    Verb,
    VerbAndClass,
    VerbAncestor,
    Window,
    Sentence,
    Cluster,
    NearCluster,
    Capitals,
    Vector,
    WordCluster,
    Factuality,
    Phrase,
}

#[derive(Default)]
struct Collector(Vec<(u32, f32)>);

impl Collector {
    fn add(&mut self, kind: Kind, values: &[u64], weight: f32) {
        self.0.push((feature(kind as u64, values), weight));
    }
}

/// A sentence with the hashes of its lemmas.
struct View<'a> {
    sentence: &'a Sentence<'a>,
    lemmas: Vec<u64>,
    embeddings: &'a [Option<&'a Embedding>],
    wordnet: &'a WordNet,
}

impl View<'_> {
    fn ancestors(&self, token: usize) -> impl Iterator<Item = u64> {
        let ancestors = self.sentence.tokens[token].sense.map(|sense| self.wordnet.ancestors(sense));
        ancestors.into_iter().flatten().map(|sense| sense.0.into())
    }

    /// The first `steps` of the path of a token's word.
    fn cluster(&self, token: Option<usize>, steps: u32) -> u64 {
        token
            .and_then(|token| self.embeddings[token])
            .map_or(0, |embedding| (u64::from(embedding.path) | 1 << DEPTH) >> (DEPTH - steps))
    }

    fn content(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        let is_content =
            |tag: Tag| tag.is_noun() || tag.is_verb() || matches!(tag, Tag::Adjective | Tag::Adverb);
        tokens.filter(move |&at| is_content(self.sentence.tokens[at].tag))
    }

    fn sentence_features(&self) -> Features {
        let mut all = Collector::default();
        for at in self.content(0..self.lemmas.len()) {
            all.add(Kind::Lemma, &[self.lemmas[at]], 1.0);
            all.add(Kind::Word, &[hash(&self.sentence.tokens[at].word)], 0.7);
            all.add(Kind::WordCluster, &[self.cluster(Some(at), 11)], 0.5);
            self.ancestors(at).take(3).for_each(|sense| all.add(Kind::Ancestor, &[sense], 0.5));
        }
        self.lemmas.windows(2).for_each(|pair| all.add(Kind::Pair, pair, 0.5));
        self.sentence
            .matches
            .iter()
            .flatten()
            .for_each(|found| all.add(Kind::Pattern, &[hash(&found.pattern)], 0.7));
        Features::new(all.0)
    }

    fn mention_features(&self, group: usize, at: usize) -> Features {
        let mut all = Collector::default();
        self.add_word(&mut all, group, at);
        self.add_syntax(&mut all, group, at);
        self.add_context(&mut all, at);
        self.add_phrase(&mut all, group, at);
        Features::new(all.0)
    }

    /// The word itself, and the rest of its group.
    fn add_word(&self, all: &mut Collector, group: usize, at: usize) {
        let (tokens, group) = (&self.sentence.tokens, &self.sentence.groups[group]);
        let (token, heads) = (&tokens[at], u64::from(at == group.head));
        all.add(Kind::Word, &[hash(&token.word)], 1.0);
        all.add(Kind::Lemma, &[self.lemmas[at]], 1.0);
        all.add(Kind::Lemma, &[self.lemmas[at], heads], 1.0);
        (2..=4).for_each(|letters| all.add(Kind::Ending, &[suffix(&token.word, letters)], 0.5));
        all.add(Kind::Shape, &[heads, class(token)], 1.0);
        all.add(
            Kind::Shape,
            &[
                heads,
                token.tag as u64,
                u64::from(token.lemma == token.word),
                token.case.map_or(9, |case| case as u64),
            ],
            1.0,
        );
        self.ancestors(at).for_each(|sense| all.add(Kind::Ancestor, &[sense], 0.7));
        [4, 6, 8, 10, 12]
            .into_iter()
            .for_each(|steps| all.add(Kind::Cluster, &[self.cluster(Some(at), steps)], 0.7));
        all.add(
            Kind::Capitals,
            &[heads, self.embeddings[at].map_or(9, |embedding| embedding.capitals.into())],
            1.0,
        );
        for (axis, &value) in (0..).zip(self.embeddings[at].iter().flat_map(|embedding| &embedding.vector)) {
            all.add(Kind::Vector, &[axis], f32::from(value) / 42.0);
        }
        for (modifier, word) in tokens[..at].iter().enumerate().skip(group.tokens.start) {
            all.add(Kind::NearCluster, &[9, self.cluster(Some(modifier), 8)], 0.5);
            all.add(Kind::Modifier, &[self.lemmas[modifier]], 0.7);
            all.add(Kind::Modifier, &[class(word), class(token)], 0.5);
        }
        if at != group.head {
            all.add(Kind::Head, &[self.lemmas[group.head]], 1.0);
            all.add(Kind::Head, &[class(&tokens[group.head]), class(token)], 1.0);
        }
    }

    /// The patterns that extract the group, and the groups that it is linked to.
    fn add_syntax(&self, all: &mut Collector, index: usize, at: usize) {
        let Sentence { tokens, groups, matches, .. } = self.sentence;
        let (group, own) = (&groups[index], class(&tokens[at]));
        let heads = u64::from(at == group.head);
        for found in &matches[index] {
            let pattern = hash(&found.pattern);
            all.add(Kind::Pattern, &[heads, pattern], 1.0);
            all.add(Kind::PatternAndClass, &[heads, pattern, own], 1.0);
            all.add(Kind::Template, &[heads, hash(found.template), own], 0.7);
        }
        let follower = groups.iter().position(|other| other.leader == Some(index));
        let child = groups.iter().position(|other| other.parent == Some(index));
        let owned = groups.iter().position(|other| other.possessor == Some(index));
        let parent = group.parent.or_else(|| groups[group.leader?].parent);
        for (relation, other) in (0..).zip([parent, group.leader, follower, child, owned]) {
            let Some(other) = other.filter(|_| heads == 1) else { continue };
            all.add(Kind::Relative, &[relation, self.lemmas[groups[other].head]], 0.7);
            all.add(Kind::RelativeClass, &[relation, class(&tokens[groups[other].head]), own], 0.7);
            if Some(other) == parent || Some(other) == owned {
                matches[other]
                    .iter()
                    .for_each(|found| all.add(Kind::RelativePattern, &[hash(&found.pattern)], 0.7));
            }
        }
        let is_verb = |&other: &usize| {
            tokens[other].tag.is_verb() && !matches!(tokens[other].lemma.as_str(), "be" | "have")
        };
        for (side, verb) in (0..).zip([(0..at).rfind(is_verb), (at + 1..tokens.len()).find(is_verb)]) {
            let Some(verb) = verb else { continue };
            all.add(Kind::NearCluster, &[10 + side, self.cluster(Some(verb), 11)], 0.5);
            all.add(Kind::Verb, &[side, self.lemmas[verb], tokens[verb].tag as u64], 0.7);
            all.add(Kind::VerbAndClass, &[side, self.lemmas[verb], own, heads], 0.7);
            self.ancestors(verb).take(3).for_each(|sense| all.add(Kind::VerbAncestor, &[side, sense], 0.5));
        }
    }

    /// The group as a whole, the kind of event that it is in, and the kind of thing that it is listed with.
    fn add_phrase(&self, all: &mut Collector, index: usize, at: usize) {
        let Sentence { tokens, groups, matches, .. } = self.sentence;
        let (group, heads) = (&groups[index], u64::from(at == groups[index].head));
        let words = (group.tokens.start..=at).filter(|&word| tokens[word].tag != Tag::Determiner);
        all.add(
            Kind::Phrase,
            &[words.fold(0, |whole, word| whole.rotate_left(7) ^ self.lemmas[word]), heads],
            1.0,
        );
        for found in &matches[index] {
            let (template, trigger) = (hash(found.template), found.trigger.tokens[0]);
            all.add(Kind::Factuality, &[found.trigger.factuality as u64, template], 0.7);
            all.add(Kind::Phrase, &[1, template, self.cluster(Some(trigger), 9), heads], 0.7);
            self.ancestors(trigger)
                .take(3)
                .for_each(|sense| all.add(Kind::Phrase, &[2, template, sense, heads], 0.5));
        }
        let (list, context) = (group.leader.unwrap_or(index), self.sentence.context(at));
        for (other, fellow) in groups.iter().enumerate().filter(|&(other, _)| other != index && heads == 1) {
            if fellow.leader.unwrap_or(other) == list && context.contains(&fellow.head) {
                self.ancestors(fellow.head).take(4).for_each(|sense| all.add(Kind::Phrase, &[3, sense], 0.5));
            }
        }
    }

    /// The words around it.
    fn add_context(&self, all: &mut Collector, at: usize) {
        let tokens = &self.sentence.tokens;
        let near = |offset: isize| at.checked_add_signed(offset).filter(|&other| other < tokens.len());
        let lemma = |offset| near(offset).map_or(0, |other| self.lemmas[other]);
        let kind = |offset| near(offset).map_or(0, |other| class(&tokens[other]));
        for offset in [-2, -1, 1, 2] {
            all.add(Kind::Neighbour, &[offset as u64, lemma(offset)], 0.7);
        }
        for offset in [-1, 1] {
            [6, 10].into_iter().for_each(|steps| {
                all.add(Kind::NearCluster, &[offset as u64, self.cluster(near(offset), steps)], 0.5)
            });
            all.add(Kind::NeighbourClass, &[offset as u64, kind(offset), kind(0)], 0.7);
            all.add(Kind::Pair, &[offset as u64, lemma(offset), lemma(0)], 0.7);
            all.add(Kind::Pair, &[(2 * offset) as u64, lemma(offset), lemma(2 * offset)], 0.5);
        }
        for other in self.content(self.sentence.context(at)).filter(|&other| other != at) {
            if other.abs_diff(at) <= 8 {
                all.add(Kind::Window, &[u64::from(other < at), self.lemmas[other]], 0.5);
            }
            all.add(Kind::Sentence, &[self.lemmas[other]], 0.5);
        }
    }
}
