//! A filter that is not shown to be worse than it should be: is that good enough?

use bloomlab_harness::{Cell, Error};
use bloomlab_notation::show::{count, number, rate, round_up};
use bloomlab_results::{Diagnosis, Limit, Row};
use bloomlab_theory::{
    Formula, MAX_BITS, MAX_K, Model, TOLERANCE, TargetMet, Verdict, first_where,
};

use super::finding::{Finding, capacity, held_to, measured};
use super::follow_ups::FollowUps;
use super::target::{overfull, past_capacity};

/// With no verdict, a filter is still healthy if its interval holds theory and ends below this ratio.
const HEALTHY_UP_TO: f64 = 1.5;

/// With no target, a filter that errs more often than this is too small for any use.
pub(super) const USELESS_RATE: f64 = 0.5;

/// What such a filter is advised to reach.
pub(super) const USUAL_RATE: f64 = 0.01;

/// With no target, a k of the filter's own choosing is wrong if it costs this many times the rate.
const WASTEFUL: f64 = 3.0;

/// About as many hits as show a filter healthy.
const HITS_TO_CLEAR: f64 = 100.0;

/// Hours of queries to a built-in filter. To suggest more would not help anybody.
const MOST_QUERIES: f64 = 1e12;

pub(super) fn refused_keys(row: &Row) -> Finding {
    let (each, n) = (row.counted.refused.div_ceil(row.counted.trials), row.asked.n);
    let evidence = format!("It refused about {} of its {} keys.", count(each), count(n));
    if n > capacity(row) {
        return overfull(row, evidence);
    }
    Finding::new(
        Diagnosis::Undersized,
        "it fills up before it has the keys that it was sized for",
        evidence,
        "Size it for more keys than it will hold, and check every insert.",
    )
}

/// The finding, if even the filter's formula is not good enough.
pub(super) fn by_formula(follow_ups: &mut FollowUps, row: &Row) -> Result<Option<Finding>, Error> {
    let (limit, theory) = (row.asked.fpr.unwrap_or(USELESS_RATE), row.theory.fpr);
    // Usual sizing rules land a hair above the target, which is no fault unless it was measured as one.
    let is_over = match row.judged.target_met {
        Some(TargetMet::Yes) => false,
        Some(TargetMet::Unknown) => theory > limit * (1.0 + TOLERANCE),
        Some(TargetMet::No) | None => row.judged.fpr_low.min(theory) > limit,
    };
    let chose_its_k = follow_ups.is_foreign() && row.asked.k != row.built.k;
    let is_in_doubt = is_over || chose_its_k && row.asked.fpr.is_none();
    if is_in_doubt && let Some((formula, best)) = other_k(&follow_ups.cell) {
        let (held, k) = (follow_ups.cell.setup.held(), formula.k);
        let (own, least) = (formula.rate(held), best.rate(held));
        let is_wrong = match row.asked.fpr {
            // Another k must close most of the gap, or memory is what it lacks.
            Some(_) => libm::log(own / least) > 0.75 * libm::log(own / limit),
            None if is_over => least < limit / 2.0,
            None => own > WASTEFUL * least,
        };
        if is_wrong {
            let few = if k < best.k { "few" } else { "many" };
            let still = (least > limit * (1.0 + TOLERANCE))
                .then(|| format!(" {}", more_memory(best, held, limit)));
            return Ok(Some(Finding::new(
                Diagnosis::WrongK,
                format!(
                    "it makes too {few} probes for its memory: k = {k} at {} bits per key",
                    number(formula.m as f64 / held as f64)
                ),
                measured(row),
                format!(
                    "Use k = {}, which gives {} in the same memory.{}",
                    best.k,
                    rate(least),
                    still.unwrap_or_default()
                ),
            )));
        }
    }
    if !is_over {
        return Ok(None);
    }

    let evidence =
        format!("{} At this size even an ideal filter is above {}.", measured(row), rate(limit));
    let (goal, held) = (row.asked.fpr.unwrap_or(USUAL_RATE), follow_ups.cell.setup.held());
    let remedy = match follow_ups.cell.formula {
        Some(_) if row.asked.fpr.is_some() && held > follow_ups.capacity() => {
            return Ok(Some(overfull(row, evidence)));
        }
        Some(formula) => more_memory(formula, held, goal),
        None => match past_capacity(follow_ups, row, goal)? {
            Some(finding) => return Ok(Some(finding)),
            None => "Ask it for a lower rate, or use another kind of filter.".into(),
        },
    };
    let reason = format!("it is too small, at {} bits per key", number(row.built.bits_per_key));
    Ok(Some(Finding::new(Diagnosis::Undersized, reason, evidence, remedy)))
}

/// The cell's formula and the same with the best k, if that is another and the layout allows it.
fn other_k(cell: &Cell) -> Option<(Formula, Formula)> {
    let is_free =
        |it: &Formula| it.model.is_bloom() && !matches!(it.model, Model::SplitBlock { .. });
    let (formula, held) = (cell.formula.filter(is_free)?, cell.setup.held());
    let all = (1..=MAX_K).filter_map(|k| Formula { k, ..formula }.check().ok());
    let (best, _) = all.map(|it| (it, it.rate(held))).min_by(|a, b| a.1.total_cmp(&b.1))?;
    (best != formula).then_some((formula, best))
}

fn more_memory(formula: Formula, n: u64, goal: f64) -> String {
    let enough = first_where(formula.m, MAX_BITS, |m| Formula { m, ..formula }.rate(n) <= goal);
    enough.map_or("Use another kind of filter.".into(), |m| {
        let times = number(round_up(m as f64 / formula.m as f64));
        format!(
            "Give it {times} times the memory, which reaches {} at k = {}.",
            rate(goal),
            formula.k
        )
    })
}

/// Healthy, unless the interval is too wide to say.
pub(super) fn without_fault(cell: &Cell, row: &Row) -> Finding {
    let healthy = |conclusion: &str| Finding::healthy(format!("{} {conclusion}", measured(row)));
    let Some(reference) = held_to(row) else {
        return healthy(
            "It lost no member. With no formula and no target, its rate is not judged.",
        );
    };
    let (low, high) = (row.judged.fpr_low / reference, row.judged.fpr_high / reference);
    match row.judged.verdict {
        Verdict::Better => healthy(
            "It lost no member. Beating the formula is a warning: it rests on a pattern in these \
             keys, or on another layout than the formula's.",
        ),
        _ if row.judged.target_met == Some(TargetMet::Yes) => {
            healthy("It lost no member, and meets its target.")
        }
        Verdict::Matches => healthy("It lost no member."),
        _ if low <= 1.0 && high <= HEALTHY_UP_TO || high <= 1.0 + 3.0 * TOLERANCE => {
            let hidden = (100.0 * (high - 1.0).max(0.0)).ceil();
            healthy(&format!("It lost no member, and any excess is at most {hidden:.0}%."))
        }
        _ => Finding::new(
            Diagnosis::Unknown,
            "",
            format!("{} That is too wide to confirm a fault or rule one out.", measured(row)),
            more_evidence(cell, row, reference),
        ),
    }
}

/// What would narrow the row's interval.
fn more_evidence(cell: &Cell, row: &Row, reference: f64) -> String {
    let queries = HITS_TO_CLEAR / reference;
    match row.judged.limited_by {
        _ if queries * cell.setup.info().pace.slowdown as f64 > MOST_QUERIES => {
            "Test it at a higher rate, such as 1e-5: no run can see one this low.".into()
        }
        Some(Limit::Keys) => "Run it again with more keys and probes.".into(),
        Some(Limit::Trials) => "Run it again with more trials and queries.".into(),
        Some(Limit::Spread) => {
            "Leave a margin: its rate varies too much between filters to say more.".into()
        }
        Some(Limit::Budget) | None => {
            let budget = (2.0 * queries).max(4.0 * cell.setup.budget as f64);
            format!("Run it again with a larger budget, of about {budget:.0e}.")
        }
    }
}
