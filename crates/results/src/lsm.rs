//! Filter memory for an LSM tree: the question, and the rows that answer it.

use bloomlab_notation::names::shortened;
use bloomlab_notation::{list, read};
use bloomlab_theory::Verdict;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::table::{Line, Tabular};

/// A tree, its lookups, and the memory for its filters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tree {
    /// Newest first.
    pub levels: Vec<Level>,
    /// The memory, as bits for each key of the whole tree.
    pub bits_per_key: Option<f64>,
    /// The memory in bytes. With neither, it is what the stored filters take.
    pub memory: Option<u64>,
    /// The share of lookups whose key is in no level.
    pub absent_share: f64,
    /// The filters to plan with. The first is the one that others are compared with.
    pub backend: Vec<String>,
    /// Whether to measure the planned filters.
    pub check: bool,
    /// Key operations for each filter that is measured.
    pub budget: Option<u64>,
    /// The last name of the database's folder, if the levels were read from one.
    pub from: Option<String>,
    /// Its column family, if one was named.
    pub column: Option<String>,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            levels: Vec::new(),
            bits_per_key: None,
            memory: None,
            absent_share: 1.0,
            backend: Vec::new(),
            check: true,
            budget: None,
            from: None,
            column: None,
        }
    }
}

impl Tree {
    /// The keys of all levels.
    pub fn keys(&self) -> u64 {
        let each = self.levels.iter().map(|level| level.runs.saturating_mul(level.keys));
        each.fold(0, u64::saturating_add)
    }

    /// The bits that a plan may use, unless nothing says so.
    pub fn bits(&self) -> Option<u64> {
        let stored = self.levels.iter().filter_map(|level| Some(level.stored?.bits));
        let stored = Some(stored.fold(0, u64::saturating_add)).filter(|&bits| bits > 0);
        // The nudge keeps 0.29 bits for each of 100 keys from being rounded down to 28.
        let by_key = self.bits_per_key.map(|each| each * self.keys() as f64 * (1.0 + f64::EPSILON));
        by_key
            .map(|bits| bits as u64)
            .or(self.memory.map(|bytes| bytes.saturating_mul(8)))
            .or(stored)
    }
}

/// Runs of equal size that share one setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    /// The database's own number for it, or else its place, counted from 0.
    pub number: u32,
    /// Sorted runs. A lookup asks one filter in each.
    pub runs: u64,
    /// The keys of one run.
    pub keys: u64,
    /// Its filters today, if it was read from a database.
    pub stored: Option<StoredFilters>,
}

impl Level {
    /// Reads comma lists such as `4x1M,10M,100M`.
    pub fn parse_all(values: &[String]) -> Result<Vec<Self>, String> {
        let level = |(text, number): (&str, u32)| {
            let (runs, keys) = text.split_once(['x', 'X', '×']).unwrap_or(("1", text));
            let wrong = |reason| {
                format!("`{}` is not KEYS or RUNSxKEYS, such as 4x1M: {reason}", shortened(text))
            };
            let (runs, keys) = (read::positive(runs), read::positive(keys));
            Ok(Self {
                number,
                runs: runs.map_err(wrong)?,
                keys: keys.map_err(wrong)?,
                stored: None,
            })
        };
        list::numbers(values)?.into_iter().zip(0..).map(level).collect()
    }
}

/// The filters that a level has on disk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredFilters {
    /// The table files of all its runs.
    pub tables: u64,
    /// Their filters' memory.
    pub bits: u64,
    /// The rate of one run, from the stored bits.
    pub fpr: f64,
}

/// How memory is shared among levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Allocation {
    /// As the database has it.
    Current,
    /// One setting for all levels.
    #[default]
    Uniform,
    /// For the fewest wasted reads.
    Optimal,
}

/// One level under one plan. Fields are the columns, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LsmRow {
    /// The backend with its settings, or `stored` for a database's own filters.
    pub backend: String,
    /// The plan.
    pub plan: Allocation,
    /// See [`Level::number`].
    pub level: u32,
    /// Its runs.
    pub runs: u64,
    /// The keys of one run.
    pub keys: u64,
    /// Real memory for each key.
    pub bits_per_key: f64,
    /// The expected rate of one run. 1 without a filter.
    pub fpr: f64,
    /// This level's part of the wasted reads for each lookup.
    pub wasted_reads: f64,
    /// The bits per key to ask the backend for, or the bits of a fingerprint. 0 is no filter.
    pub setting: Option<f64>,
    /// Bits of memory, of all runs.
    pub m: u64,
    /// Probes per key, if there is such a number.
    pub k: Option<u32>,
    /// In an optimal plan: this level's bits in the smallest plan that wastes no more than the first
    /// plan of the rows does.
    pub same_waste_m: Option<u64>,
    /// The keys of the filter that was measured.
    pub measured_keys: Option<u64>,
    /// Whether that filter was smaller than the level's own.
    pub scaled_down: Option<bool>,
    /// Absent keys that it was asked.
    pub queries: Option<u64>,
    /// Those that it passed.
    pub false_positives: Option<u64>,
    /// The lower end of the measured rate's interval.
    pub fpr_low: Option<f64>,
    /// The upper end.
    pub fpr_high: Option<f64>,
    /// That interval against `fpr`.
    pub verdict: Option<Verdict>,
}

impl Tabular for LsmRow {
    fn from_line(line: Line) -> csv::Result<Self> {
        line.read()
    }
}

/// What to give a real system to get a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Configuration {
    /// As the `backend` column has it.
    pub backend: String,
    /// The plan.
    pub plan: Allocation,
    /// Code or options, ready to paste.
    pub text: String,
}
