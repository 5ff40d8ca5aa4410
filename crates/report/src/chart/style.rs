//! Colours and markers.
//!
//! The series' colours come mostly from the colour-blind-safe sets of Okabe and Ito and of Paul
//! Tol. None is green, which would read as a pass.

/// A colour as `0xRRGGBB`, as it is on a light page.
pub type Colour = u32;

pub const PAPER: Colour = 0xffffff;
pub const INK: Colour = 0x1f2630;
/// For small print, and for lines that belong to no one series.
pub const MUTED: Colour = 0x59636e;
pub const FRAME: Colour = 0xb6bec7;
pub const GRID: Colour = 0xe8ebef;
pub const BAND: Colour = 0xdfe3e8;
pub const CALM: Colour = 0x0072b2;
pub const WARNING: Colour = 0x9a6700;
pub const ALARM: Colour = 0xc4170c;

const WINE: Colour = 0x882255;
const INDIGO: Colour = 0x332288;
const BROWN: Colour = 0x7a4a1d;

/// The colours that give way to others on a dark page.
pub const IN_THE_DARK: [(Colour, Colour); 12] = [
    (PAPER, 0x0d1117),
    (INK, 0xe6edf3),
    (MUTED, 0x9da7b3),
    (FRAME, 0x545d68),
    (GRID, 0x232a33),
    (BAND, 0x2d353f),
    (CALM, 0x3d8fe0),
    (WARNING, 0xe3b341),
    (ALARM, 0xff7b72),
    (WINE, 0xc2477f),
    (INDIGO, 0x9488f0),
    (BROWN, 0xb98a5c),
];

const COLOURS: [Colour; 12] = [
    CALM, 0xd55e00, INK, 0xcc79a7, 0xe69f00, 0x56b4e9, WINE, INDIGO, BROWN, 0xaa44dd, 0x8d949c,
    0xee3377,
];

/// Series in one chart, so that no two share a colour.
pub const MAX_SERIES: usize = COLOURS.len();

/// The outline of a marker.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Circle,
    Square,
    Diamond,
    Triangle,
    Pentagon,
    RightTriangle,
    Star,
    LeftTriangle,
}

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Style {
    pub colour: Colour,
    pub shape: Shape,
}

impl Style {
    /// The style of the series at `index` in its chart.
    pub fn numbered(index: usize) -> Self {
        use Shape::*;
        let shapes =
            [Circle, Square, Diamond, Triangle, Pentagon, RightTriangle, Star, LeftTriangle];
        Self { colour: COLOURS[index % COLOURS.len()], shape: shapes[index % shapes.len()] }
    }

    pub const fn dot(colour: Colour) -> Self {
        Self { colour, shape: Shape::Circle }
    }
}
