//! The forms of a verb that patterns are written with.

use crate::events::wordnet::WordNet;
use crate::names::irregular_forms;

/// The base form of `word`, if it is a form of an auxiliary or of a common irregular verb.
pub(super) fn irregular_base(word: &str) -> Option<&'static str> {
    match word {
        "am" | "is" | "are" | "were" | "being" | "'s" | "'re" | "'m" => Some("be"),
        "has" | "having" | "'ve" => Some("have"),
        _ => irregular_forms(word).map(|forms| forms[0]),
    }
}

/// The past tense of the verb `base`, or its past participle.
pub(super) fn past(base: &str, participle: bool, wordnet: &WordNet) -> String {
    if let Some(forms) = irregular_forms(base).filter(|forms| forms[0] == base) {
        return forms[1 + usize::from(participle)].into();
    }
    match base.as_bytes() {
        [.., b'e', b'e', b'd'] => [base, "ed"].concat(),
        // A form whose base WordNet does not know.
        [_, _, .., b'e', b'd'] => base.into(),
        [.., b'e'] => [base, "d"].concat(),
        [.., before, b'y'] if !b"aeiou".contains(before) => [&base[..base.len() - 1], "ied"].concat(),
        [.., last] if wordnet.doubles(base) => format!("{base}{}ed", char::from(*last)),
        _ => [base, "ed"].concat(),
    }
}
