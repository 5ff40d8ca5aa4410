//! A walk over Thrift's compact encoding, for what the `parquet` crate does not check or show.

use crate::cursor::Cursor;
use crate::error::Result;

const MAX_DEPTH: usize = 16;

/// What the walk met.
#[derive(Clone, Copy)]
pub(super) enum Value {
    Bool,
    Byte,
    Integer(i64),
    /// With its length.
    Binary(u64),
    /// With its length. Its elements follow, under the same path.
    List(u64),
    /// Its fields follow.
    Struct,
    Other,
}

/// Walks one struct, and calls `visit` with each value and the field ids that lead to it.
pub(super) fn walk(
    cursor: &mut Cursor,
    visit: impl FnMut(&[i16], Value) -> Result<()>,
) -> Result<()> {
    Walk { cursor, visit, path: Vec::new() }.fields(0)
}

struct Walk<'c, 'a, V> {
    cursor: &'c mut Cursor<'a>,
    visit: V,
    path: Vec<i16>,
}

impl<V: FnMut(&[i16], Value) -> Result<()>> Walk<'_, '_, V> {
    fn fields(&mut self, depth: usize) -> Result<()> {
        let mut id = 0_i16;
        loop {
            let header = self.cursor.byte()?;
            let (step, wire_type) = (header >> 4, header & 15);
            let next = match (step, wire_type) {
                (_, 0) => return Ok(()),
                (0, _) => self.cursor.zigzag()?,
                _ => i64::from(id) + i64::from(step),
            };
            id = next.try_into().map_err(|_| self.cursor.damaged())?;
            self.path.push(id);
            match wire_type {
                // A field's header holds its truth value, where a list spends a byte on it.
                1 | 2 => self.meet(Value::Bool)?,
                _ => self.value(wire_type, depth + 1)?,
            }
            self.path.pop();
        }
    }

    fn value(&mut self, wire_type: u8, depth: usize) -> Result<()> {
        self.cursor.require(depth <= MAX_DEPTH)?;
        let value = match wire_type {
            1 | 2 => self.cursor.byte().map(|_| Value::Bool)?,
            3 => self.cursor.byte().map(|_| Value::Byte)?,
            4..=6 => Value::Integer(self.cursor.zigzag()?),
            7 => self.cursor.take(8).map(|_| Value::Other)?,
            8 => Value::Binary(self.cursor.string()?.len() as u64),
            9 | 10 => {
                let header = self.cursor.byte()?;
                let len =
                    if header >> 4 == 15 { self.cursor.varint()? } else { (header >> 4).into() };
                self.meet(Value::List(len))?;
                return (0..len).try_for_each(|_| self.value(header & 15, depth + 1));
            }
            12 => {
                self.meet(Value::Struct)?;
                return self.fields(depth);
            }
            // Parquet has no maps.
            _ => return Err(self.cursor.damaged()),
        };
        self.meet(value)
    }

    fn meet(&mut self, value: Value) -> Result<()> {
        (self.visit)(&self.path, value)
    }
}
