//! `report` and `verify`.

use serde_json::{Value, json};

use crate::scratch::{SMALL, Scratch, assert_mentions};

#[test]
fn redrawing_restores_every_page_and_chart() {
    let scratch = Scratch::new();
    scratch.run(&format!("measure {SMALL} --k 3..6 --out out"));
    for name in ["results.csv", "run.json"] {
        scratch.write(&format!("bare/{name}"), scratch.read(&format!("out/{name}")));
    }
    scratch.run("report bare");
    scratch.assert_holds("bare", &scratch.files("out"));
}

#[test]
fn edited_results_fail_verification_and_are_not_redrawn() {
    let scratch = Scratch::new();
    let rows = scratch.rows(&format!("measure {SMALL} --k 3,4 --out out"));
    let (csv, hits) = (scratch.read("out/results.csv"), &rows[1]["false_positives"]);
    let first_two: String = csv.split_inclusive('\n').take(2).collect();
    for (edited, part) in [
        (csv.replace(&format!(",{hits},"), ",1,"), "k = 4) differs: false_positives is 1"),
        (first_two, "has 1 rows"),
        (csv.replace('\n', "\r\n"), "digest"),
    ] {
        scratch.write("out/results.csv", edited);
        assert_mentions(&scratch.exits(1, "verify out").out, &[part]);
        scratch.refuses("report out", &["results.csv", "has changed"]);
    }
}

#[test]
fn an_edited_experiment_never_verifies_and_never_panics() {
    let scratch = Scratch::new();
    scratch.run(&format!("measure {SMALL} --out out"));
    let run: Value = serde_json::from_str(&scratch.read("out/run.json")).unwrap();
    for (field, value, status) in [
        ("seed", json!(2), 1),
        ("grids", json!([]), 1),
        ("grids/0/n", json!([0]), 1),
        ("grids/0/n", json!([u64::MAX]), 1),
        ("grids/0/k", json!([0, 65, u32::MAX]), 1),
        ("grids/0/fpr", json!([-1.0]), 1),
        ("grids/0/trials", json!(0), 1),
        ("grids/0/capacity", json!(0), 1),
        ("grids/0/backend", json!(["exec"]), 1),
        ("grids/0/backend", json!(["standard:index=modulo"]), 1),
        ("grids/0/absent", json!(["next"]), 1),
        ("grids/0/hash", json!(["none"]), 1),
        ("grids/0/keys", json!(["strided:0"]), 1),
        ("grids/0/keys", json!(["out/results.csv"]), 2),
        ("grids/0/budget", json!(0), 2),
    ] {
        let mut edited = run.clone();
        *edited.pointer_mut(&format!("/experiment/{field}")).unwrap() = value;
        scratch.write("out/run.json", edited.to_string());
        scratch.exits(status, "verify out");
    }
}

#[test]
fn verify_asks_for_key_files_and_knows_them_by_their_keys() {
    let scratch = Scratch::new();
    scratch.write_lines("members.txt", 0..500);
    scratch.write_lines("probes.txt", 500..3000);
    scratch.run("measure --keys members.txt --probes probes.txt --fpr 1% --out out");
    scratch.refuses("verify out", &["members.txt", "--keys"]);
    scratch.refuses("verify out --keys members.txt", &["probes.txt", "--probes"]);
    scratch.refuses("verify out --keys absent.txt --probes probes.txt", &["absent.txt"]);

    scratch.write("renamed.txt", scratch.read("members.txt").replace('\n', "\r\n"));
    scratch.run("verify out --keys renamed.txt --probes probes.txt");
    let mut piped = scratch.bloomlab("verify out --keys - --probes probes.txt");
    piped.write_stdin(scratch.read("members.txt")).assert().success();

    scratch.edit("probes.txt", "2999", "3999");
    let printed = scratch.exits(1, "verify out --keys members.txt --probes probes.txt");
    assert_mentions(&printed.out, &["probes.txt has changed"]);
}

#[test]
fn a_report_on_standard_input_verifies_from_a_file() {
    let scratch = Scratch::new();
    scratch.write_lines("keys.txt", 0..1000);
    let mut measure = scratch.bloomlab("measure --keys - --fpr 1% --out out");
    measure.write_stdin(scratch.read("keys.txt")).assert().success();
    scratch.refuses("verify out", &["stdin", "--keys"]);
    scratch.run("verify out --keys keys.txt");
}

#[test]
fn what_is_no_report_is_refused_and_not_created() {
    let scratch = Scratch::new();
    for args in ["report absent", "verify absent", "merge absent --out whole"] {
        scratch.refuses(args, &["absent: not a report"]);
    }
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}

#[test]
fn timings_are_redrawn_but_not_verified() {
    let scratch = Scratch::new();
    scratch.run("bench --n 100 --fpr 1% --repeats 1 --out out");
    let before = scratch.files("out");
    scratch.run("report out");
    scratch.assert_holds("out", &before);
    scratch.refuses("verify out", &["timings"]);
}

#[test]
fn an_edited_page_fails_verification() {
    for page in ["README.md", "index.html"] {
        let scratch = Scratch::new();
        scratch.run(&format!("measure {SMALL} --out out"));
        scratch.write(&format!("out/{page}"), scratch.read(&format!("out/{page}")) + "It is 0.1%.");
        assert_mentions(&scratch.exits(1, "verify out").out, &[page]);
    }
}

#[test]
fn a_run_records_every_setting_and_verify_replays_those() {
    let scratch = Scratch::new();
    let rows = scratch.rows(
        "measure --n 30k --fpr 1% --budget 5M --backend parquet,standard --hash java --keys snowflake --out out"
    );
    assert!(rows[0]["backend"] == "parquet" && rows[1]["absent"] != "far", "{rows:?}");
    let run: Value = serde_json::from_str(&scratch.read("out/run.json")).unwrap();
    assert_eq!(run["format_version"], 2);
    assert_eq!(
        run["experiment"]["grids"][0]["backend"],
        json!(["parquet:max-bytes=1MiB", "standard:index=scale"])
    );
    assert_eq!(scratch.run("verify out").out.lines().count(), 1, "it is judged the same");

    // As if the default had been another when it was measured.
    scratch.write(
        "out/run.json",
        scratch.read("out/run.json").replace("max-bytes=1MiB", "max-bytes=1KiB"),
    );
    assert_mentions(&scratch.exits(1, "verify out").out, &["row 1 (parquet"]);
}

#[test]
fn every_kind_of_filter_verifies() {
    let scratch = Scratch::new();
    let backends = "cuckoo,quotient,ribbon,scalable,redis,redis:scaling=false,redis-cuckoo,leveldb,parquet-arrow,orc";
    scratch.run(&format!("measure --backend {backends} --keys sequential --n 212,3000 --capacity 212 --fpr 1% --budget 200k --out out"));
    assert_eq!(scratch.run("verify out").out.lines().count(), 1);
}

#[test]
fn another_experiment_sets_the_last_report_aside() {
    let scratch = Scratch::new();
    scratch.run(&format!("measure {SMALL} --out out"));
    let first = scratch.files("out");
    assert_mentions(
        &scratch.run("measure --n 10 --fpr 5% --quick --out out").err,
        &[".bloomlab/previous"],
    );
    scratch.assert_holds("out/.bloomlab/previous", &first);
}
