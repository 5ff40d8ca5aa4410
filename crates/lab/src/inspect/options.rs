//! What an inspection is asked, and the yardsticks that follow from it.

use std::f64::consts::LN_2;
use std::path::{Path, PathBuf};

use bloomlab_keys::KeyType;
use bloomlab_results::Health;

use crate::error::Error;

/// Without a target, only a rate that nobody would choose is a fault.
const DEFAULT_LIMIT: f64 = 0.1;
/// What advice aims at without a target.
const USUAL_RATE: f64 = 0.01;
/// Single filters scatter about their mean, so advice aims below a rate that each must meet.
const MARGIN: f64 = 0.8;
/// Rounding to a power of two can double a filter, and a cautious owner may double it again.
const OVERSIZED_TIMES: f64 = 5.0;
/// Every format has a smallest size.
const OVERSIZED_FROM_BITS: u64 = 8 << 10;

/// How to inspect. The default needs no keys.
#[derive(Clone, Debug, Default)]
pub struct InspectOptions {
    /// The only Parquet column or RocksDB column family to inspect. It is also the column of a key
    /// file that has columns.
    pub column: Option<String>,
    /// The rate that each filter should meet.
    pub fpr: Option<f64>,
    /// A file of absent keys to ask each filter.
    pub probes: Option<PathBuf>,
    /// A file of keys that should be present.
    pub keys: Option<PathBuf>,
    /// How keys reached the filters. By default a Parquet column's type, or else the key file's own.
    pub key_type: Option<KeyType>,
    /// The column of the key files, if it is not `column`.
    pub key_column: Option<String>,
}

impl InspectOptions {
    /// Those that bear on the results, without any folder.
    pub(super) fn shown(&self) -> Vec<(String, String)> {
        let values = [
            ("column", self.column.clone()),
            ("fpr", self.fpr.map(|rate| format!("{rate:?}"))),
            ("probes", self.probes.as_deref().map(last_name)),
            ("keys", self.keys.as_deref().map(last_name)),
            ("key_type", self.key_type.map(|key_type| key_type.to_string())),
            ("key_column", self.key_column.clone()),
        ];
        values.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
    }
}

/// All of a path that is safe to publish.
pub(crate) fn last_name(path: &Path) -> String {
    path.file_name().map_or(".".into(), |name| name.to_string_lossy().into())
}

/// The rate that the user wants, if they said.
#[derive(Clone, Copy, Default)]
pub(super) struct Target(Option<f64>);

impl Target {
    pub fn new(fpr: Option<f64>) -> Result<Self, Error> {
        match fpr {
            Some(rate) if !(rate > 0.0 && rate < 1.0) => Err(Error::BadRate(rate)),
            _ => Ok(Self(fpr)),
        }
    }

    pub fn is_given(self) -> bool {
        self.0.is_some()
    }

    /// A filter above this is overfull.
    pub fn limit(self) -> f64 {
        self.0.unwrap_or(DEFAULT_LIMIT)
    }

    /// The rate that is taken to be good enough.
    pub fn wanted(self) -> f64 {
        self.0.unwrap_or(USUAL_RATE)
    }

    /// The highest mean rate at which single filters stay within the limit.
    pub fn safe(self) -> f64 {
        MARGIN * self.limit()
    }

    /// The rate to size new filters for.
    pub fn aim(self) -> f64 {
        self.wanted().min(self.safe())
    }

    /// The health of a filter of `m` bits.
    pub fn judge(self, rate: f64, m: u64, keys: Option<u64>) -> Health {
        let needed = |keys: u64| keys as f64 * -libm::log(self.wanted()) / (LN_2 * LN_2);
        let is_large = |keys| m > OVERSIZED_FROM_BITS && m as f64 > OVERSIZED_TIMES * needed(keys);
        match keys {
            _ if rate > self.limit() => Health::Overfull,
            // A hash's floor can make all those bits necessary.
            Some(keys) if is_large(keys) && rate < self.wanted() / OVERSIZED_TIMES => {
                Health::Oversized
            }
            _ => Health::Ok,
        }
    }
}
