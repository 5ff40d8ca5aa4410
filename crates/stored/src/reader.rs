//! The second step: recognising one file, and yielding its filters.

use std::fmt;

use crate::database::LiveTable;
use crate::error::{Problem, Result};
use crate::facts::Facts;
use crate::filter::{Content, Format, Place, StoredFilter};
use crate::input::Input;
use crate::parquet::{Chunks, NO_FOOTER};
use crate::route::Order;
use crate::table::{LEVELDB_MAGIC, ROCKSDB_MAGIC};
use crate::{java, redis, table};

/// Enough of either end of a file for any format's header or footer.
const END_BYTES: u64 = 128;

/// The filters of one file. A Parquet file's are read as they are asked for, row group by row
/// group; any other file has exactly one.
pub struct Reader(Source);

enum Source {
    Parquet(Box<Chunks>),
    Single(Option<Box<StoredFilter>>),
}

impl Reader {
    pub(crate) fn new(file: &str, input: Input, live: Option<&LiveTable>) -> Result<Self> {
        let head = input.read_up_to(0, END_BYTES, "the header")?;
        let tail =
            input.read_up_to(input.len().saturating_sub(END_BYTES), END_BYTES, "the footer")?;
        let java = java::Header::parse(&head).ok();
        let whole_file = |format, facts, filter| StoredFilter {
            place: Place::new(file, format),
            facts,
            content: Content::Present(filter),
        };
        let chain = |format, (facts, filter)| whole_file(format, Facts::Chain(facts), filter);

        let stored = if head.starts_with(b"PAR1") && tail.ends_with(b"PAR1") {
            return Ok(Self(Source::Parquet(Box::new(Chunks::open(file, input)?))));
        } else if tail.ends_with(&ROCKSDB_MAGIC) || tail.ends_with(&LEVELDB_MAGIC) {
            read_table(file, &input, &tail, live)?
        } else if head.starts_with(redis::DUMP_MAGIC) {
            chain(Format::RedisDump, redis::read_dump(&input)?)
        } else if let Some(header) = java.as_ref().filter(|h| h.file_len() == input.len()) {
            whole_file(header.format, Facts::None, header.read(&input)?)
        } else if redis::is_scan_dump(&head) {
            chain(Format::RedisScanDump, redis::read_scan_dump(&input)?)
        } else {
            let java_len = java.filter(java::Header::is_typical).map(|header| header.file_len());
            return Err(diagnose(file, &head, &tail, java_len.map(|len| len > input.len())));
        };
        Ok(Self(Source::Single(Some(Box::new(stored)))))
    }

    /// The columns of a Parquet file, as [`Place::column`] names them. Other files have none.
    pub fn columns(&self) -> &[String] {
        match &self.0 {
            Source::Parquet(chunks) => &chunks.columns,
            Source::Single(_) => &[],
        }
    }

    /// Skips a Parquet file's other columns without reading them. Other files are unaffected.
    pub fn only_column(mut self, column: &str) -> Self {
        if let Source::Parquet(chunks) = &mut self.0 {
            chunks.only_column = Some(column.to_owned());
        }
        self
    }
}

impl Iterator for Reader {
    type Item = StoredFilter;

    fn next(&mut self) -> Option<StoredFilter> {
        match &mut self.0 {
            Source::Parquet(chunks) => chunks.next(),
            Source::Single(stored) => stored.take().map(|stored| *stored),
        }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

fn read_table(
    file: &str,
    input: &Input,
    tail: &[u8],
    live: Option<&LiveTable>,
) -> Result<StoredFilter> {
    let Some(live) = live else { return table::read(file, input, tail, Order::of(None)) };
    let mut stored = table::read(file, input, tail, live.key_range.as_ref().map(|r| r.order))?;
    stored.place.level = Some(live.level);
    stored.place.column_family = live.column_family.clone();
    Ok(stored)
}

/// The likely reason why no reader took a file. `is_short_java` is given if it starts like a Guava
/// or Spark filter, and tells whether it is too short for that rather than too long.
fn diagnose(file: &str, head: &[u8], tail: &[u8], is_short_java: Option<bool>) -> Problem {
    const PLAIN_TABLE: [u8; 8] = 0x8242_2296_63bf_9564_u64.to_le_bytes();
    const CUCKOO_TABLE: [u8; 8] = 0x9267_89d0_c5f1_7873_u64.to_le_bytes();
    match head {
        [] => Problem::Empty,
        [b'P', b'A', b'R', b'E', ..] => Problem::Encrypted("the Parquet footer"),
        [b'P', b'A', b'R', b'1', ..] => NO_FOOTER,
        [b'O', b'R', b'C', ..] => Problem::Unsupported("ORC"),
        [b'R', b'E', b'D', b'I', b'S', b'0', ..] => {
            Problem::Unsupported("a whole Redis snapshot, unlike the DUMP of one key,")
        }
        [0x07, 0x81, ..] => Problem::Unsupported("a Redis value other than a Bloom filter"),
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            Problem::Unsupported("a compressed archive")
        }
        [0xac, 0xed, 0, 5, ..] => Problem::Unsupported("Java serialisation, unlike writeTo,"),
        _ if tail.ends_with(&PLAIN_TABLE) || tail.ends_with(&CUCKOO_TABLE) => {
            Problem::Unsupported("a RocksDB table that is not block-based")
        }
        _ if tail.ends_with("🪳🪳".as_bytes()) => Problem::Unsupported("Pebble's table format"),
        // A table has no header, so without its footer only its name is left to go by.
        _ if file.ends_with(".sst") || file.ends_with(".ldb") => {
            Problem::Cut("a table's footer is missing, unless the table is encrypted")
        }
        _ => match is_short_java {
            Some(true) => Problem::Cut("it starts like a Guava or Spark filter of a greater size"),
            Some(false) => Problem::Unsupported("a Guava or Spark filter with more bytes after it"),
            None => Problem::Unrecognised,
        },
    }
}
