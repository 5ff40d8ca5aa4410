use std::path::PathBuf;

use anyhow::Result;
use bloomlab_results::Origin;
use clap::Args;

use crate::flags::{GridFlags, RunFlags, Shared};
use crate::job::{Job, Runner};
use crate::{Outcome, publish, tables};

#[derive(Args)]
pub struct Measure {
    /// Also write a report into this folder, and save progress there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A first look, on a small budget
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    grid: GridFlags,
    #[command(flatten)]
    flags: RunFlags,
}

impl Measure {
    pub fn run(self, shared: &Shared, diagnose: bool) -> Result<Outcome> {
        let (engine, catalog) = (shared.engine()?, self.grid.exec.catalog());
        let runner =
            Runner { engine: &engine, catalog: &catalog, flags: &self.flags, quick: self.quick };
        let name = if diagnose { "diagnose" } else { "measure" };
        let mut experiment =
            self.grid.experiment(name, "False positives against theory", &catalog)?;
        experiment.question =
            "Does each filter have the false-positive rate that its formula gives?".into();
        experiment.grids[0].diagnose = diagnose;
        let jobs =
            [Job { plan: runner.plan(experiment, Origin::Flags, &mut [])?, out: self.out.clone() }];
        if self.flags.dry_run {
            return runner.print_estimates(&jobs, shared.format);
        }

        let rows = runner.run(&jobs)?.concat();
        self.out.as_deref().map(publish::refresh_index_above).transpose()?;
        shared.format.print(&rows, tables::accuracy)?;
        Ok(runner.gate(&rows))
    }
}
