//! What an interval says about a formula or a target.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

/// The relative difference from theory, or from a target, that is too small to matter.
pub const TOLERANCE: f64 = 0.05;

/// How a measured rate compares with its layout's formula.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    /// The whole interval lies within the tolerance of theory.
    Matches,
    /// The whole interval lies above the tolerance.
    Worse,
    /// The whole interval lies below the tolerance.
    Better,
    /// The interval crosses an edge of the tolerance.
    #[default]
    Inconclusive,
    /// A member tested absent.
    Broken,
}

/// Whether a measured rate meets the rate that was asked for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum TargetMet {
    /// The whole interval is at most the target plus the tolerance.
    Yes,
    /// The whole interval is above that.
    No,
    /// The interval crosses it.
    Unknown,
}
