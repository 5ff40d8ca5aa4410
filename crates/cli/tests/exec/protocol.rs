//! The optional words of the protocol, and programs that follow no formula.

use crate::*;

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
