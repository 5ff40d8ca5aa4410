//! The adapters that the binary prints, run for real.

use crate::*;

const GUAVA_JAR: &str = "/usr/share/java/guava.jar";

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
