//! A page of results in Markdown.

use std::fmt::Write;

/// Lines of a page, each of which is also shown as it arrives, since a part takes minutes.
#[derive(Default)]
pub struct Page(pub String);

impl Page {
    pub fn paragraph(&mut self, text: &str) {
        self.line(&format!("\n{text}\n"));
    }

    /// The first `names` columns are text, and the rest numbers.
    pub fn headings(&mut self, names: usize, headings: &[&str]) {
        self.row(headings.iter().map(|&heading| heading.into()));
        self.row((0..headings.len()).map(|at| if at < names { "---" } else { "--:" }.into()));
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.line(
            &cells.into_iter().fold("|".into(), |line: String, cell| line + " " + &cell + " |"),
        );
    }

    pub fn line(&mut self, line: &str) {
        println!("{line}");
        writeln!(self.0, "{line}").expect("a string takes any text");
    }
}

/// A time or a ratio, or a dash where it was not measured.
pub fn number(value: f64) -> String {
    if value.is_finite() { format!("{value:.2}") } else { "-".into() }
}
