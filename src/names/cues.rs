//! Hearst patterns: where a sentence says of a name what kind of thing it is, as in "cities such as Lyon".

use serde::{Deserialize, Serialize};

use super::key::Kind;
use super::lists::{LONGEST_ASIDE, Names, past_aside};
use super::sentences::{Mark, Sentence};
use super::spans::is_nominal;
use super::words::Role;

/// The most words between an article and the noun that it belongs to.
const MOST_MODIFIERS: usize = 10;
/// The most words of a phrase that stands between a plural and its examples: "cities in the north, such as".
const LONGEST_DETOUR: usize = 5;

/// A generic pattern, without its noun. The most telling come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Shape {
    IsA,
    SuchAs,
    AndOther,
    IsOneOf,
    Including,
    Like,
    Apposition,
    // What the rest mean depends on the noun: "the city of Rome" is a city, "the film of Kubrick" is no film.
    Called,
    IsAKindOf,
    SuchAsLater,
    Of,
    Before,
    /// The noun is a capitalised word of the name.
    Within,
    /// The noun, with a capital, stands before or after the name: "Emperor Nero".
    Titled,
    After,
    InBrackets,
    Heading,
    Colon,
    Is,
    Comma,
}

impl Shape {
    /// Whether it says the same with every noun.
    pub fn is_strong(self) -> bool {
        self < Self::Called
    }

    /// It in words, with `label` as its noun.
    pub fn with(self, label: &str) -> String {
        match self {
            Self::IsA => format!("<X> is a … {label}"),
            Self::SuchAs => format!("{label} such as <X>"),
            Self::AndOther => format!("<X> and other {label}"),
            Self::IsOneOf => format!("<X> is one of the … {label}"),
            Self::Including => format!("{label} including <X>"),
            Self::Like => format!("{label} like <X>"),
            Self::Apposition => format!("<X>, a … {label}"),
            Self::Called => format!("{label} called <X>"),
            Self::IsAKindOf => format!("<X> is a … of {label}"),
            Self::SuchAsLater => format!("{label} … such as <X>"),
            Self::Of => format!("{label} of <X>"),
            Self::Before => format!("{label} <X>"),
            Self::Within => format!("<X> has the word: {label}"),
            Self::Titled => format!("<X> has the title: {label}"),
            Self::After => format!("<X> {label}"),
            Self::InBrackets => format!("<X> (… {label})"),
            Self::Heading => format!("<X> under the heading: {label}"),
            Self::Colon => format!("{label}: <X>"),
            Self::Is => format!("{label} is/are <X>"),
            Self::Comma => format!("{label}, <X>,"),
        }
    }
}

/// A quick test that passes every sentence with a strong pattern of examples.
pub(super) fn may_give_examples(sentence: &Sentence) -> bool {
    sentence.words.iter().any(|word| word.is("such") | word.is("including") | word.is("other"))
}

/// A quick test of whether the name that ends before word `end` is said to be something.
pub(super) fn may_be_defined(sentence: &Sentence, end: usize) -> bool {
    let end = past_aside(sentence, end);
    sentence.is_any(end, &["is", "was"]) && sentence.role(end + 1) == Some(Role::Article)
}

/// Calls `visit` with each pattern that name `index` is in, and the index of the pattern's noun.
pub(crate) fn for_each_cue(
    sentence: &Sentence,
    names: &Names,
    index: usize,
    mut visit: impl FnMut(Shape, usize),
) {
    let cues = Cues { sentence, names, index };
    if let Some((shape, noun)) = cues.before() {
        visit(shape, noun);
    }
    cues.after(&mut visit);
}

/// One name in its sentence.
struct Cues<'a> {
    sentence: &'a Sentence,
    names: &'a Names,
    index: usize,
}

impl Cues<'_> {
    /// Where the phrase of name `index` starts, with its article.
    fn start_of(&self, index: usize) -> usize {
        let start = self.names.heads()[index].phrase_start;
        let has_article = self.sentence.gap(start).is_about(Mark::Space)
            && self.sentence.role(start.wrapping_sub(1)) == Some(Role::Article);
        start - usize::from(has_article)
    }

    /// Irregular plurals cannot be told by their spelling, so only a word that is surely singular is not one.
    fn may_be_plural(&self, noun: usize) -> bool {
        self.sentence.words[noun].lexeme.is_plural
            || !(1..=2)
                .any(|back| self.sentence.is_any(noun.wrapping_sub(back), &["a", "an", "the", "this", "its"]))
    }

    /// The pattern whose noun stands before the name, or before the list that it is in.
    fn before(&self) -> Option<(Shape, usize)> {
        let (sentence, name) = (self.sentence, &self.names.heads()[self.index]);
        // Such a name only qualifies what follows: "films of Swedish directors".
        let is_qualifier = sentence.words.get(name.words.end).is_some_and(|next| {
            let is_noun = next.lexeme.role == Role::Content && next.gap.is(Mark::Space);
            next.gap.glues() || is_noun && name.words.len() == 1 && name.key.kind() != Kind::Common
        });
        let series = self.names.series(self.index);
        let first = if series.is_list { series.names.start } else { self.index };
        // The noun may be taken for the list's first item: "two metals, iron and tin".
        let starts = [Some(first), self.names.onwards(first).nth(1).filter(|&second| second <= self.index)];
        let (item, (shape, noun)) =
            starts.into_iter().flatten().find_map(|item| Some((item, self.opener(item, item != first)?)))?;
        let is_plural = sentence.words[noun].lexeme.is_plural;
        let holds = match shape {
            Shape::SuchAs | Shape::Including | Shape::Like | Shape::SuchAsLater | Shape::Colon => true,
            // "The cities of Lyon and Nice" names cities, and "the cities of France" does not.
            Shape::Of if is_plural => series.is_list,
            _ => is_plural || item == self.index,
        };
        (holds && !is_qualifier).then_some((shape, noun))
    }

    /// The pattern that ends just before name `item`.
    fn opener(&self, item: usize, is_second: bool) -> Option<(Shape, usize)> {
        let (sentence, start, name) = (self.sentence, self.start_of(item), &self.names.heads()[item]);
        let (gap, is_bare) = (sentence.gap(start), start == name.words.start);
        let back = |steps: usize, words: &[&str]| sentence.is_any(start.wrapping_sub(steps), words);
        let (shape, between) = match gap.mark {
            Mark::Comma if is_second => {
                return sentence.words[start - 1].lexeme.is_plural.then_some((Shape::Comma, start - 1));
            }
            _ if is_second => return None,
            _ if back(1, &["as"]) && back(2, &["such"]) || back(1, &["g"]) && back(2, &["e"]) => {
                (Shape::SuchAs, 2)
            }
            _ if back(1, &["as"]) && (back(3, &["such"]) || back(4, &["such"])) => (Shape::SuchAs, 1),
            _ if back(1, &["as"]) && back(2, &["known"]) => (Shape::Called, 2),
            _ if back(1, &["including", "include", "included", "especially", "particularly", "notably"]) => {
                (Shape::Including, 1)
            }
            _ if back(1, &["like"]) => (Shape::Like, 1),
            _ if back(1, &["called", "named", "titled", "entitled"]) => (Shape::Called, 1),
            _ if back(1, &["is", "was", "are", "were"]) => (Shape::Is, 1),
            _ if back(1, &["of"]) => (Shape::Of, 1),
            Mark::Colon | Mark::Dash => (Shape::Colon, 0),
            Mark::Space if gap.opens_bracket => (Shape::Colon, 0),
            // "The film the Academy chose" and "in the film, Rick says" name no film.
            Mark::Comma if is_bare && !sentence.gap(name.words.end).is(Mark::Space) => (Shape::Comma, 0),
            Mark::Space | Mark::Quote if is_bare && !gap.closes_bracket => (Shape::Before, 0),
            _ => return None,
        };
        let noun = start.checked_sub(between + 1)?;
        match shape {
            Shape::SuchAs | Shape::Including if !sentence.words[noun].lexeme.is_plural => {
                self.plural_before(noun).map(|plural| (Shape::SuchAsLater, plural)).or_else(|| {
                    (is_nominal(sentence, noun) && (shape == Shape::SuchAs || self.may_be_plural(noun)))
                        .then_some((shape, noun))
                })
            }
            _ if !is_nominal(sentence, noun) => None,
            Shape::Like if !sentence.words[noun].lexeme.is_plural => Some((Shape::Called, noun)),
            // "Bamako is the capital of Mali" speaks of Bamako.
            Shape::Of if self.is_predicate(noun) => None,
            _ => Some((shape, noun)),
        }
    }

    /// The plural that a phrase ending with word `last` hangs on: "cities" in "cities in the north".
    fn plural_before(&self, last: usize) -> Option<usize> {
        let sentence = self.sentence;
        (last.saturating_sub(LONGEST_DETOUR)..last).rfind(|&noun| {
            sentence.words[noun].lexeme.is_plural
                && is_nominal(sentence, noun)
                && matches!(sentence.role(noun + 1), Some(Role::Preposition | Role::Modifier))
        })
    }

    /// Whether the phrase of the singular at `noun` describes something that was named before it.
    fn is_predicate(&self, noun: usize) -> bool {
        let sentence = self.sentence;
        let article = (noun.saturating_sub(MOST_MODIFIERS)..noun).rfind(|&at| !self.is_modifier(at));
        !sentence.words[noun].lexeme.is_plural
            && article.is_some_and(|article| {
                sentence.gap(article).is(Mark::Comma) && self.names.ending_at(article).is_some()
                    || sentence.is_any(article.wrapping_sub(1), &["is", "was", "as"])
            })
    }

    /// Whether word `index` can stand between an article and its noun: "a 1975 American horror film".
    fn is_modifier(&self, index: usize) -> bool {
        let sentence = self.sentence;
        let role = sentence.role(index);
        matches!(
            role,
            Some(Role::Content | Role::Number | Role::Numbered | Role::Modifier | Role::Conjunction)
        ) || sentence.is_any(index, &["most", "very", "well"])
            || role.is_some() && (sentence.gap(index).glues() || sentence.gap(index + 1).is(Mark::Hyphen))
    }

    /// The patterns whose noun stands after the name, or after the list that it is in.
    fn after(&self, visit: &mut impl FnMut(Shape, usize)) {
        let (sentence, names, name) = (self.sentence, self.names, &self.names.heads()[self.index]);
        let last = names.series(self.index).names.end - 1;
        let past_series = past_aside(sentence, names.heads()[last].words.end);
        let other =
            past_series + 1 + usize::from(sentence.is_any(past_series + 1, &["many", "several", "some"]));
        if sentence.role(past_series) == Some(Role::Conjunction) && sentence.is_any(other, &["other"]) {
            self.nouns_from(other + 1).take(1).for_each(|noun| visit(Shape::AndOther, noun));
        }
        let (end, gap) = (name.words.end, sentence.gap(name.words.end));
        if gap.opens_bracket && !gap.closes_bracket {
            let noun = past_aside(sentence, end) - 1;
            if (end..end + 3).contains(&noun) && is_nominal(sentence, noun) {
                visit(Shape::InBrackets, noun);
            }
        } else if gap.is_about(Mark::Space) && name.key.kind() != Kind::Common {
            self.nouns_from(end)
                .take(1)
                .filter(|&noun| noun < end + 3)
                .for_each(|noun| visit(Shape::After, noun));
        }
        if let Some((shape, start)) = self.predicate() {
            let mut last = None;
            self.nouns_from(start).for_each(|noun| visit(shape, *last.insert(noun)));
            if let Some(noun) = last.filter(|noun| shape == Shape::IsA && sentence.is_any(noun + 1, &["of"]))
            {
                self.nouns_from(noun + 2).take(1).for_each(|noun| visit(Shape::IsAKindOf, noun));
            }
        }
    }

    /// If the sentence goes on to say what the name is: how, and where the words after the article start.
    fn predicate(&self) -> Option<(Shape, usize)> {
        let (sentence, name) = (self.sentence, &self.names.heads()[self.index]);
        let (start, mut end) = (self.start_of(self.index), past_aside(sentence, name.words.end));
        let is_subject = start == 0 && !sentence.is_continued;
        // "Dayton, Ohio is a city" speaks of Dayton, and "Lyon, or Lyons, is a city" of Lyon.
        if is_subject && (!sentence.gap(end).is(Mark::Space) || sentence.is_any(end, &["or"])) {
            let is_verb =
                |&at: &usize| sentence.is_any(at, &["is", "was", "are", "were", "has", "had", "it", "there"]);
            end =
                (end..end + LONGEST_ASIDE).find(is_verb).filter(|_| !self.is_apposition(end)).unwrap_or(end);
        }
        let is_governed = sentence.gap(start).is_about(Mark::Space)
            && sentence.role(start.wrapping_sub(1)) == Some(Role::Preposition);
        let is_particular = name.key.kind() == Kind::Common && start < name.words.start && !is_subject;
        if is_particular || name.key.kind() != Kind::Common && self.names.before(self.index).is_some() {
            None
        } else if self.is_apposition(end) {
            // "In Ohio, a city must" is none.
            (!is_governed || start > 1).then_some((Shape::Apposition, end + 1))
        } else if is_governed || !sentence.is_any(end, &["is", "was"]) {
            None
        } else if sentence.is_any(end + 1, &["one"]) && sentence.is_any(end + 2, &["of"]) {
            Some((Shape::IsOneOf, end + 4))
        } else {
            (sentence.role(end + 1) == Some(Role::Article)).then_some((Shape::IsA, end + 2))
        }
    }

    fn is_apposition(&self, end: usize) -> bool {
        self.sentence.gap(end).mark == Mark::Comma && self.sentence.is_any(end, &["a", "an"])
    }

    /// The nouns that head the phrase at `start`: both of "a Dutch painter and poet", and only the last of "a film and
    /// television actor".
    fn nouns_from(&self, start: usize) -> impl Iterator<Item = usize> {
        let sentence = self.sentence;
        let is_joined = move |&at: &usize| {
            let gap = sentence.gap(at);
            self.is_modifier(at)
                && (at == start || !gap.opens_bracket && !matches!(gap.mark, Mark::Colon | Mark::Semicolon))
        };
        let mut has_head = false;
        let phrase = (start..start + MOST_MODIFIERS).take_while(is_joined).map_while(move |at| {
            let is_item = sentence.gap(at).is(Mark::Comma) || sentence.role(at) == Some(Role::Conjunction);
            // Past a head, only a list goes on.
            if std::mem::take(&mut has_head) && !is_item {
                return None;
            }
            has_head = is_nominal(sentence, at) && is_head(sentence, at + 1);
            Some(has_head.then_some(at))
        });
        phrase.flatten()
    }
}

/// Whether the noun that ends before word `end` heads its phrase. In "a film director" and in "a film and
/// television actor", "film" does not.
pub(crate) fn is_head(sentence: &Sentence, end: usize) -> bool {
    let continues = |index: usize| {
        sentence.words.get(index).is_some_and(|word| {
            let is_noun = word.lexeme.role == Role::Content && !word.lexeme.ending.ends_with(b"ing");
            is_noun && word.gap.is(Mark::Space) || word.gap.glues()
        })
    };
    let has_conjunction = sentence.role(end) == Some(Role::Conjunction);
    let is_small_noun = |index: usize| is_nominal(sentence, index) && !sentence.words[index].has_capital();
    !(continues(end) || has_conjunction && is_small_noun(end + 1) && continues(end + 2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names::{Lexicon, Reader};
    use crate::query::testing::corpus_of;

    /// The strong patterns of `text`, with their names filled in.
    fn cues(text: &str) -> Vec<String> {
        let corpus = corpus_of(&[text], 1000);
        let (shard, mut names, mut found) =
            (&corpus.index().tables()[0].member(0), Names::default(), Vec::new());
        Reader::of_all(shard).for_each_sentence(
            shard.documents.at(1),
            &mut Sentence::default(),
            |sentence| {
                names.read(&Lexicon::default(), sentence);
                let text = |words| shard.stream.text(sentence.positions(&words));
                for (index, name) in names.heads().iter().enumerate() {
                    for_each_cue(sentence, &names, index, |shape, noun| {
                        let said =
                            shape.with(&text(noun..noun + 1)).replace("<X>", &text(name.words.clone()));
                        found.extend(shape.is_strong().then_some(said));
                    });
                }
            },
        );
        found
    }

    #[test]
    fn a_pattern_holds_for_whole_lists_and_for_heads_only() {
        let cases: [(&str, &[&str]); 7] = [
            ("We ate fruits such as figs and fresh pears.", &["fruits such as figs", "fruits such as pears"]),
            (
                "We saw Oslo, the Hague and other old cities.",
                &["Oslo and other cities", "Hague and other cities"],
            ),
            (
                "Ann Lee (born 1950) is a city planner and poet.",
                &["Ann Lee is a … planner", "Ann Lee is a … poet"],
            ),
            ("Bo Ek was a film and television actor.", &["Bo Ek is a … actor"]),
            ("Dayton, Ohio is a city on a river.", &["Dayton is a … city"]),
            ("The capital of Chile is a city.", &[]),
            ("They cite cities such as Oslo's rivals.", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(cues(text), expected, "{text}");
        }
    }
}
