//! Checked reads from bytes in memory.

use integer_encoding::VarInt;

use crate::error::{Problem, Result};

/// The unread rest of a structure. Reading past its end reports that structure as damaged.
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    what: &'static str,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], what: &'static str) -> Self {
        Self { rest: bytes, what }
    }

    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    pub fn damaged(&self) -> Problem {
        Problem::Damaged(self.what)
    }

    pub fn require(&self, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.damaged()) }
    }

    pub fn take(&mut self, len: u64) -> Result<&'a [u8]> {
        let len = usize::try_from(len).map_err(|_| self.damaged())?;
        self.rest.split_off(..len).ok_or(self.damaged())
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.rest.split_first_chunk().ok_or(self.damaged())?;
        self.rest = rest;
        Ok(*first)
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn le32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn le64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn be32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub fn varint(&mut self) -> Result<u64> {
        self.decode()
    }

    pub fn zigzag(&mut self) -> Result<i64> {
        self.decode()
    }

    /// A varint length, then that many bytes.
    pub fn string(&mut self) -> Result<&'a [u8]> {
        let len = self.varint()?;
        self.take(len)
    }

    fn decode<T: VarInt>(&mut self) -> Result<T> {
        let (value, len) = T::decode_var(self.rest).ok_or(self.damaged())?;
        self.take(len as u64)?;
        Ok(value)
    }
}

/// A name found in a file, made safe to print on a terminal.
pub(crate) fn printable(name: impl AsRef<[u8]>) -> String {
    String::from_utf8_lossy(name.as_ref()).replace(char::is_control, "\u{fffd}")
}
