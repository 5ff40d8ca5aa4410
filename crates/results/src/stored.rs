//! Filters that other systems have stored: a row for each, their sums, and what to do about them.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::table::{Line, Tabular};

/// One stored filter, or a place that could have one. Fields are the columns, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredRow {
    /// The file's path below the path given, or its own name if it is that path.
    pub file: String,
    /// The file's format.
    pub format: String,
    /// The Parquet column.
    pub column: Option<String>,
    /// The Parquet row group, counted from 0.
    pub row_group: Option<usize>,
    /// A table's level, which only its database knows.
    pub level: Option<u32>,
    /// Bits, of all partitions or links together. 0 without a filter.
    pub m: u64,
    /// The bits that a key sets, if there is one such number.
    pub k: Option<u32>,
    /// The bits that are set. Those of a ribbon mean nothing.
    pub ones: Option<u64>,
    /// The distinct keys, if the bits show them.
    pub estimated_keys: Option<u64>,
    /// The share of absent keys that the bits pass. 1 without a filter, and empty for a broken one.
    pub estimated_fpr: Option<f64>,
    /// The judgement.
    pub health: Health,
    /// The probes that a lookup would bring to it.
    pub queries: Option<u64>,
    /// Those that it passes.
    pub positives: Option<u64>,
    /// The keys that a lookup would bring to it, and that no filter of its column or database passes.
    pub false_negatives: Option<u64>,
    /// The distinct keys, if the file records them.
    pub stored_keys: Option<u64>,
    /// The RocksDB column family.
    pub column_family: Option<String>,
    /// The last name of the path given.
    pub source: String,
}

impl Tabular for StoredRow {
    fn from_line(line: Line) -> csv::Result<Self> {
        line.read()
    }
}

/// How a stored filter is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Health {
    /// Nothing is wrong.
    #[default]
    Ok,
    /// Its rate is above the limit.
    Overfull,
    /// It has several times the bits that its keys need.
    Oversized,
    /// There is no filter.
    Missing,
    /// Its bytes are damaged.
    Broken,
}

impl Health {
    /// Whether a gate fails on it. A filter may be large or left out on purpose.
    pub fn is_unhealthy(self) -> bool {
        matches!(self, Self::Overfull | Self::Broken)
    }
}

/// What an inspection found, beyond its rows. It holds no keys and no absolute paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// The last name of each path given.
    pub sources: Vec<String>,
    /// The options given, by their names, with files by their base names.
    pub options: Vec<(String, String)>,
    /// The rate above which a filter is overfull.
    pub limit: f64,
    /// How many filters there are and how they do, in a sentence or two.
    pub tally: String,
    /// One for each column, level or file.
    pub groups: Vec<StoredGroup>,
    /// The most pressing first.
    pub advice: Vec<StoredAdvice>,
    /// What limits these results, each as a sentence.
    pub caveats: Vec<String>,
    /// Each file or filter that could not be read, with the cause.
    pub unread: Vec<String>,
}

impl Inspection {
    /// The most pressing advice, and the tally.
    pub fn conclusion(&self) -> String {
        let first = self.advice.first().map(|advice| format!("{advice} "));
        first.unwrap_or_default() + &self.tally
    }

    /// At most `most` groups in their own order, chosen with the unhealthy ones first and those
    /// without any filter last.
    pub fn pressing_groups(&self, most: usize) -> Vec<&StoredGroup> {
        let mut groups: Vec<_> = self.groups.iter().enumerate().collect();
        groups.sort_by_key(|(_, it)| {
            (!it.is_unhealthy(), it.bytes == 0, it.count(Health::Ok) == it.rows())
        });
        groups.truncate(most);
        groups.sort_by_key(|&(place, _)| place);
        groups.into_iter().map(|(_, group)| group).collect()
    }
}

/// The filters of a column, of a level, or of a file that has only one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredGroup {
    /// For example `user_id` or `level 2`.
    pub name: String,
    /// How many of its rows have each health. None is 0.
    pub health: Vec<(Health, usize)>,
    /// The size of its filters.
    pub bytes: u64,
    /// The sum of their keys, if each one's are known.
    pub keys: Option<u64>,
    /// Their rates, unless all are broken. A missing filter's is 1.
    pub rates: Option<Rates>,
    /// The sums of its rows' queries and positives.
    pub probed: Option<(u64, u64)>,
}

/// The rates of several filters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    /// That of the filter which a lookup meets.
    pub mean: f64,
    /// The best filter's.
    pub lowest: f64,
    /// The worst filter's.
    pub highest: f64,
}

impl StoredGroup {
    /// Its rows of this health.
    pub fn count(&self, health: Health) -> usize {
        self.health.iter().find(|(kind, _)| *kind == health).map_or(0, |&(_, count)| count)
    }

    /// All its rows.
    pub fn rows(&self) -> usize {
        self.health.iter().map(|(_, count)| count).sum()
    }

    /// Whether any of them is overfull or broken.
    pub fn is_unhealthy(&self) -> bool {
        self.health.iter().any(|(health, _)| health.is_unhealthy())
    }

    /// For example "41 overfull, 7 ok".
    pub fn health_in_words(&self) -> String {
        let words: Vec<_> = self.health.iter().map(|(health, n)| format!("{n} {health}")).collect();
        words.join(", ")
    }

    /// The share of the queries that were positive, if there were any.
    pub fn probed_rate(&self) -> Option<f64> {
        let (queries, positives) = self.probed.filter(|&(queries, _)| queries > 0)?;
        Some(positives as f64 / queries as f64)
    }
}

/// One thing that is wrong, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredAdvice {
    /// The kind of thing.
    pub concern: Concern,
    /// The column, database or file.
    pub subject: String,
    /// What is wrong, in a sentence that can follow the subject and a colon.
    pub finding: String,
    /// What to do, and what that spends or saves.
    pub action: String,
    /// What to give the writer, ready to paste.
    pub options: Option<String>,
    /// The bytes of the filters today, and about how many they would then be.
    pub bytes: Option<(u64, u64)>,
}

/// Without the options.
impl fmt::Display for StoredAdvice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} {}", self.subject, self.finding, self.action)
    }
}

/// A reason for advice, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concern {
    /// Keys that should be present test absent.
    LostKeys,
    /// Filters are damaged.
    Broken,
    /// Filters pass too much.
    Overfull,
    /// A filter takes no more keys.
    Full,
    /// Probes pass more often than the bits predict.
    Unexpected,
    /// Tables, or some of a column's chunks, have no filter.
    Missing,
    /// Filters are larger than they need be.
    Oversized,
    /// Columns have no filter at all, which is right unless they are searched by value.
    Unfiltered,
}
