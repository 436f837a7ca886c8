//! Pairs the mentions of one sentence into statements.

use std::ops::Range;

use bytemuck::Zeroable;

use super::cues::Scene;
use super::denials::Denials;
use super::ends::{Admits, Domain, OBJECT, SUBJECT};
use super::known::PairPattern;
use super::label::Form;
use super::mentions::{LEAD, Manner, Mention};
use super::statement::{BETWEEN, Cue, Flag, RIVALS, Statement};
use super::tokens::{Alphabet, Token, Tokens, without_asides};
use crate::index::Stream;
use crate::names::{Key, Kind, Lexicon, Sentence, mix};
use crate::survey::symbols::{self, NAME, NONE};

/// The most words between the ends, and the most names. An end that takes every name has the second limit.
const MOST_WORDS_BETWEEN: usize = 36;
const MOST_NAMES_BETWEEN: [usize; 2] = [6, 2];
/// Two statements are copies if they are the same up to so many words beyond their ends.
const COPY_REACH: usize = 4;
/// A name is rare if it occurs no more often than this.
const RARE: u32 = 12;

/// What is the same for every sentence of a shard.
pub(super) struct Pairer<'a> {
    pub stream: &'a Stream,
    pub lexicon: &'a Lexicon,
    pub domains: &'a [Domain; 2],
    pub patterns: &'a [PairPattern],
    pub alphabet: Alphabet,
    pub seed: u64,
}

/// The sentence that is being read.
#[derive(Default)]
pub(super) struct Line {
    /// Its number on its page.
    pub number: usize,
    /// By word; empty if it has no word of the label.
    pub forms: Vec<Option<Form>>,
    pub mentions: Vec<Mention>,
    /// For each end, whether the top of its page has the noun of that class.
    lead_has_noun: [bool; 2],
    /// The same for the sentence itself. This and the next two are worked out when they are first needed.
    has_noun: [bool; 2],
    tokens: Tokens,
    denials: Denials,
    between: Vec<Token>,
}

impl Pairer<'_> {
    /// The best statement of each pair in `sentence`, which is the next of its page. Their samples are yet to be set.
    pub fn statements(&self, sentence: &Sentence, line: &mut Line) -> Vec<Statement> {
        if line.number <= LEAD {
            let has = self.nouns_in(sentence);
            line.lead_has_noun =
                [SUBJECT, OBJECT].map(|end| has[end] || line.number > 0 && line.lead_has_noun[end]);
        }
        let mut found = Vec::new();
        let has = |end: usize| line.mentions.iter().any(|mention| mention.referent.at[end].is_some());
        let is_lead =
            line.number == LEAD && line.mentions.first().is_some_and(|first| first.referent.is_topic);
        let may_have_pair =
            line.mentions.len() > 1 && (self.may_have_cue(line) || is_lead && has(SUBJECT) || has(OBJECT));
        if !may_have_pair || self.stream.gap(sentence.start + sentence.words.len() as u32).contains('?') {
            return found;
        }
        line.tokens.all.clear();
        for first in 0..line.mentions.len() {
            let limit = line.mentions[first].words.end + MOST_WORDS_BETWEEN;
            for second in first + 1..line.mentions.partition_point(|mention| mention.words.start <= limit) {
                for ends in [[first, second], [second, first]] {
                    found.extend(self.statement(sentence, line, ends));
                }
            }
        }
        found.sort_unstable_by_key(|own: &Statement| (own.keys, own.cue, own.distance, own.priority));
        found.dedup_by_key(|statement| statement.keys);
        found
    }

    fn may_have_cue(&self, line: &Line) -> bool {
        !line.forms.is_empty() || !self.patterns.is_empty()
    }

    /// For each end, whether `sentence` has the noun of its class, or it has no class.
    fn nouns_in(&self, sentence: &Sentence) -> [bool; 2] {
        self.domains.each_ref().map(|Domain { nouns, .. }| {
            nouns.is_empty() || sentence.words.iter().any(|word| nouns.contains(&word.lexeme.stem_key()))
        })
    }

    /// Whether only a strong cue can make a pair of `mentions`, since one is outside its class. An object may be so in
    /// the sentence that says what the subject is. So may a rare subject, which classes miss, right before a likely object.
    fn needs_cue(&self, [subject, object]: [&Mention; 2], line: &Line) -> bool {
        let is_rare = || self.lexicon.get(subject.referent.key).is_none_or(|usage| usage.all <= RARE);
        let is_beside = subject.words.end == object.words.start && object.referent.is_rival[OBJECT];
        let is_subject = subject.referent.at[SUBJECT].is_some() || is_beside && is_rare();
        let is_object =
            object.referent.at[OBJECT].is_some() || line.number == LEAD && subject.referent.is_topic;
        !(is_subject && is_object)
    }

    /// What `mention` goes by at `end`, if it can stand there at all.
    fn key(&self, Mention { referent, manner, .. }: &Mention, end: usize) -> Option<Key> {
        let may_be_new =
            self.domains[end].admits == Admits::Stated && matches!(manner, Manner::Name | Manner::Quoted);
        referent.at[end].or((may_be_new && referent.key.kind() != Kind::Common).then_some(referent.key))
    }

    /// What `sentence` says of the mentions with these indices, as subject and object.
    fn statement(&self, sentence: &Sentence, line: &mut Line, ends: [usize; 2]) -> Option<Statement> {
        let mentions = ends.map(|index| &line.mentions[index]);
        let needs_cue = self.needs_cue(mentions, line);
        if needs_cue && !self.may_have_cue(line) {
            return None;
        }
        let keys = [self.key(mentions[SUBJECT], SUBJECT)?, self.key(mentions[OBJECT], OBJECT)?];
        if keys[SUBJECT] == keys[OBJECT] || mentions[SUBJECT].referent.key == mentions[OBJECT].referent.key {
            return None;
        } else if line.tokens.all.is_empty() {
            line.has_noun = self.nouns_in(sentence);
            line.tokens.write(sentence, &line.forms, &line.mentions, &self.alphabet);
            line.denials.read(sentence);
        }
        let first = usize::from(ends[OBJECT] < ends[SUBJECT]);
        let are_fellows = mentions[first].list.end > mentions[1 - first].list.start;
        // A list stands in a pattern as one name does.
        let words = mentions.map(|mention| if are_fellows { &mention.words } else { &mention.list });
        let spans = [first, 1 - first].map(|end| match line.tokens.of_mention[ends[end]] {
            at if words[end].is_empty() => at..at + 1,
            _ => line.tokens.of_words(words[end]),
        });
        without_asides(line.tokens.all.get(spans[0].end..spans[1].start)?, &mut line.between);
        let before = &line.tokens.all[spans[0].start.saturating_sub(BETWEEN)..spans[0].start];
        let scene = Scene { before, between: &line.between, after: &line.tokens.all[spans[1].end..], first };

        let pattern = self.patterns.iter().position(|pattern| pattern.matches(sentence, words));
        let cue = match pattern {
            Some(_) => Cue::Given,
            None if line.forms.is_empty() => Cue::Absent,
            None => scene.cue(),
        };
        let names = line.between.iter().filter(|token| token.symbol == NAME).count();
        let is_open = self.domains.iter().any(|domain| domain.admits == Admits::Names)
            && !mentions[SUBJECT].referent.is_topic;
        let is_far = names > if are_fellows { 0 } else { MOST_NAMES_BETWEEN[usize::from(is_open)] };
        if (needs_cue || is_far) && !cue.is_strong()
            || line.denials.reach(sentence, [words[first], words[1 - first]])
        {
            return None;
        }
        let anaphor =
            mentions.iter().find(|mention| mention.manner == Manner::Anaphor && !mention.words.is_empty());
        let mut statement = Statement {
            keys,
            places: mentions.map(|mention| mention.referent.place),
            anaphor: anaphor.map_or(NONE, |own| {
                symbols::of_word(&sentence.words[own.words.end - 1], &self.alphabet.symbols)
            }),
            names: names as u8,
            flags: [SUBJECT, OBJECT]
                .map(|end| line.flags(mentions[end], end, first) | Flag::Fellow.when(are_fellows)),
            cue: cue as u8,
            line: line.number.min(255) as u8,
            pattern: pattern.unwrap_or(0) as u16,
            copies: 1,
            ..context(&scene)
        };
        let stretch = mentions[first].words.start..mentions[1 - first].words.end;
        statement.priority = wording(sentence, stretch, keys, self.seed) / boost(&statement);
        Some(statement)
    }
}

impl Line {
    /// Those of a mention at one `end` of a statement, which has the end `first` first.
    fn flags(&self, Mention { words, list, referent, manner }: &Mention, end: usize, first: usize) -> u8 {
        Flag::Topic.when(referent.is_topic)
            | Flag::Anaphor.when(*manner == Manner::Anaphor)
            | Flag::Quoted.when(*manner == Manner::Quoted)
            | Flag::Listed.when(words != list)
            | Flag::Nearest.when(if end == first { words.end == list.end } else { words.start == list.start })
            | Flag::Typed.when(self.has_noun[end] || referent.is_topic && self.lead_has_noun[end])
            | Flag::First.when(end == first)
    }
}

/// A statement that has only the symbols of `scene`.
fn context(scene: &Scene) -> Statement {
    let rival = |token: &Token| [OBJECT, SUBJECT].into_iter().find(|&end| token.fits[end]);
    let symbol =
        |token: &Token| rival(token).filter(|_| token.symbol == NAME).map_or(token.symbol, |end| RIVALS[end]);
    let (tokens, mut statement) = (scene.between, Statement::zeroed());
    let (head, tail) = tokens.split_at(tokens.len().min(BETWEEN / 2));
    let kept = head.iter().chain(&tail[tail.len().saturating_sub(BETWEEN / 2)..]);
    statement.between.iter_mut().zip(kept).for_each(|(place, token)| *place = symbol(token));
    statement.outer[0]
        .iter_mut()
        .zip(scene.before.iter().rev())
        .for_each(|(place, token)| *place = symbol(token));
    statement.outer[1].iter_mut().zip(scene.after).for_each(|(place, token)| *place = symbol(token));
    statement.distance = tokens.len() as u8;
    statement.rivals =
        [SUBJECT, OBJECT].map(|end| tokens.iter().filter(|token| token.fits[end]).count() as u8);
    statement
}

/// A hash that the copies of a statement share.
fn wording(sentence: &Sentence, words: Range<usize>, keys: [Key; 2], seed: u64) -> u32 {
    let seed = mix(mix(seed, keys[SUBJECT].hash()), keys[OBJECT].hash());
    sentence.wording(words.start.saturating_sub(COPY_REACH)..words.end + COPY_REACH, seed) as u32
}

/// How many times as likely as others a statement is to be sampled.
fn boost(statement: &Statement) -> u32 {
    let by_cue = match statement.cue() {
        cue if cue.is_strong() => 16,
        Cue::Qualified | Cue::Beside => 4,
        _ => 1,
    };
    let by_place = if statement.is(SUBJECT, Flag::Topic) && statement.line <= 3 { 16 } else { 1 };
    by_cue * by_place * if statement.distance <= 4 { 3 } else { 1 }
}
