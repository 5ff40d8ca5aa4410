//! A table's blocks of keys and values, in which each key borrows the start of the one before.

use std::ops::Range;

use super::file::Handle;
use crate::cursor::Cursor;
use crate::error::{Problem, Result};
use crate::input::check_metadata_len;

/// The keys of a block, each with the position of its value in the block.
pub(super) fn entries(block: &[u8], what: &'static str) -> Result<Vec<(Vec<u8>, Range<usize>)>> {
    parse(block, what, true, |cursor, entry| {
        cursor.take(entry.value_len)?;
        Ok(entry.value_start..entry.value_start + entry.value_len as usize)
    })
}

/// The keys of an index, each with the block that it points to.
pub(super) fn handles(
    block: &[u8],
    what: &'static str,
    is_delta_encoded: bool,
) -> Result<Vec<(Vec<u8>, Handle)>> {
    let mut previous: Option<Handle> = None;
    parse(block, what, !is_delta_encoded, |cursor, entry| {
        let handle = match previous {
            _ if !is_delta_encoded => {
                Handle::parse(&mut Cursor::new(cursor.take(entry.value_len)?, what))?
            }
            Some(previous) if entry.shares_key => {
                let len = previous.len.checked_add_signed(cursor.zigzag()?);
                Handle { offset: previous.end(), len: len.ok_or(cursor.damaged())? }
            }
            _ => Handle::parse(cursor)?,
        };
        previous = Some(handle);
        Ok(handle)
    })
}

struct Entry {
    shares_key: bool,
    value_start: usize,
    value_len: u64,
}

fn parse<T>(
    block: &[u8],
    what: &'static str,
    has_value_lens: bool,
    mut value: impl FnMut(&mut Cursor, Entry) -> Result<T>,
) -> Result<Vec<(Vec<u8>, T)>> {
    let damaged = Problem::Damaged(what);
    let (rest, count) = block.split_last_chunk().ok_or(damaged)?;
    // The top four bits are flags.
    let restarts = (u32::from_le_bytes(*count) & 0x0fff_ffff) as usize;
    let len = rest.len().checked_sub(4 * restarts).ok_or(damaged)?;

    let mut cursor = Cursor::new(&block[..len], what);
    let mut entries: Vec<(Vec<u8>, T)> = Vec::new();
    let mut memory = 0;
    while cursor.remaining() > 0 {
        let (shared, fresh) = (cursor.varint()?, cursor.varint()?);
        let value_len = if has_value_lens { cursor.varint()? } else { 0 };
        let previous = entries.last().map_or(&[][..], |(key, _)| key);
        let key = [Cursor::new(previous, what).take(shared)?, cursor.take(fresh)?].concat();
        // Shared bytes let a small block unfold into a great many long keys.
        memory += key.len() + size_of::<(Vec<u8>, T)>();
        check_metadata_len(memory as u64, what)?;
        let entry =
            Entry { shares_key: shared > 0, value_start: len - cursor.remaining(), value_len };
        entries.push((key, value(&mut cursor, entry)?));
    }
    Ok(entries)
}
