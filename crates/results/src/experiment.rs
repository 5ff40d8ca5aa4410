//! An experiment as saved in `run.json`: numbers parsed, ranges expanded, paths cut to base names.

use serde::{Deserialize, Serialize};

/// A question, and the grids of cells that answer it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    /// The file's stem, which names the report folder.
    pub name: String,
    /// The report's heading.
    pub title: String,
    /// What the experiment asks. May be empty.
    pub question: String,
    /// The source of all randomness.
    pub seed: u64,
    /// What to work out from the rows, beyond the verdicts.
    pub analysis: Vec<Analysis>,
    /// The cells.
    pub grids: Vec<Grid>,
    /// The charts. Empty means inferred from the axes that vary.
    pub charts: Vec<ChartSpec>,
}

/// Every combination of the listed values is a cell. An empty list means the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grid {
    /// Free text copied to each row, to tell grids apart in charts.
    pub label: Option<String>,
    /// Backend names. `exec` stands for a program given on the command line.
    pub backend: Vec<String>,
    /// Hash names.
    pub hash: Vec<String>,
    /// Key sets or key files.
    pub keys: Vec<String>,
    /// Members.
    pub n: Vec<u64>,
    /// Sizes in bits.
    pub m: Vec<u64>,
    /// Sizes in bits per key.
    pub bits_per_key: Vec<f64>,
    /// Sizes as target rates.
    pub fpr: Vec<f64>,
    /// Probes per key.
    pub k: Vec<u32>,
    /// Size the filter for this many keys instead of n.
    pub capacity: Option<u64>,
    /// A file of probes.
    pub probes: Option<String>,
    /// The column of a table that holds the keys.
    pub column: Option<String>,
    /// How to read a file's keys.
    pub key_type: Option<KeyType>,
    /// Members to remove before querying.
    pub delete: Vec<u64>,
    /// Exactly this many trials.
    pub trials: Option<u64>,
    /// Exactly this many queries in each trial.
    pub queries_per_trial: Option<u64>,
    /// Key operations that each cell may spend.
    pub budget: Option<u64>,
    /// The formula that `exec` is held to.
    pub model: Option<String>,
    /// The block size of that formula.
    pub block_bits: Option<u64>,
    /// Whether to find out why each cell misses.
    pub diagnose: bool,
}

/// How the keys of a file are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyType {
    /// As bytes.
    #[default]
    Text,
    /// As 64-bit integers, signed or unsigned.
    Int,
}

/// Findings and a recommendation that a report computes from its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Analysis {
    /// The best k at each size, beside (m/n)·ln 2.
    BestK,
    /// Which hashes are safe on which keys.
    Hashes,
    /// What each layout pays in memory for a rate.
    Layouts,
    /// Where the textbook formula and double hashing fail in small arrays.
    SmallFilters,
    /// What happens past the planned number of keys.
    Overfilling,
    /// What deleting costs in false negatives.
    Deletion,
    /// Labelled variants of a filter, side by side.
    Variants,
    /// The floor that a narrow hash sets.
    HashFloor,
    /// Promised rates against measured ones.
    Promises,
}

/// A property of a row that a chart can lay out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    /// The grid's label.
    Label,
    /// The backend.
    Backend,
    /// The hash.
    Hash,
    /// The key set.
    Keys,
    /// Members.
    N,
    /// Bits of memory.
    M,
    /// Bits of memory per member.
    BitsPerKey,
    /// The target rate.
    Fpr,
    /// Probes per key.
    K,
    /// Members as a multiple of the planned capacity.
    Load,
    /// Members removed.
    Delete,
}

/// What a chart shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChartKind {
    /// The rate and theory against `x`, over a panel of measured/theory.
    #[default]
    Rate,
    /// As `rate`, for the best k at each `x` only, with that k marked.
    BestK,
    /// Measured/theory as colour, `x` across and `series` down.
    HeatMap,
    /// The share of members lost, and its theory, against `x`.
    FalseNegatives,
    /// Measured/target against `x`.
    Target,
}

/// A chart that an experiment asks for. What is left out is inferred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChartSpec {
    /// Its heading.
    pub title: Option<String>,
    /// What it shows.
    pub kind: ChartKind,
    /// The horizontal axis.
    pub x: Option<Axis>,
    /// What tells lines apart.
    pub series: Option<Axis>,
    /// What tells panels apart.
    pub panels: Option<Axis>,
    /// Draw only the rows with this label.
    pub label: Option<String>,
}
