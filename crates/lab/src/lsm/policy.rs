//! The backends that RocksDB has a filter policy for.

use bloomlab_filters::Info;

/// One of RocksDB's own policies, in C++.
pub(super) struct Policy {
    pub new: &'static str,
    pub format_version: &'static str,
}

impl Policy {
    pub fn of(info: &Info) -> Option<Self> {
        let (bloom, current) = ("NewBloomFilterPolicy(bits)", "std::max(table.format_version, 5u)");
        let (new, format_version) = match info.name {
            "rocksdb" => (bloom, current),
            "rocksdb-legacy" => (bloom, "4"),
            // By default flushed files would get Bloom filters, which are larger than planned.
            "rocksdb-ribbon" => ("NewRibbonFilterPolicy(bits, /*bloom_before_level=*/-1)", current),
            _ => return None,
        };
        Some(Self { new, format_version })
    }
}
