//! Why a cell misses, from its behaviour alone: nothing here looks at a backend's name or limits.

mod causes;
mod lab;

use bloomlab_results::{Diagnosis, Row};
use bloomlab_theory::{MAX_BITS, TargetMet, Verdict, first_where};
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
        Verdict::Worse => {
            investigate(&mut Lab { engine, cell, conditions, ledger, measured: 0 }, row)?
        }
        _ => follows_formula(cell, row),
    };
    row.diagnosis = Some(finding.diagnosis);
    row.evidence = Some(finding.evidence);
    row.remedy = Some(finding.remedy).filter(|remedy| !remedy.is_empty());
    Ok(())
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
    let is_overloaded = row.target_met.map_or(row.fpr_low > limit, |met| met != TargetMet::Yes)
        && row.theory_fpr > limit;
    let is_near = row.fpr_low <= row.theory_fpr && row.fpr_high <= HEALTHY_UP_TO * row.theory_fpr;
    let (diagnosis, conclusion, remedy) = if is_overloaded {
        let goal = row.target_fpr.unwrap_or(0.01);
        let reaches = |m| bloomlab_theory::Formula { m, ..cell.formula }.rate(row.n) <= goal;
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
    } else if row.verdict != Verdict::Inconclusive || is_near {
        (Diagnosis::Healthy, "It lost no member.".into(), String::new())
    } else {
        (
            Diagnosis::Unknown,
            "That is too wide to confirm a fault or rule one out.".into(),
            more_evidence(),
        )
    };
    Finding { diagnosis, evidence: format!("{} {conclusion}", measured(row)), remedy }
}

fn investigate(lab: &mut Lab, row: &Row) -> Result<Finding, Error> {
    let unknown = |why: &str| Finding {
        diagnosis: Diagnosis::Unknown,
        evidence: format!("{} {why}", measured(row)),
        remedy: more_evidence(),
    };
    let Some(mut at) = lab.sample(row.n, lab.capacity(), row.fpr)? else {
        return Ok(unknown("It does not take random keys, which the follow-up measurements need."));
    };
    if at.row.fpr_high - row.theory_fpr < 0.5 * (row.fpr_low - row.theory_fpr) {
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
        let Some(lighter) = lab.sample(at.row.n / 4, lab.capacity(), READABLE_RATE / 100.0)? else {
            break;
        };
        at = lighter;
    }
    if at.row.verdict != Verdict::Worse || at.row.fpr >= 1.0 {
        return Ok(unknown(
            "Random keys neither clear the filter nor show a fault that can be traced.",
        ));
    }

    let mut all_excluded = true;
    for test in [causes::narrow_hash, causes::unreachable_bits] {
        match test(lab, &at)? {
            Outcome::Found(finding) => return Ok(finding),
            Outcome::Excluded => {}
            Outcome::Unclear => all_excluded = false,
        }
    }
    if all_excluded && let Outcome::Found(finding) = causes::correlated_probes(lab, &at)? {
        return Ok(finding);
    }
    Ok(unknown("It misses on random keys too, but the follow-up measurements fit no one cause."))
}

fn measured(row: &Row) -> String {
    let interval = match row.false_positives {
        0 => format!("below {}", rate(row.fpr_high)),
        _ => format!("between {} and {}", rate(row.fpr_low), rate(row.fpr_high)),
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
        0.1.. => format!("{:.1}%", 100.0 * value),
        0.01.. => format!("{:.2}%", 100.0 * value),
        0.001.. => format!("{:.3}%", 100.0 * value),
        _ => format!("{value:.2e}"),
    }
}
