//! Joins the names of one entity: acronyms, short forms, "also known as" and misspellings.
//!
//! A wrong merge is worse than none, so each rule asks for evidence from the corpus beside the spelling.

use rustc_hash::{FxHashMap, FxHashSet};

use super::inquiry::Inquiry;
use super::round::Belief;
use crate::names::{Key, Kind};
use crate::survey::{Link, Relation, Survey};
use crate::text::{self, Case};

/// A short form follows its long form on the page in so many of its sampled mentions, and in this share of them.
const LEAST_SHORTENED: (u16, f32) = (3, 0.3);
/// With so many mentions, it is no chance if all of them follow the long form.
const LEAST_BOUND: u16 = 5;
/// Of a name's links of one kind to names of the list, this share must be to one of them.
const MAJORITY: f32 = 0.7;
/// A name that is less probable than this is something else than a member that is spelt like it.
const PLAUSIBLE: f32 = 0.15;
/// Names that are joined by their spelling are used at least so alike.
const LEAST_COSINE: f32 = 0.45;
const CLOSE_COSINE: f32 = 0.6;
/// A name without its label must be so probable by itself. Otherwise it is as likely the town of an airport.
const LIKELY: f32 = 0.35;
/// Initials are padding if so many names of the list have them, as "FC" among clubs.
const USUAL_INITIALS: usize = 5;
/// A word is padding too if so many names of the list start or end with it, as "Inc" among companies.
const USUAL_WORD: usize = 3;
/// A short form is on no more than so many times as many pages as its long form.
const MOST_PAGES: u16 = 3;
/// On so many pages, a name has had the chance to show that it is a member.
const WELL_KNOWN: u16 = 10;
/// Shorter words differ by one letter too often by right: "River Dee" and "River Deel".
const SHORTEST_SLIP: usize = 4;
/// A misspelling has no more than this share of the right spelling's mentions.
const MOST_SLIPS: f32 = 0.2;

/// The names of one thing.
#[derive(Clone)]
pub(crate) struct Entity {
    /// The one that it is listed by comes first.
    pub names: Vec<u32>,
    pub probability: f32,
}

/// The entities among `beliefs`, in their order. Those that are rejected are left out, under all their names.
pub(super) fn entities(inquiry: &Inquiry, beliefs: &[Belief]) -> Vec<Entity> {
    let rejected = inquiry.rejects.iter().map(|&name| (name, 1.0));
    let list = List::new(
        inquiry,
        rejected.chain(beliefs.iter().map(|belief| (belief.name, belief.probability))).collect(),
    );
    let mut mains: FxHashMap<u32, u32> = FxHashMap::default();
    let root = |mains: &FxHashMap<u32, u32>, name: u32| {
        std::iter::successors(Some(name), |name| mains.get(name).copied()).last().unwrap_or(name)
    };
    let padded = list.padded_forms();
    let mut seeded: FxHashSet<u32> = inquiry.seeds.iter().flatten().copied().collect();
    for &(name, _) in &list.rows {
        // To reject a fragment is not to reject the whole.
        let long_form = || list.long_form(name).filter(|_| !list.is_rejected(name));
        let main = (list.same_letters(name).or_else(|| list.stated(name)).or_else(long_form))
            .or_else(|| padded.get(&name).copied())
            .or_else(|| list.right_spelling(name));
        let Some(main) = main.map(|main| root(&mains, main)).filter(|&main| main != name) else { continue };
        // Each seed keeps a row of its own.
        if !seeded.contains(&name) || seeded.insert(main) {
            mains.insert(name, main);
        }
    }
    let (mut entities, mut places) = (Vec::<Entity>::new(), FxHashMap::default());
    for &(name, probability) in list.rows.iter().filter(|row| !list.is_rejected(row.0)) {
        let place = *places.entry(root(&mains, name)).or_insert(entities.len());
        if place == entities.len() {
            entities.push(Entity { names: Vec::new(), probability });
        }
        entities[place].names.push(name);
    }
    let rejected: FxHashSet<u32> = inquiry.rejects.iter().map(|&name| root(&mains, name)).collect();
    entities.retain(|entity| {
        inquiry.is_given(entity.names[0]) || !rejected.contains(&root(&mains, entity.names[0]))
    });
    entities.iter_mut().for_each(|entity| list.put_usual_name_first(&mut entity.names));
    entities
}

/// Names with their probabilities, the likeliest first.
struct List<'a> {
    inquiry: &'a Inquiry<'a>,
    survey: &'a Survey,
    rows: Vec<(u32, f32)>,
    probabilities: FxHashMap<u32, f32>,
    /// The likeliest name with each identity.
    by_letters: FxHashMap<Key, u32>,
    /// The names of several words, by what they become without one of their letters.
    by_shortening: FxHashMap<String, u32>,
    /// How many plausible names of several words start or end with each word.
    at_ends: FxHashMap<Key, usize>,
}

impl<'a> List<'a> {
    fn new(inquiry: &'a Inquiry<'a>, rows: Vec<(u32, f32)>) -> Self {
        let (survey, backwards) = (inquiry.survey, || rows.iter().rev().copied());
        let plausible = backwards().filter(|row| row.1 >= PLAUSIBLE);
        let mut at_ends = FxHashMap::default();
        for (end, _) in plausible.clone().flat_map(|(name, _)| ends(survey.spelling(name))) {
            *at_ends.entry(Key::of(end)).or_default() += 1;
        }
        Self {
            at_ends,
            inquiry,
            survey,
            probabilities: backwards().collect(),
            by_letters: backwards()
                .flat_map(|(name, _)| identities(survey, name).map(|key| (key, name)))
                .collect(),
            by_shortening: plausible
                .flat_map(|(name, _)| shortenings(survey.spelling(name)).map(move |short| (short, name)))
                .collect(),
            rows,
        }
    }

    fn probability(&self, name: u32) -> f32 {
        self.probabilities.get(&name).copied().unwrap_or(0.0)
    }

    fn is_rejected(&self, name: u32) -> bool {
        self.inquiry.given.get(&name) == Some(&false)
    }

    fn uses_at_ends(&self, word: &str) -> usize {
        self.at_ends.get(&Key::of(word)).copied().unwrap_or(0)
    }

    fn wordings(&self, name: u32) -> f32 {
        self.survey.profiles[name as usize].wordings
    }

    fn links(&self, name: u32, relation: Relation) -> impl Iterator<Item = &Link> {
        self.survey.links(name).iter().filter(move |link| link.relation() == relation)
    }

    /// Whether they are used alike, and never listed side by side as two things. An alias that is far commoner than
    /// its `main` name must be closer, since it often means something else: "Chad" beside "Lake Chad".
    fn may_be_one(&self, alias: u32, main: u32) -> bool {
        let least =
            if self.wordings(alias) > 2.0 * self.wordings(main) { CLOSE_COSINE } else { LEAST_COSINE };
        self.survey.cosine(alias, main) >= least && !self.are_listed_together(alias, main)
    }

    fn are_listed_together(&self, one: u32, other: u32) -> bool {
        let is_beside = |one, other| self.links(one, Relation::List).any(|link| link.other == other);
        is_beside(one, other) || is_beside(other, one)
    }

    /// Whether `short` is mostly neither a name nor a part of `long`: "Films" is no form of "HBO Films".
    fn is_ordinary(&self, short: u32, long: u32) -> bool {
        let [short, long] = [short, long].map(|name| &self.survey.profiles[name as usize]);
        2 * (u64::from(short.readings) + long.occurrences) < short.occurrences
    }

    /// The likeliest other sense of the same letters: "poodles" for "Poodle".
    fn same_letters(&self, name: u32) -> Option<u32> {
        identities(self.survey, name)
            .iter()
            .filter_map(|key| self.by_letters.get(key).copied())
            .find(|&other| other != name)
    }

    /// The name that most of its links of one kind go to, among those that are about as probable as it is.
    fn dominant(&self, name: u32, relation: Relation) -> Option<Link> {
        let rivals = || {
            self.links(name, relation)
                .filter(|link| self.probability(link.other) >= 0.3 * self.probability(name))
        };
        let total: f32 = rivals().map(|link| f32::from(link.count)).sum();
        rivals().find(|link| f32::from(link.count) >= MAJORITY * total).copied()
    }

    /// The name that sentences give it as another name for: "National Football League (NFL)".
    fn stated(&self, name: u32) -> Option<u32> {
        let other = self.dominant(name, Relation::Alias)?.other;
        let (spelling, long) = (self.survey.spelling(name), self.survey.spelling(other));
        let is_acronym = !spelling.contains(char::is_lowercase);
        let holds = match is_acronym {
            true => abbreviates(spelling, long),
            false => self.probability(name) >= PLAUSIBLE && self.may_be_one(name, other),
        };
        holds.then_some(other)
    }

    /// The longer name that it mostly follows on a page: "Barack Obama" for "Obama".
    fn long_form(&self, name: u32) -> Option<u32> {
        let Link { other, count, .. } = self.dominant(name, Relation::LongForm)?;
        let (short, long) = (self.survey.spelling(name), self.survey.spelling(other));
        let sampled = f32::from(self.survey.profiles[name as usize].sampled);
        let is_usual = count >= LEAST_SHORTENED.0 && f32::from(count) >= LEAST_SHORTENED.1 * sampled;
        let is_name = !self.is_ordinary(name, other);
        // What is added after a well-known name is more often a part of the thing, or a sequel.
        let is_part = long.starts_with(short) && self.wordings(name) > 2.0 * self.wordings(other);
        let is_number =
            |word: &text::Word| word.text.chars().all(|c| c.is_ascii_digit() || "IVX".contains(c));
        let [numbers, more] = [short, long].map(|name| text::words(name).filter(is_number).count());
        let is_numbered = numbers != more
            || text::words(long).last().is_some_and(|last| last.gap == " " && last.text.len() == 1);
        // Barbuda is only half of Antigua and Barbuda.
        let mut halves = [" and ", " & "].into_iter().filter_map(|and| long.split_once(and));
        let is_half = halves.any(|(first, last)| first == short || last == short);
        // The vectors of rare names say little. It says more that a likely member is never seen on its own.
        let is_likely =
            self.probability(name) >= PLAUSIBLE * self.probability(other) || self.is_rejected(other);
        let is_bound = count >= LEAST_BOUND && f32::from(count) == sampled && is_likely;
        let is_same = self.may_be_one(name, other) || is_bound && !self.are_listed_together(name, other);
        (is_usual
            && is_name
            && is_same
            && !is_part
            && !is_numbered
            && !is_half
            && !self.stands_alone(name, other))
        .then_some(other)
    }

    /// Whether `short` is a thing of its own, of which `long` is a part or a product: "Neretva" beside "Upper Neretva".
    /// It is if most of its pages lack `long`, or if it is the likelier member and `long` adds more than padding. So is
    /// a well-known name that is no member and is used otherwise: "Timor" beside "East Timor".
    fn stands_alone(&self, short: u32, long: u32) -> bool {
        let [pages, fewer] = [short, long].map(|name| self.survey.profiles[name as usize].pages);
        let own = self.survey.spelling(short);
        let is_padded = ends(self.survey.spelling(long))
            .any(|(end, _)| !own.split(' ').any(|word| word == end) && self.uses_at_ends(end) >= USUAL_WORD);
        let is_something_else = pages >= WELL_KNOWN
            && !self.is_rejected(long)
            && self.probability(short) < PLAUSIBLE
            && self.survey.cosine(short, long) < CLOSE_COSINE;
        pages > MOST_PAGES * fewer
            || !is_padded && self.probability(short) > self.probability(long)
            || is_something_else
    }

    /// For some names, the one that adds only a label's head or initials: "River Thames", "Arsenal F.C.".
    fn padded_forms(&self) -> FxHashMap<u32, u32> {
        let heads = self.inquiry.labels.terms.iter().filter(|term| term.is_head).flat_map(|term| &term.forms);
        let heads: Vec<&String> = heads.collect();
        let plausible = || self.rows.iter().filter(|row| row.1 >= PLAUSIBLE).map(|row| row.0);
        let is_padding = |word: &str| {
            heads.contains(&&text::fold(word))
                || is_initials(word) && self.uses_at_ends(word) >= USUAL_INITIALS
        };
        let has_capital = |name: u32| self.survey.spelling(name).starts_with(char::is_uppercase);
        let mut forms: FxHashMap<u32, u32> = FxHashMap::default();
        for long in plausible() {
            let rests = ends(self.survey.spelling(long)).filter(|(end, _)| is_padding(end));
            for &short in rests.filter_map(|(_, rest)| self.by_letters.get(&Key::of(rest))) {
                let cosine = self.survey.cosine(short, long);
                let is_better =
                    forms.get(&short).is_none_or(|&other| cosine > self.survey.cosine(short, other));
                // Nothing tells how likely a reject was, and "Kansas" must not take "Kansas City" with it.
                let is_member = if self.is_rejected(short) {
                    cosine >= CLOSE_COSINE
                } else {
                    self.probability(short) >= LIKELY
                };
                if is_better
                    && is_member
                    && !self.is_ordinary(short, long)
                    && (has_capital(short) || !has_capital(long))
                    && self.may_be_one(short, long)
                {
                    forms.insert(short, long);
                }
            }
        }
        forms
    }

    /// A far commoner name that has one letter more or less: "Sam Neill" for "Sam Neil".
    fn right_spelling(&self, name: u32) -> Option<u32> {
        let spelling = self.survey.spelling(name);
        let shorter = shortenings(spelling).filter_map(|short| self.by_letters.get(&Key::of(&short)));
        let mut others = self.by_shortening.get(spelling).into_iter().chain(shorter).copied();
        let is_right = |&other: &u32| {
            self.wordings(name) <= MOST_SLIPS * self.wordings(other) && self.probability(other) >= PLAUSIBLE
        };
        others
            .find(|other| is_right(other) && self.may_be_one(name, *other))
            .filter(|_| self.probability(name) >= PLAUSIBLE)
    }

    /// An entity is listed by its seed, or else by its likeliest name that is not just short for another.
    fn put_usual_name_first(&self, names: &mut [u32]) {
        if !self.inquiry.is_given(names[0]) {
            let all = names.to_vec();
            let is_short = |name: u32| self.long_form(name).is_some_and(|long| all.contains(&long));
            names.sort_by(|&one, &other| {
                is_short(one)
                    .cmp(&is_short(other))
                    .then(self.probability(other).total_cmp(&self.probability(one)))
            });
        }
    }
}

/// The first word of `spelling` and its last, each with the rest.
fn ends(spelling: &str) -> impl Iterator<Item = (&str, &str)> {
    spelling.split_once(' ').into_iter().chain(spelling.rsplit_once(' ').map(|(rest, last)| (last, rest)))
}

/// The identity of a name as it is usually written, and that of its singular.
fn identities(survey: &Survey, name: u32) -> [Key; 2] {
    [Key::of(survey.spelling(name)), survey.profiles[name as usize].key.with(Kind::Proper)]
}

/// "F.C." or "FC", but not the "II" of a sequel or the "USA" of a subsidiary.
fn is_initials(word: &str) -> bool {
    let letters = word.replace('.', "");
    (letters.len() == 2 || letters.len() == 3 && word.contains('.'))
        && Case::of(&letters) == Case::Upper
        && !letters.chars().all(|c| "IVX".contains(c))
}

/// Whether `acronym` starts as `name` does, and has only letters of it, in their order.
fn abbreviates(acronym: &str, name: &str) -> bool {
    let letters = |text: &str| text::fold(text).chars().filter(|c| c.is_alphanumeric()).collect::<Vec<_>>();
    let (short, long) = (letters(acronym), letters(name.strip_prefix("The ").unwrap_or(name)));
    let mut rest = long.iter();
    short.len() > 1
        && short.first() == long.first()
        && short.iter().all(|letter| rest.any(|other| other == letter))
}

/// A name of several words, with one small letter left out. Single words and plurals differ so by right too often.
fn shortenings(name: &str) -> impl Iterator<Item = String> {
    let has_several = name.trim_start_matches("The ").contains(' ') && name.starts_with(char::is_uppercase);
    name.match_indices(move |letter: char| has_several && letter.is_lowercase()).filter_map(|(at, letter)| {
        let (before, after) = (&name[..at], &name[at + letter.len()..]);
        let is_inside = before.ends_with(char::is_alphabetic)
            && (letter != "s" || after.starts_with(char::is_alphabetic));
        let others = before.chars().rev().take_while(|c| c.is_alphabetic()).count()
            + after.chars().take_while(|c| c.is_alphabetic()).count();
        (is_inside && others >= SHORTEST_SLIP).then(|| [before, after].concat())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Silent;
    use crate::query::testing::corpus_of;

    #[test]
    fn a_short_form_stands_alone_if_it_is_likelier_or_on_far_more_pages() {
        let stands_alone = |other_pages: usize, [of_short, of_long]: [f32; 2]| {
            let first = "We swam in Upper Zorvan today. They left Upper Zorvan early. It was Zorvan then. She saw Zorvan too.";
            let others = ["Boats go down Zorvan daily.", "He drew Zorvan well.", "Fish fill Zorvan now."];
            let corpus = corpus_of(&[&[first], &others[..other_pages]].concat(), 1000);
            let (survey, class) = (Survey::of(&corpus, 0, &Silent).unwrap(), "river".parse().unwrap());
            let inquiry = Inquiry::new(&corpus, &survey, &class, 0).unwrap();
            let [short, long] = ["Zorvan", "Upper Zorvan"].map(|name| survey.find(Key::of(name)).unwrap());
            List::new(&inquiry, vec![(short, of_short), (long, of_long)]).stands_alone(short, long)
        };
        assert!(!stands_alone(0, [0.4, 0.8]));
        assert!(stands_alone(0, [0.8, 0.4]) && stands_alone(3, [0.4, 0.8]));
    }

    #[test]
    fn only_a_small_letter_inside_a_longer_name_can_be_a_slip() {
        let can_become = |long, short| shortenings(long).any(|name| name == short);
        assert!(can_become("Sam Neill", "Sam Neil") && can_become("Nicholas Cage", "Nicolas Cage"));
        assert!(!can_become("Rocky III", "Rocky II") && !can_become("Bad Boys", "Bad Boy"));
        assert!(!can_become("Newtown", "Newton"));
    }

    #[test]
    fn an_acronym_has_the_letters_of_its_name() {
        assert!(abbreviates("U.A.E.", "United Arab Emirates") && abbreviates("NYT", "The New York Times"));
        assert!(!abbreviates("UK", "London") && !abbreviates("USA", "Utah"));
    }
}
