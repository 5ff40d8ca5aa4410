//! What can be wrong with a key file, in the words the user sees.

use std::io;

use super::{MAX_KEY_BYTES, MAX_ROW_BYTES};
use crate::KeyError;

/// The cause of a [`KeyError::File`], and its fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum FileProblem {
    #[error("cannot be read: {0}; check the path and its permissions")]
    Unreadable(String),
    #[error("is a folder; name a file of keys inside it")]
    Folder,
    #[error("holds no keys; give a file with one key per line, or a table and --column")]
    Empty,
    #[error("the {format} data is cut off or damaged ({detail}); copy or export the file again")]
    Damaged { format: &'static str, detail: String },
    #[error("is {format}, which cannot be read; {fix}")]
    Unsupported { format: &'static str, fix: &'static str },
    #[error("is marked as UTF-16 but is not valid UTF-16, or is cut off; save it again as UTF-8")]
    InvalidUtf16,
    #[error(
        "is full of NUL bytes, so it is UTF-16 without a byte-order mark, or not text; save it \
         as UTF-8"
    )]
    NotText,
    #[error(
        "too long: a key may have {} MiB, and a whole line or row {} MiB; put one key on each line",
        MAX_KEY_BYTES >> 20,
        MAX_ROW_BYTES >> 20
    )]
    TooLong,
    #[error(
        "its keys need more than the memory limit of {}; use a sample of them or raise --max-memory",
        size(*.limit)
    )]
    OverMemoryLimit { limit: u64 },
    #[error(
        "unpacks to more than the memory limit of {}; use a sample of it or raise --max-memory",
        size(*.limit)
    )]
    UnpacksOverMemoryLimit { limit: u64 },
    #[error("its keys need more memory than the system will give; use a sample of them")]
    OutOfMemory,
    #[error(
        "is a table with the columns {}; choose one with --column NAME{}",
        list(.columns),
        if *.has_lines { ", or pass --column '*' to take each whole line as a key" } else { "" }
    )]
    ColumnNeeded { columns: Vec<String>, has_lines: bool },
    #[error(
        "has no column `{wanted}`; its columns are {}; {}",
        list(.columns),
        .nearest.as_ref().map_or("pass one of them to --column".to_owned(), |name| format!("did you mean `{name}`?"))
    )]
    NoSuchColumn { wanted: String, columns: Vec<String>, nearest: Option<String> },
    #[error("columns {first} and {second} are both named `{name}`; rename one")]
    AmbiguousColumn { name: String, first: usize, second: usize },
    #[error("column `{name}` holds {holds}, not text or integers; choose another with --column")]
    UnsuitableColumn { name: String, holds: &'static str },
    #[error(
        "this row has {found} cell(s) where the table has {expected}, so its key may be in the \
         wrong column; quote cells that contain the separator, and complete or remove the row"
    )]
    RaggedRow { found: usize, expected: usize },
    #[error("a quote opens here and is not properly closed; close it, and double any quote inside")]
    UnclosedQuote,
    #[error(
        "`{0}` is not an integer; correct it, pass --column NAME if it is a header, or use \
         --key-type text"
    )]
    NotAnInteger(String),
    #[error("`{0}` does not fit in 64 bits; use --key-type text")]
    IntegerTooLarge(String),
    #[error(
        "`{0}` is in scientific notation: a spreadsheet rounded this id, and its last digits are \
         lost; export the ids again with the column formatted as text"
    )]
    RoundedBySpreadsheet(String),
    #[error(
        "`{0}` makes the keys a mix of negative numbers and numbers of 2^63 or more, which no \
         64-bit type holds; use --key-type text"
    )]
    MixedSigns(String),
    #[error("has {available} distinct keys, fewer than n = {n}; lower --n or give more keys")]
    FewerKeysThanN { available: u64, n: u64 },
    #[error(
        "with n = {n} all its distinct keys are members, and no probes are left; lower --n or \
         give --probes"
    )]
    NoProbesLeft { n: u64 },
    #[error(
        "all {count} probes are members, so none can be a false positive; give --probes keys \
         that are not in {members}"
    )]
    ProbesAllMembers { count: u64, members: String },
    #[error("was read with another key type than {members}; use one --key-type for both")]
    MixedKinds { members: String },
}

/// A problem and its line, before the file's name is attached.
#[derive(Debug)]
pub(super) struct Fault {
    line: Option<u64>,
    problem: FileProblem,
}

impl FileProblem {
    pub(super) fn at(self, line: u64) -> Fault {
        Fault { line: Some(line), problem: self }
    }

    pub(super) fn in_file(self, file: &str) -> KeyError {
        Fault::from(self).in_file(file)
    }
}

impl Fault {
    pub(super) fn in_file(self, file: &str) -> KeyError {
        KeyError::File { file: file.to_owned(), line: self.line, problem: self.problem }
    }
}

impl From<FileProblem> for Fault {
    fn from(problem: FileProblem) -> Self {
        Fault { line: None, problem }
    }
}

/// Readers in the pipeline pass their problems up inside I/O errors.
impl From<io::Error> for FileProblem {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| FileProblem::Unreadable(error.to_string()))
    }
}

impl From<std::collections::TryReserveError> for FileProblem {
    fn from(_: std::collections::TryReserveError) -> Self {
        FileProblem::OutOfMemory
    }
}

/// File content made short and safe to print in a message.
pub(super) fn excerpt(text: &[u8]) -> String {
    const MAX_CHARS: usize = 60;
    let text = String::from_utf8_lossy(text);
    let printable = |c: char| if c.is_control() { '\u{fffd}' } else { c };
    let mut shown: String = text.chars().take(MAX_CHARS).map(printable).collect();
    if text.chars().nth(MAX_CHARS).is_some() {
        shown.push('…');
    }
    shown
}

fn list(names: &[String]) -> String {
    const MAX_NAMES: usize = 50;
    let shown = names.iter().take(MAX_NAMES).map(|name| format!("`{name}`"));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(MAX_NAMES) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn size(bytes: u64) -> String {
    match bytes >> 20 {
        0 => format!("{bytes} bytes"),
        mebibytes => format!("{mebibytes} MiB"),
    }
}
