//! Measuring text in the embedded DejaVu Sans, so that no system font is needed.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef};

use crate::chart::style::Colour;
use crate::prose::one_line;

pub const FAMILY: &str = "DejaVu Sans";

/// The regular and the bold face.
pub const FILES: [fn() -> &'static [u8]; 2] = [dejavu::sans::regular, dejavu::sans::bold];

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    FILES.map(|file| FontRef::try_from_slice(file()).expect("the embedded fonts are valid"))
});

/// No line of a chart holds more characters, so longer text need not be measured.
const LONGEST_TEXT: usize = 400;

/// Which part of a text lies at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Left,
    Centre,
    Right,
}

/// How a text is set.
#[derive(Clone, Copy)]
pub struct Font {
    /// The em, in pixels.
    pub size: f64,
    pub colour: Colour,
    pub bold: bool,
    pub anchor: Anchor,
}

impl Font {
    pub const fn new(size: f64, colour: Colour) -> Self {
        Self { size, colour, bold: false, anchor: Anchor::Left }
    }

    pub const fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub const fn centred(self) -> Self {
        Self { anchor: Anchor::Centre, ..self }
    }

    pub const fn right(self) -> Self {
        Self { anchor: Anchor::Right, ..self }
    }

    pub fn width(self, text: &str) -> f64 {
        self.ends(text).last().unwrap_or(0.0)
    }

    /// The text, cut with an ellipsis if it is wider than `width`.
    pub fn fit(self, text: &str, width: f64) -> String {
        if self.width(text) <= width + 0.5 && text.chars().count() <= LONGEST_TEXT {
            return text.into();
        }
        let kept = self.ends(text).take_while(|&end| end <= width - self.size).count();
        text.chars().take(kept).chain(['…']).collect()
    }

    /// The text broken at spaces into at most `max_lines` lines.
    pub fn wrap(self, text: &str, width: f64, max_lines: usize) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        // "n = 1,000" stays on one line.
        for word in one_line(text).replace(" = ", "\0").split_whitespace() {
            let word = &word.replace('\0', " = ");
            let is_last = lines.len() == max_lines;
            match lines.last_mut() {
                Some(line) if is_last || self.width(&format!("{line} {word}")) <= width => {
                    line.extend([" ", word])
                }
                _ => lines.push(word.into()),
            }
        }
        lines.iter().map(|line| self.fit(line, width)).collect()
    }

    /// The width of the text up to the end of each character.
    fn ends(self, text: &str) -> impl Iterator<Item = f64> {
        let face = &FACES[usize::from(self.bold)];
        let scale = self.size / f64::from(face.units_per_em().unwrap_or(2048.0));
        text.chars().take(LONGEST_TEXT).scan(0.0, move |end, c| {
            *end += scale * f64::from(face.h_advance_unscaled(face.glyph_id(c)));
            Some(*end)
        })
    }
}
