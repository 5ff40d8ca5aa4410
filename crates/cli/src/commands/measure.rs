use std::path::PathBuf;

use anyhow::Result;
use bloomlab_lab::{Grid, Lab};
use clap::Args;

use super::jobs::run_jobs;
use crate::answer::{Answer, Question};
use crate::flags::{GridFlags, RunFlags};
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
    #[arg(skip)]
    diagnose: bool,
}

impl Measure {
    pub fn diagnosing(self) -> Self {
        Self { diagnose: true, ..self }
    }
}

impl Question for Measure {
    fn equip(&self, lab: Lab) -> Lab {
        self.grid.exec.equip(self.flags.dry_run)(lab)
    }

    fn answer(&self, lab: &Lab) -> Result<Box<dyn Answer>> {
        let grid = Grid { diagnose: self.diagnose, ..self.grid.grid(lab)? };
        let job = lab.plan_grid(grid, &self.flags.options(self.out.clone()))?;
        run_jobs(lab, vec![job], &self.flags, |found, spelling| {
            tables::accuracy(&found[0], spelling)
        })
    }
}
