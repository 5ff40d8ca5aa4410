//! The allocation against an independent optimiser's answers, and against trying every plan.

use std::f64::consts::LN_2;

use bloomlab_theory::lsm::{Allocator, Offer, Share, lookups_met};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

type Levels = [(u64, u64)];

fn allocator(
    levels: &Levels,
    absent_share: f64,
    step: u32,
    rate: impl Fn(f64) -> f64,
) -> Allocator<impl FnMut(usize, u32) -> Option<Offer>> {
    Allocator::new(lookups_met(levels, absent_share), step, move |level, setting| {
        let bits = (levels[level].0 * levels[level].1 * u64::from(setting)).div_ceil(1000);
        Some(Offer { bits, rate: rate(f64::from(setting) / 1000.0) })
    })
}

fn memory(levels: &Levels, bits_per_key: f64) -> u64 {
    (levels.iter().map(|(runs, keys)| runs * keys).sum::<u64>() as f64 * bits_per_key) as u64
}

fn waste(plan: &[Share]) -> f64 {
    plan.iter().map(|share| share.waste).sum()
}

fn bits(plan: &[Share]) -> u64 {
    plan.iter().map(|share| share.bits).sum()
}

fn any_k(bits: f64) -> f64 {
    (-bits * LN_2 * LN_2).exp()
}

fn whole_k(bits: f64) -> f64 {
    (1..=70).map(|k| (1.0 - (-f64::from(k) / bits).exp()).powi(k)).fold(1.0, f64::min)
}

#[test]
fn plans_are_those_of_an_independent_optimiser() {
    let mut compared = 0;
    for line in include_str!("lsm.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let levels: Vec<(u64, u64)> = serde_json::from_value(case["levels"].clone()).unwrap();
        let [each, share] = ["bits_per_key", "absent_share"].map(|key| case[key].as_f64().unwrap());
        let rate = match case["model"].as_str().unwrap() {
            "bloom" => any_k,
            "whole-k" => whole_k,
            _ => |bits: f64| (-bits / 1.05).exp2(),
        };
        let mut allocator = allocator(&levels, share, 1, rate);
        let memory = memory(&levels, each);
        let optimal = allocator.least_waste(memory);
        for (name, plan) in [("uniform", &allocator.uniform(memory)), ("optimal", &optimal)] {
            let ratio = waste(plan) / case[name].as_f64().unwrap();
            assert!((ratio - 1.0).abs() < 1e-3, "{name} is {ratio} of {case}");
            compared += 1;
        }
        // With whole k, plans far apart waste nearly the same, so only smooth models list their bits.
        for (share, bits) in
            optimal.iter().zip(case["optimal_bits"].as_array().into_iter().flatten())
        {
            let gap = f64::from(share.setting) / 1000.0 - bits.as_f64().unwrap();
            assert!(gap.abs() < 0.1, "{optimal:?} for {case}");
        }
    }
    assert_eq!(compared, 22);
}

#[test]
fn a_present_key_stops_its_lookup() {
    // Of four equal runs, the newest is passed by 3/4 of the hits, and the next by 2/4 and 1/4.
    assert_eq!(lookups_met(&[(3, 10), (1, 10)], 0.0), [1.5, 0.0]);
    assert_eq!(lookups_met(&[(3, 10), (1, 10)], 0.5), [2.25, 0.5]);
    assert_eq!(lookups_met(&[(3, 10), (1, 10)], 1.0), [3.0, 1.0]);
}

#[test]
fn a_waste_below_every_filters_has_no_memory() {
    let mut allocator = allocator(&[(1, 10), (1, 100)], 1.0, 1, |bits| any_k(bits).max(0.01));
    let rival = allocator.uniform(1000);
    assert_eq!(allocator.least_memory(0.019, &rival), None);
}

fn trees(most: usize) -> impl Strategy<Value = Vec<(u64, u64)>> {
    let keys = (3.0..9.0).prop_map(|power| 10f64.powf(power) as u64);
    prop::collection::vec((1..5u64, keys), 1..=most)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whole_bits_are_shared_as_well_as_by_trying_every_plan(
        levels in trees(3), each in 0.1..14.0, share in 0.0..=1.0,
    ) {
        let (memory, weights) = (memory(&levels, each), lookups_met(&levels, share));
        let rates: Vec<f64> = (0..=100).map(|bits| whole_k(bits.into())).collect();
        let mut plans = vec![(0, 0.0)];
        for (&(runs, keys), weight) in levels.iter().zip(weights) {
            let rates = &rates;
            let extend = |&(bits, waste): &(u64, f64)| {
                (0..=100).map(move |own| (bits + runs * keys * own, waste + weight * rates[own as usize]))
            };
            plans = plans.iter().flat_map(extend).filter(|plan| plan.0 <= memory).collect();
        }
        let least = plans.iter().map(|plan| plan.1).fold(f64::INFINITY, f64::min);
        let found = waste(&allocator(&levels, share, 1000, whole_k).least_waste(memory));
        prop_assert!((found / least - 1.0).abs() < 1e-3, "{found} against {least}");
    }

    #[test]
    fn smooth_rates_reach_the_closed_form(levels in trees(12), each in 0.1..20.0, share in 0.01..=1.0) {
        let (memory, weights) = (memory(&levels, each), lookups_met(&levels, share));
        // Each level's rate is λ·n/w, or 1. Bisect for the λ that spends the memory.
        let keys = levels.iter().map(|(runs, keys)| (runs * keys) as f64);
        let rates = |log: f64| keys.clone().zip(&weights).map(move |(n, w)| (n, w, (log.exp() * n / w).min(1.0)));
        let (mut low, mut high) = (-100.0f64, 10.0);
        for _ in 0..80 {
            let middle = low.midpoint(high);
            let spent: f64 = rates(middle).map(|(n, _, p)| -n * p.ln() / (LN_2 * LN_2)).sum();
            if spent > memory as f64 { low = middle } else { high = middle }
        }
        let least: f64 = rates(high).map(|(_, w, p)| w * p).sum();
        let found = waste(&allocator(&levels, share, 1, any_k).least_waste(memory));
        prop_assert!((found / least - 1.0).abs() < 2e-3, "{found} against {least}");
    }

    #[test]
    fn a_plan_fits_beats_uniform_and_can_be_inverted(
        levels in trees(8), each in 0.01..40.0, share in 0.0..=1.0,
    ) {
        // Like RocksDB's, these filters have a least size and a floor.
        let rate = |bits: f64| if bits < 1.0 { 1.0 } else { whole_k(bits) + 1e-7 };
        let (memory, mut allocator) = (memory(&levels, each), allocator(&levels, share, 1, rate));
        let (uniform, optimal) = (allocator.uniform(memory), allocator.least_waste(memory));
        prop_assert!(bits(&uniform) <= memory && bits(&optimal) <= memory);
        prop_assert!(waste(&optimal) <= waste(&uniform));

        let lean = allocator.least_memory(waste(&uniform), &optimal).unwrap();
        prop_assert!(bits(&lean) <= bits(&optimal) && waste(&lean) <= waste(&uniform) * (1.0 + 1e-12));
        let less = allocator.least_waste(bits(&lean) / 100 * 99);
        prop_assert!(bits(&lean) == 0 || waste(&less) > waste(&uniform));
    }
}
