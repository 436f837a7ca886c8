//! An ensemble of small neural networks for a yes-or-no label. Each has one hidden layer of rectified units, and
//! they are trained side by side with Adam (Kingma & Ba 2015), weight decay and dropout of their inputs.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::dense::{SLAB, add_scaled, combine};
use super::sigmoid;

/// Each has [`SLAB`] hidden units.
const MEMBERS: usize = 3;
const UNITS: usize = MEMBERS * SLAB;
/// An input counts as no more than so many standard deviations from its mean.
const CLIP: f32 = 4.0;
const BATCH: usize = 256;
const EPOCHS: usize = 5;
/// The first step size, which falls to zero.
const RATE: f32 = 0.003;
/// Both are high, because the cases come from few sources and the network must hold for others.
const DECAY: f32 = 1.0;
const DROPOUT: f32 = 0.25;

/// A row with its label.
pub struct Case {
    pub inputs: Vec<f32>,
    pub label: bool,
    pub weight: f32,
    /// Labels may be noisy: how likely it is to be yes if the truth is no, and if the truth is yes.
    pub noise: [f32; 2],
}

impl Case {
    /// The slope of its log loss at these log-odds of the truth.
    fn slope(&self, odds: f32) -> f32 {
        let truth = sigmoid(odds.into()) as f32;
        let [if_no, if_yes] = self.noise.map(|yes| if self.label { yes } else { 1.0 - yes });
        let posterior = truth * if_yes / (truth * if_yes + (1.0 - truth) * if_no).max(f32::MIN_POSITIVE);
        self.weight * (truth - posterior)
    }
}

/// A trained ensemble.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    /// For each input, its mean and the reciprocal of its standard deviation.
    scales: Vec<[f32; 2]>,
    /// Rows of [`UNITS`]: one for each input, one of biases, and one of output weights. Then each member's output bias.
    weights: Vec<f32>,
}

impl Network {
    /// Trains on `cases`, which all have as many inputs. Dropout spares the `last` so many.
    pub fn fit(cases: &[&Case], last: usize) -> Self {
        let (width, mut random) = (cases[0].inputs.len(), ChaCha8Rng::seed_from_u64(0));
        let spread = (width as f32).sqrt().recip();
        let weights =
            (0..(width + 2) * UNITS + MEMBERS).map(|_| random.random_range(-spread..spread)).collect();
        let mut network = Self { scales: scales(cases), weights };
        let mut adam = Adam::new(network.weights.len());
        let mut order = cases.to_vec();
        let steps = EPOCHS * cases.len().div_ceil(BATCH);
        for _ in 0..EPOCHS {
            order.shuffle(&mut random);
            for batch in order.chunks(BATCH) {
                let gradient = network.gradient(batch, width - last, &mut random);
                let rate = RATE * (1.0 - adam.steps as f32 / steps as f32);
                adam.step(&mut network.weights, &gradient, rate);
            }
        }
        network
    }

    /// The log-odds that the truth of `row` is yes.
    pub fn score(&self, row: impl Iterator<Item = f32>) -> f32 {
        let mut inputs = Vec::with_capacity(self.scales.len() + 1);
        self.standardise(row, &mut inputs);
        self.outputs(&self.hidden(&inputs)).iter().sum::<f32>() / MEMBERS as f32
    }

    /// Replaces `inputs` with those of `row`, and a last one for the biases.
    fn standardise(&self, row: impl Iterator<Item = f32>, inputs: &mut Vec<(u32, f32)>) {
        let values =
            row.zip(&self.scales).map(|(value, [mean, scale])| ((value - mean) * scale).clamp(-CLIP, CLIP));
        inputs.clear();
        inputs.extend((0..).zip(values.chain([1.0])));
    }

    fn hidden(&self, inputs: &[(u32, f32)]) -> [f32; UNITS] {
        let mut hidden = [0.0; UNITS];
        combine(&self.weights, inputs, &mut hidden);
        hidden.map(|unit| unit.max(0.0))
    }

    /// The weights after those of the hidden layer.
    fn last_layer(&self) -> usize {
        (self.scales.len() + 1) * UNITS
    }

    fn outputs(&self, hidden: &[f32; UNITS]) -> [f32; MEMBERS] {
        let (weights, biases) = self.weights[self.last_layer()..].split_at(UNITS);
        std::array::from_fn(|member| {
            biases[member]
                + (member * SLAB..(member + 1) * SLAB).map(|unit| hidden[unit] * weights[unit]).sum::<f32>()
        })
    }

    /// Of the log loss on `batch`. The first so many inputs are `droppable`.
    fn gradient(&self, batch: &[&Case], droppable: usize, random: &mut ChaCha8Rng) -> Vec<f32> {
        let mut gradient = vec![0.0; self.weights.len()];
        let (of_hidden, of_last) = gradient.split_at_mut(self.last_layer());
        let (mut inputs, mut errors) = (Vec::new(), Vec::new());
        let mut columns: Vec<_> = (0..=self.scales.len()).map(|_| Vec::with_capacity(batch.len())).collect();
        let mut draws = vec![0u8; droppable];
        for (index, case) in (0..).zip(batch) {
            self.standardise(case.inputs.iter().copied(), &mut inputs);
            random.fill(&mut draws[..]);
            for (input, &draw) in inputs.iter_mut().zip(&draws) {
                input.1 *= f32::from(f32::from(draw) >= 256.0 * DROPOUT) / (1.0 - DROPOUT);
            }
            let hidden = self.hidden(&inputs);
            for (member, output) in self.outputs(&hidden).into_iter().enumerate() {
                let error = case.slope(output);
                let units = member * SLAB..(member + 1) * SLAB;
                add_scaled(&mut of_last[units.clone()], error, &hidden[units.clone()]);
                of_last[UNITS + member] += error;
                errors.extend(units.map(|unit| {
                    f32::from(hidden[unit] > 0.0) * error * self.weights[self.last_layer() + unit]
                }));
            }
            columns.iter_mut().zip(&inputs).for_each(|(column, input)| column.push((index, input.1)));
        }
        of_hidden.chunks_mut(UNITS).zip(&columns).for_each(|(row, column)| combine(&errors, column, row));
        gradient
    }
}

fn scales(cases: &[&Case]) -> Vec<[f32; 2]> {
    let mut sums = vec![[0.0; 2]; cases[0].inputs.len()];
    for (sum, &value) in cases.iter().flat_map(|case| (0..).zip(&case.inputs)) {
        sums[sum] = [sums[sum][0] + f64::from(value), sums[sum][1] + f64::from(value * value)];
    }
    let scale = |sums: [f64; 2]| {
        let [mean, square] = sums.map(|sum| sum / cases.len() as f64);
        [mean as f32, (square - mean * mean + 1e-8).sqrt().recip() as f32]
    };
    sums.into_iter().map(scale).collect()
}

struct Adam {
    /// For each weight, the running means of its gradient and of the square of that.
    moments: Vec<[f32; 2]>,
    steps: i32,
}

impl Adam {
    const MEMORY: [f32; 2] = [0.9, 0.995];

    fn new(weights: usize) -> Self {
        Self { moments: vec![[0.0; 2]; weights], steps: 0 }
    }

    fn step(&mut self, weights: &mut [f32], gradient: &[f32], rate: f32) {
        self.steps += 1;
        let [first, second] = Self::MEMORY;
        let unbias = Self::MEMORY.map(|memory| (1.0 - libm::powf(memory, self.steps as f32)).recip());
        for ((weight, slope), [mean, square]) in weights.iter_mut().zip(gradient).zip(&mut self.moments) {
            *mean = first * *mean + (1.0 - first) * slope;
            *square = second * *square + (1.0 - second) * slope * slope;
            *weight -= rate * (*mean * unbias[0] / ((*square * unbias[1]).sqrt() + 1e-6) + DECAY * *weight);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learns_what_no_linear_model_can_through_noisy_labels() {
        // The truth is whether a number is the middle one of three, but 60% of the others are labelled yes too.
        let row = |n: usize| vec![(n % 3) as f32; 6];
        let case = |n: usize| Case {
            inputs: row(n),
            label: n % 3 == 1 || n / 3 % 5 < 3,
            weight: 1.0,
            noise: [0.6, 1.0],
        };
        let cases: Vec<Case> = (0..12_000).map(case).collect();
        let network = Network::fit(&cases.iter().collect::<Vec<_>>(), 0);
        assert_eq!([0, 1, 2].map(|n| network.score(row(n).into_iter()) > 0.0), [false, true, false]);
    }
}
