//! Turns a chart into SVG and PNG.
//!
//! A chart is first laid out as a [`canvas::Canvas`] of shapes, which plotters then paints in both
//! formats. Axes are worked out here, because plotters' own log scales hang on an empty range and
//! print ticks such as `9.999999999999999e-6`.

mod axis;
mod canvas;
mod font;
mod forest;
mod heat_map;
mod legend;
mod lines;
mod marks;
mod paint;
mod ticks;

use canvas::{Canvas, Font, INK, MARGIN, MUTED, WIDTH};

use crate::Error;
use crate::chart::{Body, Chart, Gallery};
use crate::document::{Block, Figure};
use crate::group::distinct;
use crate::prose;

/// The gallery as blocks of a page. A `stamp` is written on each chart, to travel with it.
pub fn figures(gallery: Gallery, stamp: &str) -> Result<Vec<Block>, Error> {
    let mut blocks = Vec::new();
    for (number, chart) in (1..).zip(&gallery.charts) {
        let canvas = lay_out(chart, stamp);
        blocks.push(Block::Figure(Figure {
            stem: format!("chart-{number}"),
            description: chart.title.clone(),
            svg: paint::svg(&canvas)?,
            png: paint::png(&canvas)?,
        }));
    }
    let mut notes = distinct(gallery.notes);
    if gallery.left_out > 0 {
        notes.push(format!(
            "Left out for length: {}.",
            prose::counted(gallery.left_out, "more chart")
        ));
    }
    blocks.extend(notes.into_iter().map(Block::text));
    Ok(blocks)
}

fn lay_out(chart: &Chart, stamp: &str) -> Canvas {
    let mut canvas = Canvas { height: 14.0, ..Canvas::default() };
    canvas.paragraph(&chart.title, Font::new(18.0, INK).bold());
    canvas.paragraph(chart.subtitle.trim_start_matches(" · "), Font::new(12.5, MUTED));
    canvas.height += 6.0;
    match &chart.body {
        Body::Lines(body) => lines::lay_out(&mut canvas, body),
        Body::Forest(body) => forest::lay_out(&mut canvas, body),
        Body::HeatMap(body) => heat_map::lay_out(&mut canvas, body),
    }
    let font = Font::new(10.5, MUTED).right();
    canvas.text(
        (WIDTH - MARGIN, canvas.height + 8.0),
        &font.fit(stamp, WIDTH - 2.0 * MARGIN),
        font,
    );
    canvas.height += 24.0;
    canvas
}
