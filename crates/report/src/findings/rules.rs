//! Rules of thumb, held against the rows.

use std::f64::consts::LN_2;

use bloomlab_results::{Axis, Row, TOLERANCE, group_by};
use itertools::Itertools;

use super::outcome::is_fine;
use super::{Finding, Study};
use crate::axes::{self, split};
use crate::format::{self, number, rate, ratio, round_rate, setting};
use crate::group::{highest, lowest, select};
use crate::prose;

const RULE: &str = "0.693 times the bits per key";

/// The row with the lowest rate in theory. Picking by measurement would pick lucky noise.
pub fn best_k_by_theory<'a>(sweep: &[&'a Row]) -> Option<&'a Row> {
    lowest(sweep, |row| row.theory.fpr)
}

/// (m/n)·ln 2.
pub fn rule_of_thumb_k(row: &Row) -> f64 {
    row.built.bits_per_key * LN_2
}

/// The n from which whole hashes of this width collide often enough to add a tolerance to a rate.
pub fn safe_keys(bits: u32, rate: f64) -> String {
    format::count(format::round_up(TOLERANCE * rate * f64::from(bits).exp2()) as u64)
}

/// Where k = (m/n)·ln 2 is as good as the best k, and where it is not.
pub fn best_k<'a>(study: &Study<'a>) -> Vec<Finding<'a>> {
    // What a formula says about k is no guide to a filter that does not follow it.
    let sweeps = split(&select(&study.rows, |row| study.is_sound(row)), &axes::except(&[Axis::K]));
    let costs = sweeps.iter().filter(|sweep| sweep.len() > 1).filter_map(|sweep| {
        let is_rule =
            |row: &&&Row| row.built.k.map(f64::from) == Some(rule_of_thumb_k(row).round().max(1.0));
        let (by_rule, best) = (*sweep.iter().find(is_rule)?, best_k_by_theory(sweep)?);
        is_fine(best).then_some((by_rule.theory.fpr / best.theory.fpr, by_rule, best))
    });
    let subjects = group_by(costs, |(.., best)| study.subject(best));
    let (holds, fails): (Vec<_>, Vec<_>) =
        subjects.iter().partition(|costs| costs.iter().all(|it| it.0 <= 1.0 + TOLERANCE));
    let finding = |rule: String, row: &'a Row, rest: String| {
        let size = number(row.built.bits_per_key) + " bits per key" + &prose::probes(row.built.k);
        let claim =
            format!("{rule}: at {size}, {} gives {}{rest}.", study.filter(row), study.rate(row));
        Finding { claim, detail: None, advice: None, row }
    };

    let by_rule = holds.into_iter().flatten().map(|it| it.1).collect_vec();
    let usual = lowest(&select(&by_rule, is_fine), |row| (row.built.bits_per_key - 10.0).abs());
    let holds = usual.map(|row| {
        let (names, margin) = (prose::list(study.subjects_of(&by_rule)), round_rate(TOLERANCE));
        let rule =
            format!("For {names}, k = {RULE}, rounded, comes within {margin} of the best rate");
        finding(rule, row, String::new())
    });
    let worst = fails.into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0));
    let fails = worst.map(|&(cost, _, best)| {
        let price = format!(", where the rule's k gives {} times that by theory", ratio(cost));
        finding(format!("For {}, the best k is not {RULE}", study.subject(best)), best, price)
    });
    holds.into_iter().chain(fails).collect()
}

/// Where the textbook formula promises too much.
pub fn textbook<'a>(study: &Study<'a>) -> Option<Finding<'a>> {
    let excess = |row: &Row| row.theory.textbook_fpr.map_or(0.0, |rate| row.theory.fpr / rate);
    let plain = select(&study.rows, |row| is_fine(row) && row.theory.model == "exact");
    let off = select(&plain, |row| excess(row) > 1.0 + TOLERANCE);
    let row =
        highest(&select(&off, |row| study.is_usual(row)), excess).or(highest(&off, excess))?;
    let claim = format!(
        "Up to {} keys even a sound filter is above the textbook formula: at {}, {} gives {} where that says {}.",
        setting(off.iter().map(|row| row.asked.n).max()?),
        prose::counted(row.asked.n as usize, "key"),
        study.filter(row),
        study.rate(row),
        rate(row.theory.textbook_fpr?),
    );
    let advice = Some("Size small filters with bloomlab theory, which is exact.".into());
    Some(Finding { claim, detail: None, advice, row })
}

/// How many keys a narrow hash can take, by formula, beside the row that tests that hardest.
pub fn hash_width<'a>(study: &Study<'a>) -> Option<Finding<'a>> {
    let is_near = |row: &Row, rate: f64| (row.counted.fpr / rate - 1.0).abs() < TOLERANCE;
    let narrow = select(&study.rows, |row| {
        row.theory.narrow_hash_fpr.is_some_and(|rate| is_near(row, rate))
    });
    let row = highest(&narrow, |row| row.asked.n as f64 / row.theory.fpr)?;
    let bits = row.built.hash_bits?;
    let claim = format!(
        "At a rate of {}, a {bits}-bit hash is safe up to about {} keys in one filter; past that, use a 64-bit hash, since more memory does not help.",
        rate(row.theory.fpr),
        safe_keys(bits, row.theory.fpr)
    );
    let detail = format!("There, by formula, equal hashes add {} to it.", round_rate(TOLERANCE));
    Some(Finding { claim, detail: Some(detail), advice: None, row })
}
