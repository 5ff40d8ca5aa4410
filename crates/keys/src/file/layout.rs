//! Deciding from a text file's first lines whether it is a table, and where its header is.

use std::cmp::Reverse;

use super::furniture::{is_label, is_rule, starts_with_header};
use super::lines::{Lines, trim};
use super::problem::Fault;
use super::rows::{Row, Separator};
use super::{FileProblem, column};

/// The column name that takes each whole line, whatever the file looks like.
pub(super) const WHOLE_LINES: &str = "*";

/// In order of preference: a tab is seldom part of a key, and a comma often is. Hive writes
/// 0x01.
const SEPARATORS: [u8; 5] = *b"\x01\t;,|";

const SAMPLE_ROWS: usize = 200;

/// How many non-blank rows may stand above a header.
const MAX_TITLE_ROWS: usize = 30;

pub(super) enum Layout {
    /// Each line is a key, or each below a header.
    Lines { header_line: Option<u64> },
    /// Each line is a key, perhaps in a spreadsheet's quotes.
    QuotedLines,
    /// The keys are in one column, below a header.
    Table { separator: Separator, header: Row, column: usize },
}

/// The layout of the file that starts with `head`. `named_table` says that it is a .csv or .tsv.
/// If the column `is_optional`, a plain list is read without it.
pub(super) fn detect(
    head: &[u8],
    wanted: Option<&str>,
    is_optional: bool,
    named_table: bool,
) -> Result<Layout, Fault> {
    if wanted == Some(WHOLE_LINES) {
        return Ok(Layout::Lines { header_line: None });
    }
    let declared = declared_separator(head);
    let named_table = named_table || declared.is_some();
    let sample = |separator| Sample::read(head, separator, declared.is_some());
    let separators = declared.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
    let mut samples: Vec<_> = separators.into_iter().map(Some).map(sample).collect();
    samples.sort_by_key(|sample| Reverse(sample.regular_rows()));
    let evident_header = samples.iter().find_map(|s| s.evident_header(named_table));
    let evident_header =
        evident_header.or_else(|| samples.iter().find_map(|s| s.ragged_header(wanted.is_some())));
    let evident_header = evident_header.or(samples[0].padded_header().filter(|_| named_table));
    let one_column = sample(None);

    let Some(wanted) = wanted else {
        return match evident_header {
            Some(header) => Err(Fault::from(FileProblem::ColumnNeeded {
                columns: column::printable(header.cells()),
                has_lines: true,
            })),
            None => Ok(list_layout(head, &one_column, named_table)),
        };
    };
    // A title may hold the column's name too, so the row most like a header wins.
    let named = (samples.iter().chain([&one_column]))
        .flat_map(|sample| sample.headers_naming(wanted))
        .min_by_key(|&(likeness, _, header)| (likeness, header.line));
    // Without a match, the likeliest header supplies the names for the message.
    let (separator, header) = match (named, evident_header.or(one_column.rows.first())) {
        (Some((_, separator, header)), _) => (separator, header),
        (None, _) if is_optional && evident_header.is_none() => {
            return Ok(list_layout(head, &one_column, named_table));
        }
        (None, Some(header)) => (None, header),
        (None, None) => return Err(FileProblem::Empty.into()),
    };
    let names: Vec<_> = header.cells().collect();
    let column = column::find(wanted, &names).map_err(|problem| problem.at(header.line))?;
    Ok(Layout::Table { separator, header: header.clone(), column })
}

/// The layout of a file of one column that nobody has named.
fn list_layout(head: &[u8], one_column: &Sample, named_table: bool) -> Layout {
    let lines = head.split(|byte| b"\r\n".contains(byte)).map(trim).filter(|line| !line.is_empty());
    let lines: Vec<_> = lines.take(SAMPLE_ROWS).collect();
    let is_quoted = |line: &&[u8]| matches!(line, [b'"', .., b'"']);
    // Tools that quote every key often leave the header bare.
    let has_quotes = named_table || (lines.len() > 1 && lines[1..].iter().all(is_quoted));
    let cells: Vec<_> = one_column.rows.iter().map(|row| row.cell(0)).collect();
    let has_header = starts_with_header(&cells, has_quotes);
    let is_ruled =
        matches!(&one_column.rows[..], [name, rule, ..] if is_label(name.cell(0)) && is_rule(rule));
    match one_column.rows.first() {
        Some(header) if is_ruled || (has_header && has_quotes) => {
            Layout::Table { separator: None, header: header.clone(), column: 0 }
        }
        Some(header) if has_header => Layout::Lines { header_line: Some(header.line) },
        _ if named_table || (has_quotes && is_quoted(&lines[0])) => Layout::QuotedLines,
        _ => Layout::Lines { header_line: None },
    }
}

/// The separator that Excel's `sep=;` first line declares.
fn declared_separator(head: &[u8]) -> Option<u8> {
    let first = head.split(|byte| b"\r\n".contains(byte)).next()?;
    match trim(first).to_ascii_lowercase()[..] {
        [b's', b'e', b'p', b'='] if first.ends_with(b"\t") => Some(b'\t'),
        [b's', b'e', b'p', b'=', separator] | [b'"', b's', b'e', b'p', b'=', separator, b'"'] => {
            Some(separator)
        }
        _ => None,
    }
}

/// How much a row that holds the wanted name is like a header; the best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    SeveralNamesOverMatchingRows,
    SeveralNames,
    OneNameOverMatchingRows,
    OneName,
}

/// The first non-blank rows, as one separator splits them.
struct Sample {
    separator: Separator,
    rows: Vec<Row>,
    /// The commonest width above 1, or 0 if no row has several cells.
    width: usize,
}

impl Sample {
    fn read(head: &[u8], separator: Separator, skip_first_line: bool) -> Self {
        let (mut lines, mut row, mut rows) = (Lines::new(head), Row::default(), Vec::new());
        // A fault only ends the sample: the separator may be wrong, or the file no table at all.
        while rows.len() < SAMPLE_ROWS && row.read(&mut lines, separator).unwrap_or(false) {
            if row.filled() > 0 && !(skip_first_line && row.line == 1) {
                rows.push(row.clone());
            }
        }
        let widths = rows.iter().map(Row::width).filter(|&width| width > 1);
        let width = widths.max_by_key(|&width| (count_of_width(&rows, width), width));
        Self { separator, width: width.unwrap_or(0), rows }
    }

    fn regular_rows(&self) -> usize {
        count_of_width(&self.rows, self.width)
    }

    /// The header, if these rows are a table of several columns and not keys with separators in.
    fn evident_header(&self, named_table: bool) -> Option<&Row> {
        let spans_table = |row: &Row| row.width() >= self.width && row.filled() > 1;
        let titles = self.rows.iter().position(spans_table)?;
        let (header, rows) = (&self.rows[titles], self.rows.len() - titles);
        let regular = count_of_width(&self.rows[titles..], self.width);
        let is_address = |cell: &[u8]| cell.contains(&b'@') || cell.windows(3).any(|w| w == b"://");
        let is_table = if titles > MAX_TITLE_ROWS {
            false
        } else if header.cells().any(is_address) {
            // Not a header, so only a table if every single row says so.
            regular == self.rows.len() && (rows > 1 || named_table)
        } else if named_table {
            titles == 0 || (rows > 1 && 2 * regular > rows)
        } else {
            rows > 1 && rows >= titles && 10 * regular >= 9 * rows
        };
        is_table.then_some(header)
    }

    /// The first row, if these rows are a table even though their widths differ. Less shows that
    /// where a table `is_expected`.
    fn ragged_header(&self, is_expected: bool) -> Option<&Row> {
        let [first, _, ..] = &self.rows[..] else {
            return None;
        };
        let is_url = |cell: &[u8]| cell.windows(3).any(|run| run == b"://");
        let has_cells = |row: &&Row| row.filled() > 1 && !is_url(row.cell(0));
        let has_names =
            first.filled() > 1 && first.cells().all(|cell| cell.is_empty() || is_label(cell));
        let split = self.rows.iter().filter(|row| row.width() > 1).count();
        let is_table = match (has_names, is_expected) {
            (true, true) => 2 * split > self.rows.len(),
            (true, false) => 10 * split >= 9 * self.rows.len(),
            (false, true) => 2 * self.rows.iter().filter(has_cells).count() > self.rows.len(),
            (false, false) => false,
        };
        is_table.then_some(first)
    }

    /// The first row, if every row is one cell and a separator, which must not join the key.
    fn padded_header(&self) -> Option<&Row> {
        let is_padded = |row: &Row| row.width() > 1 && row.filled() == 1;
        self.rows.first().filter(|_| self.rows.iter().all(is_padded))
    }

    /// The rows that could be a header with the column `wanted`.
    fn headers_naming(&self, wanted: &str) -> impl Iterator<Item = (Likeness, Separator, &Row)> {
        let candidates = self.rows.iter().enumerate().take(MAX_TITLE_ROWS + 1);
        candidates.filter_map(move |(at, row)| {
            let splits = row.width() > 1 || self.separator.is_none();
            if !splits || column::matches(wanted, row.cells()).is_empty() {
                return None;
            }
            // Below rows as full as itself, it is data that happens to equal the name. Titles
            // often have two cells ("Exported by,Ann"), so a narrow table gets some leeway.
            let as_full = |above: &&Row| row.filled() > 1 && above.filled() >= row.filled();
            let leeway = if row.filled() == 2 { 2 } else { 0 };
            if self.rows[..at].iter().rev().take_while(as_full).count() > leeway {
                return None;
            }
            let matching = (self.rows.get(at + 1)).is_none_or(|next| next.width() == row.width());
            let likeness = match (row.filled() > 1, matching) {
                (true, true) => Likeness::SeveralNamesOverMatchingRows,
                (true, false) => Likeness::SeveralNames,
                (false, true) => Likeness::OneNameOverMatchingRows,
                (false, false) => Likeness::OneName,
            };
            Some((likeness, self.separator, row))
        })
    }
}

fn count_of_width(rows: &[Row], width: usize) -> usize {
    rows.iter().filter(|row| row.width() == width).count()
}
