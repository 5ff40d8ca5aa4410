//! Sharing filter memory among the levels of an LSM tree (Monkey: Dayan et al. 2017).
//!
//! Real filters have whole k, whole blocks and least sizes, so the paper's closed form does not hold
//! for them. Here a filter is any function from a setting to its memory and rate.
//!
//! ```
//! use bloomlab_theory::lsm::{Allocator, Offer, lookups_met};
//!
//! let levels = [(1, 1_000), (1, 100_000)];
//! let offer = |level: usize, millibits: u32| {
//!     let each = f64::from(millibits) / 1000.0;
//!     Some(Offer { bits: (levels[level].1 as f64 * each) as u64, rate: 0.6185f64.powf(each) })
//! };
//! let mut allocator = Allocator::new(lookups_met(&levels, 1.0), 1, offer);
//! let (uniform, best) = (allocator.uniform(1_010_000), allocator.least_waste(1_010_000));
//! assert!(best[0].rate < uniform[0].rate / 50.0);
//! ```

mod knapsack;
mod search;

use std::collections::HashMap;

use knapsack::Item;
use search::search;

/// What one level's filters are at some setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offer {
    /// The memory of all its runs.
    pub bits: u64,
    /// The false-positive rate of each.
    pub rate: f64,
}

/// One level's part of a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    /// In thousandths of a bit for each key. 0 is no filter.
    pub setting: u32,
    /// The memory of all its runs.
    pub bits: u64,
    /// The false-positive rate of each.
    pub rate: f64,
    /// Its part of the wasted reads for each lookup.
    pub waste: f64,
}

/// For each level, the mean number of its runs that a lookup asks in vain.
///
/// `levels` are runs and the keys of each, newest first. A key lies in one run, and present keys are
/// looked up equally often. Such a lookup stops at its key; an absent one asks every run.
pub fn lookups_met(levels: &[(u64, u64)], absent_share: f64) -> Vec<f64> {
    let keys_of = |levels: &[(u64, u64)]| -> f64 {
        levels.iter().fold(0.0, |sum, &(runs, keys)| sum + runs as f64 * keys as f64)
    };
    let met = |(place, &(runs, keys)): (usize, &(u64, u64))| {
        let older = keys_of(&levels[place + 1..]) + (runs as f64 - 1.0) / 2.0 * keys as f64;
        runs as f64 * (absent_share + (1.0 - absent_share) * older / keys_of(levels))
    };
    levels.iter().enumerate().map(met).collect()
}

/// Chooses a setting for each level. It asks for each offer once, and for few of them.
pub struct Allocator<F> {
    weights: Vec<f64>,
    step: u32,
    offer: F,
    known: HashMap<(usize, u32), Option<Offer>>,
}

impl<F: FnMut(usize, u32) -> Option<Offer>> Allocator<F> {
    /// `weights` are from [`lookups_met`]. `offer` gives a level's filters at a setting, if they can
    /// be built. Settings are multiples of `step` thousandths of a bit, up to 100 bits.
    pub fn new(weights: Vec<f64>, step: u32, offer: F) -> Self {
        Self { weights, step, offer, known: HashMap::new() }
    }

    /// The best plan within `memory` bits that gives every level the same setting.
    pub fn uniform(&mut self, memory: u64) -> Vec<Share> {
        let levels = self.weights.len();
        let found = search(1, self.step, memory as f64, Some(vec![0]), |_, setting| {
            let mut shares = (0..levels).map(|level| self.share(level, setting));
            shares.try_fold(Item::default(), |sum, share| Some(sum + by_memory(share?)))
        });
        self.shares(&vec![found.expect("the start fits")[0]; levels])
    }

    /// The plan within `memory` bits that wastes least. It is never worse than the uniform one.
    pub fn least_waste(&mut self, memory: u64) -> Vec<Share> {
        let start = self.uniform(memory).iter().map(|share| share.setting).collect();
        let (levels, step) = (self.weights.len(), self.step);
        let item = |level, setting| self.share(level, setting).map(by_memory);
        let found = search(levels, step, memory as f64, Some(start), item);
        self.shares(&found.expect("the start fits"))
    }

    /// The smallest plan that wastes at most `waste` reads for each lookup, if any does. It is never
    /// larger than a `rival` that does.
    pub fn least_memory(&mut self, waste: f64, rival: &[Share]) -> Option<Vec<Share>> {
        let start = (rival.iter().map(|share| share.waste).sum::<f64>() <= waste)
            .then(|| rival.iter().map(|share| share.setting).collect());
        let (levels, step) = (self.weights.len(), self.step);
        let by_waste = |share: Share| Item { size: share.waste, cost: share.bits as f64 };
        let item = |level, setting| self.share(level, setting).map(by_waste);
        search(levels, step, waste, start, item).map(|settings| self.shares(&settings))
    }

    fn share(&mut self, level: usize, setting: u32) -> Option<Share> {
        let Offer { bits, rate } = match setting {
            0 => Offer { bits: 0, rate: 1.0 },
            _ => {
                (*self
                    .known
                    .entry((level, setting))
                    .or_insert_with(|| (self.offer)(level, setting)))?
            }
        };
        Some(Share { setting, bits, rate, waste: self.weights[level] * rate })
    }

    fn shares(&mut self, settings: &[u32]) -> Vec<Share> {
        let share = |(level, &setting)| self.share(level, setting).expect("it was on offer");
        settings.iter().enumerate().map(share).collect()
    }
}

fn by_memory(share: Share) -> Item {
    Item { size: share.bits as f64, cost: share.waste }
}
