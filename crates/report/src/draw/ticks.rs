//! Round values to label an axis with, as many as there is room for.

use super::axis::Axis;
use super::font::Font;
use crate::chart::style::MUTED;
use crate::chart::{Spacing, Unit};
use crate::{format, rates};

pub const FONT: Font = Font::new(11.5, MUTED);

/// The ticks of a ratio axis. Earlier ones win where there is no room for all.
const RATIOS: [f64; 20] = [
    1.0, 10.0, 0.1, 2.0, 0.5, 100.0, 0.01, 1e3, 1e4, 1e6, 1e-3, 1.2, 0.8, 1.1, 0.9, 1.05, 0.95,
    1.5, 5.0, 0.2,
];

/// A pixel coordinate and its label.
pub type Tick = (f64, String);

/// The ticks of a vertical axis.
pub fn vertical(axis: &Axis) -> Vec<Tick> {
    let room = if axis.scale.spacing == Spacing::Ratio { 15.0 } else { 22.0 };
    choose(axis, |a, b| (a.0 - b.0).abs() >= room)
}

/// The ticks of a horizontal axis.
pub fn horizontal(axis: &Axis) -> Vec<Tick> {
    choose(axis, |a, b| (a.0 - b.0).abs() >= (FONT.width(&a.1) + FONT.width(&b.1)) / 2.0 + 12.0)
}

fn choose(axis: &Axis, apart: impl Fn(&Tick, &Tick) -> bool) -> Vec<Tick> {
    let ticks = |values: &[f64]| -> Vec<Tick> {
        let possible = |value: f64| match axis.scale.unit {
            Unit::Count => value >= 0.0 && value.fract() == 0.0,
            Unit::Rate => (0.0..=1.0).contains(&value),
            _ => value >= 0.0,
        };
        let is_shown = |&value: &f64| possible(value) && axis.place_inside(value).is_some();
        let values: Vec<f64> = values.iter().copied().filter(is_shown).collect();
        let tick = |&value| Some((axis.place(value)?, label(axis.scale.unit, value, &values)));
        values.iter().filter_map(tick).collect()
    };
    if axis.scale.spacing == Spacing::Ratio {
        return ticks(&RATIOS).into_iter().fold(Vec::new(), |mut kept, tick| {
            if kept.iter().all(|other| apart(other, &tick)) {
                kept.push(tick);
            }
            kept
        });
    }
    let fits = |ticks: &Vec<Tick>| {
        (1..=16).contains(&ticks.len())
            && ticks.windows(2).all(|pair| apart(&pair[0], &pair[1]) && pair[0].1 != pair[1].1)
    };
    candidates(axis).iter().map(|values| ticks(values)).find(fits).unwrap_or_default()
}

/// Evenly spaced sets of ticks, densest first.
fn candidates(axis: &Axis) -> Vec<Vec<f64>> {
    let (low, high) = axis.limits();
    let multiples = |step: f64, low: f64, high: f64| {
        let first = (low / step).ceil();
        (0..400).map(move |i| first + f64::from(i)).take_while(move |i| i * step <= high)
    };
    if axis.scale.unit == Unit::Bytes && axis.scale.spacing != Spacing::Log {
        let step = |halvings: f64| ((high - low).log2().floor() - halvings).exp2();
        let set = |step: f64| multiples(step, low, high).map(|i| i * step).collect();
        return [2.0, 1.0, 0.0].map(step).map(set).into();
    }
    if axis.scale.spacing != Spacing::Log || high < 8.0 * low {
        let exponent = (high - low).log10().floor() - 1.0;
        let steps = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0].into_iter();
        let set = |step: f64| {
            multiples(step * decimal(1.0, exponent), low, high)
                .map(|i| decimal(i * step, exponent))
                .collect()
        };
        return steps.map(set).collect();
    }
    if axis.scale.unit == Unit::Bytes {
        let set = |step: f64| {
            multiples(step, low.log2(), high.log2()).map(|i| (i * step).exp2()).collect()
        };
        return [1.0, 2.0, 5.0, 10.0, 20.0].map(set).into();
    }
    let set = |(step, digits): (f64, &[f64])| {
        let exponents = multiples(step, low.log10().max(-320.0) - 1.0, high.log10());
        exponents.flat_map(|i| digits.iter().map(move |&digit| decimal(digit, i * step))).collect()
    };
    let within_decades = [(1.0, &[1.0, 2.0, 3.0, 5.0, 7.0][..]), (1.0, &[1.0, 2.0, 5.0])];
    within_decades
        .into_iter()
        .skip(usize::from(high > 30.0 * low))
        .chain([1.0, 2.0, 3.0, 5.0, 10.0, 50.0, 100.0].map(|step| (step, &[1.0][..])))
        .map(set)
        .collect()
}

/// digits × 10^exponent, with no error from multiplying.
fn decimal(digits: f64, exponent: f64) -> f64 {
    format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
}

/// A tick's label, in the style that suits all the ticks of its axis.
fn label(unit: Unit, value: f64, all: &[f64]) -> String {
    let short = || {
        let steps = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
        let (step, suffix) =
            steps.into_iter().find(|&(step, _)| value >= step).unwrap_or((1.0, ""));
        format::number(value / step) + suffix
    };
    match unit {
        Unit::Count | Unit::Number => short(),
        Unit::Rate => rates::trimmed(&rates::style(all.iter().copied())(value)),
        Unit::Bytes => format::bytes(value as u64),
        Unit::Times if value >= 1e3 => format::exact_count(value as u64) + "×",
        Unit::Times => short() + "×",
    }
}
