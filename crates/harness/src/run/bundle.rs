//! Which cells are run together, and on how many threads, so that memory stays within its limit.

use std::collections::HashSet;

use crate::Engine;
use crate::plan::{Cell, Conditions, groups};

/// Buffers that a thread needs at the least, beside its filters.
pub(crate) const WORKING_MEMORY: u64 = 1 << 20;

/// Filters held at once by one trial. More would save little key generation.
const BUNDLE_BYTES: u64 = 256 << 20;

/// From this size, threads share one filter rather than each building their own.
const SHARED_FROM: u64 = 128 << 20;

/// Below this many key operations, a trial is not worth sharing among threads.
const SHARED_FROM_OPERATIONS: u64 = 1 << 20;

/// Cells that share keys and whose filters are in memory together.
pub(super) struct Bundle {
    pub cells: Vec<usize>,
    /// Keys hashed at a time.
    pub span: u64,
    /// Whether all threads work on one trial. Otherwise each has a trial of its own.
    pub is_shared: bool,
    bytes: u64,
}

/// Bundles the cells that are still running at a look.
pub(super) fn bundles(
    cells: &[Cell],
    running: &[usize],
    look: usize,
    conditions: Conditions,
    engine: &Engine,
) -> Vec<Bundle> {
    let threads = engine.threads() as u64;
    let per_thread = conditions.memory / threads;
    let mut packed: Vec<(Vec<usize>, u64)> = Vec::new();
    for group in groups(running.iter().map(|&index| (index, &cells[index]))) {
        let mut is_open = false;
        for index in group {
            let (bytes, alone) =
                (cells[index].footprint(), cells[index].setup.backend.info().is_external);
            match packed.last_mut() {
                Some((members, total))
                    if is_open && !alone && *total + bytes <= BUNDLE_BYTES.min(per_thread / 2) =>
                {
                    members.push(index);
                    *total += bytes;
                }
                _ => packed.push((vec![index], bytes)),
            }
            is_open = !alone;
        }
    }

    let trials = |members: &[usize]| {
        members
            .iter()
            .map(|&index| cells[index].trials_of(look))
            .map(|trials| trials.end - trials.start)
            .max()
    };
    let idle_threads =
        packed.iter().filter_map(|(members, _)| trials(members)).sum::<u64>() < threads;
    let bundle = |(members, filter_bytes): (Vec<usize>, u64)| {
        let of_cells = || members.iter().map(|&index| &cells[index]);
        let largest = of_cells().map(Cell::footprint).max().unwrap_or(0);
        let is_long = of_cells().any(|cell| cell.trial_cost() >= SHARED_FROM_OPERATIONS);
        let is_external = of_cells().any(|cell| cell.setup.backend.info().is_external);
        let is_shared = filter_bytes + WORKING_MEMORY > per_thread
            || !is_external && (largest >= SHARED_FROM || idle_threads && is_long);

        // Each filter is pulled back into the cache once for each span, so spans grow with it.
        let wanted = match (is_shared && threads > 1, members.len()) {
            (false, 1) => 4096,
            (true, 1) => 1 << 17,
            _ => (of_cells().map(|cell| cell.shape.m / 16).max().unwrap_or(0))
                .clamp(1 << 15, 1 << 21),
        };
        let hashes: HashSet<_> = of_cells()
            .filter_map(|cell| cell.setup.digest_hash())
            .map(|hash| (hash.name, hash.seeded, hash.bits))
            .collect();
        let bytes_per_key =
            hashes.iter().map(|hash| u64::from(hash.2.div_ceil(64)) * 8).sum::<u64>().max(1);
        let copies = if is_shared { 1 } else { threads };
        let room = conditions.memory.saturating_sub(filter_bytes * copies) / threads / 2;
        let span = wanted.min(room / bytes_per_key).max(1024);
        let bytes = filter_bytes * copies + threads * (span * bytes_per_key + WORKING_MEMORY);
        Bundle { cells: members, span, is_shared, bytes }
    };
    packed.into_iter().map(bundle).collect()
}

/// The most bytes that filters and digests take at once.
pub(crate) fn peak_memory(cells: &[Cell], conditions: Conditions, engine: &Engine) -> u64 {
    let all: Vec<usize> = (0..cells.len()).collect();
    bundles(cells, &all, 0, conditions, engine).iter().map(|bundle| bundle.bytes).max().unwrap_or(0)
}
