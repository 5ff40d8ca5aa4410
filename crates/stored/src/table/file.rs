//! A table file's footer, and its blocks with their checksums and compression.

use xxhash_rust::{xxh3::xxh3_64, xxh32::xxh32, xxh64::xxh64};

use crate::cursor::Cursor;
use crate::error::{Problem, Result};
use crate::input::{Input, MAX_METADATA_BYTES, check_metadata_len};

pub(crate) const LEVELDB_MAGIC: [u8; 8] = 0xdb47_7524_8b80_fb57_u64.to_le_bytes();
pub(crate) const ROCKSDB_MAGIC: [u8; 8] = 0x88e2_41b7_85f4_cff7_u64.to_le_bytes();

const FOOTER: &str = "the table's footer";
/// After each block: a byte for the compression, and a checksum.
pub(super) const TRAILER_BYTES: u64 = 5;
/// Snappy's longest copy gives 64 bytes for 3.
const SNAPPY_MAX_RATIO: usize = 22;

/// Where a block is, without its trailer.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub offset: u64,
    pub len: u64,
}

impl Handle {
    pub fn parse(cursor: &mut Cursor) -> Result<Self> {
        Ok(Self { offset: cursor.varint()?, len: cursor.varint()? })
    }

    /// Where the next block may start.
    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.len).saturating_add(TRAILER_BYTES)
    }
}

pub(super) struct TableFile<'a> {
    input: &'a Input,
    /// 0 for LevelDB's footer.
    pub version: u32,
    pub metaindex: Handle,
    /// The index of data blocks, where the footer is LevelDB's.
    pub index: Option<Handle>,
    checksums: Checksums,
}

impl<'a> TableFile<'a> {
    /// `tail` is the end of the file, with one of the two magic numbers.
    pub fn open(input: &'a Input, tail: &[u8]) -> Result<Self> {
        let damaged = Problem::Damaged(FOOTER);
        if tail.ends_with(&LEVELDB_MAGIC) {
            let mut cursor = Cursor::new(tail.last_chunk::<48>().ok_or(damaged)?, FOOTER);
            let (metaindex, index) = (Handle::parse(&mut cursor)?, Handle::parse(&mut cursor)?);
            let checksums = Checksums { algorithm: 1, base: 0 };
            return Ok(Self { input, version: 0, metaindex, index: Some(index), checksums });
        }
        let mut footer = *tail.last_chunk::<53>().ok_or(damaged)?;
        let version = Cursor::new(&footer[41..], FOOTER).le32()?;
        let mut checksums = Checksums { algorithm: footer[0], base: 0 };
        let metaindex = if version < 6 {
            Handle::parse(&mut Cursor::new(&footer[1..], FOOTER))?
        } else {
            let mut cursor = Cursor::new(&footer[5..], FOOTER);
            let (checksum, base, len) = (cursor.le32()?, cursor.le32()?, cursor.le32()?.into());
            let start = input.len() - footer.len() as u64;
            checksums.base = base;
            footer[5..9].fill(0);
            checksums.verify(&footer, start, checksum, FOOTER)?;
            Handle { offset: start.checked_sub(len + TRAILER_BYTES).ok_or(damaged)?, len }
        };
        Ok(Self { input, version, metaindex, index: None, checksums })
    }

    /// Reads a block that is not a filter.
    pub fn metadata(&self, handle: Handle, what: &'static str) -> Result<Vec<u8>> {
        self.mended_metadata(handle, what, |_| {})
    }

    /// The same, but if the checksum fails, `mend` may undo a known change for a second try.
    pub fn mended_metadata(
        &self,
        handle: Handle,
        what: &'static str,
        mend: impl FnOnce(&mut [u8]),
    ) -> Result<Vec<u8>> {
        if handle.end() <= self.input.len() {
            check_metadata_len(handle.len, what)?;
        }
        self.read(handle, what, mend)
    }

    pub fn filter(&self, handle: Handle) -> Result<Vec<u8>> {
        self.read(handle, "the filter", |_| {})
    }

    fn read(
        &self,
        handle: Handle,
        what: &'static str,
        mend: impl FnOnce(&mut [u8]),
    ) -> Result<Vec<u8>> {
        let mut block =
            self.input.read(handle.offset, handle.len.saturating_add(TRAILER_BYTES), what)?;
        let len = block.len() - TRAILER_BYTES as usize;
        let mut trailer = Cursor::new(&block[len..], what);
        let (compression, checksum) = (trailer.byte()?, trailer.le32()?);
        let verify =
            |block: &[u8]| self.checksums.verify(&block[..=len], handle.offset, checksum, what);
        if verify(&block).is_err() {
            mend(&mut block[..len]);
            verify(&block)?;
        }
        block.truncate(len);
        self.unpack(block, compression, what)
    }

    /// RocksDB compresses only data and index blocks, which are not read here.
    fn unpack(&self, block: Vec<u8>, compression: u8, what: &'static str) -> Result<Vec<u8>> {
        let damaged = Problem::Damaged(what);
        match compression {
            0 => Ok(block),
            1 => {
                let len = snap::raw::decompress_len(&block).map_err(|_| damaged)?;
                if len / SNAPPY_MAX_RATIO > block.len() {
                    return Err(damaged);
                }
                check_metadata_len(len as u64, what)?;
                snap::raw::Decoder::new().decompress_vec(&block).map_err(|_| damaged)
            }
            2 if self.version == 0 && block.starts_with(b"\x28\xb5\x2f\xfd") => {
                let len = zstd::zstd_safe::get_frame_content_size(&block).map_err(|_| damaged)?;
                let len = len.unwrap_or(MAX_METADATA_BYTES);
                check_metadata_len(len, what)?;
                zstd::bulk::decompress(&block, len as usize).map_err(|_| damaged)
            }
            _ => Err(Problem::Unsupported("the compression of the table's metadata")),
        }
    }
}

struct Checksums {
    algorithm: u8,
    /// From format version 6, this ties each checksum to its file and offset. 0 turns that off.
    base: u32,
}

impl Checksums {
    fn verify(&self, bytes: &[u8], offset: u64, stored: u32, what: &'static str) -> Result<()> {
        let plain = match (self.algorithm, bytes) {
            (0, _) => return Ok(()),
            (1, _) => masked_crc32c(bytes),
            (2, _) => xxh32(bytes, 0),
            (3, _) => xxh64(bytes, 0) as u32,
            (4, [rest @ .., last]) => {
                xxh3_64(rest) as u32 ^ u32::from(*last).wrapping_mul(0x6b90_83d9)
            }
            _ => return Err(Problem::Unsupported("the table's type of checksum")),
        };
        let context = match self.base {
            0 => 0,
            base => base ^ (offset as u32).wrapping_add((offset >> 32) as u32),
        };
        if plain.wrapping_add(context) == stored { Ok(()) } else { Err(Problem::Checksum(what)) }
    }
}

/// LevelDB's checksum, of tables and manifests alike.
pub(crate) fn masked_crc32c(bytes: &[u8]) -> u32 {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8)
}
