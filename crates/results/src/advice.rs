//! Advice on which filter to use.

use serde::{Deserialize, Serialize, Serializer};

use crate::row::Row;
use crate::table::{Line, Tabular, record};

/// What was asked of `advise`, and what it said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Consultation {
    /// The needs, each as an option's name and its value, if it takes one.
    pub needs: Vec<(String, Option<String>)>,
    /// The choice and its runner-up, or why there is none.
    pub conclusion: String,
    /// Why others were left out, and what was not measured.
    pub notes: Vec<String>,
}

/// One filter that suits the need.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// The filter at the full n, expecting any excess that was measured. The counts and their
    /// judgement are from its check, whose target is judged as carried to the full n.
    pub row: Row,
    /// What follows for its owner.
    pub outlook: Outlook,
}

/// What to expect of a candidate in use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outlook {
    /// Memory at the full n.
    pub bytes: u64,
    /// The keys in the filter that was measured and timed.
    pub measured_n: u64,
    /// The rate to give a filter that is configured by one.
    pub ask_fpr: Option<f64>,
    /// The bits per key to give a filter that is configured by them.
    pub ask_bits_per_key: Option<f64>,
    /// The expected rate with twice the planned keys, if it takes them.
    pub fpr_at_twice_n: Option<f64>,
    /// The first n at which the expected rate is above the target, or keys are refused.
    pub target_lost_at_n: Option<u64>,
    /// New keys that test present while the filter fills, and that a de-duplicator would drop.
    pub dropped_while_filling: Option<u64>,
    /// Lookups of absent keys that get past the filter each second.
    pub false_positives_per_second: Option<f64>,
    /// Nanoseconds for each absent key in a batch lookup.
    pub ns_per_key: f64,
    /// Whether a timing at a realistic size sets it apart from all the others.
    pub fastest: bool,
    /// The lookups that get past the unluckiest filter in a thousand each second.
    pub false_positives_per_second_high: Option<f64>,
    /// Memory and rate at the least n, if the count is a range.
    pub bytes_at_least_n: Option<u64>,
    /// See [`Self::bytes_at_least_n`].
    pub fpr_at_least_n: Option<f64>,
    /// For a filter that grows, the n from which it is larger than the smallest that does not.
    pub larger_from_n: Option<u64>,
    /// What it cannot do that a Bloom filter can.
    pub gives_up: Option<String>,
    /// What the model of a real system assumes.
    pub assumes: Option<String>,
    /// What to give that system, ready to paste.
    pub options: Option<String>,
}

impl Candidate {
    /// Its backend, with its hash if others have the same backend.
    pub fn name(&self, among: &[Self]) -> String {
        let differs = |other: &&Self| {
            other.row.asked.backend == self.row.asked.backend && other.row.asked != self.row.asked
        };
        let twins = || among.iter().filter(differs);
        let hash = self
            .row
            .asked
            .hash
            .as_ref()
            .filter(|_| twins().any(|twin| twin.row.asked.hash != self.row.asked.hash));
        let mut name = self.row.asked.backend.clone()
            + &hash.map_or(String::new(), |hash| format!(" + {hash}"));
        if twins().any(|twin| twin.row.asked.keys != self.row.asked.keys) {
            name += &format!(" on {}", self.row.asked.keys);
        }
        if twins().any(|twin| twin.row.asked.key_type != self.row.asked.key_type) {
            name += &format!(" as {}", self.row.asked.key_type);
        }
        name
    }
}

/// Flat, it has the columns of a measurement and then its own.
impl Serialize for Candidate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut flat = record(&self.row);
        flat.extend(record(&self.outlook));
        flat.serialize(serializer)
    }
}

impl Tabular for Candidate {
    fn from_line(line: Line) -> csv::Result<Self> {
        Ok(Self { row: Row::from_line(line)?, outlook: line.read()? })
    }
}
