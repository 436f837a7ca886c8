//! Places values along an axis, and chooses round ones to label.

use super::Axis;

/// An axis has about so many steps between labels.
const STEPS: f64 = 5.0;

pub(super) struct Scale {
    low: f64,
    high: f64,
    /// Values and their labels, from one end to the other.
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// The shortest scale with round ends that holds `values` and those that `axis` asks for.
    pub fn new(axis: &Axis, values: impl Iterator<Item = f64>) -> Self {
        let values = values.chain(axis.included.iter().copied()).filter(|value| value.is_finite());
        let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = match ends.unwrap_or((0.0, 1.0)) {
            (low, high) if high - low > 1e-9 * high.abs() => (low, high),
            (low, high) => (low.min(0.0), if high > 0.0 { high } else { 1.0 }),
        };

        let least_step = (high - low) / STEPS;
        let power = libm::exp10(libm::log10(least_step).floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= 0.75 * least_step);
        let step = step.unwrap_or(10.0) * power;
        // Rounding must not add a step to an end that is already round.
        let first = (low / step + 1e-6).floor() as i64;
        let last = ((high / step - 1e-6).ceil() as i64).max(first + 1);
        let decimals = (-libm::log10(step) - 1e-6).ceil().max(0.0) as usize;
        let ticks = (first..=last)
            .map(|number| number as f64 * step)
            .map(|value| (value, label(value, decimals)))
            .collect();
        Self { low: first as f64 * step, high: last as f64 * step, ticks }
    }

    /// Where `value` lies: 0 at the low end and 1 at the high one.
    pub fn place(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }
}

fn label(value: f64, decimals: usize) -> String {
    match value {
        1e3.. if decimals == 0 => indicatif::HumanCount(value.round() as u64).to_string(),
        _ => format!("{value:.decimals$}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> String {
        let ticks = Scale::new(&axis, values.iter().copied()).ticks;
        ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn labels_are_round_and_span_the_values() {
        let axis = || Axis::new("");
        assert_eq!(labels(axis(), &[0.8, 0.95]), "0.80 0.85 0.90 0.95");
        assert_eq!(labels(axis().including(0.0), &[700.0, 3900.0]), "0 1,000 2,000 3,000 4,000");
        assert_eq!(labels(axis(), &[3.0, f64::NAN]), "0.0 0.5 1.0 1.5 2.0 2.5 3.0");
        assert_eq!(labels(axis(), &[]), "0.0 0.2 0.4 0.6 0.8 1.0");
    }
}
