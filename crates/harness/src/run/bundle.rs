//! Which cells are run together, and on how many threads, so that memory stays within its limit.

use bloomlab_keys::KeyType;
use bloomlab_results::group_by;
use itertools::Itertools;

use crate::cell::{Cell, Conditions, WORKING_MEMORY, groups};
use crate::engine::Engine;

/// Filters held at once by one trial. More would save little key generation.
const BUNDLE_BYTES: u64 = 256 << 20;

/// The same for generated integers, which cost about as little to make again as memory does to touch.
const INTEGER_BUNDLE_BYTES: u64 = 32 << 20;

/// The same where the next filter is of the same nest, and so costs only its further probes.
const NEST_BYTES: u64 = 1 << 30;

/// From this size, threads share one filter rather than each building their own.
const SHARED_FROM: u64 = 128 << 20;

/// Below this many key operations, a trial is not worth sharing among threads.
const SHARED_FROM_OPERATIONS: u64 = 1 << 20;

/// Cells that share keys, take them in the same form, and whose filters are in memory together.
pub(super) struct Bundle {
    /// Those of a nest are side by side, fewest probes first.
    pub cells: Vec<usize>,
    /// Keys made at a time.
    pub span: u64,
    /// The threads that work on one trial together, unless each has a trial of its own.
    pub sharers: Option<usize>,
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
    let by_form = |group| group_by(group, |&index: &usize| cells[index].design.hash().is_some());
    for group in groups(cells, running.iter().copied()).into_iter().flat_map(by_form) {
        let (mut is_open, source) = (false, &cells[group[0]].setup.keys.source);
        let is_cheap = source.default_n().is_none() && source.key_type() == KeyType::Int;
        let bundle_bytes = if is_cheap { INTEGER_BUNDLE_BYTES } else { BUNDLE_BYTES };
        let nests = group_by(group, |&index: &usize| cells[index].nest().ok_or(index));
        let by_k = |nest: Vec<usize>| nest.into_iter().sorted_by_key(|&index| cells[index].k());
        for index in nests.into_iter().flat_map(by_k) {
            let (bytes, alone) =
                (cells[index].footprint, cells[index].setup.info().pace.is_exclusive);
            let most = |members: &[usize]| {
                let is_nested =
                    members.last().is_some_and(|&it| cells[it].nests_with(&cells[index]));
                if is_nested { NEST_BYTES } else { bundle_bytes }.min(per_thread / 2)
            };
            match packed.last_mut() {
                Some((members, total)) if is_open && !alone && *total + bytes <= most(members) => {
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
        let (first, pace) = (&cells[members[0]], cells[members[0]].setup.info().pace);
        let largest = of_cells().map(|cell| cell.footprint).max().unwrap_or(0);
        let is_long = of_cells().any(|cell| cell.trial_cost() >= SHARED_FROM_OPERATIONS);
        let is_cramped = filter_bytes + WORKING_MEMORY > per_thread;
        let is_shared =
            is_cramped || !pace.is_exclusive && (largest >= SHARED_FROM || idle_threads && is_long);
        // Threads that share a trial of many filters each build their own.
        let is_cut = first.keys_per_filter().is_some();
        let threads = if is_cut && is_cramped { 1 } else { threads };
        let copies = if is_shared && !is_cut { 1 } else { threads };

        // Each filter is pulled back into the cache once for each span, so spans grow with it.
        let wanted = match (is_shared && !is_cut && threads > 1, members.len()) {
            _ if first.design.hash().is_none() => pace.batch,
            (false, 1) => 4096,
            (true, 1) => 1 << 17,
            _ => {
                (of_cells().map(|cell| cell.memory / 16).max().unwrap_or(0)).clamp(1 << 15, 1 << 21)
            }
        };
        let hashes = of_cells().filter_map(|cell| cell.design.hash());
        let hashes = hashes.unique_by(|hash| (hash.name, hash.seeded, hash.bits));
        let bytes_per_key =
            hashes.map(|hash| if hash.is_wide() { 16 } else { 8 }).sum::<u64>().max(1);
        let room = conditions.memory.saturating_sub(filter_bytes * copies) / threads / 2;
        let span = wanted.min(room / bytes_per_key).max(1024);
        let bytes = filter_bytes * copies + threads * (span * bytes_per_key + WORKING_MEMORY);
        Bundle { cells: members, span, sharers: is_shared.then_some(threads as usize), bytes }
    };
    packed.into_iter().map(bundle).collect()
}

/// The most bytes that filters and digests take at once.
pub(crate) fn peak_memory(cells: &[Cell], conditions: Conditions, engine: &Engine) -> u64 {
    let all: Vec<usize> = (0..cells.len()).collect();
    bundles(cells, &all, 0, conditions, engine).iter().map(|bundle| bundle.bytes).max().unwrap_or(0)
}
