//! What each kind of chart takes from a row.

use bloomlab_results::{ChartKind, Row, TOLERANCE, TargetMet};

use super::style::{NEUTRAL, Style};
use super::{Curve, Mark, Plot, Point, Scale, Spacing, Stroke, Unit};
use crate::findings::{is_broken, is_undecided, rule_of_thumb_k};
use crate::format::is_upper_bound;

/// A bound this far above its reference says nothing, and would squeeze the rest of the plot.
const USELESS_BOUND: f64 = 10.0;

/// A quantity on a value axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Rate,
    OverTheory,
    OverTarget,
    Lost,
    BestK,
}

/// A line to draw with a measure: its meaning, its pattern and its value at a row.
type Formula = (&'static str, Stroke, fn(&Row) -> Option<f64>);

const THEORY: Formula = ("theory", Stroke::Solid, |row| Some(row.theory.fpr));
const TEXTBOOK: Formula = ("textbook formula", Stroke::Dashed, |row| row.theory.textbook_fpr);
const NARROW_HASH: Formula =
    ("theory with hash collisions", Stroke::Dashed, |row| row.theory.narrow_hash_fpr);
const TARGET: Formula = ("target", Stroke::Dotted, |row| row.asked.fpr);
const LOST: Formula = ("theory", Stroke::Solid, |row| row.theory.fnr);
const RULE_OF_THUMB: Formula = ("(m/n)·ln 2", Stroke::Dotted, |row| Some(rule_of_thumb_k(row)));

impl Measure {
    /// The plots of a kind of chart, the main one first.
    pub fn of(kind: ChartKind) -> &'static [Self] {
        match kind {
            ChartKind::Rate | ChartKind::HeatMap => &[Self::Rate, Self::OverTheory],
            ChartKind::BestK => &[Self::Rate, Self::BestK, Self::OverTheory],
            ChartKind::FalseNegatives => &[Self::Lost],
            ChartKind::Target => &[Self::OverTarget],
        }
    }

    pub fn scale(self) -> Scale {
        match self {
            Self::Rate => Scale::new("False-positive rate", Spacing::Log, Unit::Rate),
            Self::OverTheory => Scale::new("Measured / theory", Spacing::Ratio, Unit::Times),
            Self::OverTarget => Scale::new("Measured / target", Spacing::Ratio, Unit::Times),
            Self::Lost => Scale::new("Members lost", Spacing::FromZero, Unit::Rate),
            Self::BestK => Scale::new("Best k", Spacing::FromZero, Unit::Count),
        }
    }

    pub fn point_meaning(self) -> &'static str {
        if self == Self::Lost { "measured" } else { "measured, with 95% interval" }
    }

    /// The points and formulas of one series, whose rows come with their place on the other axis.
    pub fn plot(self, series: &[(f64, &Row)], style: Style, with_textbook: bool) -> Plot {
        let departs = |formula: &Formula| {
            let apart = |row: &Row| {
                formula.2(row).is_some_and(|p| (p / row.theory.fpr).ln().abs() > TOLERANCE)
            };
            series.iter().any(|(_, row)| apart(row))
        };
        // A blocked layout is not meant to follow the textbook, so the gap is no news as a ratio.
        let textbook = with_textbook
            && (self == Self::Rate || series.iter().all(|(_, row)| row.theory.model == "exact"));
        // Both are dashed, and the hash's floor is the one that explains the points.
        let second =
            [Some(NARROW_HASH), textbook.then_some(TEXTBOOK)].into_iter().flatten().find(departs);
        let formulas = match self {
            Self::Rate => vec![Some(THEORY), second, Some(TARGET)],
            Self::OverTheory => vec![second],
            Self::OverTarget => vec![Some(THEORY)],
            Self::Lost => vec![Some(LOST)],
            Self::BestK => vec![Some(RULE_OF_THUMB)],
        };
        let curve = |(meaning, stroke, value): Formula| Curve {
            meaning,
            stroke,
            colour: if stroke == Stroke::Dotted { NEUTRAL } else { style.colour },
            points: series
                .iter()
                .filter_map(|&(x, row)| Some((x, value(row)? / self.reference(row))))
                .collect(),
        };
        Plot {
            curves: formulas
                .into_iter()
                .flatten()
                .map(curve)
                .filter(|curve| !curve.points.is_empty())
                .collect(),
            points: series.iter().filter_map(|&(x, row)| self.point(x, row, style)).collect(),
        }
    }

    /// What rates are divided by.
    fn reference(self, row: &Row) -> f64 {
        match self {
            Self::OverTheory => row.theory.fpr,
            Self::OverTarget => row.asked.fpr.unwrap_or(f64::NAN),
            _ => 1.0,
        }
    }

    fn point(self, x: f64, row: &Row, style: Style) -> Option<Point> {
        let undecided = match self {
            Self::Lost => return Some(Point::new(x, row.counted.fnr, style)),
            Self::BestK => return row.built.k.map(|k| Point::new(x, k.into(), style)),
            Self::OverTarget => row.judged.target_met == Some(TargetMet::Unknown),
            Self::Rate | Self::OverTheory => is_undecided(row),
        };
        let [y, low, high] = [row.counted.fpr, row.judged.fpr_low, row.judged.fpr_high]
            .map(|p| p / self.reference(row));
        let point = Point { broken: is_broken(row), ..Point::new(x, y, style) };
        if is_upper_bound(row) {
            let useful = self != Self::OverTheory || high < USELESS_BOUND;
            return useful.then_some(Point { y: high, mark: Mark::UpperBound, ..point });
        }
        let mark = if undecided { Mark::Inconclusive } else { Mark::Measured };
        Some(Point { interval: Some((low, high)), mark, ..point })
    }
}

/// What a kind of chart shows, to start a title with.
pub fn subject(kind: ChartKind) -> &'static str {
    match kind {
        ChartKind::Rate => "False-positive rate",
        ChartKind::BestK => "False-positive rate at the best k",
        ChartKind::HeatMap => "Measured rate over theory",
        ChartKind::FalseNegatives => "Members lost (false negatives)",
        ChartKind::Target => "Measured rate over target",
    }
}
