//! Turns bytes into text. `encoding_rs` decodes, and `chardetng` guesses for a page that declares nothing.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::lines::all_lines;

/// How much of a page its encoding is guessed from.
const SAMPLE_BYTES: usize = 1024;

/// `bytes` as text, and whether any had to be replaced.
pub(super) fn utf8(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    UTF_8.decode_without_bom_handling(bytes)
}

/// The text of a whole file: UTF-8, unless a byte order mark says UTF-16. The error is the number of the first
/// line that is not.
pub(super) fn file_text(bytes: &[u8]) -> Result<Cow<'_, str>, usize> {
    match UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, _, true) => Err(first_line_with(char::REPLACEMENT_CHARACTER, &text)),
    }
}

/// The number of the first line of `text` that holds `character`.
pub(super) fn first_line_with(character: char, text: &str) -> usize {
    all_lines(text).find(|(_, line)| line.contains(character)).map_or(1, |(number, _)| number)
}

/// The encoding that the byte order mark at `start` names, unless that is UTF-8.
pub(super) fn marked_as_other(start: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(start).map(|(encoding, _)| encoding).filter(|&encoding| encoding != UTF_8)
}

/// The encoding that a parameter such as `charset="koi8-r"` names in `text`.
pub(super) fn named(text: &[u8], parameter: &str) -> Option<&'static Encoding> {
    let text = utf8(text).0.to_ascii_lowercase();
    let value =
        text.split_once(parameter)?.1.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
    let label = value.split([' ', '"', '\'', ';', ',']).next()?;
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// The encoding that a browser would take `page` from `url` to be in. The page may be `cut` inside a character.
pub(super) fn guess(page: &[u8], url: &str, cut: bool) -> &'static Encoding {
    let url = url::Url::parse(url).ok();
    let top_level_domain = url.as_ref().and_then(|url| url.domain()?.rsplit('.').next());
    // The detector panics on capitals, which the host of an unusual scheme keeps.
    let top_level_domain = top_level_domain.map(|label| label.as_bytes().to_ascii_lowercase());
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and learns nothing from words of ASCII. None of these bytes is part of a character.
    let words = page.split_inclusive(|byte| matches!(byte, b' ' | b'\n' | b'<' | b'>'));
    let sample: Vec<u8> =
        words.filter(|word| !word.is_ascii()).flatten().copied().take(SAMPLE_BYTES).collect();
    detector.feed(&sample, !cut && sample.len() < SAMPLE_BYTES);
    detector.guess(top_level_domain.as_deref(), Utf8Detection::Allow)
}
