//! `compare`, the gate against an earlier report.

use crate::scratch::{SMALL, Scratch, assert_mentions};

#[test]
fn another_seed_passes_and_a_cell_that_has_gone_does_not() {
    let scratch = Scratch::new();
    let grid = "--keys url --n 10k --fpr 1% --backend standard";
    scratch.run(&format!("measure {grid},guava --out old --label monday"));
    scratch.run(&format!("measure {grid},guava --out new --seed 2 --label friday"));
    scratch.run(&format!("measure {grid} --out fewer"));
    assert!(scratch.run("compare old new").out.starts_with("No regression"));
    for pair in scratch.rows("compare old new") {
        let [ratio, old, new] =
            ["ratio", "old_fpr", "new_fpr"].map(|it| pair[it].as_f64().unwrap());
        assert!((ratio - new / old).abs() < 1e-12);
        assert!(
            pair["ratio_low"].as_f64() < Some(ratio) && Some(ratio) < pair["ratio_high"].as_f64()
        );
    }
    assert_mentions(&scratch.exits(1, "compare old fewer").out, &["1 of 2", "| guava | gone |"]);
    assert_eq!(scratch.rows("compare fewer old")[1]["change"], "new");
}

#[test]
fn a_key_file_may_grow_and_its_rate_may_not() {
    let scratch = Scratch::new();
    for (out, keys) in [("old", 40_000), ("new", 60_000)] {
        scratch.write_lines("a|b.txt", (0..keys).map(|key| format!("key-{key}")));
        scratch.run(&format!("measure --keys a|b.txt,url --n 20k --m 200k --k 7 --out same-{out}"));
        scratch.run(&format!("measure --keys a|b.txt --m 200k --k 7 --out {out}"));
    }
    assert_mentions(&scratch.run("compare same-old same-new").out, &["a\\|b.txt"]);
    assert_mentions(&scratch.exits(1, "compare old new").out, &["Regression", "| rose |"]);
    assert_eq!(scratch.rows("compare new old --tolerance 0")[0]["change"], "fell");
}

#[cfg(unix)]
#[test]
fn keys_that_are_newly_lost_fail_it() {
    let scratch = Scratch::new();
    for (out, answer) in [("old", 1), ("new", 0)] {
        let program = format!(
            "while read verb count rest; do case $verb in new) echo 64 1;; ones) echo -;; *) reply=
             while [ $count -gt 0 ]; do read key; reply={answer}$reply; count=$((count - 1)); done
             [ $verb = add ] || echo $reply;; esac; done"
        );
        let grid = "measure --n 10 --m 64 --k 1 --trials 1 --queries-per-trial 100 --out";
        scratch.bloomlab(&format!("{grid} {out} --exec")).arg(program).assert().success();
    }
    assert_mentions(&scratch.exits(1, "compare old new").out, &["now loses keys", "10 of its"]);
    scratch.run("compare new new");
}

#[test]
fn folders_of_reports_pair_by_name() {
    let scratch = Scratch::new();
    for out in ["old/a", "old/b", "new/a"] {
        scratch.run(&format!("measure {SMALL} --out {out}"));
    }
    assert_mentions(&scratch.exits(1, "compare old new").out, &["| b: standard | gone |"]);
    scratch.run("compare new old");
    scratch.refuses("compare old new/a", &["two reports"]);
    scratch.refuses("compare old/a missing", &["not a report"]);
    scratch.refuses("compare old new --tolerance 5", &["--tolerance"]);
}
