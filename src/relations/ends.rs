//! Which names can stand at each end of a relation, and how well each fits there.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::numerals;
use super::relation::{End, Relation};
use crate::Result;
use crate::classes::{BELIEVED, Class, Entity};
use crate::names::{Key, Kind, typed_words};
use crate::survey::Survey;
use crate::text;

/// The indices of the two ends, in every array that has an item for each.
pub(super) const SUBJECT: usize = 0;
pub(super) const OBJECT: usize = 1;

/// The fit of a name that the user gave. It is below one, since a mention may have another sense.
const GIVEN: f32 = 0.95;
/// With a lower fit than this, a name is mostly something else.
pub(super) const LIKELY: f32 = 0.1;
/// The common nouns of a class are looked for if they have this share of it.
const COMMON_SHARE: f32 = 0.1;

/// Gives the likely members of a class, for one end.
pub(super) type Classify<'a> = &'a (dyn Fn(usize, &Class) -> Result<Vec<Entity>> + Sync);

/// Which names an end takes beside its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Admits {
    /// None.
    Nothing,
    /// Those that a sentence plainly puts there.
    Stated,
    /// Every proper name.
    Names,
    Years,
    Numbers,
}

/// One end of a relation, in terms that hold in every shard.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Domain {
    pub admits: Admits,
    /// For each name of each member: the key that the member goes by, and the probability that it is one.
    members: FxHashMap<Key, (Key, f32)>,
    /// Whether common nouns are among them.
    pub has_common: bool,
    /// The stems of the nouns by which a page refers to a member, as in "the film".
    pub nouns: Vec<u64>,
}

impl Domain {
    /// Those of the subjects and the objects.
    pub fn both(relation: &Relation, survey: &Survey, classify: Classify) -> Result<[Self; 2]> {
        let (subjects, objects) = rayon::join(
            || Self::of(&relation.of, Admits::Stated, survey, &|class| classify(SUBJECT, class)),
            || match &relation.value {
                End::Any => Self::of_label(relation, survey, &|class| classify(OBJECT, class)),
                value => Self::of(value, Admits::Stated, survey, &|class| classify(OBJECT, class)),
            },
        );
        let mut both = [subjects?, objects?];
        for (end, domain) in both.iter_mut().enumerate().filter(|(_, domain)| !domain.takes_numerals()) {
            relation.seeds.iter().for_each(|pair| domain.add_given(std::slice::from_ref(&pair[end])));
        }
        Ok(both)
    }

    /// The objects of a relation that does not say what they are. They are numerals if its seeds or its label say so.
    /// Otherwise any name will do, and a name fits better if the label is also a class that has it.
    fn of_label(
        relation: &Relation,
        survey: &Survey,
        classify: &dyn Fn(&Class) -> Result<Vec<Entity>>,
    ) -> Result<Self> {
        let years: Option<Vec<bool>> =
            relation.seeds.iter().map(|pair| numerals::typed_is_year(&pair[OBJECT])).collect();
        let head = text::key(relation.name().rsplit(' ').next().unwrap_or_default());
        let end = match years.filter(|years| !years.is_empty()) {
            Some(years) if years.contains(&false) => End::Number,
            Some(_) => End::Year,
            None if head == "year" => End::Year,
            None => End::Class(relation.label.clone()),
        };
        Self::of(&end, Admits::Names, survey, classify)
    }

    /// `others` is what a class admits beside its members.
    fn of(
        end: &End,
        others: Admits,
        survey: &Survey,
        classify: &dyn Fn(&Class) -> Result<Vec<Entity>>,
    ) -> Result<Self> {
        let admits = match end {
            End::Any => Admits::Names,
            End::Class(_) => others,
            End::Names(_) => Admits::Nothing,
            End::Year => Admits::Years,
            End::Number => Admits::Numbers,
        };
        let mut domain = Self { admits, members: FxHashMap::default(), has_common: false, nouns: Vec::new() };
        match end {
            End::Class(class) => domain.add_class(class, &classify(class)?, survey),
            End::Names(entities) => entities.iter().for_each(|names| domain.add_given(names)),
            _ => {}
        }
        Ok(domain)
    }

    fn add_class(&mut self, class: &Class, entities: &[Entity], survey: &Survey) {
        let key = |name: u32| survey.profiles[name as usize].key;
        let (mut common, mut all) = (0.0, 0.0);
        for Entity { names, probability } in entities {
            self.members.extend(names.iter().map(|&name| (key(name), (key(names[0]), *probability))));
            all += probability.powi(2);
            common += probability.powi(2) * f32::from(key(names[0]).kind() == Kind::Common);
        }
        self.has_common = common > COMMON_SHARE * all;
        let heads = class.labels.iter().filter_map(|label| typed_words(&label.singular).pop());
        self.nouns = heads.map(|head| head.lexeme.stem_key()).collect();
    }

    /// Adds one entity with these `names`. It keeps the key that it already goes by.
    fn add_given(&mut self, names: &[String]) {
        let Some(main) = names.first().map(|name| self.typed(name)) else { return };
        for name in names {
            let is_common = !name.contains(char::is_uppercase);
            self.has_common |= is_common && self.admits != Admits::Stated;
            for key in Key::senses(name).into_iter().filter(|key| is_common || key.kind() != Kind::Common) {
                self.members.entry(key).or_insert((main, GIVEN));
            }
        }
        self.members.insert(main, (main, GIVEN));
    }

    pub fn has_likely_members(&self) -> bool {
        self.members.values().any(|member| (BELIEVED..GIVEN).contains(&member.1) || member.1 > GIVEN)
    }

    /// Whether the member that goes by `key` is likely enough to compete with others in a sentence. Where any name will
    /// do, none does.
    #[inline]
    pub fn is_rival(&self, key: Key) -> bool {
        self.admits != Admits::Names && self.fit(key) >= LIKELY
    }

    pub fn takes_numerals(&self) -> bool {
        matches!(self.admits, Admits::Years | Admits::Numbers)
    }

    /// The key that the member with the name `key` goes by.
    #[inline]
    pub fn member(&self, key: Key) -> Option<Key> {
        self.members.get(&key).map(|member| member.0)
    }

    /// The key that a name or numeral that is given as text goes by.
    pub fn typed(&self, name: &str) -> Key {
        if self.takes_numerals() {
            return numerals::typed_key(name);
        }
        let senses = Key::senses(name);
        let members = senses.iter().filter_map(|key| self.members.get(key));
        members.max_by(|one, other| one.1.total_cmp(&other.1)).map_or(senses[0], |member| member.0)
    }

    /// The probability that what goes by `key` belongs here; zero if nothing says so.
    pub fn fit(&self, key: Key) -> f32 {
        if self.takes_numerals() { GIVEN } else { self.members.get(&key).map_or(0.0, |member| member.1) }
    }
}
