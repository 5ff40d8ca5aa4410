//! `--exec`: programs that misbehave, and what the other tests of it share.
#![cfg(unix)]

mod adapters;
#[path = "../common/mod.rs"]
mod common;
mod protocol;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use common::{bloomlab, rows, rows_of};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

const ADAPTERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/adapters");

/// A filter in the shell that holds every key, for tests that do not care about rates.
const SAYS_YES: &str = r#"
while read verb count rest; do
  case $verb in
    new) echo 64 1 ;;
    ones) echo - ;;
    *) reply=; while [ $count -gt 0 ]; do read key; reply=1$reply; count=$((count - 1)); done
       [ $verb = add ] || echo $reply ;;
  esac
done"#;

/// Starts a grandchild that would outlive its parent, and records both in `pids`.
const STARTS_A_GRANDCHILD: &str = "sleep 600 </dev/null >/dev/null 2>&1 & echo $$ $! >>pids";

fn succeeds(command: &str) -> bool {
    Command::new("sh").args(["-c", command]).output().unwrap().status.success()
}

/// Whether a test has the tools that `check` looks for. CI must not skip any.
fn has(check: &str) -> bool {
    let found = succeeds(check);
    if !found {
        assert!(!std::env::var("CI").is_ok_and(|ci| ci == "true"), "CI needs `{check}` to succeed");
        // The test runner hides `eprintln!` when a test passes.
        let _ = writeln!(std::io::stderr(), "skipped: `{check}` fails");
    }
    found
}

fn python() -> Option<String> {
    has("python3 --version").then(|| format!("python3 '{ADAPTERS}/filter.py'"))
}

fn args<'a>(line: &'a str, program: &'a str) -> Vec<&'a str> {
    line.split(' ').chain(["--exec", program]).collect()
}

fn run_in(folder: &TempDir, line: &str, program: &str) -> assert_cmd::Command {
    let mut command = bloomlab(&args(line, program));
    command.current_dir(folder).timeout(Duration::from_secs(300));
    command
}

fn error_of(command: &mut assert_cmd::Command) -> String {
    String::from_utf8_lossy(&command.assert().code(2).get_output().stderr).into_owned()
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        sleep(Duration::from_millis(10));
    }
    panic!("gave up waiting until {what}");
}

fn recorded(folder: &Path) -> Vec<String> {
    let pids = fs::read_to_string(folder.join("pids")).unwrap_or_default();
    pids.split_whitespace().map(String::from).collect()
}

fn assert_none_left(folder: &Path) {
    let pids = recorded(folder);
    assert!(!pids.is_empty());
    for pid in pids {
        // An orphan stays a zombie where nothing reaps it, and only Linux lets us see that here.
        let is_zombie = || {
            fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "))
        };
        eventually(&format!("process {pid} is gone"), || {
            is_zombie() || !succeeds(&format!("kill -0 {pid}"))
        });
    }
}

/// Runs the program in the background, and sends it SIGINT once `is_ready`.
fn interrupt(folder: &Path, line: &str, program: &str, is_ready: impl FnMut() -> bool) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bloomlab"));
    let mut run = command
        .args(args(line, program))
        .current_dir(folder)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the run is under way", is_ready);
    assert!(succeeds(&format!("kill -INT {}", run.id())));
    assert_eq!(run.wait().unwrap().code(), Some(130));
}

#[test]
fn a_failing_program_gives_status_2_and_its_error_output_and_leaves_no_process() {
    let started = "read request; echo 64 1";
    for (behaviour, message) in [
        ("read request; exit 7".to_owned(), "exit status: 7"),
        ("read request; kill -KILL $$".into(), "signal: 9"),
        ("no-such-program".into(), "no-such-program"),
        ("sleep 600".into(), "timed out"),
        (format!("{started}; {started}; sleep 600"), "timed out"),
        (format!("{started}; {started}; cat >/dev/null"), "timed out"),
        ("yes".into(), "answered `new` with \"y\""),
        ("yes 64 1".into(), "your program"),
        ("yes | tr -d '\\n'".into(), "answered `new` with \"yyy"),
        ("yes last words >&2".into(), "timed out"),
        ("read request; echo 0 1; sleep 600".into(), "not `M K`"),
        (format!("{started}; read request; echo 128 1; sleep 600"), "the same `new`"),
        (SAYS_YES.replace("reply=1", "reply=2"), "ones and zeros"),
        (SAYS_YES.replace("reply=;", "reply=1;"), "ones and zeros"),
        (SAYS_YES.replace("echo -", "echo 65"), "answered `ones`"),
    ] {
        let folder = tempdir().unwrap();
        let program = format!("{STARTS_A_GRANDCHILD}; echo last words >&2; {behaviour}");
        let timeout = if message == "timed out" { 1 } else { 60 };
        let line =
            format!("measure --n 20k --m 64 --trials 1 --threads 1 --exec-timeout {timeout}");
        let error = error_of(&mut run_in(&folder, &line, &program));
        assert!(error.contains(message) && error.contains("last words"), "{behaviour}: {error}");
        assert!(error.len() < 3000, "{behaviour}: the error output is cut to its end");
        assert_none_left(folder.path());
    }
}

#[test]
fn each_worker_has_one_process_and_all_end_with_the_run() {
    let folder = tempdir().unwrap();
    let program = format!("{STARTS_A_GRANDCHILD}; {SAYS_YES}");
    let line = "measure --n 1,2,3,4,5 --m 64,128 --trials 20 --queries-per-trial 10 --threads 3";
    assert_eq!(rows_of(&mut run_in(&folder, line, &program)).len(), 10);
    assert!(recorded(folder.path()).len() <= 2 * 3);
    assert_none_left(folder.path());
}

#[test]
fn an_interrupt_leaves_no_process() {
    let folder = tempdir().unwrap();
    let program = format!("{STARTS_A_GRANDCHILD}; sleep 600");
    let line = "measure --n 10 --m 64 --exec-timeout 600";
    interrupt(folder.path(), line, &program, || !recorded(folder.path()).is_empty());
    assert_none_left(folder.path());
}

#[test]
fn a_command_is_never_saved_or_read_from_a_file() {
    let folder = tempdir().unwrap();
    let program = format!(": secret-token; {SAYS_YES}");
    run_in(&folder, "measure --n 5 --m 64 --budget 500 --out report", &program).assert().success();
    let files =
        fs::read_dir(folder.path().join("report")).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|path| path.is_file()) {
        assert!(
            !String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("secret-token"),
            "{file:?}"
        );
    }
    assert!(error_of(bloomlab(&["verify", "report"]).current_dir(&folder)).contains("--exec"));
    run_in(&folder, "verify report", &program).assert().success();

    for setting in ["exec = 'touch ran'", "backend = 'exec'"] {
        fs::write(folder.path().join("mine.toml"), format!("[[grid]]\n{setting}\nn = 5\nm = 64"))
            .unwrap();
        assert!(error_of(bloomlab(&["sweep", "mine.toml"]).current_dir(&folder)).contains("exec"));
    }
    assert!(!folder.path().join("ran").exists());
}

#[test]
fn a_run_whose_program_died_resumes_to_the_same_rows() {
    let Some(python) = python() else { return };
    let folder = tempdir().unwrap();
    // While `limit` exists, the adapter's input ends after about half of the trials.
    let program = format!(
        "if [ -f limit ]; then left=30000; while [ $left -gt 0 ] && read -r line; do echo \"$line\"; left=$((left - 1)); done | {python}; else {python}; fi"
    );
    let line =
        "measure --n 500 --fpr 10% --trials 24 --queries-per-trial 2000 --threads 1 --out report";
    fs::write(folder.path().join("limit"), "").unwrap();
    error_of(&mut run_in(&folder, line, &program));
    fs::remove_file(folder.path().join("limit")).unwrap();

    let resumed = run_in(&folder, line, &program).args(["--format", "json"]).assert().success();
    assert!(String::from_utf8_lossy(&resumed.get_output().stderr).contains("resuming"));
    let resumed: Vec<Value> = serde_json::from_slice(&resumed.get_output().stdout).unwrap();
    assert_eq!(resumed, rows_of(&mut run_in(&tempdir().unwrap(), line, &program)));
}
