//! The share of a probe log that one filter passes.
//!
//! Each distinct key is a false positive or not, for good. So the mean share is the plain rate, but
//! one hot key can make it most of the traffic.

use libm::{erfc, sqrt};

/// How unlucky a filter is still allowed for.
pub const UNLUCKY: f64 = 1e-3;

/// The normal quantile of [`UNLUCKY`].
pub const UNLUCKY_Z: f64 = 3.0902;

/// Shares are resolved to this many steps, which adapt to the size of the answer.
const STEPS: usize = 2000;

/// The keys that are taken one by one. Any others are too light for the shape of their sum to matter.
const HOT_KEYS: usize = 2000;

/// The share of the lines that the unluckiest filter in a thousand passes, given each distinct key's
/// number of lines and the chance that it is a false positive.
pub fn unlucky_share(repeats: &[u32], rate: f64) -> f64 {
    let total: f64 = repeats.iter().map(|&lines| f64::from(lines)).sum();
    let mut sorted = repeats.to_vec();
    let hot_count = HOT_KEYS.min(sorted.len());
    if hot_count < sorted.len() {
        sorted.select_nth_unstable_by(hot_count, |a, b| b.cmp(a));
    }
    let (hot, cold) = sorted.split_at_mut(hot_count);
    hot.sort_unstable();
    let sums = |keys: &[u32]| {
        let shares = keys.iter().map(|&lines| f64::from(lines) / total);
        shares.fold((0.0, 0.0), |(sum, squares), share| (sum + share, squares + share * share))
    };
    let ((hot_sum, hot_squares), (cold_sum, cold_squares)) = (sums(hot), sums(cold));
    let deviation = |squares: f64| sqrt(squares * rate * (1.0 - rate));

    // Cantelli's inequality bounds the hot keys' part of the answer, and so sets the step.
    let bound = (rate * hot_sum + deviation(hot_squares) * sqrt(2.0 / UNLUCKY)).min(hot_sum);
    let step = (bound / STEPS as f64).max(f64::MIN_POSITIVE);
    let mut chances = vec![0.0; STEPS + 1];
    chances[0] = 1.0;
    for &lines in &*hot {
        // A share between two steps is split between them, which keeps its mean.
        let steps = (f64::from(lines) / total / step).min(STEPS as f64);
        let (whole, part) = (steps as usize, steps.fract());
        for from in (0..=STEPS).rev() {
            let moved = chances[from] * rate;
            chances[from] -= moved;
            chances[(from + whole + 1).min(STEPS)] += moved * part;
            chances[(from + whole).min(STEPS)] += moved * (1.0 - part);
        }
    }

    let (cold_mean, cold_deviation) = (rate * cold_sum, deviation(cold_squares).max(1e-300));
    let chance_above = |share: f64| -> f64 {
        let beyond = |at: usize| (share - at as f64 * step - cold_mean) / cold_deviation;
        let tail = |(at, chance): (usize, &f64)| chance * 0.5 * erfc(beyond(at) / sqrt(2.0));
        chances.iter().enumerate().map(tail).sum()
    };
    let (mut low, mut high) = (0.0, (bound + cold_mean + 5.0 * cold_deviation).min(1.0));
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        *if chance_above(middle) >= UNLUCKY { &mut low } else { &mut high } = middle;
    }
    high.max(rate)
}

#[cfg(test)]
mod tests {
    use super::unlucky_share;

    #[test]
    fn equal_keys_give_the_binomial_quantile() {
        // P(X > 21) is 0.00065 and P(X > 20) is 0.0015 for 1,000 keys at 1%.
        assert!((unlucky_share(&[3; 1000], 0.01) - 0.021).abs() < 2e-4);
        // For 100,000 keys the quantile is 1,099.
        assert!((unlucky_share(&[3; 100_000], 0.01) - 0.01099).abs() < 5e-5);
    }

    #[test]
    fn a_hot_key_counts_if_one_filter_in_a_thousand_passes_it() {
        let mut repeats = vec![1; 10_000];
        repeats.push(10_000);
        assert!((0.5..0.51).contains(&unlucky_share(&repeats, 0.01)));
        assert!(unlucky_share(&repeats, 1e-4) < 1e-3);
    }
}
