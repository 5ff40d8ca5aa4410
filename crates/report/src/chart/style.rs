//! One colour and one marker for each backend, the same in every chart.
//!
//! The colours come from the colour-blind-safe sets of Okabe and Ito and of Paul Tol. There are
//! more backends than safe colours, so those that share a colour differ in shape, and are ones
//! that seldom share a chart.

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

const BACKENDS: [(&str, Colour, Shape); 26] = [
    ("independent", BLACK, Circle),
    ("seeded-string", VERMILION, Triangle),
    ("masked-multiply", PINK, Diamond),
    ("double-hashing", ORANGE, Square),
    ("simd-blocked", BLUE, Pentagon),
    ("standard", GREEN, Circle),
    ("enhanced-double", WINE, Diamond),
    ("partitioned", OLIVE, Triangle),
    ("cache-blocked", SKY, Square),
    ("register-blocked", PURPLE, RightTriangle),
    ("counting", INDIGO, Square),
    ("fuse8", VERMILION, Star),
    ("fuse16", INDIGO, Star),
    ("bitmap", SKY, Diamond),
    ("tutorial-bitmap", WINE, Square),
    ("tutorial-int", OLIVE, Pentagon),
    ("guava", GREEN, Square),
    ("spark", ORANGE, Triangle),
    ("spark-v1", VERMILION, Diamond),
    ("parquet", BLUE, Circle),
    ("parquet-arrow", SKY, Pentagon),
    ("leveldb", OLIVE, Diamond),
    ("rocksdb", INDIGO, Triangle),
    ("rocksdb-legacy", PINK, RightTriangle),
    ("redis", WINE, Circle),
    ("exec", FOREST, Star),
];

impl Style {
    /// A backend's style. Users' backends get a shape of their own, and a colour by their name.
    pub fn of_backend(name: &str) -> Self {
        match BACKENDS.iter().find(|(known, ..)| *known == name) {
            Some(&(_, colour, shape)) => Self { colour, shape },
            None => {
                let sum: usize = name.bytes().map(usize::from).sum();
                Self { colour: COLOURS[sum % COLOURS.len()], shape: LeftTriangle }
            }
        }
    }

    /// The style of the series at `index`, where series are not backends.
    pub fn numbered(index: usize) -> Self {
        let shapes = [Circle, Square, Diamond, Triangle, Pentagon, RightTriangle, Star];
        Self { colour: COLOURS[index % COLOURS.len()], shape: shapes[index % shapes.len()] }
    }
}
