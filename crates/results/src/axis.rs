//! The table of axes. Flags, experiment files, saved runs, expansion into cells, charts and the
//! Reproduce command all go by it.
//!
//! A new axis is a field of [`Grid`], a variant of [`Axis`] and its line in [`Axis::spec`]; a field of
//! [`Asked`](crate::Asked), if rows differ in it; and whatever gives it its effect.

use bloomlab_keys::{Absent, KeyType};
use bloomlab_theory::Model;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// Every combination of the listed values is a cell. An empty list means the default.
///
/// [`Axis::spec`] describes each field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "the table of axes describes them")]
pub struct Grid {
    pub backend: Vec<String>,
    pub keys: Vec<String>,
    pub probes: Option<String>,
    pub column: Option<String>,
    pub key_type: Vec<KeyType>,
    pub absent: Vec<AbsentChoice>,
    pub hash: Vec<String>,
    pub n: Vec<u64>,
    pub m: Vec<u64>,
    pub bits_per_key: Vec<f64>,
    pub fpr: Vec<f64>,
    pub k: Vec<u32>,
    pub capacity: Option<u64>,
    pub delete: Vec<u64>,
    pub delete_absent: Vec<u64>,
    pub trials: Option<u64>,
    pub queries_per_trial: Option<u64>,
    pub budget: Option<u64>,
    pub model: Option<String>,
    pub block_bits: Option<u64>,
    pub label: Option<String>,
    pub diagnose: bool,
}

/// A key of `[[grid]]`, which with dashes is also a flag. Later axes vary faster from row to row.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the table of axes describes them")]
pub enum Axis {
    Backend,
    Keys,
    Probes,
    Column,
    KeyType,
    Absent,
    Hash,
    N,
    M,
    BitsPerKey,
    Fpr,
    K,
    Capacity,
    Delete,
    DeleteAbsent,
    Trials,
    QueriesPerTrial,
    Budget,
    Model,
    BlockBits,
    Label,
    Diagnose,
    Load,
}

/// One line of the table of axes.
#[derive(Clone, Copy, Debug)]
pub struct AxisSpec {
    /// What its values are.
    pub kind: Kind,
    /// The column that holds a row's value as it was asked for, if rows record it.
    pub column: Option<&'static str>,
    /// A value in words that need no heading, with `{}` for the value.
    pub phrase: &'static str,
    /// What it means, with its default.
    pub help: &'static str,
}

/// What the values of an axis are, which decides how they are read and shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A backend, with its settings.
    Backend,
    /// The name of a hash.
    Hash,
    /// A key set or a path.
    Keys,
    /// A path.
    File,
    /// Any text.
    Text,
    /// One of these names.
    Choice(&'static [&'static str]),
    /// A whole number from 0 up.
    Count,
    /// A whole number from 1 up.
    Positive,
    /// A size in bits.
    Bits,
    /// A positive number.
    Real,
    /// A probability.
    Rate,
    /// A number of probes, or a range of them.
    Probes,
    /// True or false.
    Switch,
    /// Not a setting: charts work it out from others.
    Derived,
}

impl Axis {
    /// Its line of the table.
    #[rustfmt::skip]
    pub const fn spec(self) -> AxisSpec {
        use Kind::*;
        let (kind, column, phrase, help) = match self {
            Self::Backend => (Backend, Some("backend"), "{}", "Backends, each as NAME or NAME:setting=value; see `bloomlab list` [default: standard]"),
            Self::Keys => (Keys, Some("keys"), "{} keys", "Key sets or key files; `-` is standard input [default: random-u64]"),
            Self::Probes => (File, None, "probed with {}", "A file of the probes to ask, instead of half of the key file. Repeats make it a traffic log"),
            Self::Column => (Text, None, "column {}", "The column of a table that holds the keys; `*` for whole lines"),
            Self::KeyType => (Choice(KeyType::VARIANTS), Some("key_type"), "as {}", "How keys reach the filter [default: their own type; both text and int for a text file of integers]"),
            Self::Absent => (Choice(AbsentChoice::VARIANTS), Some("asked_absent"), "absent keys: {}", "Where a key set's probes lie: far from the members, next after them, or between them [default: worst]"),
            Self::Hash => (Hash, Some("hash"), "{}", "Hashes, for the backends that take one [default: xxh3]"),
            Self::N => (Positive, Some("n"), "n = {}", "Members: 1000,100k,1e8 [default for a file: half, or all if there is a file of probes]"),
            Self::M => (Bits, Some("asked_m"), "m = {}", "Sizes in bits: 2^25, 1.6e9, 64MiB"),
            Self::BitsPerKey => (Real, Some("asked_bits_per_key"), "{} bits per key", "Sizes in bits per key"),
            Self::Fpr => (Rate, Some("target_fpr"), "target {}", "Sizes as target rates: 1%, 1e-6"),
            Self::K => (Probes, Some("asked_k"), "k = {}", "Probes per key, as a list or a range: 1..16 [default: the backend's best]"),
            Self::Capacity => (Positive, Some("capacity"), "sized for {}", "Size the filter for this many keys instead of n, to over- or underfill it"),
            Self::Delete => (Count, Some("deleted"), "{} deleted", "Remove this many members before querying"),
            Self::DeleteAbsent => (Count, Some("deleted_absent"), "{} non-members deleted", "Try to remove this many keys that were never added, before querying"),
            Self::Trials => (Positive, None, "{} trials", "Exactly this many trials [default: as many as a verdict takes]"),
            Self::QueriesPerTrial => (Positive, None, "{} queries per trial", "Exactly this many queries in each trial"),
            Self::Budget => (Positive, None, "budget {}", "Key operations for each cell [default: 1e9; 1e7 for a program of yours]"),
            Self::Model => (Choice(&Model::NAMES_OR_NONE), None, "held to {}", "The formula to hold a program of yours to, as in `bloomlab theory`, or `none` for its target alone [default: exact]"),
            Self::BlockBits => (Bits, None, "blocks of {} bits", "The block size of that formula"),
            Self::Label => (Text, Some("label"), "{}", "A label for the rows, which also heads the report"),
            Self::Diagnose => (Switch, None, "diagnosed", "Find out why each cell misses"),
            Self::Load => (Derived, None, "{} times its capacity", "Members as a multiple of the capacity"),
        };
        AxisSpec { kind, column, phrase, help }
    }

    /// Its key in `[[grid]]`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Its flag, without the leading dashes.
    pub fn flag(self) -> String {
        self.name().replace('_', "-")
    }

    /// Every axis that a grid has.
    pub fn settable() -> impl Iterator<Item = Self> {
        <Self as VariantArray>::VARIANTS
            .iter()
            .copied()
            .filter(|axis| axis.spec().kind != Kind::Derived)
    }
}

/// Which keys to take as absent.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AbsentChoice {
    /// Whichever of the others gives the highest rate.
    Worst,
    /// [`Absent::Far`].
    Far,
    /// [`Absent::Next`].
    Next,
    /// [`Absent::Between`].
    Between,
}

impl From<Absent> for AbsentChoice {
    fn from(absent: Absent) -> Self {
        match absent {
            Absent::Far => Self::Far,
            Absent::Next => Self::Next,
            Absent::Between => Self::Between,
        }
    }
}

impl AbsentChoice {
    /// The population, unless it has yet to be found.
    pub fn population(self) -> Option<Absent> {
        match self {
            Self::Worst => None,
            Self::Far => Some(Absent::Far),
            Self::Next => Some(Absent::Next),
            Self::Between => Some(Absent::Between),
        }
    }
}
