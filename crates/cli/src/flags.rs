//! Flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use bloomlab_filters::SimdLevel;
use bloomlab_harness::EXEC_BACKEND;
use bloomlab_lab::{Error, Gate, Grid, Lab, Resources, RunOptions};
use bloomlab_notation::names::choose;
use bloomlab_notation::read;
use clap::Args;
use strum::VariantNames;

use crate::axis_flags::AxisFlags;
use crate::output::Format;
use crate::{progress, signals};

#[derive(Args)]
#[command(next_help_heading = "Output and machine")]
pub struct Shared {
    /// How to print results
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t)]
    pub format: Format,
    /// Worker threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = read::positive, allow_hyphen_values = true)]
    threads: Option<u64>,
    /// The instruction set of filters and key sets: auto, scalar, avx2, avx512 or neon. Counts do not depend on it
    #[arg(long, global = true, value_name = "LEVEL", value_parser = simd_level, default_value = "auto")]
    simd: SimdLevel,
    /// Memory for key files and filters, such as 4GiB [default: 3/4 of what is available]
    #[arg(long, global = true, value_name = "SIZE", value_parser = read::bytes, allow_hyphen_values = true)]
    max_memory: Option<u64>,
    /// The library that holds bloomlab, if the executable does not.
    #[arg(skip)]
    pub code: Option<PathBuf>,
}

impl Shared {
    pub fn lab(&self) -> Result<Lab, Error> {
        let threads = self.threads.map(|threads| threads as usize);
        let lab =
            Lab::new(Resources { threads, simd: Some(self.simd), max_memory: self.max_memory })?;
        Ok(match self.code.clone() {
            Some(library) => lab.with_code(move || std::fs::read(&library)),
            None => lab,
        })
    }

    /// Does `work` in a lab, showing its progress. `equip` adds what the command's own flags give.
    pub fn in_lab<T, E: Into<anyhow::Error>>(
        &self,
        equip: impl FnOnce(Lab) -> Lab,
        work: impl FnOnce(&Lab) -> Result<T, E>,
    ) -> Result<T> {
        let lab = self.lab()?;
        signals::cancel_on_interruption(lab.control());
        progress::show(equip(lab), work).map_err(Into::into)
    }
}

fn simd_level(text: &str) -> Result<SimdLevel, String> {
    let names = SimdLevel::available().map(SimdLevel::name).chain(["auto"]);
    let name = choose("SIMD level for this processor", text, names)?;
    Ok(SimdLevel::available().find(|level| level.name() == name).unwrap_or_else(SimdLevel::best))
}

/// How an experiment is run, whether it comes from flags or from a file.
#[derive(Args)]
#[command(next_help_heading = "Run")]
pub struct RunFlags {
    /// The source of all randomness [default: the experiment's, or 1]
    #[arg(long, value_name = "S", value_parser = read::count, allow_hyphen_values = true)]
    seed: Option<u64>,
    /// Key operations for each cell [default: the experiment's, or 1e9; 1e7 with --exec]
    #[arg(long, value_name = "OPS", value_parser = read::positive, allow_hyphen_values = true)]
    budget: Option<u64>,
    /// Run only part I of N, counting from 1, for `bloomlab merge` to join
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// Exit with status 1 if a filter loses keys, or is `worse` than its formula, or is not shown to meet
    /// its --fpr (`missed-target`), or is `inconclusive`
    #[arg(long, value_delimiter = ',', value_parser = gate, value_name = "WHAT,...")]
    fail_on: Vec<Gate>,
    /// A first look, on a small budget
    #[arg(long)]
    pub quick: bool,
    /// Print the plan's cells, queries, memory and estimated time, and run nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl RunFlags {
    pub fn options(&self, out: Option<PathBuf>) -> RunOptions {
        let Self { seed, budget, shard, quick, .. } = *self;
        RunOptions { seed, budget, quick, shard, gates: self.fail_on.clone(), out }
    }
}

fn gate(text: &str) -> Result<Gate, String> {
    Ok(choose("gate", text, Gate::VARIANTS.iter().copied())?.parse().expect("it is one of them"))
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    parsed.ok_or("write it as I/N, such as 2/8".into())
}

#[derive(Args)]
#[command(next_help_heading = "Your own filter")]
pub struct ExecFlags {
    /// A shell command that runs your filter and speaks the line protocol
    #[arg(long, value_name = "COMMAND")]
    exec: Option<String>,
    /// Seconds of silence after which that program is taken to hang
    #[arg(long, value_name = "SECONDS", value_parser = read::positive_real, default_value = "20")]
    exec_timeout: f64,
}

impl ExecFlags {
    /// Gives a lab the program. A dry run starts nothing.
    pub fn equip(&self, is_dry_run: bool) -> impl FnOnce(Lab) -> Lab {
        move |lab| match &self.exec {
            None => lab,
            Some(_) if is_dry_run => lab.with_unstarted_program(),
            Some(command) => {
                lab.with_program(command, Duration::from_secs_f64(self.exec_timeout.min(1e9)))
            }
        }
    }
}

/// One grid. Every combination of the listed values is a cell.
#[derive(Args)]
pub struct GridFlags {
    #[command(flatten)]
    axes: AxisFlags<true>,
    #[command(flatten)]
    pub exec: ExecFlags,
}

impl GridFlags {
    pub fn grid(&self, lab: &Lab) -> Result<Grid, Error> {
        let mut grid = self.axes.grid(lab)?;
        if self.exec.exec.is_some() && !grid.backend.iter().any(|name| name == EXEC_BACKEND) {
            grid.backend.push(EXEC_BACKEND.into());
        }
        Ok(grid)
    }
}
