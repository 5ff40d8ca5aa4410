//! `--exec`: the shipped adapters, and programs that misbehave.
#![cfg(unix)]

mod common;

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
const GUAVA_JAR: &str = "/usr/share/java/guava.jar";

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

/// Saves what `bloomlab adapter` prints, with each edit made, and gives the command that runs it.
fn adapter(folder: &TempDir, language: &str, edits: &[(&str, &str)]) -> Option<String> {
    let (runner, file) =
        if language == "node" { ("node", "mine.js") } else { ("python3", "mine.py") };
    let mut source = String::from_utf8(bloomlab(&["adapter", language]).unwrap().stdout).unwrap();
    for (old, new) in edits {
        assert!(source.contains(old), "the {language} adapter has no {old:?}");
        source = source.replace(old, new);
    }
    fs::write(folder.path().join(file), source).unwrap();
    has(&format!("{runner} --version")).then(|| format!("{runner} {file}"))
}

#[test]
fn the_printed_adapters_are_sound_at_the_rate_or_about_the_size_asked_for() {
    let folder = tempdir().unwrap();
    for program in ["python", "node"].into_iter().filter_map(|it| adapter(&folder, it, &[])) {
        let sized =
            &rows_of(&mut run_in(&folder, "diagnose --keys cjk --n 1000 --m 4400", &program))[0];
        assert!(sized["m"].as_u64().unwrap().abs_diff(4400) < 44 && sized["k"] == 3, "{sized}");
        assert!(sized["verdict"] == "matches" && sized["diagnosis"] == "healthy", "{sized}");
        assert!(sized["fill"].is_number());
        for row in rows_of(&mut run_in(&folder, "measure --n 10,1000 --fpr 10%", &program)) {
            assert!(
                row["theory_fpr"].as_f64().unwrap() <= 0.1 && row["target_met"] == "yes",
                "{row}"
            );
        }
    }
    let java = fs::read(format!("{ADAPTERS}/GuavaFilter.java")).unwrap();
    bloomlab(&["adapter", "java"]).assert().stdout(java);
    assert!(error_of(&mut bloomlab(&["adapter", "cobol"])).contains("python"));
}

#[test]
fn an_adapter_passes_on_refusals_and_removals_and_needs_no_m_or_k() {
    // A set with room for 70 keys.
    let python = [
        ("return Example(n, rate)", "return Small()"),
        ("...] = ()", "...] = (IndexError,)"),
        (
            "class Example:",
            "class Small(set):\n def add(self, key):\n  range(70)[len(self)]\n  super().add(key)\nclass Example:",
        ),
    ];
    let node = [
        (
            "return new Example(",
            "const set = new Set();
             const add = (key) => { if (set.size == 70) throw new RangeError(); set.add(key); };
             return { add, has: (key) => set.has(key), remove: (key) => set.delete(key) };
             return new Example(",
        ),
        ("FULL = []", "FULL = [RangeError]"),
    ];
    let folder = tempdir().unwrap();
    let programs = [adapter(&folder, "python", &python), adapter(&folder, "node", &node)];
    for program in programs.iter().flatten() {
        let line = "diagnose --n 60,100 --fpr 10% --delete 50 --trials 4 --queries-per-trial 2000";
        let [fits, full] = &rows_of(&mut run_in(&folder, line, program))[..] else { panic!() };
        assert!(fits["refused"] == 0 && fits["diagnosis"] == "healthy", "{fits}");
        assert!(full["refused"] == 4 * 30 && full["diagnosis"] == "undersized", "{full}");
        for row in [fits, full] {
            assert!(
                row["false_negatives"] == 0 && row["model"] == "none" && row["m"] == 0,
                "{row}"
            );
            assert!(["k", "theory_fpr", "ratio"].iter().all(|it| row[it].is_null()), "{row}");
        }
    }
}

/// Holds the keys that it was given, and forgets them all at a `remove`.
const FORGETS: &str = r#"
while read verb count rest; do
  case $verb in
    new) held=' '; echo 640 - removes grows ;;
    ones) echo - ;;
    size) echo 6400 ;;
    *) reply=; while [ $count -gt 0 ]; do
         read key; count=$((count - 1))
         case "$held" in *" $key "*) reply=${reply}1 ;; *) reply=${reply}0 ;; esac
         case $verb in add) held="$held$key " ;; remove) held=' ' ;; esac
       done
       [ $verb = add ] || echo $reply ;;
  esac
done"#;

#[test]
fn only_a_program_that_says_so_is_asked_to_remove_or_for_its_size() {
    let line =
        "diagnose --n 20 --fpr 10% --delete 0,5 --trials 2 --queries-per-trial 300 --budget 1000";
    let [kept, deleted] = &rows(&args(line, FORGETS))[..] else { panic!() };
    assert!(kept["m"] == 6400 && kept["diagnosis"] == "healthy", "{kept}");
    assert!(deleted["false_negatives"] == 2 * 15, "{deleted}");
    assert!(deleted["reason"].as_str().unwrap().contains("deleting"), "{deleted}");
    assert!(error_of(&mut bloomlab(&args(line, SAYS_YES))).contains("`removes`"));
}

#[test]
fn model_none_holds_a_program_to_its_target_alone() {
    let folder = tempdir().unwrap();
    let line = "diagnose --n 100 --fpr 1% --model none --budget 2e4 --fail-on worse --out report";
    run_in(&folder, line, SAYS_YES).assert().code(1);
    let page = fs::read_to_string(folder.path().join("report/README.md")).unwrap();
    assert!(page.contains("because it answers present to every lookup"), "{page}");
    run_in(&folder, "verify report", SAYS_YES).assert().success();
    bloomlab(&["report", "report"]).current_dir(&folder).assert().success();
    assert_eq!(fs::read_to_string(folder.path().join("report/README.md")).unwrap(), page);
}

/// A program of the first protocol, with no optional word: equal links that it reports as one
/// array. With an argument it stops at a key past its capacity, and uses only half of its bits.
const PLAIN: &str = r#"
import hashlib, sys
strict = len(sys.argv) > 1
def positions(key):
    digest = hashlib.md5(key.encode()).digest()
    return {int.from_bytes(digest[i:i + 4], 'little') % (m // 2 if strict else m) for i in (0, 4, 8, 12)}
for line in sys.stdin:
    verb, *words = line.split()
    if verb == 'new':
        n, links, added = int(words[0]), [], 0
        m = 6 * n
        print(m, 4, flush=True)
    elif verb == 'ones':
        print(len(links[0]) if strict else '-', flush=True)
    elif verb == 'add':
        for _ in range(int(words[0])):
            assert not (strict and added == n), 'at capacity'
            links += [set()] * (added % n == 0)
            links[-1] |= positions(sys.stdin.readline())
            added += 1
    else:
        keys = [positions(sys.stdin.readline()) for _ in range(int(words[0]))]
        print(''.join('01'[any(key <= link for link in links)] for key in keys), flush=True)
"#;

#[test]
fn plain_programs_are_diagnosed_and_their_reports_verify() {
    if !has("python3 --version") {
        return;
    }
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("plain.py"), PLAIN).unwrap();
    for (program, size, diagnosis, evidence) in [
        ("python3 plain.py", "--n 400 --capacity 100", "undersized", "climbs as it grows"),
        ("python3 plain.py strict", "--n 400", "unreachable-bits", "skipped"),
    ] {
        let line = format!("diagnose {size} --fpr 6% --budget 6e5 --out report");
        let row = &rows_of(&mut run_in(&folder, &line, program))[0];
        assert!(row["diagnosis"] == diagnosis, "{row}");
        assert!(row["evidence"].as_str().unwrap().contains(evidence), "{row}");
        run_in(&folder, "verify report", program).assert().success();
    }
    let measured =
        run_in(&folder, "measure --n 400 --capacity 100 --fpr 6% --quick", "python3 plain.py")
            .unwrap();
    assert!(String::from_utf8_lossy(&measured.stdout).contains("--model none"));
}

#[test]
fn real_guava_counts_as_the_guava_backend_does() {
    if !has(&format!("test -f {GUAVA_JAR} && java --list-modules | grep -q jdk.compiler")) {
        return;
    }
    let folder = tempdir().unwrap();
    for (name, first) in [("signed", -4000), ("unsigned", 1i128 << 63)] {
        let ids: String = (first..first + 8000).map(|id| format!("{id}\n")).collect();
        fs::write(folder.path().join(name), ids).unwrap();
    }
    for (keys, flag) in [("url,cjk", ""), ("random-u64,signed,unsigned --key-type int", "--long")] {
        let java = format!("java -cp {GUAVA_JAR} '{ADAPTERS}/GuavaFilter.java' {flag}");
        let line = format!(
            "measure --backend guava --keys {keys} --n 3000 --fpr 1%,10% --trials 1 --queries-per-trial 4000 \
             --threads 1 --exec-timeout 200"
        );
        let rows = rows_of(&mut run_in(&folder, &line, &java));
        let counts = |backend: &str| -> Vec<_> {
            let columns = ["keys", "m", "k", "false_positives", "false_negatives", "fill"];
            let own = rows.iter().filter(|row| row["backend"] == backend);
            own.map(|row| columns.map(|column| row[column].clone())).collect()
        };
        assert_eq!(counts("exec").len(), 2 * keys.split(',').count());
        assert_eq!(counts("exec"), counts("guava"));
    }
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
