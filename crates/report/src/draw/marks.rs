//! Markers, error bars and the arrows of upper bounds.

use std::f64::consts::TAU;

use super::axis::Axis;
use super::canvas::{Canvas, Position};
use super::font::Font;
use crate::chart::Point;
use crate::chart::style::{ALARM, Colour, Shape, Style, WARNING};
use crate::findings::Outcome;

/// The usual radius of a marker.
pub const RADIUS: f64 = 4.0;

/// Markers are never moved apart, so those that coincide must show through one another.
const OPACITY: f64 = 0.6;

/// Which way values run on the page.
#[derive(Clone, Copy)]
pub enum Direction {
    Up,
    Right,
}

/// Draws a point at the pixel coordinate `across`, unless its value has no place on the axis.
pub fn point(
    canvas: &mut Canvas,
    point: &Point,
    axis: &Axis,
    direction: Direction,
    across: f64,
    radius: f64,
) {
    let Some(value) = axis.place_inside(point.y) else { return };
    let at = |value, offset| match direction {
        Direction::Up => (across + offset, value),
        Direction::Right => (value, across + offset),
    };
    let colour = point.style.colour;
    if let Some((low, high)) = point.interval {
        let ends = [axis.place(low).unwrap_or(axis.ends.0), axis.place(high).unwrap_or(value)]
            .map(|end| axis.clamp(end));
        // A bar that the marker would hide is not worth its bytes.
        if (ends[0] - ends[1]).abs() > 2.0 * radius {
            canvas.line(at(ends[0], 0.0), at(ends[1], 0.0), 1.0, colour);
        }
    }
    canvas.link(point.row, |canvas| match point.is_upper_bound {
        true => upper_bound(canvas, at(value, 0.0), direction, colour),
        false => marker(canvas, at(value, 0.0), point.style, radius, point.outcome),
    });
    flag(canvas, at(value, 0.0), point.outcome);
}

/// A marker, which is hollow if its row is inconclusive.
pub fn marker(canvas: &mut Canvas, (x, y): Position, style: Style, radius: f64, of: Outcome) {
    let opacity = if of == Outcome::Open { 0.0 } else { OPACITY };
    // Corners, the turn of the first from the top, and a size that gives all the same weight.
    let (corners, turn, size) = match style.shape {
        Shape::Circle => return canvas.circle((x, y), radius, style.colour, opacity),
        Shape::Square => (4, 0.125, 1.25),
        Shape::Diamond => (4, 0.0, 1.3),
        Shape::Triangle => (3, 0.0, 1.4),
        Shape::RightTriangle => (3, 0.25, 1.4),
        Shape::LeftTriangle => (3, 0.75, 1.4),
        Shape::Pentagon => (5, 0.0, 1.15),
        Shape::Star => (10, 0.0, 1.6),
    };
    let corner = |i: u32| {
        let reach =
            radius * size * if style.shape == Shape::Star && i % 2 == 1 { 0.5 } else { 1.0 };
        let (sin, cos) = (TAU * (turn + f64::from(i) / f64::from(corners))).sin_cos();
        (x + reach * sin, y - reach * cos)
    };
    canvas.polygon(&(0..corners).map(corner).collect::<Vec<_>>(), style.colour, opacity);
}

/// A bar at the bound, with an arrow toward lower values.
pub fn upper_bound(canvas: &mut Canvas, (x, y): Position, direction: Direction, colour: Colour) {
    let at = |lower: f64, aside: f64| match direction {
        Direction::Up => (x + aside, y + lower),
        Direction::Right => (x - lower, y + aside),
    };
    canvas.line(at(0.0, -4.0), at(0.0, 4.0), 1.5, colour);
    canvas.line(at(0.0, 0.0), at(7.0, 0.0), 1.5, colour);
    canvas.polygon(&[at(6.0, -2.6), at(6.0, 2.6), at(10.5, 0.0)], colour, 1.0);
}

/// Marks a point whose low rate is no good news.
pub fn flag(canvas: &mut Canvas, (x, y): Position, outcome: Outcome) {
    match outcome {
        Outcome::Patterned => canvas.text((x + 6.0, y), "!", Font::new(13.0, WARNING).bold()),
        Outcome::Refused => canvas.circle((x, y), 8.0, ALARM, 0.0),
        Outcome::Lost => {
            for arm in [-6.0, 6.0] {
                canvas.line((x - 6.0, y - arm), (x + 6.0, y + arm), 1.3, ALARM);
            }
        }
        _ => {}
    }
}
