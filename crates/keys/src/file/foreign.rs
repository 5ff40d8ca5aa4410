//! Recognising files that are not keys, so that none is read as lines of junk.

use serde::de::IgnoredAny;

use super::FileProblem;
use super::lines::without_mark;

/// How many of a file's first bytes are enough to recognise it.
pub(super) const PEEK_BYTES: u64 = 4096;

pub(super) const GZIP: &[u8] = b"\x1f\x8b";
pub(super) const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

const UNPACK: &str = "unpack it, or pack it once with gzip or zstd";
const EXTRACT: &str = "extract the key file";
const EXPORT: &str = "export the keys as lines, CSV or Parquet";
const AS_UTF8: &str = "save it as UTF-8 text";

/// Where a format's signature stands, the signature, the format's name, and the fix.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (0, GZIP, "an archive inside an archive", UNPACK),
    (0, ZSTD, "an archive inside an archive", UNPACK),
    (0, b"\x04\x22\x4d\x18", "an LZ4 archive", UNPACK),
    (0, b"\x02\x21\x4c\x18", "an LZ4 archive", UNPACK),
    (0, b"\xfd7zXZ", "an xz archive", UNPACK),
    (4, b"1AY&SY", "a bzip2 archive", UNPACK),
    (0, b"\xff\x06\0\0sNaPpY", "a Snappy archive", UNPACK),
    (0, b"\x82SNAPPY\0", "a Snappy archive", UNPACK),
    (0, b"\x89LZO\0", "an LZO archive", UNPACK),
    (0, b"\x1f\x9d", "a compress (.Z) archive", UNPACK),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive", EXTRACT),
    (0, b"Rar!\x1a\x07", "a RAR archive", EXTRACT),
    (256, b"\0ustar", "a tar archive", EXTRACT),
    (0, b"PK\x03\x04", "a zip archive or an .xlsx workbook", "unpack it or save it as CSV"),
    (0, b"\xd0\xcf\x11\xe0", "an .xls workbook", "save it as CSV"),
    (0, b"\xff\xfe\0\0", "UTF-32 text", AS_UTF8),
    (0, b"\0\0\xfe\xff", "UTF-32 text", AS_UTF8),
    (0, b"PAR1\x15", "Parquet", "build with the cargo feature parquet, or export the keys as CSV"),
    (0, b"PARE", "encrypted Parquet", EXPORT),
    (0, b"Obj\x01", "an Avro file", EXPORT),
    (0, b"ORC", "an ORC file", EXPORT),
    (0, b"ARROW1\0", "an Arrow or Feather file", EXPORT),
    (0, b"FEA1", "an Arrow or Feather file", EXPORT),
    (0, b"\x93NUMPY", "a NumPy array", EXPORT),
    (0, b"\x89HDF\r\n", "an HDF5 file", EXPORT),
    (0, b"\x80\x04\x95", "a Python pickle", EXPORT),
    (0, b"\x80\x05\x95", "a Python pickle", EXPORT),
    (0, b"SQLite format 3\0", "an SQLite database", EXPORT),
    (8, b"DUCK", "a DuckDB database", EXPORT),
    (0, b"REDIS00", "a Redis snapshot", EXPORT),
    (0, b"%PDF-", "a PDF document", EXPORT),
];

/// How some texts that are not lists start, in lower case.
const OPENINGS: &[(&str, &str)] = &[
    ("<?xml", "XML"),
    ("<!doctype html", "HTML"),
    ("<html", "HTML"),
    ("<table", "HTML"),
    ("['", "a Python list"),
    ("{'", "a Python set or dictionary"),
    ("+--", "a table drawn for a terminal"),
    ("┌─", "a table drawn for a terminal"),
    ("-- mysql dump", "an SQL dump"),
    ("--\n-- postgresql database dump", "an SQL dump"),
    ("version https://git-lfs.", "a Git LFS pointer to a file that was not fetched"),
];

/// Refuses a binary format that starts with `first`.
pub(super) fn check_signature(first: &[u8]) -> Result<(), FileProblem> {
    let matches = |&&(at, signature, ..): &&(usize, &[u8], _, _)| {
        // A list of words may start with ORCHID.
        let could_be_a_key = signature.iter().all(u8::is_ascii_alphanumeric);
        first.get(at..).is_some_and(|rest| rest.starts_with(signature))
            && (!could_be_a_key || control_bytes(first) > 1)
    };
    match SIGNATURES.iter().find(matches) {
        Some(&(.., format, fix)) => Err(FileProblem::Unsupported { format, fix }),
        None => Ok(()),
    }
}

/// Refuses a file that starts with `first` and is neither a list nor a table.
pub(super) fn check_text(first: &[u8]) -> Result<(), FileProblem> {
    if is_binary(first) {
        return Err(FileProblem::NotText);
    }
    let text = without_mark(first).trim_ascii_start();
    let opens = |(opening, _): &&(&str, _)| {
        text.get(..opening.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(opening.as_bytes()))
    };
    match json_format(text).or(OPENINGS.iter().find(opens).map(|&(_, format)| format)) {
        Some(format) => Err(FileProblem::NotAList { format }),
        None => Ok(()),
    }
}

/// UTF-16 has a NUL beside every line end, and one in twelve packed or random bytes is a control
/// byte. A stray one in a few keys is just a byte.
fn is_binary(first: &[u8]) -> bool {
    let lines = || first.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    let is_utf8 = str::from_utf8(first).err().is_none_or(|error| error.error_len().is_none());
    2 * lines().filter(|line| line.contains(&0)).count() > lines().count()
        || (!is_utf8 && control_bytes(first) > (first.len() / 25).max(1))
}

/// How many bytes are neither text, spacing, an escape nor a separator of fields.
fn control_bytes(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| matches!(byte, 0 | 2..=8 | 0x0e..=0x1a | 0x7f)).count()
}

/// `{user1}:cart` and `[::1]` are keys, so the text has to parse: to the end of a line, or as far
/// as it was peeked.
fn json_format(text: &[u8]) -> Option<&'static str> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    let rest = match values.next()? {
        Ok(_) => &text[values.byte_offset()..],
        Err(error) if error.is_eof() => &[],
        Err(_) => return None,
    };
    let ends_line =
        matches!(rest.iter().find(|byte| !b" \t".contains(byte)), None | Some(b'\n' | b'\r'));
    let has_escapes = || text.contains(&b'\\');
    match (text[0], rest.trim_ascii_start().first()) {
        _ if !ends_line => None,
        (b'[', None) => Some("a JSON array"),
        (b'{', None) => Some("JSON"),
        (b'[' | b'{', Some(b'[' | b'{')) => Some("JSON Lines"),
        // Without escapes, JSON strings read the same as a spreadsheet's quoted cells.
        (b'"', Some(b'"'))
            if has_escapes() && values.all(|v| v.err().is_none_or(|e| e.is_eof())) =>
        {
            Some("JSON Lines")
        }
        _ => None,
    }
}
