//! `snowflake`: 41 bits of milliseconds, 5 of data centre, 5 of worker and 12 of sequence.

use super::{Generator, Request};
use crate::{KeyBuf, KeyType, write};

/// About 13 years after the epoch, so that every id of the window has 19 digits.
const FIRST_MILLISECOND: u64 = 400_000_000_000;

pub(super) struct Snowflake;

impl Generator for Snowflake {
    fn name(&self) -> &'static str {
        "snowflake"
    }

    fn explanation(&self) -> &'static str {
        "Snowflake ids: a timestamp, one of eight workers and a small sequence number"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Int
    }

    fn write(&self, buffer: &mut KeyBuf, request: Request) {
        // As in real ids, most worker and sequence bits never change.
        write::ints(buffer, request.level, |index| {
            let sequence = index & 3;
            let worker = (index >> 2) & 3;
            let data_centre = 1 + ((index >> 4) & 1);
            let millisecond = FIRST_MILLISECOND + (index >> 5);
            millisecond << 22 | data_centre << 17 | worker << 12 | sequence
        });
    }

    fn ascends(&self) -> bool {
        true
    }
}
