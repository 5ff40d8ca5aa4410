//! What each kind of chart takes from a row.

use bloomlab_results::{ChartKind, Row, TOLERANCE};

use super::formula::Trace;
use super::model::{Curve, Plot, Point, Scale, Spacing, Stroke, Unit, number};
use super::style::{MUTED, Style};
use crate::findings::{Outcome, goal, rule_of_thumb_k};
use crate::format::is_upper_bound;

/// A bound this far above theory says nothing, and would squeeze the rest of the plot.
const USELESS_BOUND: f64 = 10.0;

/// A quantity on a value axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Rate,
    /// The rate with theory as its only line.
    BareRate,
    OverTheory,
    OverTarget,
    /// Over the target, or over theory for the rows that have none.
    OverGoal,
    Lost,
    BestK,
    BitsPerKey,
    Memory,
}

/// A line to draw with a measure: its meaning, its pattern and its value at a row.
type Formula = (&'static str, Stroke, fn(&Row) -> Option<f64>);

const THEORY: Formula = ("theory", Stroke::Solid, |row| row.theory.rate());
const TEXTBOOK: Formula = ("textbook formula", Stroke::Dashed, |row| {
    // A blocked layout is not meant to follow the textbook.
    row.theory.textbook_fpr.filter(|_| row.theory.model == "exact")
});
const NARROW_HASH: Formula =
    ("theory with hash collisions", Stroke::Dashed, |row| row.theory.narrow_hash_fpr);
const TARGET: Formula = ("target", Stroke::Dotted, |row| row.asked.fpr);
const LOST: Formula = ("theory", Stroke::Solid, |row| row.theory.fnr);
const SIZE: Formula = ("theory", Stroke::Solid, |row| Some(row.built.bits_per_key));
const RULE_OF_THUMB: Formula = ("(m/n)·ln 2", Stroke::Dotted, |row| Some(rule_of_thumb_k(row)));

/// The rows of one series, and what it takes to draw them.
pub struct Series<'a> {
    pub rows: &'a [&'a Row],
    /// Every row of the report, for their numbers.
    pub table: &'a [Row],
    pub x: fn(&Row) -> f64,
    pub trace: Trace,
    pub style: Style,
}

impl Measure {
    /// The plots of a kind of chart, the main one first.
    pub fn of(kind: ChartKind, rows: &[&Row]) -> Vec<Self> {
        match kind {
            ChartKind::Rate if has_targets(rows) => vec![Self::Rate],
            ChartKind::Target if has_targets(rows) => vec![Self::OverTarget],
            ChartKind::Target if rows.iter().any(|row| row.asked.fpr.is_some()) => {
                vec![Self::OverGoal]
            }
            ChartKind::Rate | ChartKind::Target | ChartKind::HeatMap
                if rows.iter().any(|row| row.theory.rate().is_none()) =>
            {
                vec![Self::Rate]
            }
            ChartKind::Rate | ChartKind::Target | ChartKind::HeatMap => {
                vec![Self::Rate, Self::OverTheory]
            }
            ChartKind::BestK => vec![Self::BareRate, Self::BestK],
            ChartKind::FalseNegatives => vec![Self::Lost],
            ChartKind::TradeOff => vec![Self::BareRate],
            ChartKind::Growth => vec![Self::Rate, Self::BitsPerKey],
        }
    }

    pub fn scale(self) -> Scale {
        use Spacing::*;
        match self {
            Self::Rate | Self::BareRate => Scale::new("False-positive rate", Log, Unit::Rate),
            Self::OverTheory => Scale::new("Measured rate / theory", Ratio, Unit::Times),
            Self::OverTarget => Scale::new("Measured rate / target", Ratio, Unit::Times),
            Self::OverGoal => {
                Scale::new("Measured rate / target, or / theory if it has none", Ratio, Unit::Times)
            }
            Self::Lost => Scale::new("Members lost", FromZero, Unit::Rate),
            Self::BestK => Scale::new("Best k", FromZero, Unit::Count),
            Self::BitsPerKey => Scale::new("Bits for each key offered", Log, Unit::Number),
            Self::Memory => Scale::new("Memory", FromZero, Unit::Bytes),
        }
    }

    pub fn point_meaning(self) -> &'static str {
        if self == Self::Lost { "measured" } else { "measured, with 95% interval" }
    }

    pub fn plot(self, series: &Series) -> Plot {
        let departs = |(.., value): &Formula| {
            let gap = |row: &&Row| value(row).map(|p| (p / row.theory.fpr).ln().abs());
            series.rows.iter().filter_map(gap).any(|gap| gap > TOLERANCE)
        };
        // Both are dashed, and the hash's floor is the one that explains the points.
        let second = [NARROW_HASH, TEXTBOOK].into_iter().find(departs);
        let formulas = match self {
            Self::Rate => vec![Some(THEORY), second, Some(TARGET)],
            Self::BareRate | Self::OverTarget | Self::OverGoal => vec![Some(THEORY)],
            Self::OverTheory => vec![second],
            Self::Lost => vec![Some(LOST)],
            Self::BestK => vec![Some(RULE_OF_THUMB)],
            Self::BitsPerKey => vec![Some(SIZE)],
            Self::Memory => Vec::new(),
        };
        let curve = |(meaning, stroke, value): Formula| {
            let y = |row: &Row| Some(value(row)? / self.reference(row));
            let colour = if stroke == Stroke::Dotted { MUTED } else { series.style.colour };
            Curve { meaning, stroke, colour, points: series.trace.line(series.rows, series.x, y) }
        };
        let has_points = |curve: &Curve| curve.heights().next().is_some();
        Plot {
            curves: formulas.into_iter().flatten().map(curve).filter(has_points).collect(),
            points: series.rows.iter().filter_map(|row| self.point(row, series)).collect(),
        }
    }

    /// What rates are divided by.
    fn reference(self, row: &Row) -> f64 {
        match self {
            Self::OverTheory => row.theory.fpr,
            Self::OverTarget | Self::OverGoal => goal(row),
            _ => 1.0,
        }
    }

    fn point(self, row: &Row, series: &Series) -> Option<Point> {
        let at = |y| Point::new((series.x)(row), y, series.style, number(series.table, row));
        match self {
            Self::Lost => return Some(at(row.counted.fnr)),
            Self::BestK => return row.built.k.map(|k| at(k.into())),
            Self::BitsPerKey => return Some(at(row.built.bits_per_key)),
            Self::Memory => return Some(at(row.built.m as f64 / 8.0)),
            Self::Rate | Self::BareRate | Self::OverTheory | Self::OverTarget | Self::OverGoal => {}
        }
        let [y, low, high] = [row.counted.fpr, row.judged.fpr_low, row.judged.fpr_high]
            .map(|p| p / self.reference(row));
        let point = Point { outcome: Outcome::of(row), ..at(y) };
        if is_upper_bound(row) {
            let useful = self != Self::OverTheory || high < USELESS_BOUND;
            return useful.then_some(Point { y: high, is_upper_bound: true, ..point });
        }
        // An exact set has no place on a logarithmic axis.
        (y > 0.0).then_some(Point { interval: Some((low, high)), ..point })
    }
}

/// Whether every row was asked for a rate.
pub fn has_targets(rows: &[&Row]) -> bool {
    rows.iter().all(|row| row.asked.fpr.is_some())
}
