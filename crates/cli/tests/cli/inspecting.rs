//! `inspect`.

use std::fs;
use std::path::Path;

use crate::scratch::{Scratch, assert_mentions};

/// A folder with these of the files that real systems wrote, under new names.
fn with_samples(samples: &[(&str, &str)]) -> Scratch {
    let (scratch, folder) = (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for (sample, name) in samples {
        scratch.write(name, fs::read(folder.join("../stored/tests/files").join(sample)).unwrap());
    }
    scratch
}

const GOOD: (&str, &str) = ("parquet/arrow-default.parquet", "set/good.parquet");
const FULL: (&str, &str) = ("parquet/arrow-saturated.parquet", "set/day=1/full.parquet");

#[test]
fn the_table_leads_with_what_to_do() {
    let printed = with_samples(&[GOOD, FULL]).run("inspect set").out;
    assert!(
        printed.starts_with("i64: 2 of 4 filters pass 82.6% to 100% of absent keys."),
        "{printed}"
    );
    assert_mentions(
        &printed,
        &[r#"bloom_filter_options={"i64": {"ndv": 8000"#, "2 overfull, 2 ok"],
    );
    assert!(printed.lines().all(|line| line.chars().count() <= 100), "{printed}");
}

#[test]
fn rows_have_the_real_systems_counts_and_documented_columns() {
    let scratch = with_samples(&[GOOD, FULL]);
    scratch.write_lines("absent.txt", 5_001_000_000u64..5_001_100_000);
    let rows = scratch.rows("inspect set --column i64 --probes absent.txt");
    let positives: Vec<_> = rows.iter().map(|row| row["positives"].as_u64().unwrap()).collect();
    assert_eq!(positives, [100_000, 82_877, 561, 2775]);
    assert_eq!(rows[1]["file"], "day=1/full.parquet");

    let manual = include_str!("../../../../docs/inspect.md");
    for column in rows[0].as_object().unwrap().keys() {
        assert!(manual.contains(&format!("`{column}`")), "{column}");
    }
}

#[test]
fn the_gate_catches_overfull_and_broken_filters_and_lost_keys() {
    let scratch =
        with_samples(&[GOOD, FULL, ("rocksdb/v7-full.sst", "1.sst"), ("guava/s1-long.bin", "ids")]);
    scratch.exits(1, "inspect set --fail-on unhealthy");
    scratch.exits(0, "inspect set/good.parquet --fail-on unhealthy");
    scratch.exits(1, "inspect set/good.parquet --fail-on unhealthy --fpr 1%");

    scratch.write_lines("ids.txt", -4000..4000);
    let printed = scratch.exits(1, "inspect ids --keys ids.txt --fail-on unhealthy");
    assert_mentions(&printed.out, &["present as int"]);
    scratch.exits(0, "inspect ids --keys ids.txt --key-type int --fail-on unhealthy");

    let mut table = fs::read(scratch.path("1.sst")).unwrap();
    let within_the_filter = table.len() - 5000;
    table[within_the_filter] ^= 1;
    scratch.write("1.sst", table);
    assert_mentions(&scratch.exits(1, "inspect 1.sst --fail-on unhealthy").err, &["checksum"]);
    assert_mentions(&scratch.exits(2, "inspect 1.sst").out, &["broken"]);
}

#[test]
fn bad_files_are_named_with_their_cause_while_the_others_are_reported() {
    let scratch =
        with_samples(&[FULL, ("parquet/arrow-encrypted-footer.parquet", "set/locked.parquet")]);
    scratch.write("set/cut.parquet", b"PAR1 and no more");
    scratch.write("set/notes.txt", "some words");
    let printed = scratch.exits(2, "inspect set --fail-on unhealthy --format csv");
    assert_eq!(printed.out.lines().count(), 5);
    assert_mentions(
        &printed.err,
        &["cut.parquet: it is cut short", "is encrypted", "notes.txt: it is not"],
    );

    scratch.refuses("inspect set/cut.parquet", &["cut short", "copy it again"]);
    scratch.refuses("inspect nowhere", &["no such file"]);
    scratch.refuses("inspect set/day=1 --column txet", &["did you mean `text`"]);
    scratch.refuses("inspect set/day=1 --fpr 0", &["--fpr"]);
    scratch.refuses("inspect set/day=1 --key-type long", &["int32"]);
}

#[test]
fn a_report_opens_with_its_conclusion_and_holds_no_keys_or_paths() {
    let scratch = with_samples(&[GOOD, FULL]);
    scratch.write_lines("absent.txt", (0..100).map(|number| format!("secret-{number}")));
    let [set, probes] = ["set", "absent.txt"].map(|name| scratch.path(name).display().to_string());
    scratch.run(&format!("inspect {set} --probes {probes} --out audit"));

    let page = scratch.read("audit/README.md");
    assert!(page.find("2 of 4 filters pass") < page.find("chart-1.svg"), "{page}");
    assert_mentions(
        &page,
        &["chart-1.svg", "bloomlab inspect set --probes absent.txt --out reproduced"],
    );
    for (name, bytes) in scratch.files("audit") {
        let text = String::from_utf8_lossy(&bytes);
        assert!(
            !text.contains("secret-") && !text.contains(&set) && !text.contains(&probes),
            "{name}"
        );
    }
}

#[test]
fn a_report_is_redrawn_and_indexed_but_not_verified() {
    let scratch = with_samples(&[FULL]);
    scratch.run("inspect set --out reports/audit");
    let written = scratch.files("reports/audit");
    fs::remove_file(scratch.path("reports/audit/chart-1.svg")).unwrap();
    scratch.run("report reports/audit");
    scratch.assert_holds("reports/audit", &written);
    scratch.refuses("verify reports/audit", &["run `bloomlab inspect`"]);
    scratch.exits(2, "merge reports/audit --out merged");

    scratch.write("one.toml", "[[grid]]\nn = 1000\nfpr = 0.01\nbudget = 200000");
    scratch.run("sweep one.toml");
    assert_mentions(&scratch.read("reports/README.md"), &["audit/README.md", "both filters pass"]);
}
