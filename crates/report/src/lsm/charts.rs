//! The plans level by level, and the measurements beside them.

use bloomlab_results::{LsmRow, Tree, Verdict};
use itertools::Itertools;

use super::{Plan, is_off, words};
use crate::chart::style::{MAX_SERIES, Style};
use crate::chart::*;
use crate::findings::Outcome;
use crate::format::{bytes, ratio};
use crate::prose::share;

const LEVEL: Scale = Scale::new("Level, newest first", Spacing::Linear, Unit::Count);
const BITS: Scale = Scale::new("Bits per key, of real memory", Spacing::FromZero, Unit::Number);
const WASTE: Scale = Scale::new("Wasted reads for each lookup", Spacing::Log, Unit::Number);
const RATE: Scale = Scale::new("False-positive rate", Spacing::Log, Unit::Rate);

pub(super) fn for_rows(tree: &Tree, rows: &[LsmRow]) -> Gallery {
    let all = Plan::all(rows);
    let Some((best, first)) = Plan::best(rows).zip(all.first()) else { return Gallery::default() };
    let plans = all.iter().copied().zip((0..MAX_SERIES).map(Style::numbered)).collect_vec();
    let chart = |title, y, plots, point_meaning| Chart {
        title,
        subtitle: words::tree(tree),
        body: Body::Lines(Lines {
            x: LEVEL,
            y,
            landmarks: Vec::new(),
            series: plans.iter().map(|(plan, style)| (plan.name(), *style)).collect(),
            panels: vec![Panel { title: String::new(), plots }],
            point_meaning,
        }),
    };
    // A line for each plan, with a marker for each row that `mark` gives one.
    let plot = |value: fn(&LsmRow) -> f64, mark: &dyn Fn(&LsmRow, Point) -> Option<Point>| {
        let mut plot = Plot::default();
        for &(plan, style) in &plans {
            let at = |row: &LsmRow| (f64::from(row.level), value(row));
            let points = plan.0.iter().map(at).collect();
            plot.curves.push(Curve {
                meaning: "",
                colour: style.colour,
                stroke: Stroke::Solid,
                points,
            });
            plot.points.extend(plan.0.iter().filter(|row| value(row).is_finite()).filter_map(
                |row| mark(row, Point::new(at(row).0, at(row).1, style, number(rows, row))),
            ));
        }
        plot
    };

    let title = format!(
        "In {}, {} wastes {} reads a lookup, against {} for {}",
        bytes(best.bytes()),
        best.name(),
        ratio(best.waste()),
        ratio(first.waste()),
        first.name()
    );
    let plots = vec![
        plot(|row| row.bits_per_key, &|_, point| Some(point)),
        plot(|row| if row.wasted_reads > 0.0 { row.wasted_reads } else { f64::NAN }, &|_, it| {
            Some(it)
        }),
    ];
    let mut charts = vec![chart(title, vec![BITS, WASTE], plots, "")];

    let verdicts = rows.iter().filter_map(|row| row.verdict).collect_vec();
    if !verdicts.is_empty() {
        let matching = verdicts.iter().filter(|&&verdict| verdict == Verdict::Matches).count();
        let open = verdicts.iter().filter(|&&verdict| verdict == Verdict::Inconclusive).count();
        let against = verdicts.len() - matching - open;
        let title = format!(
            "Measuring confirms the planned rate (lines) for {}, and contradicts it for {}",
            share(matching, verdicts.len(), "filter"),
            if against == 0 { "none".into() } else { against.to_string() }
        );
        let plots = vec![plot(|row| row.fpr, &measurement)];
        charts.push(chart(title, vec![RATE], plots, "measured, with its 95% interval"));
    }
    let note = (all.len() > plans.len()).then(|| "For clarity, some plans are not drawn.".into());
    Gallery { charts, note }
}

fn measurement(row: &LsmRow, planned: Point) -> Option<Point> {
    let (hits, high) = (row.false_positives?, row.fpr_high?);
    let outcome = match row.verdict? {
        Verdict::Inconclusive => Outcome::Open,
        _ if is_off(row) => Outcome::Worse,
        _ => Outcome::Fine,
    };
    let y = if hits == 0 { high } else { hits as f64 / row.queries? as f64 };
    let interval = (hits > 0).then_some((row.fpr_low?, high));
    Some(Point { y, interval, is_upper_bound: hits == 0, outcome, ..planned })
}
