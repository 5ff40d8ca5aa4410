//! Where each backend or hash fails, most harmful first.

use bloomlab_results::{Axis, Row, group_by};
use itertools::Itertools;

use super::outcome::{Outcome, excess, goal, is_fine, is_misuse, refused_share, worst_failure};
use super::scope;
use super::{Finding, Study, cause, choice};
use crate::axes::{self, split};
use crate::format::{self, rate, round_rate};
use crate::group::{lowest, select};
use crate::prose::{self, share};

/// Faults that are looked at closely. The rest could not reach a report's few findings.
const MOST_FAULTS: usize = 60;

/// The rows of one subject that fail in the same way.
pub struct Fault<'a> {
    pub worst: &'a Row,
    /// The settings that set them apart, after a space.
    pub scope: String,
    /// Whether the subject passes nowhere in that scope.
    pub is_total: bool,
    /// What is wrong, how often and where, to follow the subject's name.
    pub verdict: String,
    /// Where the subject is fine.
    pub elsewhere: Option<String>,
    /// The least harmful row, where the failures grow along an axis.
    onset: Option<&'a Row>,
}

impl<'a> Fault<'a> {
    /// Sets the `failing` rows, of which there must be some, among `all` of their subject's.
    pub fn new(study: &Study<'a>, failing: &[&'a Row], all: &[&'a Row]) -> Self {
        let is_planned = all.iter().all(|row| row.asked.capacity.is_some());
        let mut axes = axes::telling(all, &axes::except(&[Axis::Label]));
        axes.iter_mut()
            .filter(|axis| **axis == Axis::N && is_planned)
            .for_each(|axis| *axis = Axis::Load);
        let conditions = scope::blame(failing, &select(all, is_fine), &axes);
        let scope = conditions.iter().filter_map(|it| scope::words(it.axis, failing));
        let scope = scope.map(|words| format!(" {words}")).join(",");
        let worst = worst_failure(failing).unwrap_or(failing[0]);
        let alike = select(all, |row| study.is_usual(row) == study.is_usual(worst));
        let within =
            alike.into_iter().filter(|row| conditions.iter().all(|it| it.holds(row))).collect_vec();
        let is_total = !within.iter().any(|row| is_fine(row));
        // Between scattered failures, the sizes that passed say nothing of their neighbours.
        let elsewhere =
            conditions.first().filter(|first| is_total || !first.is_range()).and_then(|first| {
                let values =
                    split(&select(all, |row| study.is_usual(row)), &[first.axis]).into_iter();
                first.outside(&values.filter(|rows| rows.iter().all(|row| is_fine(row))).concat())
            });
        let how_often = format!(" in {}", share(failing.len(), within.len(), "case"));
        let verdict =
            format!("{}{}{scope}", charge(worst), if within.len() > 1 { &how_often } else { "" });
        let grows = is_total && failing.len() > 2 && axes.len() == 1;
        let onset = lowest(failing, excess).filter(|_| grows);
        Self { worst, scope, is_total, verdict, elsewhere, onset }
    }
}

/// Up to `most` findings. Subjects that fail in the same way, place and for the same reason share one.
pub fn find<'a>(study: &Study<'a>, most: usize) -> Vec<Finding<'a>> {
    let variants = study.subjects.iter().flat_map(|rows| split(rows, &[Axis::Label])).collect_vec();
    let mut groups = Vec::new();
    for all in &variants {
        let failing = select(all, |row| Outcome::of(row).is_fault());
        for rows in group_by(failing, |row| (Outcome::of(row), study.is_usual(row))) {
            groups.extend(worst_failure(&rows).map(|worst| (worst, rows, all)));
        }
    }
    let gravity = |row: &Row| {
        // Losing keys in good faith is a bug at any size.
        let is_bug = Outcome::of(row) == Outcome::Lost && !is_misuse(row);
        (study.is_usual(row) || is_bug, Outcome::of(row))
    };
    groups.sort_by(|(a, ..), (b, ..)| {
        gravity(b).cmp(&gravity(a)).then(excess(b).total_cmp(&excess(a)))
    });
    let faults = groups.iter().take(MOST_FAULTS).map(|(_, rows, all)| Fault::new(study, rows, all));
    let alike = group_by(faults, |fault| {
        let alone =
            fault.scope.is_empty().then(|| (study.subject(fault.worst), &fault.worst.asked.label));
        (Outcome::of(fault.worst), fault.scope.clone(), cause::of(study, fault.worst), alone)
    });
    alike.iter().take(most).map(|faults| finding(study, faults)).collect()
}

fn finding<'a>(study: &Study<'a>, faults: &[Fault<'a>]) -> Finding<'a> {
    let Fault { worst: row, verdict, elsewhere, onset, .. } = &faults[0];
    let cause = cause::of(study, row);
    let because = cause.map(|cause| format!(", because {}", cause.words(row))).unwrap_or_default();
    let (place, filter) = (study.place(row), study.filter(row));
    let assuming = study.assuming(&[row]);

    let subject = study.subject(row);
    let label = row.asked.label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
    let mut detail = format!("{subject}{label} {verdict}.");
    detail.extend(onset.map(|row| {
        format!(
            " {}, the mildest case, it {}.",
            study.place(row),
            harm(row, &format::measured(row))
        )
    }));
    let passes = if row.asked.fpr.is_some() { "keeps its target" } else { "follows theory" };
    detail.extend(elsewhere.iter().map(|elsewhere| format!(" It {passes} {elsewhere}.")));
    let others = faults.iter().map(|fault| study.subject(fault.worst)).filter(|it| *it != subject);
    let others = prose::list(others);
    if !others.is_empty() {
        detail += &format!(" The same happens there with {others}.");
    }

    Finding {
        claim: format!("{place}, {filter} {}{because}{assuming}.", harm(row, &study.rate(row))),
        detail: Some(detail),
        advice: choice::instead_of(study, row).or_else(|| Some(cause::remedy(study, cause, row))),
        row,
    }
}

/// What is wrong with a row, to follow a name.
pub fn charge(row: &Row) -> &'static str {
    match Outcome::of(row) {
        Outcome::Lost => "loses keys",
        Outcome::Refused if row.counted.refused == 0 => "cannot always be built",
        Outcome::Refused => "refuses keys",
        Outcome::Missed => "misses its target",
        Outcome::Patterned => "lets the keys' pattern through",
        _ => "is worse than theory",
    }
}

/// The same in numbers, given the words for its rate.
pub fn harm(row: &Row, measured: &str) -> String {
    let theory = rate(row.theory.fpr);
    let times = |reference| match format::multiple(row, reference) {
        Some(factor) => format!("{factor} times"),
        None => "against".into(),
    };
    match (Outcome::of(row), row.asked.fpr) {
        (Outcome::Lost, _) => format!("loses {} of its keys", rate(row.counted.fnr)),
        (Outcome::Refused, _) if row.counted.refused == 0 => {
            let (failed, all) = (row.counted.failed_builds, row.counted.trials);
            format!("cannot be built in {}", share(failed as usize, all as usize, "attempt"))
        }
        (Outcome::Refused, _) => {
            format!("refuses {} of the keys and gives {measured}", rate(refused_share(row)))
        }
        (Outcome::Missed, _) => {
            format!(
                "gives {measured}, {} the {} asked for",
                times(goal(row)),
                round_rate(goal(row))
            )
        }
        (Outcome::Patterned, _) => {
            format!("gives {measured}, suspiciously far below theory's {theory}")
        }
        (_, Some(target)) if row.counted.fpr <= target => format!(
            "gives {measured}, within the {} asked for but {} theory's {theory}",
            round_rate(target),
            times(row.theory.fpr)
        ),
        _ => format!("gives {measured}, {} theory's {theory}", times(row.theory.fpr)),
    }
}
