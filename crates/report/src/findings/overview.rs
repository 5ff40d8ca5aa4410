//! What passed, and what is still open.

use bloomlab_results::{Limit, Row, TOLERANCE, TargetMet, group_by};
use itertools::Itertools;

use super::faults::Fault;
use super::outcome::{Outcome, goal};
use super::rules::safe_keys;
use super::{Finding, Study, cause};
use crate::format::{self, round_rate};
use crate::group::{highest, lowest, select};
use crate::prose::{list, share};

/// Whether the row lets its user down. One that meets its target does not, whatever theory says.
fn disappoints(row: &Row) -> bool {
    match Outcome::of(row) {
        Outcome::Worse => row.judged.target_met != Some(TargetMet::Yes),
        outcome => outcome > Outcome::Worse,
    }
}

/// What passing means for these rows, to follow one name or several.
fn promise(rows: &[&Row], names: usize) -> String {
    let s = if names == 1 { "s" } else { "" };
    match rows.iter().map(|row| row.asked.fpr).all_equal_value() {
        Ok(Some(target)) => format!("keep{s} the {} asked for", round_rate(target)),
        Ok(None) => format!("give{s} the rate that theory predicts"),
        _ if rows.iter().all(|row| row.asked.fpr.is_some()) => {
            format!("keep{s} the rate asked for")
        }
        _ => format!("give{s} the rate that {} should", if names == 1 { "it" } else { "they" }),
    }
}

/// One sentence on who passes and who does not, unless the first finding says it all.
pub fn sentence(study: &Study) -> Option<String> {
    let (mut good, mut bad, mut patterned, mut open) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let is_open = |row: &Row| Outcome::of(row) == Outcome::Open;
    for rows in &study.subjects {
        let rows = select(rows, |row| study.is_usual(row));
        let has = |test: fn(&Row) -> bool| rows.iter().any(|row| test(row));
        let group = match () {
            _ if has(disappoints) => &mut bad,
            _ if has(|row| Outcome::of(row) == Outcome::Patterned) => &mut patterned,
            _ if 2 * select(&rows, is_open).len() >= rows.len() => &mut open,
            _ => &mut good,
        };
        group.extend(rows);
    }
    let [bad_names, patterned, open] =
        [&bad, &patterned, &open].map(|rows| study.subjects_of(rows));
    // A narrow hash passes only because the run is small.
    let limited =
        |row: &Row| match row.built.hash_bits.filter(|&bits| bits < 64 && study.tries_hashes) {
            Some(bits) => {
                format!("{} (up to {} keys)", study.subject(row), safe_keys(bits, row.theory.fpr))
            }
            None => study.subject(row),
        };
    let subjects = group_by(good.iter().copied(), |row| study.subject(row));
    let strictest = subjects.iter().filter_map(|rows| lowest(rows, |row| row.theory.fpr));
    let good_names = strictest.map(limited).collect_vec();
    let verb = |names: &[String], one, many| {
        format!("{} {}", list(names), if names.len() == 1 { one } else { many })
    };

    let failing = select(&bad, |row| Outcome::of(row).is_fault());
    let fault = (!failing.is_empty()).then(|| Fault::new(study, &failing, &bad));
    let mut clauses = Vec::new();
    if !good.is_empty() && study.rows.len() > 1 {
        let names = match failing.iter().any(|row| Outcome::of(row) == Outcome::Lost) {
            true => verb(&good_names, "loses no keys and", "lose no keys and"),
            false => list(&good_names),
        };
        let but = match select(&good, is_open).len() {
            0 => String::new(),
            open => format!(" ({} too close to call)", share(open, good.len(), "case")),
        };
        clauses.push(format!("{names} {}{but}", promise(&good, good_names.len())));
        clauses.extend(fault.map(|fault| match (fault.is_total, fault.scope.is_empty()) {
            (true, true) => verb(&bad_names, "does not", "do not"),
            (true, false) => verb(&bad_names, "fails", "fail") + &fault.scope,
            (false, _) => verb(&bad_names, "does not always", "do not always"),
        }));
    } else if let Some(Fault { scope, is_total, elsewhere, .. }) = fault {
        let (names, promise) = (list(&bad_names), promise(&bad, bad_names.len()));
        let not = if is_total { "not" } else { "not always" };
        clauses.extend(match elsewhere {
            Some(elsewhere) => Some(format!("{names} {promise} {elsewhere}, but {not}{scope}")),
            None => (bad_names.len() > 1).then(|| format!("{names} each fail in some case")),
        });
    }
    if study.rows.len() > 1 {
        let reliance = [
            "depends on the keys' pattern, and so is unsafe",
            "depend on the keys' pattern, and so are unsafe",
        ];
        clauses.extend((!patterned.is_empty()).then(|| verb(&patterned, reliance[0], reliance[1])));
        clauses.extend((!open.is_empty()).then(|| verb(&open, "is undecided", "are undecided")));
    }

    (!clauses.is_empty()).then(|| format!("{}{}.", study.proviso(), clauses.join("; ")))
}

/// The passing row that comes closest to failing, if wanted, and the widest open row.
pub fn findings<'a>(study: &Study<'a>, with_pass: bool) -> impl Iterator<Item = Finding<'a>> {
    let with = |outcome| select(&study.rows, |row| Outcome::of(row) == outcome);
    let furthest = |rows: &[&'a Row]| {
        let usual = select(rows, |row| study.is_usual(row));
        let diagnosed = rows.iter().copied().find(|row| row.diagnosed.reason.is_some());
        diagnosed.or(highest(if usual.is_empty() { rows } else { &usual }, |row| {
            row.judged.fpr_high / goal(row)
        }))
    };
    let finding = |row: &'a Row, verdict: &str, detail: String, advice| {
        let (place, filter, rate) = (study.place(row), study.filter(row), study.rate(row));
        let (memory, assuming) = (format::memory(row), study.assuming(&[row]));
        let gives = format!("{place}, {filter} gives {rate} in {memory}");
        let (cause, detail) = (cause::of(study, row), (study.rows.len() > 1).then_some(detail));
        // A filter can follow its formula, and still be diagnosed as of no use.
        if let Some(reason) = &row.diagnosed.reason {
            let claim = format!("{gives}, because {reason}{assuming}.");
            return Finding { claim, detail, advice: Some(cause::remedy(study, cause, row)), row };
        }
        let claim = match (row.asked.fpr, row.theory.rate()) {
            (Some(target), _) => {
                format!("{gives}, {verdict} the {} asked for{assuming}.", round_rate(target))
            }
            (None, Some(theory)) => {
                format!("{gives}, {verdict} theory's {}{assuming}.", round_rate(theory))
            }
            (None, None) => format!("{gives}, with no formula or target to hold that to."),
        };
        Finding { claim, detail, advice, row }
    };
    let among = |rows: &[&Row]| share(rows.len(), study.rows.len(), "case");

    let fine = with(Outcome::Fine);
    let fine = furthest(&select(&fine, |row| study.is_sound(row))).or(furthest(&fine)).map(|row| {
        let verdict = if row.asked.fpr.is_some() { "which keeps" } else { "in line with" };
        let detail = format!(
            "Rates pass, to within {}, in {}; this is among the closest calls.",
            round_rate(TOLERANCE),
            among(&fine)
        );
        finding(row, verdict, detail, None)
    });
    let open = with(Outcome::Open);
    let open = furthest(&open).map(|row| {
        let detail =
            format!("That is neither a pass nor a failure, and holds for {}.", among(&open));
        finding(row, "and the run cannot tell whether that keeps to", detail, Some(to_settle(row)))
    });
    fine.filter(|_| with_pass).into_iter().chain(open)
}

fn to_settle(row: &Row) -> String {
    let needed = row
        .judged
        .queries_needed
        .map(|n| format!(": it takes about {} lookups", format::estimate(n)));
    let needed = needed.unwrap_or_default();
    match row.judged.limited_by {
        _ if goal(row) == 0.0 && row.theory.rate().is_none() => {
            "To judge it, size it by a target rate.".into()
        }
        Some(Limit::Keys) => format!("To settle it, give more keys to probe with{needed}."),
        Some(Limit::Trials) => format!("To settle it, allow more trials or queries{needed}."),
        Some(Limit::Spread) => {
            "It lies at the edge, or varies much between filters, so leave a margin.".into()
        }
        Some(Limit::Budget) | None => format!("To settle it, raise the budget{needed}."),
    }
}
