//! Lays out MUC-4, and the predictions that two systems made for it.

use std::collections::BTreeMap;
use std::io::Read;

use flate2::read::GzDecoder;
use serde::Deserialize;

/// What the catalogue calls the archive, GRIT's output, and the predictions of Du & Cardie.
pub(super) const SOURCES: [&str; 3] = ["muc", "grit", "du-cardie"];

/// GRIT's name for each role, and ours.
const ROLES: [(&str, &str); 5] = [
    ("PerpInd", "perp_individual_id"),
    ("PerpOrg", "perp_organization_id"),
    ("Target", "phys_tgt_id"),
    ("Victim", "hum_tgt_name"),
    ("Weapon", "incident_instrument_id"),
];

/// Each file of the folder `muc4` with its path. `None` if one of `files` is not of its format.
pub(super) fn lay_out(files: &BTreeMap<&str, Vec<u8>>) -> Option<Vec<(String, Vec<u8>)>> {
    let [archive, grit, du_cardie] = SOURCES.map(|name| files.get(name));
    let mut laid = texts_and_keys(archive?)?;
    laid.push(("muc4/grit_2021_pred.json".to_owned(), predictions(grit?)?));
    laid.push(("muc4/du_cardie_2020/pred.json".to_owned(), du_cardie?.clone()));
    Some(laid)
}

fn texts_and_keys(archive: &[u8]) -> Option<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries().ok()? {
        let mut entry = entry.ok()?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        // The archive was made on a Mac, which adds a hidden file for each one.
        let is_plain = |path: &&str| !path.split('/').any(|part| part.is_empty() || part.starts_with('.'));
        if let Some(path) = path.strip_prefix("muc34/TASK/CORPORA/").filter(is_plain) {
            let mut content = Vec::new();
            entry.read_to_end(&mut content).ok()?;
            files.push((format!("muc4/raw/{path}"), content));
        }
    }
    (!files.is_empty()).then_some(files)
}

/// GRIT's output as the fillers of each text and role. It calls the text TST3-MUC4-0001 "30001".
fn predictions(output: &[u8]) -> Option<Vec<u8>> {
    #[derive(Deserialize)]
    struct Text {
        /// By role, the mentions of each entity.
        pred_extracts: BTreeMap<String, Vec<Vec<String>>>,
    }
    let convert = |(id, Text { pred_extracts }): (String, Text)| {
        let (part, number) = id.split_at_checked(1)?;
        let fillers = ROLES.iter().map(|&(theirs, ours)| Some((ours, pred_extracts.get(theirs)?.concat())));
        Some((format!("TST{part}-MUC4-{number}"), fillers.collect::<Option<BTreeMap<_, _>>>()?))
    };
    let texts: BTreeMap<String, Text> = serde_json::from_slice(output).ok()?;
    serde_json::to_vec(&texts.into_iter().map(convert).collect::<Option<BTreeMap<_, _>>>()?).ok()
}
