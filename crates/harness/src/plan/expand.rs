//! From a grid's lists to every combination of them.

use std::f64::consts::LN_2;
use std::ops::RangeInclusive;

use bloomlab_filters::{Accepts, DEFAULT_HASH, Sizes};
use bloomlab_keys::{KeySet, KeyType};
use bloomlab_results::{AbsentChoice, Asked, Axis, Grid};
use itertools::Itertools;

use crate::catalog::{Catalog, Chosen};
use crate::error::{Error, MAX_CELLS};
use crate::key_files::{NamedSource, Reader};
use crate::note::Note;
use crate::setup::Setup;

/// Key operations for each cell: enough for a verdict down to a rate of about 1e-5.
pub const DEFAULT_BUDGET: u64 = 1_000_000_000;

/// The rates at which that is too little for a verdict, and ten times as much is enough.
const STRETCHED_RATES: RangeInclusive<f64> = 4e-7..=3e-5;

/// Key operations for a quick look.
pub const QUICK_BUDGET: u64 = 1_000_000;

/// About how many times longer a key takes in a hash of the caller's own, such as a script's.
const OWN_HASH_SLOWDOWN: u64 = 100;

/// Spells out every default that is the same for all of a grid's cells, so that a saved run does not
/// depend on the defaults of whoever reads it. The rest are in each row.
pub fn resolve_defaults(grid: &mut Grid, catalog: &Catalog) -> Result<(), Error> {
    let or_default = |list: &mut Vec<String>, default: &str| {
        list.extend(list.is_empty().then(|| default.into()));
    };
    or_default(&mut grid.backend, "standard");
    or_default(&mut grid.hash, DEFAULT_HASH.name);
    or_default(&mut grid.keys, "random-u64");
    if grid.absent.is_empty() && grid.keys.iter().any(|keys| KeySet::parse(keys).is_some()) {
        grid.absent.push(AbsentChoice::Worst);
    }
    let has_own_hash = grid.hash.iter().any(|name| catalog.own_hash(name).is_some());
    let mut slowdown = if has_own_hash { OWN_HASH_SLOWDOWN } else { 1 };
    for backend in &mut grid.backend {
        let parsed = catalog.parse(backend);
        let (info, settings) =
            parsed.map_err(|mistake| Error::Value { axis: Axis::Backend, mistake })?;
        (*backend, slowdown) =
            (format!("{}{settings:#}", info.name), info.pace.slowdown.max(slowdown));
    }
    let of_sizes = grid.bits_per_key.iter().map(|bits| libm::exp(-bits * LN_2 * LN_2));
    let is_low = of_sizes.chain(grid.fpr.iter().copied()).any(|it| STRETCHED_RATES.contains(&it));
    let stretch = if is_low && slowdown == 1 && !grid.diagnose { 10 } else { 1 };
    grid.budget.get_or_insert(DEFAULT_BUDGET * stretch / slowdown);
    Ok(())
}

/// Adds the combinations of a resolved grid to `setups`. A list that a backend ignores does not
/// multiply it.
pub fn expand(
    grid: &Grid,
    catalog: &Catalog,
    reader: &mut Reader,
    setups: &mut Vec<Setup>,
) -> Result<(), Error> {
    check(grid, catalog)?;
    for backend in grid.backend.iter().unique() {
        let chosen = catalog.get(backend, grid)?;
        for keys in grid.keys.iter().unique() {
            let keys = reader.source(keys, grid, catalog)?;
            let own = narrowed(grid, &chosen, &keys, &mut reader.notes)?;
            let room = MAX_CELLS.saturating_sub(setups.len());
            if own.combination_count().saturating_mul(grid.key_type.len().max(1)) > room {
                return Err(Error::TooManyCells);
            }
            // Converting a file takes a pass over it, so all cells share the result.
            let mut typed = TypedKeys { keys, known: Vec::new() };
            for asked in own.combinations() {
                let setup = setup(asked, chosen.clone(), typed.keys.clone(), grid, catalog)?;
                setups.extend(typed.setups(&setup, grid)?);
            }
        }
    }
    Ok(())
}

pub(super) fn setup(
    asked: Asked,
    chosen: Chosen,
    keys: NamedSource,
    grid: &Grid,
    catalog: &Catalog,
) -> Result<Setup, Error> {
    let named = asked.hash.as_deref().filter(|_| chosen.backend.info().hashing.is_chosen());
    let hash = named.map_or(Ok(DEFAULT_HASH), |name| catalog.hash(name));
    let mut setup = Setup {
        hash: hash.map_err(|mistake| Error::Value { axis: Axis::Hash, mistake })?,
        own_hash: named.and_then(|name| catalog.own_hash(name)).cloned(),
        asked,
        chosen,
        keys,
        shape: None,
        trials: grid.trials,
        queries: grid.queries_per_trial,
        budget: grid.budget.unwrap_or(DEFAULT_BUDGET),
        diagnose: grid.diagnose,
    };
    setup.asked.hash = setup.named_hash().map(|hash| hash.name.into());
    Ok(setup)
}

/// The part of a grid that applies to one backend on one source of keys.
pub(super) fn narrowed(
    grid: &Grid,
    chosen: &Chosen,
    keys: &NamedSource,
    notes: &mut Vec<Note>,
) -> Result<Grid, Error> {
    let info = chosen.backend.info();
    let mut own = Grid {
        backend: vec![chosen.to_string()],
        keys: vec![keys.name.clone()],
        key_type: vec![keys.source.key_type()],
        ..grid.clone()
    };
    if own.n.is_empty() {
        own.n.push(keys.source.default_n().ok_or_else(|| Error::NoCount(keys.name.clone()))?);
    }
    if keys.source.is_fixed() {
        own.absent.clear();
    }
    if !info.hashing.is_chosen() {
        own.hash.clear();
    }
    // A filter of one size still has a target to meet.
    if info.sizes == Sizes::Fixed {
        (own.m, own.bits_per_key) = Default::default();
    }
    if info.sizes != Sizes::Any && !std::mem::take(&mut own.k).is_empty() {
        notes.push(Note::OwnK(info.name));
    }
    Ok(own)
}

/// One source of keys, in each type that has been wanted.
struct TypedKeys {
    keys: NamedSource,
    known: Vec<(KeyType, Option<NamedSource>)>,
}

impl TypedKeys {
    fn typed(&mut self, setup: &Setup, key_type: KeyType) -> Option<Setup> {
        if self.known.iter().all(|(known, _)| *known != key_type) {
            self.known.push((key_type, self.keys.as_type(key_type).ok()));
        }
        let keys = self.known.iter().find(|(known, _)| *known == key_type)?.1.clone()?;
        Some(Setup { keys, asked: Asked { key_type, ..setup.asked.clone() }, ..setup.clone() })
    }

    /// The setup once for each type in which its keys are to be measured.
    fn setups(&mut self, setup: &Setup, grid: &Grid) -> Result<Vec<Setup>, Error> {
        let asked = grid.key_type.iter().unique();
        let typed: Vec<Setup> = asked.filter_map(|&key_type| self.typed(setup, key_type)).collect();
        if typed.len() == grid.key_type.iter().unique().count() && !typed.is_empty() {
            return Ok(typed);
        }
        // A type that is there for other keys of the grid need not suit a key set.
        let is_for_others = !self.keys.source.is_fixed() && grid.keys.len() > 1;
        if !is_for_others {
            grid.key_type.iter().try_for_each(|&key_type| self.keys.as_type(key_type).map(drop))?;
        }
        Ok(if typed.is_empty() { self.by_default(setup) } else { typed })
    }

    /// Keys keep their own type where the filter takes it. Nobody can tell whether a text file of
    /// integers stands for text or for integers, so it is both, unless the filter sees no difference.
    fn by_default(&mut self, setup: &Setup) -> Vec<Setup> {
        let (info, own) = (setup.info(), self.keys.source.key_type());
        let sees_digits = info.integers_as == KeyType::Text || info.accepts == Accepts::Lines;
        let (wanted, most) = match own {
            KeyType::Text if self.keys.is_integer_text && !sees_digits => {
                (vec![own, KeyType::Int], 2)
            }
            KeyType::Text => (vec![own], 1),
            KeyType::Int => (vec![info.integers_as], 1),
            KeyType::Int32 if sees_digits => (vec![KeyType::Text], 1),
            _ => (vec![own, KeyType::Int, KeyType::Text], 1),
        };
        let typed = wanted.into_iter().filter_map(|key_type| self.typed(setup, key_type));
        let fitting: Vec<Setup> =
            typed.filter(|it| it.clone().fit_keys().is_ok()).take(most).collect();
        if fitting.is_empty() { vec![setup.clone()] } else { fitting }
    }
}

fn check(grid: &Grid, catalog: &Catalog) -> Result<(), Error> {
    let sizes = [grid.m.len(), grid.bits_per_key.len(), grid.fpr.len()];
    let key_sets = grid.keys.iter().filter(|keys| KeySet::parse(keys).is_some()).count();
    let wants_neighbours =
        [AbsentChoice::Next, AbsentChoice::Between].iter().any(|it| grid.absent.contains(it));
    let has_program = grid.backend.iter().any(|name| catalog.takes_model(name));
    if sizes.iter().filter(|&&len| len > 0).count() > 1 {
        Err(Error::TwoSizes)
    } else if (grid.model.is_some() || grid.block_bits.is_some()) && !has_program {
        Err(Error::ModelWithoutProgram)
    } else if grid.column.is_some() && key_sets == grid.keys.len() {
        Err(Error::ColumnWithoutFile)
    } else if wants_neighbours && key_sets == 0 {
        Err(Error::AbsentWithoutKeySet)
    } else {
        Ok(())
    }
}
