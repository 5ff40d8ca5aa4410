use std::path::PathBuf;

use anyhow::Result;
use bloomlab_lab::{Error, Grid, Job, Lab, Measured};
use clap::Args;

use crate::flags::{ExecFlags, GridFlags, RunFlags, Shared};
use crate::output::{Outcome, note};
use crate::tables;

#[derive(Args)]
pub struct Measure {
    /// Also write a report into this folder, and save progress there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    grid: GridFlags,
    #[command(flatten)]
    flags: RunFlags,
}

impl Measure {
    pub fn run(self, shared: &Shared, diagnose: bool) -> Result<Outcome> {
        let plan = |lab: &Lab| {
            let grid = Grid { diagnose, ..self.grid.grid(lab)? };
            Ok(vec![lab.plan_grid(grid, &self.flags.options(self.out.clone()))?])
        };
        run_jobs(shared, &self.flags, &self.grid.exec, plan, |found| tables::accuracy(&found[0]))
    }
}

/// Plans jobs, and then estimates them, or runs them and applies their gates.
pub(super) fn run_jobs(
    shared: &Shared,
    flags: &RunFlags,
    exec: &ExecFlags,
    plan: impl FnOnce(&Lab) -> Result<Vec<Job>, Error>,
    table: impl FnOnce(&[Measured]) -> String,
) -> Result<Outcome> {
    if flags.dry_run {
        let estimate =
            |lab: &Lab| Ok(plan(lab)?.iter().map(|job| lab.estimate(job)).collect::<Vec<_>>());
        shared.format.print(&shared.in_lab(exec.equip(true), estimate)?, tables::estimates)?;
        return Ok(Outcome::Done);
    }
    let found = shared.in_lab(exec.equip(false), |lab| lab.run(plan(lab)?))?;
    let rows: Vec<_> = found.iter().flat_map(|found| found.rows.clone()).collect();
    shared.format.print(&rows, |_| table(&found))?;

    let mut caught =
        found.iter().flat_map(|found| found.caught.iter().map(|&place| &found.rows[place]));
    let Some(first) = caught.next() else { return Ok(Outcome::Done) };
    note(format!("--fail-on caught {} of the rows, first {}", caught.count() + 1, first.name()));
    Ok(Outcome::FoundSomething)
}
