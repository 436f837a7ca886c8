//! What counts as a hit of a name: its words wherever they stand, or only the whole name with its capitals.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::edges::Edges;
use crate::Result;
use crate::index::{Member, Shard};
use crate::names::{Reader, without_article};
use crate::query::{Corpus, Request};
use crate::text::{self, Case, Pattern};

/// What PMI counts as a hit of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Hits {
    /// The whole name with its capitals: "York" has no hit in "New York", nor "Jaws" in "its jaws".
    Names,
    /// Its words in any letter case and inside any longer name, as a search engine counts.
    Words,
}

/// The documents that hold a name in a pattern, by their numbers.
pub(super) type Cell = (usize, usize, u64);

impl Hits {
    /// The documents that hold each of `names`.
    pub(super) fn of_names(self, corpus: &Corpus, names: &[impl AsRef<str> + Sync]) -> Result<Vec<u64>> {
        if self == Self::Words {
            return Ok(corpus.count(names)?.iter().map(|count| count.documents).collect());
        }
        let bare = Pattern { left: String::new(), right: String::new() };
        corpus.ask(&CountNames::new(&[bare], names, (0..names.len()).map(|name| (0, name))))
    }

    /// The documents that hold `name` in `pattern`.
    pub(super) fn of_phrase(self, corpus: &Corpus, pattern: &Pattern, name: &str) -> Result<u64> {
        match corpus.count(&[pattern.with(name)])?[0].documents {
            documents if documents == 0 || self == Self::Words => Ok(documents),
            _ => Ok(corpus.ask(&CountNames::new(std::slice::from_ref(pattern), &[name], [(0, 0)]))?[0]),
        }
    }

    /// [`Self::of_phrase`] for every pattern and name where it is not zero, by pattern and then by name.
    pub(super) fn of_grid(
        self,
        corpus: &Corpus,
        patterns: &[Pattern],
        names: &[impl AsRef<str> + Sync],
    ) -> Result<Vec<Cell>> {
        let cells = corpus.grid(patterns, names)?.into_iter();
        let mut cells: Vec<Cell> =
            cells.map(|cell| (cell.pattern as usize, cell.instance as usize, cell.count.documents)).collect();
        if self == Self::Names {
            let wanted = cells.iter().map(|&(pattern, name, _)| (pattern, name));
            let counts = corpus.ask(&CountNames::new(patterns, names, wanted))?;
            cells.iter_mut().zip(counts).for_each(|(cell, documents)| cell.2 = documents);
            cells.retain(|cell| cell.2 > 0);
        }
        Ok(cells)
    }
}

/// For some pairs of a pattern and a name, the documents in which the name stands whole in the pattern.
#[derive(Serialize, Deserialize)]
pub(super) struct CountNames {
    patterns: Vec<Pattern>,
    names: Vec<String>,
    pairs: Vec<(usize, usize)>,
}

impl CountNames {
    fn new(
        patterns: &[Pattern],
        names: &[impl AsRef<str>],
        pairs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Self {
        Self {
            patterns: patterns.to_vec(),
            names: names.iter().map(|name| name.as_ref().to_owned()).collect(),
            pairs: pairs.into_iter().collect(),
        }
    }
}

impl Request for CountNames {
    const NAME: &'static str = "names";
    type Part<'a> = Member<'a>;
    type Answer = Vec<u64>;

    fn answer(&self, shard: Member) -> Result<Vec<u64>> {
        let Shard { vocabulary, documents, .. } = shard.shard();
        let reader = Reader::new(shard.shard(), 0);
        let edges = Edges::new(&reader);
        let sides = |pattern: &Pattern| [&pattern.left, &pattern.right].map(|side| vocabulary.phrase(side));
        let patterns: Vec<_> = self.patterns.iter().map(sides).collect();
        let names: Vec<_> =
            self.names.par_iter().map(|name| (vocabulary.phrase(name), capitals(name))).collect();
        let count = |&(pattern, name): &(usize, usize)| {
            let ([left, right], (words, capitals)) = (&patterns[pattern], &names[name]);
            if words.is_empty() {
                return 0;
            }
            let is_name = |&start: &u32| {
                capitals.iter().all(|offset| edges.has_capital(start + offset))
                    && (capitals.is_empty() || edges.is_whole(start..start + words.len() as u32))
                    && (left.is_empty() || !edges.is_set_apart(start))
            };
            let hits = shard.find(&[&left[..], words, right].concat());
            let starts = shard.positions(&hits).map(|position| position + left.len() as u32);
            let mut found: Vec<_> = starts.filter(is_name).map(|start| documents.at(start)).collect();
            found.sort_unstable();
            found.dedup();
            found.len() as u64
        };
        Ok(self.pairs.par_iter().map(count).collect())
    }

    fn is_light(&self) -> bool {
        self.pairs.len() <= 1
    }

    fn merge(&self, one: Vec<u64>, other: Vec<u64>) -> Vec<u64> {
        one.into_iter().zip(other).map(|(one, other)| one + other).collect()
    }
}

/// The places of those words of `name` that have a capital, but for a leading article. A name with none, such as a
/// seed that was typed in small letters, says nothing of how it is written, so all its hits count.
fn capitals(name: &str) -> Vec<u32> {
    let mut has_capital = Vec::new();
    text::for_each_symbol(name, |symbol| has_capital.push(Case::of(symbol) != Case::Lower));
    let first = usize::from(without_article(name) != name);
    (first..has_capital.len()).filter(|&offset| has_capital[offset]).map(|offset| offset as u32).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::query::testing::{corpus_of, tiny_text};

    #[test]
    fn a_hit_is_the_whole_name_with_its_capitals() {
        for (text, name, hits) in [
            ("We left York.", "York", 1),
            ("In York it rains.", "York", 1),
            ("The mayor of York's fair.", "York", 1),
            ("We left New York.", "York", 0),
            ("We left York Minster.", "York", 0),
            ("We left Leeds, York, Hull.", "York", 1),
            ("We saw The Wizard of Oz.", "The Wizard", 0),
            ("We saw Planet of the Apes.", "Planet", 0),
            ("We saw Once Upon a Time.", "Once Upon", 0),
            ("We saw Jaws and Alien.", "Jaws", 1),
            ("We saw Spider-Man.", "Spider", 0),
            ("We read the Sun.", "The Sun", 1),
            ("We fear its jaws.", "Jaws", 0),
            ("We saw JAWS twice.", "Jaws", 1),
            ("We left New York.", "york", 1),
        ] {
            let corpus = corpus_of(&[text], 100);
            assert_eq!(Hits::Names.of_names(&corpus, &[name]).unwrap(), [hits], "{name} in {text}");
            assert_eq!(Hits::Words.of_names(&corpus, &[name]).unwrap(), [1], "{name} in {text}");
        }
    }

    #[test]
    fn a_name_that_is_set_apart_is_not_in_its_pattern() {
        let texts = [
            "In the film, Jaws bites.",
            "the film (Jaws)",
            "the film Jaws",
            "the film, \"Jaws\"",
            "the film 'Jaws'",
        ];
        let (corpus, pattern) = (corpus_of(&texts, 100), "film <X>".parse().unwrap());
        assert_eq!(
            [Hits::Names, Hits::Words].map(|hits| hits.of_phrase(&corpus, &pattern, "Jaws").unwrap()),
            [3, 5]
        );
    }

    /// For a name of one word, in text that has no small words of English.
    fn naive(texts: &[String], pattern: &Pattern, name: &str) -> u64 {
        let (left, right) = (text::words(&pattern.left).count(), text::words(&pattern.right).count());
        let holds = |text: &&String| {
            let words: Vec<_> = text::words(text).collect();
            let has_capital = |index: usize| words[index].text.contains(char::is_uppercase);
            let joins = |index: usize| [" ", "-"].contains(&words[index].gap);
            (left..words.len().saturating_sub(right)).any(|index| {
                let around = &text[words[index - left].start..words[index + right].end()];
                text::key(around) == text::key(&pattern.with(name))
                    && has_capital(index)
                    && (left == 0 || has_capital(index - 1) || words[index].gap.trim().is_empty())
                    && !(index > 0 && joins(index) && has_capital(index - 1))
                    && !(index + 1 < words.len() && joins(index + 1) && has_capital(index + 1))
            })
        };
        texts.iter().filter(holds).count() as u64
    }

    proptest! {
        #![proptest_config(crate::seeded(12))]

        #[test]
        fn whole_names_equal_a_naive_scan(texts in prop::collection::vec(tiny_text(5..60), 2..10), shard_words in 70..400u64) {
            let corpus = corpus_of(&texts, shard_words);
            let patterns: [Pattern; 3] = ["ab <X>", "<X> cd", "cd <X> ab"].map(|pattern| pattern.parse().unwrap());
            let (names, bare) = (["Ab", "Cd", "Absent"], Pattern { left: String::new(), right: String::new() });
            prop_assert_eq!(Hits::Names.of_names(&corpus, &names).unwrap(), names.map(|name| naive(&texts, &bare, name)));
            let mut cells = Vec::new();
            for (row, pattern) in patterns.iter().enumerate() {
                for (column, name) in names.iter().enumerate() {
                    let documents = naive(&texts, pattern, name);
                    prop_assert_eq!(Hits::Names.of_phrase(&corpus, pattern, name).unwrap(), documents);
                    cells.extend((documents > 0).then_some((row, column, documents)));
                }
            }
            prop_assert_eq!(Hits::Names.of_grid(&corpus, &patterns, &names).unwrap(), cells);
        }
    }
}
