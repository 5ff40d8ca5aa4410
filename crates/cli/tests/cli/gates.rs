//! `--fail-on` passes only what was shown.

use crate::scratch::{SMALL, Scratch};

#[test]
fn a_filter_that_says_yes_to_everything_fails_every_gate_that_it_should() {
    let scratch = Scratch::new();
    scratch.write_lines("ids.txt", 0..2000);
    for gate in ["worse", "missed-target"] {
        scratch.exits(1, &format!("measure --backend simd-blocked --hash identity --keys ids.txt --fpr 1e-8 --fail-on {gate}"));
    }
}

#[test]
fn a_target_passes_only_if_it_is_shown_to_be_met() {
    let scratch = Scratch::new();
    scratch.write_lines("keys.txt", (0..200).map(|key| format!("key-{key}")));
    scratch.run("measure --n 1000 --fpr 1% --fail-on missed-target,inconclusive,worse");
    scratch.exits(1, "measure --keys keys.txt --fpr 1e-7 --fail-on missed-target");
    scratch.exits(
        1,
        "measure --backend cuckoo --n 2000 --capacity 1000 --fpr 1% --fail-on missed-target",
    );
    scratch.refuses(
        "measure --n 1000 --bits-per-key 10 --fail-on missed-target --out out",
        &["no target", "--fpr"],
    );
    assert!(!scratch.path("out").exists());
}

#[test]
fn an_open_verdict_fails_only_its_own_gate() {
    let scratch = Scratch::new();
    let open = format!("measure {SMALL} --trials 1 --queries-per-trial 100 --fail-on");
    scratch.run(&format!("{open} worse"));
    scratch.exits(1, &format!("{open} inconclusive"));
}
