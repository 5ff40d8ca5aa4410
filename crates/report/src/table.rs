//! The table of results, made as narrow as the rows allow.

use crate::document::{Block, Cell, Priority, Span, Table, TableRow};
use crate::format;
use crate::rates::{self, Show};

/// A column of the table of results.
pub struct Column<R> {
    heading: &'static str,
    cell: CellOf<R>,
    is_setting: bool,
}

type CellOf<R> = Box<dyn Fn(&R) -> Option<Cell>>;

impl<R: 'static> Column<R> {
    /// An input. If all rows agree on it, it is stated once above the table.
    pub fn setting(heading: &'static str, cell: fn(&R) -> Option<Cell>) -> Self {
        Self { heading, cell: Box::new(cell), is_setting: true }
    }

    /// An outcome. It is shown unless it is empty in every row.
    pub fn outcome(heading: &'static str, cell: fn(&R) -> Option<Cell>) -> Self {
        Self { is_setting: false, ..Self::setting(heading, cell) }
    }

    /// An outcome that is a probability, in the one style that suits all the rows.
    pub fn rate(heading: &'static str, rows: &[R], rate: fn(&R) -> Option<f64>) -> Self {
        let show = rates::style(rows.iter().filter_map(rate));
        Self::styled(heading, show, move |row, show| rate(row).map(|p| Cell::number(p, show(p))))
    }

    /// An outcome that writes its rates in a given style.
    pub fn styled(
        heading: &'static str,
        show: Show,
        cell: impl Fn(&R, Show) -> Option<Cell> + 'static,
    ) -> Self {
        Self { heading, cell: Box::new(move |row| cell(row, show)), is_setting: false }
    }
}

/// The table, under a paragraph with the settings that all rows share. `about` gives a row's
/// citation and whether it fails, and `source` ends every citation.
pub fn results<R>(
    rows: &[R],
    columns: &[Column<R>],
    about: impl Fn(&R) -> (String, bool),
    source: String,
) -> Vec<Block> {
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
    let table_row = |row| {
        let cells = shown.iter().map(|column| (column.cell)(row).unwrap_or_default()).collect();
        let (citation, fails) = about(row);
        let priority = if fails { Priority::Failing } else { Priority::Ordinary };
        TableRow { cells, priority, citation }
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
            source: Some(source),
        }),
    ]
}

/// A cell with every digit of a count.
pub fn exact(n: u64) -> Cell {
    Cell::number(n as f64, format::exact_count(n))
}

/// A cell with a number to three digits.
pub fn number(x: f64) -> Cell {
    Cell::number(x, format::ratio(x))
}
