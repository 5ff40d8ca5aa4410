//! A picture that is written as SVG, in pixels from the top left.

use html_escape::encode_text;
use itertools::Itertools;

use super::font::{Anchor, FAMILY, Font};
use crate::chart::Stroke;
use crate::chart::style::{Colour, IN_THE_DARK, MUTED, PAPER};
use crate::prose::one_line;

/// The width and the greatest height of a chart.
pub const SLIDE: Position = (960.0, 540.0);
pub const PHONE_WIDTH: f64 = 360.0;

const STAMP_HEIGHT: f64 = 20.0;

pub type Position = (f64, f64);

/// Layout runs down the page: `height` is the bottom of what has been placed so far.
pub struct Canvas {
    pub width: f64,
    pub height: f64,
    pub margin: f64,
    /// Whether it is for a phone, which has any height but little width.
    pub is_narrow: bool,
    elements: Vec<String>,
}

impl Canvas {
    pub fn new(width: f64) -> Self {
        let is_narrow = width < SLIDE.0;
        let margin = if is_narrow { 4.0 } else { 20.0 };
        Self { width, height: 10.0, margin, is_narrow, elements: Vec::new() }
    }

    /// The width between the margins.
    pub fn inner(&self) -> f64 {
        self.width - 2.0 * self.margin
    }

    /// The height that is left on a slide.
    pub fn room(&self) -> f64 {
        SLIDE.1 - STAMP_HEIGHT - self.height
    }

    pub fn line(&mut self, from: Position, to: Position, width: f64, colour: Colour) {
        self.path(&[from, to], colour, &format!(r#"stroke-width="{width}""#));
    }

    /// A line through the points in the given pattern.
    pub fn stroke(&mut self, points: &[Position], stroke: Stroke, colour: Colour) {
        let dashes = match stroke {
            Stroke::Solid => "none",
            Stroke::Dashed => "7 5",
            Stroke::Dotted => "2 4",
        };
        self.path(points, colour, &format!(r#"stroke-width="1.5" stroke-dasharray="{dashes}""#));
    }

    /// An outline, with its colour inside it to the given degree.
    pub fn polygon(&mut self, corners: &[Position], colour: Colour, opacity: f64) {
        self.elements.push(format!(
            r##"<polygon points="{}" stroke="#{colour:06x}" fill="#{colour:06x}" fill-opacity="{opacity}"/>"##,
            list(corners)
        ));
    }

    pub fn circle(&mut self, (x, y): Position, radius: f64, colour: Colour, opacity: f64) {
        self.elements.push(format!(
            r##"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" stroke="#{colour:06x}" fill="#{colour:06x}" fill-opacity="{opacity}"/>"##
        ));
    }

    pub fn rectangle(&mut self, top_left: Position, bottom_right: Position, colour: Colour) {
        let area = area(top_left, bottom_right);
        self.elements.push(format!(r##"<rect {area} fill="#{colour:06x}"/>"##));
    }

    /// Text that is centred vertically on its position.
    pub fn text(&mut self, (x, y): Position, text: &str, font: Font) {
        let Font { size, colour, bold, anchor } = font;
        let anchor = match anchor {
            Anchor::Left => "",
            Anchor::Centre => r#" text-anchor="middle""#,
            Anchor::Right => r#" text-anchor="end""#,
        };
        let weight = if bold { r#" font-weight="bold""# } else { "" };
        self.elements.extend((!text.is_empty()).then(|| format!(
            r##"<text x="{x:.1}" y="{:.1}" font-size="{size}" fill="#{colour:06x}"{anchor}{weight}>{}</text>"##,
            y + 0.35 * size,
            encode_text(&one_line(text))
        )));
    }

    /// Adds a few lines of text across the page.
    pub fn paragraph(&mut self, text: &str, font: Font) {
        for line in font.wrap(text, self.inner(), if self.is_narrow { 8 } else { 3 }) {
            self.text((self.margin, self.height + 0.7 * font.size), &line, font);
            self.height += 1.4 * font.size;
        }
    }

    /// Makes what `draw` adds a link to a row of the table of results.
    pub fn link(&mut self, row: usize, draw: impl FnOnce(&mut Self)) {
        self.elements.push(format!(r##"<a href="index.html#row-{row}" tabindex="-1">"##));
        draw(self);
        self.elements.push("</a>".into());
    }

    /// Cuts what `draw` adds to a rectangle.
    pub fn clip(&mut self, from: Position, to: Position, draw: impl FnOnce(&mut Self)) {
        let view = format!("{:.1} {:.1} {:.1} {:.1}", from.0, from.1, to.0 - from.0, to.1 - from.1);
        self.elements.push(format!(r#"<svg {} viewBox="{view}">"#, area(from, to)));
        draw(self);
        self.elements.push("</svg>".into());
    }

    /// The SVG, with the stamp at its foot. It turns dark where the screen that shows it does.
    pub fn finish(mut self, stamp: &str) -> String {
        let font = Font::new(11.0, MUTED).right();
        let at = (self.width - self.margin, self.height + 0.4 * STAMP_HEIGHT);
        self.text(at, &font.fit(stamp, self.inner()), font);
        let (width, height) = (self.width.round(), (self.height + STAMP_HEIGHT).round());
        let dark = IN_THE_DARK.iter().cartesian_product(["fill", "stroke"]).map(
            |((light, dark), paint)| {
                format!(r##"[{paint}="#{light:06x}"]{{{paint}:#{dark:06x}}}"##)
            },
        );
        format!(
            r##"<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" font-family="{FAMILY}, Verdana, sans-serif" fill="none" stroke-width="1.2" stroke-linejoin="round">
<style>@media screen and (prefers-color-scheme: dark) {{{}}}</style>
<rect width="{width}" height="{height}" fill="#{PAPER:06x}"/>
{}
</svg>
"##,
            dark.format(""),
            self.elements.join("\n")
        )
    }

    fn path(&mut self, points: &[Position], colour: Colour, pen: &str) {
        let points = list(points);
        self.elements
            .push(format!(r##"<polyline points="{points}" stroke="#{colour:06x}" {pen}/>"##));
    }
}

fn list(points: &[Position]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).dedup().join(" ")
}

fn area((x, y): Position, (right, bottom): Position) -> String {
    format!(r#"x="{x:.1}" y="{y:.1}" width="{:.1}" height="{:.1}""#, right - x, bottom - y)
}
