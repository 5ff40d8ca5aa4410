//! Deciding from a text file's first lines whether it is a table, and where its header is.

use std::cmp::Reverse;

use super::lines::{Lines, trim};
use super::problem::Fault;
use super::rows::{Row, Separator};
use super::{FileProblem, column};

/// The `--column` value that takes each whole line, whatever the file looks like.
const WHOLE_LINES: &str = "*";

/// In order of preference: a tab is seldom part of a key, and a comma often is.
const SEPARATORS: [u8; 3] = *b"\t;,";

const SAMPLE_ROWS: usize = 200;

/// How many non-blank rows may stand above a header.
const MAX_TITLE_ROWS: usize = 30;

pub(super) enum Layout {
    /// Each line is a key.
    Lines,
    /// Each line is a key, perhaps in a spreadsheet's quotes.
    QuotedLines,
    /// The keys are in one column, below a header.
    Table { separator: Separator, header: Row, column: usize },
}

/// The layout of the file that starts with `head`. `named_table` says that it is a .csv or .tsv.
pub(super) fn detect(
    head: &[u8],
    wanted: Option<&str>,
    is_optional: bool,
    named_table: bool,
) -> Result<Layout, Fault> {
    if wanted == Some(WHOLE_LINES) {
        return Ok(Layout::Lines);
    }
    if is_full_of_nuls(head) {
        return Err(FileProblem::NotText.into());
    }
    let declared = declared_separator(head);
    let named_table = named_table || declared.is_some();
    let sample = |separator| Sample::read(head, separator, declared.is_some());
    let separators = declared.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
    let mut samples: Vec<_> = separators.into_iter().map(Some).map(sample).collect();
    samples.sort_by_key(|sample| Reverse(sample.regular_rows()));
    let evident_header = samples.iter().find_map(|s| s.evident_header(named_table));

    let Some(wanted) = wanted else {
        return match evident_header {
            Some(header) => Err(Fault::from(FileProblem::ColumnNeeded {
                columns: column::printable(header.cells()),
                has_lines: true,
            })),
            None if named_table => Ok(Layout::QuotedLines),
            None => Ok(Layout::Lines),
        };
    };
    let one_column = sample(None);
    // A title may hold the column's name too, so the row most like a header wins.
    let named = (samples.iter().chain([&one_column]))
        .flat_map(|sample| sample.headers_naming(wanted))
        .min_by_key(|&(likeness, _, header)| (likeness, header.line));
    // Without a match, the likeliest header supplies the names for the message.
    let (separator, header) = match (named, evident_header.or(one_column.rows.first())) {
        (Some((_, separator, header)), _) => (separator, header),
        (None, _) if is_optional && evident_header.is_none() => {
            return detect(head, None, false, named_table);
        }
        (None, Some(header)) => (None, header),
        (None, None) => return Err(FileProblem::Empty.into()),
    };
    let names: Vec<_> = header.cells().collect();
    let column = column::find(wanted, &names).map_err(|problem| problem.at(header.line))?;
    Ok(Layout::Table { separator, header: header.clone(), column })
}

/// UTF-16 has a NUL beside every line end. A stray NUL in a few keys is just a byte.
fn is_full_of_nuls(head: &[u8]) -> bool {
    let lines = || head.split(|&byte| byte == b'\n').filter(|l| !l.is_empty());
    2 * lines().filter(|line| line.contains(&0)).count() > lines().count()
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
