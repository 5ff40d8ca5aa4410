//! Reading one column of a CSV or TSV table.

use std::io::Read;

use super::FileProblem;
use super::collect::Collector;
use super::lines::Lines;
use super::problem::Fault;
use super::rows::{Row, Separator};

/// Collects the cells at `column` of the rows below `header`.
pub(super) fn read_column(
    lines: &mut Lines<impl Read>,
    separator: Separator,
    header: &Row,
    column: usize,
    keys: &mut Collector,
) -> Result<(), Fault> {
    let mut row = Row::default();
    while row.line < header.line && row.read(lines, separator)? {}

    // Some exporters end only the header, or only the rows, with a separator. So the first row
    // may differ from the header by blank cells, and sets the width for the rest.
    let narrowest = header.used_width().max(column + 1);
    let mut width = None;
    while row.read(lines, separator)? {
        // Joining exports leaves their headers among the rows.
        let repeats_header = header.width() > 1 && row.cells().eq(header.cells());
        let key = if repeats_header || row.used_width() == 0 {
            &[]
        } else {
            let fits = match width {
                Some(width) => row.width() == width,
                None => row.width() >= narrowest && row.used_width() <= header.width(),
            };
            if !fits {
                let (found, expected) = (row.width(), width.unwrap_or(header.width()));
                return Err(FileProblem::RaggedRow { found, expected }.at(row.line));
            }
            width = Some(row.width());
            row.cell(column)
        };
        keys.push(key).map_err(|problem| problem.at(row.line))?;
    }
    Ok(())
}
