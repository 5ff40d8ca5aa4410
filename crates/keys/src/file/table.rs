//! Reading one column of a CSV or TSV table.

use std::io::Read;

use super::FileProblem;
use super::collect::Collector;
use super::furniture::{is_row_count, is_rule, is_totals};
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
    let mut is_ruled = false;
    // A row that looks like totals is data if the table goes on below it.
    let mut held_back: Option<Row> = None;
    while row.read(lines, separator)? {
        let is_rule = width.is_none() && is_rule(&row);
        is_ruled |= is_rule;
        // Joining exports leaves their headers among the rows.
        let repeats_header = header.width() > 1 && row.cells().eq(header.cells());
        if is_rule || repeats_header || row.used_width() == 0 || (is_ruled && is_row_count(&row)) {
            keys.skip()?;
            continue;
        }
        let fits = match width {
            Some(width) => row.width() == width,
            None => row.width() >= narrowest && row.used_width() <= header.width(),
        };
        if !fits {
            let (found, expected) = (row.width(), width.unwrap_or(header.width()));
            return Err(FileProblem::RaggedRow { found, expected }.at(row.line));
        }
        width = Some(row.width());
        if let Some(data) = held_back.take() {
            keys.push(data.cell(column)).map_err(|problem| problem.at(data.line))?;
        }
        if is_totals(&row) {
            held_back = Some(row.clone());
        } else {
            keys.push(row.cell(column)).map_err(|problem| problem.at(row.line))?;
        }
    }
    if held_back.is_some() {
        keys.skip()?;
    }
    Ok(())
}
