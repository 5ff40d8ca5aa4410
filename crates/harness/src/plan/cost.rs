//! What a plan will cost, and how to cut it into shards of equal cost.

use std::cmp::Reverse;

use bloomlab_filters::Hashing;
use bloomlab_keys::KeyType;
use bloomlab_results::Shard;

use super::build::Plan;
use crate::cell::{Cell, groups};
use crate::engine::Engine;
use crate::error::Error;
use crate::run::peak_memory;

/// The most shards of one run.
const MAX_SHARDS: usize = 10_000;

/// What a plan will take. Cells stop at their first decisive look, so ranges run from one look to all.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Estimate {
    /// The experiment's name.
    pub experiment: String,
    /// Cells to measure.
    pub cells: usize,
    /// Queries if every cell stops at its first look.
    pub min_queries: u64,
    /// Queries if none does.
    pub max_queries: u64,
    /// Bytes for key files and filters at the peak.
    pub memory_bytes: u64,
    /// Rough seconds on a current server core, shared among the threads.
    pub min_seconds: f64,
    /// The same if no cell stops early.
    pub max_seconds: f64,
}

impl Plan {
    /// The plan's size, memory and rough time.
    pub fn estimate(&self, engine: &Engine) -> Estimate {
        let queries = |trials: fn(&Cell) -> u64| {
            self.cells
                .iter()
                .map(|cell| trials(cell) * cell.sampling.queries)
                .fold(0, u64::saturating_add)
        };
        let seconds = |trials: fn(&Cell) -> u64| {
            let groups = groups(&self.cells, 0..self.cells.len());
            let nanoseconds: f64 = groups.iter().map(|group| self.nanoseconds(group, trials)).sum();
            (nanoseconds / 1e8 / engine.threads() as f64).ceil() / 10.0
        };
        Estimate {
            experiment: self.run.experiment.name.clone(),
            cells: self.cells.len(),
            min_queries: queries(|cell| cell.sampling.trials),
            max_queries: queries(Cell::most_trials),
            memory_bytes: engine.max_memory - self.conditions.memory
                + peak_memory(&self.cells, self.conditions, engine),
            min_seconds: seconds(|cell| cell.sampling.trials),
            max_seconds: seconds(Cell::most_trials),
        }
    }

    /// Keeps shard `index` of `count`, counting from 1. Every machine makes the same cut.
    ///
    /// Cells that share keys stay together, unless together they are more than one shard's share.
    pub fn keep_shard(&mut self, index: usize, count: usize) -> Result<(), Error> {
        if !(1..=count).contains(&index) || count > MAX_SHARDS {
            return Err(Error::BadShard { index, count, most: MAX_SHARDS });
        }
        let cost = |cells: &[usize]| self.nanoseconds(cells, Cell::most_trials) as u128;
        let groups = groups(&self.cells, 0..self.cells.len());
        let share =
            groups.iter().map(|group| cost(group)).sum::<u128>().div_ceil(count as u128).max(1);
        let mut pieces = Vec::new();
        for group in groups {
            let parts = cost(&group).div_ceil(share) as usize;
            pieces.extend(deal(group, parts, |&cell| cost(&[cell])));
        }
        let mut cells = deal(pieces, count, |piece| cost(piece)).swap_remove(index - 1).concat();
        cells.sort_unstable();
        self.cells = cells.iter().map(|&cell| self.cells[cell].clone()).collect();
        self.run.shard = Some(Shard { index, count, cells });
        Ok(())
    }

    /// A fixed model, not a timing, so that shards agree. The cells share their keys.
    fn nanoseconds(&self, group: &[usize], trials: fn(&Cell) -> u64) -> f64 {
        let (mut keys, mut filters) = (0.0f64, 0.0);
        for cell in group.iter().map(|&cell| &self.cells[cell]) {
            let (info, trials) = (cell.setup.info(), trials(cell) as f64);
            let per_key =
                if cell.setup.keys.source.key_type() == KeyType::Text { 7.0 } else { 1.5 };
            let per_access = match cell.footprint {
                ..=1_000_000 => 1.0,
                1_000_001..=32_000_000 => 1.8,
                _ => 5.0,
            };
            let per_probe = match info.hashing {
                _ if info.pace.slowdown > 1 => 3.0 * info.pace.slowdown as f64,
                Hashing::Chosen | Hashing::Own(_) => per_access,
                _ => per_access + per_key,
            };
            let member_probes = match cell.formula {
                Some(formula) if formula.model.block_bits().is_some() => 2,
                _ => cell.design.k(cell.setup.asked.n).unwrap_or(16),
            };
            let probes = 2.0
                * (cell.setup.asked.n as f64 * f64::from(member_probes)
                    + cell.sampling.queries as f64);
            let operations = cell.trial_cost() as f64;
            // A chosen hash is shared by many cells; a backend's own is paid for by few.
            let own_hash = if matches!(info.hashing, Hashing::Own(_)) { per_key } else { 0.0 };
            keys = keys.max(trials * operations * 2.0 * per_key);
            filters += trials * (probes * per_probe + operations * own_hash + 2000.0);
        }
        keys + filters
    }
}

/// Gives the costliest item to the lightest hand, until none is left.
fn deal<T>(mut items: Vec<T>, hands: usize, cost: impl Fn(&T) -> u128) -> Vec<Vec<T>> {
    items.sort_by_cached_key(|item| Reverse(cost(item)));
    let mut dealt: Vec<Vec<T>> = (0..hands.max(1)).map(|_| Vec::new()).collect();
    let mut loads: std::collections::BinaryHeap<_> =
        (0..dealt.len()).map(|hand| Reverse((0, hand))).collect();
    for item in items {
        let Reverse((load, hand)) = &mut *loads.peek_mut().expect("there is a hand");
        *load += cost(&item);
        dealt[*hand].push(item);
    }
    dealt
}
