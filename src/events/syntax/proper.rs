//! Marks proper names before tagging, so that a name which is also a word, such as "Nest", stays a name.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::tags::Tag;
use super::tokens::Token;
use crate::events::wordnet::{Part, Supersense, WordNet};
use crate::names::proper_names;
use crate::text::{self, Case};

/// What follows the name of a firm.
const LEGAL_FORMS: [&str; 16] = [
    "inc",
    "incorporated",
    "ltd",
    "limited",
    "llc",
    "l.l.c",
    "llp",
    "lp",
    "l.p",
    "plc",
    "corp",
    "co",
    "gmbh",
    "s.a",
    "n.v",
    "ag",
];
/// A word that WordNet's tagged texts have more often than this is taken for itself at the start of a sentence.
const MAX_FREQUENCY: u32 = 30;
/// The same, where it acts on a name, as in "Sun acquired MySQL".
const MAX_AGENT_FREQUENCY: u32 = 100;
/// Nouns with these endings need no article, so the lack of one does not show a name.
const MASS_ENDINGS: [&str; 9] = ["ing", "ion", "ment", "ship", "ness", "ity", "ance", "ence", "ism"];

/// Whether `word`, which is folded, is such as "Inc".
pub(in crate::events) fn is_legal_form(word: &str) -> bool {
    LEGAL_FORMS.contains(&word)
}

/// Marks the names in the sentences of one text.
pub(super) struct NameMarker<'a, 'w> {
    text: &'a str,
    wordnet: &'w WordNet,
    /// The words that stand inside its sentences, as they are written.
    inner_words: OnceCell<FxHashSet<&'a str>>,
}

impl<'a, 'w> NameMarker<'a, 'w> {
    pub fn new(text: &'a str, wordnet: &'w WordNet) -> Self {
        Self { text, wordnet, inner_words: OnceCell::new() }
    }

    /// Gives the `tokens` of `sentence` their runs, and tags those that are surely names.
    pub fn mark(&self, sentence: &str, tokens: &mut Vec<Token>) {
        // In a headline, capitals say nothing.
        let is_small =
            |token: &Token| token.case == Some(Case::Lower) && token.word.starts_with(char::is_alphabetic);
        let is_minor = |word: &str| word.len() < 3 || matches!(word, "the" | "and" | "for" | "with" | "from");
        if !tokens.iter().any(|token| is_small(token) && !is_minor(&token.word)) {
            return;
        }
        let mut names = proper_names(sentence).into_iter().zip(0..).peekable();
        for token in tokens.iter_mut() {
            while names.next_if(|(name, _)| name.end <= token.span.start).is_some() {}
            token.run = names.peek().filter(|(name, _)| name.start <= token.span.start).map(|&(_, run)| run);
        }
        join_legal_forms(tokens);
        let first = tokens.iter().position(Token::is_word);
        for at in 0..tokens.len() {
            let is_name = match tokens[at].run {
                Some(_) if !tokens[at].is_word() => false,
                Some(_) if Some(at) == first => {
                    self.opens_as_name(&sentence[tokens[at].span.clone()], &tokens[at..])
                }
                Some(_) => self.is_inner_name(tokens, at),
                None => false,
            };
            if is_name {
                tokens[at].tag = Tag::Name;
            }
        }
    }

    /// For a token in a run. A link such as "of" stays what it is, and so does "French" in "a French firm".
    fn is_inner_name(&self, tokens: &[Token], at: usize) -> bool {
        let (token, next) = (&tokens[at], tokens.get(at + 1));
        if token.case == Some(Case::Lower) {
            return !matches!(&*token.word, "of" | "the");
        }
        let is_alone = tokens[at - 1].run != token.run && next.is_none_or(|next| next.run != token.run);
        let noun = self.wordnet.exactly(&token.word, Part::Noun).and_then(|noun| noun.senses.first());
        let qualifies = next.is_some_and(|next| {
            next.word == "-"
                || next.word.len() > 3 && self.wordnet.lemmas(&next.word)[Part::Noun as usize].is_some()
        });
        let is_nationality = self.wordnet.exactly(&token.word, Part::Adjective).is_some()
            && noun.map_or(qualifies, |&sense| self.wordnet.is_proper(sense));
        let opens_quotation = matches!(&*tokens[at - 1].word, "\"" | ":");
        !(is_alone && (is_nationality || opens_quotation))
    }

    /// Whether the first of `tokens`, which opens a sentence and is `written` so, is a name. The rest of the text
    /// settles it if it can. Otherwise a rare singular with no article is one, if a verb follows.
    fn opens_as_name(&self, written: &str, tokens: &[Token]) -> bool {
        let word = tokens[0].word.as_str();
        let lemmas = self.wordnet.lemmas(word);
        let is_alone = tokens.get(1).is_none_or(|next| next.run != tokens[0].run);
        if self.inner_words().contains(word) && !self.inner_words().contains(written) {
            return false;
        } else if self.inner_words().contains(written) {
            return !is_alone || lemmas[Part::Adjective as usize].is_none() || self.is_before_verb(tokens);
        }
        let frequency: u32 = lemmas.iter().flatten().map(|lemma| lemma.frequency).sum();
        let is_inflected = lemmas.iter().flatten().any(|lemma| lemma.text != word)
            || word.ends_with('s') && !word.ends_with("ss");
        let sense = lemmas[Part::Noun as usize].and_then(|noun| noun.senses.first());
        let supersense = sense.and_then(|&sense| self.wordnet.supersense(sense));
        let is_mass = MASS_ENDINGS.iter().any(|ending| word.ends_with(ending))
            || matches!(supersense, Some(Supersense::POSSESSION | Supersense::TIME));
        let is_agent =
            tokens.get(2).is_some_and(|object| object.run.is_some()) && supersense != Some(Supersense::GROUP);
        is_alone
            && frequency <= if is_agent { MAX_AGENT_FREQUENCY } else { MAX_FREQUENCY }
            && !is_inflected
            && !is_mass
            && lemmas[Part::Adverb as usize].is_none()
            && self.is_before_verb(tokens)
    }

    /// Whether the second of `tokens` can follow a singular subject.
    fn is_before_verb(&self, tokens: &[Token]) -> bool {
        tokens.get(1).is_some_and(|next| {
            let [noun, verb, _, adverb] = self.wordnet.lemmas(&next.word);
            let is_tensed = verb.is_some_and(|verb| verb.text != next.word && !next.word.ends_with("ing"));
            matches!(
                &*next.word,
                "is" | "was"
                    | "has"
                    | "had"
                    | "'s"
                    | "then"
                    | "later"
                    | "also"
                    | "not"
                    | "never"
                    | "will"
                    | "would"
            ) || next.word.ends_with("ed")
                || is_tensed && noun.is_none_or(|noun| noun.text == next.word)
                || adverb.is_some() && next.word.ends_with("ly")
        })
    }

    fn inner_words(&self) -> &FxHashSet<&'a str> {
        self.inner_words.get_or_init(|| {
            let (mut words, mut after_small) = (FxHashSet::default(), false);
            // A capital after another may be part of a longer name, or of a headline.
            for word in text::words(self.text) {
                if after_small && word.gap == " " {
                    words.insert(word.text);
                }
                after_small = word.text.starts_with(char::is_lowercase);
            }
            words
        })
    }
}

/// Makes one run of "Acme, Inc" and of "Acme and Company". The comma is dropped.
fn join_legal_forms(tokens: &mut Vec<Token>) {
    for at in 2..tokens.len() {
        let (word, run) = (tokens[at].word.as_str(), tokens[at - 2].run);
        let joins = match tokens[at - 1].word.as_str() {
            "," => is_legal_form(word) || matches!(word, "jr" | "sr"),
            "and" => matches!(word, "company" | "co" | "sons" | "son"),
            _ => false,
        };
        if joins && run.is_some() && tokens[at].run.is_some() {
            (tokens[at - 1].run, tokens[at].run) = (run, run);
        }
    }
    tokens.retain(|token| token.run.is_none() || token.word != ",");
}
