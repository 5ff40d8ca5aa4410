//! `advise`: what it ranks, what it leaves out, and that its advice holds when measured.

mod common;

use std::fs;

use common::{bloomlab, rows};
use serde_json::Value;

/// Enough for a verdict at 1% and a million keys.
const BUDGET: &str = "1e7";

/// The candidates and the notes.
fn advise(line: &str) -> (Vec<Value>, String) {
    let mut command = bloomlab(&["advise", "--format", "json", "--budget", BUDGET]);
    let done = command.args(line.split(' ')).assert().success();
    let output = done.get_output();
    (
        serde_json::from_slice(&output.stdout).unwrap(),
        String::from_utf8_lossy(&output.stderr).into(),
    )
}

fn number(row: &Value, column: &str) -> f64 {
    row[column].as_f64().unwrap_or_else(|| panic!("no {column} in {row}"))
}

fn backends(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["backend"].as_str().unwrap()).collect()
}

fn key_file(folder: &tempfile::TempDir, keys: impl Iterator<Item = u64>) -> String {
    let path = folder.path().join("ids.txt");
    fs::write(&path, keys.map(|key| format!("{key}\n")).collect::<String>()).unwrap();
    path.display().to_string()
}

#[test]
fn candidates_for_a_rate_meet_it_and_come_smallest_first() {
    for n in [1, 10, 10_000] {
        let (rows, notes) = advise(&format!("--n {n} --fpr 1%"));
        assert_eq!(rows.len(), 6, "{notes}");
        assert!(rows.is_sorted_by_key(|row| number(row, "bytes")));
        let quickest = rows.iter().map(|row| number(row, "ns_per_key")).reduce(f64::min).unwrap();
        assert!(
            rows.iter().all(|row| row["fastest"] == false || number(row, "ns_per_key") == quickest)
        );
        for row in &rows {
            assert!(number(row, "theory_fpr") <= 0.01 && row["target_met"] == "yes", "{row}");
            assert!(row["measured_n"] == n && !notes.contains("smaller scale"));
        }
    }
}

#[test]
fn candidates_for_a_memory_fit_it_and_come_lowest_rate_first() {
    let (rows, notes) = advise("--n 50k --memory 70001 --static");
    assert!(rows.is_sorted_by_key(|row| number(row, "expected_fpr")));
    assert!(rows.iter().all(|row| number(row, "bytes") <= 70_001.0 && row["target_met"].is_null()));
    assert_eq!(backends(&rows)[0], "ribbon");
    assert!(notes.contains("left out fuse16"), "{notes}");
}

#[test]
fn vast_memory_is_checked_in_a_small_array_and_never_promises_a_rate_of_zero() {
    let (rows, _) = advise("--n 1000 --memory 64GiB --backend standard --max-memory 1GiB");
    assert!(number(&rows[0], "theory_fpr") > 0.0 && number(&rows[0], "expected_fpr") > 0.0);
}

#[test]
fn the_use_decides_which_filters_are_candidates() {
    assert_eq!(
        backends(&advise("--n 1000 --fpr 1% --deletes").0),
        ["cuckoo", "quotient", "counting"]
    );
    assert!(backends(&advise("--n 1000 --fpr 1% --static").0).contains(&"fuse8"));
    let (rows, notes) = advise("--n 1000 --fpr 1% --backend fuse8");
    assert!(rows.is_empty() && notes.contains("static"), "{notes}");
}

#[test]
fn a_large_filter_is_described_at_full_size_and_measured_at_a_smaller_one() {
    let (rows, notes) = advise("--n 100M --fpr 1% --backend standard --qps 50000");
    let row = &rows[0];
    assert!(notes.contains("smaller scale") && number(row, "measured_n") <= 2e6, "{notes}");
    assert_eq!((number(row, "n"), number(row, "k")), (1e8, 7.0));
    assert_eq!((number(row, "dropped_while_filling") / 1000.0).round(), 166.0);
    assert_eq!(number(row, "false_positives_per_second").round(), 500.0);
    assert_eq!(number(row, "target_lost_at_n"), 1e8 + 1.0);
    let textbook_at_twice_n = (1.0 - (-7.0 * 2e8 / number(row, "m")).exp()).powi(7);
    assert!((number(row, "fpr_at_twice_n") - textbook_at_twice_n).abs() < 1e-6);
}

#[test]
fn limits_that_a_small_check_would_hide_are_applied_at_the_full_n() {
    for (line, lowest) in [
        ("--n 100M --backend standard --hash murmur3-32", "2.30%"),
        ("--n 100M --backend leveldb:keys-per-filter=all", "2.30%"),
        // Two probes in 2^31 bits: (1 − exp(−2e9 / 2^31))².
        ("--n 1e9 --backend spark-v1", "36.7%"),
        ("--n 1e9 --backend parquet", "99.5%"),
        // The mean of (1 − (31/32)^j)^8 for j keys in a block, by Poisson with a mean of 5M / 2^16.
        ("--n 5M --backend parquet:max-bytes=2MiB", "47.1%"),
    ] {
        let (rows, notes) = advise(&format!("{line} --fpr 1%"));
        assert!(rows.is_empty() && notes.contains("no setting reaches the target"), "{notes}");
        assert!(notes.contains(&format!("the lowest rate it can have is {lowest}")), "{notes}");
    }
}

#[test]
fn a_floor_below_the_target_is_paid_for_with_memory() {
    let (rows, _) = advise("--n 20M --fpr 1% --backend standard --hash murmur3-32");
    let floor = 1.0 - (-2e7 / 2f64.powi(32)).exp();
    assert!(floor + (1.0 - floor) * number(&rows[0], "theory_fpr") <= 0.01, "{}", rows[0]);
}

#[test]
fn the_setting_to_ask_of_a_production_filter_meets_the_target_when_measured() {
    for (backend, n, target) in [
        ("parquet", "27000", 0.01),
        ("parquet", "3000000", 0.01),
        ("parquet-arrow", "27000", 0.01),
        ("spark", "8000000", 0.01),
        ("leveldb", "20000", 0.005),
        ("redis", "20000", 0.01),
        ("guava", "100", 1e-4),
        ("rocksdb", "20000", 0.001),
        ("rocksdb-legacy", "20000", 0.003),
    ] {
        let (advice, notes) = advise(&format!("--backend {backend} --n {n} --fpr {target}"));
        let advice = advice.first().unwrap_or_else(|| panic!("{notes}"));
        let (flag, setting) = match &advice["ask_fpr"] {
            Value::Null => ("--bits-per-key", advice["ask_bits_per_key"].to_string()),
            rate => ("--fpr", rate.to_string()),
        };
        let row = &rows(&[
            "measure",
            "--backend",
            advice["backend"].as_str().unwrap(),
            "--n",
            n,
            flag,
            &setting,
            "--seed",
            "2",
            "--budget",
            "1e8",
        ])[0];
        assert_eq!((&row["m"], &row["k"]), (&advice["m"], &advice["k"]));
        assert!(number(row, "fpr_low") <= target, "{row}");
    }
}

#[test]
fn a_key_file_of_any_size_checks_the_advice() {
    let folder = tempfile::tempdir().unwrap();
    let keys = key_file(&folder, 0..20_000) + " --key-type text";
    for (n, measured) in [(100, 100), (80_000, 10_000)] {
        let (rows, notes) = advise(&format!("--n {n} --fpr 1% --keys {keys} --backend standard"));
        assert!(rows[0]["keys"] == "ids.txt" && rows[0]["target_met"] == "yes", "{}", rows[0]);
        assert!(
            rows[0]["measured_n"] == measured && notes.contains("smaller scale") == (measured < n)
        );
    }
}

#[test]
fn a_hash_that_fails_on_the_keys_is_left_out() {
    let (rows, notes) =
        advise("--n 10k --fpr 1% --keys sequential --backend simd-blocked --hash identity,xxh3");
    assert!(rows.len() == 1 && rows[0]["hash"] == "xxh3", "{rows:?}");
    assert!(notes.contains("left out simd-blocked with identity"), "{notes}");
}

#[test]
fn a_rate_too_low_to_measure_is_not_claimed_as_confirmed() {
    let (rows, notes) = advise("--n 1000 --fpr 1e-9 --backend standard");
    assert!(
        rows[0]["target_met"] == "unknown" && notes.contains("too few false positives"),
        "{notes}"
    );
}

#[test]
fn a_bitmap_is_suggested_for_dense_integers_only() {
    let folder = tempfile::tempdir().unwrap();
    for (gap, is_dense) in [(2, true), (100, false)] {
        let keys = key_file(&folder, (0..2000).map(|id| id * gap));
        let (rows, notes) = advise(&format!("--n 2000 --fpr 1% --keys {keys} --key-type int"));
        assert_eq!(backends(&rows).contains(&"bitmap"), is_dense);
        assert_eq!(notes.contains("takes 500 bytes"), is_dense, "{notes}");
    }
}

#[test]
fn the_tables_fit_a_terminal_and_tell_hashes_apart() {
    let line = "advise --n 1000 --fpr 1% --qps 100 --hash xxh3,siphash13 --backend register-blocked,rocksdb";
    let done = bloomlab(&line.split(' ').collect::<Vec<_>>()).assert().success();
    let text = String::from_utf8_lossy(&done.get_output().stdout);
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    assert_eq!(
        text.lines().filter(|line| line.starts_with("register-blocked + siphash13")).count(),
        2,
        "{text}"
    );
    assert!(text.starts_with("Use ") && text.contains("filter_policy=bloomfilter:"), "{text}");
}

#[test]
fn a_system_s_caps_are_raised_in_the_options_to_paste() {
    let options = |line: &str| {
        advise(&format!("{line} --fpr 1%")).0[0]["options"].as_str().unwrap().to_owned()
    };
    assert_eq!(
        options("--n 5M --backend parquet"),
        "parquet.bloom.filter.expected.ndv#COLUMN=5000000 parquet.bloom.filter.fpp#COLUMN=0.01 \
         parquet.bloom.filter.max.bytes=8388608"
    );
    let spark = options("--n 20M --backend spark");
    assert!(
        spark.contains("maxNumItems\", 20000000L") && spark.contains("maxNumBits\", 268435456L"),
        "{spark}"
    );
}

#[test]
fn collisions_that_grow_with_n_are_measured_at_the_full_n_or_carried_to_it() {
    let filter = "--n 1M --fpr 5% --keys cjk --backend seeded-string";
    let whole = format!("measure {filter} --trials 1 --queries-per-trial 100k");
    let measured = 100.0 * number(&rows(&whole.split(' ').collect::<Vec<_>>())[0], "fpr");
    for budget in ["6e6", "1.5e6"] {
        let line = format!("advise {filter} --budget {budget} --format json");
        let output = bloomlab(&line.split(' ').collect::<Vec<_>>()).unwrap();
        let notes = String::from_utf8_lossy(&output.stderr);
        let rate: f64 = notes
            .split("would give ")
            .nth(1)
            .expect(&notes)
            .split('%')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        assert!(measured > 10.0 && (0.75..1.25).contains(&(rate / measured)), "{notes}");
    }
}

#[test]
fn a_sample_clears_no_weak_hash_and_shows_no_dense_range() {
    let folder = tempfile::tempdir().unwrap();
    let keys = key_file(&folder, (0..2000).map(|id| id * 1000)) + " --key-type int";
    let (rows, notes) =
        advise(&format!("--n 100k --fpr 1% --keys {keys} --backend standard --hash java,xxh3"));
    assert!(
        rows.len() == 1 && rows[0]["hash"] == "xxh3" && notes.contains("cannot clear it"),
        "{notes}"
    );
    let (rows, notes) = advise(&format!("--n 100M --fpr 1% --keys {keys}"));
    assert!(!backends(&rows).contains(&"bitmap") && !notes.contains("dense"), "{notes}");
}

#[test]
fn only_64_bits_of_a_wide_hash_count_where_only_those_are_used() {
    let (rows, notes) = advise("--n 1e9 --fpr 1e-12 --hash murmur3-128 --backend standard");
    assert!(
        rows.is_empty() && notes.contains("the lowest rate it can have is 5.42e-11"),
        "{notes}"
    );
}

#[test]
fn where_nothing_fits_it_says_what_would() {
    let (rows, notes) = advise("--n 1M --memory 1KiB");
    assert!(
        rows.is_empty() && notes.contains("No filter fits the memory. 1M keys take 1.14 MiB"),
        "{notes}"
    );
}

#[test]
fn deletes_at_a_low_rate_get_a_cuckoo_filter_and_its_catch() {
    let (rows, _) = advise("--n 552M --fpr 0.1% --deletes");
    let gibibytes = |row: &Value| (number(row, "bytes") / 2f64.powi(30) * 10.0).round() / 10.0;
    assert_eq!(
        (backends(&rows)[0], gibibytes(&rows[0]), gibibytes(&rows[2])),
        ("cuckoo", 0.9, 3.7)
    );
    assert!(rows[0]["gives_up"].as_str().unwrap().contains("fill up"));
}

#[test]
fn an_unknown_count_compares_one_large_filter_with_a_growing_one() {
    let (rows, _) = advise("--n 10M..1B --fpr 1% --backend standard,scalable");
    let [fixed, growing] = &rows[..] else { panic!("{rows:?}") };
    assert!(fixed["bytes_at_least_n"] == fixed["bytes"] && number(fixed, "fpr_at_least_n") < 1e-10);
    assert!(number(growing, "bytes_at_least_n") < number(fixed, "bytes") / 50.0);
    assert!(
        number(growing, "bytes") > number(fixed, "bytes")
            && number(growing, "expected_fpr") <= 0.01
    );
    assert!((1e7..1e9).contains(&number(growing, "larger_from_n")));
}

#[test]
fn trillions_of_keys_are_sized_by_formula() {
    let (rows, notes) = advise("--n 1e15 --fpr 1% --static");
    let standard = rows.iter().find(|row| row["backend"] == "standard").unwrap();
    assert!(
        (number(standard, "bits_per_key") - 9.6).abs() < 0.05
            && notes.contains("not measured at n"),
        "{notes}"
    );
    assert_eq!(backends(&rows)[0], "ribbon");
}

#[test]
fn a_hot_key_shows_in_the_unlucky_filter_s_leak() {
    let folder = tempfile::tempdir().unwrap();
    let (keys, log) = (key_file(&folder, 0..1000), folder.path().join("log.txt"));
    fs::write(&log, (1000..6000).map(|id| format!("{id}\n9999\n")).collect::<String>()).unwrap();
    let line = format!(
        "--n 1000 --fpr 1% --backend standard --qps 1000 --keys {keys} --probes {}",
        log.display()
    );
    let row = &advise(&line).0[0];
    assert_eq!(number(row, "false_positives_per_second").round(), 10.0);
    assert!((500.0..520.0).contains(&number(row, "false_positives_per_second_high")), "{row}");
}
