//! Finds what could be a subject or an object in the sentences of a page: names, numerals, and anaphors.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::ends::{Admits, Domain, OBJECT, SUBJECT};
use super::label::Form;
use super::numerals;
use crate::index::{DocumentId, Shard};
use crate::names::{Key, Kind, Lexicon, Mark, Name, Names, Role, Sentence, Word};
use crate::survey::{Place, is_whole_line};

/// The number of the sentence that follows a title, and mostly says what the page is about.
pub(super) const LEAD: usize = 1;
const PRONOUNS: [&str; 6] = ["it", "he", "she", "its", "his", "her"];
/// A longer name has no short form.
const MOST_WORDS_TO_SHORTEN: usize = 5;

/// A thing that a page speaks of.
#[derive(Clone, Copy)]
pub(super) struct Referent {
    /// What it goes by where it is no member.
    pub key: Key,
    /// What it goes by at each end that admits it.
    pub at: [Option<Key>; 2],
    /// For each end, whether it is likely enough there to keep other names from a pattern.
    pub is_rival: [bool; 2],
    /// Where it is named.
    pub place: Place,
    pub is_topic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Name,
    Quoted,
    Numeral,
    /// A pronoun, or words such as "the film". It has no words at all in "Director: Ida Lupino".
    Anaphor,
}

#[derive(Clone)]
pub(super) struct Mention {
    pub words: Range<usize>,
    /// The words of the list that it is in, or else its own.
    pub list: Range<usize>,
    pub referent: Referent,
    pub manner: Manner,
}

/// What is the same for every page.
pub(super) struct Resolver<'a> {
    pub shard: &'a Shard,
    pub lexicon: &'a Lexicon,
    pub domains: &'a [Domain; 2],
    /// By slot of the lexicon: whether the name mostly stands for a longer one, as a surname does.
    pub is_short_form: &'a [bool],
}

/// What is known of the page that is being read.
#[derive(Default)]
pub(super) struct Page {
    pub document: DocumentId,
    /// How many of its sentences have been read.
    pub lines: usize,
    /// What its title names, with the keys of the title's first and last word.
    topic: Option<(Referent, [u64; 2])>,
    /// By the key of its last word, the latest name that has several.
    long_forms: FxHashMap<u64, Referent>,
    names: Names,
}

impl Page {
    pub fn turn_to(&mut self, document: DocumentId) {
        (self.document, self.lines, self.topic) = (document, 0, None);
        self.long_forms = FxHashMap::default();
    }
}

impl Resolver<'_> {
    /// Replaces `mentions` with those of the next `sentence` of `page`, in order and apart. `forms` marks the label's
    /// words, and is empty if the sentence has none.
    pub fn read(
        &self,
        sentence: &Sentence,
        forms: &[Option<Form>],
        page: &mut Page,
        mentions: &mut Vec<Mention>,
    ) {
        mentions.clear();
        let mut names = std::mem::take(&mut page.names);
        if self.domains.iter().any(|domain| domain.has_common) {
            names.read(self.lexicon, sentence);
        } else {
            names.read_proper_in(self.lexicon, sentence);
        }
        for (index, name) in names.heads().iter().chain(names.modifiers()).enumerate() {
            let series =
                (index < names.heads().len()).then(|| names.series(index)).filter(|series| series.is_list);
            let list = series.map_or(name.words.clone(), |series| {
                names.heads()[series.names.start].words.start..names.heads()[series.names.end - 1].words.end
            });
            self.add_name(sentence, forms, name, list, page, mentions);
        }
        page.names = names;
        self.add_numerals(sentence, page, mentions);
        put_in_order(mentions);
        if let Some(anaphor) = self.anaphor(sentence, forms, page, mentions) {
            mentions
                .insert(mentions.partition_point(|other| other.words.start < anaphor.words.start), anaphor);
        }
        page.lines += 1;
    }

    fn add_name(
        &self,
        sentence: &Sentence,
        forms: &[Option<Form>],
        name: &Name,
        list: Range<usize>,
        page: &mut Page,
        mentions: &mut Vec<Mention>,
    ) {
        let is_member = self.domains.iter().any(|domain| domain.member(name.key).is_some());
        if name.key.kind() == Kind::Common && !is_member {
            return;
        }
        // A label with a capital joins the names beside it: "Pixar President Ed Catmull".
        let is_label = |&at: &usize| forms.get(at) == Some(&Some(Form::Noun));
        if let Some(label) = name.words.clone().find(is_label).filter(|_| !is_member && !name.is_quoted) {
            let rest = (label..name.words.end).find(|at| !is_label(at) && sentence.words[*at].stands_out());
            for words in [name.words.start..label, rest.unwrap_or(name.words.end)..name.words.end] {
                if !words.is_empty() {
                    let key = Key::of_words(&sentence.words[words.clone()], Kind::Proper);
                    let part = Name { words: words.clone(), key, ..name.clone() };
                    self.add_name(sentence, forms, &part, words, page, mentions);
                }
            }
            return;
        }
        let manner = if name.is_quoted { Manner::Quoted } else { Manner::Name };
        mentions.push(Mention {
            words: name.words.clone(),
            list,
            referent: self.resolve(sentence, name, page),
            manner,
        });
    }

    /// What `name` stands for. The page remembers it.
    fn resolve(&self, sentence: &Sentence, name: &Name, page: &mut Page) -> Referent {
        let words = &sentence.words[name.words.clone()];
        let edges = [&words[0], &words[words.len() - 1]].map(|word| word.lexeme.key());
        if page.lines == 0 && page.topic.is_none() && is_whole_line(sentence, name) {
            let referent = Referent { is_topic: true, ..self.referent(sentence, name, true, page) };
            page.topic = Some((referent, edges));
        }
        let is_plain = !name.is_quoted && name.key.kind() != Kind::Common;
        // A page often opens with a fuller form of its title: "Ida Mary Lupino".
        let is_topic = |(topic, title): &&(Referent, [u64; 2])| {
            topic.key == name.key.with(Kind::Proper)
                || page.lines == LEAD && name.words.start == 0 && words.len() > 1 && title[1] == edges[1]
        };
        if let Some(&(topic, _)) = page.topic.as_ref().filter(is_topic) {
            return self.remember(topic, is_plain, words, page);
        }
        let is_short = || self.lexicon.slot(name.key).is_none_or(|slot| self.is_short_form[slot as usize]);
        match page.long_forms.get(&edges[1]).filter(|_| is_plain && words.len() == 1) {
            Some(&long) if is_short() => Referent { place: self.place(sentence, &name.words, page), ..long },
            _ => self.remember(self.referent(sentence, name, name.is_quoted, page), is_plain, words, page),
        }
    }

    fn remember(&self, referent: Referent, is_plain: bool, words: &[Word], page: &mut Page) -> Referent {
        let is_part = |word: &Word| word.has_capital() || word.lexeme.role == Role::Particle;
        if is_plain && (2..=MOST_WORDS_TO_SHORTEN).contains(&words.len()) && words.iter().all(is_part) {
            page.long_forms.insert(words[words.len() - 1].lexeme.key(), referent);
        }
        referent
    }

    /// If it `may_be_title`, the name can have either of the senses that capitals and quotes tell apart.
    fn referent(&self, sentence: &Sentence, name: &Name, may_be_title: bool, page: &Page) -> Referent {
        let is_common = name.key.kind() == Kind::Common;
        let key = if is_common { name.key } else { name.key.with(Kind::Proper) };
        let senses = [key, key.with(Kind::Title)];
        let at = self.domains.each_ref().map(|domain| {
            let other_sense =
                || senses.into_iter().find_map(|key| domain.member(key).filter(|_| may_be_title));
            let member = domain.member(name.key).or_else(other_sense);
            member.or((domain.admits == Admits::Names && !is_common).then_some(key))
        });
        let is_rival =
            [SUBJECT, OBJECT].map(|end| at[end].is_some_and(|key| self.domains[end].is_rival(key)));
        Referent { key, at, is_rival, place: self.place(sentence, &name.words, page), is_topic: false }
    }

    fn place(&self, sentence: &Sentence, words: &Range<usize>, page: &Page) -> Place {
        Place::of(self.shard, page.document, sentence, words)
    }

    fn add_numerals(&self, sentence: &Sentence, page: &Page, mentions: &mut Vec<Mention>) {
        if !self.domains[OBJECT].takes_numerals() {
            return;
        }
        let gap = |at: usize| self.shard.stream.gap(sentence.start + at as u32);
        numerals::for_each(sentence, gap, |words| {
            let numeral = &sentence.words[words.clone()];
            let is_wanted = match self.domains[OBJECT].admits {
                Admits::Years => numerals::is_year(numeral),
                _ => !numerals::is_date(sentence, &words),
            };
            if is_wanted {
                let (key, place) = (numerals::key(numeral), self.place(sentence, &words, page));
                let referent =
                    Referent { key, at: [None, Some(key)], is_rival: [false, true], place, is_topic: false };
                mentions.push(Mention { list: words.clone(), words, referent, manner: Manner::Numeral });
            }
        });
    }

    /// The first anaphor of `sentence` that stands for a subject or an object. That is the member before it in the
    /// sentence, or else the page's topic.
    fn anaphor(
        &self,
        sentence: &Sentence,
        forms: &[Option<Form>],
        page: &Page,
        mentions: &[Mention],
    ) -> Option<Mention> {
        let topic = page.topic.map(|topic| topic.0).filter(|topic| page.lines > 0 && topic.at != [None; 2]);
        if mentions.is_empty() || topic.is_none() && forms.is_empty() {
            return None;
        }
        let is_free = |words: &Range<usize>| {
            let next = mentions.partition_point(|other| other.words.end <= words.start);
            mentions.get(next).is_none_or(|other| other.words.start >= words.end)
        };
        let found =
            (0..sentence.words.len()).filter_map(|at| self.anaphor_at(sentence, at, topic)).find(is_free);
        let opens_with_label = forms.first().is_some_and(Option::is_some);
        let words = found.or(opens_with_label.then_some(0..0))?;
        let is_antecedent =
            |other: &&Mention| other.words.end <= words.start && other.referent.is_rival[SUBJECT];
        let referent = mentions.iter().rfind(is_antecedent).map(|other| other.referent).or(topic)?;
        Some(Mention { list: words.clone(), words, referent, manner: Manner::Anaphor })
    }

    /// The words of the pronoun, or of "the" and a noun that fits the `topic`, that start at word `at`.
    fn anaphor_at(&self, sentence: &Sentence, at: usize, topic: Option<Referent>) -> Option<Range<usize>> {
        let word = &sentence.words[at];
        if word.lexeme.role == Role::Function && sentence.is_any(at, &PRONOUNS) {
            return Some(at..at + 1);
        }
        let (topic, noun) = (topic?, sentence.words.get(at + 1)?);
        let is_of_class =
            |end: usize| topic.at[end].is_some() && self.domains[end].nouns.contains(&noun.lexeme.stem_key());
        let is_opening =
            || at == 0 && noun.lexeme.role == Role::Content && sentence.is_any(2, &["is", "was", "has"]);
        let goes_on = || {
            let next = sentence.words.get(at + 2).filter(|next| next.gap.is_about(Mark::Space));
            next.is_some_and(|next| next.has_capital() || next.is("of"))
        };
        let is_noun = sentence.is_any(at, &["the", "this"]) && !noun.has_capital() && !noun.lexeme.is_plural;
        (is_noun && (is_of_class(SUBJECT) || is_of_class(OBJECT) || is_opening()) && !goes_on())
            .then_some(at..at + 2)
    }
}

/// Sorts `mentions`. Of two that overlap, it keeps the one that starts first or is longer.
fn put_in_order(mentions: &mut Vec<Mention>) {
    mentions.sort_by_key(|mention| (mention.words.start, std::cmp::Reverse(mention.words.end)));
    mentions.dedup_by(|later, kept| later.words.start < kept.words.end);
}
