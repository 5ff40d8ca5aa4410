//! Experiments on their way from a plan to a report: the path that `sweep`, `measure` and `diagnose` share.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use bloomlab_harness::{Catalog, Engine, KeyFiles, Ledger, Plan, settle_budgets};
use bloomlab_results::{Experiment, Folder, Origin, Row};

use crate::flags::{FailOn, RunFlags};
use crate::output::{Format, note};
use crate::{Outcome, progress, publish, tables};

pub struct Job {
    pub plan: Plan,
    pub out: Option<PathBuf>,
}

/// What all the jobs of one command run with.
pub struct Runner<'a> {
    pub engine: &'a Engine,
    pub catalog: &'a Catalog,
    pub flags: &'a RunFlags,
    pub quick: bool,
}

impl Runner<'_> {
    /// `earlier` are the jobs that will be in memory with this one.
    pub fn plan(
        &self,
        mut experiment: Experiment,
        origin: Origin,
        earlier: &mut [Job],
    ) -> Result<Plan> {
        experiment.seed = self.flags.seed.unwrap_or(experiment.seed);
        settle_budgets(&mut experiment, self.flags.budget, self.quick);
        let files = KeyFiles::take_from(&mut experiment);
        let mut earlier: Vec<_> = earlier.iter_mut().map(|job| &mut job.plan).collect();
        let mut plan = Plan::beside(&mut earlier, &experiment, &files, self.catalog, self.engine)?;
        (plan.run.origin, plan.run.quick) = (origin, self.quick);
        if let Some((index, count)) = self.flags.shard {
            plan.keep_shard(index, count)?;
        }
        // A built-in experiment's skipped combinations are by design, and its report lists them.
        if origin != Origin::BuiltIn {
            plan.notes.iter().for_each(note);
        }
        Ok(plan)
    }

    pub fn print_estimates(&self, jobs: &[Job], format: Format) -> Result<Outcome> {
        let estimates: Vec<_> = jobs.iter().map(|job| job.plan.estimate(self.engine)).collect();
        format.print(&estimates, tables::estimates)?;
        Ok(Outcome::Done)
    }

    /// Measures each job and writes its report. All folders are claimed before any work starts.
    pub fn run(&self, jobs: &[Job]) -> Result<Vec<Vec<Row>>> {
        let folders = jobs.iter().map(|job| job.out.as_deref().map(Folder::claim).transpose());
        let folders = folders.collect::<Result<Vec<_>, _>>()?;
        let build =
            if folders.iter().any(Option::is_some) { build_identity()? } else { String::new() };
        let (simd, threads) = (self.engine.simd().name(), self.engine.threads());
        note(format!(
            "measuring with SIMD level {simd} and {threads} thread{}",
            if threads == 1 { "" } else { "s" }
        ));

        let mut results = Vec::new();
        for (Job { plan, .. }, folder) in jobs.iter().zip(&folders) {
            let name = &plan.run.experiment.name;
            let ledger = match folder {
                Some(folder) => Ledger::open(folder, &(plan.fingerprint(self.catalog)? + &build))?,
                None => Ledger::unsaved(),
            };
            if let saved @ 1.. = ledger.trials() {
                note(format!("{name}: resuming, with {saved} trials already done"));
            }
            results.push(progress::show(self.engine, name, || self.engine.run(plan, &ledger))?);
        }
        // Drawing takes one thread for each report, so it waits until all can be drawn side by side.
        let reports = jobs
            .iter()
            .zip(&folders)
            .zip(&results)
            .filter_map(|((job, folder), rows)| Some((folder.as_ref()?, &job.plan.run, rows)));
        let published = self
            .engine
            .map(reports.collect(), |(folder, run, rows)| publish::accuracy(folder, run, rows));
        published.into_iter().collect::<Result<()>>()?;
        // Only now, so that an interrupted sweep need not repeat its earlier experiments.
        folders.iter().flatten().try_for_each(Folder::forget_progress)?;
        Ok(results)
    }

    /// Applies `--fail-on`.
    pub fn gate<'r>(&self, rows: impl IntoIterator<Item = &'r Row>) -> Outcome {
        let is_caught =
            |row: &&Row| self.flags.fail_on.iter().any(|rule: &FailOn| rule.catches(row));
        let caught: Vec<&Row> = rows.into_iter().filter(is_caught).collect();
        let Some(first) = caught.first() else { return Outcome::Done };
        note(format!(
            "--fail-on caught {} of the cells, first {}",
            caught.len(),
            tables::cell_name(first)
        ));
        Outcome::FoundSomething
    }
}

/// Another build may count differently, even under the same version number.
fn build_identity() -> Result<String> {
    let program = std::env::current_exe().and_then(std::fs::read);
    Ok(bloomlab_results::digest(
        &program.map_err(|error| anyhow!("could not read bloomlab's own executable: {error}"))?,
    ))
}
