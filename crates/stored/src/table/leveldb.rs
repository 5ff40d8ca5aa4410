//! LevelDB's filters: one for each 2 KiB of the file, holding the data blocks that start there.

use super::file::{Handle, TableFile};
use super::{FilterBlock, Layout, UNKNOWN_ORDER, UNKNOWN_POLICY, block, if_sorted};
use crate::error::{Problem, Result};
use crate::filter::{Filter, Kind, Part};
use crate::route::{Added, Order, Router, Target, user_key};

const INDEX: &str = "the table's index";
const DAMAGED: Problem = Problem::Damaged("the filter");

pub(super) fn read(
    table: &TableFile,
    filter: FilterBlock,
    index: Handle,
    order: Option<Order>,
) -> Result<Filter> {
    if filter.layout != Layout::PerDataBlock || filter.policy != b"leveldb.BuiltinBloomFilter2" {
        return Err(UNKNOWN_POLICY);
    }
    // The filters, where each starts, where that list starts, and the log of the bytes per filter.
    let block = table.filter(filter.handle)?;
    let (&log2_span, rest) = block.split_last().ok_or(DAMAGED)?;
    let list_start = u32::from_le_bytes(*rest.last_chunk().ok_or(DAMAGED)?) as usize;
    let (filters, list) = rest.split_at_checked(list_start).ok_or(DAMAGED)?;
    let (bounds @ [_, ..], []) = list.as_chunks() else { return Err(DAMAGED) };

    let mut parts = Vec::new();
    let mut targets = Vec::new();
    for pair in bounds.windows(2) {
        let [start, end] = [pair[0], pair[1]].map(|bound| u32::from_le_bytes(bound) as usize);
        let part = match filters.get(start..end).ok_or(DAMAGED)? {
            [] | [_] => {
                targets.push(Target::Negative);
                continue;
            }
            &[ref bits @ .., k @ 1..=30] => {
                Part { kind: Kind::LevelDb { k: k.into() }, bits: bits.to_vec() }
            }
            _ => Part::constant(Kind::PassesAll),
        };
        targets.push(Target::Parts(parts.len()..parts.len() + 1));
        parts.push(part);
    }

    let index = block::handles(&table.metadata(index, INDEX)?, INDEX, false)?;
    let stretches = index.iter().map(|(key, data)| {
        let number =
            data.offset.checked_shr(log2_span.into()).and_then(|n| usize::try_from(n).ok());
        let target = number.and_then(|number| targets.get(number)).unwrap_or(&Target::Positive);
        Some((user_key(key)?.to_vec(), target.clone()))
    });
    let router =
        order.zip(stretches.collect()).ok_or(UNKNOWN_ORDER).and_then(|(order, stretches)| {
            if_sorted(Router { added: Added::WholeKey, order, stretches, beyond: Target::Negative })
        });
    Ok(Filter { parts, router })
}
