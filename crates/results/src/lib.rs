//! The saved format of bloomlab: rows, provenance and report folders.
//!
//! A report is a folder with `results.csv` ([`Row`]s or [`SpeedRow`]s), `run.json` (a [`Run`]) and
//! pages drawn from the two. [`Saved`] reads one, and [`Folder`] writes one.

mod experiment;
mod folder;
mod journal;
mod row;
mod run;
mod saved;
mod shards;
mod speed;
mod table;

use std::path::{Path, PathBuf};

pub use bloomlab_theory::{TOLERANCE, TargetMet, Verdict};
pub use experiment::{Analysis, Axis, ChartKind, ChartSpec, Experiment, Grid, KeyType};
pub use folder::{Folder, replace_page};
pub use journal::Journal;
pub use row::{Diagnosis, Row};
pub use run::{
    BackendNote, FORMAT_VERSION, GENERATED_MARK, KeyFileRecord, Origin, Run, Shard, Skipped,
};
pub use saved::{RESULTS_FILE, RUN_FILE, Saved};
use sha2::{Digest, Sha256};
pub use shards::merge;
pub use speed::{Machine, Mode, Operation, SpeedRow, Study};
pub use table::{Record, parse_csv, record, to_csv};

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
    #[error("{} was not written by bloomlab, so it will not be replaced; move it, or choose another --out", .0.display())]
    Foreign(PathBuf),
    /// Another run holds the folder.
    #[error("another bloomlab run is writing to {}; wait for it, or choose another --out", .0.display())]
    Busy(PathBuf),
    /// The folders are not the shards of one run.
    #[error("{0}")]
    Shards(String),
}

/// Names the path in an I/O error.
fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let path = path.to_owned();
    |source| Error::Io { path, source }
}

/// The SHA-256 of some bytes, in hex.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
