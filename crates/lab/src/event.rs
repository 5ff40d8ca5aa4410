//! What a caller may want to tell its user while a call runs.

use std::fmt;
use std::path::PathBuf;

use bloomlab_harness::Note;

/// Something that is neither a result nor an error.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// How the input was taken.
    Input(Note),
    /// Measuring starts, with this SIMD level and this many threads.
    Started(&'static str, usize),
    /// An experiment takes up this many saved trials.
    Resuming(String, u64),
    /// A file of the old report had been edited, and is kept here.
    KeptEdited(PathBuf),
    /// The report that was replaced is kept here.
    KeptPrevious(PathBuf),
    /// This folder holds a report of its own, so it gets no index.
    NoIndex(PathBuf),
    /// This file is somebody's own, so no index is written to it.
    ForeignIndex(PathBuf),
    /// Timings were taken on a machine that was busy, or unsteady.
    Noisy(String),
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(note) => note.fmt(f),
            Self::Started(simd, 1) => write!(f, "measuring with SIMD level {simd} and 1 thread"),
            Self::Started(simd, threads) => {
                write!(f, "measuring with SIMD level {simd} and {threads} threads")
            }
            Self::Resuming(name, trials) => {
                write!(f, "{name}: resuming, with {trials} trials already done")
            }
            Self::KeptEdited(copy) => {
                write!(
                    f,
                    "a file of the old report had been edited; it is kept as {}",
                    copy.display()
                )
            }
            Self::KeptPrevious(folder) => {
                write!(
                    f,
                    "the report that was there had other results; it is kept in {}",
                    folder.display()
                )
            }
            Self::NoIndex(folder) => {
                write!(f, "{} holds a report of its own, so it gets no index", folder.display())
            }
            Self::ForeignIndex(file) => {
                write!(f, "{} is not bloomlab's, so the index is not written there", file.display())
            }
            Self::Noisy(why) => write!(
                f,
                "warning: the machine is noisy: {why}. Stop other work, or take more repeats"
            ),
        }
    }
}
