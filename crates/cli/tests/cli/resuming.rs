//! A run that is stopped, however and whenever, ends with the bytes of an unbroken one.
#![cfg(unix)]

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::scratch::{SMALL, Scratch, assert_mentions};

/// Far more trials than any machine finishes.
const ENDLESS: &str = "bloomlab measure --n 1000 --fpr 1% --trials 1e12 --threads 1 --out out";

/// A running program, which a failed test does not leave behind.
struct Running(Child);

impl Running {
    fn start(scratch: &Scratch, line: &str) -> Self {
        let mut command = scratch.shell(&format!("exec {line}"));
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// Waits for the condition or the program's end, and says whether the program still runs.
    fn runs_until(&mut self, condition: impl Fn() -> bool) -> bool {
        while self.0.try_wait().unwrap().is_none() {
            if condition() {
                return true;
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        false
    }

    fn signal(&self, scratch: &Scratch, name: &str) {
        scratch.shell_exits(0, &format!("kill -s {name} {}", self.0.id()));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn saved_bytes(scratch: &Scratch) -> u64 {
    let journals = std::fs::read_dir(scratch.path("out/.bloomlab/progress")).into_iter().flatten();
    journals.flatten().filter_map(|journal| Some(journal.metadata().ok()?.len())).sum()
}

/// Runs with files limited to so many blocks of 512 bytes, which acts as a full disk.
fn fill_the_disk(scratch: &Scratch, blocks: u32, args: &str) {
    let printed = scratch.shell_exits(2, &format!("ulimit -f {blocks}; exec bloomlab {args}"));
    assert_mentions(&printed.err, &["error:", ".bloomlab"]);
}

#[test]
fn a_sweep_killed_at_many_points_ends_as_an_unbroken_one() {
    let scratch = Scratch::new();
    scratch.write("a.toml", "[[grid]]\nkeys = 'url'\nn = [100, 5000]\nfpr = 0.001");
    scratch.write("b.toml", "[[grid]]\nbackend = ['guava', 'standard']\nn = 999\nfpr = 2e-4");
    let sweep = |out: &str| format!("bloomlab sweep a.toml b.toml --threads 2 --out {out}");
    let started = Instant::now();
    scratch.shell_exits(0, &sweep("unbroken"));
    // The clock only spreads the kills over the run; any points must give the same bytes.
    let (whole, expected) = (started.elapsed(), scratch.files("unbroken"));

    let stop = |out: &str, signal, condition: &dyn Fn() -> bool| {
        let mut run = Running::start(&scratch, &sweep(out));
        if run.runs_until(condition) && signal == "INT" {
            run.signal(&scratch, signal);
            run.0.wait().unwrap();
        }
    };
    for signal in ["KILL", "INT"] {
        for tenths in 0..6 {
            let started = Instant::now();
            stop(signal, signal, &|| started.elapsed() > whole * tenths / 10);
        }
        for step in ["a/.bloomlab/new", "b/.bloomlab/new/run.json", "b/.bloomlab/ready"] {
            stop(signal, signal, &|| scratch.path(signal).join(step).exists());
        }
        scratch.shell_exits(0, &sweep(signal));
        scratch.assert_holds(signal, &expected);
    }
}

#[test]
fn an_interrupted_run_exits_130_with_its_progress_saved_and_the_old_report_whole() {
    let scratch = Scratch::new();
    scratch.run(&format!("measure {SMALL} --out out"));
    let mut run = Running::start(&scratch, ENDLESS);
    assert!(run.runs_until(|| saved_bytes(&scratch) > 0));
    scratch.refuses(&format!("measure {SMALL} --out out"), &["another bloomlab run"]);
    run.signal(&scratch, "INT");
    assert_eq!(run.0.wait().unwrap().code(), Some(130));
    assert!(saved_bytes(&scratch) > 0);
    scratch.run("verify out");
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let scratch = Scratch::new();
    let mut run = Running::start(&scratch, &format!("nohup {ENDLESS}"));
    assert!(run.runs_until(|| saved_bytes(&scratch) > 0));
    run.signal(&scratch, "HUP");
    for _ in 0..2 {
        let before = saved_bytes(&scratch);
        assert!(run.runs_until(|| saved_bytes(&scratch) > before));
    }
}

#[test]
fn a_full_disk_keeps_the_old_report_and_the_work_done() {
    let scratch = Scratch::new();
    let grid = "measure --n 1000 --bits-per-key 8 --k 1..8 --budget 500k";
    scratch.run(&format!("{grid} --out unbroken"));
    scratch.run(&format!("measure {SMALL} --out out"));
    let old = scratch.read("out/results.csv");
    // The disk fills before any progress, in the middle of a line of it, and in the report.
    for blocks in [0, 1, 16] {
        fill_the_disk(&scratch, blocks, &format!("{grid} --out out"));
        assert_eq!(scratch.read("out/results.csv"), old);
    }
    assert_mentions(&scratch.run(&format!("{grid} --out out")).err, &["resuming"]);
    assert_eq!(scratch.read("out/.bloomlab/previous/results.csv"), old);
    std::fs::remove_dir_all(scratch.path("out/.bloomlab")).unwrap();
    scratch.assert_holds("out", &scratch.files("unbroken"));
}

#[test]
fn progress_serves_only_the_same_experiment_and_keys_and_only_until_it_is_reported() {
    let scratch = Scratch::new();
    let grid = "measure --keys keys.txt --fpr 1% --k 3,4 --out out";
    let resumes = |args: &str| scratch.run(args).err.contains("resuming");
    scratch.write_lines("keys.txt", 0..2000);

    fill_the_disk(&scratch, 16, grid);
    assert!(resumes(&format!("{grid} --threads 3")));
    assert!(!resumes(grid), "a finished report is no cache");

    fill_the_disk(&scratch, 16, grid);
    assert!(!resumes(&format!("{grid} --seed 2")));

    fill_the_disk(&scratch, 16, grid);
    scratch.edit("keys.txt", "1999", "2999");
    assert!(!resumes(grid));
}
