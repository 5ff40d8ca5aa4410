//! `strided`: multiples of a stride.

use super::{Generator, WINDOW, write};
use crate::{KeyBuf, KeyKind};

pub(super) struct Strided;

impl Generator for Strided {
    fn name(&self) -> &'static str {
        "strided"
    }

    fn explanation(&self) -> &'static str {
        "Multiples of 1024, like aligned addresses; strided:N for multiples of N"
    }

    fn kind(&self) -> KeyKind {
        KeyKind::Int
    }

    fn write(&self, buffer: &mut KeyBuf, stride: u64) {
        write::ints(buffer, move |index| index * stride);
    }

    fn default_parameter(&self) -> Option<u64> {
        Some(1024)
    }

    fn window(&self, stride: u64) -> u64 {
        (u64::MAX / stride).min(WINDOW - 1) + 1
    }

    fn window_within_32_bits(&self, stride: u64) -> Option<u64> {
        Some(u64::from(u32::MAX) / stride + 1)
    }

    fn ascends(&self) -> bool {
        true
    }
}
