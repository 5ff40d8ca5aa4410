//! Keeps the manual true: its commands run, its links resolve and its tables are complete.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use bloomlab_filters::{BACKENDS, Backend, HASHES};
use common::{bloomlab, rows};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(page: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(page)).unwrap()
}

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

/// The contents of the fenced blocks in one language.
fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn prose(text: &str) -> String {
    text.split("```").step_by(2).collect()
}

/// The only departure from the page: a sweep of a whole set, or of the crawler's 100 million keys,
/// is only planned, and any other measurement that sets no budget gets a small one.
#[cfg(unix)]
fn shortening(command: &str) -> &'static str {
    let words: Vec<&str> = command.split_whitespace().take_while(|&word| word != "#").collect();
    match words[1..] {
        _ if words
            .iter()
            .any(|word| ["--dry-run", "--quick", "--budget", "--no-check"].contains(word)) =>
        {
            ""
        }
        ["sweep"] | ["sweep", "--large" | "crawler.toml", ..] => "--dry-run",
        ["sweep" | "measure" | "diagnose" | "advise" | "lsm", ..] => "--budget 1e6",
        _ => "",
    }
}

/// Runs a page's `bloomlab` and `cargo run` lines in order, through the shell, beside the guide's
/// files. Each must succeed, unless it ends in `# exit status 1`.
#[cfg(unix)]
fn run_commands_of(page: &str) {
    let folder = tempfile::tempdir().unwrap();
    let guide = root().join("experiments/guide/.");
    assert_cmd::Command::new("cp").arg("-R").args([&guide, folder.path()]).assert().success();
    let script = blocks(&read(page), "sh").concat();
    let script = script.replace("\\\n", "").replace("cargo run --release -- ", "bloomlab ");
    let commands: Vec<&str> = script.lines().filter(|line| line.starts_with("bloomlab ")).collect();
    assert!(!commands.is_empty(), "{page} has no commands");

    for command in commands {
        let flags = shortening(command);
        assert_cmd::Command::new("sh")
            .args(["-c", &format!("bloomlab() {{ \"$PROGRAM\" \"$@\" {flags}; }}\n{command}")])
            .env("PROGRAM", env!("CARGO_BIN_EXE_bloomlab"))
            .current_dir(folder.path())
            .assert()
            .append_context("page", page.to_owned())
            .code(i32::from(command.ends_with("# exit status 1")));
    }
}

#[cfg(unix)]
#[test]
fn the_readmes_commands_run() {
    run_commands_of("README.md");
}

#[cfg(unix)]
#[test]
fn the_guides_commands_run() {
    run_commands_of("docs/guide.md");
}

#[cfg(unix)]
#[test]
fn the_reference_pages_commands_run() {
    let pages = "commands results statistics long-runs speed advise diagnose inspect lsm";
    for page in pages.split(' ') {
        run_commands_of(&format!("docs/{page}.md"));
    }
}

#[test]
fn the_example_experiment_is_valid() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("example.toml");
    fs::write(&file, blocks(&read("docs/commands.md"), "toml")[0]).unwrap();
    assert_eq!(rows(&["sweep", file.to_str().unwrap(), "--dry-run"])[0]["cells"], 12);
}

#[test]
fn every_column_backend_and_hash_is_documented() {
    let mentions = |page: &str, name: &str| {
        assert!(read(page).contains(&format!("`{name}`")), "{page} leaves out {name}");
    };
    let measure = ["measure", "--n", "100", "--fpr", "1%", "--quick", "--format", "csv"];
    let csv = String::from_utf8(bloomlab(&measure).unwrap().stdout).unwrap();
    csv.lines().next().unwrap().split(',').for_each(|name| mentions("docs/results.md", name));
    BACKENDS.iter().for_each(|backend| mentions("docs/backends.md", backend.info().name));
    HASHES.iter().for_each(|hash| mentions("docs/backends.md", hash.name));
}

/// The anchors that a git host gives a page's headings.
fn anchors(text: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
    };
    prose(text).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn relative_links_resolve() {
    // The reports are generated, so a checkout may have had them removed.
    let has_reports = root().join("reports").exists();
    let pages = files_in("docs").filter(|path| path.extension().is_some_and(|end| end == "md"));
    let mut broken = Vec::new();
    for page in pages.chain([root().join("README.md"), root().join("CHANGELOG.md")]) {
        let text = prose(&read(&page));
        for (link, _) in text.split("](").skip(1).filter_map(|rest| rest.split_once(')')) {
            let is_report = link.trim_start_matches("../").starts_with("reports/");
            if link.contains("://") || is_report && !has_reports {
                continue;
            }
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let has_anchor = || anchors(&read(&target)).iter().any(|found| found == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.file_name().unwrap().display()));
            }
        }
    }
    assert!(broken.is_empty(), "broken links: {broken:#?}");
}
