//! Why a row fails, as far as the row itself shows, and what mends that.

use bloomlab_results::{Absent, Axis, Diagnosis, Row, TOLERANCE};

use super::Study;
use super::outcome::{Outcome, gap, goal, is_fine, is_misuse};
use crate::axes::{self, load};
use crate::format::{self, number};
use crate::prose::sentence;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The row has its own words for it.
    Diagnosed(Diagnosis),
    DeletedStrangers,
    ClearedBits,
    Overfull,
    Small,
    NarrowHash,
    UnusedBits,
    LinkedProbes,
    KnownLimit,
    Pattern,
    OtherLayout,
}

/// The cause that was diagnosed, or else one that the formulas or other rows show.
pub fn of(study: &Study, row: &Row) -> Option<Cause> {
    let is_over = |rate: f64, other: f64| rate > other * (1.0 + TOLERANCE);
    let expected = row.theory.expected_fpr;
    let is_foreseen = is_over(expected, row.theory.fpr) && !is_over(row.judged.fpr_low, expected);
    let is_near = row.counted.absent.is_some_and(|absent| absent != Absent::Far);
    let settings = axes::except(&[Axis::Keys, Axis::KeyType, Axis::Absent, Axis::Label]);
    let on_other_keys =
        |other: &&Row| settings.iter().all(|&it| other.asked.get(it) == row.asked.get(it));
    let passes_on_other_keys = || study.rows.iter().copied().filter(on_other_keys).any(is_fine);
    let collisions = row.theory.narrow_hash_fpr.unwrap_or(0.0);
    Some(match (Outcome::of(row), row.diagnosed.cause) {
        (_, Some(diagnosis)) if row.diagnosed.reason.is_some() => Cause::Diagnosed(diagnosis),
        (Outcome::Lost, _) if is_misuse(row) => Cause::DeletedStrangers,
        (Outcome::Lost, _) if row.asked.delete > Some(0) => Cause::ClearedBits,
        (Outcome::Refused, _) if load(row) > 1.0 => Cause::Overfull,
        (Outcome::Lost | Outcome::Refused, _) => return None,
        (Outcome::Patterned, _) if is_other_layout(row) => Cause::OtherLayout,
        (Outcome::Patterned, _) | (_, Some(Diagnosis::KeyPattern)) => Cause::Pattern,
        (_, Some(Diagnosis::NarrowHash)) => Cause::NarrowHash,
        (_, Some(Diagnosis::UnreachableBits)) => Cause::UnusedBits,
        (_, Some(Diagnosis::CorrelatedProbes)) => Cause::LinkedProbes,
        _ if is_over(collisions, row.theory.fpr) && !is_over(row.judged.fpr_low, collisions) => {
            Cause::NarrowHash
        }
        // Most of the miss is there in theory already.
        _ if is_over(row.theory.fpr, goal(row))
            && gap(row.theory.fpr, goal(row)) > gap(row.judged.fpr_low, row.theory.fpr) =>
        {
            if load(row) > 1.0 { Cause::Overfull } else { Cause::Small }
        }
        _ if is_foreseen => Cause::KnownLimit,
        _ => return (is_near || passes_on_other_keys()).then_some(Cause::Pattern),
    })
}

/// Whether a user's filter beats its formula where no pattern can be the reason: on random keys, or
/// in less memory than any filter needs.
fn is_other_layout(row: &Row) -> bool {
    let is_random = ["random-u64", "uuid"].contains(&&*row.asked.keys);
    row.asked.hash.is_none() && (is_random || row.built.bits_per_key < -row.judged.fpr_high.log2())
}

impl Cause {
    /// What follows "because".
    pub fn words(self, row: &Row) -> String {
        match self {
            Self::Diagnosed(_) => row.diagnosed.reason.clone().unwrap_or_default(),
            Self::DeletedStrangers => {
                "deleting a false positive removes another key's entry".into()
            }
            Self::ClearedBits => "deleting clears bits that other keys share".into(),
            Self::Overfull => format!("it was given {} times the planned keys", number(load(row))),
            Self::Small => format!(
                "its filter is too small at {}, or {} bits per key",
                format::memory(row),
                number(row.built.bits_per_key)
            ),
            Self::NarrowHash => {
                "its hash is so short that different keys get the same value".into()
            }
            Self::UnusedBits => "it never uses part of its memory".into(),
            Self::LinkedProbes => "the bits that it picks for a key depend on each other".into(),
            Self::KnownLimit => {
                "it picks bits from the hash in a way that fails at this size".into()
            }
            Self::OtherLayout => "it is not the one Bloom array that its m and k describe".into(),
            Self::Pattern => "its hash does not hide the pattern in the keys".into(),
        }
    }
}

/// What to do, where no other filter that was measured will serve.
pub fn remedy(study: &Study, cause: Option<Cause>, row: &Row) -> String {
    use Cause::*;
    let remedy = match (cause, Outcome::of(row), &row.diagnosed.remedy) {
        (Some(Diagnosed(_)), _, Some(remedy)) => first_sentence(remedy),
        (Some(DeletedStrangers), ..) => "Delete only keys that you know were added",
        (Some(ClearedBits), ..) => "Rebuild it instead, or use a filter that is made for deletes",
        (Some(Overfull), ..) => {
            "Size it for the most keys that it will hold, or rebuild it in time"
        }
        (Some(Small), ..) if study.system(row).is_none() => "Give it more memory for each key",
        (Some(Small), ..) => "Give it more memory; bloomlab advise prints the options to set",
        (Some(NarrowHash), ..) => "Use a 64-bit hash, or split the keys over more filters",
        (Some(UnusedBits), ..) => "Split the keys over smaller filters",
        (Some(LinkedProbes | KnownLimit), ..) => "Size it by measurement, and not by its formula",
        (Some(OtherLayout), ..) => {
            "Run bloomlab diagnose on it, which holds it to its target alone"
        }
        (Some(Pattern), ..) => "Use a hash that mixes well, or hash the keys with one first",
        (None, Outcome::Lost, _) => "Do not use it: a filter must never lose a key",
        (None, _, Some(remedy)) => first_sentence(remedy),
        _ if study.doubts_hash(row) => "Try a 64-bit hash that mixes well",
        (None, Outcome::Refused, _) => "Give it more room, and check every insert",
        _ => "Run bloomlab diagnose on it to find the cause",
    };
    sentence(remedy)
}

fn first_sentence(text: &str) -> &str {
    text.split(". ").next().unwrap_or(text)
}
