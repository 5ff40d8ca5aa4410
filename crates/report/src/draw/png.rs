//! A chart's SVG as a PNG.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use super::font::FILES;
use crate::Error;

/// Pixels to each of the SVG's, so that it is sharp on a slide.
const ZOOM: f32 = 1.5;

pub fn of(svg: &str) -> Result<Vec<u8>, Error> {
    let resolvers = Resolvers { font: &Embedded, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers).map_err(failed)?;
    let size = tree.size().to_int_size().scale_by(ZOOM).expect("a chart is not empty");
    let mut pixels = Pixmap::new(size.width(), size.height()).expect("a chart fits a slide");
    resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut pixels.as_mut());
    pixels.encode_png().map_err(failed)
}

fn failed(error: impl ToString) -> Error {
    Error::Draw(error.to_string())
}

/// The program's own fonts and no others, so that every machine draws the same.
struct Embedded;

impl FontResolver for Embedded {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey((font.weight() > 400).into()))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        Some(FontData::new(FILES[key.0 as usize](), 0))
    }
}
