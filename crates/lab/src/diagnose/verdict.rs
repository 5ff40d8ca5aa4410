//! Tries each cause in turn.

use bloomlab_filters::Erasing;
use bloomlab_harness::{Cell, Conditions, Engine, Error, Ledger};
use bloomlab_notation::show::{count, rate};
use bloomlab_results::{Diagnosed, Diagnosis, Limit, Row};
use bloomlab_theory::{Formula, MAX_BITS, TOLERANCE, TargetMet, Verdict, first_where};

use super::causes::{self, Finding, Outcome};
use super::follow_ups::{FollowUps, Sample};

/// With no verdict, a filter is still healthy if its interval holds theory and ends below this ratio.
const HEALTHY_UP_TO: f64 = 1.5;

/// With no target, a filter that errs more often than this is too small for any use.
const USELESS_RATE: f64 = 0.5;

/// Above this rate, different faults look alike.
const READABLE_RATE: f64 = 0.3;

pub(crate) fn diagnose(
    engine: &Engine,
    cell: &Cell,
    row: &Row,
    conditions: Conditions,
    ledger: &Ledger,
) -> Result<Diagnosed, Error> {
    let finding = match row.judged.verdict {
        Verdict::Broken => lost_keys(cell, row),
        _ if row.counted.refused > 0 => refused_keys(row),
        Verdict::Worse => {
            let mut follow_ups = FollowUps::new(engine, cell, conditions, ledger);
            match investigate(&mut follow_ups, row)? {
                Finding { diagnosis: Diagnosis::Unknown, .. } if follow_ups.try_harder() => {
                    investigate(&mut follow_ups, row)?
                }
                finding => finding,
            }
        }
        _ => follows_formula(cell, row),
    };
    let remedy = Some(finding.remedy).filter(|remedy| !remedy.is_empty());
    Ok(Diagnosed { cause: Some(finding.diagnosis), evidence: Some(finding.evidence), remedy })
}

fn refused_keys(Row { counted, asked, .. }: &Row) -> Finding {
    let each = counted.refused.div_ceil(counted.trials);
    Finding {
        diagnosis: Diagnosis::Undersized,
        evidence: format!(
            "It filled up, and refused about {} of its {} keys.",
            count(each),
            count(asked.n)
        ),
        remedy: "Size it for all the keys, or use a filter that grows.".into(),
    }
}

fn lost_keys(cell: &Cell, row: &Row) -> Finding {
    let remedy = match (cell.setup.deleted(), cell.setup.info().erasing) {
        ((_, 1..), Erasing::Safe) => {
            "Deleting a false positive takes out another key. Delete only keys that were added."
        }
        ((1.., _) | (_, 1..), Erasing::ClearsBits) => {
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
            row.counted.false_negatives,
            rate(row.counted.fnr)
        ),
        remedy: remedy.into(),
    }
}

fn follows_formula(cell: &Cell, row: &Row) -> Finding {
    let limit = row.asked.fpr.unwrap_or(USELESS_RATE);
    // Usual sizing rules land a hair above the target, which is no fault unless it was measured as one.
    let is_overloaded = match row.judged.target_met {
        Some(TargetMet::Yes) => false,
        Some(TargetMet::Unknown) => row.theory.fpr > limit * (1.0 + TOLERANCE),
        Some(TargetMet::No) | None => row.judged.fpr_low.min(row.theory.fpr) > limit,
    };
    let is_near = row.judged.fpr_low <= row.theory.fpr
        && row.judged.fpr_high <= HEALTHY_UP_TO * row.theory.fpr;
    let (diagnosis, conclusion, remedy) = if is_overloaded {
        let remedy = more_memory(cell, row.asked.fpr.unwrap_or(0.01));
        (
            Diagnosis::Undersized,
            format!("At this size even an ideal filter is above {}.", rate(limit)),
            remedy,
        )
    } else if row.judged.verdict == Verdict::Better {
        let conclusion = "It lost no member. Beating the formula is a warning: it rests on a pattern in \
                          these keys, or on another layout than the formula's.";
        (Diagnosis::Healthy, conclusion.into(), String::new())
    } else if row.judged.verdict == Verdict::Matches {
        (Diagnosis::Healthy, "It lost no member.".into(), String::new())
    } else if is_near {
        let hidden = 100.0 * (row.judged.fpr_high / row.theory.fpr - 1.0).max(0.0);
        let conclusion =
            format!("It lost no member, and any excess is at most {:.0}%.", hidden.ceil());
        (Diagnosis::Healthy, conclusion, String::new())
    } else {
        (
            Diagnosis::Unknown,
            "That is too wide to confirm a fault or rule one out.".into(),
            more_evidence(row.judged.limited_by),
        )
    };
    Finding { diagnosis, evidence: format!("{} {conclusion}", measured(row)), remedy }
}

fn investigate(follow_ups: &mut FollowUps, row: &Row) -> Result<Finding, Error> {
    let unknown = |why: &str| Finding {
        diagnosis: Diagnosis::Unknown,
        evidence: format!("{} {why}", measured(row)),
        remedy: more_evidence(None),
    };
    let Some((random, formula)) = follow_ups.on_random_keys(row.counted.fpr)? else {
        return Ok(unknown("It does not take random keys, which the follow-up measurements need."));
    };
    if random.judged.fpr_high - random.theory.fpr < 0.5 * (row.judged.fpr_low - row.theory.fpr) {
        return Ok(Finding {
            diagnosis: Diagnosis::KeyPattern,
            evidence: format!(
                "{} With random keys in their place it is at most {}.",
                measured(row),
                rate(random.judged.fpr_high)
            ),
            remedy: "The hash does not mix these keys well. Use a strong one, such as xxh3.".into(),
        });
    }
    let Some(mut at) = formula.map(|formula| Sample { row: random, formula }) else {
        let evidence = format!(
            "{} It misses on random keys too, and is not one Bloom filter whose fault can be traced.",
            measured(row)
        );
        return Ok(Finding { diagnosis: Diagnosis::Unknown, evidence, remedy: String::new() });
    };
    while at.row.counted.fpr > READABLE_RATE
        && at.row.asked.n >= 4
        && at.row.theory.fpr < at.row.judged.fpr_low
    {
        // With a large k, a quarter of the keys could leave too few hits to read.
        let (small, n) = (at.shrunk(at.share()), at.row.asked.n);
        let fewer = first_where(n / 4, n - n / 4, |n| small.rate(n) >= READABLE_RATE / 30.0);
        let Some(lighter) = follow_ups.sample(
            fewer.unwrap_or(n / 2),
            follow_ups.capacity(),
            READABLE_RATE / 100.0,
        )?
        else {
            break;
        };
        at = lighter;
    }
    if at.row.judged.verdict != Verdict::Worse || at.row.counted.fpr >= 1.0 {
        return Ok(unknown(
            "Random keys neither clear the filter nor show a fault that can be traced.",
        ));
    }

    let narrow = causes::narrow_hash(follow_ups, &at)?;
    if let Outcome::Found(finding) = narrow {
        return Ok(finding);
    }
    let single = follow_ups.single_probe(at.share())?;
    let unreachable = causes::unreachable_bits(follow_ups, &at, single.as_ref())?;
    if let Outcome::Found(finding) = unreachable {
        return Ok(finding);
    }
    // Correlation is what is left, so the others must be ruled out. A sound k = 1 clears the index.
    if matches!(narrow, Outcome::Excluded)
        && (matches!(unreachable, Outcome::Excluded) || single.is_some())
        && let Outcome::Found(finding) =
            causes::correlated_probes(follow_ups, &at, single.as_ref())?
    {
        return Ok(finding);
    }
    let hint = single.filter(|single| single.row.judged.verdict == Verdict::Worse).map_or(String::new(), |single| {
        format!(
            " Even with k = 1 the rate is {} against {}, so look at how a hash becomes an index.",
            rate(single.row.counted.fpr),
            rate(single.row.theory.fpr)
        )
    });
    Ok(unknown(&format!(
        "It misses on random keys too, but the follow-up measurements fit no one cause.{hint}"
    )))
}

fn measured(row: &Row) -> String {
    let interval = match row.counted.false_positives {
        0 => format!("below {}", rate(row.judged.fpr_high)),
        _ => format!("between {} and {}", rate(row.judged.fpr_low), rate(row.judged.fpr_high)),
    };
    format!("The rate is {interval}; its formula gives {}.", rate(row.theory.fpr))
}

fn more_evidence(limit: Option<Limit>) -> String {
    match limit {
        Some(Limit::Keys) => "Run it again with more keys and probes.",
        Some(Limit::Trials) => "Run it again with more trials and queries.",
        _ => "Run it again with a larger budget.",
    }
    .into()
}

/// What it would take for a filter that follows its formula to reach `goal`.
fn more_memory(cell: &Cell, goal: f64) -> String {
    let mut lifted = cell.setup.order();
    let system = cell.setup.info().system.inspect(|system| (system.lift_caps)(&mut lifted));
    if let Some(system) = system.filter(|_| lifted.settings != cell.setup.chosen.settings) {
        return format!("The system caps its size. Raise that: {}", (system.options)(&lifted));
    }
    let larger = cell.formula.and_then(|formula| {
        let reaches = |m| Formula { m, ..formula }.rate(cell.setup.held()) <= goal;
        Some(first_where(formula.m, MAX_BITS, reaches)? as f64 / formula.m as f64)
    });
    larger.map_or("Ask it for a lower rate, or use another kind of filter.".into(), |times| {
        format!("A rate of {} takes {times:.2} times this memory at the same k.", rate(goal))
    })
}
