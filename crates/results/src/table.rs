//! Rows as CSV that is safe to open in a spreadsheet.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A row's columns by name, in order.
pub type Record = serde_json::Map<String, Value>;

/// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first. An
/// apostrophe gets one too, so that reading can undo it.
const GUARDED: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// The columns of a struct.
pub fn record(row: &impl Serialize) -> Record {
    match serde_json::to_value(row) {
        Ok(Value::Object(record)) => record,
        _ => panic!("a row is a struct of plain values"),
    }
}

/// Writes rows under a header, which there is even without rows.
pub fn to_csv<R: Serialize + Default>(rows: &[R]) -> Vec<u8> {
    write_csv(&record(&R::default()), rows.iter().map(record))
}

pub(crate) fn write_csv(header: &Record, rows: impl IntoIterator<Item = Record>) -> Vec<u8> {
    let cell = |value: Value| match value {
        Value::Null => String::new(),
        Value::String(text) if text.starts_with(GUARDED) => format!("'{text}"),
        Value::String(text) => text,
        other => other.to_string(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = writer.write_record(header.keys()).and_then(|()| {
        rows.into_iter().try_for_each(|row| writer.write_record(row.into_values().map(cell)))
    });
    written.expect("rows of one type have the same columns");
    writer.into_inner().expect("memory can be written")
}

/// A kind of row that can be saved and read back.
pub trait Tabular: Serialize + Default {
    /// Reads one.
    fn from_line(line: Line) -> csv::Result<Self>;
}

/// A line of CSV, under its header.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    header: &'a csv::StringRecord,
    cells: &'a csv::StringRecord,
}

impl Line<'_> {
    /// The columns that a struct has fields for.
    pub fn read<T: DeserializeOwned>(self) -> csv::Result<T> {
        self.cells.deserialize(Some(self.header))
    }
}

/// Reads what [`to_csv`] wrote.
pub fn parse_csv<R: Tabular>(bytes: &[u8]) -> Result<Vec<R>, String> {
    let mut reader = csv::Reader::from_reader(bytes);
    let header = reader.headers().map_err(|error| error.to_string())?.clone();
    let columns = record(&R::default());
    if !header.iter().any(|name| columns.contains_key(name)) {
        return Err("its first line is not a header".into());
    }
    let parse = |line: csv::Result<csv::StringRecord>| {
        let line = line?;
        let mut cells: csv::StringRecord =
            line.iter().map(|cell| cell.strip_prefix('\'').unwrap_or(cell)).collect();
        cells.set_position(line.position().cloned());
        R::from_line(Line { header: &header, cells: &cells })
    };
    reader.records().map(parse).collect::<csv::Result<_>>().map_err(|error| error.to_string())
}
