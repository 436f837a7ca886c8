//! The learned model that turns signals into probabilities, round by round. Its weights are the same for every class.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::inquiry::Inquiry;
use super::round::{Belief, Round};
use super::signals;
use crate::Result;
use crate::index::codec;
use crate::model::{Cascade, Question, Signals};
use crate::progress::Progress;

/// The weights of the method `full`.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ranker(pub(super) Cascade);

impl Ranker {
    /// The one that `examples/train_ranker.rs` wrote into the sources.
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Ranker> = LazyLock::new(|| {
            codec::decode(include_bytes!("ranker.bin")).expect("the built-in weights are whole")
        });
        &BUILT_IN
    }

    /// It as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        codec::encode(self)
    }

    /// The likely members of a class, the likeliest first.
    pub(super) fn rank(&self, inquiry: &Inquiry, progress: &dyn Progress) -> Result<Vec<Belief>> {
        let beliefs = if inquiry.has_examples() { self.0.answer(inquiry, progress)? } else { None };
        Ok(beliefs.unwrap_or_default())
    }
}

impl<'a> Question for &'a Inquiry<'a> {
    const MODES: usize = signals::MODES;
    type Round = Round<'a>;
    type Beliefs = Vec<Belief>;

    fn round(&self, last: Option<&Vec<Belief>>) -> (Round<'a>, Signals) {
        let round = Round::new(self, last.map(Vec::as_slice));
        let signals = signals::measure(&round);
        (round, signals)
    }

    fn conclude(&self, round: &Round, scores: &[f32]) -> Vec<Belief> {
        round.conclude(scores)
    }
}
