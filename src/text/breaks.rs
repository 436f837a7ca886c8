//! Decides whether the gap between two words is a break.

use super::fold::fold;
use super::words::is_ignorable;

/// Where the break is in `gap`, if it holds one: the byte offset at which the sentence or line has ended,
/// closing quotes included. `before` and `after` are the words on either side, in any letter case.
#[inline]
pub fn break_in(before: &str, gap: &str, after: &str) -> Option<usize> {
    if gap == " " { None } else { find_break(before, gap, after) }
}

/// Whether `gap` has a character that could make it, or a longer gap, a break.
pub fn may_break(gap: &str) -> bool {
    gap.contains(|c| is_line_break(c) || needs_space(c) || needs_no_space(c))
}

fn find_break(before: &str, gap: &str, after: &str) -> Option<usize> {
    // The offset of the last stop, for as long as only closers follow it.
    let mut stop = None;
    let mut ended = false;
    let visible = || gap.char_indices().filter(|&(_, c)| !is_ignorable(c));
    for (offset, c) in visible() {
        if is_line_break(c) {
            return Some(offset);
        } else if needs_space(c) || needs_no_space(c) {
            stop = Some(offset);
            ended |= needs_no_space(c);
        } else if ended && !is_closer(c) {
            return Some(offset);
        } else if c.is_whitespace() {
            match stop.take() {
                Some(stop) if visible().next() == Some((stop, '.')) && is_abbreviation(before, after) => {}
                Some(_) => return Some(offset),
                None => {}
            }
        } else if !is_closer(c) {
            stop = None;
        }
    }
    ended.then_some(gap.len())
}

/// Whether `c` ends a line.
pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{B}' | '\u{C}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Stops that end a sentence only before a space, so that "3.5" and "example.org" hold no break.
fn needs_space(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '؟' | '۔' | '։' | '।' | '॥' | '።')
}

/// Stops of scripts that put no space between sentences.
fn needs_no_space(c: char) -> bool {
    matches!(c, '。' | '！' | '？' | '｡')
}

fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | '”' | '’' | '»' | ')' | ']' | '}' | '」' | '』' | '）' | '*' | '_')
}

/// Whether a full stop straight after `before` shortens that word and does not end the sentence.
fn is_abbreviation(before: &str, after: &str) -> bool {
    let before = fold(before);
    let mut letters = before.chars();
    if letters.next().is_some_and(|c| c.is_lowercase()) && letters.next().is_none() {
        // An initial, unless what follows hardly ever continues one: "in World War I. The".
        return !OPENERS.contains(&fold(after).as_str());
    }
    TITLES.contains(&before.as_str())
        || ENDINGS.contains(&before.as_str()) && !OPENERS.contains(&fold(after).as_str())
        || BEFORE_NUMBERS.contains(&before.as_str()) && after.starts_with(|c: char| c.is_ascii_digit())
}

/// Abbreviations that stand before a name or an example.
const TITLES: &[&str] = &[
    "mr", "mrs", "ms", "dr", "prof", "rev", "fr", "hon", "gen", "col", "maj", "capt", "lt", "sgt", "cpl",
    "adm", "gov", "sen", "rep", "pres", "mt", "ft", "ste", "vs", "cf", "viz", "approx",
];

/// Abbreviations that can also be the last word of a sentence.
const ENDINGS: &[&str] = &["st", "jr", "sr", "inc", "ltd", "co", "corp", "bros", "dept", "ave", "blvd", "ph"];

/// Words that are abbreviations only before a number: "No. 5", "Sept. 11".
const BEFORE_NUMBERS: &[&str] = &[
    "no", "nos", "vol", "pp", "fig", "op", "ca", "pt", "jan", "feb", "mar", "apr", "jun", "jul", "aug",
    "sep", "sept", "oct", "nov", "dec",
];

/// Words that open a sentence far more often than they follow an abbreviation inside one.
const OPENERS: &[&str] = &["the", "he", "she", "it", "they", "we", "this", "these", "there", "however"];
