//! Reads from the corpus all that is needed for classes of one kind. The candidates and their vectors are
//! shared, and are the same whichever classes are asked for.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::{FindEvidence, Form, Sighting};
use super::features::{Dictionary, Vector};
use super::mentions::{GatherMentions, Mention};
use super::sample::ByName;
use super::{FullSettings, sample, symbols};
use crate::Result;
use crate::classes::Class;
use crate::names::{Inventory, Kind};
use crate::progress::Progress;
use crate::query::Corpus;

/// The mentions of all candidates together are held to this, whatever the size of the corpus: first by
/// sampling fewer of each, and then by leaving out the rarest names.
const MOST_MENTIONS: usize = 24_000_000;
const SAMPLE_SIZES: [usize; 5] = [200, 128, 80, 50, 32];

/// A name that might belong to a class.
pub(super) struct Candidate {
    pub key: u64,
    /// In how many different wordings it is mentioned.
    pub wordings: f64,
    pub vector: Vector,
}

pub(super) struct Survey {
    pub kind: Kind,
    /// The commonest first.
    pub candidates: Vec<Candidate>,
    /// So many of them are there for every class. The rest are rare names that some class has evidence of.
    pub shared: usize,
    pub numbers: FxHashMap<u64, usize>,
    mentions: ByName<Mention>,
    pub dictionary: Dictionary,
    /// The key of each word that has a symbol.
    pub words: Vec<u64>,
    /// For each class, sorted.
    pub sightings: Vec<Vec<Sighting>>,
}

impl Survey {
    /// How often [`Self::of`] tells of its progress.
    pub const STEPS: u64 = 4;

    pub fn of(
        corpus: &Corpus,
        kind: Kind,
        classes: &[&Class],
        settings: &FullSettings,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let step = || {
            progress.advance(1);
            progress.checkpoint()
        };
        let Inventory { lexicon, names, mut words } = Inventory::of(corpus, kind)?;
        words.truncate(symbols::WORDS);
        step()?;
        let request = FindEvidence {
            lexicon,
            classes: classes.iter().map(|class| Form::all_of(class)).collect(),
            seed,
        };
        let sightings = corpus.ask(&request)?;
        step()?;

        let (mut names, most) = within_budget(&names);
        let shared = names.len();
        let known: FxHashSet<u64> = names.iter().copied().collect();
        let given = classes.iter().flat_map(|class| class.seeds.iter().chain(&class.rejects));
        let keys = sightings
            .iter()
            .flatten()
            .map(|sighting| sighting.key)
            .chain(given.map(|name| kind.key_of(name)));
        let mut rare: Vec<u64> = keys.filter(|key| !known.contains(key)).collect();
        rare.sort_unstable();
        rare.dedup();
        names.extend(rare);
        let request = GatherMentions { lexicon: request.lexicon, names, words, most, seed };
        let mentions = corpus.ask(&request)?.by_name(request.names.len());
        let GatherMentions { names, words, .. } = request;
        step()?;

        let dictionary = Dictionary::of((0..shared).map(|number| mentions.get(number)), settings);
        let candidate = |(number, &key): (usize, &u64)| Candidate {
            key,
            wordings: sample::wordings(mentions.get(number), most),
            vector: dictionary.vector(mentions.get(number), |_| true),
        };
        let candidates = names.par_iter().enumerate().with_max_len(1024).map(candidate).collect();
        step()?;
        let numbers = names.into_iter().zip(0..).collect();
        Ok(Self { kind, candidates, shared, numbers, mentions, dictionary, words, sightings })
    }

    /// The sample of a candidate's mentions.
    pub fn mentions(&self, number: usize) -> &[Mention] {
        self.mentions.get(number)
    }
}

/// The keys of as many of `names` as there is room for, and the size of each one's sample.
fn within_budget(names: &[(u64, u32)]) -> (Vec<u64>, usize) {
    let fitting = |most: usize| {
        let mut total = 0;
        let fits = |name: &&(u64, u32)| {
            total += most.min(name.1 as usize);
            total <= MOST_MENTIONS
        };
        names.iter().take_while(fits).count()
    };
    let most = SAMPLE_SIZES.into_iter().find(|&most| fitting(most) == names.len());
    let most = most.unwrap_or(SAMPLE_SIZES[SAMPLE_SIZES.len() - 1]);
    (names[..fitting(most)].iter().map(|name| name.0).collect(), most)
}
