//! The Go package `bits-and-blooms/bloom`, as `NewWithEstimates` sizes it.

use std::f64::consts::LN_2;

use bloomlab_keys::Key;
use libm::{ceil, log};

use super::common::{info, rate_literal, raw_bits};
use crate::backends::prelude::*;
use crate::engine::{staged, staged_lookup};
use crate::hash::{Murmur128, murmur};
use crate::raw::{outgrows_cache, prefetch};

/// The probes that a lookup prefetches. Few absent keys get past them.
const LIKELY_PROBES: usize = 3;

pub(crate) const BACKEND: Builtin = Builtin {
    info: info("go-bloom", "Go's bits-and-blooms/bloom: steps from four words of hash", RECIPE, GO),
    design: |order| {
        let request = order.request();
        let m = raw_bits(request, |n, rate| ceil(-n * log(rate) / (LN_2 * LN_2)))?;
        let k = ceil(LN_2 * m as f64 / request.n.max(1) as f64) as u32;
        RECIPE.shaped(order, Shape { m, k })
    },
};

const GO: System = System {
    version: "bits-and-blooms/bloom 3.7.1",
    assumes: |_| "NewWithEstimates, and integers written as eight little-endian bytes".into(),
    options: |order| {
        format!("bloom.NewWithEstimates({}, {})", order.request().n, rate_literal(order))
    },
    lift_caps: |_| {},
};

/// It takes keys, since its 256 bits of hash do not fit a digest.
const RECIPE: Recipe = Recipe {
    hashing: Hashing::OwnRepeated(Hash::of::<Murmur128>().unseeded()),
    floors: Floors::NONE,
    ..Recipe::new(|site| {
        let layout = FourWords { m: Modulo::new(site.shape.m), k: site.shape.k };
        site.with(layout)
    })
};

#[inline(always)]
fn words(key: Key) -> [u64; 4] {
    match key {
        Key::Bytes(key) => words_of_bytes(key),
        Key::Unsigned(key) => words_of_bytes(&key.to_le_bytes()),
        Key::Signed(key) => words_of_bytes(&key.to_le_bytes()),
    }
}

/// MurmurHash3 128 of the key, and of the key followed by a byte 1.
#[inline(always)]
fn words_of_bytes(key: &[u8]) -> [u64; 4] {
    let ((state, tail), len) = (murmur::blocks::<u64>(0, key), key.len() as u64);
    let one = 1u128 << (8 * (len % 16));
    let longer = [tail[0] | one as u64, tail[1] | (one >> 64) as u64];
    let [a, b] = murmur::finish(state, tail, len);
    let [c, d] = match len % 16 {
        15 => murmur::finish(murmur::absorb(state, longer), [0; 2], len + 1),
        _ => murmur::finish(state, longer, len + 1),
    };
    [a, b, c, d]
}

#[derive(Clone, Copy)]
struct FourWords {
    m: Modulo,
    k: u32,
}

impl FourWords {
    #[inline(always)]
    fn position(self, words: [u64; 4], probe: usize) -> u64 {
        let stride = words[[2, 3, 3, 2][probe % 4]];
        self.m.reduce(words[probe % 2].wrapping_add(stride.wrapping_mul(probe as u64)))
    }

    #[inline(always)]
    fn positions(self, words: [u64; 4]) -> impl Iterator<Item = u64> {
        (0..self.k as usize).map(move |probe| self.position(words, probe))
    }

    /// One branch for the first few probes is mispredicted far less than one for each.
    #[inline(always)]
    fn has(self, bits: &BitArray, words: [u64; 4]) -> bool {
        let (k, mut all) = (self.k as usize, true);
        for probe in 0..LIKELY_PROBES {
            all &= bits.get(self.position(words, probe)) | (probe >= k);
        }
        all && (LIKELY_PROBES..k)
            .fold(true, |all, probe| all & bits.get(self.position(words, probe)))
    }

    /// Hashes a key, and starts loading its first `probes` bits.
    #[inline(always)]
    fn hash_ahead(self, bits: &BitArray, key: Key, probes: usize) -> [u64; 4] {
        let words = words(key);
        if outgrows_cache(&bits.words) {
            let positions = self.positions(words).take(probes);
            positions.for_each(|position| prefetch(&bits.words, (position / 64) as usize));
        }
        words
    }
}

impl Layout for FourWords {
    fn mark(&self, bits: &mut BitArray, item: Item) -> bool {
        let was_present = self.check(bits, item);
        self.positions(words(item.key)).for_each(|position| bits.set(position));
        was_present
    }

    fn check(&self, bits: &BitArray, item: Item) -> bool {
        self.has(bits, words(item.key))
    }

    fn unmark(&self, bits: &mut BitArray, item: Item) {
        self.positions(words(item.key)).for_each(|position| bits.clear(position));
    }

    fn mark_all(&self, bits: &mut BitArray, batch: Batch) {
        staged(
            bits,
            batch.keys.len(),
            |bits, index| self.hash_ahead(bits, batch.keys.get(index), usize::MAX),
            |bits, _, words| self.positions(words).for_each(|position| bits.set(position)),
        );
    }

    fn check_all(&self, bits: &BitArray, batch: Batch, answers: Option<&mut [bool]>) -> u64 {
        staged_lookup(
            batch.keys.len(),
            answers,
            #[inline(always)]
            |index| self.hash_ahead(bits, batch.keys.get(index), LIKELY_PROBES),
            #[inline(always)]
            |words| self.has(bits, words),
        )
    }
}
