//! What the labels say of a name: in generic patterns, by standing near it, and by sharing its pages.

use rustc_hash::FxHashMap;

use super::{Columns, Tally, column, log1p};
use crate::classes::full::inquiry::Company;
use crate::classes::full::round::Round;
use crate::classes::full::sightings::{Cue, Fit};
use crate::names::Kind;
use crate::names::Shape::{self, *};
use crate::survey::{Family, Flag};

/// Patterns that say about the same.
const SHAPES: [&[Shape]; 10] = [
    &[SuchAs, AndOther, Like],
    &[IsA, IsOneOf, Apposition],
    &[Including, SuchAsLater, Called, IsAKindOf, InBrackets],
    &[Of],
    &[Before],
    &[After],
    &[Within],
    &[Titled],
    &[Heading, Colon],
    &[Is, Comma],
];

/// How often a name is in each kind of pattern, and how that compares with what a member would have.
pub(super) fn sightings(columns: &mut Columns) {
    let round = columns.round;
    let count = |is_wanted: &(dyn Fn(Cue) -> bool + Sync)| {
        round.each(|index| round.sightings[index].iter().filter(|seen| is_wanted(seen.cue)).count() as f32)
    };
    for shapes in SHAPES {
        let counts = count(&|cue| cue.fit < Fit::Head && shapes.contains(&cue.shape));
        let rate = |index: usize| (counts[index] / (round.profile(index).wordings + 3.0)).sqrt();
        columns.add(format!("{:?}, rate", shapes[0]), round.each(rate));
        columns.add(format!("{:?}", shapes[0]), counts.into_iter().map(log1p).collect());
    }
    for is_strong in [true, false] {
        let fits: [&[Fit]; 4] =
            [&[Fit::First], &[Fit::First, Fit::Other, Fit::Scattered], &[Fit::Head], &[Fit::Rival]];
        for fits in fits {
            let name = format!("{fits:?}, {}", if is_strong { "strong" } else { "weak" });
            let counts = count(&|cue| fits.contains(&cue.fit) && cue.shape.is_strong() == is_strong);
            let rate = round.typical(|index| counts[index].sqrt()).powi(2)
                / round.typical(|index| round.exposures[index].sqrt()).powi(2).max(1.0);
            let surprise =
                |index: usize| log1p(2.0 * counts[index]) - log1p(2.0 * rate * round.exposures[index]);
            columns.add(format!("{name}, against members"), round.each(surprise));
            columns.add(
                format!("{name}, rate"),
                round.each(|index| (counts[index] / (round.profile(index).wordings + 3.0)).sqrt()),
            );
            if is_strong {
                let defined =
                    |index: usize| round.profile(index).wordings * round.profile(index).share(Flag::Defined);
                columns.add(
                    format!("{name}, share"),
                    round.each(|index| (counts[index] / (defined(index) + 1.0)).min(1.0).sqrt()),
                );
            }
            columns.add(name, counts.into_iter().map(log1p).collect());
        }
    }
}

/// What the strong sightings say of the class as a whole, and how a name fits in with them.
pub(super) fn examples(columns: &mut Columns) {
    let (round, inquiry) = (columns.round, columns.round.inquiry);
    let examples: Vec<(u32, usize)> =
        inquiry.sighted().map(|name| (name, inquiry.strong(name))).filter(|example| example.1 > 0).collect();
    let share = |holds: &dyn Fn(u32, usize) -> bool| {
        (examples.iter().filter(|example| holds(example.0, example.1)).count() as f32 + 0.5)
            / (examples.len() as f32 + 1.0)
    };
    let is_common = |name: u32| inquiry.survey.profiles[name as usize].key.kind() == Kind::Common;
    let common = share(&|name, _| is_common(name));
    columns.add_constant("examples", log1p(examples.len() as f32));
    // Good and Turing: where few are seen just once, few are unseen.
    columns.add_constant("examples seen once", share(&|_, count| count == 1));
    columns.add(
        "examples of its kind",
        round.each(|index| if is_common(round.name(index)) { common } else { 1.0 - common }),
    );
    let sighted = round.typical(|index| round.strong[index].min(1.0));
    columns.add_constant("members that are examples", sighted.sqrt());
    let believed =
        examples.iter().filter_map(|example| round.index(example.0)).map(|index| round.memberships[index]);
    columns.add_constant("examples that are members", believed.sum::<f32>() / (examples.len() as f32 + 1.0));
}

/// The precision of a name's patterns, estimated from the other names that they find.
pub(super) fn patterns(columns: &mut Columns) {
    let (round, inquiry) = (columns.round, columns.round.inquiry);
    let mut sums = FxHashMap::<Cue, [f32; 2]>::default();
    for name in inquiry.sighted() {
        let membership = round.index(name).map_or(0.0, |index| round.memberships[index]);
        for (cue, count) in inquiry.cues(name) {
            let [members, names] = sums.entry(cue).or_default();
            (*members, *names) = (*members + count.sqrt() * membership, *names + count.sqrt());
        }
    }
    let rows = round.each(|index| {
        let [mut best, mut worth, mut kinds] = [0.0; 3];
        for (cue, count) in inquiry.cues(round.name(index)) {
            let [members, names] = sums[&cue];
            let precision =
                (members - count.sqrt() * round.memberships[index]).max(0.0) / (names - count.sqrt() + 2.0);
            (best, worth, kinds) =
                (precision.max(best), worth + count * precision * precision, kinds + precision);
        }
        [best, log1p(3.0 * worth), log1p(kinds), (worth / round.exposures[index]).sqrt().sqrt()]
    });
    columns.add("best pattern", column(&rows, 0));
    columns.add("precise sightings", column(&rows, 1));
    columns.add("precise patterns", column(&rows, 2));
    columns.add_score("rate of precise sightings", column(&rows, 3));
}

/// Whether the other names in a name's patterns are examples. "Lake Erie" and its like are called lakes, but "dream job"
/// and its like are never called jobs. This needs no beliefs, so it serves in the first round and does not drift.
pub(super) fn agreement(columns: &mut Columns) {
    let round = columns.round;
    // A pattern is judged apart for common nouns, and does not confirm itself.
    let tallies = |index: usize| {
        let (own, is_common) = (Tally::of(round, index), round.profile(index).key.kind() == Kind::Common);
        let cues = round.inquiry.cues(round.name(index)).into_iter().filter(|(cue, _)| cue.fit < Fit::Head);
        cues.map(move |(cue, count)| {
            let others = round.strong[index] - if cue.shape.is_strong() { count } else { 0.0 };
            ((cue, is_common), count, Tally { observed: others.min(1.0), ..own })
        })
    };
    let mut sums = FxHashMap::<(Cue, bool), Tally>::default();
    let (mut of_examples, mut examples) = (Tally::default(), 1.0);
    for index in (0..round.len()).filter(|&index| !round.sightings[index].is_empty()) {
        for (key, _, tally) in tallies(index) {
            let sum = sums.entry(key).or_default();
            *sum = *sum + tally;
        }
        if round.strong[index] > 0.0 {
            of_examples = of_examples
                + Tally { observed: f32::from(round.strong[index] > 1.0), ..Tally::of(round, index) };
            examples += 1.0;
        }
    }
    let usual = of_examples.rate();
    let rows = round.each(|index| {
        let [mut best, mut worth, mut within, mut recall, mut strong] = [0.0f32; 5];
        for (key, count, own) in tallies(index) {
            let others = sums[&key] - own;
            let fit = others.at(0.5 * usual).surprise();
            if key.0.shape.is_strong() {
                strong += log1p(count) * others.rate().sqrt();
            } else if key.0.shape == Within {
                (within, recall) = (fit, (others.observed / examples).sqrt());
            } else {
                (best, worth) = (best.max(others.rate().sqrt()), worth + log1p(count) * fit);
            }
        }
        [best, log1p(worth.abs()).copysign(worth), within, recall, log1p(strong)]
    });
    let names =
        ["best weak pattern", "weak patterns", "label within", "label within, recall", "strong patterns"];
    for (at, name) in names.into_iter().enumerate() {
        columns.add(format!("confirmed: {name}"), column(&rows, at));
    }
}

/// The PMI of a name with the words of the labels. Of a label's qualifiers, the least counts.
pub(super) fn company(columns: &mut Columns) {
    let (round, inquiry) = (columns.round, columns.round.inquiry);
    let of_term = |company: &Company| round.each(|index| associations(round, index, company));
    let terms: Vec<Vec<[f32; 4]>> = inquiry.company.iter().map(of_term).collect();
    for (at, name) in ["near", "near, share", "on its pages", "opening its pages"].into_iter().enumerate() {
        let phrases = || inquiry.labels.phrases.iter();
        let head = |index: usize| {
            phrases().map(|phrase| terms[phrase.head][index][at]).reduce(f32::max).unwrap_or(0.0)
        };
        let qualifiers = |index: usize| {
            let least = phrases().filter_map(|phrase| {
                phrase.qualifiers.iter().map(|&term| terms[term][index][at]).reduce(f32::min)
            });
            least.reduce(f32::max).unwrap_or_else(|| head(index))
        };
        columns.add_trait(format!("head {name}"), round.each(head));
        columns.add_trait(format!("qualifiers {name}"), round.each(qualifiers));
    }
}

/// Whether a name is with the qualifiers as often as the first examples are. Its siblings are used just as it is, so
/// this is all that tells a German city from a Czech one. It is zero for a label without qualifiers.
pub(super) fn qualifiers(columns: &mut Columns) {
    let (round, inquiry) = (columns.round, columns.round.inquiry);
    let phrases = &inquiry.labels.phrases;
    let is_qualified = phrases.first().is_some_and(|first| !first.qualifiers.is_empty());
    let weights = round.each(|index| match round.is_first {
        true => round.memberships[index] + round.strong[index].min(3.0),
        false => round.beliefs[index].prior.powi(2),
    });
    let of_term = |term: usize| {
        let is_needed = is_qualified && !inquiry.labels.terms[term].is_head;
        if is_needed { surprises(round, &weights, &inquiry.company[term]) } else { Vec::new() }
    };
    let terms: Vec<Vec<[f32; 4]>> = (0..inquiry.company.len()).map(of_term).collect();
    for (at, name) in ["near", "near, by chance", "pages", "pages, by chance"].into_iter().enumerate() {
        let values = round.each(|index| {
            let least = phrases.iter().filter(|_| is_qualified).filter_map(|phrase| {
                phrase.qualifiers.iter().map(|&term| terms[term][index][at]).reduce(f32::min)
            });
            least.reduce(f32::max).unwrap_or(0.0)
        });
        columns.add(format!("qualified, {name}"), values);
    }
}

/// For each name, the log ratio of how often it is near a term to what would be expected of an example with these
/// `weights`, and to what of any name of the shortlist. Then the same for its pages.
fn surprises(round: &Round, weights: &[f32], company: &Company) -> Vec<[f32; 4]> {
    let near = round.each(|index| [near(round, index, company), round.profile(index).wordings]);
    let pages = round.each(|index| {
        let [without, with, opening] = pages(round, index, company);
        [with + opening, without + with + opening]
    });
    let rate = |counts: &[[f32; 2]], weight: &dyn Fn(usize) -> f32| {
        let sum = |at: usize| -> f32 {
            counts.iter().enumerate().map(|(index, row)| weight(index) * row[at] / (row[1] + 5.0)).sum()
        };
        sum(0) / sum(1).max(1e-6)
    };
    let cases = [
        (&near, rate(&near, &|index| weights[index])),
        (&near, rate(&near, &|_| 1.0)),
        (&pages, rate(&pages, &|index| weights[index])),
        (&pages, rate(&pages, &|_| 1.0)),
    ];
    round.each(|index| cases.map(|(counts, rate)| log1p(counts[index][0]) - log1p(rate * counts[index][1])))
}

/// In how many wordings a name is near a term.
fn near(round: &Round, index: usize, company: &Company) -> f32 {
    company.near.get(&round.name(index)).copied().unwrap_or(0.0)
}

/// How many of a name's pages lack a term, have it further down, and open with it.
fn pages(round: &Round, index: usize, company: &Company) -> [f32; 3] {
    let features = &round.inquiry.survey.features;
    let (range, mut pages) = (features.range(Family::Page), [0.0; 3]);
    for entry in features.within(round.name(index) as usize, range.clone()) {
        pages[usize::from(company.pages[entry.feature() - range.start])] += 1.0;
    }
    pages
}

fn associations(round: &Round, index: usize, company: &Company) -> [f32; 4] {
    let wordings = round.profile(index).wordings;
    let (near, pages) = (near(round, index, company), pages(round, index, company));
    let all: f32 = pages.iter().sum();
    let share = (pages[1] + pages[2] + company.page_rate) / (all + 1.0);
    [
        // About a dozen words are near each mention.
        log1p(2.0 * near) - log1p(2.0 * 12.0 * company.rate * wordings),
        (near / (wordings + 2.0)).min(1.0).sqrt(),
        (share - company.page_rate) / (1.01 - company.page_rate),
        (pages[2] / (all + 1.0)).sqrt(),
    ]
}
