//! Markers, error bars and the arrows of upper bounds.

use std::f64::consts::TAU;

use super::axis::Axis;
use super::canvas::{Canvas, Position, Shape, WHITE};
use crate::chart::style::{self, Colour, Style};
use crate::chart::{Mark, Point};

/// The usual radius of a marker.
pub const RADIUS: f64 = 4.0;

const BROKEN: Colour = 0xc4170c;

/// Which way values run on the page.
#[derive(Clone, Copy)]
pub enum Direction {
    Up,
    Right,
}

impl Direction {
    /// The position at `value` along the value axis and `across` on the other.
    pub fn position(self, value: f64, across: f64) -> Position {
        match self {
            Self::Up => (across, value),
            Self::Right => (value, across),
        }
    }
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
    let at = |value, offset| direction.position(value, across + offset);
    let colour = point.style.colour;
    if let Some((low, high)) = point.interval {
        let ends = [axis.place(low).unwrap_or(axis.ends.0), axis.place(high).unwrap_or(value)]
            .map(|end| axis.clamp(end));
        // A bar that the marker would hide is not worth its bytes.
        if (ends[0] - ends[1]).abs() > 1.5 * radius {
            canvas.line(at(ends[0], 0.0), at(ends[1], 0.0), 1.0, colour);
            for end in [low, high].into_iter().filter_map(|end| axis.place_inside(end)) {
                canvas.line(at(end, -0.6 * radius), at(end, 0.6 * radius), 1.0, colour);
            }
        }
    }
    match point.mark {
        Mark::UpperBound => upper_bound(canvas, at(value, 0.0), direction, colour),
        mark => marker(canvas, at(value, 0.0), point.style, radius, mark == Mark::Inconclusive),
    }
    if point.broken {
        broken(canvas, at(value, 0.0));
    }
}

pub fn marker(canvas: &mut Canvas, (x, y): Position, style: Style, radius: f64, hollow: bool) {
    // Corners, the turn of the first from the top, and a size that gives all the same weight.
    let (corners, turn, size) = match style.shape {
        style::Shape::Circle => (0, 0.0, 1.0),
        style::Shape::Square => (4, 0.125, 1.25),
        style::Shape::Diamond => (4, 0.0, 1.3),
        style::Shape::Triangle => (3, 0.0, 1.4),
        style::Shape::RightTriangle => (3, 0.25, 1.4),
        style::Shape::LeftTriangle => (3, 0.75, 1.4),
        style::Shape::Pentagon => (5, 0.0, 1.15),
        style::Shape::Star => (10, 0.0, 1.7),
    };
    let inner = hollow.then_some((0.58, WHITE));
    for (share, colour) in [(1.0, style.colour)].into_iter().chain(inner) {
        let radius = radius * size * share;
        let corner = |i: u32| {
            let reach =
                if style.shape == style::Shape::Star && i % 2 == 1 { radius / 2.0 } else { radius };
            let (sin, cos) = (TAU * (turn + f64::from(i) / f64::from(corners))).sin_cos();
            (x + reach * sin, y - reach * cos)
        };
        canvas.shapes.push(match corners {
            0 => Shape::Disc((x, y), radius, colour),
            _ => Shape::Polygon((0..corners).map(corner).collect(), colour),
        });
    }
}

/// A bar at the bound, with an arrow toward lower values.
pub fn upper_bound(canvas: &mut Canvas, (x, y): Position, direction: Direction, colour: Colour) {
    let at = |lower: f64, aside: f64| match direction {
        Direction::Up => (x + aside, y + lower),
        Direction::Right => (x - lower, y + aside),
    };
    canvas.line(at(0.0, -4.0), at(0.0, 4.0), 1.5, colour);
    canvas.line(at(0.0, 0.0), at(7.0, 0.0), 1.5, colour);
    canvas.shapes.push(Shape::Polygon(vec![at(6.0, -3.2), at(6.0, 3.2), at(11.5, 0.0)], colour));
}

/// A cross through the point of a filter that lost members.
pub fn broken(canvas: &mut Canvas, (x, y): Position) {
    for arm in [-6.0, 6.0] {
        canvas.line((x - 6.0, y - arm), (x + 6.0, y + arm), 1.3, BROKEN);
    }
}
