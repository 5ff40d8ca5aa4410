//! The exact rate of a block of bits, as a Markov chain.
//!
//! Inclusion-exclusion cancels catastrophically in `f64`. Instead the chain's state is the number
//! of a query's bits that are still clear. Every term is then positive, and the rate is the chance
//! of having reached state 0.

use libm::{exp, expm1, log1p, pow};

/// A lower-triangular matrix: `matrix[from][to]`, with `to <= from`.
type Transitions = Vec<Vec<f64>>;

/// One block, and what inserting a key into it does to a query.
pub(crate) struct Block {
    /// The distribution of the number of distinct bits that a query tests.
    start: Vec<f64>,
    one_key: Transitions,
    /// The chance of leaving each state, kept apart because `1 - one_key[u][u]` loses its digits.
    leave: Vec<f64>,
}

impl Block {
    /// A block in which each of `k` probes can land on any bit.
    pub(crate) fn free(bits: u64, k: u32) -> Self {
        Self::free_with_query(bits, k, k)
    }

    /// As [`Self::free`], for a query of `query_probes` probes.
    pub(crate) fn free_with_query(bits: u64, k: u32, query_probes: u32) -> Self {
        let states = bits.min(query_probes.into()) as usize + 1;
        let share = |clear: usize| clear as f64 / bits as f64;

        let mut start = vec![0.0; states];
        start[0] = 1.0;
        for _ in 0..query_probes {
            for u in (1..states).rev() {
                start[u] = start[u] * share(u) + start[u - 1] * (1.0 - share(u - 1));
            }
            start[0] = 0.0;
        }

        let after_one_key = |from: usize| {
            let mut row = vec![0.0; from + 1];
            row[from] = 1.0;
            for _ in 0..k {
                for u in 0..=from {
                    let from_above = row.get(u + 1).map_or(0.0, |above| above * share(u + 1));
                    row[u] = row[u] * (1.0 - share(u)) + from_above;
                }
            }
            row
        };
        Self {
            start,
            one_key: (0..states).map(after_one_key).collect(),
            leave: (0..states).map(|u| -expm1(f64::from(k) * log1p(-share(u)))).collect(),
        }
    }

    /// A block of `k` words with one probe in each.
    pub(crate) fn split(bits: u64, k: u32) -> Self {
        let hit = f64::from(k) / bits as f64;
        let states = k as usize + 1;
        let binomial = |from: usize| {
            let mut ways = 1.0;
            (0..=from)
                .map(|to| {
                    let chance = ways * pow(1.0 - hit, to as f64) * pow(hit, (from - to) as f64);
                    ways *= (from - to) as f64 / (to + 1) as f64;
                    chance
                })
                .collect()
        };
        let leave = |u: usize| if u == 0 { 0.0 } else { -expm1(u as f64 * log1p(-hit)) };
        Self {
            start: (0..states).map(|u| f64::from(u + 1 == states)).collect(),
            one_key: (0..states).map(binomial).collect(),
            leave: (0..states).map(leave).collect(),
        }
    }

    /// The rate after `n` keys have each picked one of `blocks` such blocks.
    pub(crate) fn rate(&self, n: u64, blocks: f64) -> f64 {
        let scaled = |row: &Vec<f64>| row.iter().map(|chance| chance / blocks).collect();
        let mut power: Transitions = self.one_key.iter().map(scaled).collect();
        let mut state = self.start.clone();
        for bit in 0..u64::BITS - n.leading_zeros() {
            if bit > 0 {
                power = power.iter().map(|row| step(row, &power)).collect();
            }
            // Squaring numbers just below 1 would multiply their rounding error by n.
            for (u, leave) in self.leave.iter().enumerate() {
                power[u][u] = exp((1u64 << bit) as f64 * log1p(-leave / blocks));
            }
            if n >> bit & 1 == 1 {
                state = step(&state, &power);
            }
        }
        state[0].min(1.0)
    }

    /// The rate of one block that holds 0, 1, 2, ... keys.
    pub(crate) fn rates_by_load(self) -> impl Iterator<Item = f64> {
        let next = move |state: &Vec<f64>| Some(step(state, &self.one_key));
        std::iter::successors(Some(self.start), next).map(|state| state[0])
    }
}

fn step(state: &[f64], matrix: &Transitions) -> Vec<f64> {
    let mut next = vec![0.0; state.len()];
    for (weight, row) in state.iter().zip(matrix) {
        for (sum, chance) in next.iter_mut().zip(row) {
            *sum += weight * chance;
        }
    }
    next
}
