//! WordNet 3: base forms, parts of speech and the hierarchy of senses, read from its database files.

use std::fs;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// Where Debian's `wordnet-base` puts the database.
pub const DEFAULT_WORDNET: &str = "/usr/share/wordnet";

/// In place of a folder, it stands for an empty database.
pub(super) const NO_WORDNET: &str = "none";

/// The parts of speech that WordNet has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Noun,
    Verb,
    Adjective,
    Adverb,
}

/// A set of synonyms: its offset in the data file, doubled, plus one for a verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sense(pub u32);

/// One of WordNet's 45 broad classes of senses, by the number of its lexicographer file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Supersense(pub u8);

impl Supersense {
    pub const ARTIFACT: Self = Self(6);
    pub const GROUP: Self = Self(14);
    pub const PLACE: Self = Self(15);
    pub const PERSON: Self = Self(18);
    pub const POSSESSION: Self = Self(21);
    pub const TIME: Self = Self(28);
}

/// A base form as one part of speech.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lemma<'a> {
    pub text: &'a str,
    /// One more than the times that it was seen in WordNet's tagged texts.
    pub frequency: u32,
    /// For a noun or a verb, commonest first.
    pub senses: &'a [Sense],
}

#[derive(Default)]
struct IndexEntry {
    /// By [`Part`]; zero where the word is not of that part.
    frequency: [u32; 4],
    senses: [Vec<Sense>; 2],
}

struct Synset {
    supersense: Supersense,
    /// Whether it is one thing with a name, and not a kind of thing.
    instance: bool,
    /// Whether its first word has a capital, as "Lima" and "Monday" have.
    proper: bool,
    parents: Vec<Sense>,
}

/// The database, in memory.
#[derive(Default)]
pub struct WordNet {
    entries: FxHashMap<Box<str>, IndexEntry>,
    /// The base forms of irregular nouns and of irregular verbs.
    exceptions: [FxHashMap<Box<str>, Box<str>>; 2],
    synsets: FxHashMap<Sense, Synset>,
}

impl WordNet {
    /// Reads the database in `folder`, which holds `index.noun` and its fellows.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut wordnet = Self::default();
        if folder == Path::new(NO_WORDNET) {
            return Ok(wordnet);
        }
        for (part, name) in ["noun", "verb", "adj", "adv"].into_iter().enumerate() {
            for_each_line(folder, &format!("index.{name}"), |line| wordnet.add_entry(part, line))?;
            if part <= Part::Verb as usize {
                for_each_line(folder, &format!("data.{name}"), |line| wordnet.add_synset(part, line))?;
                for_each_line(folder, &format!("{name}.exc"), |line| {
                    let mut words = line.split(' ');
                    wordnet.exceptions[part].insert(words.next()?.into(), words.next()?.into());
                    Some(())
                })?;
            }
        }
        for_each_line(folder, "cntlist.rev", |line| wordnet.add_count(line))?;
        Ok(wordnet)
    }

    fn add_entry(&mut self, part: usize, line: &str) -> Option<()> {
        let mut fields = line.split_ascii_whitespace();
        let entry = self.entries.entry(fields.next()?.into()).or_default();
        entry.frequency[part] = 1;
        if let Some(senses) = entry.senses.get_mut(part) {
            let pointers: usize = fields.nth(2)?.parse().ok()?;
            *senses =
                fields.skip(pointers.checked_add(2)?).map(|at| sense(part, at)).collect::<Option<_>>()?;
        }
        Some(())
    }

    fn add_synset(&mut self, part: usize, line: &str) -> Option<()> {
        let mut fields = line.split(' ');
        let (own, supersense) = (sense(part, fields.next()?)?, Supersense(fields.next()?.parse().ok()?));
        let words = u8::from_str_radix(fields.nth(1)?, 16).ok()?;
        let (mut parents, mut instance) = (Vec::new(), false);
        let proper = fields.clone().next()?.starts_with(char::is_uppercase);
        for _ in 0..fields.nth(2 * usize::from(words))?.parse::<u16>().ok()? {
            let (symbol, target, _) = (fields.next()?, fields.next()?, fields.nth(1)?);
            if symbol.starts_with('@') {
                parents.push(sense(part, target)?);
                instance |= symbol == "@i";
            }
        }
        self.synsets.insert(own, Synset { supersense, instance, proper, parents });
        Some(())
    }

    fn add_count(&mut self, line: &str) -> Option<()> {
        let (word, rest) = line.split_once('%')?;
        let part = match rest.bytes().next()? {
            b'1' => Part::Noun,
            b'2' => Part::Verb,
            b'4' => Part::Adverb,
            _ => Part::Adjective,
        };
        let count: u16 = rest.rsplit(' ').next()?.parse().ok()?;
        if let Some(entry) = self.entries.get_mut(word).filter(|entry| entry.frequency[part as usize] > 0) {
            entry.frequency[part as usize] += u32::from(count);
        }
        Some(())
    }

    /// `word` itself as a `part`. The words of a compound are joined by `_`.
    pub(super) fn exactly(&self, word: &str, part: Part) -> Option<Lemma<'_>> {
        let (text, entry) = self.entries.get_key_value(word)?;
        lemma(text, entry, part)
    }

    /// The commonest base form that the folded `word` can have as each [`Part`].
    pub(super) fn lemmas(&self, word: &str) -> [Option<Lemma<'_>>; 4] {
        use Part::{Adjective, Adverb, Noun, Verb};
        #[rustfmt::skip]
        const ENDINGS: [(&str, &str, &[Part]); 9] = [
            ("s", "", &[Noun, Verb]), ("es", "", &[Noun, Verb]), ("ies", "y", &[Noun, Verb]),
            ("men", "man", &[Noun]), ("ed", "e", &[Verb]), ("ed", "", &[Verb]), ("ied", "y", &[Verb]),
            ("ing", "e", &[Verb]), ("ing", "", &[Verb]),
        ];
        let mut best: [Option<Lemma>; 4] = [None; 4];
        let mut offer = |base: &str, parts: &[Part]| {
            let Some((text, entry)) = self.entries.get_key_value(base) else { return };
            for &part in parts {
                let known = best[part as usize].map_or(0, |lemma| lemma.frequency);
                if entry.frequency[part as usize] > known {
                    best[part as usize] = lemma(text, entry, part);
                }
            }
        };
        offer(word, &[Noun, Verb, Adjective, Adverb]);
        for part in [Noun, Verb] {
            if let Some(base) = self.exceptions[part as usize].get(word) {
                offer(base, &[part]);
            }
        }
        for (ending, replacement, parts) in
            ENDINGS.into_iter().filter(|(ending, ..)| ending.as_bytes().last() == word.as_bytes().last())
        {
            match word.strip_suffix(ending) {
                Some(stem) if stem.len() < 2 || word.ends_with("ss") => {}
                // "Raped" is not from "rap", which gives "rapped".
                Some(stem)
                    if parts == [Verb]
                        && replacement.is_empty()
                        && self.doubles(stem)
                        && self.exactly(&[stem, "e"].concat(), Verb).is_some() => {}
                Some(stem) if replacement.is_empty() => offer(stem, parts),
                Some(stem) => offer(&[stem, replacement].concat(), parts),
                None => {}
            }
        }
        best
    }

    /// Whether `verb` doubles its last letter before an ending, as "kidnap" does.
    pub(super) fn doubles(&self, verb: &str) -> bool {
        let doubled: String = verb.chars().chain(verb.chars().next_back()).chain(['e', 'd']).collect();
        self.exceptions[Part::Verb as usize].contains_key(doubled.as_str())
    }

    pub(super) fn supersense(&self, sense: Sense) -> Option<Supersense> {
        self.synsets.get(&sense).map(|synset| synset.supersense)
    }

    /// Whether `sense` is a kind of thing, such as a city, and not one thing, such as Lima.
    pub(super) fn is_kind(&self, sense: Sense) -> bool {
        self.synsets.get(&sense).is_some_and(|synset| !synset.instance)
    }

    /// Whether `sense` has a name, and not just a word.
    pub(super) fn is_proper(&self, sense: Sense) -> bool {
        self.synsets.get(&sense).is_some_and(|synset| synset.instance || synset.proper)
    }

    /// Every base form that is a `part`, in no order.
    pub(super) fn all(&self, part: Part) -> impl Iterator<Item = Lemma<'_>> {
        self.entries.iter().filter_map(move |(text, entry)| lemma(text, entry, part))
    }

    /// `sense` and everything that it is a kind or an instance of, nearest first.
    pub(super) fn ancestors(&self, sense: Sense) -> Vec<Sense> {
        let mut found = Vec::with_capacity(16);
        found.push(sense);
        let mut next = 0;
        while let Some(sense) = found.get(next) {
            for parent in self.synsets.get(sense).map_or(&[][..], |synset| &synset.parents) {
                if !found.contains(parent) {
                    found.push(*parent);
                }
            }
            next += 1;
        }
        found
    }
}

fn lemma<'a>(text: &'a str, entry: &'a IndexEntry, part: Part) -> Option<Lemma<'a>> {
    let senses = entry.senses.get(part as usize).map_or(&[][..], Vec::as_slice);
    Some(Lemma { text, frequency: entry.frequency[part as usize], senses })
        .filter(|lemma| lemma.frequency > 0)
}

fn sense(part: usize, offset: &str) -> Option<Sense> {
    Some(Sense(offset.parse::<u32>().ok()?.checked_mul(2)? + part as u32))
}

/// Calls `read` on each line of a file but those of the licence, which are indented.
fn for_each_line(folder: &Path, name: &str, mut read: impl FnMut(&str) -> Option<()>) -> Result<()> {
    let path = folder.join(name);
    let unusable = |cause: String| {
        Error::input(format!(
            "cannot read WordNet: {}: {cause}. Install it (`apt-get install wordnet-base`), or name the \
             folder that holds its index.noun in the setting `wordnet`",
            path.display()
        ))
    };
    let text = fs::read_to_string(&path).map_err(|error| unusable(error.to_string()))?;
    for (number, line) in text.lines().enumerate().filter(|(_, line)| !line.starts_with(' ')) {
        read(line)
            .ok_or_else(|| unusable(format!("line {} is not in the format of WordNet 3", number + 1)))?;
    }
    Ok(())
}
