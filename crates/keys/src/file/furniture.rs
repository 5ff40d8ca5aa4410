//! Telling keys from the rows that people and tools put around them.

use super::rows::Row;

/// What a column of keys is often called, in the singular.
const COLUMN_NAMES: &str = "account address code domain email guid hash host hostname id \
    identifier ip isbn item key link mail md5 name number path phone query sha1 sha256 sku term \
    text token uid uri url user username uuid value word";

const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "итого",
    "合计",
    "合計",
    "总计",
];

/// How many keys of another shape show that an unfamiliar first line is not one of them.
const MIN_UNLIKE_KEYS: usize = 8;

/// Whether the first of a list's `lines` is the name of its column. `named_table` says that the
/// file is a .csv or the like, where that is to be expected.
pub(super) fn starts_with_header(lines: &[&[u8]], named_table: bool) -> bool {
    let [first, keys @ ..] = lines else {
        return false;
    };
    let alike = keys.iter().filter(|key| is_label(key) || is_column_name(key)).count();
    // A table's gaps are often filled with a word, such as NULL.
    let stands_out = alike <= if named_table { keys.len() / 20 } else { 0 };
    match keys.first() {
        Some(second) if is_column_name(first) => {
            stands_out || (named_table && !is_column_name(second))
        }
        _ => stands_out && is_label(first) && keys.len() >= MIN_UNLIKE_KEYS,
    }
}

/// Whether `text` is a few words, with none of the digits and signs that ids and addresses have.
pub(super) fn is_label(text: &[u8]) -> bool {
    let is_wordy = |c: char| c.is_alphabetic() || "_- ".contains(c);
    str::from_utf8(text)
        .is_ok_and(|text| text.chars().all(is_wordy) && text.contains(char::is_alphabetic))
}

/// Whether `text` is like `email`, `URLs`, `user_id`, `Customer ID` or `userId`.
fn is_column_name(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let last_word = text.rsplit(['_', ' ', '-']).next().unwrap_or_default().to_lowercase();
    let is_known = |name| [Some(&*last_word), last_word.strip_suffix('s')].contains(&Some(name));
    let is_known = COLUMN_NAMES.split(' ').any(is_known);
    let is_camel_case_id =
        text.strip_suffix("Id").is_some_and(|rest| rest.starts_with(char::is_lowercase));
    (is_known && text.len() == last_word.len())
        || ((is_known || is_camel_case_id) && is_label(text.as_bytes()))
}

/// Whether `row` is the dashes that Markdown and SQL shells draw below a header.
pub(super) fn is_rule(row: &Row) -> bool {
    let is_drawn = |cell: &[u8]| cell.iter().all(|byte| b"-+=: ".contains(byte));
    row.cells().all(is_drawn) && row.cells().any(|cell| cell.windows(3).any(|run| run == b"---"))
}

/// Whether `row` is an SQL shell's `(12 rows)`.
pub(super) fn is_row_count(row: &Row) -> bool {
    let text = row.cell(0);
    row.width() == 1 && text.starts_with(b"(") && (text.ends_with(b" rows)") || text == b"(1 row)")
}

/// Whether `row` is a word for "total" beside nothing but numbers.
pub(super) fn is_totals(row: &Row) -> bool {
    let mut filled = row.cells().filter(|cell| !cell.is_empty());
    let is_word = |cell: &[u8]| {
        // Every row is asked, and most fail this at once.
        let may_be = cell.len() <= 12 && matches!(cell[0] | 0x20, b't' | b'g' | b's' | 0x80..);
        may_be
            && TOTALS.contains(&String::from_utf8_lossy(cell).to_lowercase().trim_end_matches(':'))
    };
    let is_number = |cell: &[u8]| !String::from_utf8_lossy(cell).contains(char::is_alphabetic);
    row.width() > 1 && filled.next().is_some_and(is_word) && filled.all(is_number)
}
