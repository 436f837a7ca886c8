//! A shallow parser of English, which also reads text in capitals: tokens, tags, groups, clauses, patterns.

mod chunks;
mod clauses;
mod proper;
mod scope;
mod tagger;
mod tags;
mod templates;
mod tokens;
mod treebank;
mod typed;
mod verbs;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

pub(super) use chunks::NounGroup;
pub(super) use proper::is_legal_form;
pub use tagger::Tagger;
pub(super) use tags::Tag;
pub(super) use templates::{Match, is_infinitival};
pub(super) use tokens::Token;
pub use treebank::Treebank;
pub(super) use typed::{in_other_voice, normalise};

use super::wordnet::{Lemma, NO_WORDNET, Part, Supersense, WordNet};
use crate::Result;
use crate::text::{self, Case};

/// A longer sentence is parsed in pieces, so that time stays in proportion to the text.
const MAX_TOKENS: usize = 4000;
/// Of a longer sentence, only so many tokens around a word are its context.
const MAX_CONTEXT: usize = 200;
/// A longer text is taken as several passages, so that memory is bounded.
const PASSAGE_TOKENS: usize = 20_000;

/// Finds the noun groups of a text, and the patterns that extract them.
pub struct Parser {
    pub(super) wordnet: WordNet,
    tagger: Tagger,
}

/// A parsed sentence.
pub(super) struct Sentence<'a> {
    /// What the tokens' spans point into.
    source: &'a str,
    pub tokens: Vec<Token>,
    pub groups: Vec<NounGroup>,
    /// For each group, the patterns that extract it.
    pub matches: Vec<Vec<Match>>,
}

impl<'a> Sentence<'a> {
    /// The head of a noun group.
    pub fn head(&self, group: usize) -> &Token {
        &self.tokens[self.groups[group].head]
    }

    /// Each noun group with each pattern that extracts it.
    pub fn patterns(&self) -> impl Iterator<Item = (usize, &Match)> {
        self.matches
            .iter()
            .enumerate()
            .flat_map(|(group, matches)| matches.iter().map(move |found| (group, found)))
    }

    /// The tokens around `token`: the whole sentence, unless it is very long.
    pub fn context(&self, token: usize) -> Range<usize> {
        let start = token.saturating_sub(MAX_CONTEXT / 2).min(self.tokens.len().saturating_sub(MAX_CONTEXT));
        start..self.tokens.len().min(start + MAX_CONTEXT)
    }

    /// Some of its tokens, at least one, as they are written.
    pub fn quote(&self, tokens: Range<usize>) -> &'a str {
        &self.source[self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end]
    }

    /// As [`Self::quote`], with the quotation mark on either side if its partner is inside.
    pub fn filler(&self, tokens: Range<usize>) -> &'a str {
        let is_quote = |at: usize| self.tokens.get(at).is_some_and(|token| token.word == "\"");
        match tokens.clone().filter(|&at| is_quote(at)).count() % 2 {
            1 if is_quote(tokens.start.wrapping_sub(1)) => self.quote(tokens.start - 1..tokens.end),
            1 if is_quote(tokens.end) => self.quote(tokens.start..tokens.end + 1),
            _ => self.quote(tokens),
        }
    }
}

impl Parser {
    /// A parser with the built-in tagger.
    pub fn new(wordnet: WordNet) -> Self {
        Self { wordnet, tagger: Tagger::built_in() }
    }

    /// A parser with the WordNet in `folder`. Reading that takes longer than parsing a batch of texts, so the process
    /// keeps the last one for as long as its files do not change.
    pub fn open(folder: &Path) -> Result<Arc<Self>> {
        type Stamp = (PathBuf, Option<(u64, SystemTime)>);
        static LAST: Mutex<Option<(Stamp, Arc<Parser>)>> = Mutex::new(None);
        let file = folder.join("data.noun").metadata().ok();
        let stamp = (absolute(folder), file.and_then(|file| Some((file.len(), file.modified().ok()?))));
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        match &*last {
            Some((known, parser)) if *known == stamp => Ok(parser.clone()),
            _ => Ok(last.insert((stamp, Arc::new(Self::new(WordNet::open(folder)?)))).1.clone()),
        }
    }

    /// The sentences of `text`, in runs of a bounded size.
    pub(super) fn passages<'a>(&self, text: &'a str) -> impl Iterator<Item = Vec<Sentence<'a>>> {
        let mut sentences = self.parse(text);
        std::iter::from_fn(move || {
            let (mut passage, mut tokens) = (Vec::new(), 0);
            while let Some(sentence) = (tokens < PASSAGE_TOKENS).then(|| sentences.next()).flatten() {
                tokens += sentence.tokens.len();
                passage.push(sentence);
            }
            (!passage.is_empty()).then_some(passage)
        })
    }

    /// The sentences of `text`, parsed one at a time.
    pub(super) fn parse<'a>(&self, text: &'a str) -> impl Iterator<Item = Sentence<'a>> {
        let names = proper::NameMarker::new(text, &self.wordnet);
        text::sentences(text).into_iter().flat_map(move |source| {
            let mut tokens = tokens::tokens(source);
            names.mark(source, &mut tokens);
            let mut tokens = tokens.into_iter();
            std::iter::from_fn(move || {
                let piece: Vec<Token> = tokens.by_ref().take(MAX_TOKENS).collect();
                (!piece.is_empty()).then(|| self.sentence(source, piece))
            })
        })
    }

    fn sentence<'a>(&self, source: &'a str, mut tokens: Vec<Token>) -> Sentence<'a> {
        let lemmas: Vec<_> = tokens.iter().map(|token| self.wordnet.lemmas(&token.word)).collect();
        let clues = tokens
            .iter()
            .zip(&lemmas)
            .map(|(token, lemmas)| tagger::Clues::new(token, lemmas, &self.wordnet));
        let tags = self.tagger.tag(&clues.collect::<Vec<_>>());
        let mut follows_name = false;
        for ((token, tag), lemmas) in tokens.iter_mut().zip(tags).zip(&lemmas) {
            token.tag = match tag {
                // The tagger does not see the stop that makes a letter an initial.
                _ if token.word.len() == 1 && is_initial(&source[token.span.start..]) => Tag::Name,
                // The treebank has signs such as "%" as nouns, but they name nothing.
                Tag::Name if !token.is_word() => Tag::Noun,
                // The tagger leans on WordNet to know a verb.
                Tag::Noun | Tag::Name | Tag::Adjective if follows_name && is_unknown_past(token, lemmas) => {
                    Tag::Past
                }
                _ => tag,
            };
            follows_name = token.tag == Tag::Name;
            self.look_up(token, lemmas);
        }
        tokens::join_hyphenated(&mut tokens);
        chunks::tag_approximations(&mut tokens);
        self.look_up_compounds(&mut tokens);
        untime_names(&mut tokens);
        let (chunks, mut groups) = chunks::chunks(&tokens);
        let links = clauses::Links::find(&chunks, &mut groups);
        let matches = templates::matches(&tokens, &groups, &links, &self.wordnet);
        Sentence { source, tokens, groups, matches }
    }

    /// Gives a tagged token its lemma and sense.
    fn look_up(&self, token: &mut Token, lemmas: &[Option<Lemma>; 4]) {
        let (lemma, base) = match token.tag {
            Tag::Noun => (lemmas[Part::Noun as usize], None),
            // "AIDS" is not the plural of "aid".
            Tag::Name => {
                (self.wordnet.exactly(&token.word, Part::Noun).or(lemmas[Part::Noun as usize]), None)
            }
            tag if tag.is_verb() => (lemmas[Part::Verb as usize], verbs::irregular_base(&token.word)),
            _ => (None, None),
        };
        token.lemma = base.or(lemma.map(|lemma| lemma.text)).unwrap_or(&token.word).to_owned();
        self.give_sense(token, lemma);
    }

    fn give_sense(&self, token: &mut Token, lemma: Option<Lemma>) {
        token.sense = lemma.and_then(|lemma| lemma.senses.first().copied());
        token.supersense = token.sense.and_then(|sense| self.wordnet.supersense(sense));
        // "Times" and "Summit" name no time and no place.
        if token.run.is_some()
            && token.tag == Tag::Name
            && matches!(token.supersense, Some(Supersense::PLACE | Supersense::TIME))
            && !token.sense.is_some_and(|sense| self.wordnet.is_proper(sense))
        {
            token.supersense = None;
        }
    }

    /// Looks up hyphenated words, and pairs such as "bird flu" and "armed forces".
    fn look_up_compounds(&self, tokens: &mut [Token]) {
        let mut pair = String::new();
        for at in 0..tokens.len() {
            let (before, [token, ..]) = tokens.split_at_mut(at) else { continue };
            if let Some((_, last)) = token.word.rsplit_once('-').filter(|_| token.is_word()) {
                let known = |word| Some(self.wordnet.lemmas(word)).filter(|lemmas| lemmas[0].is_some());
                let noun = known(&token.word).or_else(|| known(last)).and_then(|lemmas| lemmas[0]);
                token.lemma.clone_from(&token.word);
                self.give_sense(token, noun.filter(|_| token.tag.is_noun()));
            }
            let modifies =
                |tag: Tag| tag.is_noun() || matches!(tag, Tag::Adjective | Tag::Participle | Tag::Gerund);
            let Some(first) = before.last_mut().filter(|first| token.tag.is_noun() && modifies(first.tag))
            else {
                continue;
            };
            let compound = [&token.word, &token.lemma].into_iter().find_map(|last| {
                pair.clear();
                pair.extend([&first.word, "_", last]);
                self.wordnet.exactly(&pair, Part::Noun)
            });
            if compound.is_some() {
                self.give_sense(token, compound);
                if first.tag.is_verb() {
                    first.tag = Tag::Adjective;
                }
            }
        }
    }
}

/// WordNet's `folder`, as a process with another working directory can find it.
pub(super) fn absolute(folder: &Path) -> PathBuf {
    let path = std::path::absolute(folder).ok().filter(|_| folder != Path::new(NO_WORDNET));
    path.unwrap_or_else(|| folder.to_owned())
}

fn is_unknown_past(token: &Token, lemmas: &[Option<Lemma>; 4]) -> bool {
    token.case == Some(Case::Lower) && token.word.ends_with("ed") && lemmas.iter().all(Option::is_none)
}

/// Makes a plain name of a day or a month that is inside a longer name, as in "the Sunday Times".
fn untime_names(tokens: &mut [Token]) {
    for at in 1..tokens.len().saturating_sub(1) {
        let [before, token, after] = &mut tokens[at - 1..=at + 1] else { continue };
        let is_opened = before.run == token.run || before.tag == Tag::Determiner || before.word == "\"";
        if token.run.is_some() && after.run == token.run && is_opened {
            token.supersense.take_if(|supersense| *supersense == Supersense::TIME);
        }
    }
}

fn is_initial(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'A'..=b'Z', b'.', b' ', ..])
}
