//! Lays out a table of coloured cells.

use bloomlab_results::TOLERANCE;

use super::canvas::{BAND, Canvas, Font, INK, MARGIN, MUTED, WHITE, WIDTH};
use super::legend::{self, Symbol};
use crate::chart::style::Colour;
use crate::chart::{Heat, HeatMap};
use crate::format;

const ROW_HEIGHT: f64 = 29.0;
const LABEL: Font = Font::new(12.5, INK);

/// Each step of "worse": the ratio where it starts, its name and its colour. They darken in turn,
/// so their order can be read without seeing hue.
const WORSE: [(f64, &str, Colour); 4] = [
    (0.0, "worse, under 2×", 0xfdd08a),
    (2.0, "from 2×", 0xf59547),
    (10.0, "from 10×", 0xcc4312),
    (100.0, "from 100×", 0x7f1a0b),
];

pub fn lay_out(canvas: &mut Canvas, chart: &HeatMap) {
    draw_key(canvas, chart);
    let names_width =
        chart.rows.iter().map(|(name, _)| LABEL.width(name)).fold(0.0, f64::max).min(260.0);
    let left = MARGIN + names_width + 12.0;
    let width = ((WIDTH - MARGIN - left) / chart.columns.len() as f64).min(160.0);
    let centre = |column: usize| left + width * (column as f64 + 0.5);

    let font = Font::new(11.5, INK).centred();
    let headings: Vec<_> =
        chart.columns.iter().map(|name| font.wrap(name, width - 2.0, 3)).collect();
    canvas.height += 16.0 + 15.0 * headings.iter().map(Vec::len).max().unwrap_or(0) as f64;
    for (column, lines) in headings.iter().enumerate() {
        for (from_bottom, line) in lines.iter().rev().enumerate() {
            canvas.text(
                (centre(column), canvas.height - 11.0 - 15.0 * from_bottom as f64),
                line,
                font,
            );
        }
    }

    for (name, cells) in &chart.rows {
        let (top, middle) = (canvas.height, canvas.height + ROW_HEIGHT / 2.0);
        canvas.text((left - 12.0, middle), &LABEL.fit(name, names_width), LABEL.right());
        for (column, (heat, text)) in cells.iter().enumerate() {
            let (x, half) = (centre(column), width / 2.0 - 1.0);
            let (fill, ink) = colours(*heat);
            canvas.rectangle((x - half, top + 1.0), (x + half, top + ROW_HEIGHT - 1.0), fill);
            let font = Font {
                bold: matches!(heat, Heat::Worse(_) | Heat::Broken),
                ..Font::new(11.5, ink).centred()
            };
            canvas.text((x, middle), &font.fit(text, width), font);
        }
        canvas.height += ROW_HEIGHT;
    }
    canvas.height += 6.0;
}

fn draw_key(canvas: &mut Canvas, chart: &HeatMap) {
    let used = |heat: Heat| {
        chart
            .rows
            .iter()
            .flat_map(|(_, cells)| cells)
            .any(|(other, _)| colours(*other) == colours(heat))
    };
    let matches = format!("matches (±{})", format::round_rate(TOLERANCE));
    let mut entries = vec![(Heat::Matches, matches.as_str())];
    if WORSE.iter().any(|&(from, ..)| used(Heat::Worse(from))) {
        entries.extend(WORSE.map(|(from, name, _)| (Heat::Worse(from), name)));
    }
    let others = [
        (Heat::Better, "better"),
        (Heat::Broken, "broken"),
        (Heat::Inconclusive, "? inconclusive"),
        (Heat::Skipped, "– skipped"),
    ];
    entries.extend(others.into_iter().filter(|&(heat, _)| used(heat)));
    legend::explain(
        canvas,
        entries
            .into_iter()
            .map(|(heat, name)| (Symbol::Swatch(colours(heat).0), name.into()))
            .collect(),
    );
}

/// The colours of a cell and of its text.
fn colours(heat: Heat) -> (Colour, Colour) {
    match heat {
        Heat::Matches => (BAND, INK),
        Heat::Worse(ratio) => {
            let (.., fill) =
                WORSE.into_iter().rfind(|&(from, ..)| ratio >= from).unwrap_or(WORSE[0]);
            (fill, if ratio >= WORSE[2].0 { WHITE } else { INK })
        }
        Heat::Better => (0x9cc9ea, INK),
        Heat::Inconclusive => (0xdadde2, MUTED),
        Heat::Broken => (INK, WHITE),
        Heat::Skipped => (WHITE, MUTED),
    }
}
