//! Charts, Markdown and HTML from bloomlab's results.
//!
//! Rows become findings (`findings`) and charts (`chart`), both plain values. They are put into one
//! `document`, which is written as Markdown and as HTML, while `draw` turns each chart into SVG and
//! PNG. Nothing here touches the disk, and the same input always gives the same bytes.
//!
//! ```
//! use bloomlab_results::{Row, Run};
//!
//! let files = bloomlab_report::render(&Run::default(), &[Row::default()], &|_| None)?;
//! assert!(files.iter().any(|file| file.name == "index.html"));
//! # Ok::<(), bloomlab_report::Error>(())
//! ```
//!
//! # Extending it
//!
//! - **A way to fail** is a variant of `Outcome` or `Cause` in `findings/`, and its words.
//! - **A rule of thumb** is one function in `findings/rules.rs`, and its place in
//!   `findings::conclude`.
//! - **A kind of chart** is a variant of `ChartKind` and the measures that it plots, in
//!   `chart/measure.rs`. Series, panels, axes and the legend follow from those. If its point is not a
//!   verdict, word it in `chart/claim.rs`.
//! - **The pages' script and style** are in `assets/`. `just test-pages` tests them in Chromium.
//!
//! The `samples` example writes a report of each kind from made-up rows, to check by eye.

#![forbid(unsafe_code)]

mod accuracy;
mod advice;
mod axes;
mod changes;
mod chart;
mod columns;
mod command;
mod document;
mod draw;
mod findings;
pub mod format;
mod group;
mod index;
pub mod lsm;
mod prose;
mod rates;
mod sections;
mod speed;
mod stored;
mod table;

use bloomlab_results::Asked;

pub use accuracy::{charts, conclusion, render};
pub use advice::{advice_charts, render_advice};
pub use changes::{conclude_changes, summarise_changes};
pub use index::{IndexEntry, render_index};
pub use speed::{render_speed, speed_conclusion};
pub use stored::{render_stored, stored_charts};

/// The formula at any setting, without measuring. It gives nothing where it is not known.
pub type Theory<'a> = &'a (dyn Fn(&Asked) -> Option<Prediction> + Sync);

/// What a setting would build, and its rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// Bits of memory.
    pub m: u64,
    /// Probes per key, if there is such a number.
    pub k: Option<u32>,
    /// The rate under ideal hashing.
    pub fpr: f64,
}

/// One file of a report folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its name, without any folder.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// Why a report could not be made. No rows, however odd, cause this.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The drawing library failed.
    #[error("could not draw a chart: {0}")]
    Draw(String),
}
