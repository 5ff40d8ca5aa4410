//! One measured cell: a line of `results.csv`.

use bloomlab_theory::{TargetMet, Verdict};
use serde::{Deserialize, Serialize};

/// One cell's settings, counts and judgement. Fields are the columns, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The backend's name.
    pub backend: String,
    /// The chosen hash, or the backend's own; empty if it has none that can be named.
    pub hash: Option<String>,
    /// The key set, or the base name of the key file.
    pub keys: String,
    /// Members inserted in each trial.
    pub n: u64,
    /// Bits of memory, as built.
    pub m: u64,
    /// Probes per key, as built.
    pub k: u32,
    /// Filters built.
    pub trials: u64,
    /// Non-members asked, over all trials.
    pub queries: u64,
    /// Non-members that tested present.
    pub false_positives: u64,
    /// Members that tested absent.
    pub false_negatives: u64,
    /// `false_positives / queries`. With no hits, cite `fpr_high` instead.
    pub fpr: f64,
    /// The lower end of the rate's interval.
    pub fpr_low: f64,
    /// The upper end of the rate's interval.
    pub fpr_high: f64,
    /// This layout's exact rate under ideal hashing.
    pub theory_fpr: f64,
    /// (1 − e^(−kn/m))^k, for Bloom filters.
    pub textbook_fpr: Option<f64>,
    /// `fpr / theory_fpr`, unless theory is 0.
    pub ratio: Option<f64>,
    /// The mean share of bits set.
    pub fill: Option<f64>,
    /// The interval against theory.
    pub verdict: Verdict,
    /// The rate that the filter was sized for.
    pub target_fpr: Option<f64>,
    /// The interval against that target.
    pub target_met: Option<TargetMet>,
    /// Members offered for removal in each trial.
    pub deleted: Option<u64>,
    /// The share of the remaining members that tested absent.
    pub fnr: f64,
    /// That share in theory, after deletions.
    pub theory_fnr: Option<f64>,
    /// `m / n`.
    pub bits_per_key: f64,
    /// The size as asked for, if it was asked for in bits.
    pub asked_m: Option<u64>,
    /// The size as asked for, if it was asked for in bits per key.
    pub asked_bits_per_key: Option<f64>,
    /// The k asked for; empty if the backend chose it.
    pub asked_k: Option<u32>,
    /// The number of keys that the filter was sized for, if not n.
    pub capacity: Option<u64>,
    /// The formula behind `theory_fpr`: `exact`, `partitioned`, `blocked`, `split-block`,
    /// `textbook`, `classic`, `fingerprint` or `exact-set`.
    pub model: String,
    /// The width of the hash, if one digest decides all of a key's positions.
    pub hash_bits: Option<u32>,
    /// Theory plus the collisions of whole digests, for a hash narrower than 64 bits.
    pub narrow_hash_fpr: Option<f64>,
    /// The rate estimated from the bits set, without queries. It cannot see how queries hash.
    pub fill_fpr: Option<f64>,
    /// For an inconclusive cell, about how many queries a verdict would take.
    pub queries_needed: Option<f64>,
    /// True if one filter on fixed keys was measured, so the verdict covers those keys only.
    pub these_keys_only: bool,
    /// The grid's label.
    pub label: Option<String>,
    /// The cause found by follow-up measurements.
    pub diagnosis: Option<Diagnosis>,
    /// What those measurements showed.
    pub evidence: Option<String>,
    /// What to do about it.
    pub remedy: Option<String>,
}

/// Why a filter misses its rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Diagnosis {
    /// It does not miss.
    Healthy,
    /// It loses members.
    FalseNegatives,
    /// It follows its formula, but has too little memory.
    Undersized,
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

impl Diagnosis {
    /// The name used in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::FalseNegatives => "false-negatives",
            Self::Undersized => "undersized",
            Self::UnreachableBits => "unreachable-bits",
            Self::NarrowHash => "narrow-hash",
            Self::CorrelatedProbes => "correlated-probes",
            Self::KeyPattern => "key-pattern",
            Self::Unknown => "unknown",
        }
    }
}
