//! Report folders of each released format, without their pages: 1 from bloomlab 0.1.0, and 2 from 0.2.0.

use std::fs;
use std::path::Path;

use crate::scratch::{Scratch, assert_mentions};

const FILES: &str = "--keys members.csv --probes probes.txt";

fn with_fixtures(format: u32, names: &[&str]) -> Scratch {
    let (scratch, fixtures) =
        (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    for file in names
        .iter()
        .flat_map(|name| ["results.csv", "run.json"].map(|file| format!("{name}/{file}")))
    {
        scratch.write(&file, fs::read(fixtures.join(format!("format-{format}/{file}"))).unwrap());
    }
    for file in ["members.csv", "probes.txt"] {
        scratch.write(file, fs::read(fixtures.join(file)).unwrap());
    }
    scratch
}

fn redrawn(format: u32, name: &str) -> Scratch {
    let scratch = with_fixtures(format, &[name]);
    let results = scratch.read(&format!("{name}/results.csv"));
    scratch.run(&format!("report {name}"));
    assert_eq!(scratch.read(&format!("{name}/results.csv")), results);
    scratch
}

#[test]
fn each_redraws_with_its_results_untouched_and_verifies() {
    let of_both = ["key-files", "deletion", "diagnosis", "shard-1", "production"];
    for (format, own) in [(1, ["plain", "sizing"]), (2, ["families", "lsm"])] {
        for name in of_both.into_iter().chain(own) {
            let printed = redrawn(format, name).run(&format!("verify {name} {FILES}")).out;
            assert_mentions(&printed, &["verified"]);
        }
    }
}

#[test]
fn what_was_implicit_is_spelled_out() {
    let scratch = with_fixtures(1, &["production"]);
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
    let printed = with_fixtures(1, &["sizing"]).run("verify sizing").out;
    assert_mentions(
        &printed,
        &["row 1 (cache-blocked", "has the same counts", "would now be \"no\""],
    );
}

#[test]
fn shards_merge_into_a_report_that_verifies() {
    for (format, rows) in [(1, "all 12 rows"), (2, "all 6 rows")] {
        let scratch = with_fixtures(format, &["shard-1", "shard-2"]);
        scratch.run("merge shard-2 shard-1 --out whole");
        assert_mentions(&scratch.run("verify whole").out, &[rows]);
    }
}

#[test]
fn what_cannot_be_measured_again_still_redraws() {
    for (format, name, shown, why) in [
        (1, "timings", ["fuse8", "leveldb"], "timings"),
        (2, "timings", ["standard", "ribbon"], "timings"),
        (2, "advice", ["standard", "cuckoo"], "timings"),
        (2, "inspection", ["events.parquet", "ndv"], "stored files"),
    ] {
        let scratch = redrawn(format, name);
        assert_mentions(&scratch.read(&format!("{name}/README.md")), &shown);
        scratch.refuses(&format!("verify {name}"), &[why]);
    }
}

#[test]
fn a_row_of_a_model_that_matched_nothing_real_is_named_with_the_reason() {
    let printed = with_fixtures(1, &["corrected"]).exits(1, "verify corrected").out;
    assert_mentions(
        &printed,
        &["row 1 (double-hashing", "h2 = h1", "write_u64", "NONSCALING", "fuse filter"],
    );
    assert!(
        printed.lines().all(|line| line.contains("because")) && !printed.contains("row 6"),
        "{printed}"
    );
}
