//! From an experiment to a plan.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bloomlab_filters::{Erasing, Job, Sizes};
use bloomlab_keys::{Absent, KeyBuf, Population};
use bloomlab_results::{
    BackendNote, Changes, Experiment, FORMAT_VERSION, HashNote, Row, Run, Skipped,
};
use bloomlab_theory::Confidence;
use itertools::Itertools;

use super::expand::{expand, resolve_defaults};
use crate::catalog::{Catalog, Chosen};
use crate::cell::{Cell, Conditions, Refusal};
use crate::engine::Engine;
use crate::error::Error;
use crate::key_files::{KeyFiles, Reader};
use crate::note::Note;
use crate::run::{Ledger, measure};
use crate::setup::Setup;

/// An experiment that has been checked, and is ready to run.
pub struct Plan {
    /// Its provenance, short of the results' digests.
    pub run: Run,
    /// What the user should know about how the input was taken.
    pub notes: Vec<Note>,
    /// What it measures.
    pub cells: Vec<Cell>,
    /// What those share.
    pub conditions: Conditions,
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
        let (mut experiment, mut reader) = (experiment.clone(), Reader::new(files, memory));
        let (mut setups, is_alone) = (Vec::new(), experiment.grids.len() == 1);
        for (grid, number) in experiment.grids.iter_mut().zip(1..) {
            let expanded = resolve_defaults(grid, catalog)
                .and_then(|()| expand(grid, catalog, &mut reader, &mut setups));
            expanded.map_err(|error| {
                if is_alone { error } else { Error::InGrid { number, source: error.into() } }
            })?;
        }
        let (mut cells, mut skipped) = (Vec::with_capacity(setups.len()), Vec::new());
        for outcome in design_all(setups, engine)? {
            outcome.map_or_else(|skip| skipped.push(skip), |cell| cells.push(cell));
        }
        let skipped: Vec<Skipped> = skipped.into_iter().unique().collect();
        // A tree's plans are an answer even if they have no filter to measure.
        if cells.is_empty() && experiment.lsm.is_none() {
            return Err(Error::NothingToMeasure(skipped));
        }

        let confidence = Confidence::for_cells(cells.len());
        let conditions =
            Conditions { seed: experiment.seed, confidence, memory: reader.memory_left };
        for (cell, id) in cells.iter_mut().zip(0..) {
            cell.id = id;
            cell.schedule(confidence)?;
            conditions.admit(cell)?;
        }
        for plan in earlier {
            plan.conditions.memory = conditions.memory;
            plan.cells.iter().try_for_each(|cell| conditions.admit(cell))?;
        }

        let dropped = cells.iter().map(|cell| cell.population.probes_dropped()).filter(|&n| n > 0);
        let notes = reader.notes.into_iter().chain(dropped.map(Note::ProbesDropped));
        let notes = notes.chain(skipped.iter().cloned().map(Note::Skipped));
        let notes = notes.unique_by(Note::to_string).collect();
        let setups = || cells.iter().map(|cell| &cell.setup);
        let run = Run {
            format_version: FORMAT_VERSION,
            program_version: env!("CARGO_PKG_VERSION").into(),
            experiment,
            cells: cells.len(),
            skipped,
            backends: setups()
                .unique_by(|it| &it.asked.backend)
                .map(|it| it.chosen.note())
                .collect(),
            hashes: setups().filter_map(hash_note).unique_by(|note| note.name.clone()).collect(),
            key_files: reader.records,
            ..Run::default()
        };
        Ok(Self { run, notes, cells, conditions })
    }

    /// Measures the cells, taking up whatever progress the ledger holds.
    pub fn measure(&self, engine: &Engine, ledger: &Ledger) -> Result<Vec<Row>, Error> {
        measure(engine, &mut self.cells.clone(), self.conditions, ledger)
    }

    /// Identifies the work, so that saved progress is used for the same work only. The caller adds
    /// the identity of its own build.
    pub fn fingerprint(&self, engine: &Engine) -> Result<String, Error> {
        let mut fingerprint = serde_json::to_string(&self.run).expect("plain data");
        for cell in self.cells.iter().unique_by(|cell| &cell.setup.asked.backend) {
            let version = cell.setup.chosen.backend.version();
            if !version.is_empty() {
                // Overfilling gives the most hits, but some libraries raise an error at it.
                let answers =
                    behaviour(cell, engine, 400).or_else(|_| behaviour(cell, engine, 100));
                fingerprint += &(version + &answers?);
            }
        }
        fingerprint.extend(self.cells.iter().map(|cell| format!("{:?}", cell.formula)));
        Ok(fingerprint)
    }
}

impl Chosen {
    /// What it is, for readers of a report.
    pub fn note(&self) -> BackendNote {
        let info = self.backend.info();
        BackendNote {
            name: self.to_string(),
            resolved: format!("{self:#}"),
            about: info.about.into(),
            matches: info.system.map(|system| system.version.into()),
            assumes: info.system.map(|system| (system.assumes)(&self.settings)),
            takes_bits_per_key: matches!(info.sizes, Sizes::ByBitsPerKey { .. }),
            changes: match info.erasing {
                _ if info.is_static => Changes::None,
                Erasing::Safe => Changes::Deletes,
                Erasing::ClearsBits | Erasing::Unsupported => Changes::Inserts,
            },
        }
    }
}

fn hash_note(setup: &Setup) -> Option<HashNote> {
    let hash = setup.named_hash()?;
    let (name, about) = (hash.name.into(), hash.about.into());
    Some(HashNote { name, about, bits: hash.bits, mixes_well: hash.mixes_well, cost: None })
}

/// A backend's answers once a filter for 100 keys has been given `keys`. Unlike its version, they see
/// the code that it imports.
fn behaviour(cell: &Cell, engine: &Engine, keys: u64) -> Result<String, Error> {
    let mut order = cell.setup.scaled(100).order();
    order.capacity = None;
    let design = cell.setup.chosen.backend.design(&order)?;
    let (draw, mut buffer) = (cell.population.draw(0, 0), KeyBuf::default());
    let job = Job { keys: cell.setup.asked.n.min(keys), seed: 0, simd: engine.simd };
    let mut filter = bloomlab_filters::Keyed::new(&*design, job)?;
    filter.add(draw.members(0..job.keys, &mut buffer))?;
    let (filter, probes) = (filter.finish()?, draw.probes(0..cell.probes().min(2000), &mut buffer));
    let mut answers = vec![false; probes.len()];
    filter.lookup(probes, Some(&mut answers))?;
    Ok(format!("{:?}", (answers, filter.filter.fill()?)))
}

/// Each setup's cell, or why it is skipped.
pub(super) fn design_all(
    setups: Vec<Setup>,
    engine: &Engine,
) -> Result<Vec<Result<Cell, Skipped>>, Error> {
    // Removing members from a probe file takes a pass over it, so cells share the result.
    let populations = Mutex::new(HashMap::<(String, u64, Absent), Population>::new());
    let population = |setup: &Setup, absent| {
        let mut known = populations.lock().expect("no holder panics");
        let key = (setup.keys.identity.clone(), setup.asked.n, absent);
        if !known.contains_key(&key) {
            known.insert(key.clone(), setup.keys.source.population(key.1, absent)?);
        }
        Ok(known[&key].clone())
    };
    let failed = AtomicBool::new(false);
    let outcomes = engine.map(setups, |setup| {
        // A program that hangs should cost one time-out, not one for each cell.
        if setup.info().pace.is_exclusive && failed.load(Relaxed) {
            return None;
        }
        let what = setup.describe();
        Some(match Cell::new(setup, population) {
            Ok(cell) => engine.control.advance(0).map(|()| Ok(cell)),
            Err(Refusal::Skip(reason)) => Ok(Err(Skipped { what, reason })),
            Err(Refusal::Fail(error)) => {
                failed.store(true, Relaxed);
                Err(error)
            }
        })
    });
    outcomes.into_iter().flatten().collect()
}
