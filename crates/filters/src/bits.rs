//! The array of bits behind a filter.

use bloomlab_theory::{Formula, Model};

use crate::error::Error;
use crate::raw::Words;
use bloomlab_simd::{SimdLevel, dispatch};

/// Spare words after the array, so that two whole vectors can be loaded from its last block.
const PADDING: usize = 16;

/// An array of bits. Bit j is bit `j % 8` of byte `j / 8`.
pub struct BitArray {
    pub(crate) words: Words,
    len: u64,
}

/// A run of an array's words that one thread may write.
pub(crate) struct Window<'a> {
    pub words: &'a mut [u64],
    /// The index of `words[0]` in the array.
    pub first_word: u64,
    pub is_whole: bool,
}

impl BitArray {
    pub(crate) fn new(len: u64) -> Result<Self, Error> {
        let words = Words::zeroed(len.div_ceil(64) as usize + PADDING)
            .map_err(|source| Error::Memory { bytes: len.div_ceil(8), source })?;
        Ok(Self { words, len })
    }

    /// An array that holds these bytes, such as a filter from a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut array = Self::new(8 * bytes.len() as u64)?;
        bytemuck::cast_slice_mut(&mut array.words)[..bytes.len()].copy_from_slice(bytes);
        Ok(array)
    }

    /// The bytes of memory that an array of `len` bits takes, at most.
    pub fn footprint(len: u64) -> u64 {
        Words::footprint(len.div_ceil(8) + 8 * PADDING as u64)
    }

    /// The number of bits.
    pub fn bit_len(&self) -> u64 {
        self.len
    }

    /// The bits, eight to a byte.
    pub fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len.div_ceil(8) as usize]
    }

    /// Whether a bit is set.
    #[inline(always)]
    pub fn get(&self, position: u64) -> bool {
        self.words[(position / 64) as usize] >> (position % 64) & 1 != 0
    }

    pub(crate) fn set(&mut self, position: u64) {
        self.words[(position / 64) as usize] |= 1 << (position % 64);
    }

    pub(crate) fn clear(&mut self, position: u64) {
        self.words[(position / 64) as usize] &= !(1 << (position % 64));
    }

    /// The number of bits set.
    pub fn ones(&self) -> u64 {
        dispatch!(SimdLevel::best(), _simd => count_ones(&self.words))
    }

    pub(crate) fn reset(&mut self) {
        self.words.fill(0);
    }

    pub(crate) fn union(&mut self, other: &Self) {
        self.words.iter_mut().zip(other.words.iter()).for_each(|(word, other)| *word |= other);
    }

    pub(crate) fn whole(&mut self) -> Window<'_> {
        Window { words: &mut self.words, first_word: 0, is_whole: true }
    }

    /// At most `parts` windows that cover the array, each starting at a multiple of `unit` words.
    pub(crate) fn windows(
        &mut self,
        parts: usize,
        unit: usize,
    ) -> impl Iterator<Item = Window<'_>> {
        let each = self.words.len().div_ceil(parts.max(1)).next_multiple_of(unit);
        let is_whole = each >= self.words.len();
        let numbered = self.words.chunks_mut(each).enumerate();
        numbered.map(move |(part, words)| Window {
            words,
            first_word: (part * each) as u64,
            is_whole,
        })
    }

    /// The rate that this very array gives to uniformly hashed queries, if it has slices or blocks.
    /// For a plain array that is just the fill to the power k.
    pub fn rate_by_fill(&self, formula: Formula) -> Option<f64> {
        let k = u64::from(formula.k);
        let block_bits = match formula.model {
            Model::Partitioned => self.len,
            model => model.block_bits()?,
        };
        let blocks = (0..self.len / block_bits).map(|block| block * block_bits);
        let sum: f64 = dispatch!(SimdLevel::best(), _simd => {
            let mut sum = 0.0;
            if let Model::Blocked { .. } = formula.model {
                let rate = |ones| libm::pow(ones as f64 / block_bits as f64, k as f64);
                let rates: Vec<f64> = (0..=block_bits).map(rate).collect();
                for start in blocks {
                    sum += rates[self.ones_within(start, block_bits) as usize];
                }
            } else {
                let (slice, share) = (block_bits / k, 1.0 / (block_bits / k) as f64);
                for start in blocks {
                    let mut rate = 1.0;
                    for part in 0..k {
                        rate *= self.ones_within(start + part * slice, slice) as f64 * share;
                    }
                    sum += rate;
                }
            }
            sum
        });
        Some(sum / (self.len / block_bits) as f64)
    }

    #[inline(always)]
    fn ones_within(&self, start: u64, len: u64) -> u64 {
        let below =
            |at: u64| (self.words[(at / 64) as usize] & ((1 << (at % 64)) - 1)).count_ones();
        let end = start + len;
        let whole = count_ones(&self.words[(start / 64) as usize..(end / 64) as usize]);
        whole + u64::from(below(end)) - u64::from(below(start))
    }
}

impl Clone for BitArray {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.len).expect("there is memory for a copy");
        copy.words.copy_from_slice(&self.words);
        copy
    }
}

impl PartialEq for BitArray {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.as_bytes() == other.as_bytes()
    }
}

#[inline(always)]
fn count_ones(words: &[u64]) -> u64 {
    let mut ones = 0;
    for word in words {
        ones += u64::from(word.count_ones());
    }
    ones
}
