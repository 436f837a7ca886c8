//! The percentile bootstrap.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const SAMPLES: usize = 2000;

/// A 95% interval for `statistic`, from samples of `items` that are drawn with replacement. Samples for which it is
/// NaN are left out, and if all are, so are both ends.
pub(crate) fn bootstrap_interval<T>(items: &[T], statistic: impl Fn(&[&T]) -> f64) -> [f64; 2] {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut draw = || Vec::from_iter(items.iter().map(|_| &items[random.random_range(0..items.len())]));
    let mut values: Vec<f64> =
        (0..SAMPLES).map(|_| statistic(&draw())).filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    [values.get(tail), values.iter().nth_back(tail)].map(|end| end.copied().unwrap_or(f64::NAN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_mean_is_about_two_standard_errors_wide_on_each_side() {
        // The standard error is 0.05.
        let items: Vec<f64> = (0..100).map(|number| f64::from(number % 2)).collect();
        let [low, high] = bootstrap_interval(&items, |sample| sample.iter().copied().sum::<f64>() / 100.0);
        assert!((low - 0.402).abs() < 0.015 && (high - 0.598).abs() < 0.015, "{low} {high}");
        assert!(bootstrap_interval(&items, |_| f64::NAN)[0].is_nan());
    }
}
