//! RedisBloom's chains, as `DUMP` and `BF.SCANDUMP` give them.

use crc::{CRC_64_REDIS, Crc, Table};

use crate::cursor::Cursor;
use crate::error::{Problem, Result};
use crate::facts::ChainFacts;
use crate::filter::{Filter, Kind, Part};
use crate::input::Input;

/// A module's value, then its type's name, `MBbloom--`. The encoding's version follows.
pub(crate) const DUMP_MAGIC: &[u8] = b"\x07\x81\x30\x16\xe5\xa2\x89\xbe\xf8";
const DUMP_ENCODING: u8 = 4;

const OPTION_64_BIT_HASH: u64 = 4;
const OPTION_NO_SCALING: u64 = 8;

const SCAN_HEADER_BYTES: u64 = 20;
const SCAN_LINK_BYTES: u64 = 53;
/// Each link halves the rate, and a double can be halved only so often.
const MAX_LINKS: u64 = 1100;

static CRC: Crc<u64, Table<16>> = Crc::<u64, Table<16>>::new(&CRC_64_REDIS);

/// A link's header.
struct Link {
    m: u64,
    k: u64,
    capacity: u64,
    count: u64,
    fpr: f64,
    /// Not 0 if m was rounded to a power of two, which changes the positions.
    log2_m: u64,
}

impl Link {
    fn with_bits(self, bits: Vec<u8>) -> Result<Part> {
        let Self { m, k, capacity, count, fpr, log2_m } = self;
        let damaged = Problem::Damaged("a link's header");
        let k = u32::try_from(k).map_err(|_| damaged)?;
        let stored = bits.len() as u64 * 8;
        if k == 0 || m == 0 || m > stored || !(0.0..1.0).contains(&fpr) {
            return Err(damaged);
        }
        if log2_m > 0 || m < stored {
            return Err(Problem::Unsupported("a filter sized by an early RedisBloom"));
        }
        Ok(Part { kind: Kind::RedisLink { k, capacity, count, fpr }, bits })
    }
}

fn chain(count: u64, options: u64, expansion: u64) -> Result<ChainFacts> {
    if options & OPTION_64_BIT_HASH == 0 {
        return Err(Problem::Unsupported("RedisBloom's early 32-bit hash"));
    }
    Ok(ChainFacts { count, is_scaling: options & OPTION_NO_SCALING == 0, expansion })
}

/// Whether a file starts as a `BF.SCANDUMP` does, which has no magic number.
pub(crate) fn is_scan_dump(head: &[u8]) -> bool {
    let mut cursor = Cursor::new(head, "the header");
    let first_link = scan_header(&mut cursor).and_then(|_| scan_link(&mut cursor));
    first_link.is_ok_and(|(bytes, link)| link.m > 0 && link.m.div_ceil(64) == bytes.div_ceil(8))
}

pub(crate) fn read_scan_dump(input: &Input) -> Result<(ChainFacts, Filter)> {
    let cut = Problem::Cut("its header promises more links or bits than it holds");
    let most = SCAN_HEADER_BYTES + MAX_LINKS * SCAN_LINK_BYTES;
    let head = input.read_up_to(0, most, "the header")?;
    let mut cursor = Cursor::new(&head, "the header");
    let [count, links, options, expansion] = scan_header(&mut cursor)?;
    let facts = chain(count, options, expansion)?;
    let mut offset = SCAN_HEADER_BYTES + links * SCAN_LINK_BYTES;
    let mut parts = Vec::new();
    for _ in 0..links {
        let (bytes, link) = scan_link(&mut cursor).map_err(|_| cut)?;
        if offset.saturating_add(bytes) > input.len() {
            return Err(cut);
        }
        parts.push(link.with_bits(input.read(offset, bytes, "a link")?)?);
        offset += bytes;
    }
    cursor.require(offset == input.len())?;
    Ok((facts, Filter::unrouted(parts)))
}

fn scan_header(cursor: &mut Cursor) -> Result<[u64; 4]> {
    let count = cursor.le64()?;
    let [links, options, expansion] = [cursor.le32()?, cursor.le32()?, cursor.le32()?];
    cursor.require((1..=MAX_LINKS).contains(&links.into()) && options < 16)?;
    Ok([count, links.into(), options.into(), expansion.into()])
}

/// The size of a link's array, and its header.
fn scan_link(cursor: &mut Cursor) -> Result<(u64, Link)> {
    let [bytes, m, count] = [cursor.le64()?, cursor.le64()?, cursor.le64()?];
    let [fpr, _bits_per_key] = [cursor.le64()?, cursor.le64()?].map(f64::from_bits);
    let (k, capacity, log2_m) = (cursor.le32()?.into(), cursor.le64()?, cursor.byte()?.into());
    Ok((bytes, Link { m, k, capacity, count, fpr, log2_m }))
}

pub(crate) fn read_dump(input: &Input) -> Result<(ChainFacts, Filter)> {
    let file = input.read(0, input.len(), "the dump")?;
    // `redis-cli` appends a newline.
    let payload = unseal(&file).or_else(|| unseal(file.strip_suffix(b"\n")?));
    let payload = payload.ok_or(Problem::Checksum("the dump, which may be cut short,"))?;
    let mut dump = Dump(Cursor::new(payload, "the dump"));
    dump.0.take(DUMP_MAGIC.len() as u64)?;
    if dump.0.byte()? != DUMP_ENCODING {
        return Err(Problem::Unsupported("this version of RedisBloom's encoding"));
    }
    let [count, links, options] = [dump.number()?, dump.number()?, dump.number()?];
    let facts = chain(count, options, dump.number()?)?;
    dump.0.require((1..=MAX_LINKS).contains(&links))?;
    let parts = (0..links).map(|_| dump.link()).collect::<Result<_>>()?;
    dump.opcode(Dump::END)?;
    Ok((facts, Filter::unrouted(parts)))
}

/// What the final checksum covers, if it matches.
fn unseal(dump: &[u8]) -> Option<&[u8]> {
    let (payload, checksum) = dump.split_last_chunk()?;
    (CRC.checksum(payload) == u64::from_le_bytes(*checksum)).then_some(payload)
}

/// The values that a Redis module saves, each after an opcode.
struct Dump<'a>(Cursor<'a>);

impl Dump<'_> {
    const END: u8 = 0;
    const NUMBER: u8 = 2;
    const DOUBLE: u8 = 4;
    const STRING: u8 = 5;
    const LZF: u8 = 0xc3;
    /// LZF's longest copy gives 264 bytes for 3.
    const LZF_MAX_RATIO: u64 = 88;

    fn link(&mut self) -> Result<Part> {
        let (capacity, fpr, k) = (self.number()?, self.double()?, self.number()?);
        let (_bits_per_key, m, log2_m) = (self.double()?, self.number()?, self.number()?);
        let (bits, count) = (self.string()?, self.number()?);
        Link { m, k, capacity, count, fpr, log2_m }.with_bits(bits)
    }

    fn opcode(&mut self, expected: u8) -> Result<()> {
        let found = self.0.byte()?;
        self.0.require(found == expected)
    }

    fn number(&mut self) -> Result<u64> {
        self.opcode(Self::NUMBER)?;
        self.length()
    }

    fn double(&mut self) -> Result<f64> {
        self.opcode(Self::DOUBLE)?;
        self.0.le64().map(f64::from_bits)
    }

    fn string(&mut self) -> Result<Vec<u8>> {
        self.opcode(Self::STRING)?;
        let first = self.0.byte()?;
        if first != Self::LZF {
            let len = self.length_from(first)?;
            return Ok(self.0.take(len)?.to_vec());
        }
        let (packed_len, len) = (self.length()?, self.length()?);
        let packed = self.0.take(packed_len)?;
        self.0.require(len / Self::LZF_MAX_RATIO <= packed_len)?;
        // The decoder counts in `i32`.
        let len = i32::try_from(len).map_err(|_| Problem::TooLarge("a packed link"))? as usize;
        lzf::decompress(packed, len).ok().filter(|bits| bits.len() == len).ok_or(self.0.damaged())
    }

    fn length(&mut self) -> Result<u64> {
        let first = self.0.byte()?;
        self.length_from(first)
    }

    fn length_from(&mut self, first: u8) -> Result<u64> {
        match first {
            ..0x40 => Ok(first.into()),
            0x40..0x80 => Ok(u16::from_be_bytes([first & 0x3f, self.0.byte()?]).into()),
            0x80 => self.0.be32().map(u64::from),
            0x81 => self.0.array().map(u64::from_be_bytes),
            _ => Err(self.0.damaged()),
        }
    }
}
