//! What one row comes to, and how much harm that does.

use bloomlab_results::{Row, TargetMet, Verdict};

use crate::group::{highest, select};

/// The one thing to say of a row. Later is graver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// It meets its target, or has none and matches theory.
    Fine,
    /// Its interval is too wide to say.
    Open,
    /// It is below theory, which only a hash that passes on the keys' pattern can be.
    Patterned,
    /// It is above theory.
    Worse,
    /// It is above its target.
    Missed,
    /// It declined keys, or could not be built.
    Refused,
    /// It took keys and lost them.
    Lost,
}

impl Outcome {
    pub fn of(row: &Row) -> Self {
        match (row.judged.target_met, row.judged.verdict) {
            _ if is_broken(row) => Self::Lost,
            _ if row.counted.refused > 0 || row.counted.failed_builds > 0 => Self::Refused,
            (Some(TargetMet::No), _) => Self::Missed,
            // Many times next to nothing harms nobody.
            (Some(TargetMet::Yes), Verdict::Worse) if row.judged.fpr_high < goal(row) / 10.0 => {
                Self::Fine
            }
            (_, Verdict::Worse) => Self::Worse,
            (_, Verdict::Better) => Self::Patterned,
            (Some(TargetMet::Yes), _) | (None, Verdict::Matches) => Self::Fine,
            _ => Self::Open,
        }
    }

    pub fn is_fault(self) -> bool {
        self > Self::Open
    }
}

pub fn is_fine(row: &Row) -> bool {
    Outcome::of(row) == Outcome::Fine
}

/// Whether the row lost members, whatever its verdict says.
pub fn is_broken(row: &Row) -> bool {
    row.judged.verdict == Verdict::Broken || row.counted.false_negatives > 0
}

/// Whether keys were deleted that had never been added, which no filter allows.
pub fn is_misuse(row: &Row) -> bool {
    row.asked.delete_absent > Some(0)
}

/// The rate that the row ought to have: its target, or else theory's.
pub fn goal(row: &Row) -> f64 {
    row.asked.fpr.unwrap_or(row.theory.fpr)
}

/// The share of the keys offered that the filters declined.
pub fn refused_share(row: &Row) -> f64 {
    row.counted.refused as f64 / (row.asked.n as f64 * row.counted.trials as f64)
}

/// How much worse one rate is than another: their difference, weighted by their ratio. The ratio
/// alone would put a million times nothing first, and the difference a filter that is full anyway.
pub fn gap(rate: f64, reference: f64) -> f64 {
    (rate - reference) * (rate / reference.max(f64::MIN_POSITIVE)).ln().abs()
}

/// The harm that the row surely does, to compare with others of its outcome.
pub fn excess(row: &Row) -> f64 {
    match Outcome::of(row) {
        Outcome::Lost => row.counted.fnr,
        Outcome::Refused => {
            refused_share(row) + row.counted.failed_builds as f64 / row.counted.trials as f64
        }
        Outcome::Worse => gap(row.judged.fpr_low, row.theory.fpr),
        Outcome::Patterned => gap(row.theory.fpr, row.judged.fpr_high),
        _ => gap(row.judged.fpr_low, goal(row)),
    }
}

/// The most harmful of the rows with the gravest outcome, if that is a fault.
pub fn worst_failure<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    let gravest = rows.iter().map(|row| Outcome::of(row)).max().filter(|it| it.is_fault())?;
    highest(&select(rows, |row| Outcome::of(row) == gravest), excess)
}

/// What a row comes to, in two or three words.
pub fn in_words(row: &Row) -> &'static str {
    match Outcome::of(row) {
        Outcome::Fine if row.judged.target_met.is_some() => "meets target",
        Outcome::Fine => "matches theory",
        Outcome::Open => "inconclusive",
        Outcome::Patterned => "suspiciously low",
        Outcome::Worse => "worse than theory",
        Outcome::Missed => "misses target",
        Outcome::Refused if row.counted.refused == 0 => "fails to build",
        Outcome::Refused => "refuses keys",
        Outcome::Lost => "loses members",
    }
}
