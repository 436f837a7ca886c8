//! Pools the scores of a word's mentions, sentences and document into one row for the trees.

use super::features::{Featurised, Mention};

/// Stands for the score of something that is not there.
const ABSENT: f32 = -12.0;
/// A word none of whose mentions scores this much is not a filler.
const LOWEST: f32 = -5.0;

/// The log-odds that the regressions give to the parts of a document, each by role. Those of the document
/// and of a sentence end with one more, for any role.
pub(super) struct Scored {
    pub document: Vec<f32>,
    pub sentences: Vec<Vec<f32>>,
    pub mentions: Vec<Vec<f32>>,
    pub candidates: Vec<Vec<f32>>,
}

/// A word that may fill a role.
pub(super) struct Pooled {
    pub candidate: usize,
    pub role: usize,
    pub row: Vec<f32>,
}

fn highest(scores: impl IntoIterator<Item = f32>) -> f32 {
    scores.into_iter().fold(ABSENT, f32::max)
}

pub(super) fn pool(featurised: &Featurised, scored: &Scored) -> Vec<Pooled> {
    let roles = scored.document.len() - 1;
    let mut pools = Pools {
        featurised,
        scored,
        by_candidate: vec![vec![ABSENT; roles]; featurised.candidates.len()],
        by_sentence: vec![vec![ABSENT; roles]; featurised.sentences.len()],
        ranked: Vec::new(),
    };
    for (mention, scores) in featurised.mentions.iter().zip(&scored.mentions) {
        for best in [&mut pools.by_candidate[mention.candidate], &mut pools.by_sentence[mention.sentence]] {
            best.iter_mut().zip(scores).for_each(|(best, &score)| *best = best.max(score));
        }
    }
    pools.ranked =
        (0..roles).map(|role| descending(pools.by_candidate.iter().map(|best| best[role]))).collect();
    let pairs =
        (0..featurised.candidates.len()).flat_map(|candidate| (0..roles).map(move |role| (candidate, role)));
    let likely = pairs.filter(|&(candidate, role)| pools.by_candidate[candidate][role] >= LOWEST);
    likely.map(|(candidate, role)| pools.pooled(candidate, role)).collect()
}

fn descending(scores: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores: Vec<f32> = scores.collect();
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    scores
}

struct Pools<'a> {
    featurised: &'a Featurised<'a>,
    scored: &'a Scored,
    /// The best mention's score for each role, in each candidate and in each sentence.
    by_candidate: Vec<Vec<f32>>,
    by_sentence: Vec<Vec<f32>>,
    /// For each role, the candidates' best scores in descending order.
    ranked: Vec<Vec<f32>>,
}

impl Pools<'_> {
    fn pooled(&self, candidate: usize, role: usize) -> Pooled {
        let Self { featurised, scored, .. } = *self;
        let (mentions, roles) = (&featurised.candidates[candidate].mentions, self.ranked.len());
        let score = |mention: usize| scored.mentions[mention][role];
        let own = descending(mentions.iter().map(|&mention| score(mention)));
        let best = mentions.iter().copied().find(|&mention| score(mention) == own[0]).unwrap_or(mentions[0]);
        let Mention { sentence, group, token, .. } = featurised.mentions[best];
        let relevance = |sentence: usize, role: usize| {
            scored.sentences.get(sentence).map_or(ABSENT, |scores| scores[role])
        };
        let in_sentences = |role| {
            highest(mentions.iter().map(|&mention| relevance(featurised.mentions[mention].sentence, role)))
        };
        let word = &featurised.sentences[sentence].tokens[token];
        let heads = |&&mention: &&usize| {
            let Mention { sentence, group, token, .. } = featurised.mentions[mention];
            featurised.sentences[sentence].groups[group].head == token
        };
        let mut row = vec![
            own[0],
            own.get(1).copied().unwrap_or(ABSENT),
            own.iter().sum::<f32>() / own.len() as f32,
            score(mentions[0]),
            own.len() as f32,
            mentions.iter().filter(heads).count() as f32 / own.len() as f32,
            scored.candidates[candidate][role],
            scored.candidates[candidate][role] + own[0],
            scored.candidates[candidate][role] + own[0] + scored.document[role],
            own[0] - self.ranked[role][0],
            own[0] - self.by_sentence[sentence][role],
            own[0]
                - highest(
                    (0..roles)
                        .filter(|&other| other != role)
                        .map(|other| self.by_candidate[candidate][other]),
                ),
            self.ranked[role].partition_point(|&other| other > own[0]) as f32,
            self.ranked[role][0],
            scored.document[role],
            scored.document[roles],
            relevance(sentence, role),
            relevance(sentence, roles),
            relevance(sentence.wrapping_sub(1), roles),
            relevance(sentence + 1, roles),
            relevance(0, roles),
            in_sentences(role),
            in_sentences(roles),
            sentence as f32,
            featurised.mentions[mentions[0]].sentence as f32,
            featurised.sentences.len() as f32,
            f32::from(word.is_name()),
            f32::from(word.sense.is_some()),
            (token - featurised.sentences[sentence].groups[group].tokens.start) as f32,
        ];
        row.extend(self.relatives(mentions, role));
        for other in 0..roles {
            row.extend([
                f32::from(other == role),
                self.by_candidate[candidate][other],
                self.by_sentence[sentence][other],
                self.ranked[other][0],
            ]);
        }
        Pooled { candidate, role, row }
    }

    /// The best scores of the words that stand with any of `mentions`: earlier in its group, later in it,
    /// and in the same list or apposition.
    fn relatives(&self, mentions: &[usize], role: usize) -> [f32; 3] {
        const REACH: usize = 12;
        let all = &self.featurised.mentions;
        let mut best = [ABSENT; 3];
        for &index in mentions {
            let own = all[index];
            let groups = &self.featurised.sentences[own.sentence].groups;
            let list = |group: usize| groups[group].leader.unwrap_or(group);
            let near = &all[index.saturating_sub(REACH)..all.len().min(index + REACH)];
            for other in
                near.iter().filter(|other| other.sentence == own.sentence && other.candidate != own.candidate)
            {
                let relation = match other.group == own.group {
                    true => usize::from(other.token > own.token),
                    false if list(other.group) == list(own.group) => 2,
                    false => continue,
                };
                best[relation] = best[relation].max(self.by_candidate[other.candidate][role]);
            }
        }
        best
    }
}
