//! Which documents `--lang` keeps.

use isolang::Language;

use super::lines::all_lines;
use crate::{Error, Result};

const OTHER_LANGUAGE: &str = "left out for being in another language";
const UNKNOWN_LANGUAGE: &str = "left out for being in a language that could not be told";
const UNDETECTABLE_LANGUAGE: &str =
    "left out for stating no language, while one given to --lang cannot be told from text";

/// Detection reads a sample from each of so many equal parts of a text, so that no menu or table decides alone.
const SAMPLES: usize = 8;
const SAMPLE_BYTES: usize = 120;

/// Detectors and corpora name the standard member of a macrolanguage where Common Crawl names the whole.
const MACROLANGUAGES: [(&str, &str); 21] = [
    ("als", "sqi"),
    ("arb", "ara"),
    ("ayr", "aym"),
    ("azj", "aze"),
    ("cmn", "zho"),
    ("ekk", "est"),
    ("gaz", "orm"),
    ("gug", "grn"),
    ("khk", "mon"),
    ("kmr", "kur"),
    ("lvs", "lav"),
    ("nob", "nor"),
    ("npi", "nep"),
    ("ory", "ori"),
    ("pbt", "pus"),
    ("pes", "fas"),
    ("plt", "mlg"),
    ("quy", "que"),
    ("swh", "swa"),
    ("uzn", "uzb"),
    ("zsm", "msa"),
];

/// Common Crawl's code for the Bihari languages, a group that ISO 639-3 lacks.
const BIHARI: &str = "bih";

/// The ISO 639-3 code of the first language in a label such as `isl,eng`, `is`, `en-US`, `isl_Latn` or `Icelandic`.
fn code_of(label: &str) -> Option<&'static str> {
    let label = label.trim().trim_start_matches("__label__");
    let tag = label.split([',', '-', '_', ' ']).next()?.to_ascii_lowercase();
    let language = match tag.len() {
        _ if tag == BIHARI => return Some(BIHARI),
        0 | 1 => None,
        2 => Language::from_639_1(&tag),
        3 => Language::from_639_3(&tag).filter(|&language| language != Language::Und),
        // Only major languages go by name: thousands of others have names such as "Even", which may mean anything.
        _ => Language::match_names(move |name| name.eq_ignore_ascii_case(&tag))
            .find(|language| language.to_639_1().is_some()),
    };
    let code = language?.to_639_3();
    Some(MACROLANGUAGES.iter().find(|(member, _)| *member == code).map_or(code, |(_, whole)| whole))
}

/// Refuses what is not an ISO 639-3 code.
pub(super) fn check(code: &str) -> Result<()> {
    let meant = code_of(code);
    if meant.is_some() && code.trim().len() == 3 {
        return Ok(());
    }
    Err(Error::input(format!(
        "{code:?} is not a known language code. Give a three-letter ISO 639-3 code, such as {}",
        meant.unwrap_or("eng, deu, fra or zho")
    )))
}

pub(super) enum Verdict {
    Keep,
    /// With the reason.
    LeaveOut(&'static str),
}

/// The languages to keep; with none, all are kept.
pub(super) struct LanguageFilter {
    wanted: Vec<&'static str>,
    /// Whether the detector knows them all.
    detectable: bool,
}

impl LanguageFilter {
    pub fn new(codes: &[String]) -> Self {
        let wanted: Vec<_> = codes.iter().filter_map(|code| code_of(code)).collect();
        let is_detectable =
            |&code| whatlang::Lang::all().iter().any(|language| code_of(language.code()) == Some(code));
        Self { detectable: wanted.iter().all(is_detectable), wanted }
    }

    /// The verdict on a record by the language that it states; `None` if that is no known language.
    pub fn judge_stated(&self, stated: &str) -> Option<Verdict> {
        let is_wanted = self.wanted.is_empty() || self.wanted.contains(&code_of(stated)?);
        Some(if is_wanted { Verdict::Keep } else { Verdict::LeaveOut(OTHER_LANGUAGE) })
    }

    /// The verdict on a record by the language that it states, or else by its text.
    pub fn judge(&self, stated: &str, text: &str) -> Verdict {
        self.judge_stated(stated).unwrap_or_else(|| {
            let detected = whatlang::detect_lang(&sample(text));
            match detected.and_then(|language| self.judge_stated(language.code())) {
                Some(Verdict::Keep) => Verdict::Keep,
                _ if !self.detectable => Verdict::LeaveOut(UNDETECTABLE_LANGUAGE),
                verdict => verdict.unwrap_or(Verdict::LeaveOut(UNKNOWN_LANGUAGE)),
            }
        })
    }
}

/// Running text from all over `text`: in each part, the start of the longest line.
fn sample(text: &str) -> String {
    if text.len() <= SAMPLES * SAMPLE_BYTES {
        return text.to_owned();
    }
    let edge = |part: usize| text.floor_char_boundary(part * text.len() / SAMPLES);
    let samples = (0..SAMPLES).filter_map(|part| {
        let (_, line) = all_lines(&text[edge(part)..edge(part + 1)]).max_by_key(|(_, line)| line.len())?;
        Some(&line[..line.floor_char_boundary(SAMPLE_BYTES)])
    });
    samples.collect::<Vec<_>>().join(" ")
}
