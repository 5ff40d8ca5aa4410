//! Report folders that bloomlab 0.1.0 wrote, without their pages.

use std::fs;
use std::path::Path;

use crate::scratch::{Scratch, assert_mentions};

const FILES: &str = "--keys members.csv --probes probes.txt";

fn with_fixtures(names: &[&str]) -> Scratch {
    let (scratch, fixtures) =
        (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1"));
    let of_reports = names
        .iter()
        .flat_map(|name| ["results.csv", "run.json"].map(|file| format!("{name}/{file}")));
    for file in of_reports.chain(["members.csv".into(), "probes.txt".into()]) {
        scratch.write(&file, fs::read(fixtures.join(&file)).unwrap());
    }
    scratch
}

#[test]
fn each_redraws_with_its_results_untouched_and_verifies() {
    for name in ["plain", "key-files", "deletion", "diagnosis", "shard-1", "production", "sizing"] {
        let scratch = with_fixtures(&[name]);
        let results = scratch.read(&format!("{name}/results.csv"));
        scratch.run(&format!("report {name}"));
        assert_eq!(scratch.read(&format!("{name}/results.csv")), results);
        assert_mentions(&scratch.run(&format!("verify {name} {FILES}")).out, &["verified"]);
    }
}

#[test]
fn what_was_implicit_is_spelled_out() {
    let scratch = with_fixtures(&["production"]);
    scratch.run("report production");
    let spelled = [
        "parquet:max-bytes=128MiB",
        "spark:max-items=none",
        "redis:scaling=false",
        "leveldb:keys-per-filter=all",
    ];
    assert_mentions(&scratch.read("production/index.html"), &spelled);
}

#[test]
fn counts_that_are_now_judged_otherwise_still_verify() {
    let printed = with_fixtures(&["sizing"]).run("verify sizing").out;
    assert_mentions(
        &printed,
        &["row 1 (cache-blocked", "has the same counts", "would now be \"no\""],
    );
}

#[test]
fn shards_merge_into_a_report_that_verifies() {
    let scratch = with_fixtures(&["shard-1", "shard-2"]);
    scratch.run("merge shard-2 shard-1 --out whole");
    assert_mentions(&scratch.run("verify whole").out, &["all 12 rows"]);
}

#[test]
fn timings_redraw() {
    let scratch = with_fixtures(&["timings"]);
    scratch.run("report timings");
    assert_mentions(&scratch.read("timings/README.md"), &["fuse8", "leveldb"]);
    scratch.refuses("verify timings", &["timings"]);
}

#[test]
fn a_row_of_a_model_that_matched_nothing_real_is_named_with_the_reason() {
    let printed = with_fixtures(&["corrected"]).exits(1, "verify corrected").out;
    assert_mentions(
        &printed,
        &["row 1 (double-hashing", "h2 = h1", "write_u64", "NONSCALING", "fuse filter"],
    );
    assert!(
        printed.lines().all(|line| line.contains("because")) && !printed.contains("row 6"),
        "{printed}"
    );
}
