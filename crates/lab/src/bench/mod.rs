//! Timing. It runs on one thread with nothing else of ours running, never inside a sweep.

mod machine;
mod stopwatch;
mod subject;
mod suite;

use std::path::Path;

use bloomlab_results::{Folder, Grid, Origin, Run, RunKind, SpeedRow};
pub(crate) use stopwatch::Bench;
pub use stopwatch::median_and_quartiles;
pub use subject::pool_size;

use crate::error::Error;
use crate::event::Event;
use crate::job::of_grid;
use crate::lab::Lab;
use crate::run_options::RunOptions;

/// What `bench` found.
#[derive(Clone, Debug)]
pub struct Timings {
    /// Its provenance, with the machine.
    pub run: Run,
    /// One row for each operation on each cell.
    pub rows: Vec<SpeedRow>,
}

impl Timings {
    /// What they show, in one to three sentences.
    pub fn conclusion(&self) -> String {
        bloomlab_report::speed_conclusion(&self.run, &self.rows)
    }
}

impl Lab {
    /// Times a grid, or with none the studies of the speed report, as the median of `repeats` samples.
    pub fn bench(
        &self,
        grid: Option<Grid>,
        seed: Option<u64>,
        repeats: u32,
        out: Option<&Path>,
    ) -> Result<Timings, Error> {
        let options = RunOptions { seed, ..RunOptions::default() };
        let job = grid.map(|grid| {
            self.plan(of_grid(grid, "bench", "Time per key"), Origin::Flags, &options, &mut [])
        });
        let (job, folder) = (job.transpose()?, out.map(Folder::claim).transpose()?);

        let bench = Bench::new(&self.engine, repeats);
        let (mut run, rows) = self.engine.control.task("timing", || match job {
            Some(job) => bench.run(job.plan),
            None => bench.suite(),
        })?;
        // Timings have no budget, and the command that reproduces them takes none.
        run.experiment.grids.iter_mut().for_each(|grid| grid.budget = None);
        if let RunKind::Speed { machine } = &run.kind {
            machine.noise.iter().for_each(|why| self.tell(Event::Noisy(why.clone())));
        }
        if let Some((folder, out)) = folder.as_ref().zip(out) {
            self.publish(folder, &run, &rows, |run| bloomlab_report::render_speed(run, &rows))?;
            self.refresh_index_above(out)?;
        }
        Ok(Timings { run, rows })
    }
}
