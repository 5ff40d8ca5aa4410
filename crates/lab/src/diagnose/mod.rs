//! Why a cell misses, from its behaviour alone: nothing here looks at a backend's name or limits.

mod causes;
mod lab;

use bloomlab_results::{Diagnosis, Row};
use bloomlab_theory::{MAX_BITS, TOLERANCE, TargetMet, Verdict, first_where};
use causes::Outcome;
use lab::Lab;

use crate::plan::{Cell, Conditions};
use crate::{Engine, Error, Ledger};

/// With no verdict, a filter is still healthy if its interval holds theory and ends below this ratio.
const HEALTHY_UP_TO: f64 = 1.5;

/// With no target, a filter that errs more often than this is too small for any use.
const USELESS_RATE: f64 = 0.5;

/// Above this rate, different faults look alike.
const READABLE_RATE: f64 = 0.3;

struct Finding {
    diagnosis: Diagnosis,
    evidence: String,
    remedy: String,
}

/// Fills in the row's diagnosis, evidence and remedy.
pub(crate) fn diagnose(
    engine: &Engine,
    cell: &Cell,
    row: &mut Row,
    conditions: Conditions,
    ledger: &Ledger,
) -> Result<(), Error> {
    let finding = match row.verdict {
        Verdict::Broken => lost_keys(row),
        _ if is_worse(row) => {
            let (mut lab, held) = (Lab::new(engine, cell, conditions, ledger), cell.setup.held());
            match investigate(&mut lab, row, held)? {
                Finding { diagnosis: Diagnosis::Unknown, .. } if lab.try_harder() => {
                    investigate(&mut lab, row, held)?
                }
                finding => finding,
            }
        }
        _ => follows_formula(cell, row),
    };
    row.diagnosis = Some(finding.diagnosis);
    row.evidence = Some(finding.evidence);
    row.remedy = Some(finding.remedy).filter(|remedy| !remedy.is_empty());
    Ok(())
}

/// A lower bound on the rate. The interval widens with the formula's spread between filters, so for
/// a nearly empty blocked filter it can reach from 0 to 1. But whatever the spread, a count is a
/// thousand times its mean at most once in a thousand runs (Markov's inequality).
fn at_least(row: &Row) -> f64 {
    row.fpr_low.max(row.fpr / 1000.0)
}

/// Whether the rate is above the formula's, even if the interval is too wide for a verdict.
pub(crate) fn is_worse(row: &Row) -> bool {
    at_least(row) > row.theory_fpr * (1.0 + TOLERANCE)
}

fn lost_keys(row: &Row) -> Finding {
    let remedy = match row.deleted {
        Some(1..) => {
            "Clearing a key's bits also clears other keys' bits. Use `counting`, or rebuild the filter."
        }
        _ => {
            "Make insert and lookup use the same positions, and check that every position can be stored."
        }
    };
    Finding {
        diagnosis: Diagnosis::FalseNegatives,
        evidence: format!(
            "{} lookups of members ({}) answered absent.",
            row.false_negatives,
            rate(row.fnr)
        ),
        remedy: remedy.into(),
    }
}

fn follows_formula(cell: &Cell, row: &Row) -> Finding {
    let limit = row.target_fpr.unwrap_or(USELESS_RATE);
    // Usual sizing rules land a hair above the target, which is no fault unless it was measured as one.
    let is_overloaded = match row.target_met {
        Some(TargetMet::Yes) => false,
        Some(TargetMet::Unknown) => row.theory_fpr > limit * (1.0 + TOLERANCE),
        Some(TargetMet::No) | None => row.fpr_low.min(row.theory_fpr) > limit,
    };
    let is_near = row.fpr_low <= row.theory_fpr && row.fpr_high <= HEALTHY_UP_TO * row.theory_fpr;
    let (diagnosis, conclusion, remedy) = if is_overloaded {
        let goal = row.target_fpr.unwrap_or(0.01);
        let reaches =
            |m| bloomlab_theory::Formula { m, ..cell.formula }.rate(cell.setup.held()) <= goal;
        let remedy = first_where(cell.formula.m, MAX_BITS, reaches).map_or(
            "Use another kind of filter.".into(),
            |m| {
                format!(
                    "A rate of {} takes {:.2} times this memory at the same k.",
                    rate(goal),
                    m as f64 / cell.formula.m as f64
                )
            },
        );
        (
            Diagnosis::Undersized,
            format!("At this size even an ideal filter is above {}.", rate(limit)),
            remedy,
        )
    } else if row.verdict == Verdict::Better {
        let conclusion = "It lost no member. Beating the formula rests on a pattern in these keys, or on \
                          another layout than the formula's.";
        (Diagnosis::Healthy, conclusion.into(), String::new())
    } else if row.verdict == Verdict::Matches {
        (Diagnosis::Healthy, "It lost no member.".into(), String::new())
    } else if is_near {
        let hidden = 100.0 * (row.fpr_high / row.theory_fpr - 1.0).max(0.0);
        let conclusion =
            format!("It lost no member, and any excess is at most {:.0}%.", hidden.ceil());
        (Diagnosis::Healthy, conclusion, String::new())
    } else {
        (
            Diagnosis::Unknown,
            "That is too wide to confirm a fault or rule one out.".into(),
            more_evidence(),
        )
    };
    Finding { diagnosis, evidence: format!("{} {conclusion}", measured(row)), remedy }
}

fn investigate(lab: &mut Lab, row: &Row, held: u64) -> Result<Finding, Error> {
    let unknown = |why: &str| Finding {
        diagnosis: Diagnosis::Unknown,
        evidence: format!("{} {why}", measured(row)),
        remedy: more_evidence(),
    };
    let Some(mut at) = lab.sample(held, lab.capacity(), row.fpr)? else {
        return Ok(unknown("It does not take random keys, which the follow-up measurements need."));
    };
    if at.row.fpr_high - row.theory_fpr < 0.5 * (at_least(row) - row.theory_fpr) {
        return Ok(Finding {
            diagnosis: Diagnosis::KeyPattern,
            evidence: format!(
                "{} With random keys in their place it is at most {}.",
                measured(row),
                rate(at.row.fpr_high)
            ),
            remedy: "The hash does not mix these keys well. Use a strong one, such as xxh3.".into(),
        });
    }
    while at.row.fpr > READABLE_RATE && at.row.n >= 4 && at.row.theory_fpr < at.row.fpr_low {
        // With a large k, a quarter of the keys could leave too few hits to read.
        let (small, n) = (at.shrunk(at.share()), at.row.n);
        let fewer = first_where(n / 4, n - n / 4, |n| small.rate(n) >= READABLE_RATE / 30.0);
        let Some(lighter) =
            lab.sample(fewer.unwrap_or(n / 2), lab.capacity(), READABLE_RATE / 100.0)?
        else {
            break;
        };
        at = lighter;
    }
    if at.row.verdict != Verdict::Worse || at.row.fpr >= 1.0 {
        return Ok(unknown(
            "Random keys neither clear the filter nor show a fault that can be traced.",
        ));
    }

    let narrow = causes::narrow_hash(lab, &at)?;
    if let Outcome::Found(finding) = narrow {
        return Ok(finding);
    }
    let single = lab.single_probe(at.share())?;
    let unreachable = causes::unreachable_bits(lab, &at, single.as_ref())?;
    if let Outcome::Found(finding) = unreachable {
        return Ok(finding);
    }
    // Correlation is what is left, so the others must be ruled out. A sound k = 1 clears the index.
    if matches!(narrow, Outcome::Excluded)
        && (matches!(unreachable, Outcome::Excluded) || single.is_some())
        && let Outcome::Found(finding) = causes::correlated_probes(lab, &at, single.as_ref())?
    {
        return Ok(finding);
    }
    let hint = single.filter(|single| single.row.verdict == Verdict::Worse).map_or(String::new(), |single| {
        format!(
            " Even with k = 1 the rate is {} against {}, so look at how a hash becomes an index.",
            rate(single.row.fpr),
            rate(single.row.theory_fpr)
        )
    });
    Ok(unknown(&format!(
        "It misses on random keys too, but the follow-up measurements fit no one cause.{hint}"
    )))
}

fn measured(row: &Row) -> String {
    let interval = match row.false_positives {
        0 => format!("below {}", rate(row.fpr_high)),
        _ => format!("between {} and {}", rate(at_least(row)), rate(row.fpr_high)),
    };
    format!("The rate is {interval}; its formula gives {}.", rate(row.theory_fpr))
}

fn more_evidence() -> String {
    "Run it again with a larger --budget, or with more keys and probes.".into()
}

/// A rate in a sentence.
pub(crate) fn rate(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        0.09995.. => format!("{:.1}%", 100.0 * value),
        0.009995.. => format!("{:.2}%", 100.0 * value),
        0.0009995.. => format!("{:.3}%", 100.0 * value),
        _ => format!("{value:.2e}"),
    }
}
