//! What a report folder holds, and what the program leaves alone.

use crate::scratch::{SMALL, Scratch, assert_mentions};

#[test]
fn a_report_holds_neither_keys_nor_absolute_paths() {
    let scratch = Scratch::new();
    scratch.write_lines("private/members.txt", (0..500).map(|i| format!("secret-{i}")));
    scratch.write_lines("private/probes.txt", (500..2000).map(|i| format!("secret-{i}")));
    let mut command = scratch.bloomlab("measure --fpr 1% --out out");
    command.arg("--keys").arg(scratch.path("private/members.txt"));
    command.arg("--probes").arg(scratch.path("private/probes.txt")).assert().success();
    for (name, bytes) in scratch.files("out") {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("secret-") && !text.contains("private/"), "{name}");
    }
    assert_mentions(&scratch.read("out/run.json"), &["members.txt", "probes.txt"]);
}

#[cfg(unix)]
#[test]
fn hostile_names_stay_text() {
    let scratch = Scratch::new();
    let name = "=1+1|<script>alert(1)\u{1b}[31m";
    scratch.write_lines(name, 0..1000);
    let printed = scratch.run(&format!("measure --keys {name},url --n 99 --fpr 1% --out out"));
    assert!(!(printed.out + &printed.err).contains('\u{1b}'));
    for (file, bytes) in scratch.files("out") {
        let text = String::from_utf8_lossy(&bytes);
        // Markdown shows a fenced block as it stands.
        let live: String = text.split("```").step_by(2).collect();
        let is_markup = [".md", ".html", ".svg"].iter().any(|end| file.ends_with(end));
        assert!(!(is_markup && live.contains("<script>alert")), "{file}");
    }
    assert_mentions(&scratch.read("out/results.csv"), &[",'=1+1|"]);
    scratch.run(&format!("verify out --keys {name}"));
}

#[cfg(unix)]
#[test]
fn the_command_in_a_report_reproduces_it() {
    let scratch = Scratch::new();
    let ids = (0..900).map(|id| format!("{id},y"));
    scratch.write_lines("it's ids.csv", ["Id,x".into()].into_iter().chain(ids));
    scratch.write("mine.toml", "seed = 3\n[[grid]]\nn = 100\nfpr = 1e-4");
    for (first, report) in [
        ("measure --backend guava,standard --n 1k --fpr 0.07% --quick --seed 9", ""),
        ("measure --keys it*.csv --column id --key-type int --m 1KiB --k 2..3 --label '-a b'", ""),
        ("measure --n 500,600 --capacity 250 --bits-per-key 9.6 --delete 5 --shard 2/2", ""),
        ("sweep mine.toml --quick --seed 4", "/mine"),
    ] {
        scratch.shell_exits(0, &format!("bloomlab {first} --out first"));
        let page = scratch.read(&format!("first{report}/README.md"));
        let command = page.lines().find(|line| line.starts_with("bloomlab ")).unwrap();
        let again = scratch.shell_exits(0, &format!("{command} --format csv")).out;
        assert_eq!(again, scratch.read(&format!("first{report}/results.csv")), "{command}");
    }
}

#[test]
fn a_user_s_own_file_is_never_replaced() {
    for name in ["README.md", "index.html", "results.csv", "run.json"] {
        let scratch = Scratch::new();
        scratch.write(&format!("out/{name}"), "mine");
        let before = scratch.files("out");
        scratch.refuses(&format!("measure {SMALL} --out out"), &[name, "not be replaced"]);
        scratch.assert_holds("out", &before);
    }
}

#[test]
fn a_sweep_goes_without_its_index_rather_than_replace_a_readme() {
    let scratch = Scratch::new();
    scratch.write("README.md", "mine");
    scratch.write("e.toml", "[[grid]]\nn = 100\nfpr = 0.1");
    assert_mentions(&scratch.run("sweep e.toml --out .").err, &["README.md is not bloomlab's"]);
    assert_eq!(scratch.read("README.md"), "mine");
    scratch.run("verify e");
}

#[test]
fn a_draft_of_the_index_that_a_crash_left_is_used_up() {
    let scratch = Scratch::new();
    scratch.write("e.toml", "[[grid]]\nn = 100\nfpr = 0.1");
    scratch.run("sweep e.toml");
    let expected = scratch.files("reports");
    scratch.write("reports/.bloomlab-draft", "stale".repeat(100_000));
    scratch.run("sweep e.toml");
    scratch.assert_holds("reports", &expected);
}

#[test]
fn a_file_added_after_a_crash_is_not_replaced_by_the_recovery() {
    let scratch = Scratch::new();
    scratch.run(&format!("measure {SMALL} --out out/.bloomlab/ready"));
    scratch.write("out/README.md", "mine");
    scratch.refuses("report out", &["README.md", "not be replaced"]);
    assert_eq!(scratch.read("out/README.md"), "mine");
}

#[test]
fn runs_that_race_for_a_folder_leave_one_whole_report() {
    let scratch = Scratch::new();
    let measure = |seed| format!("measure {SMALL} --seed {seed} --out out");
    let outputs = std::thread::scope(|scope| {
        let runs = [1, 2, 3, 4].map(|seed| {
            let mut command = scratch.bloomlab(&measure(seed));
            scope.spawn(move || command.output().unwrap())
        });
        runs.map(|run| run.join().unwrap())
    });
    for output in outputs.iter().filter(|output| !output.status.success()) {
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["another bloomlab run"]);
    }
    let raced = scratch.files("out");
    scratch.run("verify out");
    scratch.run("report out");
    scratch.assert_holds("out", &raced);
}
