//! A picture as a list of shapes, in pixels from the top left.

pub use super::font::Font;
use crate::chart::Stroke;
use crate::chart::style::Colour;
use crate::prose::one_line;

pub const WIDTH: f64 = 960.0;
pub const MARGIN: f64 = 20.0;

pub const INK: Colour = 0x1f2630;
pub const MUTED: Colour = 0x59636e;
pub const FRAME: Colour = 0xb6bec7;
pub const GRID: Colour = 0xe8ebef;
pub const BAND: Colour = 0xdcefe4;
pub const WHITE: Colour = 0xffffff;

pub type Position = (f64, f64);

pub enum Shape {
    /// A line through the points, with its width.
    Path(Vec<Position>, f64, Colour),
    /// Its top left and bottom right corners.
    Rectangle(Position, Position, Colour),
    Polygon(Vec<Position>, Colour),
    /// A filled circle, with its radius.
    Disc(Position, f64, Colour),
}

/// Layout runs down the page: `height` is the bottom of what has been placed so far.
#[derive(Default)]
pub struct Canvas {
    pub height: f64,
    pub shapes: Vec<Shape>,
    /// Drawn over the shapes, each centred vertically on its position.
    pub texts: Vec<(Position, String, Font)>,
}

impl Canvas {
    pub fn line(&mut self, from: Position, to: Position, width: f64, colour: Colour) {
        self.shapes.push(Shape::Path(vec![from, to], width, colour));
    }

    pub fn rectangle(&mut self, top_left: Position, bottom_right: Position, colour: Colour) {
        self.shapes.push(Shape::Rectangle(top_left, bottom_right, colour));
    }

    pub fn text(&mut self, at: Position, text: &str, font: Font) {
        if !text.is_empty() {
            self.texts.push((at, one_line(text), font));
        }
    }

    /// Adds up to two lines of text across the page.
    pub fn paragraph(&mut self, text: &str, font: Font) {
        for line in font.wrap(text, WIDTH - 2.0 * MARGIN, 2) {
            self.text((MARGIN, self.height + 0.75 * font.size), &line, font);
            self.height += 1.5 * font.size;
        }
    }

    /// A line through the points in the given pattern. plotters' backends have no dashes.
    pub fn stroke(&mut self, points: Vec<Position>, stroke: Stroke, colour: Colour) {
        const LINE_WIDTH: f64 = 1.5;
        let (dash, period) = match stroke {
            Stroke::Solid => return self.shapes.push(Shape::Path(points, LINE_WIDTH, colour)),
            Stroke::Dashed => (7.0, 12.0),
            Stroke::Dotted => (2.5, 7.0),
        };
        // Where the next dash starts, measured from the start of the current segment.
        let mut start = 0.0;
        for pair in points.windows(2) {
            let length = (pair[1].0 - pair[0].0).hypot(pair[1].1 - pair[0].1);
            let along =
                |distance: f64| between(pair[0], pair[1], (distance / length).clamp(0.0, 1.0));
            while length > 0.0 && start < length {
                self.line(along(start), along(start + dash), LINE_WIDTH, colour);
                if start + dash > length {
                    break;
                }
                start += period;
            }
            start -= length;
        }
    }
}

/// The point a share of the way from one point to another.
pub fn between(from: Position, to: Position, share: f64) -> Position {
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}
