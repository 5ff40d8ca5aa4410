//! Decoding a Parquet footer without trusting it.
//!
//! The `parquet` crate recurses once for each level of the schema, copies every column's path, and
//! reserves about a hundred bytes for each element that a list claims. A stack overflow or a failed
//! allocation cannot be caught, so the footer is screened first.

use std::collections::HashSet;
use std::ops::Deref;

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader};
use parquet::file::reader::ChunkReader;

use super::thrift::{self, Value};
use crate::cursor::Cursor;
use crate::error::{Problem, Result};
use crate::input::{Input, check_metadata_len};

const FOOTER: &str = "the Parquet footer";
const DAMAGED: Problem = Problem::Damaged(FOOTER);
pub(crate) const NO_FOOTER: Problem = Problem::Cut("it starts as Parquet but has no footer");
const MAX_NESTING: usize = 100;
/// Arrow's limit too.
const MAX_LIST_LEN: u64 = 1_000_000;

pub(super) struct Footer {
    pub metadata: ParquetMetaData,
    /// Counted through the file, row group by row group. The crate shows them only if it is built
    /// with a cryptography library.
    pub encrypted_chunks: HashSet<usize>,
}

/// The metadata of a Parquet file, decoded so that no footer can exhaust the stack or the memory.
pub fn parquet_metadata(file: &impl ChunkReader) -> Result<ParquetMetaData> {
    let read = |at, len| file.get_bytes(at, len as usize).map_err(|_| DAMAGED);
    Ok(decode(file.len(), read)?.metadata)
}

pub(super) fn read(input: &Input) -> Result<Footer> {
    decode(input.len(), |at, len| input.read(at, len, FOOTER))
}

fn decode<B: Deref<Target = [u8]>>(
    file_len: u64,
    read: impl Fn(u64, u64) -> Result<B>,
) -> Result<Footer> {
    let end = file_len.checked_sub(8).ok_or(DAMAGED)?;
    let tail = read(end, 8)?;
    if !tail.ends_with(b"PAR1") {
        return Err(NO_FOOTER);
    }
    let len = Cursor::new(&tail, FOOTER).le32()?.into();
    let start = end.checked_sub(len).ok_or(DAMAGED)?;
    check_metadata_len(len, FOOTER)?;
    let bytes = read(start, len)?;

    let mut screen = Screen::default();
    thrift::walk(&mut Cursor::new(&bytes, FOOTER), |path, value| screen.visit(path, value))?;
    // Decoded apart, the schema is the one that was screened, whatever the rest of the footer holds.
    let schema = ParquetMetaDataReader::decode_schema(&bytes).map_err(|_| DAMAGED)?;
    let options = ParquetMetaDataOptions::new().with_schema(schema);
    let metadata = ParquetMetaDataReader::decode_metadata_with_options(&bytes, Some(&options));
    Ok(Footer { metadata: metadata.map_err(|_| DAMAGED)?, encrypted_chunks: screen.encrypted })
}

/// An element of the schema.
#[derive(Default)]
struct Node {
    children_left: i64,
    /// The memory that its name takes in a path.
    bytes: u64,
}

#[derive(Default)]
struct Screen {
    /// From the schema's root to the element being read.
    branch: Vec<Node>,
    path_bytes: u64,
    chunks: usize,
    encrypted: HashSet<usize>,
}

impl Screen {
    /// Paths are field ids of `parquet.thrift`, from `FileMetaData` down.
    fn visit(&mut self, path: &[i16], value: Value) -> Result<()> {
        if !has_expected_type(path, value) {
            return Err(DAMAGED);
        }
        match (path, value, self.branch.last_mut()) {
            (_, Value::List(len), _) if len > MAX_LIST_LEN => {
                return Err(Problem::TooLarge(FOOTER));
            }
            ([2], Value::Struct, _) => self.enter_element()?,
            // The crate multiplies a fixed length by 8, in `i32`.
            ([2, 2], Value::Integer(len), _) if len >= 1 << 28 => return Err(DAMAGED),
            ([2, 4], Value::Binary(len), Some(node)) => node.bytes = len,
            ([2, 5], Value::Integer(children), Some(node)) => node.children_left = children,
            ([4, 1], Value::Struct, _) => self.chunks += 1,
            ([4, 1, 8 | 9], ..) => self.encrypted.extend(self.chunks.checked_sub(1)),
            _ => {}
        }
        Ok(())
    }

    /// The schema is a tree, listed depth first.
    fn enter_element(&mut self) -> Result<()> {
        let names = self.branch.iter().map(|node| node.bytes + size_of::<String>() as u64);
        self.path_bytes += names.sum::<u64>();
        check_metadata_len(self.path_bytes, "the Parquet schema")?;
        while self.branch.pop_if(|node| node.children_left <= 0).is_some() {}
        if let Some(parent) = self.branch.last_mut() {
            parent.children_left -= 1;
        }
        if self.branch.len() > MAX_NESTING {
            return Err(Problem::Unsupported("a Parquet schema nested over 100 deep"));
        }
        self.branch.push(Node::default());
        Ok(())
    }
}

/// The crate reads a field that it knows as the type that it expects, whatever the file says. It
/// would then see another schema than the screen did.
fn has_expected_type(path: &[i16], value: Value) -> bool {
    match path {
        [2 | 4 | 5 | 7] => matches!(value, Value::List(_) | Value::Struct),
        [6] | [2, 4] | [2, 10, 17 | 18, 1] => matches!(value, Value::Binary(_)),
        [1 | 3] | [2, 1..=9] | [2, 10, 5, 1 | 2] | [2, 10, 18, 2] => {
            matches!(value, Value::Integer(_))
        }
        [2, 10] | [2, 10, _] | [2, 10, 7 | 8, 2] | [2, 10, 7 | 8, 2, _] => {
            matches!(value, Value::Struct)
        }
        [2, 10, 7 | 8, 1] | [2, 10, 10, 2] => matches!(value, Value::Bool),
        [2, 10, 10 | 16, 1] => matches!(value, Value::Byte),
        _ => true,
    }
}
