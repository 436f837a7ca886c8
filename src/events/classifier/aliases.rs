//! Keeps one name for an entity that a document gives several.

use rustc_hash::FxHashSet;

use crate::events::extraction::Argument;
use crate::events::matching::{Matching, without_punctuation};
use crate::events::syntax::Sentence;

/// Whether every word of `part` is in `whole`. Both are keys of [`Matching::Exact`].
pub(super) fn is_within(part: &str, whole: &str) -> bool {
    part.split(' ').all(|word| whole.split(' ').any(|other| other == word))
}

/// Of two fillers of a role, drops the less likely, at all its mentions, if one is part of the other, or follows it in brackets
/// somewhere in `sentences`, as in "Army of National Liberation (ELN)".
pub(super) fn without_aliases(mut found: Vec<Argument>, sentences: &[Sentence]) -> Vec<Argument> {
    let openings =
        sentences.iter().flat_map(|sentence| sentence.tokens.windows(3)).filter(|run| run[1].word == "(");
    let bracketed: FxHashSet<[String; 2]> =
        openings.map(|run| [0, 2].map(|at| without_punctuation(&run[at].word))).collect();
    let stands_for = |one: &str, other: &str| {
        let ends = [one.rsplit(' ').next(), other.split(' ').next()];
        is_within(one, other) || bracketed.contains(&ends.map(|word| word.unwrap_or_default().into()))
    };
    found.sort_by(|one, other| other.extraction.probability.total_cmp(&one.extraction.probability));
    let mut kept: Vec<(usize, String)> = Vec::new();
    found.retain(|Argument { extraction, .. }| {
        let filler = (extraction.role, Matching::Exact.key(&extraction.filler));
        if kept.contains(&filler) {
            return true;
        }
        let mut rivals = kept.iter().filter(|(role, _)| *role == extraction.role);
        let is_new = !rivals.any(|(_, known)| stands_for(known, &filler.1) || stands_for(&filler.1, known));
        kept.extend(is_new.then_some(filler));
        is_new
    });
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::{Extraction, Parser, WordNet};

    #[test]
    fn the_likeliest_name_of_each_entity_is_kept() {
        let parser = Parser::new(WordNet::default());
        let sentences: Vec<_> = parser.parse("The Red Front [RF] and the army met.").collect();
        let fillers =
            [(0, "RF", 0.5), (0, "Red Front", 0.6), (0, "army", 0.4), (0, "army units", 0.3), (1, "RF", 0.2)];
        let found = fillers.map(|(role, filler, probability)| Extraction {
            event: 0,
            role,
            filler: filler.into(),
            probability,
            pattern: String::new(),
            evidence: String::new(),
        });
        let found = found.map(|extraction| Argument { extraction, sentence: 0, trigger: [0; 2] });
        let kept: Vec<_> =
            without_aliases(found.into(), &sentences).into_iter().map(|kept| kept.extraction).collect();
        assert_eq!(Extraction::by_role(&kept, 2), [vec!["Red Front", "army"], vec!["RF"]]);
    }
}
