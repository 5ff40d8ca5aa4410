//! Sizing, variance, intervals and plans, against enumeration, worked examples and invariants.

use bloomlab_theory::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SPLIT: Geometry = Geometry {
    model: |k| Model::SplitBlock { block_bits: 32 * u64::from(k) },
    cell_bits: 1,
    max_k: 16,
};
const WORD: Geometry =
    Geometry { model: |_| Model::Blocked { block_bits: 64 }, ..Geometry::WHOLE_ARRAY };

/// The mean and relative variance of the rate over every way to put `n` keys in one 4-bit block.
fn enumerate_block(n: u32, k: u32) -> (f64, f64) {
    let outcomes = 4u32.pow(n * k);
    let rates: Vec<f64> = (0..outcomes)
        .map(|outcome| (0..n * k).fold(0u8, |set, probe| set | 1 << (outcome >> (2 * probe) & 3)))
        .map(|set| (f64::from(set.count_ones()) / 4.0).powi(k as i32))
        .collect();
    let mean = rates.iter().sum::<f64>() / f64::from(outcomes);
    let square = rates.iter().map(|rate| rate * rate).sum::<f64>() / f64::from(outcomes);
    (mean, square / mean / mean - 1.0)
}

#[test]
fn one_block_agrees_with_enumeration() {
    for (n, k) in [(1, 3), (2, 2), (3, 2), (2, 4)] {
        let formula = Formula::new(Model::Blocked { block_bits: 4 }, 4, k);
        let (mean, variance) = enumerate_block(n, k);
        assert!((formula.rate(n.into()) - mean).abs() < 1e-12);
        assert!((formula.variance(n.into()) - variance).abs() < 1e-12);
    }
}

#[test]
fn the_worked_interval_is_reproduced() {
    let counts =
        Counts { trials: 1, queries_per_trial: 100_000, hits: 1100, hits_squared: 1100 * 1100 };
    let interval = Confidence::for_cells(1).interval(counts, 0.01, 0.0016);
    assert!((interval.low / 0.01 - 0.97245).abs() < 1e-5, "{interval:?}");
    assert!((interval.high / 0.01 - 1.23918).abs() < 1e-5, "{interval:?}");
    assert_eq!(interval.verdict(0.01), Verdict::Inconclusive);
}

#[test]
fn zero_hits_give_an_upper_bound() {
    let counts = Counts { trials: 32, queries_per_trial: 1000, hits: 0, hits_squared: 0 };
    let interval = Confidence::for_cells(1).interval(counts, 1e-9, 0.0);
    assert_eq!(interval.low, 0.0);
    // The exact Poisson bound at this risk is ln(120) = 4.79 hits.
    assert!((interval.high * 32_000.0 - 4.79).abs() < 0.05, "{interval:?}");
}

#[test]
fn filling_a_hundred_million_keys_drops_far_fewer_than_the_final_rate() {
    let n = 100_000_000;
    let shape = Geometry::WHOLE_ARRAY.shape(Request::new(n, Size::Rate(0.01))).unwrap();
    let dropped = wrongly_dropped(n, |held| Geometry::WHOLE_ARRAY.formula(shape).rate(held));
    assert!((165_000.0..167_000.0).contains(&dropped), "{dropped}");
}

#[test]
fn a_32_bit_floor_is_2_3_percent_at_a_hundred_million_keys() {
    let floor = hash_floor(100_000_000, 32.0);
    assert!((floor - 0.02301).abs() < 1e-5);
    assert!((implied_hash_bits(100_000_000, floor) - 32.0).abs() < 1e-6);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn sizing_for_a_rate_is_the_smallest_over_all_k(size in 0.0..6.0f64, rate in -6.0..-0.5f64) {
        let request = Request::new(10f64.powf(size) as u64, Size::Rate(10f64.powf(rate)));
        for geometry in [Geometry::WHOLE_ARRAY, SPLIT, WORD] {
            let shape = geometry.shape(request).unwrap();
            prop_assert!(geometry.formula(shape).rate(request.n) <= 10f64.powf(rate));
            for k in 1..=geometry.max_k.min(24) {
                prop_assert!(geometry.shape(request.with_k(k)).unwrap().m >= shape.m, "k = {}", k);
            }
        }
    }

    #[test]
    fn formulas_are_ordered_and_finite(n in 1..100_000u64, blocks in 1..5000u64, k in 1..=MAX_K) {
        let formula = |model| Formula::new(model, blocks * 512, k);
        let models = [Model::Textbook, Model::Classic, Model::Exact, Model::Blocked { block_bits: 512 }];
        for pair in models.map(|model| formula(model).rate(n))[..3].windows(2) {
            prop_assert!(pair[0] <= pair[1] * (1.0 + 1e-9) && pair[1] <= 1.0, "{:?}", pair);
        }
        for model in models {
            prop_assert!((0.0..f64::INFINITY).contains(&formula(model).variance(n)));
        }
    }

    #[test]
    fn a_plan_keeps_its_budget_and_cuts_queries_before_trials(
        rate in -12.0..0.0f64, variance in 0.0..1.0f64, n in 1..1_000_000u64,
        budget in 0..10_000_000_000u64, probes in 0.0..12.0f64, prefer_all_probes: bool,
    ) {
        let (build_cost, budget, probes) = (2 * n, budget + 2 * n + 1, 10f64.powf(probes) as u64);
        let request = SamplingRequest {
            rate: 10f64.powf(rate), variance, build_cost, budget, probes, prefer_all_probes,
            most_trials: 100_000, trials: None, queries: None,
        };
        let plan = request.plan(Confidence::for_cells(10));
        prop_assert!(plan.trials_by(plan.looks - 1) * (build_cost + plan.queries) <= budget);
        prop_assert!((1..=probes).contains(&plan.queries));
        prop_assert!(plan.trials >= MIN_TRIALS || MIN_TRIALS * (build_cost + 1) > budget);
    }
}
