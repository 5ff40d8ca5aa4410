//! What can be wrong with a key file, in the words the user sees.

use std::io;
use std::path::PathBuf;

use super::{MAX_KEY_BYTES, MAX_ROW_BYTES};
use crate::{Absent, KeyError, KeyType};

/// The cause of a [`KeyError::File`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum FileProblem {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is a folder, and not one of Parquet files")]
    Folder,
    #[error("is not Parquet, unlike other files in its folder")]
    NotAPart,
    #[error("its column holds {found} where earlier files hold {expected}")]
    PartsDiffer { found: KeyType, expected: KeyType },
    #[error("is {format}, not a list of keys or a table")]
    NotAList { format: &'static str },
    #[error("`{0}` is not an integer, though nearly every other key is")]
    StrayAmongIntegers(String),
    #[error("`{0}` looks like an integer with thousands separators")]
    GroupedDigits(String),
    #[error("holds no keys")]
    Empty,
    #[error("the {format} data is cut off or damaged ({detail})")]
    Damaged { format: &'static str, detail: String },
    #[error("is {format}, which cannot be read")]
    Unsupported { format: &'static str, fix: &'static str },
    #[error("is marked as UTF-16 but is not valid UTF-16, or is cut off")]
    InvalidUtf16,
    #[error("is binary data, or UTF-16 or UTF-32 without a byte-order mark")]
    NotText,
    #[error(
        "too long: a key may have {} MiB, and a whole line or row {} MiB",
        MAX_KEY_BYTES >> 20,
        MAX_ROW_BYTES >> 20
    )]
    TooLong,
    #[error("its keys need more than the memory limit of {}", size(*.limit))]
    OverMemoryLimit { limit: u64 },
    #[error("unpacks to more than the memory limit of {}", size(*.limit))]
    UnpacksOverMemoryLimit { limit: u64 },
    #[error("its keys need more memory than the system will give")]
    OutOfMemory,
    #[error("is a table with the columns {}", list(.columns))]
    ColumnNeeded { columns: Vec<String>, has_lines: bool },
    #[error(
        "has no column `{wanted}`; its columns are {}{}",
        list(.columns),
        .nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
    )]
    NoSuchColumn { wanted: String, columns: Vec<String>, nearest: Option<String> },
    #[error("columns {first} and {second} are both named `{name}`")]
    AmbiguousColumn { name: String, first: usize, second: usize },
    #[error("column `{name}` holds {holds}, which cannot be keys")]
    UnsuitableColumn { name: String, holds: &'static str },
    #[error(
        "this row has {found} cell(s) where the table has {expected}, so its key may be in the \
         wrong column"
    )]
    RaggedRow { found: usize, expected: usize },
    #[error("a quote opens here and is not properly closed")]
    UnclosedQuote,
    #[error("`{0}` is not an integer")]
    NotAnInteger(String),
    #[error("`{0}` is not a number")]
    NotANumber(String),
    #[error("`{0}` is not a UUID")]
    NotAUuid(String),
    #[error("`{0}` does not fit in 64 bits")]
    IntegerTooLarge(String),
    #[error("its integers run {range}, which {key_type} cannot hold exactly")]
    OutOfRange { range: String, key_type: KeyType },
    #[error("`{0}` has more digits than a double holds, so it would merge with its neighbours")]
    TooPreciseForDouble(String),
    #[error(
        "`{0}` is in scientific notation: a spreadsheet rounded this id, and its last digits may \
         be lost"
    )]
    RoundedBySpreadsheet(String),
    #[error("`{0}` was saved as a double and is above 2^53, so its last digits may be lost")]
    RoundedAsDouble(String),
    #[error(
        "`{0}` makes the keys a mix of negative numbers and numbers of 2^63 or more, which no \
         64-bit type holds"
    )]
    MixedSigns(String),
    #[error("has {available} distinct keys, fewer than n = {n}")]
    FewerKeysThanN { available: u64, n: u64 },
    #[error("with n = {n} all its distinct keys are members, and no probes are left")]
    NoProbesLeft { n: u64 },
    #[error("all {count} probes are members, in {members}, so none can be a false positive")]
    ProbesAllMembers { count: u64, members: String },
    #[error("was read with another key type than {members}")]
    MixedTypes { members: String },
    #[error("has no `{0}` keys: only a generated key set does")]
    NoNeighbours(Absent),
}

impl FileProblem {
    /// What to do about it, with options in backticks.
    pub fn remedy(&self) -> Option<&'static str> {
        use FileProblem::*;
        Some(match self {
            Unreadable(_) => "check the path and its permissions",
            Folder => "name a file of keys inside it",
            NotAPart => "move it out, or start its name with an underscore",
            PartsDiffer { .. } => "choose one with `key_type`",
            NotAList { .. } => {
                "write the keys one to a line, or set `column` to '*' to take each whole line as a key"
            }
            StrayAmongIntegers(_) => "remove it, or set `key_type` to text",
            GroupedDigits(_) => "export the ids without them, or set `key_type` to text",
            Empty => "give a file with one key per line, or a table and its `column`",
            Damaged { .. } => "copy or export the file again",
            Unsupported { fix, .. } => fix,
            InvalidUtf16 | NotText => "save it as UTF-8 text",
            TooLong => "put one key on each line",
            OverMemoryLimit { .. } | UnpacksOverMemoryLimit { .. } => {
                "use a sample of the keys or raise `max_memory`"
            }
            OutOfMemory => "use a sample of the keys",
            ColumnNeeded { has_lines: true, .. } => {
                "name one with `column`, or set `column` to '*' to take each whole line as a key"
            }
            NoSuchColumn { nearest: Some(_), .. } => return None,
            ColumnNeeded { .. } | NoSuchColumn { .. } => "name one with `column`",
            AmbiguousColumn { .. } => "rename one",
            UnsuitableColumn { .. } => "name another with `column`",
            RaggedRow { .. } => {
                "quote cells that contain the separator, and complete or remove the row"
            }
            UnclosedQuote => "close it, and double any quote inside",
            NotAnInteger(_) | NotANumber(_) | NotAUuid(_) => {
                "correct it, name it with `column` if it is a header, or set `key_type` to text"
            }
            IntegerTooLarge(_) | MixedSigns(_) => "set `key_type` to text",
            OutOfRange { .. } | TooPreciseForDouble(_) => "set `key_type` to int or text",
            RoundedBySpreadsheet(_) | RoundedAsDouble(_) => {
                "export the ids again in full, or set `key_type` to text to take them as they stand"
            }
            FewerKeysThanN { .. } => "lower `n` or give more keys",
            NoProbesLeft { .. } => "lower `n` or give `probes`",
            ProbesAllMembers { .. } => "give `probes` that are not members",
            MixedTypes { .. } => "use one `key_type` for both",
            NoNeighbours(_) => "leave `absent` out, and give the absent keys as `probes`",
        })
    }
}

/// A problem and its line, before the file's name is attached.
#[derive(Debug)]
pub(super) struct Fault {
    /// The file at fault, within a folder.
    part: Option<PathBuf>,
    line: Option<u64>,
    problem: FileProblem,
}

impl FileProblem {
    pub(super) fn at(self, line: u64) -> Fault {
        Fault { part: None, line: Some(line), problem: self }
    }

    #[cfg(feature = "parquet")]
    pub(super) fn in_part(self, part: &std::path::Path) -> Fault {
        Fault { part: Some(part.to_owned()), line: None, problem: self }
    }

    pub(super) fn in_file(self, file: &str) -> KeyError {
        Fault::from(self).in_file(file)
    }
}

impl Fault {
    pub(super) fn in_file(self, file: &str) -> KeyError {
        let file = self.part.map_or(file.to_owned(), |part| part.display().to_string());
        KeyError::File { file, line: self.line, problem: self.problem }
    }
}

impl From<FileProblem> for Fault {
    fn from(problem: FileProblem) -> Self {
        Fault { part: None, line: None, problem }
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
