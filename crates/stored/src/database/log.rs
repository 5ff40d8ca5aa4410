//! The framing of a manifest: records, cut into fragments that stay within blocks of 32 KiB.

use crate::cursor::Cursor;
use crate::error::{Problem, Result};
use crate::input::{Input, check_metadata_len};
use crate::table::masked_crc32c;

pub(super) const MANIFEST: &str = "the manifest";
const BLOCK_BYTES: u64 = 32 << 10;
const HEADER_BYTES: usize = 7;

const PADDING: u8 = 0;
const WHOLE: u8 = 1;
const FIRST: u8 = 2;
const MIDDLE: u8 = 3;
const LAST: u8 = 4;

/// Calls `visit` with each whole record, and tells whether the file ends inside another.
pub(super) fn read(input: &Input, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<bool> {
    let mut record = Vec::new();
    let mut is_open = false;
    for offset in (0..input.len()).step_by(BLOCK_BYTES as usize) {
        let block = input.read_up_to(offset, BLOCK_BYTES, MANIFEST)?;
        let is_last = (block.len() as u64) < BLOCK_BYTES;
        let mut cursor = Cursor::new(&block, MANIFEST);
        while cursor.remaining() >= HEADER_BYTES {
            let (checksum, len) = (cursor.le32()?, u16::from_le_bytes(cursor.array()?));
            let fragment = match cursor.take(1 + u64::from(len)) {
                Err(_) if is_last => return Ok(true),
                Ok([PADDING]) => continue,
                fragment => fragment?,
            };
            if masked_crc32c(fragment) != checksum {
                return Err(Problem::Checksum(MANIFEST));
            }
            is_open = match (fragment[0], is_open) {
                (WHOLE, false) | (LAST, true) => false,
                (FIRST, false) | (MIDDLE, true) => true,
                _ => return Err(cursor.damaged()),
            };
            record.extend(&fragment[1..]);
            check_metadata_len(record.len() as u64, "a record of the manifest")?;
            if !is_open {
                visit(&record)?;
                record.clear();
            }
        }
        is_open |= is_last && cursor.remaining() > 0;
    }
    Ok(is_open)
}
