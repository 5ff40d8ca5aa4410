//! Reports as their readers get them, from rows whose right answers are known.

mod charts;
mod findings;
mod numbers;
mod odd_rows;
mod pages;
mod samples;

use bloomlab_report::{File, render};
use bloomlab_results::{Row, Run};

fn text<'a>(files: &'a [File], name: &str) -> &'a str {
    let file = files.iter().find(|file| file.name == name).unwrap_or_else(|| panic!("no {name}"));
    str::from_utf8(&file.bytes).unwrap()
}

fn readme(run: &Run, rows: &[Row]) -> String {
    text(&render(run, rows, &|_| None).unwrap(), "README.md").into()
}

/// What stands under a heading of a Markdown page.
fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    page.split("\n## ")
        .find_map(|part| part.strip_prefix(heading))
        .unwrap_or_else(|| panic!("no {heading} in {page}"))
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}
