//! Why a file, or one filter in it, could not be read.

use std::io;

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// A file or folder that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct StoredError {
    /// Its path below the path given, or its own name if it is that path.
    pub file: String,
    /// The cause.
    pub problem: Problem,
}

impl StoredError {
    /// What the user can do about it.
    pub fn remedy(&self) -> Option<&'static str> {
        self.problem.remedy()
    }
}

/// A cause. Its texts are fixed, so nothing that a file holds can leak through them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused.
    #[error("it cannot be read: {0}")]
    Io(io::ErrorKind),
    /// The path does not exist.
    #[error("there is no such file or folder")]
    NotFound,
    /// A pipe, a socket or a device.
    #[error("it is neither a regular file nor a folder")]
    NotAFile,
    /// A file without bytes, or a folder without files.
    #[error("it is empty")]
    Empty,
    /// A running database has replaced this table since it was listed. Nothing is wrong.
    #[error("the database has deleted this table since it was listed")]
    Superseded,
    /// A table is gone although its database still needs it.
    #[error("the database's manifest lists this table, but its folder does not hold it")]
    TableMissing,
    /// No known format.
    #[error(
        "it is not a Parquet file, a RocksDB or LevelDB table, a Guava or Spark filter, or a \
         Redis dump of a Bloom filter"
    )]
    Unrecognised,
    /// The end of the file is missing.
    #[error("it is cut short: {0}")]
    Cut(&'static str),
    /// The named structure contradicts itself or the file's length.
    #[error("{0} is damaged")]
    Damaged(&'static str),
    /// The named structure fails its checksum.
    #[error("{0} is damaged: its checksum does not match")]
    Checksum(&'static str),
    /// The named structure is encrypted.
    #[error("{0} is encrypted")]
    Encrypted(&'static str),
    /// A variant of a known format that is not read.
    #[error("{0} is not supported")]
    Unsupported(&'static str),
    /// The named structure is past a limit, or does not fit in memory.
    #[error("{0} is too large to read")]
    TooLarge(&'static str),
}

impl Problem {
    /// Whether the bytes are wrong, as opposed to sound but out of this reader's reach.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Cut(_) | Self::Damaged(_) | Self::Checksum(_) | Self::TableMissing)
    }

    /// What the user can do about it.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(match self {
            Self::Io(io::ErrorKind::PermissionDenied) => "get permission to read it",
            Self::NotAFile => "save it to a file first",
            Self::Superseded => "run again, or inspect a checkpoint of the database",
            Self::TableMissing => {
                "copy the whole database; if it keeps tables in other folders, inspect those too"
            }
            Self::Cut(_) => "wait until it is written, or copy it again",
            Self::Damaged(_) | Self::Checksum(_) => "copy it again, or restore it from a backup",
            Self::Encrypted(_) => "inspect a copy written without encryption",
            _ => return None,
        })
    }

    pub(crate) fn at(self, file: &str) -> StoredError {
        StoredError { file: file.to_owned(), problem: self }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            kind => Self::Io(kind),
        }
    }
}
