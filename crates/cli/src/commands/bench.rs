use std::path::PathBuf;

use anyhow::Result;
use bloomlab_notation::read;
use clap::Args;

use crate::axis_flags::AxisFlags;
use crate::flags::{GridFlags, Shared};
use crate::tables;

#[derive(Args)]
pub struct Timing {
    /// Also write a report into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run the studies of the speed report instead of a grid
    #[arg(long, conflicts_with_all = AxisFlags::<true>::axes().map(|axis| axis.name()).chain(["exec"]))]
    suite: bool,
    /// Timed repeats, of which the median is reported
    #[arg(long, value_name = "R", default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeats: u32,
    /// The source of all randomness [default: 1]
    #[arg(long, value_name = "S", value_parser = read::count, allow_hyphen_values = true)]
    seed: Option<u64>,
    #[command(flatten)]
    grid: GridFlags,
}

impl Timing {
    pub fn run(self, shared: &Shared) -> Result<()> {
        let timings = shared.in_lab(self.grid.exec.equip(false), |lab| {
            let grid = (!self.suite).then(|| self.grid.grid(lab)).transpose()?;
            lab.bench(grid, self.seed, self.repeats, self.out.as_deref())
        })?;
        let table =
            || tables::paragraph(&timings.conclusion()) + "\n" + &tables::speed(&timings.rows);
        shared.format.print(&timings.rows, table)
    }
}
