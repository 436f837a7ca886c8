//! What does the corpus say of each name, whatever is asked about it?
//!
//! A [`Survey`] holds that for every proper name and common noun. It takes a few readings of the whole corpus, and is
//! then cached.

mod embedding;
mod features;
mod gather;
mod mentions;
mod numbering;
mod profile;
mod quotes;
mod ragged;
pub(crate) mod sample;
pub(crate) mod symbols;
mod topic;

use rayon::prelude::*;

pub(crate) use embedding::{TOPIC, USE, Vector, likeness};
pub(crate) use features::{Family, Features};
pub(crate) use gather::is_whole_line;
pub(crate) use mentions::Flag;
pub(crate) use profile::{Citation, Link, Profile, Relation};
pub(crate) use quotes::{Place, Quote, quote};

use crate::Result;
use crate::index::cache::{Cache, Cached, Stored, Transfer};
use crate::model::dense::{UNIT, dot};
use crate::names::{Key, Kind, Lexicon, Spell, Usage};
use crate::progress::{Amount, Progress};
use crate::query::{Corpus, Engine, Handler};
use features::{Dictionary, Source};
use gather::{GatherMentions, Quotas};
use mentions::{Mention, NOBODY};
use ragged::Ragged;

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] = &[Handler::of::<GatherMentions>(), Handler::of::<quotes::FetchQuotes>()];

/// The samples of all names together are held to this, whatever the size of the corpus: first by making them smaller,
/// and then by leaving out the rarest names.
const MOST_MENTIONS: usize = 18_000_000;
const SCALES: [f32; 7] = [16.0, 12.0, 9.0, 7.0, 5.0, 4.0, 3.0];
/// So many mentions of a name can be quoted.
const CITATIONS: usize = 10;
/// So many spellings are fetched and counted at a time.
const SPELLINGS_AT_A_TIME: usize = 1 << 19;

/// The names of a corpus. They are numbered in the order of their keys, which is as good as random.
#[derive(Default)]
pub(crate) struct Survey {
    pub lexicon: Lexicon,
    /// By slot of the lexicon.
    numbers: Stored<u32>,
    pub profiles: Stored<Profile>,
    /// The usual one, and after a tab the next.
    spellings: Ragged<u8>,
    pub features: Features,
    pub vectors: Stored<Vector>,
    links: Ragged<Link>,
    citations: Ragged<Citation>,
    /// Those that have a symbol, by rank.
    words: Ragged<u8>,
    /// Its one item is how often a name must occur to be sure of a place.
    least: Stored<u32>,
}

impl Cached for Survey {
    const KIND: &'static str = "survey";

    fn arrays(&mut self, transfer: &mut impl Transfer) -> Result<()> {
        transfer.array("lexicon", &mut self.lexicon.slots)?;
        transfer.array("numbers", &mut self.numbers)?;
        transfer.array("profiles", &mut self.profiles)?;
        transfer.array("vectors", &mut self.vectors)?;
        transfer.array("least", &mut self.least)?;
        self.spellings.transfer("spellings", transfer)?;
        self.links.transfer("links", transfer)?;
        self.citations.transfer("citations", transfer)?;
        self.words.transfer("words", transfer)?;
        self.features.transfer(transfer)
    }
}

impl Survey {
    /// The survey of `corpus` whose samples `seed` settles, from the cache if it is there.
    pub fn of(corpus: &Corpus, seed: u64, progress: &dyn Progress) -> Result<Self> {
        let cache = Cache::new(corpus.index(), &seed);
        if let Some(survey) = cache.load() {
            return Ok(survey);
        }
        let mut survey = Self::read(&corpus.clone().with_engine(Engine::Table), seed, progress)?;
        if let Err(error) = cache.save(&mut survey) {
            progress.note(&format!(
                "the next run will read the whole corpus again, since no cache could be kept: {error}"
            ));
        }
        Ok(survey)
    }

    fn read(corpus: &Corpus, seed: u64, progress: &dyn Progress) -> Result<Self> {
        progress.stage("Reading names", Amount::Steps(5));
        let step = || {
            progress.advance(1);
            progress.checkpoint()
        };
        let (lexicon, least) = Lexicon::of(corpus)?;
        step()?;
        let (words, quotas) = (lexicon.commonest_words(symbols::WORDS), within_budget(&lexicon));
        let request = GatherMentions { lexicon: lexicon.clone(), words, quotas, seed };
        let samples = corpus.ask(&request)?.by_name(lexicon.slots.len());
        step()?;

        let slots: Vec<usize> =
            (0..lexicon.slots.len()).filter(|&slot| !samples.get(slot).is_empty()).collect();
        let sample = |name: usize| samples.get(slots[name]);
        let mut numbers = vec![NOBODY; lexicon.slots.len()];
        slots.iter().zip(0..).for_each(|(&slot, number)| numbers[slot] = number);
        let profile = |&slot: &usize| {
            let Usage { key, all, .. } = lexicon.slots[slot];
            Profile::new(key, all, samples.get(slot), quotas.of(all))
        };
        let mut profiles: Vec<Profile> = slots.par_iter().map(profile).collect();
        let spellings = spell_and_count(corpus, &mut profiles, sample)?;
        step()?;

        let source = |name: usize| Source {
            kind: profiles[name].key.kind(),
            spelling: first_spelling(spellings.text(name)),
            mentions: sample(name),
        };
        let sources: Vec<Source> = (0..slots.len()).map(source).collect();
        let dictionary = Dictionary::of(&sources);
        let features = Features::of(&dictionary, &sources);
        let number = |slot: u32| numbers.get(slot as usize).copied().filter(|&number| number != NOBODY);
        let links = Ragged::new(slots.len(), |name, row| *row = profile::links(sample(name), number));
        let citations = Ragged::new(slots.len(), |name, row| {
            let spread = sample(name).iter().step_by(sample(name).len().div_ceil(CITATIONS));
            row.extend(
                spread
                    .map(|mention| Citation { place: mention.place, features: dictionary.telling(mention) }),
            );
        });
        drop((sources, dictionary));
        drop(samples);
        step()?;

        let sizes: Vec<usize> = profiles.iter().map(|profile| profile.sampled.into()).collect();
        let vectors = embedding::embed(&features, &sizes).into();
        let spelt = corpus.ask(&Spell(request.words.iter().copied().collect()))?;
        let words: Vec<String> =
            request.words.iter().map(|key| spelt.get(key).cloned().unwrap_or_default()).collect();
        step()?;
        Ok(Self {
            lexicon,
            numbers: numbers.into(),
            profiles: profiles.into(),
            spellings,
            features,
            vectors,
            links,
            citations,
            words: Ragged::of_texts(&words),
            least: vec![least.max(quotas.least)].into(),
        })
    }

    /// How many names it has.
    pub fn len(&self) -> usize {
        self.profiles.len()
    }

    /// If rare names were left out for lack of room: how often a name must occur to be sure of a place.
    pub fn least_occurrences(&self) -> Option<u32> {
        Some(self.least[0]).filter(|&least| least > 1)
    }

    /// The number of the name with `key`.
    pub fn find(&self, key: Key) -> Option<u32> {
        self.in_slot(self.lexicon.slot(key)?)
    }

    /// The number of the name in a slot of the lexicon.
    pub fn in_slot(&self, slot: u32) -> Option<u32> {
        Some(self.numbers[slot as usize]).filter(|&number| number != NOBODY)
    }

    /// How a name is usually written.
    pub fn spelling(&self, name: u32) -> &str {
        first_spelling(self.spellings.text(name as usize))
    }

    /// That, and another way if it has one.
    pub fn spellings(&self, name: u32) -> impl Iterator<Item = &str> {
        self.spellings.text(name as usize).split('\t')
    }

    /// How alike two names are by their vectors, up to one.
    pub fn cosine(&self, one: u32, other: u32) -> f32 {
        dot(&self.vectors[one as usize], &self.vectors[other as usize]) as f32 / (2.0 * UNIT * UNIT)
    }

    /// Sorted by relation.
    pub fn links(&self, name: u32) -> &[Link] {
        self.links.row(name as usize)
    }

    /// At least one.
    pub fn citations(&self, name: u32) -> &[Citation] {
        self.citations.row(name as usize)
    }

    /// A feature as a pattern, with `<X>` for the name, if it can be put in words.
    pub fn describe(&self, feature: usize) -> Option<String> {
        self.features.describe(feature, |rank| self.word(rank))
    }

    /// The word with this rank among those that have a symbol.
    pub fn word(&self, rank: usize) -> &str {
        self.words.text(rank)
    }
}

fn first_spelling(spellings: &str) -> &str {
    spellings.split_once('\t').map_or(spellings, |both| both.0)
}

/// The largest samples that there is room for.
fn within_budget(lexicon: &Lexicon) -> Quotas {
    // Copies count once, and a name that is in few different sentences shows it.
    let wordings = |usage: &Usage| {
        if usage.sentences() < 12 { usage.all.min(usage.sentences() * 3 / 2 + 1) } else { usage.all }
    };
    let fits = |quotas: &Quotas| {
        let names = lexicon.slots.par_iter().filter(|usage| usage.key.kind() != Kind::Word);
        names.map(|usage| quotas.of(usage.all).min(wordings(usage) as usize)).sum::<usize>() <= MOST_MENTIONS
    };
    let smallest = SCALES[SCALES.len() - 1];
    let cuts = std::iter::successors(Some(2u32), |least| least.checked_add(1 + least / 8))
        .map(|least| Quotas { scale: smallest, least });
    let mut choices = SCALES.into_iter().map(|scale| Quotas { scale, least: 1 }).chain(cuts);
    choices.find(fits).unwrap_or(Quotas { scale: smallest, least: u32::MAX })
}

/// The spellings of each name. It also puts the counts of the usual one in the name's profile.
fn spell_and_count<'a>(
    corpus: &Corpus,
    profiles: &mut [Profile],
    sample: impl Fn(usize) -> &'a [Mention] + Sync,
) -> Result<Ragged<u8>> {
    let mut all = Vec::with_capacity(profiles.len());
    for profiles in profiles.chunks_mut(SPELLINGS_AT_A_TIME) {
        let names = (all.len()..all.len() + profiles.len()).into_par_iter();
        let places: Vec<Vec<Place>> = names.map(|name| profile::usual_spellings(sample(name))).collect();
        let mut quotes =
            quote(corpus, places.iter().flatten().map(|&place| (place, false)).collect())?.into_iter();
        let joined = |places: &Vec<Place>| {
            quotes.by_ref().take(places.len()).map(|quote| quote.spelling).collect::<Vec<_>>().join("\t")
        };
        let spellings: Vec<String> = places.iter().map(joined).collect();
        let counts = corpus.count(&spellings.iter().map(|both| first_spelling(both)).collect::<Vec<_>>())?;
        for (profile, count) in profiles.iter_mut().zip(counts) {
            (profile.documents, profile.occurrences) = (count.documents, count.occurrences);
        }
        all.extend(spellings);
    }
    Ok(Ragged::of_texts(&all))
}
