//! The page above the report folders.

use bloomlab_results::{Analysis, Origin, Row, Run, RunKind, SpeedRow};

use crate::document::{Block, Document, Span};
use crate::{Error, File, accuracy, sections, speed};

/// One report, as the index needs it.
#[derive(Clone, Debug)]
pub struct IndexEntry {
    /// The name of its folder, which lies beside the index.
    pub folder: String,
    /// Its provenance.
    pub run: Run,
    /// Its rows; empty for a speed report.
    pub rows: Vec<Row>,
    /// Its timings; empty for any other.
    pub timings: Vec<SpeedRow>,
}

const FILTER: &str = "Which filter should I use?";
const HASH: &str = "Which hash is safe?";
const SYSTEMS: &str = "Do real systems keep their promise?";
const CHANGE: &str = "What if the keys grow, or are deleted?";
const LEVELS: &str = "How many bits for each level of an LSM tree?";
const SPEED: &str = "How fast is it?";
const FORMULAS: &str = "Can I trust the formulas?";
const OTHER: &str = "What did other runs find?";

/// `README.md` and `index.html`, with each report's answer under the question that it belongs to.
pub fn render_index(entries: &[IndexEntry]) -> Result<Vec<File>, Error> {
    let lead = "Each report asks one question about filters and answers it by measuring. \
        A rate is the share of absent keys that a filter takes for present.";
    let mut page = Document {
        title: "bloomlab reports".into(),
        has_index: false,
        blocks: vec![Block::Lead(lead.into())],
    };
    for heading in [FILTER, HASH, SYSTEMS, CHANGE, LEVELS, SPEED, FORMULAS, OTHER] {
        page.section(
            heading,
            entries.iter().filter(|it| question(&it.run) == heading).flat_map(answer),
        );
    }
    Ok(page.into_files())
}

fn question(run: &Run) -> &'static str {
    match run.experiment.analysis.first() {
        _ if matches!(run.kind, RunKind::Stored { .. }) => SYSTEMS,
        _ if matches!(run.kind, RunKind::Advice { .. }) => FILTER,
        _ if run.experiment.lsm.is_some() => LEVELS,
        _ if run.kind != RunKind::Accuracy => SPEED,
        Some(Analysis::Layouts | Analysis::Variants) => FILTER,
        Some(Analysis::Hashes | Analysis::HashFloor) => HASH,
        Some(Analysis::Promises) => SYSTEMS,
        Some(Analysis::Overfilling | Analysis::Deletion) => CHANGE,
        Some(Analysis::BestK | Analysis::SmallFilters) => FORMULAS,
        None if run.origin == Origin::BuiltIn => FORMULAS,
        None => OTHER,
    }
}

fn answer(entry: &IndexEntry) -> impl Iterator<Item = Block> {
    let IndexEntry { folder, run, rows, timings } = entry;
    let mut heading =
        vec![Span::ReportLink { title: sections::title(run), folder: folder.clone() }];
    heading.push(Span::Text(format!(" {}", run.experiment.question)));
    for (label, _) in sections::warnings(run) {
        heading.extend([Span::Text(" ".into()), Span::Strong(format!("{label}."))]);
    }
    let answer = match &run.kind {
        RunKind::Accuracy => accuracy::conclusion(run, rows),
        RunKind::Speed { .. } => speed::speed_conclusion(run, timings),
        RunKind::Advice { advice } => advice.conclusion.clone(),
        RunKind::Stored { inspection } => inspection.conclusion(),
        RunKind::Lsm { conclusion, .. } => conclusion.clone(),
    };
    [Block::Paragraph(heading)].into_iter().chain(Block::list([vec![Span::Text(answer)]]))
}
