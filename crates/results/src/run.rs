//! The provenance of a report: `run.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Experiment, Machine};

/// The version of the saved format that this build writes.
pub const FORMAT_VERSION: u32 = 1;

/// The first line of every Markdown page and the second of every HTML page that bloomlab writes.
/// A page without it is somebody's own, and is never replaced.
pub const GENERATED_MARK: &str = "<!-- Written by bloomlab. The next run replaces this file. -->";

/// All that is needed, with the key files, to measure a report's rows again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// See [`FORMAT_VERSION`].
    pub format_version: u32,
    /// The version of bloomlab that measured the rows.
    pub program_version: String,
    /// How the run was asked for.
    pub origin: Origin,
    /// What was measured, with the seed and budgets that were in force.
    pub experiment: Experiment,
    /// Whether the budget was cut for a quick look.
    pub quick: bool,
    /// Cells in the whole plan. The intervals hold for all of them at once.
    pub cells: usize,
    /// Combinations that cannot exist.
    pub skipped: Vec<Skipped>,
    /// The backends measured.
    pub backends: Vec<BackendNote>,
    /// The key files read.
    pub key_files: Vec<KeyFileRecord>,
    /// Set if the rows are only part of the plan.
    pub shard: Option<Shard>,
    /// Set if the rows are timings.
    pub machine: Option<Machine>,
    /// The SHA-256 of `results.csv`, in hex.
    pub results_digest: String,
    /// The other files of the report, with their SHA-256.
    pub files: BTreeMap<String, String>,
}

/// How a run was asked for, which decides the command that reproduces it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// `bloomlab sweep NAME`.
    BuiltIn,
    /// `bloomlab sweep NAME.toml`.
    File,
    /// `bloomlab measure`, `diagnose` or `bench`, with one grid given as flags.
    #[default]
    Flags,
}

/// A combination left out of a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Skipped {
    /// For example "standard with mix64 on url".
    pub what: String,
    /// For example "mix64 hashes only integers".
    pub reason: String,
}

/// What a backend is, for readers of the report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackendNote {
    /// Its name.
    pub name: String,
    /// One line on how it works.
    pub about: String,
    /// The version of the real system whose bits it reproduces.
    pub matches: Option<String>,
    /// Where that system's defaults differ.
    pub caveat: Option<String>,
}

/// A key file, identified without its keys or its path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyFileRecord {
    /// The base name, as it stands in the experiment; `stdin` for standard input.
    pub name: String,
    /// The column read.
    pub column: Option<String>,
    /// Distinct keys.
    pub keys: u64,
    /// The SHA-256 of the distinct keys in file order, each ended by a line feed.
    pub digest: String,
}

/// Which part of a plan a folder holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Counts from 1.
    pub index: usize,
    /// Shards in the run.
    pub count: usize,
    /// The place of each row in the whole plan.
    pub cells: Vec<usize>,
}
