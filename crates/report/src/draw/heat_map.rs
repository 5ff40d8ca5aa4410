//! Lays out a table of coloured cells.

use itertools::Itertools;

use super::canvas::Canvas;
use super::font::Font;
use super::legend::{self, Symbol};
use crate::chart::style::{BAND, Colour, INK, MUTED};
use crate::chart::{Heat, HeatMap};
use crate::findings::Outcome;

const LABEL: Font = Font::new(12.0, INK);
const HEADING: Font = Font::new(11.0, INK).centred();

/// The narrowest column that holds a number.
const MIN_COLUMN: f64 = 68.0;

/// Text on the cells that keep their colour in the dark.
const BLACK: Colour = 0x000000;
const WHITE: Colour = 0xfefefe;

pub fn lay_out(canvas: &mut Canvas, chart: &HeatMap) {
    let cells = chart.rows.iter().flat_map(|(_, cells)| cells).flatten();
    let used = cells.map(look).unique().sorted();
    canvas.paragraph(chart.meaning, Font::new(12.0, INK));
    legend::explain(canvas, used.map(|it| (Symbol::Swatch(it.fill), it.meaning.into())).collect());

    let names = chart.rows.iter().map(|(name, _)| LABEL.width(name)).fold(0.0, f64::max);
    let names = names.min(canvas.inner() * if canvas.is_narrow { 0.42 } else { 0.3 });
    let left = canvas.margin + names + 8.0;
    let room = canvas.width - canvas.margin - left;
    // On a phone the columns go in blocks, one under the other.
    let abreast = if canvas.is_narrow { (room / MIN_COLUMN) as usize } else { chart.columns.len() };
    let width = (room / abreast.min(chart.columns.len()) as f64).min(160.0);
    let centre = |place: usize| left + width * (place as f64 + 0.5);

    for (block, columns) in chart.columns.chunks(abreast).enumerate() {
        let headings = columns.iter().map(|name| HEADING.wrap(name, width - 4.0, 4)).collect_vec();
        canvas.height += 10.0 + 14.0 * headings.iter().map(Vec::len).max().unwrap_or(0) as f64;
        for (place, lines) in headings.iter().enumerate() {
            for (from_bottom, line) in lines.iter().rev().enumerate() {
                let y = canvas.height - 10.0 - 14.0 * from_bottom as f64;
                canvas.text((centre(place), y), line, HEADING);
            }
        }
        let height = (canvas.room() / chart.rows.len() as f64).min(30.0);
        let height = if canvas.is_narrow { 22.0 } else { height };
        for (name, cells) in &chart.rows {
            let (top, middle) = (canvas.height, canvas.height + height / 2.0);
            canvas.text((left - 8.0, middle), &LABEL.fit(name, names), LABEL.right());
            for (place, cell) in cells[block * abreast..][..columns.len()].iter().enumerate() {
                let (x, half) = (centre(place), width / 2.0 - 1.0);
                let Some(heat) = cell else {
                    canvas.text((x, middle), "–", Font::new(11.0, MUTED).centred());
                    continue;
                };
                let Look { fill, ink, sign, .. } = look(heat);
                let font = Font { bold: heat.outcome.is_fault(), ..Font::new(11.0, ink).centred() };
                canvas.link(heat.row, |canvas| {
                    canvas.rectangle((x - half, top + 1.0), (x + half, top + height - 1.0), fill);
                    canvas.text(
                        (x, middle),
                        &font.fit(&format!("{}{sign}", heat.text), width),
                        font,
                    );
                });
            }
            canvas.height += height;
        }
    }
}

/// How a cell is drawn. Failures darken with their size, so their order shows without hue.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Look {
    /// Its place in the key.
    rank: u8,
    meaning: &'static str,
    fill: Colour,
    ink: Colour,
    /// What follows the number, for those who cannot tell the colours apart.
    sign: &'static str,
}

fn look(heat: &Heat) -> Look {
    let (rank, meaning, fill, ink, sign) = match heat.outcome {
        Outcome::Fine => (0, "passes", 0xdcefe4, BLACK, ""),
        Outcome::Open => (1, "? inconclusive", BAND, INK, " ?"),
        Outcome::Patterned => (2, "! suspiciously low", 0xfbe24d, BLACK, " !"),
        Outcome::Worse | Outcome::Missed => match heat.excess {
            100.0.. => (6, "from 100×", 0x7f1a0b, WHITE, ""),
            10.0.. => (5, "from 10×", 0xcc4312, WHITE, ""),
            2.0.. => (4, "from 2×", 0xf58547, BLACK, ""),
            _ => (3, "fails, under 2×", 0xfcc0a0, BLACK, ""),
        },
        Outcome::Refused => (7, "○ refuses keys or fails to build", 0x6b2a86, WHITE, " ○"),
        Outcome::Lost => (8, "✕ loses members", 0x3b0a45, WHITE, " ✕"),
    };
    Look { rank, meaning, fill, ink, sign }
}
