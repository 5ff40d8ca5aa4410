//! Charts of rows against an axis of names. The names run down the page, where they have room.

use bloomlab_results::{Axis, ChartKind, Row};
use itertools::Itertools;

use super::formula::Trace;
use super::measure::{Measure, Series};
use super::model::{Case, Forest};
use super::style::{ALARM, CALM, MUTED, Style, WARNING};
use crate::findings::{self, Outcome};
use crate::{axes, format, rates};

/// One chart with a line for each of `rows`, which are among those of `table`.
pub fn chart(kind: ChartKind, naming: &[Axis], rows: &[&Row], table: &[Row]) -> Forest {
    let main = Measure::of(kind, rows)[0];
    // Among filters for the same keys, memory is the other half of the choice.
    let with_memory = matches!(kind, ChartKind::TradeOff | ChartKind::Growth)
        || (main == Measure::Rate
            && !axes::varies(Axis::N, rows)
            && naming == [Axis::Backend]
            && {
                let first = rows[0].built.m as f64;
                rows.iter().any(|row| (row.built.m as f64 / first).ln().abs() > 0.01)
            });
    let measures = with_memory.then_some(Measure::Memory).into_iter().chain([main]).collect_vec();

    let telling = axes::telling(rows, &axes::except(&[]));
    let details = telling.into_iter().filter(|axis| !naming.contains(axis)).collect_vec();
    let value = |row: &Row| if main == Measure::Lost { row.counted.fnr } else { rates::cited(row) };
    let show = rates::style(rows.iter().map(|row| value(row)));
    let case = |row: &&Row| {
        let outcome = Outcome::of(row);
        let (rate, remark, colour) = match outcome {
            Outcome::Lost if main == Measure::Lost => (show(value(row)), "lost", ALARM),
            _ if main == Measure::Lost => (String::new(), "none lost", CALM),
            Outcome::Fine if value(row) == 0.0 => (show(0.0), "exact", CALM),
            _ => (rates::measured(row, show), findings::in_words(row), colour(outcome)),
        };
        let memory = with_memory.then(|| format::memory(row));
        let (trace, style) = (Trace::default(), Style::dot(colour));
        let series = Series { rows: &[row], table, x: |_| 0.0, trace, style };
        Case {
            name: naming.iter().filter_map(|&axis| axes::short(row, axis)).join(": "),
            detail: axes::describe(row, &details),
            plots: measures.iter().map(|measure| measure.plot(&series)).collect(),
            figures: memory.into_iter().chain([rate]).join(", "),
            remark: (remark.into(), colour),
        }
    };
    Forest {
        scales: measures.iter().map(|measure| measure.scale()).collect(),
        cases: rows.iter().map(case).collect(),
        point_meaning: main.point_meaning(),
    }
}

fn colour(outcome: Outcome) -> u32 {
    match outcome {
        Outcome::Fine => CALM,
        Outcome::Open => MUTED,
        Outcome::Patterned => WARNING,
        _ => ALARM,
    }
}
