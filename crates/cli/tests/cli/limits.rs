//! Input past a limit is refused under a 2 GiB address space, and earlier output stays.
#![cfg(target_os = "linux")]

use crate::scratch::{SMALL, Scratch, assert_mentions};

/// Threads are fixed because each reserves address space.
const CAPPED: &str = "ulimit -v 2097152; bloomlab --threads 2";

fn with_earlier_output() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("measure {SMALL} --out out"));
    scratch
}

#[track_caller]
fn assert_refused(scratch: &Scratch, args: &str, part: &str) {
    let before = scratch.files("out");
    assert_mentions(&scratch.shell_exits(2, &format!("{CAPPED} {args}")).err, &[part]);
    scratch.assert_holds("out", &before);
}

#[test]
fn impossible_numbers_are_refused() {
    let scratch = with_earlier_output();
    for (flags, part) in [
        ("--n 9 --m 99 --k 0", "from 1 to 64"),
        ("--n 9 --m 99 --k 1..4000000000", "from 1 to 64"),
        ("--n 1e12 --fpr 1%", "limit of 1e11"),
        ("--n 1e30 --fpr 1%", "too large"),
        ("--n 1e10 --fpr 1%", "of memory"),
        ("--n 9 --m 1e11 --max-memory 1TB", "of memory"),
        ("--n 9 --m 99 --delete 10", "cannot delete 10 keys"),
        ("--n 9 --m 99 --trials 1e19", "limit of 1e16"),
        ("--n 9 --m 99 --queries-per-trial 1e19", "repeat probes"),
        ("--n $(seq -s, 1 99) --m $(seq -s, 901 999) --k 1..64", "100000 cells"),
    ] {
        assert_refused(&scratch, &format!("measure --out out {flags}"), part);
    }
    for flag in ["--m", "--bits-per-key", "--fpr"] {
        for size in ["NaN", "inf", "0", "-1"] {
            assert_refused(&scratch, &format!("measure --out out --n 9 {flag} {size}"), flag);
        }
    }
}

#[test]
fn unusable_key_files_are_refused() {
    let scratch = with_earlier_output();
    scratch.write("empty", "");
    scratch.write_lines("folder/ten", 0..10);
    for (flags, part) in [
        ("--keys empty", "no keys"),
        ("--keys folder", "is a folder"),
        ("--keys folder/ten --n 11", "fewer than n"),
        ("--keys folder/ten --probes folder/ten", "probes are members"),
    ] {
        assert_refused(&scratch, &format!("measure --out out --fpr 1% {flags}"), part);
    }
}

#[test]
fn a_300_mb_line_is_refused() {
    let scratch = with_earlier_output();
    let line = "head -c 300000000 /dev/zero | tr '\\0' x";
    let before = scratch.files("out");
    let measure = format!("{line} | ({CAPPED} measure --out out --fpr 1% --keys -)");
    assert_mentions(&scratch.shell_exits(2, &measure).err, &["line 1"]);
    scratch.assert_holds("out", &before);
}

#[test]
fn an_archive_that_unpacks_past_memory_is_refused() {
    let scratch = with_earlier_output();
    scratch.shell_exits(0, "seq 2000000 | gzip -1 > keys.gz");
    let args = "measure --out out --fpr 1% --keys keys.gz --max-memory 8MiB";
    assert_refused(&scratch, args, "memory");
}

#[test]
fn the_key_files_of_one_sweep_share_its_memory() {
    let scratch = with_earlier_output();
    scratch.write_lines("keys", (0..4000).map(|key| format!("{key:01000}")));
    let files = ["a.toml", "b.toml", "c.toml", "d.toml", "e.toml"];
    files.iter().for_each(|name| scratch.write(name, "[[grid]]\nkeys = 'keys'\nfpr = 0.01"));
    // Room for one copy of the 4 MB of keys, and not for five.
    let sweep = "sweep --dry-run --max-memory 16MiB";
    scratch.run(&format!("{sweep} a.toml"));
    assert_refused(&scratch, &format!("{sweep} {}", files.join(" ")), "memory");
}

#[test]
fn oversized_and_unknown_experiments_are_refused() {
    let scratch = with_earlier_output();
    for (text, part) in [("#".repeat(5 << 20), "4 MiB"), ("[[grid]]\nx = 1".into(), "unknown key")]
    {
        scratch.write("out.toml", text);
        assert_refused(&scratch, "sweep out.toml --out .", part);
    }
}

#[test]
fn unreadable_saved_results_are_refused_by_every_reader() {
    for (file, old, new, part) in [
        ("out/run.json", "\"format_version\": 2", "\"format_version\": 3", "upgrade"),
        ("out/run.json", "{", "[", "run.json"),
        ("out/results.csv", ",1000,", ",many,", "results.csv"),
    ] {
        let scratch = Scratch::new();
        scratch.run(&format!("measure {SMALL} --shard 1/1 --out out"));
        scratch.edit(file, old, new);
        for args in ["report out", "verify out", "merge out --out whole"] {
            assert_refused(&scratch, args, part);
        }
    }
}

#[test]
fn extreme_but_possible_cells_are_measured() {
    let scratch = Scratch::new();
    for flags in [
        "--n 1 --m 1",
        "--n 1000 --fpr 1% --k 64",
        "--n 1000 --fpr 1% --budget 1e19",
        "--n 1000 --fpr 1% --budget 1",
        "--n 10 --m 99 --delete 10 --backend counting",
        "--n 10,10,1e1 --m 99,99 --k 3,3,3..3 --backend standard,standard",
    ] {
        assert_eq!(scratch.rows(&format!("measure {flags} --out out")).len(), 1, "{flags}");
    }
}
