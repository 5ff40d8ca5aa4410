//! An axis: its range, and the place of each value on it.

use bloomlab_results::TOLERANCE;
use itertools::Itertools;

use crate::chart::{Plot, Scale, Spacing, Stroke};
use crate::group::extent;

/// A ratio axis is close to linear within this distance of 1, and compressed beyond it.
const RATIO_STRETCH: f64 = 0.15;

/// A formula is followed only this far below the lowest point, or it would flatten the data.
const FORMULA_REACH: f64 = 0.05;

/// A scale with a range, laid between two pixel coordinates.
#[derive(Clone, Copy)]
pub struct Axis {
    pub scale: Scale,
    /// The ends of the range, after `spread`.
    range: (f64, f64),
    /// The pixel coordinates of the low and the high end.
    pub ends: (f64, f64),
}

impl Axis {
    /// An axis that holds the values with a little room, and is never empty.
    pub fn holding(scale: Scale, values: impl IntoIterator<Item = f64>) -> Self {
        let always: &[f64] = match scale.spacing {
            Spacing::Ratio => &[1.0 - 2.0 * TOLERANCE, 1.0 + 2.0 * TOLERANCE],
            Spacing::FromZero => &[0.0],
            _ => &[],
        };
        let spread = values
            .into_iter()
            .chain(always.iter().copied())
            .filter_map(|value| spread(scale.spacing, value));
        let (low, high) = extent(spread).unwrap_or_default();
        let room = 0.06 * (high - low);
        let range = match scale.spacing {
            Spacing::FromZero if room < 1e-12 => (-0.0006, 0.0106),
            Spacing::Linear if room <= 1e-6 * high.abs().max(1e-6) => {
                (low - 1.0 - 0.1 * low.abs(), high + 1.0 + 0.1 * high.abs())
            }
            Spacing::Log if room < 0.01 => (low - 0.1, high + 0.1),
            _ => (low - room, high + room),
        };
        Self { scale, range, ends: (0.0, 1.0) }
    }

    /// A value axis for some plots.
    pub fn for_plots(scale: Scale, plots: &[&Plot]) -> Self {
        let mut values = Vec::new();
        for point in plots.iter().flat_map(|plot| &plot.points) {
            values.push(point.y);
            // The interval of a few hits reaches almost to zero. It runs off the plot instead.
            values.extend(
                point.interval.iter().flat_map(|&(low, high)| [low.max(point.y / 4.0), high]),
            );
            if point.is_upper_bound {
                values.push(point.y / 1.5);
            }
        }
        let lowest = extent(values.iter().copied().filter(|&y| y > 0.0)).unwrap_or_default().0;
        for curve in plots.iter().flat_map(|plot| &plot.curves) {
            // A target is always shown, however far off it is, and a bound gets no room of its own.
            let least = match (curve.stroke, curve.heights().all_equal()) {
                (Stroke::Dotted, true) => 0.0,
                (Stroke::Dotted, false) => lowest,
                _ => lowest * FORMULA_REACH,
            };
            values.extend(curve.heights().filter(|&y| y >= least));
        }
        Self::holding(scale, values)
    }

    /// The same axis between other pixel coordinates.
    pub fn between(self, low: f64, high: f64) -> Self {
        Self { ends: (low, high), ..self }
    }

    /// The pixel coordinate of a value, which may lie beyond the ends.
    pub fn place(&self, value: f64) -> Option<f64> {
        let share =
            (spread(self.scale.spacing, value)? - self.range.0) / (self.range.1 - self.range.0);
        Some(self.ends.0 + share * (self.ends.1 - self.ends.0))
    }

    /// The pixel coordinate of a value that is in range.
    pub fn place_inside(&self, value: f64) -> Option<f64> {
        self.place(value).filter(|&pixel| pixel == self.clamp(pixel))
    }

    /// The nearest coordinate between the ends.
    pub fn clamp(&self, pixel: f64) -> f64 {
        pixel.clamp(self.ends.0.min(self.ends.1), self.ends.0.max(self.ends.1))
    }

    /// The lowest and highest value in range.
    pub fn limits(&self) -> (f64, f64) {
        let value = |t: f64| match self.scale.spacing {
            Spacing::Linear | Spacing::FromZero => t,
            Spacing::Log => 10f64.powf(t),
            Spacing::Ratio => (t.sinh() * RATIO_STRETCH).exp(),
        };
        (value(self.range.0), value(self.range.1))
    }

    /// The pixel coordinates of the tolerance band's low edge, middle and high edge, on a ratio axis.
    pub fn band(&self) -> Option<[f64; 3]> {
        let [low, one, high] =
            [1.0 - TOLERANCE, 1.0, 1.0 + TOLERANCE].map(|ratio| self.place(ratio));
        (self.scale.spacing == Spacing::Ratio).then_some([low?, one?, high?])
    }
}

/// A value in the units that are evenly spaced on the axis, if it has a place there.
fn spread(spacing: Spacing, value: f64) -> Option<f64> {
    let spread = match spacing {
        Spacing::Linear | Spacing::FromZero => value,
        Spacing::Log => value.log10(),
        Spacing::Ratio => (value.ln() / RATIO_STRETCH).asinh(),
    };
    // The limit keeps the differences between values finite too.
    (spread.abs() < 1e30).then_some(spread)
}
