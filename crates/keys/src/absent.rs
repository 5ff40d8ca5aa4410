//! Where the keys that a filter is asked about lie, relative to its members.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

/// The fewest indices that [`Absent::Next`] offers, so that a small filter still has a rate.
const MIN_NEXT_PROBES: u64 = 1 << 16;

/// Which indices of a key set are the probes. Each is a fixed population in a seeded order, so
/// the number of queries does not change the expected rate.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Absent {
    /// The members are n consecutive indices, and the probes all the others.
    Far,
    /// The same members, and the max(n, 65,536) indices that follow them.
    Next,
    /// The members are a random half of 2n consecutive indices, and the probes the other half.
    Between,
}

impl Absent {
    /// How many probes there are beside `n` members among `window` indices, if there is room.
    pub(crate) fn probe_count(self, n: u64, window: u64) -> Option<u64> {
        let spare = window.checked_sub(n).filter(|&spare| spare > 0)?;
        match self {
            Absent::Far => Some(spare),
            Absent::Next => Some(n.max(MIN_NEXT_PROBES).min(spare)),
            Absent::Between => (n <= spare).then_some(n.max(1)),
        }
    }
}
