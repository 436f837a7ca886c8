//! Boilerplate that varies near a name: "We deliver to cities such as Zorblat with ‹anything›".
//!
//! Exact copies share a wording, and are one sighting from the start. These share only one side.

use super::evidence::Sighting;

/// People repeat a phrase too, but not so often and in more than half of a name's sightings.
const LEAST_COPIES: usize = 20;

/// One name's `sightings` with just the first from a template, if most of them are from one.
pub(super) fn counted_once(sightings: &[Sighting]) -> Option<Vec<Sighting>> {
    (0..2).filter(|_| sightings.len() >= LEAST_COPIES).find_map(|side| {
        let mut hashes: Vec<Option<u32>> = sightings.iter().map(|sighting| sighting.sides[side]).collect();
        // What more than half have is in the middle.
        let template = (*hashes.select_nth_unstable(sightings.len() / 2).1)?;
        let mut copies = 0;
        let is_kept = |sighting: &&Sighting| {
            let is_copy = sighting.sides[side] == Some(template);
            copies += usize::from(is_copy);
            !is_copy || copies == 1
        };
        let kept = sightings.iter().filter(is_kept).copied().collect();
        (copies >= LEAST_COPIES && 2 * copies > sightings.len()).then_some(kept)
    })
}
