//! A RocksDB table's properties.

use std::ops::Range;

use super::block;
use super::file::{Handle, TableFile};
use crate::cursor::{Cursor, printable};
use crate::error::Result;
use crate::facts::TableFacts;

const PROPERTIES: &str = "the table's list of properties";

pub(super) struct Properties {
    block: Vec<u8>,
    entries: Vec<(Vec<u8>, Range<usize>)>,
}

impl Properties {
    pub fn read(table: &TableFile, handle: Handle) -> Result<Self> {
        // Ingesting a table may overwrite this value, which was 0, and leave the checksum as it is.
        let block = table.mended_metadata(handle, PROPERTIES, |block| {
            let entries = block::entries(block, PROPERTIES).unwrap_or_default();
            if let Some(value) = find(&entries, "external_sst_file.global_seqno") {
                block[value].fill(0);
            }
        })?;
        Ok(Self { entries: block::entries(&block, PROPERTIES)?, block })
    }

    pub fn facts(&self, format_version: u32, is_partitioned: bool) -> TableFacts {
        let whole_keys = self.text("block.based.table.whole.key.filtering");
        TableFacts {
            format_version,
            entries: self.number("num.entries"),
            filter_entries: self.number("num.filter_entries"),
            filter_bytes: self.number("filter.size"),
            filter_policy: self.text("filter.policy"),
            is_partitioned,
            has_whole_keys: whole_keys.as_deref() != Some("0"),
            prefix_extractor: self.text("prefix.extractor.name").filter(|name| name != "nullptr"),
            comparator: self.text("comparator"),
        }
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        Cursor::new(&self.block[find(&self.entries, name)?], PROPERTIES).varint().ok()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        Some(printable(&self.block[find(&self.entries, name)?])).filter(|text| !text.is_empty())
    }
}

fn find(entries: &[(Vec<u8>, Range<usize>)], name: &str) -> Option<Range<usize>> {
    let is_wanted = |key: &[u8]| key.strip_prefix(b"rocksdb.") == Some(name.as_bytes());
    entries.iter().find(|(key, _)| is_wanted(key)).map(|(_, value)| value.clone())
}
