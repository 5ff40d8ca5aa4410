//! Parquet's filter as Arrow C++ writes it: one for each row group, folded in half for as long as
//! Arrow's estimate of the rate allows.

use std::sync::Arc;

use bloomlab_theory::{Formula, Rate};
use libm::{erfc, expm1, log1p, pow, sqrt};

use super::common::{info, one_filter_for, rate_literal};
use super::parquet::{self, BLOCK_BITS, RECIPE};
use crate::backends::prelude::*;
use crate::designs::{KEYS_PER_FILTER, LastFilter, cut, keys_per_filter};
use crate::engine::{Blocks, Bloom, SplitBlock};
use crate::traits::Region;

const FOLD: Setting = Setting::choice(
    "fold",
    "whether a filter is halved while its fill allows; only C++ can turn this off",
    &["true", "false"],
)
.known_as("BloomFilterOptions::fold");

/// A size that is less likely than this is left out of the design's formula.
const UNLIKELY: f64 = 1e-9;

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        settings: &[keys_per_filter(1 << 20, "row_group_size"), FOLD],
        ..info(
            "parquet-arrow",
            "Parquet's split-block filter, sized and folded by Arrow C++",
            RECIPE,
            ARROW,
        )
    },
    design: |order| {
        cut(order, LastFilter::LikeTheOthers, |one| {
            let m = parquet::rounded(parquet::wanted_bits(one.request())?);
            match one.target().filter(|_| one.settings.is(&FOLD, "true")) {
                Some(target) => Ok(Arc::new(Folding { m, target })),
                None => RECIPE.shaped(one, Shape { m, k: 8 }),
            }
        })
    },
};

const ARROW: System = System {
    version: "pyarrow 27.0.0",
    assumes: |settings| one_filter_for("row group", settings) + ", with ndv set to the capacity",
    options: |order| {
        let rows = order.settings.number(&KEYS_PER_FILTER).unwrap_or(order.n);
        let (ndv, fpp) = (order.capacity.unwrap_or(order.n.min(rows)), rate_literal(order));
        format!(
            "pq.write_table(table, path, row_group_size={rows}, \
             bloom_filter_options={{column: {{\"ndv\": {ndv}, \"fpp\": {fpp}}}}})"
        )
    },
    lift_caps: |_| {},
};

/// A filter that starts at `m` bits. Its fill decides where it ends, so that is a matter of chance.
#[derive(Clone, Copy)]
struct Folding {
    m: u64,
    target: f64,
}

impl Folding {
    fn formula_at(m: u64) -> Formula {
        RECIPE.geometry.formula(Shape { m, k: 8 })
    }

    /// Arrow counts the fill once, and predicts it after each fold.
    fn folded_size(self, ones: u64) -> u64 {
        let (mut m, mut clear) = (self.m, 1.0 - ones as f64 / self.m as f64);
        while m > BLOCK_BITS {
            clear *= clear;
            if pow(1.0 - clear, 8.0) > self.target {
                break;
            }
            m /= 2;
        }
        m
    }

    /// Each size that `n` keys can end at, with its chance. The bits set are taken to be normal.
    fn outcomes(self, n: u64) -> Vec<(u64, f64)> {
        let (m, keys) = (self.m as f64, n as f64);
        // The chance that a bit stays clear, and its covariance with another that one key sets with
        // the chance `both`. Such pairs lie in one block's other words; no key sets any other pair.
        let hit = 8.0 / m;
        let clear = 1.0 + expm1(keys * log1p(-hit));
        let covariance = |both: f64| {
            clear * clear * expm1(keys * log1p((both - hit * hit) / ((1.0 - hit) * (1.0 - hit))))
        };
        let variance = m
            * (clear * (1.0 - clear)
                + 224.0 * covariance(hit / 32.0)
                + (m - 225.0) * covariance(0.0));
        let at_most = |ones: u64| {
            let distance = m * (1.0 - clear) - (ones as f64 + 0.5);
            0.5 * erfc(distance / sqrt(2.0 * variance.max(1e-9)))
        };

        let (mut outcomes, mut size, mut smaller) = (Vec::new(), BLOCK_BITS, 0.0);
        while size <= self.m {
            let too_full =
                bloomlab_theory::first_where(1, self.m, |ones| self.folded_size(ones) > size);
            let so_far = too_full.map_or(1.0, |ones| at_most(ones - 1));
            if so_far - smaller > UNLIKELY {
                outcomes.push((size, so_far - smaller));
            }
            (size, smaller) = (2 * size, so_far);
        }
        outcomes
    }
}

impl Design for Folding {
    fn model(&self) -> &'static str {
        Self::formula_at(self.m).model.name()
    }

    fn hash(&self) -> Option<Hash> {
        RECIPE.hashing.digest(crate::hash::DEFAULT_HASH)
    }

    fn memory(&self, n: u64) -> u64 {
        self.outcomes(n).iter().map(|&(m, chance)| m as f64 * chance).sum::<f64>().round() as u64
    }

    /// The filters that fold are the emptier ones, which this leaves out. Where a filter of a few
    /// hundred keys folds half the time, it is about 3% too high.
    fn rate(&self, n: u64) -> Rate {
        let (mut rate, mut seen) = (Rate::default(), 0.0);
        for (m, chance) in self.outcomes(n) {
            seen += chance;
            rate = rate.mixed(RECIPE.floors.rate(Self::formula_at(m), n), chance / seen);
        }
        rate
    }

    fn variance(&self, n: u64) -> f64 {
        let mean = self.rate(n).ideal.max(f64::MIN_POSITIVE);
        let part = |(m, chance): (u64, f64)| {
            let (formula, ratio) = (Self::formula_at(m), Self::formula_at(m).rate(n) / mean);
            chance * (ratio * ratio * formula.variance(n) + (ratio - 1.0) * (ratio - 1.0))
        };
        self.outcomes(n).into_iter().map(part).sum()
    }

    fn formula(&self, n: u64) -> Option<Formula> {
        if let [(m, _)] = self.outcomes(n)[..] { Some(Self::formula_at(m)) } else { None }
    }

    fn k(&self, _n: u64) -> Option<u32> {
        Some(8)
    }

    fn footprint(&self, _n: u64) -> u64 {
        BitArray::footprint(self.m) + BitArray::footprint(self.m / 2)
    }

    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error> {
        let bloom =
            Bloom { bits: BitArray::new(self.m)?, layout: parquet::blocks(self.m, job.simd) };
        Ok(Box::new(Unfolded { bloom, design: *self, simd: job.simd }))
    }
}

struct Unfolded {
    bloom: Bloom<Blocks<SplitBlock>>,
    design: Folding,
    simd: SimdLevel,
}

impl Builder for Unfolded {
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Error> {
        self.bloom.add(batch, refused)
    }

    fn add_one(&mut self, item: Item) -> Result<(), Error> {
        self.bloom.add_one(item)
    }

    fn regions(&mut self, parts: usize) -> Vec<Region<'_>> {
        self.bloom.regions(parts)
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        const BLOCK_WORDS: usize = BLOCK_BITS as usize / 64;
        let m = self.design.folded_size(self.bloom.bits.ones());
        if m == self.design.m {
            return Ok(Box::new(self.bloom));
        }
        let mut bits = BitArray::new(m)?;
        let neighbours = self.bloom.bits.words.chunks(BLOCK_WORDS * (self.design.m / m) as usize);
        let blocks = bits.words[..m as usize / 64].as_chunks_mut::<BLOCK_WORDS>().0;
        for (block, neighbours) in blocks.iter_mut().zip(neighbours) {
            for other in neighbours.as_chunks::<BLOCK_WORDS>().0 {
                block.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
            }
        }
        Ok(Box::new(Bloom { bits, layout: parquet::blocks(m, self.simd) }))
    }
}
