//! Charts as plain values: what to show, in the data's own units. `draw` decides where it goes.

mod arrange;
mod forest;
mod heat_map;
mod lines;
mod measure;
mod plan;
pub mod style;

pub use plan::for_rows;

use style::{Colour, Style};

/// Series that can be told apart in one chart.
pub const MAX_SERIES: usize = 12;

/// Lines of a forest plot or heat map that fit on a page.
pub const MAX_LINES: usize = 30;

/// Points of one series that can be told apart in a panel.
const MAX_POINTS: usize = 250;

/// One picture.
pub struct Chart {
    pub title: String,
    /// The settings that all of its rows share, and notes on reading it.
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
    /// The value in figures, and a remark under it.
    pub summary: (String, String),
}

/// A table of coloured cells.
pub struct HeatMap {
    pub columns: Vec<String>,
    pub rows: Vec<(String, Vec<(Heat, String)>)>,
}

/// What the colour of a cell says.
#[derive(Clone, Copy, PartialEq)]
pub enum Heat {
    Matches,
    /// By this factor.
    Worse(f64),
    Better,
    Inconclusive,
    Broken,
    Skipped,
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
    pub mark: Mark,
    /// Whether the filter lost members.
    pub broken: bool,
    pub style: Style,
    /// A few characters to write beside it.
    pub note: Option<String>,
}

/// How much a point is known to mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Measured,
    Inconclusive,
    /// There were no hits, and `y` is the top of the interval.
    UpperBound,
}

impl Scale {
    pub const fn new(title: &'static str, spacing: Spacing, unit: Unit) -> Self {
        Self { title, spacing, unit }
    }
}

impl Point {
    /// A plain marker.
    pub fn new(x: f64, y: f64, style: Style) -> Self {
        Self { x, y, interval: None, mark: Mark::Measured, broken: false, style, note: None }
    }
}

/// The charts of a report, up to a limit, with notes on what they leave out.
#[derive(Default)]
pub struct Gallery {
    pub charts: Vec<Chart>,
    /// Charts that were not made.
    pub left_out: usize,
    pub notes: Vec<String>,
}

impl Gallery {
    const MAX_CHARTS: usize = 16;

    /// Adds a chart, or only counts it if there is no room.
    pub fn add(&mut self, make: impl FnOnce() -> Chart) {
        if self.charts.len() < Self::MAX_CHARTS {
            self.charts.push(make());
        } else {
            self.left_out += 1;
        }
    }

    /// Cuts a series that is too long to an even sample, and notes that.
    pub fn thin<T: Copy>(&mut self, series: &mut Vec<T>) {
        if series.len() > MAX_POINTS {
            *series = series.iter().copied().step_by(series.len().div_ceil(MAX_POINTS)).collect();
            self.notes.push(format!(
                "A series of more than {MAX_POINTS} points is drawn from an even sample of them."
            ));
        }
    }
}

/// Runs of at most `limit` items, of about equal length.
pub fn even_chunks<T>(items: &[T], limit: usize) -> impl Iterator<Item = &[T]> {
    let runs = items.len().div_ceil(limit).max(1);
    items.chunks(items.len().div_ceil(runs).max(1))
}
