use std::path::PathBuf;

use anyhow::Result;
use bloomlab_harness::Bench;
use bloomlab_harness::input::numbers;
use bloomlab_results::{Folder, Origin, Run};
use clap::Args;

use crate::flags::{GridFlags, RunFlags, Shared};
use crate::job::Runner;
use crate::output::note;
use crate::{progress, publish, tables};

#[derive(Args)]
pub struct Timing {
    /// Also write a report into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run the studies of the speed report instead of a grid
    #[arg(long, conflicts_with_all = ["backend", "hash", "keys", "n", "m", "bits_per_key", "fpr", "k", "exec"])]
    suite: bool,
    /// Timed repeats, of which the median is reported
    #[arg(long, value_name = "R", default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeats: u32,
    /// The source of all randomness [default: 1]
    #[arg(long, value_name = "S", value_parser = numbers::count, allow_hyphen_values = true)]
    seed: Option<u64>,
    #[command(flatten)]
    grid: GridFlags,
}

impl Timing {
    pub fn run(self, shared: &Shared) -> Result<()> {
        let (engine, catalog) = (shared.engine()?, self.grid.exec.catalog());
        let flags = RunFlags { seed: self.seed, ..RunFlags::default() };
        let runner = Runner { engine: &engine, catalog: &catalog, flags: &flags, quick: false };
        let plan = || {
            runner.plan(
                self.grid.experiment("bench", "Time per key", &catalog)?,
                Origin::Flags,
                &mut [],
            )
        };
        let plan = (!self.suite).then(plan).transpose()?;
        let folder = self.out.as_deref().map(Folder::claim).transpose()?;

        let bench = Bench::new(&engine, self.repeats);
        let (mut run, rows) = progress::show(&engine, "timing", || match plan {
            Some(plan) => bench
                .run(&plan)
                .map(|(rows, machine)| (Run { machine: Some(machine), ..plan.run }, rows)),
            None => bench.suite(),
        })?;
        // Timings have no budget, and the command that reproduces them takes none.
        run.experiment.grids.iter_mut().for_each(|grid| grid.budget = None);
        if let Some(noise) = run.machine.as_ref().and_then(|machine| machine.noise.as_ref()) {
            note(format!(
                "warning: the machine is noisy: {noise}. Stop other work, or raise --repeats"
            ));
        }
        folder.map(|folder| publish::speed(&folder, &run, &rows)).transpose()?;
        self.out.as_deref().map(publish::refresh_index_above).transpose()?;
        shared.format.print(&rows, tables::speed)
    }
}
