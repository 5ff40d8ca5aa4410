//! The best k at each size, beside (m/n)·ln 2.

use std::collections::HashSet;
use std::f64::consts::LN_2;

use bloomlab_results::{Axis, Row, TOLERANCE, group_by};

use super::{Conclusions, evidence, fails, is_broken, reservation, trusted, worst_failure};
use crate::axes::{self, split};
use crate::document::{Cell, Table};
use crate::format::{self, rate, ratio};
use crate::group::{distinct, highest, lowest, select};
use crate::prose::{self, backends, share};

/// The row with the lowest rate in theory. Picking by measurement would pick lucky noise.
pub fn best_k_by_theory<'a>(sweep: &[&'a Row]) -> Option<&'a Row> {
    lowest(sweep, |row| row.theory.fpr)
}

/// (m/n)·ln 2.
pub fn rule_of_thumb_k(row: &Row) -> f64 {
    row.built.bits_per_key * LN_2
}

/// The rows that differ only in k.
struct Sweep<'a> {
    rows: Vec<&'a Row>,
    best: &'a Row,
    /// The row at the rule's k, rounded, if that was tried.
    by_rule: Option<&'a Row>,
}

impl<'a> Sweep<'a> {
    fn new(rows: Vec<&'a Row>) -> Option<Self> {
        let best = best_k_by_theory(&rows).filter(|_| axes::varies(Axis::K, &rows))?;
        let by_rule = rows.iter().copied().find(|row| {
            f64::from(row.built.k.unwrap_or(0)) == rule_of_thumb_k(row).round().max(1.0)
        });
        Some(Self { rows, best, by_rule })
    }

    /// The rule's rate over the best rate, in theory.
    fn cost_of_rule(&self) -> Option<f64> {
        Some(self.by_rule?.theory.fpr / self.best.theory.fpr)
    }

    /// A row whose whole interval lies below that of the best by theory.
    fn measured_better(&self) -> Option<&'a Row> {
        lowest(
            &select(&self.rows, |row| {
                !is_broken(row) && row.judged.fpr_high < self.best.judged.fpr_low
            }),
            |row| row.judged.fpr_high,
        )
    }
}

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    let sweeps: Vec<Sweep> =
        split(rows, &axes::except(&[Axis::K])).into_iter().filter_map(Sweep::new).collect();
    let best: Vec<&Row> = sweeps.iter().map(|sweep| sweep.best).collect();
    if best.is_empty() {
        return;
    }
    let (mut rule_holds, mut rule_fails) = (Vec::new(), Vec::new());
    let mut exceptions = Vec::new();
    // What a formula says about k is no guide to a backend that does not follow it.
    let failed = select(rows, fails);
    let unsound: HashSet<_> = failed.iter().map(|row| &row.asked.backend).collect();
    let sound = sweeps.iter().filter(|sweep| !unsound.contains(&sweep.best.asked.backend));
    for group in group_by(sound, |sweep| &sweep.best.asked.backend) {
        let costs =
            group.iter().filter_map(|sweep| Some((sweep, sweep.by_rule?, sweep.cost_of_rule()?)));
        let Some((sweep, by_rule, cost)) = costs.max_by(|a, b| a.2.total_cmp(&b.2)) else {
            continue;
        };
        if cost <= 1.0 + TOLERANCE {
            rule_holds.extend(group.iter().filter_map(|sweep| sweep.by_rule));
        } else {
            rule_fails.extend(group.iter().map(|sweep| sweep.best));
            exceptions.push((sweep.best, by_rule, cost));
        }
    }

    let tolerance = format::round_rate(TOLERANCE);
    if let Some(example) = highest(&rule_holds, |row| f64::from(u8::from(super::matches(row)))) {
        out.find(
            format!("By theory, k = (m/n)·ln 2, rounded, comes within {tolerance} of the rate of the best k tried for {}.", backends(&rule_holds)),
            format!("That holds at every size where this k was tried. With it, {}", evidence(example)),
        );
    }
    for (best, by_rule, cost) in exceptions {
        out.find(
            format!("By theory, (m/n)·ln 2 is not the best k for {}.", best.asked.backend),
            format!(
                "At {} bits per key the rule gives k = {}, whose rate of {} is {} times that of k = {}. {}",
                format::number(best.built.bits_per_key), by_rule.built.k.unwrap_or(0), rate(by_rule.theory.fpr), ratio(cost), best.built.k.unwrap_or(0), evidence(best)
            ),
        );
    }
    by_measurement(&sweeps, &best, out);
    out.tables.extend(table(&best));

    let trusted = trusted(rows);
    let names: HashSet<_> = trusted.iter().map(|row| &row.asked.backend).collect();
    for (group, advice) in [
        (rule_holds, "use k = (m/n)·ln 2, rounded"),
        (rule_fails, "take k from the layout's own formula, not from (m/n)·ln 2"),
    ] {
        let group = select(&group, |row| names.contains(&row.asked.backend));
        if !group.is_empty() {
            out.recommend(format!("For {}, {advice}.{}", backends(&group), reservation(&group)));
        }
    }
    if !failed.is_empty() {
        out.recommend(format!(
            "Do not choose k by formula for {}: some measurements contradict the formula.",
            backends(&failed)
        ));
    }
}

fn by_measurement(sweeps: &[Sweep], best: &[&Row], out: &mut Conclusions) {
    let beaten: Vec<_> =
        sweeps.iter().filter_map(|sweep| Some((sweep.best, sweep.measured_better()?))).collect();
    let verdicts = format!("Verdicts at theory's best k: {}.", prose::tally(best));
    let losers: Vec<&Row> = beaten.iter().map(|&(best, _)| best).collect();
    let shown = worst_failure(&losers).or(losers.first().copied());
    match beaten.iter().find(|(best, _)| shown.is_some_and(|shown| std::ptr::eq(shown, *best))) {
        Some((best, better)) => out.find(
            format!(
                "By measurement, another k beats theory's best in {} of k ({}).",
                share(beaten.len(), sweeps.len(), "sweep"),
                backends(&losers)
            ),
            format!(
                "{verdicts} {} measured {}, but {} at k = {}.",
                prose::cell(best),
                prose::reading(best),
                prose::reading(better),
                better.built.k.unwrap_or(0)
            ),
        ),
        None => out.find(
            "By measurement, no k is shown to beat theory's best.",
            format!("No other k has its whole interval below that of the best. {verdicts}"),
        ),
    }
}

/// Sizes down and backends across, if that makes a table of a sensible size.
fn table(best: &[&Row]) -> Option<(String, Table)> {
    let names = distinct(best.iter().map(|row| &row.asked.backend));
    // Theory does not depend on the hash or the keys.
    let mut settings = axes::except(&[Axis::Backend, Axis::K, Axis::Hash, Axis::Keys]);
    settings.retain(|axis| axes::varies(*axis, best) || axes::SIZES.contains(axis));
    let sizes = split(best, &settings);
    if names.len() > 12 || sizes.len() > 40 {
        return None;
    }
    let line = |size: &Vec<&Row>| {
        let rule = rule_of_thumb_k(size[0]);
        let ks =
            names.iter().map(|name| match size.iter().find(|row| row.asked.backend == **name) {
                Some(row) => Cell::number(
                    row.built.k.unwrap_or(0).into(),
                    format!("{} ({})", row.built.k.unwrap_or(0), rate(row.theory.fpr)),
                ),
                None => Cell::default(),
            });
        [Cell::text(axes::describe(size[0], &settings)), Cell::number(rule, format!("{rule:.1}"))]
            .into_iter()
            .chain(ks)
            .collect()
    };
    let headings = ["Size", "(m/n)·ln 2"]
        .into_iter()
        .chain(names.iter().map(|name| name.as_str()))
        .map(String::from);
    let caption = "The best k of those tried, and its rate, both by theory:";
    Some((caption.into(), Table::summary(headings.collect(), sizes.iter().map(line))))
}
