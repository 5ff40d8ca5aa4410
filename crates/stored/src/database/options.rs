//! RocksDB's `OPTIONS` file.

use std::collections::BTreeMap;
use std::path::Path;

use crate::cursor::printable;
use crate::error::Result;
use crate::input::{Input, check_metadata_len};

const OPTIONS: &str = "the options file";

/// What bears on filters and on the shape of the tree. Other options can hold paths.
const KEPT: &[&str] = &[
    "cache_index_and_filter_blocks",
    "compaction_style",
    "filter_policy",
    "format_version",
    "level0_file_num_compaction_trigger",
    "level_compaction_dynamic_level_bytes",
    "max_bytes_for_level_base",
    "max_bytes_for_level_multiplier",
    "metadata_block_size",
    "num_levels",
    "optimize_filters_for_hits",
    "optimize_filters_for_memory",
    "partition_filters",
    "prefix_extractor",
    "target_file_size_base",
    "whole_key_filtering",
    "write_buffer_size",
];

#[derive(Default)]
pub(super) struct Options {
    pub version: Option<String>,
    /// By the column family's name.
    pub families: BTreeMap<String, BTreeMap<String, String>>,
}

impl Options {
    /// Reads the newest options file of a database, if it has one.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut newest = None;
        for entry in folder.read_dir()? {
            let name = entry?.file_name();
            let number = name.to_str().and_then(|name| name.strip_prefix("OPTIONS-"));
            let number = number.and_then(|digits| digits.parse::<u64>().ok());
            newest = newest.max(number.map(|number| (number, name)));
        }
        let Some((_, name)) = newest else { return Ok(Self::default()) };
        let input = Input::open(&folder.join(name))?;
        check_metadata_len(input.len(), OPTIONS)?;
        Ok(Self::parse(&String::from_utf8_lossy(&input.read(0, input.len(), OPTIONS)?)))
    }

    fn parse(text: &str) -> Self {
        let mut options = Self::default();
        let mut family = None;
        for line in text.lines().map(str::trim) {
            // `[CFOptions "name"]` and `[TableOptions/BlockBasedTable "name"]` start a family's.
            if let Some(title) = line.strip_prefix('[') {
                let name = title.split_once('"').and_then(|(_, rest)| rest.strip_suffix("\"]"));
                family = name.map(|name| options.families.entry(unescape(name)).or_default());
                continue;
            }
            match (line.split_once('='), &mut family) {
                (Some(("rocksdb_version", value)), None) => {
                    options.version = Some(printable(value))
                }
                (Some((name, value)), Some(family)) if KEPT.contains(&name) => {
                    family.insert(name.to_owned(), printable(value));
                }
                _ => {}
            }
        }
        options
    }
}

/// RocksDB puts a backslash before a colon, a hash or a backslash in a title.
fn unescape(name: &str) -> String {
    let pieces: Vec<_> = name.split(r"\\").map(|piece| piece.replace('\\', "")).collect();
    printable(pieces.join("\\"))
}
