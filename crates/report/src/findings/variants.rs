//! Labelled variants of a filter, side by side.

use bloomlab_results::{Axis, Row};

use super::{
    Conclusions, evidence, fails, is_broken, matches, misses_target, worst_failure, worst_miss,
};
use crate::axes::{self, split};
use crate::format::{self, rate};
use crate::group::{highest, select};
use crate::prose::{self, list, share};

const VARIANT: [Axis; 3] = [Axis::Label, Axis::Backend, Axis::Hash];

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    let hash_matters = !axes::follows(Axis::Hash, &[Axis::Label, Axis::Backend], rows);
    let name = |cells: &[&Row]| {
        let mut detail = axes::describe(
            cells[0],
            if hash_matters { &[Axis::Label, Axis::Hash] } else { &[Axis::Label] },
        );
        if !detail.is_empty() {
            detail = format!(" ({detail})");
        }
        format!("{}{detail}", cells[0].asked.backend)
    };
    let is_bad = |cells: &Vec<&Row>| cells.iter().any(|row| fails(row) || misses_target(row));
    let (mut bad, rest): (Vec<_>, Vec<_>) = split(rows, &VARIANT).into_iter().partition(is_bad);
    let (good, open): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|cells| cells.iter().all(|row| matches(row)));
    let gravity = |cells: &[&Row]| {
        worst_failure(cells)
            .map_or((0.0, 0.0), |row| (row.counted.fnr, row.judged.fpr_low / row.theory.fpr))
    };
    bad.sort_by(|a, b| {
        gravity(b).0.total_cmp(&gravity(a).0).then(gravity(b).1.total_cmp(&gravity(a).1))
    });

    for cells in &bad {
        let scope = |affected: fn(&Row) -> bool| match cells.len() {
            1 => String::new(),
            all => format!(" in {}", share(select(cells, affected).len(), all, "cell")),
        };
        let (outcome, support) = match (worst_failure(cells), worst_miss(cells)) {
            (Some(row), _) if is_broken(row) => {
                let up_to = if cells.len() > 1 { "up to " } else { "" };
                (format!("loses {up_to}{} of its keys", rate(row.counted.fnr)), evidence(row))
            }
            (Some(row), _) => (format!("is worse than its formula{}", scope(fails)), evidence(row)),
            (_, Some(row)) => (
                format!("misses the rate asked for{}", scope(misses_target)),
                prose::against_target(row),
            ),
            _ => continue,
        };
        out.find(format!("{} {outcome}.", name(cells)), support);
    }
    let names = |variants: &[Vec<&Row>]| list(variants.iter().map(|cells| name(cells)));
    let readings = |variants: &[Vec<&Row>]| {
        let reading = |cells: &Vec<&Row>| {
            highest(cells, |row| row.judged.fpr_high).map(|row| {
                let at_most = if cells.len() > 1 { ", at its highest," } else { "" };
                format!("{}{at_most} measured {}", name(cells), prose::reading(row))
            })
        };
        format!("{}.", list(variants.iter().filter_map(reading)))
    };
    if !good.is_empty() {
        out.find(
            format!("No keys lost, and a rate that matches theory: {}.", names(&good)),
            readings(&good),
        );
        // Matching its own theory does not make a filter as good as the others, so each shows its rate.
        let offer = |row: &&Row| {
            let rate = if row.theory.fpr == 0.0 { "exact".into() } else { format::measured(row) };
            format!("{} ({rate})", format::bytes(row.built.m.div_ceil(8)))
        };
        let offers = good.iter().map(|cells| match cells.len() {
            ..=2 => format!(
                "{} at {}",
                name(cells),
                cells.iter().map(offer).collect::<Vec<_>>().join(" or ")
            ),
            _ => name(cells),
        });
        out.recommend(format!(
            "Choose from {}, which kept every key and matched theory.",
            list(offers)
        ));
    }
    if !open.is_empty() {
        out.find(
            format!(
                "No keys lost, and no failure shown, but not a match in every cell: {}.",
                names(&open)
            ),
            readings(&open),
        );
    }
    if !bad.is_empty() {
        out.recommend(format!(
            "Do not use {} in the settings where a failure is shown above.",
            names(&bad)
        ));
    }
}
