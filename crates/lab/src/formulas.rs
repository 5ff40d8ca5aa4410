//! A Bloom formula, solved for whatever is left out. Nothing is measured.

use bloomlab_harness::MAX_CELLS;
use bloomlab_theory::{Formula, MAX_K, Model, first_where};
use itertools::iproduct;
use serde::Serialize;

use crate::advise::MAX_ADVISED;
use crate::error::Error;
use crate::lab::Lab;

/// Far more bits than 1e15 keys need at any rate.
const MOST_BITS: u64 = 1 << 62;

/// What is known of some filters. Each combination of the values is solved; an empty list is unknown.
#[derive(Clone, Debug, Default)]
pub struct Unknowns {
    /// Names from [`Model::NAMES`].
    pub model: Vec<&'static str>,
    /// The size of a block, if not the model's usual.
    pub block_bits: Option<u64>,
    /// Keys.
    pub n: Vec<u64>,
    /// Bits.
    pub m: Vec<u64>,
    /// Probes per key.
    pub k: Vec<u32>,
    /// The highest acceptable rate.
    pub fpr: Vec<f64>,
    /// The share of bits that are set.
    pub fill: Vec<f64>,
}

/// One filter, with nothing left unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Solution {
    /// The formula.
    pub model: &'static str,
    /// Keys.
    pub n: u64,
    /// Bits, in whole blocks.
    pub m: u64,
    /// Probes per key.
    pub k: u32,
    /// The size of a block.
    pub block_bits: Option<u64>,
    /// The rate.
    pub fpr: f64,
    /// The expected share of bits that are set.
    pub fill: f64,
}

impl Lab {
    /// Gives the rate; or the least m, the greatest n or the least k that keeps to a rate; or the keys
    /// that a fill implies. A k that is left out with one of those is the best.
    pub fn solve(&self, known: &Unknowns) -> Result<Vec<Solution>, Error> {
        fn or_unknown<T: Copy>(values: &[T]) -> Vec<Option<T>> {
            values.iter().copied().map(Some).chain(values.is_empty().then_some(None)).collect()
        }
        let Unknowns { model, block_bits, n, m, k, fpr, fill } = known;
        let lengths = [model.len(), n.len(), m.len(), k.len(), fpr.len(), fill.len()];
        let count = lengths.into_iter().fold(1, |all, len| len.max(1).saturating_mul(all));
        if count > MAX_CELLS {
            return Err(bloomlab_harness::Error::TooManyCells.into());
        }
        if let Some(&n) = n.iter().find(|&&n| n > MAX_ADVISED) {
            return Err(Error::BadCount(n));
        }
        let cases = iproduct!(
            model,
            or_unknown(n),
            or_unknown(m),
            or_unknown(k),
            or_unknown(fpr),
            or_unknown(fill)
        );
        let control = &self.engine.control;
        let solutions = cases.map(|(&name, n, m, k, fpr, fill)| {
            control.advance(1)?;
            Family { name, block_bits: *block_bits }.solve(n, m, k, fpr, fill)
        });
        control.task("theory", || {
            control.expect(count as u64);
            solutions.collect()
        })
    }
}

#[derive(Clone, Copy)]
struct Family {
    name: &'static str,
    block_bits: Option<u64>,
}

impl Family {
    fn solve(
        self,
        n: Option<u64>,
        m: Option<u64>,
        k: Option<u32>,
        fpr: Option<f64>,
        fill: Option<f64>,
    ) -> Result<Solution, Error> {
        // No layout's best k is far above that of a plain array.
        let ks =
            |ideal: f64| k.unwrap_or(1)..=k.unwrap_or((ideal as u32).saturating_add(4).min(MAX_K));
        if let Some(m) = m {
            self.formula(m, k.unwrap_or(1)).map_err(Error::NoSuchFilter)?;
        }
        let sized = |m, ideal| ks(ideal).filter_map(move |k| self.formula(m, k).ok());
        let found = match (n, m, fpr, fill) {
            (Some(n), Some(m), None, None) => {
                let rated = sized(m, m as f64 / n as f64 * std::f64::consts::LN_2)
                    .map(|it| (it, it.rate(n)));
                rated.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(formula, _)| (formula, n))
            }
            (Some(n), Some(m), Some(fpr), None) if k.is_none() => sized(m, -fpr.log2())
                .find(|formula| formula.rate(n) <= fpr)
                .map(|formula| (formula, n)),
            (Some(n), None, Some(fpr), None) => {
                let smallest = |k| {
                    let reaches =
                        |m| self.formula(m, k).is_ok_and(|formula| formula.rate(n) <= fpr);
                    self.formula(first_where(1, MOST_BITS, reaches)?, k).ok()
                };
                ks(-fpr.log2())
                    .filter_map(smallest)
                    .min_by_key(|formula| formula.m)
                    .map(|formula| (formula, n))
            }
            (None, Some(m), Some(fpr), None) => {
                let most = |formula: Formula| {
                    Some((formula, first_where(1, MOST_BITS, |n| formula.rate(n) > fpr)? - 1))
                };
                sized(m, -fpr.log2()).filter_map(most).min_by_key(|&(_, n)| std::cmp::Reverse(n))
            }
            (None, Some(m), None, Some(fill)) if k.is_some() => {
                sized(m, 0.0).next().and_then(|formula| {
                    let above = first_where(1, MOST_BITS, |n| formula.fill(n) >= fill)?;
                    let is_nearer = fill - formula.fill(above - 1) < formula.fill(above) - fill;
                    Some((formula, above - u64::from(is_nearer)))
                })
            }
            _ => return Err(Error::Unsolvable),
        };
        let (formula @ Formula { model, m, k }, n) = found.ok_or_else(|| {
            Error::NoSuchFilter(format!("no {} filter of this size reaches that rate", self.name))
        })?;
        Ok(Solution {
            model: self.name,
            n,
            m,
            k,
            block_bits: model.block_bits(),
            fpr: formula.rate(n),
            fill: formula.fill(n),
        })
    }

    fn formula(self, m: u64, k: u32) -> Result<Formula, String> {
        let model = Model::named(self.name, self.block_bits, k)
            .ok_or_else(|| format!("there is no model {}", self.name))?;
        let whole = model
            .block_bits()
            .filter(|&bits| bits <= m)
            .and_then(|bits| m.checked_next_multiple_of(bits));
        Formula::new(model, whole.unwrap_or(m), k).check()
    }
}
