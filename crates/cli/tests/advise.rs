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
        assert_eq!(rows.len(), 4, "{notes}");
        assert!(rows.is_sorted_by_key(|row| number(row, "bytes")));
        let quickest = rows.iter().map(|row| number(row, "ns_per_key")).reduce(f64::min).unwrap();
        let marked: Vec<_> = rows.iter().filter(|row| row["fastest"] == true).collect();
        assert!(marked.len() == 1 && number(marked[0], "ns_per_key") == quickest);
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
    assert_eq!(backends(&rows)[0], "fuse8");
    assert!(notes.contains("left out fuse16"), "{notes}");
}

#[test]
fn vast_memory_is_checked_in_a_small_array_and_never_promises_a_rate_of_zero() {
    let (rows, _) = advise("--n 1000 --memory 64GiB --backend standard --max-memory 1GiB");
    assert!(number(&rows[0], "theory_fpr") > 0.0 && number(&rows[0], "expected_fpr") > 0.0);
}

#[test]
fn the_use_decides_which_filters_are_candidates() {
    assert_eq!(backends(&advise("--n 1000 --fpr 1% --deletes").0), ["counting"]);
    assert!(backends(&advise("--n 1000 --fpr 1% --static").0).contains(&"fuse8"));
    let (rows, notes) = advise("--n 1000 --fpr 1% --backend fuse8");
    assert!(rows.is_empty() && notes.contains("--static"), "{notes}");
}

#[test]
fn a_large_filter_is_described_at_full_size_and_measured_at_a_smaller_one() {
    let (rows, notes) = advise("--n 100M --fpr 1% --backend standard --qps 50000");
    let row = &rows[0];
    assert!(notes.contains("smaller scale") && number(row, "measured_n") <= 1e6, "{notes}");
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
        ("--n 100M --backend leveldb", "2.30%"),
        // Two probes in 2^31 bits: (1 − exp(−2e9 / 2^31))².
        ("--n 1e9 --backend spark-v1", "36.7%"),
        ("--n 1e9 --backend parquet", "99.5%"),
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
            backend,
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
    let keys = key_file(&folder, 0..20_000);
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
    assert_eq!(text.matches("siphash13").count(), 2, "{text}");
    assert!(text.contains("bits/key") && text.matches("fastest").count() == 1, "{text}");
}
