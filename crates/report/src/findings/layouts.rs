//! What each layout pays in memory for a rate.

use bloomlab_results::{Axis, Row};

use super::{Conclusions, MAX_FINDINGS, evidence, matches, reservation, trusted};
use crate::axes::{self, split};
use crate::document::{Cell, Table};
use crate::format::{number, rate, ratio, round_rate};
use crate::group::lowest;
use crate::prose::{self, list};
use crate::table;

/// The rates that layouts are compared at.
const RATES: [f64; 3] = [1e-2, 1e-3, 1e-4];

/// Sizes closer than this factor are a tie, since they are interpolated.
const TIE: f64 = 1.02;

/// One layout at several sizes, smallest first.
struct Layout<'a> {
    name: String,
    rows: Vec<&'a Row>,
}

impl Layout<'_> {
    /// The bits per key at which theory gives `target`, interpolated between two sizes that were run.
    fn bits_for(&self, target: f64) -> Option<f64> {
        let pair = self
            .rows
            .windows(2)
            .find(|pair| pair[0].theory.fpr > target && pair[1].theory.fpr <= target)?;
        let share =
            (pair[0].theory.fpr / target).ln() / (pair[0].theory.fpr / pair[1].theory.fpr).ln();
        Some(
            pair[0].built.bits_per_key
                + share * (pair[1].built.bits_per_key - pair[0].built.bits_per_key),
        )
    }
}

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    // What a layout needs by a formula that it does not follow is of no use to anyone.
    let trusted = trusted(rows);
    let (fixed, sized): (Vec<&Row>, Vec<&Row>) =
        trusted.iter().partition(|row| row.theory.model == "fingerprint");
    let settings = axes::except(&axes::SIZES);
    let mut naming = axes::telling(&sized, &settings);
    naming.retain(|&axis| axis != Axis::Backend);
    naming.insert(0, Axis::Backend);
    let layouts: Vec<Layout> = (split(&sized, &settings).into_iter())
        .map(|mut rows| {
            rows.sort_by(|a, b| a.built.bits_per_key.total_cmp(&b.built.bits_per_key));
            Layout { name: axes::describe(rows[0], &naming), rows }
        })
        .collect();

    if let Some((target, ranked)) =
        RATES.iter().map(|&p| (p, ranking(&layouts, p))).find(|(_, ranked)| !ranked.is_empty())
    {
        compare(target, &ranked, out);
        out.tables.push(table(&layouts));
    }
    let mut smaller = Vec::new();
    for group in split(&fixed, &[Axis::Backend]).into_iter().take(MAX_FINDINGS) {
        let Some(row) = group.into_iter().find(|row| matches(row)) else { continue };
        let mut support = evidence(row);
        if let Some(&(layout, bits)) = ranking(&layouts, row.theory.fpr).first() {
            support += &format!(
                " For that rate, {} needs about {} bits per key by theory.",
                layout.name,
                ratio(bits)
            );
            smaller.extend((row.built.bits_per_key * TIE < bits).then_some(&row.asked.backend));
        }
        let overhead = ratio(row.built.bits_per_key / -row.theory.fpr.log2());
        out.find(
            format!(
                "{} takes {} bits per key for {}, which is {overhead} times the bound.",
                row.asked.backend,
                ratio(row.built.bits_per_key),
                rate(row.theory.fpr)
            ),
            support,
        );
    }
    if !smaller.is_empty() {
        out.recommend(format!("If the keys never change, consider {}: smaller by theory than any sound Bloom layout that reaches the same rate here, but no key can be added later.", list(smaller)));
    }
}

/// The layouts that reach a rate, with their bits per key, smallest first.
fn ranking<'a, 'b>(layouts: &'b [Layout<'a>], target: f64) -> Vec<(&'b Layout<'a>, f64)> {
    let mut ranked: Vec<_> =
        layouts.iter().filter_map(|layout| Some((layout, layout.bits_for(target)?))).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    ranked
}

fn compare(target: f64, ranked: &[(&Layout, f64)], out: &mut Conclusions) {
    let (winner, least) = ranked[0];
    let (tied, larger) =
        ranked.split_at(ranked.partition_point(|&(_, bits)| bits <= least * TIE).max(1));
    let (names, goal) = (list(tied.iter().map(|(layout, _)| &layout.name)), round_rate(target));
    let nearest =
        lowest(&winner.rows, |row| (row.theory.fpr / target).ln().abs()).unwrap_or(winner.rows[0]);
    out.find(
        format!("By theory, the smallest sound Bloom filter here for a rate of {goal} takes about {} bits per key ({names}).", ratio(least)),
        format!("No filter can do with less than {}. At the nearest size run, {}", ratio(-target.log2()), evidence(nearest)),
    );
    if !larger.is_empty() {
        let costs = larger.iter().map(|(layout, bits)| {
            format!("{:.0}% for {}", 100.0 * (bits / least - 1.0), layout.name)
        });
        out.find(
            format!("Other layouts need more memory for {goal}."),
            format!("By theory, the extra is about {}.", list(costs)),
        );
    }
    let cells: Vec<&Row> = tied.iter().flat_map(|(layout, _)| layout.rows.clone()).collect();
    out.recommend(format!(
        "For the least memory at {goal} in a filter that takes new keys, choose from {names}. Speed is not measured here.{}",
        reservation(&cells)
    ));
}

fn table(layouts: &[Layout]) -> (String, Table) {
    let line = |layout: &Layout| {
        let bits = RATES.map(|p| layout.bits_for(p).map_or(Cell::text("–"), table::number));
        [Cell::text(&layout.name)]
            .into_iter()
            .chain(bits)
            .chain([Cell::text(prose::tally(&layout.rows))])
            .collect()
    };
    let bound = RATES.map(|p| Cell::number(-p.log2(), number(-p.log2())));
    let bound = [Cell::text("bound for any filter")]
        .into_iter()
        .chain(bound)
        .chain([Cell::default()])
        .collect();
    let headings =
        ["Layout".into()].into_iter().chain(RATES.map(round_rate)).chain(["Verdicts".into()]);
    let caption = "Bits per key for each rate, by theory, interpolated between the sizes run (– if outside them). \
        A layout that failed in any cell, or matched in none, is left out:";
    (caption.into(), Table::summary(headings.collect(), layouts.iter().map(line).chain([bound])))
}
