//! Backend settings, and names that could be taken for something else.

use crate::scratch::{SMALL, Scratch, assert_mentions};

#[test]
fn settings_are_the_same_in_flags_and_files_and_show_wherever_the_number_does() {
    let scratch = Scratch::new();
    scratch.write("mine.toml", "[[grid]]\nbackend = ['Parquet:Max_Bytes=1024', 'parquet']\nn = 1000\nfpr = '1%'\nbudget = '200k'");
    let rows = scratch.rows("sweep mine.toml");
    assert_eq!(
        rows,
        scratch.rows(&format!(
            "measure --backend parquet:max-bytes=1KiB,parquet:max-bytes=1MiB {SMALL}"
        ))
    );
    assert!(
        rows[0]["backend"] == "parquet:max-bytes=1KiB"
            && rows[0]["m"] == 8192
            && rows[1]["backend"] == "parquet"
    );
    assert_mentions(&scratch.read("reports/mine/chart-1.svg"), &["max-bytes=1KiB"]);
    assert_mentions(&scratch.read("reports/mine/README.md"), &["a cap of 1 KiB"]);
    assert_mentions(
        &scratch.run(&format!("measure --backend spark {SMALL}")).out,
        &["spark assumes df.stat.bloomFilter"],
    );
}

#[test]
fn list_gives_each_setting_with_its_default_and_the_system_s_name() {
    let items = Scratch::new().rows("list");
    let cap = items.iter().find(|item| item["name"] == "parquet:max-bytes").unwrap();
    assert!(cap["default"] == "1MiB" && cap["system_name"] == "parquet.bloom.filter.max.bytes");
}

#[test]
fn a_slip_gets_the_nearest_name_and_a_real_thing_gets_exec() {
    let scratch = Scratch::new();
    for (flags, nearest) in [
        ("--backend stnadard", "`standard`"),
        ("--hash xx3", "`xxh3`"),
        ("--backend spark:maxbits=1", "`max-bits`"),
    ] {
        scratch.refuses(&format!("measure {SMALL} {flags}"), &["did you mean", nearest]);
    }
    for flags in [
        "--backend bloomier",
        "--backend xor8",
        "--backend morton",
        "--hash ahash",
        "--hash xxh32",
        "--hash blake3",
    ] {
        let message = scratch.exits(2, &format!("measure {SMALL} {flags}")).err;
        assert!(
            message.contains("not supported")
                && message.contains("--exec")
                && !message.contains("did you mean"),
            "{message}"
        );
    }
}

#[test]
fn a_file_named_like_a_key_set_is_ambiguous() {
    let scratch = Scratch::new();
    scratch.write_lines("url", (0..100).map(|key| format!("key-{key}")));
    scratch.refuses("measure --keys url --n 10 --fpr 5%", &["./url"]);
    assert_eq!(scratch.rows("measure --keys ./url --fpr 5% --quick")[0]["n"], 50);
    scratch.run("sweep vary-m hashes --dry-run");
}

#[test]
fn a_probe_table_with_a_ragged_row_is_refused_whatever_its_name() {
    let scratch = Scratch::new();
    scratch.write("members.csv", "id,name\na,x\nb,y\n");
    scratch.write("probes.log", "id,name\nc,x\nd,y,z\ne,x\n");
    scratch.refuses(
        "measure --keys members.csv --probes probes.log --column id --fpr 5%",
        &["probes.log", "line 3"],
    );
}

#[cfg(unix)]
#[test]
fn a_dry_run_starts_no_program() {
    let scratch = Scratch::new();
    scratch.shell_exits(0, "bloomlab measure --n 1M --fpr 1% --dry-run --exec 'touch started'");
    assert!(!scratch.path("started").exists());
}

#[test]
fn memory_changes_no_diagnosis() {
    let (scratch, line) =
        (Scratch::new(), "diagnose --hash murmur3-32 --n 500k --bits-per-key 24 --budget 6e6");
    let rows = scratch.rows(line);
    assert_eq!(rows[0]["diagnosis"], "narrow-hash");
    assert_eq!(scratch.rows(&format!("{line} --max-memory 8MiB")), rows);
}
