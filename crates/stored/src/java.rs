//! Guava's and Spark's saved filters: a short header, then big-endian words.

use crate::cursor::Cursor;
use crate::error::Result;
use crate::filter::{Filter, Format, GuavaStrategy, Kind, Part};
use crate::input::Input;

/// A header. Neither format has a magic number, so only [`Header::file_len`] confirms one.
pub(crate) struct Header {
    pub format: Format,
    kind: Kind,
    len: u64,
    words: u64,
}

impl Header {
    pub fn parse(head: &[u8]) -> Result<Self> {
        let mut cursor = Cursor::new(head, "the header");
        let (format, kind) = match cursor.array()? {
            [0, 0] => {
                let version = u16::from_be_bytes(cursor.array()?).into();
                cursor.require(matches!(version, 1 | 2))?;
                let k = positive_int(&mut cursor)?;
                let seed = if version == 2 { cursor.be32()? } else { 0 };
                (Format::Spark, Kind::Spark { version, k, seed })
            }
            [ordinal @ (0 | 1), k @ 1..=u8::MAX] => {
                let strategy = [GuavaStrategy::Mitz32, GuavaStrategy::Mitz64][usize::from(ordinal)];
                (Format::Guava, Kind::Guava { strategy, k: k.into() })
            }
            _ => return Err(cursor.damaged()),
        };
        let words = positive_int(&mut cursor)?.into();
        Ok(Self { format, kind, len: (head.len() - cursor.remaining()) as u64, words })
    }

    pub fn file_len(&self) -> u64 {
        self.len + 8 * self.words
    }

    /// Whether a file of another length is still more likely a filter than something else.
    pub fn is_typical(&self) -> bool {
        self.kind.k() <= Some(64) && self.words < 1 << 27
    }

    pub fn read(&self, input: &Input) -> Result<Filter> {
        let mut bits = input.read(self.len, 8 * self.words, "the filter")?;
        bits.as_chunks_mut::<8>().0.iter_mut().for_each(|word| word.reverse());
        Ok(Filter::unrouted(vec![Part { kind: self.kind, bits }]))
    }
}

fn positive_int(cursor: &mut Cursor) -> Result<u32> {
    let value = cursor.be32()?;
    cursor.require(value.cast_signed() > 0)?;
    Ok(value)
}
