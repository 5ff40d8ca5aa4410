//! Everything that is settled before a filter is built: cells, sampling, memory and provenance.

mod cell;
mod cost;
mod expand;

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use bloomlab_results::{BackendNote, Experiment, FORMAT_VERSION, Grid, Run, Skipped};
use bloomlab_theory::Confidence;
pub use cell::MAX_N;
pub(crate) use cell::{Cell, Refusal, Setup};
pub use cost::Estimate;
pub use expand::MAX_CELLS;
pub(crate) use expand::expand;

use crate::key_files::Reader;
use crate::memory::mib;
use crate::run::WORKING_MEMORY;
use crate::{Catalog, EXEC_BACKEND, Engine, Error, KeyFiles, refuse};

/// Key operations for each cell: enough for a verdict down to a rate of about 1e-5.
pub const DEFAULT_BUDGET: u64 = 1_000_000_000;

/// The same for a quick look.
pub const QUICK_BUDGET: u64 = 1_000_000;

/// The same for another program, which may be a thousand times slower.
const EXEC_BUDGET: u64 = 10_000_000;

fn default_budget(grid: &Grid) -> u64 {
    if grid.backend.iter().any(|name| name == EXEC_BACKEND) { EXEC_BUDGET } else { DEFAULT_BUDGET }
}

/// Writes the budget in force into each grid, so that a saved run does not depend on defaults.
pub fn settle_budgets(experiment: &mut Experiment, budget: Option<u64>, quick: bool) {
    for grid in &mut experiment.grids {
        let own = grid.budget.unwrap_or(default_budget(grid));
        grid.budget = Some(budget.unwrap_or(if quick { own.min(QUICK_BUDGET) } else { own }));
    }
}

/// What all cells of a run share.
#[derive(Clone, Copy)]
pub(crate) struct Conditions {
    pub seed: u64,
    pub confidence: Confidence,
    /// Bytes left for filters once the key files are in memory.
    pub memory: u64,
}

impl Conditions {
    pub(crate) fn check_memory(self, cell: &Cell) -> Result<(), Error> {
        if cell.footprint().saturating_add(WORKING_MEMORY) > self.memory {
            refuse!(
                "{} at n = {} needs {} of memory, and {} is available; lower n or the size, or raise --max-memory",
                cell.setup.describe(),
                cell.setup.n,
                mib(cell.footprint().saturating_add(WORKING_MEMORY)),
                mib(self.memory)
            );
        }
        Ok(())
    }
}

/// An experiment that has been checked, and is ready to run.
pub struct Plan {
    /// Its provenance, short of the results' digests.
    pub run: Run,
    /// What the user should know about how the input was taken.
    pub notes: Vec<String>,
    pub(crate) cells: Vec<Cell>,
    pub(crate) conditions: Conditions,
}

impl Plan {
    /// Reads the key files and checks every cell. Nothing is built or written.
    pub fn new(
        experiment: &Experiment,
        files: &KeyFiles,
        catalog: &Catalog,
        engine: &Engine,
    ) -> Result<Self, Error> {
        Self::beside(&mut [], experiment, files, catalog, engine)
    }

    /// The same, while earlier plans are kept. The key files of all of them are in memory at once,
    /// so each is left with less for its filters.
    pub fn beside(
        earlier: &mut [&mut Self],
        experiment: &Experiment,
        files: &KeyFiles,
        catalog: &Catalog,
        engine: &Engine,
    ) -> Result<Self, Error> {
        let memory = earlier.last().map_or(engine.max_memory, |plan| plan.conditions.memory);
        let mut reader = Reader::new(files, memory);
        let mut setups = Vec::new();
        for (number, grid) in experiment.grids.iter().enumerate() {
            expand(grid, catalog, &mut reader, &mut setups).map_err(|error| {
                match experiment.grids.len() {
                    1 => error,
                    _ => Error::Input(format!("grid {}: {error}", number + 1)),
                }
            })?;
        }
        let (mut cells, skipped) = resolve(setups, engine)?;
        if cells.is_empty() {
            let reasons =
                skipped.iter().take(5).map(|skip| format!("{}: {}", skip.what, skip.reason));
            refuse!("there is nothing to measure. {}", reasons.collect::<Vec<_>>().join("; "));
        }

        let confidence = Confidence::for_cells(cells.len());
        let conditions =
            Conditions { seed: experiment.seed, confidence, memory: reader.memory_left };
        let mut notes = reader.notes;
        for (index, cell) in cells.iter_mut().enumerate() {
            cell.id = index as u64;
            cell.schedule(confidence)?;
            conditions.check_memory(cell)?;
            if let dropped @ 1.. = cell.population.probes_dropped() {
                notes.push(format!("{dropped} of the probes are members, and were dropped"));
            }
        }
        for plan in earlier {
            plan.conditions.memory = conditions.memory;
            plan.cells.iter().try_for_each(|cell| conditions.check_memory(cell))?;
        }
        notes.extend(skipped.iter().map(|skip| format!("skipped {}: {}", skip.what, skip.reason)));

        let mut backends: Vec<BackendNote> = Vec::new();
        for info in cells.iter().map(|cell| cell.setup.backend.info()) {
            if backends.iter().all(|note| note.name != info.name) {
                let (matches, caveat) =
                    (info.matches.map(String::from), info.caveat.map(String::from));
                backends.push(BackendNote {
                    name: info.name.into(),
                    about: info.about.into(),
                    matches,
                    caveat,
                });
            }
        }
        let run = Run {
            format_version: FORMAT_VERSION,
            program_version: env!("CARGO_PKG_VERSION").into(),
            experiment: experiment.clone(),
            cells: cells.len(),
            skipped,
            backends,
            key_files: reader.records,
            ..Run::default()
        };
        Ok(Self { run, notes: distinct(notes), cells, conditions })
    }

    /// Identifies the work, so that saved progress is used for the same work only. The caller adds
    /// the identity of its own build.
    pub fn fingerprint(&self, catalog: &Catalog) -> Result<String, Error> {
        let mut fingerprint = serde_json::to_string(&self.run).expect("plain data");
        let external = self.cells.iter().find(|cell| cell.setup.backend.info().is_external);
        if let Some((program, cell)) = catalog.program().zip(external) {
            fingerprint += &crate::exec::fingerprint(program, cell)?;
            fingerprint.extend(self.cells.iter().map(|cell| format!("{:?}", cell.shape)));
        }
        Ok(fingerprint)
    }
}

fn resolve(setups: Vec<Setup>, engine: &Engine) -> Result<(Vec<Cell>, Vec<Skipped>), Error> {
    // Removing members from a probe file takes a pass over it, so cells share the result.
    let populations = Mutex::new(HashMap::<(String, u64), bloomlab_keys::Population>::new());
    let population = |setup: &Setup| {
        let mut known = populations.lock().expect("no holder panics");
        let key = (setup.keys.identity.clone(), setup.n);
        if !known.contains_key(&key) {
            known.insert(key.clone(), setup.keys.source.population(setup.n)?);
        }
        Ok(known[&key].clone())
    };
    let failed = std::sync::atomic::AtomicBool::new(false);
    let outcomes = engine.map(setups, |setup| {
        // A program that hangs should cost one time-out, not one for each cell.
        if setup.backend.info().is_external && failed.load(std::sync::atomic::Ordering::Relaxed) {
            return None;
        }
        let what = setup.describe();
        let outcome = Cell::new(setup, population);
        failed.fetch_or(
            matches!(outcome, Err(Refusal::Fail(_))),
            std::sync::atomic::Ordering::Relaxed,
        );
        Some((what, outcome))
    });
    let (mut cells, mut skipped) = (Vec::with_capacity(outcomes.len()), Vec::new());
    for (what, outcome) in outcomes.into_iter().flatten() {
        match outcome {
            Ok(cell) => cells.push(cell),
            Err(Refusal::Skip(reason)) => skipped.push(Skipped { what, reason }),
            Err(Refusal::Fail(error)) => return Err(error),
        }
    }
    Ok((cells, distinct(skipped)))
}

fn distinct<T: Clone + Eq + std::hash::Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
    items
}

/// The indices of the cells that share keys, group by group in order of first appearance.
pub(crate) fn groups<'a>(cells: impl IntoIterator<Item = (usize, &'a Cell)>) -> Vec<Vec<usize>> {
    let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (index, cell) in cells {
        let place = *places.entry(cell.group()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(index);
    }
    groups
}
