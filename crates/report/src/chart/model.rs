//! What a chart is made of.

use super::style::{Colour, Style};
use crate::findings::Outcome;

/// Panels that fit side by side on a slide.
pub const MAX_PANELS: usize = 3;

/// Lines of a forest plot or heat map that fit on a slide.
pub const MAX_LINES: usize = 18;

/// Points of one series that can be told apart in a panel.
const MAX_POINTS: usize = 250;

/// Charts that one report can hold.
pub const MAX_CHARTS: usize = 24;

/// The charts of a report, with a note on what they leave out.
#[derive(Default)]
pub struct Gallery {
    pub charts: Vec<Chart>,
    pub note: Option<String>,
}

/// One picture.
pub struct Chart {
    /// The point that it makes.
    pub title: String,
    /// The settings that all of its rows share.
    pub subtitle: String,
    pub body: Body,
}

/// The three forms of chart.
pub enum Body {
    Lines(Lines),
    Forest(Forest),
    HeatMap(HeatMap),
}

/// Quantities against a numeric axis. Each panel stacks one plot for each of `y`.
pub struct Lines {
    pub x: Scale,
    pub y: Vec<Scale>,
    /// Named places on the horizontal axis, such as cache sizes.
    pub landmarks: Vec<(f64, String)>,
    pub series: Vec<(String, Style)>,
    pub panels: Vec<Panel>,
    /// What a marker with its bar stands for.
    pub point_meaning: &'static str,
}

/// One of several views that share their axes.
pub struct Panel {
    pub title: String,
    pub plots: Vec<Plot>,
}

/// What lies between one pair of axes.
#[derive(Default)]
pub struct Plot {
    pub curves: Vec<Curve>,
    pub points: Vec<Point>,
}

/// Named cases down the page, with one column for each of `scales`.
pub struct Forest {
    pub scales: Vec<Scale>,
    pub cases: Vec<Case>,
    pub point_meaning: &'static str,
}

/// One line of a forest plot.
pub struct Case {
    pub name: String,
    pub detail: String,
    /// One for each scale. The `x` of their points and curves is not used.
    pub plots: Vec<Plot>,
    /// The values in figures.
    pub figures: String,
    /// What they come to, and the colour to say it in.
    pub remark: (String, Colour),
}

/// A table of coloured cells.
pub struct HeatMap {
    /// What the numbers in the cells are.
    pub meaning: &'static str,
    pub columns: Vec<String>,
    /// A cell is empty where there is no such row.
    pub rows: Vec<(String, Vec<Option<Heat>>)>,
}

/// A cell of a heat map.
pub struct Heat {
    pub outcome: Outcome,
    /// The rate as a multiple of what it should be.
    pub excess: f64,
    pub text: String,
    /// Its row in the table of results, from 1.
    pub row: usize,
}

/// An axis.
#[derive(Clone, Copy, PartialEq)]
pub struct Scale {
    pub title: &'static str,
    pub spacing: Spacing,
    pub unit: Unit,
}

/// How values are spread along an axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Linear,
    /// Linear, and starting at zero.
    FromZero,
    Log,
    /// Logarithmic but stretched around 1, so that the tolerance band shows beside a 1000-fold miss.
    Ratio,
}

/// How ticks are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Number,
    /// Whole numbers only.
    Count,
    Rate,
    Bytes,
    Times,
}

/// A line through computed values.
pub struct Curve {
    /// Its entry in the legend, if not empty.
    pub meaning: &'static str,
    pub colour: Colour,
    pub stroke: Stroke,
    /// It breaks at a point that is not a number. A point left alone is drawn as a short dash.
    pub points: Vec<(f64, f64)>,
}

/// The pattern of a line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stroke {
    Solid,
    Dashed,
    Dotted,
}

/// A measurement.
#[derive(Clone)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
    /// Whether there were no hits, and `y` is the top of the interval.
    pub is_upper_bound: bool,
    pub outcome: Outcome,
    pub style: Style,
    /// Its row in the table of results, from 1.
    pub row: usize,
}

impl Scale {
    pub const fn new(title: &'static str, spacing: Spacing, unit: Unit) -> Self {
        Self { title, spacing, unit }
    }
}

impl Curve {
    /// Its values, without the breaks.
    pub fn heights(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|&(_, y)| y).filter(|y| y.is_finite())
    }
}

impl Point {
    /// A plain marker.
    pub fn new(x: f64, y: f64, style: Style, row: usize) -> Self {
        Self { x, y, interval: None, is_upper_bound: false, outcome: Outcome::Fine, style, row }
    }
}

/// Runs of at most `limit` items, of about equal length.
pub fn even_chunks<T>(items: &[T], limit: usize) -> impl Iterator<Item = &[T]> {
    let runs = items.len().div_ceil(limit).max(1);
    items.chunks(items.len().div_ceil(runs).max(1))
}

/// The series, or an even sample of it if it is too long to draw.
pub fn thinned<T>(series: Vec<T>) -> Vec<T> {
    let step = series.len().div_ceil(MAX_POINTS).max(1);
    series.into_iter().step_by(step).collect()
}

/// The place of a row in the table of results, from 1.
pub fn number<R>(table: &[R], row: &R) -> usize {
    1 + table.element_offset(row).expect("charts are drawn from the rows of the table")
}
