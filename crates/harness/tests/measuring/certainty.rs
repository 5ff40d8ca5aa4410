//! No more certainty than a run has.

use bloomlab_harness::{Catalog, resolve_defaults};
use bloomlab_results::{Grid, Limit, Row, TargetMet, Verdict};
use bloomlab_theory::Confidence;

use crate::common::{cell, covers, key_file, measure, try_measure};

#[test]
fn intervals_keep_their_coverage_for_weak_hashes_at_any_number_of_trials() {
    let filters = [
        "backend = 'simd-blocked'; hash = 'multiply-shift'; keys = 'sequential'; absent = 'far'",
        "backend = 'standard'; hash = 'multiply-shift'; keys = 'strided'; absent = 'between'",
        "backend = 'simd-blocked'; hash = 'java'; keys = 'prefixed'; absent = 'next'",
        "backend = 'cache-blocked'; hash = 'fnv1a'; keys = 'prefixed'; absent = 'between'",
        "backend = 'standard'; hash = 'java'; keys = 'snowflake'; absent = 'between'",
    ];
    for (filter, few) in filters.into_iter().zip([1, 4].into_iter().cycle()) {
        let grid = format!("{filter}; n = '20k'; bits_per_key = 10; queries_per_trial = '20k'");
        let truth = try_measure(&Catalog::default(), 999, &format!("{grid}; trials = 3000"))
            .unwrap()[0]
            .counted
            .fpr;
        for trials in [few, 32] {
            let rows = (0..40).flat_map(|seed| {
                try_measure(&Catalog::default(), seed, &format!("{grid}; trials = {trials}"))
                    .unwrap()
            });
            // At the nominal 95%, more than 6 misses in 40 have a probability of 0.3%.
            let misses = rows.filter(|row| !covers(row, truth)).count();
            assert!(
                misses <= 6,
                "{filter}: {misses} of 40 intervals from {trials} trials miss {truth}"
            );
        }
    }
}

#[test]
fn one_trial_of_a_sound_hash_still_gives_a_useful_interval() {
    for row in measure(
        "hash = 'xxh3,mix64,fnv1a'; keys = 'sequential'; n = '100k'; bits_per_key = 10; budget = '390k'",
    ) {
        let width = row.judged.fpr_high / row.judged.fpr_low;
        assert!(row.counted.trials == 1 && width < 1.2 && covers(&row, row.theory.fpr), "{row:?}");
    }
}

#[test]
fn a_filter_that_says_yes_to_everything_is_worse_however_low_its_target() {
    let (_file, keys) = key_file(0..2000);
    for fpr in ["1e-2", "1e-8", "1e-12"] {
        let Row { counted, judged, .. } =
            cell(&format!("backend = 'simd-blocked'; hash = 'identity'; {keys}; fpr = {fpr}"));
        assert_eq!(
            (counted.fpr, judged.verdict, judged.target_met),
            (1.0, Verdict::Worse, Some(TargetMet::No))
        );
        assert!(judged.fpr_low > 0.5 && judged.fpr_high == 1.0, "{fpr}: {judged:?}");
    }
}

#[test]
fn a_known_floor_above_the_target_misses_it_without_a_hit() {
    let (_file, keys) = key_file((0..32_000).map(|key| format!("city {key}")));
    let [narrow, wide] =
        measure(&format!("hash = 'crc32c,fnv1a'; {keys}; fpr = 1e-9")).try_into().unwrap();
    assert_eq!(
        (narrow.counted.false_positives, narrow.judged.target_met),
        (0, Some(TargetMet::No))
    );
    assert!((narrow.theory.expected_fpr / (16_000.0 / 2f64.powi(32)) - 1.0).abs() < 1e-3);
    assert_eq!(
        (wide.judged.target_met, wide.judged.limited_by),
        (Some(TargetMet::Unknown), Some(Limit::Keys))
    );
}

#[test]
fn the_default_budget_grows_only_where_that_buys_a_verdict() {
    let budget = |fpr| {
        let mut grid = Grid { n: vec![100_000], fpr: vec![fpr], ..Grid::default() };
        resolve_defaults(&mut grid, &Catalog::default()).unwrap();
        grid.budget.unwrap() as f64
    };
    let hits_of_every_look = 4.0 * Confidence::for_cells(1).hits_for_tolerance();
    assert!(budget(1e-6) * 1e-6 > hits_of_every_look);
    assert_eq!([budget(1e-2), budget(1e-9)], [1e9; 2]);
}

#[test]
fn sizing_allows_for_every_floor() {
    for (grid, target) in [
        ("backend = 'cache-blocked,simd-blocked,register-blocked'; n = '100k'; fpr = 1e-9", 1e-9),
        ("hash = 'murmur3-32'; n = '100k'; fpr = 4e-5", 4e-5),
        ("backend = 'double-hashing'; n = 100; fpr = 1e-4", 1e-4),
    ] {
        for row in measure(&format!("{grid}; trials = 1; queries_per_trial = 1")) {
            assert!(
                row.theory.expected_fpr <= target * 1.001
                    && row.theory.fpr < row.theory.expected_fpr,
                "{row:?}"
            );
        }
    }
    let measured = cell("backend = 'double-hashing'; n = 100; fpr = 1e-4; budget = '200M'");
    assert_eq!(measured.judged.target_met, Some(TargetMet::Yes), "{measured:?}");
}

#[test]
fn a_32_bit_hash_is_sound_in_double_hashing_on_random_keys() {
    let grid = "backend = 'double-hashing,enhanced-double,double-hashing:index=modulo'; hash = 'murmur3-32,crc32c,crc32'; n = '30k'; m = [360000, '2^19']; k = 8";
    for row in measure(grid) {
        assert_ne!(row.judged.verdict, Verdict::Worse, "{row:?}");
    }
}

#[test]
fn a_sound_hash_is_sound_under_a_mask_and_a_weak_one_is_not() {
    let layouts = [
        "standard",
        "double-hashing",
        "partitioned",
        "cache-blocked",
        "simd-blocked",
        "register-blocked",
    ];
    let backends = layouts.map(|layout| format!("{layout}:index=modulo")).join(",");
    for row in measure(&format!(
        "backend = '{backends}'; hash = 'xxh3,identity'; keys = 'strided'; n = '25k'; m = '2^18'; k = 4"
    )) {
        let expected = if row.asked.hash.as_deref() == Some("xxh3") {
            Verdict::Matches
        } else {
            Verdict::Worse
        };
        assert_eq!(row.judged.verdict, expected, "{row:?}");
    }
}

#[test]
fn a_plan_that_can_reach_no_verdict_is_short_and_says_what_it_lacks() {
    let (_file, keys) = key_file((0..2000).map(|key| format!("key-{key}")));
    let row = cell(&format!("{keys}; m = '64MiB'"));
    assert_eq!((row.counted.trials, row.judged.limited_by), (32, Some(Limit::Keys)));
    assert_eq!(cell("n = 1000; fpr = 1e-6; budget = '1M'").judged.limited_by, Some(Limit::Budget));
    assert_eq!(
        cell("n = 1000; fpr = 0.01; trials = 1; queries_per_trial = 100").judged.limited_by,
        Some(Limit::Trials)
    );
}
