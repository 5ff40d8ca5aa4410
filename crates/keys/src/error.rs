//! Why keys could not be had.

/// Why keys could not be had. Each message gives the place, the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// The part of a key set's name after the colon is not valid.
    #[error("key set `{given}`: {fix}")]
    BadParameter {
        /// The name as written.
        given: String,
        /// What to write instead.
        fix: String,
    },
    /// A generator cannot make n members and at least one probe.
    #[error(
        "key set `{set}` runs out: it has {available} keys{}, too few for n = {n} members and \
         their probes; lower --n or choose another key set",
        if *.within_32_bits { " within 32 bits" } else { "" }
    )]
    RunsOut {
        /// The key set's name.
        set: String,
        /// Whether it was narrowed to 32-bit keys.
        within_32_bits: bool,
        /// How many keys it has.
        available: u64,
        /// The members asked for.
        n: u64,
    },
    /// A key file is unreadable, or does not suit the request.
    #[cfg(feature = "files")]
    #[error("{file}{}: {problem}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    File {
        /// The path as given, or "standard input".
        file: String,
        /// The line at fault, counted from 1.
        line: Option<u64>,
        /// The cause and the fix.
        problem: crate::FileProblem,
    },
}
