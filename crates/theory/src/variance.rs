//! How much the rate varies from one built filter to the next, relative to its mean.

use libm::{exp, expm1, log, log1p, pow};

use crate::occupancy::Block;
use crate::{Formula, Model};

/// Probes per bit beyond which every bit is set, so that filters no longer differ.
const SATURATED: f64 = 40.0;

/// Keys per block beyond which loads are so even that blocks vary as one array would.
const EVEN_LOAD: f64 = 20_000.0;

pub(crate) fn of_whole_array(formula: Formula, n: u64) -> f64 {
    let (m, k) = (formula.m as f64, f64::from(formula.k));
    let c = k * n as f64 / m;
    let fill = -expm1(-c);
    let hit_twice = if c < 1e-5 { c * c / 2.0 } else { fill - c * exp(-c) };
    k * k * exp(-c) * hit_twice / (m * fill * fill)
}

pub(crate) fn of_blocks(formula: Formula, block_bits: u64, n: u64) -> f64 {
    let blocks = formula.m as f64 / block_bits as f64;
    let (keys, k) = (n as f64, formula.k);
    let mean_load = keys / blocks;
    if mean_load > EVEN_LOAD || mean_load * f64::from(k) > SATURATED * block_bits as f64 {
        return of_whole_array(formula, n);
    }

    // For each load: the mean of one block's rate G, and the mean of G².
    let mut moments: Box<dyn Iterator<Item = (f64, f64)>> = match formula.model {
        Model::SplitBlock { .. } => {
            Box::new((0..).map(move |load| split_block_moments(block_bits, k, load)))
        }
        _ => Box::new(
            Block::free(block_bits, k)
                .rates_by_load()
                .zip(Block::free_with_query(block_bits, k, 2 * k).rates_by_load()),
        ),
    };
    let relative = |variance: f64, mean: f64| {
        let ratio = variance / mean / mean / blocks;
        if ratio.is_finite() { ratio.max(0.0) } else { 0.0 }
    };
    if blocks <= 1.0 {
        let (mean, square) = moments.nth(n as usize).unwrap_or_default();
        return relative(square - mean * mean, mean);
    }

    let (mut mean, mut square, mut covariance) = (0.0, 0.0, 0.0);
    let mut log_weight = keys * log1p(-1.0 / blocks);
    for (load, (rate, rate_squared)) in (0..=n).map(|load| load as f64).zip(moments) {
        let weight = exp(log_weight);
        mean += weight * rate;
        square += weight * rate_squared;
        covariance += weight * rate * (load - mean_load);
        if load > mean_load && weight <= 1e-12 * square {
            break;
        }
        log_weight += log((keys - load) / ((load + 1.0) * (blocks - 1.0)));
    }
    // The loads must sum to n, which removes the part of the variance that is linear in the load.
    let load_variance = mean_load * (1.0 - 1.0 / blocks);
    relative(square - mean * mean - covariance * covariance / load_variance, mean)
}

/// Given the load, the words of a split block fill independently.
fn split_block_moments(block_bits: u64, k: u32, load: u32) -> (f64, f64) {
    let (k, load) = (f64::from(k), f64::from(load));
    let bit = k / block_bits as f64;
    let clear = pow(1.0 - bit, load);
    let both_set = (1.0 - 2.0 * clear + pow((1.0 - 2.0 * bit).max(0.0), load)).max(0.0);
    let fill_squared = bit * (1.0 - clear) + (1.0 - bit) * both_set;
    (pow(1.0 - clear, k), pow(fill_squared, k))
}
