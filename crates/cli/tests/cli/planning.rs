//! `lsm`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::scratch::{Scratch, assert_mentions};

const TREE: &str = "lsm --levels 4x1k,10k,100k --bits-per-key 6 --budget 1e6";

fn of_plan<'a>(rows: &'a [Value], backend: &str, plan: &str) -> Vec<&'a Value> {
    rows.iter().filter(|row| row["backend"] == backend && row["plan"] == plan).collect()
}

fn sum(rows: &[&Value], column: &str) -> f64 {
    rows.iter().map(|row| row[column].as_f64().unwrap()).sum()
}

#[test]
fn a_standard_filters_plans_waste_what_an_independent_optimiser_found() {
    let rows = Scratch::new()
        .rows("lsm --levels 100k,1M,10M,100M,1B --bits-per-key 10 --backend standard --no-check");
    for (plan, expected) in [("uniform", 0.04096861), ("optimal", 0.011817821)] {
        let levels = of_plan(&rows, "standard", plan);
        assert!((sum(&levels, "wasted_reads") / expected - 1.0).abs() < 0.005, "{levels:?}");
        assert!(sum(&levels, "m") <= 1.1111e10);
    }
    let manual = include_str!("../../../../docs/lsm.md");
    for column in rows[0].as_object().unwrap().keys() {
        assert!(manual.contains(&format!("`{column}`")), "{column}");
    }
}

#[test]
fn real_filters_bear_out_the_plans() {
    let rows = Scratch::new().rows(TREE);
    assert_eq!(rows.len(), 2 * 2 * 3);
    for row in &rows {
        let [low, planned, high] =
            ["fpr_low", "fpr", "fpr_high"].map(|it| row[it].as_f64().unwrap());
        assert!(low <= planned && planned <= high, "{row}");
    }
    let waste = |backend, plan| sum(&of_plan(&rows, backend, plan), "wasted_reads");
    assert!(waste("rocksdb", "optimal") < waste("rocksdb", "uniform") / 2.0);
    assert!(waste("rocksdb-ribbon", "optimal") < waste("rocksdb", "optimal"));
}

#[test]
fn lookups_that_all_hit_need_no_filter_on_the_last_level() {
    let scratch = Scratch::new();
    let command = format!("{TREE} --absent-share 0 --backend rocksdb");
    let rows = scratch.rows(&command);
    assert_eq!(of_plan(&rows, "rocksdb", "optimal")[2]["m"], 0);
    assert_mentions(&scratch.run(&command).out, &["optimize_filters_for_hits = true"]);
}

#[test]
fn a_database_shows_todays_filters_beside_the_best_in_the_same_memory() {
    let (scratch, folder) = (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for file in fs::read_dir(folder.join("../stored/tests/files/rocksdb/db")).unwrap() {
        let file = file.unwrap();
        scratch
            .write(&format!("db/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    let rows = scratch.rows("lsm --from db --no-check");
    let today = of_plan(&rows, "stored", "current");
    let shape =
        today.iter().map(|row| ["level", "runs", "keys"].map(|it| row[it].as_u64().unwrap()));
    assert_eq!(Vec::from_iter(shape), [[0, 2, 500], [1, 1, 3000], [2, 1, 10_000]]);
    assert_eq!(sum(&today, "m"), 142_336.0);
    let best = of_plan(&rows, "rocksdb", "optimal");
    assert!(sum(&best, "m") <= 142_336.0);
    assert!(sum(&best, "wasted_reads") < sum(&today, "wasted_reads"));

    scratch.run("lsm --from db --budget 1e5 --out plan");
    scratch.run("verify plan");
    assert!(!scratch.read("plan/run.json").contains(scratch.path("").to_str().unwrap()));
}

#[test]
fn a_plans_report_verifies_and_its_command_reproduces_it() {
    let scratch = Scratch::new();
    scratch.run(&format!("{TREE} --out plan"));
    let files = scratch.files("plan");
    scratch.run("verify plan");
    scratch.run("report plan");
    scratch.assert_holds("plan", &files);

    let page = scratch.read("plan/README.md");
    let command = page.lines().find_map(|line| line.strip_prefix("bloomlab lsm")).unwrap();
    scratch.run(&format!("lsm {command}"));
    assert_eq!(scratch.read("reproduced/results.csv"), scratch.read("plan/results.csv"));

    scratch.edit("plan/results.csv", "optimal,0,4,1000", "optimal,0,4,1001");
    scratch.exits(1, "verify plan");
}

#[test]
fn a_tree_that_cannot_be_planned_is_refused_with_the_cause() {
    let scratch = Scratch::new();
    scratch.write("empty/notes.txt", "");
    for (flags, cause) in [
        ("--levels 1M,10M", "--bits-per-key"),
        ("--levels 1M --bits-per-key 10 --memory 1MiB", "more than one way"),
        ("--levels 4x,10M --bits-per-key 10", "RUNSxKEYS"),
        ("--levels 0x1M --bits-per-key 10", "RUNSxKEYS"),
        ("--levels 1e12 --bits-per-key 10", "limit"),
        ("--levels 1M --bits-per-key 10 --absent-share 2", "--absent-share"),
        ("--levels 1M --bits-per-key 10 --backend fuse8", "nothing to plan"),
        ("--from empty", "empty"),
    ] {
        scratch.refuses(&format!("lsm {flags}"), &[cause]);
    }
}
