//! Why a report could not be read or written.

use std::path::{Path, PathBuf};

/// Why a report could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file system refused.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's answer.
        source: std::io::Error,
    },
    /// A file is not what a report holds.
    #[error("{}: {reason}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// Writing would replace somebody's own file.
    #[error("{} was not written by bloomlab, so it will not be replaced", .0.display())]
    Foreign(PathBuf),
    /// A folder holds a run that cannot be read, and might be a newer version's.
    #[error("{0}. It will not be replaced")]
    Unknown(Box<Error>),
    /// Another run holds the folder.
    #[error("another bloomlab run is writing to {}", .0.display())]
    Busy(PathBuf),
    /// The folders are not the shards of one run.
    #[error("{0}")]
    Shards(String),
}

impl Error {
    /// What to do about it, with options in backticks.
    pub fn remedy(&self) -> Option<&'static str> {
        match self {
            Self::Foreign(_) | Self::Unknown(_) => Some("move it, or choose another `out`"),
            Self::Busy(_) => Some("wait for it, or choose another `out`"),
            _ => None,
        }
    }
}

/// Names the path in an I/O error.
pub(crate) fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let path = path.to_owned();
    |source| Error::Io { path, source }
}
