//! Inspection, on files that the real systems wrote.

mod advice;
mod answers;
mod asking;
mod folders;

use std::path::{Path, PathBuf};

use bloomlab_lab::{InspectOptions, Inspected, Lab, Resources};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../stored/tests/files").join(name)
}

fn lab() -> Lab {
    Lab::new(Resources { threads: Some(2), ..Resources::default() }).unwrap()
}

fn inspect(name: &str, options: InspectOptions) -> Inspected {
    lab().inspect(&[sample(name)], &options).unwrap()
}

/// A file of the keys of a shell's brace range, such as `user:{007..099..2}`.
fn key_file(folder: &Path, rule: &str) -> Option<PathBuf> {
    let (before, rest) = rule.split_once('{').unwrap();
    let (range, after) = rest.split_once('}').unwrap();
    let range: Vec<&str> = range.split("..").collect();
    let width = if range[0].starts_with('0') { range[0].len() } else { 0 };
    let numbers = range[0].parse::<i64>().unwrap()..=range[1].parse().unwrap();
    let numbers = numbers.step_by(range.get(2).map_or(1, |step| step.parse().unwrap()));
    let lines: String =
        numbers.map(|number| format!("{before}{number:0width$}{after}\n")).collect();
    let path = folder.join(rule.replace(|c: char| !c.is_alphanumeric(), "_"));
    std::fs::write(&path, lines).unwrap();
    Some(path)
}
