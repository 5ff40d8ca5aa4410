//! Turns a chart into SVG, and that into PNG.
//!
//! Each chart is laid out twice: as a slide, and as a column for a phone.

mod axis;
mod canvas;
mod font;
mod forest;
mod heat_map;
mod legend;
mod lines;
mod marks;
mod png;
mod ticks;

use canvas::{Canvas, PHONE_WIDTH, SLIDE};
use font::Font;

use crate::Error;
use crate::chart::style::{INK, MUTED};
use crate::chart::{Body, Chart, Gallery};
use crate::document::{Block, Figure};

/// The gallery as blocks of a page. A `stamp` is written on each chart, to travel with it.
pub fn figures(gallery: Gallery, stamp: &str) -> Result<Vec<Block>, Error> {
    let mut blocks = Vec::new();
    for (number, chart) in (1..).zip(&gallery.charts) {
        let svg = lay_out(chart, stamp, SLIDE.0);
        blocks.push(Block::Figure(Figure {
            stem: format!("chart-{number}"),
            description: chart.title.clone(),
            png: png::of(&svg)?,
            svg,
            narrow_svg: lay_out(chart, stamp, PHONE_WIDTH),
        }));
    }
    blocks.extend(gallery.note.map(Block::text));
    Ok(blocks)
}

/// Each chart as an SVG slide, for a caller that writes no page.
pub fn slides(charts: &[Chart], stamp: &str) -> Vec<String> {
    charts.iter().map(|chart| lay_out(chart, stamp, SLIDE.0)).collect()
}

fn lay_out(chart: &Chart, stamp: &str, width: f64) -> String {
    let mut canvas = Canvas::new(width);
    canvas
        .paragraph(&chart.title, Font::new(if canvas.is_narrow { 14.0 } else { 17.0 }, INK).bold());
    canvas.paragraph(&chart.subtitle, Font::new(12.0, MUTED));
    canvas.height += 4.0;
    match &chart.body {
        Body::Lines(body) => lines::lay_out(&mut canvas, body),
        Body::Forest(body) => forest::lay_out(&mut canvas, body),
        Body::HeatMap(body) => heat_map::lay_out(&mut canvas, body),
    }
    canvas.finish(stamp)
}
