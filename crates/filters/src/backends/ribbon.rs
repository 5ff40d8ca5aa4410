//! The standard ribbon filter, 128 slots wide: within a few percent of the least memory possible.

use bloomlab_theory::{Family, Table};

use super::prelude::*;
use crate::designs::{Fingerprints, bits_of};
use crate::engine::{Band, Equation, Equations, MULTIPLIERS, Ribbon};
use crate::hash::mix64;

/// The seeds that a build tries. About one in twenty has no solution.
const SEEDS: usize = 32;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        settings: &[bits_of(Family::Ribbon)],
        sizes: Sizes::ByFingerprint,
        erasing: Erasing::Unsupported,
        is_static: true,
        gives_up: Some(MUST_BE_REBUILT),
        is_advised: true,
        ..Info::new("ribbon", "static ribbon filter: rate 2^-r at about 1.05·r bits per key")
    },
    design: |order| {
        Fingerprints::design(Family::Ribbon, order, |table, job| {
            Ok(gather(job, move |digests| {
                Ok(Box::new(solve(&digests, table, job.seed, job.simd)?))
            }))
        })
    },
};

/// Equations from the digest, mixed again with a seed so that a failed build can start over.
#[derive(Clone, Copy)]
pub(crate) struct Reseeded(u64);

impl Equations for Reseeded {
    #[inline(always)]
    fn of(self, digest: u64) -> Equation {
        let position = mix64(digest ^ self.0);
        let folded = |multiplier: usize| {
            let product = u128::from(position) * u128::from(MULTIPLIERS[multiplier]);
            product as u64 ^ (product >> 64) as u64
        };
        let row = u128::from(folded(1)) << 64 | u128::from(folded(2));
        Equation { position, row: row | 1, result: (folded(3) >> 32) as u32 }
    }
}

pub(crate) fn solve(
    digests: &[u64],
    table: Table,
    seed: u64,
    simd: SimdLevel,
) -> Result<Ribbon<Reseeded>, Error> {
    let table = table.after(digests.len() as u64);
    let seeds =
        MULTIPLIERS[..SEEDS].iter().map(|&offset| Reseeded(mix64(seed.wrapping_add(offset))));
    Band::solve(digests, (table.slots, table.memory()), seeds, simd)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::Digests;

    fn solve_in_256_slots(keys: u64) -> Result<Ribbon<Reseeded>, Error> {
        let digests: Vec<u64> = (0..keys).collect();
        Band::solve(&digests, (256, 256 * 16), (0..4).map(mix64).map(Reseeded), SimdLevel::best())
    }

    #[test]
    fn more_equations_than_slots_have_no_solution() {
        assert!(matches!(solve_in_256_slots(260), Err(Error::NoSolution)));
    }

    #[test]
    fn a_query_needs_only_the_bytes_the_blocks_and_the_seed() {
        let bits = BitArray::from_bytes(solve_in_256_slots(200).unwrap().bits.as_bytes()).unwrap();
        let stored = Ribbon::over(bits, 2, Reseeded(mix64(0)), SimdLevel::best()).unwrap();
        let digests: Vec<u64> = (0..400).collect();
        let count = |first| stored.lookup(Digests { first, second: &[] }.into(), None).unwrap();
        assert_eq!([count(&digests[..200]), count(&digests[200..])], [200, 0]);
    }
}
