//! Which documents `--lang` keeps.

use whatlang::Lang;

use crate::{Error, Result};

const OTHER_LANGUAGE: &str = "left out for being in another language";
const UNKNOWN_LANGUAGE: &str = "left out for being in a language that could not be told";

/// Detection reads this many bytes from the middle of a text, where menus are fewest.
const SAMPLE_BYTES: usize = 1000;

/// The detector names one member of a macrolanguage where Common Crawl names the whole.
const MACROLANGUAGES: [(&str, &str); 3] = [("cmn", "zho"), ("pes", "fas"), ("nob", "nor")];

/// Codes of Common Crawl's headers that the detector lacks.
const HEADER_ONLY: &str = "aar abk asm aym bak bih bis bod bos bre ceb chr cos div dzo eus fao fij fry gla gle glg \
    glv got grn hat hau haw hmn ibo iku ile ina ipk isl kal kas kaz kha kin kir kur lao lif lin ltz lug mfe mlg mlt \
    mon mri msa nau nno nso nya oci orm pus roh run sag san sco smo snd som sot sqi ssw sun sux swa syr tat tgk tir \
    ton tsn tso uig ven vol war wol xho yor zha";

fn canonical(code: &str) -> String {
    let code = code.trim().to_ascii_lowercase();
    MACROLANGUAGES.iter().find(|(member, _)| *member == code).map_or(code, |(_, whole)| (*whole).to_owned())
}

/// Refuses a code that no header and no detection can give.
pub(super) fn check(code: &str) -> Result<()> {
    let wanted = canonical(code);
    let detected = Lang::all().iter().any(|language| canonical(language.code()) == wanted);
    if detected || HEADER_ONLY.split(' ').any(|known| known == wanted) {
        return Ok(());
    }
    let named = Lang::all().iter().find(|language| language.eng_name().eq_ignore_ascii_case(&wanted));
    let example = named.map_or("eng, deu, fra or zho".to_owned(), |language| canonical(language.code()));
    Err(Error::input(format!(
        "{code:?} is not a known language code. Give a three-letter ISO 639-3 code, such as {example}"
    )))
}

/// The languages to keep; with none, all are kept.
pub(super) struct LanguageFilter(Vec<String>);

impl LanguageFilter {
    pub fn new(codes: &[String]) -> Self {
        Self(codes.iter().map(|code| canonical(code)).collect())
    }

    /// Why a record with this list of codes, main language first, is left out.
    pub fn objection_to_header(&self, header: &str) -> Option<&'static str> {
        let main = header.split(',').next().unwrap_or_default();
        (!self.0.is_empty() && !self.0.contains(&canonical(main))).then_some(OTHER_LANGUAGE)
    }

    /// Why a text of unstated language is left out.
    pub fn objection_to_text(&self, text: &str) -> Option<&'static str> {
        if self.0.is_empty() {
            return None;
        }
        let start = text.floor_char_boundary(text.len().saturating_sub(SAMPLE_BYTES) / 2);
        let sample = &text[start..text.floor_char_boundary(start + SAMPLE_BYTES)];
        match whatlang::detect_lang(sample) {
            Some(language) => self.objection_to_header(language.code()),
            None => Some(UNKNOWN_LANGUAGE),
        }
    }
}
