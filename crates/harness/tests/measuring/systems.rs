//! Real systems under their defaults, and filters that refuse keys.

use bloomlab_results::{TargetMet, Verdict};

use crate::common::{agrees, cell, measure};

/// The rates are those measured on the real libraries.
#[test]
fn known_failures_of_production_filters_reproduce() {
    use Verdict::{Matches, Worse};
    for (grid, seen, verdict) in [
        ("backend = 'guava'; n = 1; fpr = 1e-7", 1.5e-2, Worse),
        ("backend = 'guava'; n = 100; fpr = 1e-7", 5.8e-5, Worse),
        ("backend = 'guava'; n = 1000; fpr = 1e-7", 5.5e-6, Worse),
        ("backend = 'spark'; n = 100; fpr = 1e-7", 2.9e-4, Worse),
        ("backend = 'spark'; n = 1000; fpr = 1e-7", 4.5e-5, Worse),
        ("backend = 'rocksdb-legacy'; n = '20k'; bits_per_key = 16", 0.00363, Worse),
        ("backend = 'rocksdb-legacy'; n = '20k'; bits_per_key = 50", 0.00248, Worse),
        ("backend = 'parquet'; n = 27000; fpr = 0.01", 0.0143, Matches),
    ] {
        let row = cell(&format!("{grid}; budget = '40M'"));
        assert!(agrees(&row, seen), "{grid}: {row:?}");
        assert_eq!(row.judged.verdict, verdict, "{grid}");
        assert_eq!(row.judged.target_met, row.asked.fpr.map(|_| TargetMet::No), "{grid}");
    }
}

#[test]
fn parquet_misses_its_target_only_just_below_a_step_in_size() {
    let rows = measure("backend = 'parquet'; n = [12400, 14000]; fpr = 1e-4; budget = '40M'");
    assert_eq!(
        (rows[0].judged.verdict, rows[0].judged.target_met),
        (Verdict::Matches, Some(TargetMet::No))
    );
    assert_eq!(
        (rows[1].built.m, rows[1].judged.target_met),
        (2 * rows[0].built.m, Some(TargetMet::Yes))
    );
}

/// The rates are those of files and servers under the systems' own defaults.
#[test]
fn systems_have_the_rates_that_they_ship_with() {
    for (grid, seen) in [
        ("backend = 'parquet'; n = '2M'; fpr = 0.01", 0.290),
        ("backend = 'parquet'; n = '5M'; fpr = 0.01", 0.935),
        ("backend = 'spark'; n = '10M'; fpr = 0.01", 0.111),
        ("backend = 'redis'; capacity = '100k'; n = '400k'; fpr = 0.01", 0.0075),
        ("backend = 'redis'; capacity = 100; n = '1M'; fpr = 0.01", 0.0106),
        ("backend = 'redis-cuckoo'; capacity = 1024; n = 5000", 0.074),
        ("backend = 'leveldb'; keys = 'prefixed'; n = '20k'; bits_per_key = 15", 0.00327),
        (
            "backend = 'leveldb:keys-per-filter=4'; keys = 'prefixed'; n = 2000; bits_per_key = 15",
            0.0203,
        ),
        ("backend = 'parquet-arrow'; n = 34032; capacity = 1048576; fpr = 0.05", 0.0385),
        (
            "backend = 'rocksdb-legacy'; keys = 'sequential'; key_type = 'int-be'; n = '200k'; bits_per_key = 10",
            0.0342,
        ),
    ] {
        let row = cell(&format!("{grid}; budget = '25M'"));
        assert!(agrees(&row, seen), "{grid}: {row:?}");
    }
}

#[test]
fn filters_that_fold_or_grow_match_their_designs() {
    for grid in [
        "backend = 'parquet-arrow'; n = [200, 212, 225]; fpr = 0.01",
        "backend = 'parquet-arrow:keys-per-filter=300'; n = 1000; fpr = 0.01",
        "backend = 'rocksdb:keys-per-filter=1000'; n = 2500; bits_per_key = 10",
        "backend = 'redis,scalable'; capacity = '10k'; n = ['10k', '15k', '100k']; fpr = [0.01, 0.2]",
    ] {
        for row in measure(grid) {
            assert_eq!(row.judged.verdict, Verdict::Matches, "{row:?}");
        }
    }
}

#[test]
fn refused_keys_are_no_false_negatives_and_meet_no_target() {
    let rows = measure(
        "backend = 'redis:scaling=false,cuckoo,quotient'; capacity = 1000; n = 5000; fpr = 0.02",
    );
    for row in rows {
        let refused = row.counted.refused as f64 / row.counted.trials as f64;
        assert!((3000.0..4000.0).contains(&refused), "{row:?}");
        assert_eq!((row.counted.false_negatives, row.judged.target_met), (0, Some(TargetMet::No)));
    }
}

#[test]
fn deleting_non_members_loses_members_at_about_the_false_positive_rate() {
    for row in measure(
        "backend = 'cuckoo,quotient'; n = '20k'; fpr = 0.01; delete_absent = '20k'; trials = 32",
    ) {
        let expected = 32.0 * 20_000.0 * row.theory.fpr;
        assert!((row.counted.false_negatives as f64 / expected - 1.0).abs() < 0.07, "{row:?}");
        assert_eq!(row.judged.verdict, Verdict::Broken);
    }
    for row in measure("backend = 'cuckoo,quotient'; n = '20k'; fpr = 0.01; delete = '10k'") {
        assert_eq!(row.judged.verdict, Verdict::Matches, "{row:?}");
    }
}

#[test]
fn memory_is_as_built() {
    let [planned, overfilled] =
        ["", "capacity = 100"].map(|more| cell(&format!("backend = 'fuse8'; n = '10k'; {more}")));
    assert_eq!((overfilled.built.m, overfilled.built.k), (planned.built.m, None));
    assert!(overfilled.built.bits_per_key > 9.0);
    assert_eq!(cell("backend = 'leveldb'; n = 100; bits_per_key = 15").built.m, 512 + 512 + 480);
}
