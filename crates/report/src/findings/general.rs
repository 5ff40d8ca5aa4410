//! The findings that every report has, gravest first.

use bloomlab_results::{Axis, Diagnosis, Row, TOLERANCE, TargetMet, Verdict, group_by};

use super::{
    Conclusions, Finding, evidence, is_broken, is_undecided, matches, meets_target, misses_target,
    queries, worst_failure, worst_miss,
};
use crate::axes::split;
use crate::format::{self, rate};
use crate::group::{extent, highest, select};
use crate::prose::{self, backends, counted, sentence, share};

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    if rows.is_empty() {
        return out.find("No cells were measured.", "There is nothing to conclude.");
    }
    broken(rows, out);
    beyond_tolerance(rows, Verdict::Worse, out);
    targets(rows, out);
    verdicts(rows, out);
    beyond_tolerance(rows, Verdict::Better, out);
    undecided(rows, out);
    let fixed = select(rows, |row| row.judged.these_keys_only);
    if !fixed.is_empty() {
        out.find(
            format!(
                "In {}, the verdict covers these keys only.",
                share(fixed.len(), rows.len(), "cell")
            ),
            format!(
                "With fixed keys and no hash seed to vary, only one filter could be built ({}).",
                backends(&fixed)
            ),
        );
    }
}

/// Adds a finding, leaving out its example if an analysis has already given the same one.
fn find_once(out: &mut Conclusions, claim: String, support: String, lead: &str, example: String) {
    match out.findings.iter().any(|finding| finding.support.contains(&example)) {
        true => out.find(claim, support),
        false => out.find(claim, format!("{support} {lead}: {example}")),
    }
}

fn broken(rows: &[&Row], out: &mut Conclusions) {
    let broken = select(rows, is_broken);
    let Some(worst) = worst_failure(&broken) else {
        return;
    };
    let losses = split(&broken, &[Axis::Backend]).into_iter().filter_map(|group| {
        let up_to = if group.len() > 1 { "up to " } else { "" };
        worst_failure(&group)
            .map(|row| format!("{up_to}{} for {}", rate(row.counted.fnr), row.asked.backend))
    });
    let claim = format!(
        "Members were lost (false negatives) in {}.",
        share(broken.len(), rows.len(), "cell")
    );
    let support = format!("The share lost is {}.", prose::list(losses));
    find_once(out, claim, support, "The largest loss", evidence(worst));
}

fn beyond_tolerance(rows: &[&Row], verdict: Verdict, out: &mut Conclusions) {
    let cells = select(rows, |row| row.judged.verdict == verdict);
    let furthest = worst_failure(&cells)
        .or_else(|| highest(&cells, |row| row.theory.fpr / row.judged.fpr_high));
    let Some(furthest) = furthest else { return };
    let claim = format!(
        "The rate is {} than theory in {}.",
        verdict,
        share(cells.len(), rows.len(), "cell")
    );
    let mut support =
        format!("Affected: {}.", by_backend(rows, |row| row.judged.verdict == verdict));
    if verdict == Verdict::Better {
        support += " Ideal hashing would not do this, so do not count on it with other keys.";
    }
    find_once(out, claim, support, "The widest proven gap", prose::against_theory(furthest));
}

/// "a (3 of 8 cells) and b (all 8 cells)".
fn by_backend(rows: &[&Row], affected: impl Fn(&Row) -> bool) -> String {
    prose::list(split(rows, &[Axis::Backend]).iter().filter_map(|group| {
        let n = select(group, &affected).len();
        (n > 0).then(|| format!("{} ({})", group[0].asked.backend, share(n, group.len(), "cell")))
    }))
}

fn targets(rows: &[&Row], out: &mut Conclusions) {
    let judged = select(rows, |row| row.judged.target_met.is_some());
    let (met, missed) = (select(&judged, meets_target), select(&judged, misses_target));
    let open = select(&judged, |row| row.judged.target_met == Some(TargetMet::Unknown)).len();
    let open = match open {
        0 => String::new(),
        n => format!(" It is undecided in {}.", counted(n, "cell")),
    };
    let of_judged = |n| share(n, judged.len(), "cell");
    if let Some(worst) = worst_miss(&judged) {
        let claim =
            format!("The rate asked for is missed in {} with a target.", of_judged(missed.len()));
        let mut support = format!("Affected: {}.{open}", by_backend(&judged, misses_target));
        let sound = select(&missed, matches).len();
        if sound > 0 {
            support += &format!(
                " In {} with a miss, the filter matches its formula, so the cause is its size for that many keys.",
                share(sound, missed.len(), "cell")
            );
        }
        find_once(out, claim, support, "The widest proven miss", prose::against_target(worst));
    } else if let Some(closest) =
        highest(&met, |row| row.judged.fpr_high / row.asked.fpr.unwrap_or(1.0))
    {
        let claim = format!(
            "The rate asked for is met, to within {}, in {} with a target.",
            format::round_rate(TOLERANCE),
            of_judged(met.len())
        );
        out.find(
            claim,
            format!("The highest against its target: {}{open}", prose::against_target(closest)),
        );
    } else if let Some(first) = judged.first() {
        out.find(
            "No cell is shown to meet the rate asked for.",
            format!("{}{open}", prose::against_target(first)),
        );
    }
}

fn verdicts(rows: &[&Row], out: &mut Conclusions) {
    let matching = select(rows, matches);
    let claim = match matching.len() {
        0 => "No cell is shown to match its formula.".into(),
        n => format!(
            "The rate matches theory, to within {}, in {}.",
            format::round_rate(TOLERANCE),
            share(n, rows.len(), "cell")
        ),
    };
    if let [only] = rows {
        if out.findings.is_empty() || !super::fails(only) {
            out.find(claim, evidence(only));
        }
        return;
    }
    let mut support = Vec::new();
    if matching.len() < rows.len() {
        support.push(format!("Verdicts: {}.", prose::tally(rows)));
        let groups = split(rows, &[Axis::Backend]);
        let clean: Vec<_> = groups
            .iter()
            .filter(|group| group.iter().all(|row| matches(row)))
            .map(|group| group[0])
            .collect();
        if !clean.is_empty() {
            support.push(format!("Every cell of {} matches.", backends(&clean)));
        }
    }
    let ends = matching
        .iter()
        .filter(|row| row.theory.fpr > 0.0)
        .flat_map(|row| [row.judged.fpr_low, row.judged.fpr_high].map(|p| p / row.theory.fpr));
    support.push(match extent(ends) {
        Some((low, high)) => format!(
            "The 95% intervals of the matching cells span {} times theory.",
            format::span(low, high, format::ratio)
        ),
        None => format!("For example, {}", evidence(matching.first().unwrap_or(&rows[0]))),
    });
    out.find(claim, support.join(" "));
}

fn undecided(rows: &[&Row], out: &mut Conclusions) {
    let open = select(rows, is_undecided);
    let Some(hardest) = highest(&open, |row| row.judged.queries_needed.unwrap_or(0.0)) else {
        return;
    };
    let mut support = "That is neither a pass nor a failure.".to_string();
    let bounds = select(&open, format::is_upper_bound).len();
    if bounds > 0 {
        support += &format!(
            " With no hits in {}, only an upper bound is known there.",
            counted(bounds, "cell")
        );
    }
    let lead = if open.len() > 1 { "For example, " } else { "" };
    support += &format!(" {lead}{}", prose::against_theory(hardest));
    if let Some(estimate) = super::fill_estimate(hardest) {
        support += &format!(
            " Its bits suggest {} (fill only: this cannot see how queries hash).",
            rate(estimate)
        );
    }
    if let Some(needed) = hardest.judged.queries_needed {
        support += &format!(" A verdict would take about {} queries.", queries(needed));
    }
    out.find(
        format!("The verdict is inconclusive in {}.", share(open.len(), rows.len(), "cell")),
        support,
    );
}

/// One entry for each diagnosed cell, with its evidence and remedy. Healthy cells come last.
pub fn diagnoses(rows: &[&Row]) -> Vec<Finding> {
    let mut causes =
        group_by(rows.iter().filter_map(|row| Some((row.diagnosed.cause?, row))), |(cause, _)| {
            *cause
        });
    causes.sort_by_key(|group| group[0].0 == Diagnosis::Healthy);
    let entry = |(cause, row): (Diagnosis, &&Row)| {
        let parts = [("Evidence", &row.diagnosed.evidence), ("Remedy", &row.diagnosed.remedy)];
        let parts = parts.iter().filter_map(|(name, text)| {
            text.as_deref()
                .filter(|text| !text.is_empty())
                .map(|text| format!(" {name}: {}", sentence(text)))
        });
        Finding {
            claim: format!("{}: {}.", row.asked.backend, cause),
            support: evidence(row) + &parts.collect::<String>(),
        }
    };
    causes.into_iter().flatten().map(entry).collect()
}
