//! The page above the report folders.

use bloomlab_results::{Row, Run, SpeedRow};

use crate::document::{Block, Document, Span};
use crate::{Error, File, findings, sections};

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

/// `README.md` and `index.html`, with each report's question and headline finding.
pub fn render_index(entries: &[IndexEntry]) -> Result<Vec<File>, Error> {
    let lead = "Each report asks one question about Bloom filters and answers it by measuring.";
    let mut blocks = vec![Block::Lead(lead.into())];
    for entry in entries {
        let mut heading = vec![Span::ReportLink {
            title: sections::title(&entry.run),
            folder: entry.folder.clone(),
        }];
        heading.push(Span::Text(format!(" {}", entry.run.experiment.question)));
        for (label, _) in sections::warnings(&entry.run) {
            heading.extend([Span::Text(" ".into()), Span::Strong(format!("{label}."))]);
        }
        blocks.push(Block::Paragraph(heading));
        blocks.extend(Block::list(headline(entry).map(|text| vec![Span::Text(text)])));
    }
    Ok(Document { title: "bloomlab reports".into(), blocks }.into_files())
}

fn headline(entry: &IndexEntry) -> Option<String> {
    if sections::machine(&entry.run).is_some() {
        return Some(crate::speed_conclusion(&entry.run, &entry.timings));
    }
    let rows: Vec<&Row> = entry.rows.iter().collect();
    let findings = findings::conclude(&entry.run, &rows).findings;
    findings.first().map(|finding| format!("{} {}", finding.claim, finding.support))
}
