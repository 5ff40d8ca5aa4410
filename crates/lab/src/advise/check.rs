//! Measures a candidate: at its full size where the budget allows, and otherwise smaller.

use bloomlab_filters::Sizes;
use bloomlab_harness::{Cell, Refusal, Setup};
use bloomlab_results::{Row, Verdict};
use bloomlab_theory::{Confidence, Shape};

use super::sizing::Sized;

/// A check is at the full n if one build takes at most a third of its budget.
const BUDGET_PER_KEY: u64 = 6;

/// The most keys in a smaller check. Such a filter has outgrown most caches.
const SMALL_CHECK_KEYS: u64 = 16_000_000;

/// The most bytes that a checked filter of a chosen size may take.
const CHECK_BYTES: u64 = 1 << 30;

/// Keys built over all trials, and bits. A large filter varies little, and a few of them will do.
const BUILT_KEYS: u64 = 16_000_000;
const BUILT_BITS: u64 = 1 << 33;

/// A weak hash is also measured at this many times fewer keys, to see how its excess grows.
const GROWTH_STEP: u64 = 8;

/// The cells that check a candidate, the largest last.
pub(super) fn cells(sized: &Sized, confidence: Confidence) -> Result<Vec<Cell>, Refusal> {
    let (setup, n) = (&sized.setup, sized.setup.asked.n);
    let on_hand = setup.keys.source.default_n().unwrap_or(u64::MAX);
    let affordable = setup.budget / BUDGET_PER_KEY;
    let most_keys =
        on_hand.min(if n <= affordable { n } else { affordable.min(SMALL_CHECK_KEYS) }).max(1);
    // Halving keeps the load of a filter that is rounded to a power of two.
    let is_small = |halvings: &u32| {
        let is_one_size =
            sized.design.memory(1) == sized.memory && setup.info().sizes == Sizes::Fixed;
        n >> halvings <= most_keys
            && (is_one_size || sized.design.footprint(n) >> halvings <= CHECK_BYTES)
    };
    let largest = (n >> (0..63).find(is_small).unwrap_or(63)).max(1);
    let smaller =
        (largest < n && !setup.mixes_well()).then_some(largest / GROWTH_STEP).filter(|&n| n > 0);
    smaller.into_iter().chain([largest]).map(|n| cell(sized, n, confidence)).collect()
}

fn cell(sized: &Sized, n: u64, confidence: Confidence) -> Result<Cell, Refusal> {
    // A layout that is sized by its floors would come out smaller, where it should be the same.
    let k = sized.design.k(sized.setup.asked.n).filter(|_| sized.setup.info().sizes == Sizes::Any);
    let setup =
        Setup { shape: k.map(|k| Shape { m: sized.memory, k }), ..sized.setup.clone() }.scaled(n);
    let cell = Cell::alone(setup.clone(), confidence)?;
    let affordable = (BUILT_KEYS / n).min(BUILT_BITS / cell.memory.max(1)).max(1);
    if cell.sampling.trials <= affordable {
        return Ok(cell);
    }
    Cell::alone(Setup { trials: Some(affordable), ..setup }, confidence)
}

/// The rate that checks measured beyond what was expected of them, carried to `n` keys. Collisions
/// grow with n, so if two sizes show no slower growth, that is assumed.
pub(super) fn excess(rows: &[Row], n: u64, is_suspect: bool) -> f64 {
    let of = |row: &Row| (row.counted.fpr - row.theory.expected_fpr).max(0.0);
    let is_shown = |row: &Row| row.judged.verdict == Verdict::Worse || is_suspect;
    match rows {
        [.., last] if !is_shown(last) => 0.0,
        [small, large] => {
            let steps = |row: &Row| libm::log(n as f64 / row.asked.n as f64);
            let power = libm::log(of(large) / of(small)) / (steps(small) - steps(large));
            (of(large)
                * libm::exp(
                    if power.is_nan() { 1.0 } else { power.clamp(0.0, 1.0) } * steps(large),
                ))
            .min(1.0)
        }
        _ => rows.last().map_or(0.0, of),
    }
}

/// Whether the check had the user's very keys, or all n of a key set. Anything less is a sample.
pub(super) fn is_whole(cell: &Cell, n: u64) -> bool {
    let (keys, measured) = (&cell.setup.keys, cell.setup.asked.n);
    match keys.source.default_n() {
        Some(members) => keys.has_probe_file && members == n && measured == n,
        // Each of many small filters is whole, however few there are.
        None => measured == n || cell.keys_per_filter().is_some(),
    }
}
