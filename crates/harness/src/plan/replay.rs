//! The cells of a saved run, rebuilt from what it recorded. No default of today's has a say.

use std::collections::HashSet;

use bloomlab_filters::Sizes;
use bloomlab_results::{AbsentChoice, Axis, Grid, Row, Run};
use bloomlab_theory::{Confidence, Shape};

use super::build::design_all;
use super::expand::{narrowed, setup};
use crate::catalog::{Catalog, Chosen};
use crate::cell::{Cell, Conditions};
use crate::engine::Engine;
use crate::error::Error;
use crate::key_files::{KeyFiles, NamedSource, Reader};
use crate::setup::Setup;

/// The cells that repeat a run's rows.
pub struct Replay {
    /// The cells.
    pub cells: Vec<Cell>,
    /// The row that each repeats. A row has several if grids that differ in their files could each
    /// have given it, and none if no grid could.
    pub rows: Vec<usize>,
    /// What the cells share.
    pub conditions: Conditions,
}

impl Replay {
    /// Reads the key files, and fails if they are not those that were measured.
    pub fn new(
        run: &Run,
        rows: &[Row],
        files: &KeyFiles,
        catalog: &Catalog,
        engine: &Engine,
    ) -> Result<Self, Error> {
        let mut reader = Reader::new(files, engine.max_memory);
        let (mut setups, mut places) = (Vec::new(), Vec::new());
        for (place, row) in rows.iter().enumerate() {
            let Some(note) = run.backends.iter().find(|note| note.name == row.asked.backend) else {
                continue;
            };
            let has_both = |grid: &&Grid| {
                grid.backend.contains(&note.resolved) && grid.keys.contains(&row.asked.keys)
            };
            let mut seen = HashSet::new();
            for grid in run.experiment.grids.iter().filter(has_both) {
                let (chosen, keys) = (
                    catalog.get(&note.resolved, grid)?,
                    reader.source(&row.asked.keys, grid, catalog)?,
                );
                if gives(grid, &chosen, &keys, row)
                    && let Ok(keys) = keys.as_type(row.asked.key_type)
                    && seen.insert(unrecorded(grid))
                {
                    setups.push(as_recorded(
                        setup(row.asked.clone(), chosen, keys, grid, catalog)?,
                        row,
                    ));
                    places.push(place);
                }
            }
        }

        let confidence = Confidence::for_cells(run.cells);
        let conditions =
            Conditions { seed: run.experiment.seed, confidence, memory: reader.memory_left };
        let mut replay = Self { cells: Vec::new(), rows: Vec::new(), conditions };
        for (cell, place) in design_all(setups, engine)?.into_iter().zip(places) {
            let Ok(mut cell) = cell else { continue };
            // Counts that no run can have made belong to a row that was edited.
            if cell.schedule(confidence).is_ok() {
                conditions.admit(&cell)?;
                replay.cells.push(Cell { id: replay.cells.len() as u64, ..cell });
                replay.rows.push(place);
            }
        }
        Ok(replay)
    }
}

/// Whether the row is one of the grid's cells for this backend on these keys.
fn gives(
    grid: &Grid,
    chosen: &Chosen,
    keys: &NamedSource,
    Row { asked, counted, .. }: &Row,
) -> bool {
    let is_checked = |axis| match axis {
        Axis::Backend | Axis::KeyType => false,
        Axis::Hash => chosen.backend.info().hashing.is_chosen(),
        _ => true,
    };
    grid.trials.is_none_or(|trials| trials == counted.trials)
        && narrowed(grid, chosen, keys, &mut Vec::new())
            .is_ok_and(|own| own.lists(asked, is_checked))
}

/// What decides a cell, but is not in its row.
fn unrecorded(grid: &Grid) -> impl Eq + std::hash::Hash {
    (&grid.probes, &grid.column, &grid.key_type, &grid.model, grid.block_bits, grid.diagnose)
}

fn as_recorded(mut setup: Setup, Row { built, counted, .. }: &Row) -> Setup {
    let asked_trials = counted.trials.saturating_sub(counted.failed_builds).max(1);
    setup.trials = Some(counted.trials.max(1));
    setup.queries = Some((counted.queries / asked_trials).max(1));
    setup.asked.absent = counted.absent.map(AbsentChoice::from);

    // Sizing may have changed since, and a layout of any size can be given the one that it had.
    let (n, design) = (setup.asked.n, setup.chosen.backend.design(&setup.order()));
    if setup.info().sizes == Sizes::Any
        && design.is_ok_and(|design| (design.memory(n), design.k(n)) != (built.m, built.k))
    {
        setup.shape = built.k.map(|k| Shape { m: built.m, k });
    }
    setup
}
