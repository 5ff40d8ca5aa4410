//! One measured cell: a line of `results.csv`, in parts.

use bloomlab_keys::{Absent, KeyType};
use bloomlab_theory::{Model, Size, TargetMet, Verdict};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::Display;

use crate::axis::{AbsentChoice, Axis};
use crate::table::{Line, Tabular, record};
use crate::value::AxisValue;

/// The columns whose places are promised. Any others follow them.
const FIRST_COLUMNS: &str = "backend hash keys n m k trials queries false_positives false_negatives \
    fpr fpr_low fpr_high theory_fpr textbook_fpr ratio fill verdict target_fpr target_met deleted fnr \
    theory_fnr bits_per_key asked_m asked_bits_per_key asked_k capacity model hash_bits \
    narrow_hash_fpr fill_fpr queries_needed these_keys_only label diagnosis evidence remedy";

/// One cell. It is flat only in CSV and JSON.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// What was asked for.
    pub asked: Asked,
    /// What that gave.
    pub built: Built,
    /// What to expect of it.
    pub theory: Predicted,
    /// What happened. The same experiment always gives the same counts.
    pub counted: Counted,
    /// What that shows. A later version may judge the same counts otherwise.
    pub judged: Judged,
    /// Why, if that was asked.
    pub diagnosed: Diagnosed,
}

/// A cell's value on each axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    /// The backend's name, with the settings that differ from its defaults.
    pub backend: String,
    /// The chosen hash, or the backend's own; empty if it has none that can be named.
    pub hash: Option<String>,
    /// The key set, or the base name of the key file.
    pub keys: String,
    /// How keys reach the filter.
    pub key_type: KeyType,
    /// Which keys to take as absent; empty for a file.
    #[serde(rename = "asked_absent")]
    pub absent: Option<AbsentChoice>,
    /// Members offered in each trial.
    pub n: u64,
    /// The size, if it was asked for in bits.
    #[serde(rename = "asked_m")]
    pub m: Option<u64>,
    /// The size, if it was asked for in bits per key.
    #[serde(rename = "asked_bits_per_key")]
    pub bits_per_key: Option<f64>,
    /// The rate that the filter was sized for.
    #[serde(rename = "target_fpr")]
    pub fpr: Option<f64>,
    /// Probes per key; empty if the backend chose.
    #[serde(rename = "asked_k")]
    pub k: Option<u32>,
    /// The number of keys that the filter was sized for, if not n.
    pub capacity: Option<u64>,
    /// Members offered for removal in each trial.
    #[serde(rename = "deleted")]
    pub delete: Option<u64>,
    /// Non-members offered for removal in each trial.
    #[serde(rename = "deleted_absent")]
    pub delete_absent: Option<u64>,
    /// The grid's label.
    pub label: Option<String>,
}

/// The filter as it was built.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Built {
    /// Bits of memory: of all filters if there are many, and the mean if trials differ. 0 is unknown.
    pub m: u64,
    /// Probes per key, if there is such a number.
    pub k: Option<u32>,
    /// `m / n`.
    pub bits_per_key: f64,
    /// The mean share of positions in use.
    pub fill: Option<f64>,
    /// The width of the hash, if one digest decides all of a key's positions.
    pub hash_bits: Option<u32>,
}

/// What the filter's design predicts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Predicted {
    /// The name of the formula.
    pub model: String,
    /// The exact rate under ideal hashing. With no formula it is 0 here, and its column is empty.
    #[serde(rename = "theory_fpr", deserialize_with = "or_zero")]
    pub fpr: f64,
    /// The same with every known floor allowed for.
    #[serde(deserialize_with = "or_zero")]
    pub expected_fpr: f64,
    /// (1 − e^(−kn/m))^k, for one Bloom filter.
    pub textbook_fpr: Option<f64>,
    /// Theory plus the collisions of whole digests, for a hash narrower than 64 bits.
    pub narrow_hash_fpr: Option<f64>,
    /// The share of members lost to deletions.
    #[serde(rename = "theory_fnr")]
    pub fnr: Option<f64>,
}

impl Predicted {
    /// The formula's rate, unless the filter follows none.
    pub fn rate(&self) -> Option<f64> {
        (self.model != Model::NONE).then_some(self.fpr)
    }
}

fn or_zero<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(0.0))
}

/// Counts over all trials, and their plain ratios.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counted {
    /// The population that a key set's probes came from.
    pub absent: Option<Absent>,
    /// Filters built, or tried.
    pub trials: u64,
    /// Non-members asked.
    pub queries: u64,
    /// Non-members that tested present.
    pub false_positives: u64,
    /// Members that were taken, and tested absent.
    pub false_negatives: u64,
    /// Members that a filter declined.
    pub refused: u64,
    /// Trials whose static filter could not be built, and so was asked nothing.
    pub failed_builds: u64,
    /// `false_positives / queries`. With no hits, cite `fpr_high` instead.
    pub fpr: f64,
    /// The share of the remaining members that tested absent.
    pub fnr: f64,
    /// The share of a probe log's lines that tested present.
    pub traffic_fpr: Option<f64>,
}

/// What the counts show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Judged {
    /// The lower end of the rate's interval.
    pub fpr_low: f64,
    /// The upper end of the rate's interval.
    pub fpr_high: f64,
    /// The rate over theory, unless theory is 0.
    pub ratio: Option<f64>,
    /// The interval against theory.
    pub verdict: Verdict,
    /// The interval against the target.
    pub target_met: Option<TargetMet>,
    /// The share of a probe log that the unluckiest filter in a thousand passes.
    pub traffic_fpr_high: Option<f64>,
    /// The rate estimated from the bits set, without queries. It cannot see how queries hash.
    pub fill_fpr: Option<f64>,
    /// For an inconclusive cell, about how many queries a verdict would take.
    pub queries_needed: Option<f64>,
    /// For a cell whose verdict or target is open, what it was short of.
    pub limited_by: Option<Limit>,
    /// True if one filter on fixed keys was measured, so the verdict covers those keys only.
    pub these_keys_only: bool,
}

/// What follow-up measurements found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosed {
    /// The cause.
    #[serde(rename = "diagnosis")]
    pub cause: Option<Diagnosis>,
    /// The cause in plain words, as a clause that can follow "because".
    pub reason: Option<String>,
    /// What the measurements showed.
    pub evidence: Option<String>,
    /// What to do about it. Its first sentence stands alone.
    pub remedy: Option<String>,
}

/// What kept a cell from a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Limit {
    /// A larger budget would buy more trials or queries.
    Budget,
    /// There are too few keys to probe with, whatever the budget.
    Keys,
    /// The trials or queries were given exactly.
    Trials,
    /// The rate lies at the edge of the tolerance, or varies too much between filters.
    Spread,
}

/// Why a filter misses its rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Diagnosis {
    /// It does not miss.
    Healthy,
    /// It loses members.
    FalseNegatives,
    /// It answers present whatever it holds.
    AlwaysPositive,
    /// It has too little memory for its target.
    Undersized,
    /// It has the memory, but too few or too many probes for each key.
    WrongK,
    /// Some positions of its array are picked more often than others.
    UnevenIndex,
    /// Part of its array is never used.
    UnreachableBits,
    /// Whole digests collide.
    NarrowHash,
    /// A key's positions depend on each other.
    CorrelatedProbes,
    /// It is sound on random keys, but not on these.
    KeyPattern,
    /// The measurements do not single out a cause.
    Unknown,
}

impl Default for Asked {
    fn default() -> Self {
        let required = serde_json::json!({"backend": "", "keys": "", "key_type": "text", "n": 0});
        serde_json::from_value(required).expect("the other fields are optional")
    }
}

impl Asked {
    /// The backend without its settings.
    pub fn backend_name(&self) -> &str {
        self.backend.split(':').next().unwrap_or_default()
    }

    /// The size, however it was asked for.
    pub fn size(&self) -> Option<Size> {
        self.m
            .map(Size::Bits)
            .or(self.bits_per_key.map(Size::BitsPerKey))
            .or(self.fpr.map(Size::Rate))
    }

    /// The same with another size.
    pub fn with_size(self, size: Option<Size>) -> Self {
        let sizeless = Self { m: None, bits_per_key: None, fpr: None, ..self };
        match size {
            Some(Size::Bits(bits)) => Self { m: Some(bits), ..sizeless },
            Some(Size::BitsPerKey(bits)) => Self { bits_per_key: Some(bits), ..sizeless },
            Some(Size::Rate(rate)) => Self { fpr: Some(rate), ..sizeless },
            None => sizeless,
        }
    }

    /// Its value on an axis, if it has one.
    pub fn get(&self, axis: Axis) -> Option<AxisValue<'_>> {
        use AxisValue::{Count, Real, Text};
        match axis {
            Axis::Backend => Some(Text(&self.backend)),
            Axis::Hash => self.hash.as_deref().map(Text),
            Axis::Keys => Some(Text(&self.keys)),
            Axis::KeyType => Some(Text(self.key_type.into())),
            Axis::Absent => self.absent.map(|absent| Text(absent.into())),
            Axis::N => Some(Count(self.n)),
            Axis::M => self.m.map(Count),
            Axis::BitsPerKey => self.bits_per_key.map(Real),
            Axis::Fpr => self.fpr.map(Real),
            Axis::K => self.k.map(|k| Count(k.into())),
            Axis::Capacity => self.capacity.map(Count),
            Axis::Delete => self.delete.map(Count),
            Axis::DeleteAbsent => self.delete_absent.map(Count),
            Axis::Label => self.label.as_deref().map(Text),
            Axis::Load => Some(Real(self.n as f64 / self.capacity.unwrap_or(self.n) as f64)),
            _ => None,
        }
    }
}

impl Row {
    /// The cell in a few words, for a message.
    pub fn name(&self) -> String {
        let Asked { backend, keys, n, .. } = &self.asked;
        let hash = self.asked.hash.as_ref().map_or(String::new(), |hash| format!(" with {hash}"));
        let k = self.built.k.map_or(String::new(), |k| format!(", k = {k}"));
        let m = if self.built.m > 0 { format!(", m = {}", self.built.m) } else { String::new() };
        format!("{backend}{hash} on {keys}, n = {n}{m}{k}")
    }
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { asked, built, theory, counted, judged, diagnosed } = self;
        let parts = [
            record(asked),
            record(built),
            record(theory),
            record(counted),
            record(judged),
            record(diagnosed),
        ];
        let places = FIRST_COLUMNS.split(' ').map(|name| (name.into(), serde_json::Value::Null));
        let mut flat: crate::table::Record = places.chain(parts.into_iter().flatten()).collect();
        if theory.rate().is_none() {
            flat.extend(["theory_fpr", "expected_fpr"].map(|it| (it.into(), Default::default())));
        }
        flat.serialize(serializer)
    }
}

impl Tabular for Row {
    fn from_line(line: Line) -> csv::Result<Self> {
        Ok(Self {
            asked: line.read()?,
            built: line.read()?,
            theory: line.read()?,
            counted: line.read()?,
            judged: line.read()?,
            diagnosed: line.read()?,
        })
    }
}
