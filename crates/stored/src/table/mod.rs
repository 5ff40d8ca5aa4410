//! The filter of a LevelDB or RocksDB table file.

mod block;
mod file;
mod leveldb;
mod properties;
mod rocksdb;

use self::file::{Handle, TableFile};
pub(crate) use self::file::{LEVELDB_MAGIC, ROCKSDB_MAGIC, masked_crc32c};
use self::properties::Properties;
use crate::error::{Problem, Result};
use crate::facts::Facts;
use crate::filter::{Format, Place, StoredFilter};
use crate::input::Input;
use crate::route::{Order, Router};

/// The last of RocksDB's format versions that is known in full.
const KNOWN_VERSION: u32 = 7;
const METAINDEX: &str = "the table's list of metadata";
const UNKNOWN_ORDER: Problem = Problem::Unsupported("a query under a custom comparator");
const UNKNOWN_POLICY: Problem = Problem::Unsupported("a custom filter policy");

/// Reads a table. A LevelDB table does not name its comparator, so `order` is its database's.
pub(crate) fn read(
    file: &str,
    input: &Input,
    tail: &[u8],
    order: Option<Order>,
) -> Result<StoredFilter> {
    let table = TableFile::open(input, tail)?;
    // Later versions are read as far as they are alike. What is not alike need not be damaged.
    read_blocks(file, &table, order).map_err(|problem| {
        if table.version > KNOWN_VERSION && problem.is_damage() {
            Problem::Unsupported("this table's metadata, in a format version above 7,")
        } else {
            problem
        }
    })
}

fn read_blocks(file: &str, table: &TableFile, order: Option<Order>) -> Result<StoredFilter> {
    let blocks = block::handles(&table.metadata(table.metaindex, METAINDEX)?, METAINDEX, false)?;
    let properties = blocks.iter().find(|(name, _)| name == b"rocksdb.properties");
    let filter = blocks.iter().find_map(|(name, handle)| FilterBlock::parse(name, *handle));
    // RocksDB's format version 0 has LevelDB's footer, so the properties tell the two apart.
    match (properties, table.index) {
        (Some(&(_, handle)), _) => {
            let properties = Properties::read(table, handle)?;
            let is_partitioned = filter.is_some_and(|block| block.layout == Layout::Partitioned);
            let facts = properties.facts(table.version, is_partitioned);
            let filter = filter.map(|block| rocksdb::read(table, block, &properties, &facts));
            let column_family = properties.text("column.family.name");
            Ok(StoredFilter {
                place: Place { column_family, ..Place::new(file, Format::RocksDb) },
                facts: Facts::Table(facts),
                content: filter.transpose().into(),
            })
        }
        (None, Some(index)) => Ok(StoredFilter {
            place: Place::new(file, Format::LevelDb),
            facts: Facts::None,
            content: filter
                .map(|block| leveldb::read(table, block, index, order))
                .transpose()
                .into(),
        }),
        (None, None) => Err(Problem::Damaged(METAINDEX)),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    PerDataBlock,
    Full,
    Partitioned,
}

/// The entry for the filter in a table's list of metadata.
#[derive(Clone, Copy)]
struct FilterBlock<'a> {
    layout: Layout,
    policy: &'a [u8],
    handle: Handle,
}

impl<'a> FilterBlock<'a> {
    fn parse(name: &'a [u8], handle: Handle) -> Option<Self> {
        let dot = name.iter().position(|&byte| byte == b'.')?;
        let layout = match &name[..dot] {
            b"filter" => Layout::PerDataBlock,
            b"fullfilter" => Layout::Full,
            b"partitionedfilter" => Layout::Partitioned,
            _ => return None,
        };
        Some(Self { layout, policy: &name[dot + 1..], handle })
    }
}

/// An index out of order shows that the table has another comparator than was assumed.
fn if_sorted(router: Router) -> Result<Router> {
    if router.is_sorted() { Ok(router) } else { Err(UNKNOWN_ORDER) }
}
