//! What is counted, and what the counts do not depend on.

use bloomlab_filters::SimdLevel;

use crate::common::rows_of;
use crate::scratch::{SMALL, Scratch, assert_mentions};

#[test]
fn a_report_is_the_same_at_any_threads_simd_level_and_memory() {
    let scratch = Scratch::new();
    // The larger filter does not fit twice in the smaller memory, so threads must share it.
    let grid = "measure --backend standard,simd-blocked,guava --keys url --n 300,20k \
                --m 2^12,2^25 --budget 300k";
    scratch.run(&format!("{grid} --threads 1 --out first"));
    let expected = scratch.files("first");
    let levels = SimdLevel::available().map(|level| format!("--simd {}", level.name()));
    let others = ["--threads 5", "--threads 3 --max-memory 12MiB"].map(String::from);
    for (number, flags) in levels.chain(others).enumerate() {
        scratch.run(&format!("{grid} {flags} --out {number}"));
        scratch.assert_holds(&number.to_string(), &expected);
    }
}

#[test]
fn the_seed_changes_the_counts() {
    let rows = |seed| Scratch::new().rows(&format!("measure {SMALL} --seed {seed}"));
    assert_ne!(rows(1), rows(2));
}

/// The expected counts are those of the tutorials' original Java.
#[test]
fn the_string_tutorial_s_counts_come_out_of_key_files() {
    let scratch = Scratch::new();
    let key = |index| format!("键😀{index}");
    scratch.write_lines("members", (0..1_000_000).map(key));
    scratch.write_lines("probes", (1_000_000..3_000_000).map(key));
    let rows = scratch.rows(
        "measure --backend seeded-string --keys members --probes probes --m 2^25 --k 6 \
         --delete 0,100k",
    );
    assert_eq!([&rows[0]["false_positives"], &rows[0]["queries"]], [22, 2_000_000]);
    assert_eq!([&rows[1]["false_negatives"], &rows[1]["deleted"]], [35_329, 100_000]);
    assert_eq!(rows[1]["verdict"], "broken");
}

#[test]
fn the_integer_tutorial_s_counts_come_out_of_key_files() {
    let scratch = Scratch::new();
    let key = |index: i64| -1_000_000_000 + 613 * index;
    scratch.write_lines("members", (0..1_000_000).map(key));
    scratch.write_lines("probes", (1_000_000..3_000_000).map(key));
    let rows = scratch.rows(
        "measure --backend masked-multiply,tutorial-int --keys members --probes probes \
         --key-type int --m 2^25 --k 3",
    );
    assert_eq!([&rows[0]["false_positives"], &rows[0]["false_negatives"]], [1233, 0]);
    assert_eq!([&rows[1]["false_positives"], &rows[1]["false_negatives"]], [0, 750_000]);
}

#[test]
fn members_and_repeats_among_the_probes_are_not_asked() {
    let scratch = Scratch::new();
    scratch.write_lines("members", 0..100);
    scratch.write_lines("probes", (50..400).chain(300..400));
    let grid = "measure --keys members --probes probes --fpr 1% --trials 1";
    assert_eq!(scratch.rows(grid)[0]["queries"], 300);
    assert_mentions(&scratch.run(grid).err, &["100 repeated", "50 of the probes are members"]);
}

#[test]
fn standard_input_counts_as_the_same_keys_in_a_file() {
    let scratch = Scratch::new();
    scratch.write_lines("stdin", 0..2000);
    let mut piped = scratch.bloomlab("measure --keys - --fpr 1%");
    let piped = rows_of(piped.write_stdin(scratch.read("stdin")));
    assert_eq!(piped, scratch.rows("measure --keys stdin --fpr 1%"));
    assert_eq!(piped[0]["n"], 1000);
}

#[test]
fn an_experiment_file_measures_as_its_flags_do_with_paths_relative_to_itself() {
    let scratch = Scratch::new();
    scratch.write_lines("study/ids.txt", 0..2000);
    scratch.write("study/e.toml", "seed = 5\n[[grid]]\nkeys = 'ids.txt'\nm = '2^13'\nk = '2..3'");
    let flags = scratch.rows("measure --keys study/ids.txt --m 8192 --k 2,3 --seed 5");
    assert_eq!(scratch.rows("sweep study/e.toml"), flags);
    assert_mentions(&scratch.read("reports/README.md"), &["e/README.md"]);
}

#[test]
fn fail_on_catches_what_it_names_and_anything_broken() {
    let scratch = Scratch::new();
    for (grid, on_worse, on_missed_target) in [
        ("--n 1000 --fpr 1%", 0, 0),
        ("--backend parquet --n 27000 --fpr 1%", 0, 1),
        ("--backend rocksdb-legacy --n 20k --bits-per-key 50 --budget 5M", 1, 2),
        ("--n 1000 --fpr 1% --delete 100", 1, 1),
    ] {
        scratch.run(&format!("measure {grid}"));
        scratch.exits(on_worse, &format!("measure {grid} --fail-on worse"));
        scratch.exits(on_missed_target, &format!("measure {grid} --fail-on missed-target"));
    }
}

#[test]
fn a_sweep_that_fails_its_gate_still_writes_its_report() {
    let scratch = Scratch::new();
    scratch.write("e.toml", "[[grid]]\nn = 1000\nfpr = 0.01\ndelete = 100");
    scratch.exits(1, "sweep e.toml --quick --fail-on worse");
    assert_mentions(&scratch.read("reports-quick/e/results.csv"), &["broken"]);
}

#[test]
fn a_dry_run_writes_nothing_and_brackets_the_real_queries() {
    let scratch = Scratch::new();
    let grid = "measure --n 1000,2000 --fpr 1%,2%";
    let plan = &scratch.rows(&format!("{grid} --dry-run --out out"))[0];
    assert!(!scratch.path("out").exists());
    assert_eq!(plan["cells"], 4);
    let queries = scratch.rows(grid).iter().map(|row| row["queries"].as_u64()).sum::<Option<_>>();
    assert!((plan["min_queries"].as_u64()..=plan["max_queries"].as_u64()).contains(&queries));
}
