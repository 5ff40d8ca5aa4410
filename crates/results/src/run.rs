//! The provenance of a report: `run.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::advice::Consultation;
use crate::experiment::Experiment;
use crate::lsm::Configuration;
use crate::speed::Machine;
use crate::stored::Inspection;

/// The version of the saved format that this build writes.
pub const FORMAT_VERSION: u32 = 2;

/// The first line of every Markdown page and the second of every HTML page that bloomlab writes.
/// A page without it is somebody's own, and is never replaced.
pub const GENERATED_MARK: &str = "<!-- Written by bloomlab. The next run replaces this file. -->";

/// The name of a backend, or of a hash, that is the user's own Python code.
pub const PYTHON: &str = "python";

/// All that is needed, with the key files, to measure a report's rows again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// See [`FORMAT_VERSION`].
    pub format_version: u32,
    /// The version of bloomlab that measured the rows.
    pub program_version: String,
    /// What the rows are.
    #[serde(flatten)]
    pub kind: RunKind,
    /// How the run was asked for.
    pub origin: Origin,
    /// What was measured, with the seed, budgets and settings that were in force.
    pub experiment: Experiment,
    /// Whether the budget was cut for a quick look.
    pub quick: bool,
    /// The budget that was given in place of the experiment's own.
    pub budget: Option<u64>,
    /// Cells in the whole plan. The intervals hold for all of them at once.
    pub cells: usize,
    /// Combinations that cannot exist.
    pub skipped: Vec<Skipped>,
    /// The backends measured.
    pub backends: Vec<BackendNote>,
    /// The hashes that were chosen.
    pub hashes: Vec<HashNote>,
    /// The key files read.
    pub key_files: Vec<KeyFileRecord>,
    /// Set if the rows are only part of the plan.
    pub shard: Option<Shard>,
    /// The SHA-256 of `results.csv`, in hex.
    pub results_digest: String,
    /// The other files of the report, with their SHA-256.
    pub files: BTreeMap<String, String>,
}

/// What a run's rows are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum RunKind {
    /// False-positive rates, as [`Row`](crate::Row)s.
    #[default]
    Accuracy,
    /// Filters that suit a need, as [`Candidate`](crate::Candidate)s.
    Advice {
        /// The need, and the choice.
        advice: Consultation,
    },
    /// Timings, as [`SpeedRow`](crate::SpeedRow)s.
    Speed {
        /// Where they were taken.
        machine: Machine,
    },
    /// Filters that other systems stored, as [`StoredRow`](crate::StoredRow)s.
    Stored {
        /// Their sums, and the advice.
        inspection: Inspection,
    },
    /// Plans for the experiment's tree, as [`LsmRow`](crate::LsmRow)s.
    Lsm {
        /// What they come to, for an index that does not read the rows.
        conclusion: String,
        /// For each plan that a real system can be given.
        configurations: Vec<Configuration>,
    },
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackendNote {
    /// As the `backend` column has it.
    pub name: String,
    /// The same with every setting spelled out, so that it does not depend on defaults.
    pub resolved: String,
    /// One line on how it works.
    pub about: String,
    /// The version of the real system whose bits it reproduces.
    pub matches: Option<String>,
    /// What the model takes for granted, as a phrase that can follow "assumes". It belongs beside
    /// every number of this backend.
    pub assumes: Option<String>,
    /// Whether the system's own setting is bits per key, so that a rate had to be converted.
    pub takes_bits_per_key: bool,
    /// What it allows once it is built.
    pub changes: Changes,
}

/// What a built filter safely allows. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Changes {
    /// It needs all its keys at the start.
    None,
    /// Keys can be added.
    #[default]
    Inserts,
    /// Members can be removed too.
    Deletes,
}

/// What a hash is, for readers of the report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HashNote {
    /// Its name.
    pub name: String,
    /// One line on what it is.
    pub about: String,
    /// The width of its digest.
    pub bits: u32,
    /// Whether it is built to hide every pattern in its keys.
    pub mixes_well: bool,
    /// What it took in the project's own speed report. A run of rates times nothing itself.
    pub cost: Option<HashCost>,
}

/// Nanoseconds to hash one key of a batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HashCost {
    /// A 64-bit integer.
    pub integer_ns: f64,
    /// 64 bytes of text, if it takes text.
    pub text_ns: Option<f64>,
    /// The processor and the SIMD level.
    pub machine: String,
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
