//! The learned model that turns signals into probabilities, round by round. Its weights are the same for every class.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::inquiry::Inquiry;
use super::round::{Belief, Round};
use super::signals::Signals;
use crate::Result;
use crate::index::codec;
use crate::model::Network;
use crate::progress::Progress;

/// The weights of the method `full`.
#[derive(Default, Serialize, Deserialize)]
pub struct Ranker {
    /// The columns that it was trained on.
    pub(super) signals: Vec<String>,
    pub(super) rounds: Vec<Network>,
}

impl Ranker {
    /// The one that `examples/train_ranker.rs` wrote into the sources.
    pub(super) fn built_in() -> &'static Self {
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
        let mut beliefs = None;
        for network in self.rounds.iter().filter(|_| inquiry.has_examples()) {
            progress.checkpoint()?;
            let round = Round::new(inquiry, beliefs.as_deref());
            let signals = Signals::of(&round);
            assert_eq!(signals.names, self.signals, "the signals have changed since the ranker was trained");
            beliefs = Some(judge(network, &round, &signals));
        }
        Ok(beliefs.unwrap_or_default())
    }
}

/// The beliefs that `round` ends with.
pub(super) fn judge(network: &Network, round: &Round, signals: &Signals) -> Vec<Belief> {
    let scores = round.each(|index| network.score(signals.row(index)));
    round.conclude(&scores)
}
