//! The table of results, made as narrow as the rows allow.

use crate::document::{Block, Cell, Span, Table, TableRow};
use crate::format;

/// A column of the table of results.
pub struct Column<R> {
    heading: &'static str,
    cell: fn(&R) -> Option<Cell>,
    is_setting: bool,
}

impl<R> Column<R> {
    /// An input. If all rows agree on it, it is stated once above the table.
    pub fn setting(heading: &'static str, cell: fn(&R) -> Option<Cell>) -> Self {
        Self { heading, cell, is_setting: true }
    }

    /// An outcome. It is shown unless it is empty in every row.
    pub fn outcome(heading: &'static str, cell: fn(&R) -> Option<Cell>) -> Self {
        Self { heading, cell, is_setting: false }
    }
}

/// The table, under a paragraph with the settings that all rows share.
pub fn results<R>(rows: &[R], columns: &[Column<R>], notable: fn(&R) -> bool) -> Vec<Block> {
    let Some(first) = rows.first() else {
        return Vec::new();
    };
    let mut shared = Vec::new();
    let mut shown = Vec::new();
    for column in columns {
        let cell = (column.cell)(first);
        match (rows.iter().all(|row| (column.cell)(row) == cell), cell) {
            (true, None) => {}
            (true, Some(cell)) if column.is_setting => {
                shared.push(format!("{} = {}", column.heading.to_lowercase(), cell.text));
            }
            _ => shown.push(column),
        }
    }
    let table_row = |row| TableRow {
        cells: shown.iter().map(|column| (column.cell)(row).unwrap_or_default()).collect(),
        notable: notable(row),
    };
    let shared = match shared.is_empty() {
        true => String::new(),
        false => format!("In every row: {}. ", shared.join("; ")),
    };
    vec![
        Block::Paragraph(vec![
            Span::Text(format!("{shared}All rows and columns, at full precision, are in ")),
            Span::FileLink("results.csv", "results.csv".into()),
            Span::Text(".".into()),
        ]),
        Block::Table(Table {
            headings: shown.iter().map(|column| column.heading.into()).collect(),
            rows: rows.iter().map(table_row).collect(),
            is_results: true,
        }),
    ]
}

/// A cell with every digit of a count.
pub fn exact(n: u64) -> Cell {
    Cell::number(n as f64, format::exact_count(n))
}

/// A cell with a count, rounded if large.
pub fn count(n: u64) -> Cell {
    Cell::number(n as f64, format::count(n))
}

/// A cell with a probability.
pub fn rate(p: f64) -> Cell {
    Cell::number(p, format::rate(p))
}

/// A cell with a number to three digits.
pub fn number(x: f64) -> Cell {
    Cell::number(x, format::ratio(x))
}
