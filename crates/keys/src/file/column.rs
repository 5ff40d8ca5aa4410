//! Matching the name a user typed to a table's column names.

use super::FileProblem;
use super::problem::excerpt;

/// A name without its letter case and spaces.
fn fold(name: &[u8]) -> String {
    let lower = String::from_utf8_lossy(name).to_lowercase();
    lower.split_whitespace().collect()
}

/// The positions of the names that match `wanted`.
pub(super) fn matches<'a>(wanted: &str, names: impl Iterator<Item = &'a [u8]>) -> Vec<usize> {
    let wanted = fold(wanted.as_bytes());
    let matching = names.enumerate().filter(|(_, name)| fold(name) == wanted);
    matching.map(|(column, _)| column).collect()
}

/// The position of the one name that matches `wanted`.
pub(super) fn find(wanted: &str, names: &[&[u8]]) -> Result<usize, FileProblem> {
    match matches(wanted, names.iter().copied())[..] {
        [column] => Ok(column),
        [first, second, ..] => Err(FileProblem::AmbiguousColumn {
            name: excerpt(names[first]),
            first: first + 1,
            second: second + 1,
        }),
        [] => {
            let columns = printable(names.iter().copied());
            let folded = fold(wanted.as_bytes());
            let likeness = |name: &str| strsim::jaro_winkler(&folded, &fold(name.as_bytes()));
            let nearest = (columns.iter()).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            Err(FileProblem::NoSuchColumn {
                wanted: wanted.to_owned(),
                nearest: nearest.filter(|name| likeness(name) > 0.5).cloned(),
                columns,
            })
        }
    }
}

/// Names as a message lists them.
pub(super) fn printable<'a>(names: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    names.filter(|name| !name.is_empty()).map(excerpt).collect()
}
