//! RocksDB's full and partitioned filters.

use super::file::{Handle, TableFile};
use super::properties::Properties;
use super::{FilterBlock, KNOWN_VERSION, Layout, UNKNOWN_ORDER, UNKNOWN_POLICY, block, if_sorted};
use crate::error::{Problem, Result};
use crate::facts::TableFacts;
use crate::filter::{Filter, Kind, Part};
use crate::route::{Added, Order, Router, Target, user_key};

const INDEX: &str = "the index of the filter's partitions";
const LINE_BYTES: usize = 64;
const RIBBON_WORD_BYTES: usize = 16;
const RIBBON_MAX_COLUMNS: usize = 32;

pub(super) fn read(
    table: &TableFile,
    filter: FilterBlock,
    properties: &Properties,
    facts: &TableFacts,
) -> Result<Filter> {
    if !is_built_in(filter.policy) {
        return Err(UNKNOWN_POLICY);
    }
    let Filter { parts, router } = match filter.layout {
        Layout::Full => Filter::unrouted(vec![part(table.filter(filter.handle)?)]),
        // Version 8 encodes the keys and the handles of an index in another way.
        Layout::Partitioned if table.version > KNOWN_VERSION => {
            return Err(Problem::Unsupported("a partitioned filter in a format version above 7"));
        }
        Layout::Partitioned => partitions(table, filter.handle, properties, facts)?,
        Layout::PerDataBlock => {
            return Err(Problem::Unsupported("the block-based filter, which RocksDB 7 dropped,"));
        }
    };
    let router = router.and_then(|router| Ok(Router { added: added(facts)?, ..router }));
    Ok(Filter { parts, router })
}

/// Early releases of 7.0 named the block after the policy's class.
fn is_built_in(policy: &[u8]) -> bool {
    matches!(policy, b"rocksdb.BuiltinBloomFilter" | b"bloomfilter" | b"ribbonfilter")
        || policy.starts_with(b"rocksdb.internal.")
}

fn partitions(
    table: &TableFile,
    index: Handle,
    properties: &Properties,
    facts: &TableFacts,
) -> Result<Filter> {
    let is_set = |name| properties.number(name).is_some_and(|flag| flag != 0);
    let index = table.metadata(index, INDEX)?;
    let index = block::handles(&index, INDEX, is_set("index.value.is.delta.encoded"))?;
    // Partitions that overlap could add up to far more than the file.
    if !index.is_sorted_by(|(_, a), (_, b)| a.end() <= b.offset) {
        return Err(Problem::Damaged(INDEX));
    }
    let parts = index.iter().map(|&(_, handle)| table.filter(handle).map(part));
    let parts = parts.collect::<Result<Vec<_>>>()?;

    let has_user_keys = is_set("index.key.is.user.key");
    let stretches = index.iter().enumerate().map(|(number, (key, _))| {
        let key = if has_user_keys { key } else { user_key(key).ok_or(Problem::Damaged(INDEX))? };
        Ok((key.to_vec(), Target::Parts(number..number + 1)))
    });
    let stretches = stretches.collect::<Result<Vec<_>>>()?;
    let beyond = stretches.last().map_or(Target::Negative, |(_, last)| last.clone());
    let router = Order::of(facts.comparator.as_deref())
        .ok_or(UNKNOWN_ORDER)
        .and_then(|order| if_sorted(Router { added: Added::WholeKey, order, stretches, beyond }));
    Ok(Filter { parts, router })
}

/// A point lookup asks for the whole key if it can, and else for the prefix.
fn added(facts: &TableFacts) -> Result<Added> {
    let name = match facts.prefix_extractor.as_deref() {
        _ if facts.has_whole_keys => return Ok(Added::WholeKey),
        Some("rocksdb.Noop") => return Ok(Added::WholeKey),
        None => return Ok(Added::Nothing),
        Some(name) => name,
    };
    let len = |class| name.strip_prefix(class)?.parse().ok();
    let fixed = len("rocksdb.FixedPrefix.").map(Added::FixedPrefix);
    let capped = len("rocksdb.CappedPrefix.").map(Added::CappedPrefix);
    fixed.or(capped).ok_or(Problem::Unsupported("a query under a custom prefix extractor"))
}

/// Splits off a filter's five-byte trailer, and any bytes before it that no query can reach.
fn part(mut bits: Vec<u8>) -> Part {
    let Some((body @ [_, ..], &trailer)) = bits.split_last_chunk::<5>() else {
        return Part::constant(Kind::PassesNone);
    };
    let len = body.len();
    let (kind, used) = match trailer {
        [0xff, 0, k @ 1..=30, 0, 0] => {
            (Kind::RocksDbFastLocal { k: k.into() }, len - len % LINE_BYTES)
        }
        [0xfe, seed, low, middle, high] => {
            let blocks = u32::from_le_bytes([low, middle, high, 0]);
            let words = (len / RIBBON_WORD_BYTES).min(blocks as usize * RIBBON_MAX_COLUMNS);
            let used = if blocks < 2 { 0 } else { words * RIBBON_WORD_BYTES };
            (Kind::RocksDbRibbon { seed, blocks }, used)
        }
        [k @ 1..=127, lines @ ..] => {
            let lines = u32::from_le_bytes(lines) as usize;
            let line_bytes = len.checked_div(lines).unwrap_or(0) as u32;
            let is_whole = line_bytes.is_power_of_two() && line_bytes as usize * lines == len;
            (Kind::RocksDbLegacy { k: k.into(), line_bytes }, if is_whole { len } else { 0 })
        }
        _ => (Kind::PassesAll, 0),
    };
    bits.truncate(used);
    Part { kind: if used == 0 { Kind::PassesAll } else { kind }, bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trailer_decides_the_kind_and_the_bits_in_use() {
        let cases = [
            (0, [0xff, 0, 6, 0, 0], Kind::PassesNone, 0),
            (130, [0xff, 0, 6, 0, 0], Kind::RocksDbFastLocal { k: 6 }, 128),
            (63, [0xff, 0, 6, 0, 0], Kind::PassesAll, 0),
            (128, [0xff, 1, 6, 0, 0], Kind::PassesAll, 0),
            (384, [6, 3, 0, 0, 0], Kind::RocksDbLegacy { k: 6, line_bytes: 128 }, 384),
            (384, [6, 0, 0, 0, 0], Kind::PassesAll, 0),
            (385, [6, 3, 0, 0, 0], Kind::PassesAll, 0),
            (230, [0xfe, 9, 2, 0, 0], Kind::RocksDbRibbon { seed: 9, blocks: 2 }, 224),
            (2048, [0xfe, 0, 2, 0, 0], Kind::RocksDbRibbon { seed: 0, blocks: 2 }, 1024),
            (128, [0xfe, 0, 1, 0, 0], Kind::PassesAll, 0),
            (128, [0; 5], Kind::PassesAll, 0),
        ];
        for (len, trailer, kind, used) in cases {
            let block = [&vec![7; len][..], &trailer].concat();
            assert_eq!(part(block), Part { kind, bits: vec![7; used] }, "{len} {trailer:?}");
        }
    }
}
