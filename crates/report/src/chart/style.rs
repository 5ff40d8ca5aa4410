//! One colour and one marker for each series.
//!
//! The colours come from the colour-blind-safe sets of Okabe and Ito and of Paul Tol.

/// A colour as `0xRRGGBB`.
pub type Colour = u32;

/// For lines that belong to no one series.
pub const NEUTRAL: Colour = 0x59636e;

const BLACK: Colour = 0x2b2b2b;
const BLUE: Colour = 0x0072b2;
const VERMILION: Colour = 0xd55e00;
const GREEN: Colour = 0x009e73;
const PINK: Colour = 0xcc79a7;
const ORANGE: Colour = 0xe69f00;
const SKY: Colour = 0x56b4e9;
const WINE: Colour = 0x882255;
const OLIVE: Colour = 0x999933;
const INDIGO: Colour = 0x332288;
const PURPLE: Colour = 0xaa4499;
const FOREST: Colour = 0x117733;

const COLOURS: [Colour; 12] =
    [BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, WINE, OLIVE, INDIGO, BLACK, PURPLE, FOREST];

/// The outline of a marker.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Circle,
    Square,
    Diamond,
    Triangle,
    Pentagon,
    Star,
    RightTriangle,
    LeftTriangle,
}

use Shape::*;

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Style {
    pub colour: Colour,
    pub shape: Shape,
}

impl Style {
    /// The style of the series at `index`.
    pub fn numbered(index: usize) -> Self {
        let shapes =
            [Circle, Square, Diamond, Triangle, Pentagon, RightTriangle, Star, LeftTriangle];
        Self { colour: COLOURS[index % COLOURS.len()], shape: shapes[index % shapes.len()] }
    }
}
