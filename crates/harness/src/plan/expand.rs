//! From a grid's lists to every combination of them.

use std::collections::HashSet;

use bloomlab_filters::{DEFAULT_HASH, HASHES, Hashing, Sizes};
use bloomlab_results::Grid;
use bloomlab_theory::Size;

use super::{Setup, default_budget};
use crate::input::unknown;
use crate::key_files::Reader;
use crate::{Catalog, EXEC_BACKEND, Error, refuse};

/// The most cells in a plan.
pub const MAX_CELLS: usize = 100_000;

/// Adds a grid's combinations to `setups`. A list that a backend ignores does not multiply it.
pub(crate) fn expand(
    grid: &Grid,
    catalog: &Catalog,
    reader: &mut Reader,
    setups: &mut Vec<Setup>,
) -> Result<(), Error> {
    check(grid)?;
    let hashes = or_default(&grid.hash, DEFAULT_HASH.name.to_owned()).into_iter().map(|name| {
        let valid = HASHES.iter().map(|hash| hash.name);
        bloomlab_filters::hash(&name).ok_or_else(|| Error::Input(unknown("hash", &name, valid)))
    });
    let hashes = hashes.collect::<Result<Vec<_>, _>>()?;
    let bits = grid.m.iter().map(|&bits| Size::Bits(bits));
    let per_key = grid.bits_per_key.iter().map(|&bits| Size::BitsPerKey(bits));
    let sizes: Vec<Size> =
        bits.chain(per_key).chain(grid.fpr.iter().map(|&rate| Size::Rate(rate))).collect();
    let (sizes, ks, deletes) = (optional(&sizes), optional(&grid.k), optional(&grid.delete));

    for backend in or_default(&grid.backend, "standard".into()) {
        let backend = catalog.get(&backend, grid)?;
        let info = *backend.info();
        let takes_hash = matches!(info.hashing, Hashing::Chosen | Hashing::ChosenPerProbe);
        let hashes = if takes_hash { &hashes[..] } else { &hashes[..1] };
        // A filter of one size still has a target to meet.
        let sizes =
            if info.sizes == Sizes::Fixed && grid.fpr.is_empty() { &[None] } else { &sizes[..] };
        let ks = if info.sizes == Sizes::Any { &ks[..] } else { &[None] };
        if ks == [None] && !grid.k.is_empty() {
            reader
                .notes
                .push(format!("{} chooses its own k, so --k does not apply to it", info.name));
        }
        for keys in or_default(&grid.keys, "random-u64".into()) {
            let keys = reader.source(&keys, grid)?;
            let ns = match keys.source.default_n() {
                None if grid.n.is_empty() => {
                    refuse!("--n is needed for the generated keys `{}`", keys.name)
                }
                default => or_default(&grid.n, default.unwrap_or(0)),
            };
            let lengths = [hashes.len(), ns.len(), sizes.len(), ks.len(), deletes.len()];
            if lengths.into_iter().fold(1, usize::saturating_mul) > MAX_CELLS - setups.len() {
                refuse!(
                    "the plan has more than the limit of {MAX_CELLS} cells; split the experiment"
                );
            }
            for (&hash, &n) in pairs(hashes, &ns) {
                for ((&size, &k), &delete) in pairs(sizes, ks)
                    .flat_map(|pair| deletes.iter().map(move |delete| (pair, delete)))
                {
                    setups.push(Setup {
                        backend: backend.clone(),
                        hash,
                        keys: keys.clone(),
                        n,
                        capacity: grid.capacity,
                        size,
                        k,
                        delete,
                        trials: grid.trials,
                        queries: grid.queries_per_trial,
                        budget: grid.budget.unwrap_or(default_budget(grid)),
                        label: grid.label.clone(),
                        diagnose: grid.diagnose,
                    });
                }
            }
        }
    }
    Ok(())
}

fn check(grid: &Grid) -> Result<(), Error> {
    if [grid.m.len(), grid.bits_per_key.len(), grid.fpr.len()]
        .iter()
        .filter(|&&len| len > 0)
        .count()
        > 1
    {
        refuse!("give only one of --m, --bits-per-key and --fpr");
    }
    if (grid.model.is_some() || grid.block_bits.is_some())
        && !grid.backend.iter().any(|name| name == EXEC_BACKEND)
    {
        refuse!("--model and --block-bits apply to --exec; a built-in backend has its own formula");
    }
    if grid.column.is_some()
        && grid.keys.iter().all(|keys| bloomlab_keys::KeySet::parse(keys).is_some())
    {
        refuse!("--column applies to a key file; give one with --keys");
    }
    Ok(())
}

fn pairs<'a, A, B>(outer: &'a [A], inner: &'a [B]) -> impl Iterator<Item = (&'a A, &'a B)> {
    outer.iter().flat_map(move |a| inner.iter().map(move |b| (a, b)))
}

/// The values without repeats, which would count one measurement twice; or the default.
fn or_default<T: Clone + std::fmt::Debug>(values: &[T], default: T) -> Vec<T> {
    let mut seen = HashSet::new();
    let distinct: Vec<T> =
        values.iter().filter(|value| seen.insert(format!("{value:?}"))).cloned().collect();
    if distinct.is_empty() { vec![default] } else { distinct }
}

fn optional<T: Copy + std::fmt::Debug>(values: &[T]) -> Vec<Option<T>> {
    or_default(&values.iter().copied().map(Some).collect::<Vec<_>>(), None)
}
