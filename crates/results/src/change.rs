//! One cell of two reports, side by side.

use serde::{Serialize, Serializer};
use strum::Display;

use crate::row::Row;
use crate::table::record;

/// A cell as it was and as it is. It has at least one of the two.
#[derive(Clone, Debug, Default)]
pub struct Pair {
    /// The report's folder, if two folders of reports were compared.
    pub report: Option<String>,
    /// The cell in the earlier report.
    pub old: Option<Row>,
    /// The cell in the later one.
    pub new: Option<Row>,
    /// What became of it.
    pub change: Change,
    /// The new rate over the old, if both reports saw hits.
    pub ratio: Option<f64>,
    /// The ratio's interval. Its top is infinite if the old rate may be 0.
    pub interval: Option<(f64, f64)>,
}

/// What became of a cell, the gravest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    /// It loses members, and did not before.
    LosesKeys,
    /// Its rate is shown to have risen past the tolerance.
    Rose,
    /// The later report does not have it.
    Gone,
    /// A rise past the tolerance is neither shown nor ruled out.
    #[default]
    Unclear,
    /// Its rate is shown to have fallen past the tolerance.
    Fell,
    /// The earlier report does not have it.
    New,
    /// A rise past the tolerance is ruled out.
    Held,
}

impl Change {
    /// Whether it fails the gate.
    pub fn is_regression(self) -> bool {
        self <= Self::Gone
    }
}

impl Pair {
    /// The later row, or else the earlier.
    pub fn latest(&self) -> Option<&Row> {
        self.new.as_ref().or(self.old.as_ref())
    }
}

/// Flat, it has the report, what was asked, the change, and then each side's counts.
impl Serialize for Pair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut flat = record(&serde_json::json!({"report": self.report}));
        flat.extend(record(&self.latest().map(|row| row.asked.clone()).unwrap_or_default()));
        flat.extend(record(&serde_json::json!({
            "change": self.change,
            "ratio": self.ratio,
            "ratio_low": self.interval.map(|(low, _)| low),
            "ratio_high": self.interval.map(|(_, high)| high),
        })));
        for (side, row) in [("old", &self.old), ("new", &self.new)] {
            let mut all = row.as_ref().map(record).unwrap_or_default();
            for column in ["m", "k", "fpr", "fpr_low", "fpr_high", "false_negatives"] {
                flat.insert(format!("{side}_{column}"), all.remove(column).unwrap_or_default());
            }
        }
        flat.serialize(serializer)
    }
}
