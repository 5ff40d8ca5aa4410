//! `strided`: multiples of a stride.

use super::{Generator, Request, WINDOW};
use crate::{KeyBuf, KeyType, write};

pub(super) struct Strided;

impl Generator for Strided {
    fn name(&self) -> &'static str {
        "strided"
    }

    fn explanation(&self) -> &'static str {
        "Multiples of 1024, like aligned addresses; strided:N for multiples of N"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Int
    }

    fn write(&self, buffer: &mut KeyBuf, request: Request) {
        write::ints(buffer, request.level, move |index| index * request.parameter);
    }

    fn default_parameter(&self) -> Option<u64> {
        Some(1024)
    }

    fn window(&self, stride: u64) -> u64 {
        (u64::MAX / stride).min(WINDOW - 1) + 1
    }

    fn window_up_to(&self, greatest: u64, stride: u64) -> Option<u64> {
        Some(greatest / stride + 1)
    }

    fn ascends(&self) -> bool {
        true
    }
}
