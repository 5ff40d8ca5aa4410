//! Why keys could not be had.

use crate::KeyType;

/// Why keys could not be had. Each message gives the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// The part of a key set's name after the colon is not valid.
    #[error("key set `{given}`: {cause}")]
    BadParameter {
        /// The name as written.
        given: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A generator cannot make n members and their probes.
    #[error(
        "key set `{set}` runs out: it has {available} keys{}, too few for n = {n} members and \
         their probes",
        if *.is_narrowed { " that fit this type" } else { "" }
    )]
    RunsOut {
        /// The key set's name.
        set: String,
        /// Whether it was narrowed to the keys that a smaller type holds.
        is_narrowed: bool,
        /// How many keys it has.
        available: u64,
        /// The members asked for.
        n: u64,
    },
    /// A generator's keys do not fit the type asked for.
    #[error("the keys of `{set}` cannot be given exactly as {key_type}")]
    UnsuitableType {
        /// The key set's name.
        set: String,
        /// The type asked for.
        key_type: KeyType,
    },
    /// A key file is unreadable, or does not suit the request.
    #[cfg(feature = "files")]
    #[error("{file}{}: {problem}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    File {
        /// The path as given, or "standard input".
        file: String,
        /// The line at fault, counted from 1.
        line: Option<u64>,
        /// The cause.
        problem: crate::FileProblem,
    },
}

impl KeyError {
    /// What to do about it, with options in backticks.
    pub fn remedy(&self) -> Option<&'static str> {
        match self {
            KeyError::BadParameter { .. } => None,
            KeyError::RunsOut { .. } => Some("lower `n` or choose other `keys`"),
            KeyError::UnsuitableType { .. } => Some("choose another `key_type`, or other `keys`"),
            #[cfg(feature = "files")]
            KeyError::File { problem, .. } => problem.remedy(),
        }
    }
}
