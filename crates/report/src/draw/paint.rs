//! Paints a canvas on plotters' two backends.

use std::cmp::Reverse;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Canvas, Position, Shape, WIDTH};
use super::font::{Anchor, Font};
use crate::Error;
use crate::chart::style::Colour;

/// plotters takes whole coordinates, so both formats are painted at this many units to the pixel.
/// The PNG is then halved, which smooths its edges and leaves it sharp on dense screens.
const UNITS: f64 = 3.0;

/// plotters divides font sizes by this when it writes SVG.
const SVG_FONT_FACTOR: f64 = 1.24;

pub fn svg(canvas: &Canvas) -> Result<String, Error> {
    let (width, height) = size(canvas);
    let mut svg = String::new();
    let mut backend = SVGBackend::with_string(&mut svg, (width, height));
    backend.draw_rect((0, 0), (width as i32, height as i32), &WHITE, true).map_err(failed)?;
    shapes(&mut backend, canvas)?;
    for (at, text, font) in &canvas.texts {
        backend.draw_text(text, &text_style(font), units(at)).map_err(failed)?;
    }
    backend.present().map_err(failed)?;
    drop(backend);

    // Users' text cannot match these patterns, as plotters escapes its quotes.
    let root = format!(
        r#"<svg width="{WIDTH}" height="{}" font-family="DejaVu Sans, Verdana, sans-serif" stroke-linejoin="round""#,
        f64::from(height) / UNITS
    );
    let mut svg = svg.replacen(&format!(r#"<svg width="{width}" height="{height}""#), &root, 1);
    for default in
        [r#" opacity="1""#, r#" font-family="sans-serif""#, r#" stroke="none" stroke-width="1""#]
    {
        svg = svg.replace(default, "");
    }
    Ok(svg)
}

pub fn png(canvas: &Canvas) -> Result<Vec<u8>, Error> {
    let (width, height) = size(canvas);
    let mut large = vec![255; 3 * width as usize * height as usize];
    shapes(&mut BitMapBackend::with_buffer(&mut large, (width, height)), canvas)?;
    let mut pixels = halve(&large, width as usize);
    let (width, height) = (width / 2, height / 2);

    let mut backend = BitMapBackend::with_buffer(&mut pixels, (width, height));
    for (at, text, font) in &canvas.texts {
        let (left, top) = units(&(at.0 / 2.0, at.1 / 2.0));
        let mut ink = Vec::new();
        Font { size: font.size * UNITS / 2.0, ..*font }
            .rasterise(text, |x, y, coverage| ink.push((x, y, coverage)));
        for (x, y, coverage) in ink {
            let colour = rgb(font.colour).mix(coverage.min(1.0).into()).to_backend_color();
            backend.draw_pixel((left + x, top + y), colour).map_err(failed)?;
        }
    }
    drop(backend);

    let (palette, indices) = to_palette(&pixels);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette);
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&indices)?;
    writer.finish()?;
    Ok(file)
}

fn shapes(backend: &mut impl DrawingBackend, canvas: &Canvas) -> Result<(), Error> {
    let whole = |length: f64| (length * UNITS).round() as u32;
    for shape in &canvas.shapes {
        match shape {
            Shape::Path(points, width, colour) => backend
                .draw_path(points.iter().map(units), &rgb(*colour).stroke_width(whole(*width))),
            Shape::Rectangle(from, to, colour) => {
                backend.draw_rect(units(from), units(to), &rgb(*colour), true)
            }
            Shape::Polygon(points, colour) => {
                backend.fill_polygon(points.iter().map(units), &rgb(*colour))
            }
            Shape::Disc(centre, radius, colour) => {
                backend.draw_circle(units(centre), whole(*radius), &rgb(*colour), true)
            }
        }
        .map_err(failed)?;
    }
    Ok(())
}

fn text_style(font: &Font) -> TextStyle<'static> {
    let weight = if font.bold { FontStyle::Bold } else { FontStyle::Normal };
    let turn = if font.upright { FontTransform::Rotate270 } else { FontTransform::None };
    let anchor = match font.anchor {
        Anchor::Left => HPos::Left,
        Anchor::Centre => HPos::Center,
        Anchor::Right => HPos::Right,
    };
    FontDesc::new(FontFamily::SansSerif, font.size * UNITS * SVG_FONT_FACTOR, weight)
        .transform(turn)
        .color(&rgb(font.colour))
        .pos(Pos::new(anchor, VPos::Center))
}

/// The size in units, which is even so that it can be halved.
fn size(canvas: &Canvas) -> (u32, u32) {
    ((WIDTH * UNITS) as u32, (canvas.height / 2.0).ceil() as u32 * 2 * UNITS as u32)
}

fn units(at: &Position) -> (i32, i32) {
    ((at.0 * UNITS).round() as i32, (at.1 * UNITS).round() as i32)
}

fn rgb(colour: Colour) -> RGBColor {
    let [_, red, green, blue] = colour.to_be_bytes();
    RGBColor(red, green, blue)
}

fn failed(error: impl ToString) -> Error {
    Error::Draw(error.to_string())
}

/// The mean of each square of four RGB pixels.
fn halve(pixels: &[u8], width: usize) -> Vec<u8> {
    let mut small = vec![0; pixels.len() / 4];
    for (line, pair) in small.chunks_exact_mut(3 * width / 2).zip(pixels.chunks_exact(6 * width)) {
        let (upper, lower) = pair.split_at(3 * width);
        let squares = upper.as_chunks::<6>().0.iter().zip(lower.as_chunks::<6>().0);
        for (pixel, (a, b)) in line.as_chunks_mut::<3>().0.iter_mut().zip(squares) {
            *pixel = [0, 1, 2].map(|i| {
                ([a[i], a[i + 3], b[i], b[i + 3]].map(u16::from).iter().sum::<u16>() / 4) as u8
            });
        }
    }
    small
}

/// The 256 commonest colours and each pixel's nearest, which makes the file a third of the size.
fn to_palette(pixels: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let pixels = pixels.as_chunks::<3>().0;
    let bin = |pixel: &[u8; 3]| {
        pixel.iter().fold(0, |bin, &channel| bin << 5 | usize::from(channel >> 3))
    };
    // Taking the colour with the longest run in each bin keeps flat colours exact beside the shades at their edges.
    let mut bins = vec![(0usize, 0usize, [0; 3]); 1 << 15];
    for run in pixels.chunk_by(|a, b| a == b) {
        let (count, longest, colour) = &mut bins[bin(&run[0])];
        *count += run.len();
        if run.len() > *longest {
            (*longest, *colour) = (run.len(), run[0]);
        }
    }
    let mut used: Vec<_> = bins.into_iter().filter(|&(count, ..)| count > 0).collect();
    used.sort_by_key(|&(count, ..)| Reverse(count));
    let palette: Vec<[u8; 3]> = used.iter().take(256).map(|&(.., colour)| colour).collect();

    let mut nearest = vec![0; 1 << 15];
    for (.., colour) in &used {
        let distance = |&index: &usize| -> u32 {
            (0..3).map(|i| u32::from(palette[index][i].abs_diff(colour[i])).pow(2)).sum()
        };
        nearest[bin(colour)] = (0..palette.len()).min_by_key(distance).unwrap_or(0) as u8;
    }
    (palette.concat(), pixels.iter().map(|pixel| nearest[bin(pixel)]).collect())
}
