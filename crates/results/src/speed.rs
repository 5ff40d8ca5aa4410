//! Timings, and the machine that they hold for.

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::table::{Line, Tabular};

/// One timed operation on one cell. Fields are the columns, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpeedRow {
    /// The backend's name.
    pub backend: String,
    /// The chosen hash, or the backend's own.
    pub hash: Option<String>,
    /// The key set, or the base name of the key file.
    pub keys: String,
    /// Members.
    pub n: u64,
    /// Bits of memory.
    pub m: u64,
    /// Probes per key, if there is such a number.
    pub k: Option<u32>,
    /// What was timed.
    pub operation: Operation,
    /// How keys were passed.
    pub mode: Mode,
    /// The median over the repeats, with hashing and without key generation.
    pub ns_per_key: f64,
    /// The lower quartile.
    pub ns_low: f64,
    /// The upper quartile.
    pub ns_high: f64,
    /// `(ns_high - ns_low) / ns_per_key`.
    pub spread: f64,
    /// Timed repeats.
    pub repeats: u32,
    /// Distinct keys in one pass.
    pub pool: u64,
    /// Threads that shared the pass.
    pub threads: usize,
    /// The mean length of a key.
    pub key_bytes: f64,
    /// The layout's exact rate at this size.
    pub theory_fpr: f64,
    /// The part of the speed report that the row belongs to, if any.
    pub study: Option<Study>,
    /// The processor's name.
    pub cpu: String,
    /// The SIMD level used.
    pub simd: String,
    /// The kernel's huge-page mode.
    pub pages: String,
}

impl Tabular for SpeedRow {
    fn from_line(line: Line) -> csv::Result<Self> {
        line.read()
    }
}

/// What is timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Operation {
    /// Adding members.
    Insert,
    /// Looking up members.
    Hit,
    /// Looking up non-members.
    #[default]
    Miss,
    /// Hashing alone, with no filter. Backend and sizes do not apply.
    Hash,
}

/// How keys are passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Mode {
    /// One call for each key.
    Single,
    /// One call for many keys, with an answer for each in order.
    #[default]
    Batch,
    /// One call for many keys, with only a total.
    Count,
}

/// A part of the speed report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Study {
    /// Time per key against the filter's size.
    Size,
    /// The cost of each hash against key length.
    HashCost,
    /// Time per key against threads that share one filter.
    Threads,
    /// Speed against rate at equal memory.
    Frontier,
}

/// Where timings were taken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The processor's name.
    pub cpu: String,
    /// Threads that can run at once.
    pub cores: usize,
    /// The SIMD level used.
    pub simd: String,
    /// The kernel's huge-page mode.
    pub pages: String,
    /// The sizes of the data caches in bytes, L1 first. Empty if unknown.
    pub caches: Vec<u64>,
    /// Why the timings should be distrusted, if the machine was noisy.
    pub noise: Option<String>,
}
