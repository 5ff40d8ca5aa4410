//! The three populations of absent keys, and the parts of a trial.

use std::collections::HashSet;
use std::ops::Range;

use bloomlab_keys::Absent::{self, Between, Far, Next};
use bloomlab_keys::{Draw, KeyBuf, KeySet, Population, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn source(name: &str) -> Source {
    Source::generated(KeySet::parse(name).unwrap().unwrap())
}

/// Its keys are its indices.
fn sequential(n: u64, absent: Absent) -> Population {
    source("sequential").population(n, absent).unwrap()
}

fn members(draw: &Draw, range: Range<u64>) -> Vec<u64> {
    draw.members(range, &mut KeyBuf::default()).as_ints().unwrap().to_vec()
}

fn probes(draw: &Draw, range: Range<u64>) -> Vec<u64> {
    draw.probes(range, &mut KeyBuf::default()).as_ints().unwrap().to_vec()
}

fn sorted(mut keys: Vec<u64>) -> Vec<u64> {
    keys.sort_unstable();
    keys
}

fn is_a_run(keys: &[u64], step: u64) -> bool {
    keys.windows(2).all(|pair| pair[1] == pair[0] + step)
}

/// Standard deviations by which counts that should be equal are more, or less, uneven than chance.
fn unevenness(counts: &[f64]) -> f64 {
    let (mean, freedom) = (counts.iter().sum::<f64>() / counts.len() as f64, counts.len() - 1);
    let chi_squared: f64 = counts.iter().map(|count| (count - mean).powi(2) / mean).sum();
    // Wilson and Hilferty's cube root, which is near normal even for two counts.
    let variance = 2.0 / (9.0 * freedom as f64);
    ((chi_squared / freedom as f64).cbrt() - 1.0 + variance) / variance.sqrt()
}

/// The offsets of a trial's members and then its probes within their run.
fn offsets(draw: &Draw, n: u64) -> Vec<usize> {
    let keys = [members(draw, 0..n), probes(draw, 0..n)].concat();
    let start = *keys.iter().min().unwrap();
    keys.iter().map(|key| (key - start) as usize).collect()
}

#[test]
fn names_are_those_of_the_command_line() {
    assert_eq!(<Absent as strum::VariantNames>::VARIANTS, ["far", "next", "between"]);
}

#[test]
fn only_random_sets_lack_a_pattern() {
    let plain = KeySet::list().map(|set| set.0).filter(|name| !source(name).has_pattern());
    assert_eq!(plain.collect::<Vec<_>>(), ["random-u64", "uuid"]);
}

#[test]
fn next_is_what_follows_the_far_members() {
    for (n, count) in [(1, 65_536), (1_000, 65_536), (65_537, 65_537), (300_000, 300_000)] {
        let (far, next) = (sequential(n, Far), sequential(n, Next));
        assert_eq!(next.probe_count(), count);
        let (draw, expected) = (next.draw(3, n), members(&far.draw(3, n), 0..n));
        assert_eq!(members(&draw, 0..n), expected);
        assert!(is_a_run(&[expected, sorted(probes(&draw, 0..count))].concat(), 1));
    }
}

#[test]
fn the_first_of_the_next_probes_are_spread_over_them_all() {
    for n in [10, 100_000] {
        let population = sequential(n, Next);
        let (mut places, mut steps) = (vec![0.0; 1_000], vec![0.0; 1_000]);
        for trial in 0..2_000 {
            let (draw, count) = (population.draw(1, trial), population.probe_count());
            let (first, asked) = (members(&draw, n - 1..n)[0] + 1, probes(&draw, 0..21));
            for pair in asked.windows(2) {
                places[((pair[0] - first) * 1_000 / count) as usize] += 1.0;
                steps[((pair[1] + count - pair[0]) % count * 1_000 / count) as usize] += 1.0;
            }
        }
        assert!(unevenness(&places).abs() < 4.5 && unevenness(&steps).abs() < 4.5, "n = {n}");
    }
}

#[test]
fn every_half_of_a_tiny_run_is_as_likely() {
    for (n, halves) in [(1, 2), (2, 6), (3, 20), (4, 70), (5, 252), (6, 924)] {
        let (population, mut counts) = (sequential(n, Between), vec![0.0; 1 << (2 * n)]);
        for trial in 0..40 * halves.max(500) {
            let offsets = offsets(&population.draw(1, trial), n);
            counts[offsets[..n as usize].iter().map(|at| 1 << at).sum::<usize>()] += 1.0;
        }
        counts.retain(|&count| count > 0.0);
        assert_eq!(counts.len() as u64, halves);
        assert!(unevenness(&counts).abs() < 4.5, "n = {n}");
    }
}

/// A weak hash collides on keys a fixed distance apart, so this is what decides its rate. Of the
/// pairs at any distance, a uniformly random half splits the share n / (2n - 1).
#[test]
fn members_and_probes_are_neighbours_as_often_as_chance_has_it() {
    const TRIALS: u64 = 1_000;
    for n in (2..=100).chain([512, 513, 600, 1_024, 1_025, 5_000]) {
        let (population, run) = (sequential(n, Between), 2 * n as usize);
        let distances = [1, 2, 3, 31, 32, 64, 128].map(|distance| distance.min(run / 2));
        let (mut splits, mut first_probes) = (distances.map(|_| Vec::new()), vec![0.0; 2]);
        for trial in 0..TRIALS {
            let (offsets, mut is_member) =
                (offsets(&population.draw(2, trial), n), vec![false; run]);
            offsets[..run / 2].iter().for_each(|&at| is_member[at] = true);
            first_probes[2 * offsets[run / 2] / run] += 1.0;
            for (splits, distance) in splits.iter_mut().zip(distances) {
                let pairs = is_member.iter().zip(&is_member[distance..]);
                splits.push(pairs.filter(|(a, b)| a != b).count() as f64 / (run - distance) as f64);
            }
        }
        assert!(unevenness(&first_probes) < 4.5, "n = {n}");
        for (splits, distance) in splits.iter().zip(distances) {
            let errors = splits.iter().map(|share| share - n as f64 / (run - 1) as f64);
            let z = errors.clone().sum::<f64>() / errors.map(|e| e * e).sum::<f64>().sqrt();
            assert!(z.abs() < 4.5, "n = {n}, distance {distance}: z = {z}");
        }
    }
}

#[test]
fn parts_between_are_local_and_independent() {
    let population = sequential(34 * 4_000, Between);
    let (draw, mut all, mut patterns) = (population.draw(1, 0), Vec::new(), HashSet::new());
    let mut firsts = vec![0.0; 68];
    for first in (0..34 * 4_000).step_by(34) {
        let part = draw.part(first..first + 34, 1_000_000..1_000_034);
        all.extend(sorted([members(&part, 0..34), probes(&part, 0..34)].concat()));
        firsts[offsets(&part, 34)[0]] += 1.0;
        assert!(patterns.insert(offsets(&part, 34)));
    }
    assert!(is_a_run(&all, 1));
    assert!(unevenness(&firsts).abs() < 4.5);
}

#[test]
fn other_parts_are_slices() {
    for absent in [Far, Next] {
        let population = sequential(100, absent);
        let draw = population.draw(1, 0);
        let part = draw.part(34..68, 500..900);
        assert_eq!(members(&part, 2..34), members(&draw, 36..68));
        assert_eq!(probes(&part, 5..400), probes(&draw, 505..900));
    }
}

#[test]
#[should_panic(expected = "keys 0..35 were asked of 34")]
fn a_part_between_has_no_more_probes_than_members() {
    sequential(100, Between).draw(1, 0).part(0..34, 0..35);
}

#[test]
fn small_windows_and_empty_filters_still_have_probes() {
    let sixteen = source("strided:2^60");
    assert_eq!(sixteen.population(10, Next).unwrap().probe_count(), 6);
    assert!(sixteen.population(8, Between).is_ok());
    let error = sixteen.population(9, Between).unwrap_err();
    assert_eq!(error.remedy(), Some("lower `n` or choose other `keys`"));
    for absent in [Far, Next, Between] {
        assert_eq!(probes(&sequential(0, absent).draw(1, 0), 0..1).len(), 1);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn members_and_probes_fill_one_run_inside_the_window(
        stride in 1_u64 << 15..1 << 21, share in 0.0..0.5, seed: u64, is_next: bool, cut in 0.0..1.0,
    ) {
        let narrow = source(&format!("strided:{stride}")).within_32_bits().unwrap();
        let n = (share * ((1 << 32) / stride) as f64) as u64;
        let population = narrow.population(n, if is_next { Next } else { Between }).unwrap();
        let (draw, count) = (population.draw(seed, 0), population.probe_count());
        let cut = |len: u64| (cut * len as f64) as u64;
        let keys = sorted([
            members(&draw, 0..cut(n)),
            members(&draw, cut(n)..n),
            probes(&draw, 0..cut(count)),
            probes(&draw, cut(count)..count),
        ].concat());
        prop_assert!(is_a_run(&keys, stride));
        prop_assert!(keys[keys.len() - 1] < 1 << 32);
    }
}
