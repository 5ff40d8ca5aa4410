//! Measuring and drawing text in the embedded DejaVu Sans, so that no system font is needed.
//!
//! plotters' own glyph drawing drops side bearings and fractional positions, which spaces letters
//! unevenly, so this uses `ab_glyph` directly.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef, Glyph, PxScaleFont, ScaleFont, point};

use crate::chart::style::Colour;

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| FontRef::try_from_slice(bytes).expect("the embedded fonts are valid"))
});

/// How far the baseline lies below the middle of a line, in ems.
pub const BASELINE: f64 = 0.35;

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
    /// Whether it reads from bottom to top.
    pub upright: bool,
}

impl Font {
    pub const fn new(size: f64, colour: Colour) -> Self {
        Self { size, colour, bold: false, anchor: Anchor::Left, upright: false }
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

    pub const fn upright(self) -> Self {
        Self { upright: true, ..self.centred() }
    }

    pub fn width(self, text: &str) -> f64 {
        self.glyphs(text).last().map_or(0.0, |(_, end)| end.into())
    }

    /// The text, cut with an ellipsis if it is wider than `width`.
    pub fn fit(self, text: &str, width: f64) -> String {
        if self.width(text) <= width + 0.5 && text.chars().count() <= LONGEST_TEXT {
            return text.into();
        }
        let kept =
            self.glyphs(text).take_while(|&(_, end)| f64::from(end) <= width - self.size).count();
        text.chars().take(kept).chain(['…']).collect()
    }

    /// The text broken at spaces into at most `max_lines` lines.
    pub fn wrap(self, text: &str, width: f64, max_lines: usize) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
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

    /// Calls `pixel` with the offset from the text's position and the coverage of each inked pixel.
    pub fn rasterise(self, text: &str, mut pixel: impl FnMut(i32, i32, f32)) {
        let start = match self.anchor {
            Anchor::Left => 0.0,
            Anchor::Centre => -self.width(text) / 2.0,
            Anchor::Right => -self.width(text),
        };
        for (mut glyph, _) in self.glyphs(text) {
            glyph.position += point(start as f32, (BASELINE * self.size).round() as f32);
            let Some(outline) = self.face().outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let (x, y) = (corner.x as i32 + x as i32, corner.y as i32 + y as i32);
                if self.upright { pixel(y, -x, coverage) } else { pixel(x, y, coverage) }
            });
        }
    }

    /// Each glyph in its place, with the width of the text up to its end.
    fn glyphs(self, text: &str) -> impl Iterator<Item = (Glyph, f32)> {
        let face = self.face();
        text.chars().take(LONGEST_TEXT).scan(0.0, move |end, c| {
            let mut glyph = face.scaled_glyph(c);
            glyph.position.x = *end;
            *end += face.h_advance(glyph.id);
            Some((glyph, *end))
        })
    }

    fn face(self) -> PxScaleFont<&'static FontRef<'static>> {
        let face = &FACES[usize::from(self.bold)];
        // ab_glyph scales by the height of a line, and SVG by the em.
        let ems_per_line = face.height_unscaled() / face.units_per_em().unwrap_or(2048.0);
        face.into_scaled(self.size as f32 * ems_per_line)
    }
}
