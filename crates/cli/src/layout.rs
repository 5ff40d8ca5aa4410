//! Fitting tables and prose into 100 columns of plain text.

use bloomlab_results::group_by;
use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets};
use itertools::Itertools;

use crate::output::printable;

/// Spaces after each column.
const GAP: u16 = 2;

/// The last gap counts, but is not printed.
const WIDTH: u16 = 100 + GAP;

/// A heading, and the text of a row under it. A column with no text is left out.
pub type Column<'a, R> = (&'a str, &'a dyn Fn(&R) -> String);

/// A column as text.
struct Filled<'a> {
    heading: &'a str,
    cells: Vec<String>,
    width: usize,
    /// How many of the cells are distinct.
    values: usize,
}

/// `settings` that are the same in every row go on one line above the table. If it is still too
/// wide, so do others, and there is one table for each combination of their values.
pub fn table<R>(rows: &[R], settings: &[Column<R>], results: &[Column<R>]) -> String {
    let (settings, results) = (fill(rows, settings), fill(rows, results));
    let mut kept: Vec<&Filled> = settings.iter().filter(|column| column.values > 1).collect();
    // The most width saved for the fewest tables.
    let saving = |column: &Filled| 1000 * (column.width + usize::from(GAP)) / column.values;
    while total_width(kept.iter().copied().chain(&results)) > WIDTH.into()
        && let Some(place) = (0..kept.len()).rev().max_by_key(|&place| saving(kept[place]))
    {
        kept.remove(place);
    }
    let is_above = |column: &&Filled| kept.iter().all(|kept| kept.heading != column.heading);
    let above: Vec<&Filled> = settings.iter().filter(is_above).collect();
    kept.extend(&results);

    let caption = |&row: &usize| {
        let stated = above.iter().filter(|column| !column.cells[row].is_empty());
        stated.map(|column| format!("{} {}", column.heading, column.cells[row])).join(", ")
    };
    let groups = group_by(0..rows.len(), caption);
    let tables = groups.iter().map(|rows| match caption(&rows[0]).as_str() {
        "" => grid(&kept, rows),
        caption => format!("{}\n{}", paragraph(caption), grid(&kept, rows)),
    });
    tables.collect::<Vec<_>>().join("\n")
}

/// Text wrapped to the tables' width.
pub fn paragraph(text: &str) -> String {
    let mut table = plain_table();
    table.add_row([printable(text)]);
    text_of(table)
}

fn fill<'a, R>(rows: &[R], columns: &[Column<'a, R>]) -> Vec<Filled<'a>> {
    let filled = columns.iter().filter_map(|&(heading, text)| {
        let cells: Vec<String> = rows.iter().map(|row| printable(&text(row))).collect();
        // Bytes are never fewer than the columns that they take, whatever the script.
        let longest = cells.iter().map(String::len).max().filter(|&longest| longest > 0)?;
        let values = cells.iter().unique().count();
        Some(Filled { heading, cells, width: longest.max(heading.len()), values })
    });
    filled.collect()
}

fn total_width<'a>(columns: impl Iterator<Item = &'a Filled<'a>>) -> usize {
    columns.map(|column| column.width + usize::from(GAP)).sum()
}

fn grid(columns: &[&Filled], rows: &[usize]) -> String {
    let mut table = plain_table();
    table.set_header(columns.iter().map(|column| column.heading));
    table.add_rows(rows.iter().map(|&row| columns.iter().map(move |column| &column.cells[row])));
    // A number broken over two lines misleads, so only the widest column, prose or a path, wraps.
    let wrapping = (0..columns.len()).max_by_key(|&place| columns[place].width);
    for (_, column) in table.column_iter_mut().enumerate().filter(|found| Some(found.0) != wrapping)
    {
        column.set_constraint(ColumnConstraint::ContentWidth);
    }
    text_of(table)
}

fn plain_table() -> Table {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(WIDTH);
    table
}

fn text_of(mut table: Table) -> String {
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, GAP)));
    table.trim_fmt() + "\n"
}
