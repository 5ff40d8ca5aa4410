//! The control: as near to the formula's assumptions as a real filter gets.

use bloomlab_keys::Keys;
use fearless_simd::Simd;

use crate::engine::{Cursor, KeyScatter, KeyScheme, MULTIPLIERS, Scale, Scheme};
use crate::hash::mix64;
use crate::{Builtin, Geometry, Hasher, Hashing, Info};

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        hashing: Hashing::ChosenPerProbe,
        ..Info::new("independent", "the control: k independently seeded runs of the hash")
    },
    geometry: Geometry::WHOLE_ARRAY,
    sizing: None,
    build: |spec| {
        let hasher = |offset: &u64| {
            Hasher::new(spec.hash, mix64(spec.seed.wrapping_add(*offset)), spec.simd)
        };
        let hashers = MULTIPLIERS[..spec.shape.k as usize].iter().map(hasher).collect();
        KeyScatter::filter(Reseeded { hashers, m: spec.shape.m }, spec.shape, spec.simd)
    },
};

struct Reseeded {
    hashers: Vec<Hasher>,
    m: u64,
}

impl KeyScheme for Reseeded {
    fn over<'a>(&'a self, keys: Keys<'a>) -> impl Scheme + 'a {
        OfKeys { rule: self, keys }
    }
}

#[derive(Clone, Copy)]
struct OfKeys<'a> {
    rule: &'a Reseeded,
    keys: Keys<'a>,
}

impl Scheme for OfKeys<'_> {
    const READS_KEYS: bool = true;

    /// An integer travels in the cursor itself, so that survivors can be hashed as a batch.
    #[inline(always)]
    fn start(&self, index: crate::Digest, _scale: impl Scale) -> Cursor {
        Cursor {
            value: self.keys.as_ints().map_or(index.first, |ints| ints[index.first as usize]),
            stride: 0,
        }
    }

    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, scale: impl Scale) -> u64 {
        let key = match self.keys {
            Keys::Bytes(keys) => keys.get(cursor.value as usize).into(),
            _ => cursor.value.into(),
        };
        scale(self.rule.hashers[round as usize].digest(key).first, self.rule.m)
    }

    #[inline(always)]
    fn positions<S: Simd>(
        &self,
        _simd: S,
        [values, _, positions]: [&mut [u64]; 3],
        round: u32,
        scale: impl Scale,
    ) {
        let (hasher, m) = (&self.rule.hashers[round as usize], self.rule.m);
        match self.keys {
            Keys::Bytes(keys) => {
                for (&index, digest) in values.iter().zip(&mut *positions) {
                    *digest = hasher.digest(keys.get(index as usize).into()).first;
                }
            }
            _ => hasher.digest_batch(Keys::Unsigned(values), positions, &mut []),
        }
        for position in positions {
            *position = scale(*position, m);
        }
    }
}
