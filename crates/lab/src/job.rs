//! Experiments on their way from a plan to a report: the path that `sweep`, `measure` and `diagnose` share.

use std::path::{Path, PathBuf};

use bloomlab_experiments::{EXPERIMENTS, Set};
use bloomlab_harness::{Estimate, KeyFiles, Ledger, Plan, input, measure};
use bloomlab_notation::names::choose;
use bloomlab_results::{Experiment, Folder, Grid, Origin, Row, Run};

use crate::diagnose::{check_room, diagnose};
use crate::error::Error;
use crate::event::Event;
use crate::gate::Gate;
use crate::hash_costs::hash_cost;
use crate::lab::Lab;
use crate::lsm::LsmPlans;
use crate::publish::predict;
use crate::run_options::RunOptions;

/// An experiment that has been checked, and where its report goes.
pub struct Job {
    pub(crate) plan: Plan,
    gates: Vec<Gate>,
    pub(crate) out: Option<PathBuf>,
    /// The folder whose index lists it, even if there is none yet.
    index: Option<PathBuf>,
}

/// What a job found.
#[derive(Clone, Debug)]
pub struct Measured {
    /// Its provenance.
    pub run: Run,
    /// One row for each cell.
    pub rows: Vec<Row>,
    /// The places of the rows that a gate caught.
    pub caught: Vec<usize>,
    /// Its report's folder.
    pub folder: Option<PathBuf>,
    /// If the experiment has an LSM tree, the plans that the rows check.
    pub lsm: Option<LsmPlans>,
}

impl Measured {
    /// What it shows, in one to three sentences.
    pub fn conclusion(&self) -> String {
        let of_rates = || bloomlab_report::conclusion(&self.run, &self.rows);
        self.lsm.as_ref().map_or_else(of_rates, LsmPlans::conclusion)
    }

    /// The charts of its report, as SVG.
    pub fn charts(&self) -> Vec<String> {
        let theory = |asked: &_| predict(&self.run, asked);
        let of_rates = || bloomlab_report::charts(&self.run, &self.rows, &theory);
        self.lsm.as_ref().map_or_else(of_rates, LsmPlans::charts)
    }
}

impl Lab {
    /// Measures one grid, and with [`Grid::diagnose`] finds out why its cells miss.
    pub fn measure(&self, grid: Grid, options: &RunOptions) -> Result<Measured, Error> {
        Ok(self.run(vec![self.plan_grid(grid, options)?])?.remove(0))
    }

    /// Checks one grid. Nothing is built or written.
    pub fn plan_grid(&self, grid: Grid, options: &RunOptions) -> Result<Job, Error> {
        let name = if grid.diagnose { "diagnose" } else { "measure" };
        let experiment = Experiment {
            question: "Does each filter have the false-positive rate that its formula gives?"
                .into(),
            ..of_grid(grid, name, "False positives against theory")
        };
        Ok(Job {
            out: options.out.clone(),
            ..self.plan(experiment, Origin::Flags, options, &mut [])?
        })
    }

    /// Checks experiments, each given as a file or by the name of a built-in one; with none, a whole set.
    pub fn plan_sweep(
        &self,
        given: &[String],
        set: Set,
        options: &RunOptions,
    ) -> Result<Vec<Job>, Error> {
        let in_set = EXPERIMENTS.iter().filter(|built_in| given.is_empty() && built_in.set == set);
        let mut jobs: Vec<Job> = Vec::new();
        for given in given.iter().map(String::as_str).chain(in_set.map(|built_in| built_in.name)) {
            let (experiment, origin) = self.load(given)?;
            let (name, index) = (experiment.name.clone(), options.out.clone());
            let out = index.as_ref().map(|index| index.join(&name));
            let is_twin =
                |job: &Job| job.plan.run.experiment.name.to_lowercase() == name.to_lowercase();
            if let Some(folder) = out.clone().filter(|_| jobs.iter().any(is_twin)) {
                return Err(Error::SameName { name, folder });
            }
            let job = self.plan(experiment, origin, options, &mut jobs);
            let job = job.map_err(|error| Error::InExperiment {
                experiment: given.into(),
                source: error.into(),
            })?;
            jobs.push(Job { out, index, ..job });
        }
        Ok(jobs)
    }

    /// A job's cells, queries, memory and rough time.
    pub fn estimate(&self, job: &Job) -> Estimate {
        job.plan.estimate(&self.engine)
    }

    /// Measures each job and writes its report. All folders are claimed before any work starts.
    pub fn run(&self, mut jobs: Vec<Job>) -> Result<Vec<Measured>, Error> {
        let folders = jobs.iter().map(|job| job.out.as_deref().map(Folder::claim).transpose());
        let folders = folders.collect::<Result<Vec<_>, _>>()?;
        let build = if folders.iter().any(Option::is_some) {
            self.build_identity()?
        } else {
            String::new()
        };
        self.tell(Event::Started(self.engine.simd.name(), self.engine.threads()));

        let mut results = Vec::new();
        for (Job { plan, gates, out, .. }, folder) in jobs.iter_mut().zip(&folders) {
            let name = plan.run.experiment.name.clone();
            let ledger = match folder {
                Some(folder) => Ledger::open(folder, &(plan.fingerprint(&self.engine)? + &build))?,
                None => Ledger::unsaved(),
            };
            if let saved @ 1.. = ledger.trials() {
                self.tell(Event::Resuming(name.clone(), saved));
            }
            let rows = self
                .engine
                .control
                .task(&name, || self.rows_of(&mut plan.cells, plan.conditions, &ledger))?;
            let caught = (0..rows.len())
                .filter(|&row| gates.iter().any(|gate| gate.catches(&rows[row])))
                .collect();
            let lsm = self.lsm_plans(&plan.run, &rows)?;
            results.push(Measured {
                run: plan.run.clone(),
                rows,
                caught,
                folder: out.clone(),
                lsm,
            });
        }
        // Drawing takes one thread for each report, so it waits until all can be drawn side by side.
        let reports = folders
            .iter()
            .zip(&results)
            .filter_map(|(folder, found)| Some((folder.as_ref()?, found)));
        let published = self.engine.map(reports.collect(), |(folder, found)| {
            self.publish_rates(folder, &found.run, &found.rows, found.lsm.as_ref())
        });
        published.into_iter().collect::<Result<(), Error>>()?;
        // Only now, so that an interrupted sweep need not repeat its earlier experiments.
        folders.iter().flatten().try_for_each(Folder::forget_progress)?;
        match jobs.last() {
            Some(Job { index: Some(index), .. }) => self.write_index(index)?,
            Some(Job { out: Some(out), .. }) => self.refresh_index_above(out)?,
            _ => {}
        }
        Ok(results)
    }

    /// Measures cells, and diagnoses those that ask for it.
    pub(crate) fn rows_of(
        &self,
        cells: &mut [bloomlab_harness::Cell],
        conditions: bloomlab_harness::Conditions,
        ledger: &Ledger,
    ) -> Result<Vec<Row>, Error> {
        let mut rows = measure(&self.engine, cells, conditions, ledger)?;
        for (cell, row) in cells.iter().zip(&mut rows).filter(|(cell, _)| cell.setup.diagnose) {
            *row = diagnose(&self.engine, cell, row, conditions, ledger)?;
        }
        Ok(rows)
    }

    /// `earlier` are the jobs that will be in memory with this one.
    pub(crate) fn plan(
        &self,
        mut experiment: Experiment,
        origin: Origin,
        options: &RunOptions,
        earlier: &mut [Job],
    ) -> Result<Job, Error> {
        experiment.seed = options.seed.unwrap_or(experiment.seed);
        self.add_lsm_checks(&mut experiment, options)?;
        for grid in &mut experiment.grids {
            grid.budget = options.budget_over(grid.budget);
        }
        let files = KeyFiles::take_from(&mut experiment);
        let mut earlier: Vec<_> = earlier.iter_mut().map(|job| &mut job.plan).collect();
        let mut plan =
            Plan::beside(&mut earlier, &experiment, &files, &self.catalog, &self.engine)?;
        (plan.run.origin, plan.run.quick, plan.run.budget) =
            (origin, options.quick, options.budget);
        plan.run.hashes.iter_mut().for_each(|note| note.cost = hash_cost(&note.name));

        if plan.cells.iter().any(|cell| cell.setup.diagnose) {
            check_room(plan.conditions)?;
        }
        let aimless = plan.cells.iter().find(|cell| cell.setup.asked.fpr.is_none());
        if let Some(cell) = aimless.filter(|_| options.gates.contains(&Gate::MissedTarget)) {
            return Err(Error::NoTarget(cell.setup.describe()));
        }
        if let Some((index, count)) = options.shard {
            plan.keep_shard(index, count)?;
        }
        // A built-in experiment's skipped combinations are by design, and its report lists them.
        if origin != Origin::BuiltIn {
            plan.notes.iter().for_each(|note| self.tell(Event::Input(note.clone())));
        }
        Ok(Job { plan, gates: options.gates.clone(), out: None, index: None })
    }

    fn build_identity(&self) -> Result<String, Error> {
        let unreadable = |source| Error::Io { path: "bloomlab's own code".into(), source };
        Ok(bloomlab_results::digest(&(self.code)().map_err(unreadable)?))
    }

    fn load(&self, given: &str) -> Result<(Experiment, Origin), Error> {
        if Path::new(given).is_file() || given.contains(['/', '.']) {
            return Ok((input::read_experiment(Path::new(given), &self.catalog)?, Origin::File));
        }
        let names = EXPERIMENTS.iter().map(|built_in| built_in.name);
        let name = choose("experiment", given, names).map_err(Error::UnknownExperiment)?;
        let built_in = EXPERIMENTS
            .iter()
            .find(|built_in| built_in.name == name)
            .expect("it was chosen from these");
        Ok((input::parse_built_in(name, built_in.text)?, Origin::BuiltIn))
    }
}

/// An experiment of one grid, whose label is also its title.
pub(crate) fn of_grid(grid: Grid, name: &str, title: &str) -> Experiment {
    let title = grid.label.clone().unwrap_or(title.into());
    Experiment { name: name.into(), title, seed: 1, grids: vec![grid], ..Experiment::default() }
}
