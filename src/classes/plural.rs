//! English plurals. Where usage varies every form is offered, since a wrong one merely has no hits.

/// After one of these a label has named its head: "head of state".
const PREPOSITIONS: &[&str] = &["of", "in", "for", "on", "at", "to"];

/// Whole words, with their plurals.
const WORDS: &[(&str, &[&str])] = &[
    ("ox", &["oxen"]),
    ("die", &["dice", "dies"]),
    ("louse", &["lice"]),
    ("genus", &["genera"]),
    ("corpus", &["corpora"]),
    ("opus", &["opuses", "opera"]),
    ("quiz", &["quizzes"]),
];

/// Endings, and what takes their place. The first that fits is used.
const ENDINGS: &[(&str, &[&str])] = &[
    ("person", &["people", "persons"]),
    ("child", &["children"]),
    ("human", &["humans"]),
    ("man", &["men", "mans"]),
    ("mouse", &["mice"]),
    ("goose", &["geese", "gooses"]),
    ("tooth", &["teeth"]),
    ("foot", &["feet"]),
    ("fish", &["fish", "fishes"]),
    ("craft", &["craft", "crafts"]),
    ("sheep", &["sheep"]),
    ("deer", &["deer"]),
    ("fruit", &["fruits", "fruit"]),
    ("ware", &["ware", "wares"]),
    ("series", &["series"]),
    ("species", &["species"]),
    ("sis", &["ses"]),
    ("us", &["uses", "i"]),
    ("um", &["ums", "a"]),
    ("enon", &["ena"]),
    ("erion", &["eria"]),
    ("ex", &["exes", "ices"]),
    ("ix", &["ixes", "ices"]),
    ("eau", &["eaus", "eaux"]),
    ("ula", &["ulas", "ulae"]),
    ("lga", &["lgae"]),
    ("rva", &["rvae"]),
    ("ife", &["ives"]),
    ("ff", &["ffs"]),
    ("f", &["fs", "ves"]),
    ("o", &["os", "oes"]),
    ("ch", &["ches", "chs"]),
    ("sh", &["shes"]),
    ("s", &["ses"]),
    ("x", &["xes"]),
    ("z", &["zes"]),
    ("ay", &["ays"]),
    ("ey", &["eys"]),
    ("oy", &["oys"]),
    ("uy", &["uys"]),
    ("y", &["ies"]),
];

/// The plurals of a noun whose words have single spaces between them, the likeliest first.
pub(super) fn plurals(label: &str) -> Vec<String> {
    let words: Vec<&str> = label.split(' ').collect();
    let head = words[1..].iter().position(|word| PREPOSITIONS.contains(word)).unwrap_or(words.len() - 1);
    let with_head =
        |plural: String| [&words[..head], &[plural.as_str()], &words[head + 1..]].concat().join(" ");
    plurals_of_word(words[head]).into_iter().map(with_head).collect()
}

fn plurals_of_word(word: &str) -> Vec<String> {
    let lower = word.to_ascii_lowercase();
    let whole = WORDS.iter().find(|(singular, _)| lower == *singular);
    match whole.or_else(|| ENDINGS.iter().find(|(ending, _)| lower.ends_with(ending))) {
        Some((ending, plurals)) => {
            plurals.iter().map(|plural| format!("{}{plural}", &word[..word.len() - ending.len()])).collect()
        }
        None => vec![format!("{word}s")],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_plural_is_among_those_offered() {
        let pairs = "city:cities,valley:valleys,actress:actresses,person:people,businesswoman:businesswomen,\
            video game:video games,head of state:heads of state,fungus:fungi,virus:viruses,bacterium:bacteria,\
            album:albums,aircraft:aircraft,TV series:TV series,volcano:volcanoes,wolf:wolves,chef:chefs,\
            monarch:monarchs,church:churches,box:boxes,ox:oxen,crisis:crises,knife:knives,café:cafés";
        for (singular, plural) in pairs.split(',').filter_map(|pair| pair.split_once(':')) {
            assert!(plurals(singular).iter().any(|offered| offered == plural), "{singular}");
        }
    }
}
