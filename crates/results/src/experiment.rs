//! An experiment as saved in `run.json`: numbers parsed, ranges expanded, paths cut to base names.

use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

use crate::axis::{Axis, Grid};
use crate::lsm::Tree;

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
    /// What steers its findings.
    pub analysis: Vec<Analysis>,
    /// The cells.
    pub grids: Vec<Grid>,
    /// The charts. Empty means inferred from the axes that vary.
    pub charts: Vec<ChartSpec>,
    /// An LSM tree to plan. The grids are then the filters of its plans.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lsm: Option<Tree>,
}

/// What an experiment asks. It steers which findings lead, and where the index lists the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Analysis {
    /// The best k at each size, beside (m/n)·ln 2.
    BestK,
    /// Which hashes are safe on which keys.
    Hashes,
    /// Which filter gives the most for its memory, for each need.
    Layouts,
    /// Where the textbook formula and double hashing fail in small arrays.
    SmallFilters,
    /// What happens past the planned number of keys.
    Overfilling,
    /// What deleting costs in false negatives.
    Deletion,
    /// Variants of a filter side by side: the best leads, unless a fault weighs more.
    Variants,
    /// The floor that a narrow hash sets.
    HashFloor,
    /// Promised rates against measured ones.
    Promises,
}

/// What a chart shows.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, EnumString, VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ChartKind {
    /// The rate, theory and any target against `x`; without targets, over a strip of measured/theory.
    #[default]
    Rate,
    /// As `rate`, for the best k at each `x` only, over a strip of that k.
    BestK,
    /// Measured/target, or else measured/theory, as colour, `x` across and `series` down.
    HeatMap,
    /// The share of members lost, and its theory, against `x`.
    FalseNegatives,
    /// Measured/target against `x`. Rows without a target are held to theory.
    Target,
    /// The rate against the memory as built, beside the bound for any filter.
    TradeOff,
    /// The rate against the load, over a strip of the memory for each key.
    Growth,
}

/// A chart that an experiment asks for. What is left out is inferred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChartSpec {
    /// Its heading, in place of the claim that its rows make.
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
