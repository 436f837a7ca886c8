//! Makes JSON of what common writers emit in its place.

use std::fmt::Write;

/// What Python writes for a number that is not finite.
const NON_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// `line` with `null` for each number that is not finite, escapes for raw control characters, and U+FFFD for half a
/// surrogate pair. Also whether there was such a half, since that changes the text.
pub(super) fn repair(line: &str) -> (String, bool) {
    let mut json = String::with_capacity(line.len());
    let (mut rest, mut in_string, mut mended) = (line, false, false);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '\\' if in_string => match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
                (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => {
                    length = 12;
                    json.push_str(&rest[..length]);
                }
                (Some(0xd800..0xe000), _) => {
                    (length, mended) = (6, true);
                    json.push(char::REPLACEMENT_CHARACTER);
                }
                _ => {
                    length = rest.ceil_char_boundary(2);
                    json.push_str(&rest[..length]);
                }
            },
            '\0'..' ' if in_string => _ = write!(json, "\\u{:04x}", u32::from(next)),
            _ if !in_string
                && let Some(number) = NON_FINITE.iter().find(|&number| rest.starts_with(number)) =>
            {
                length = number.len();
                json.push_str("null");
            }
            _ => {
                in_string ^= next == '"';
                json.push(next);
            }
        }
        rest = &rest[length..];
    }
    (json, mended)
}

/// The value of the `\uXXXX` escape that `text` starts with.
fn code_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}
