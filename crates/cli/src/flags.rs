//! Flags that several commands share.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use bloomlab_filters::SimdLevel;
use bloomlab_harness::input::{choose, numbers, set_grid_field};
use bloomlab_harness::{Catalog, EXEC_BACKEND, Engine, Program, Settings};
use bloomlab_results::{Experiment, Grid, Row, TargetMet, Verdict};
use clap::{Args, ValueEnum};

use crate::output::Format;

#[derive(Args)]
#[command(next_help_heading = "Output and machine")]
pub struct Shared {
    /// How to print results
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t)]
    pub format: Format,
    /// Worker threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = numbers::positive, allow_hyphen_values = true)]
    threads: Option<u64>,
    /// The filters' instruction set: auto, scalar, avx2, avx512 or neon. Counts do not depend on it
    #[arg(long, global = true, value_name = "LEVEL", value_parser = simd_level, default_value = "auto")]
    simd: SimdLevel,
    /// Memory for key files and filters, such as 4GiB [default: 3/4 of what is available]
    #[arg(long, global = true, value_name = "SIZE", value_parser = numbers::bytes, allow_hyphen_values = true)]
    max_memory: Option<u64>,
}

impl Shared {
    pub fn engine(&self) -> Result<Engine> {
        let threads = self.threads.map(|threads| threads as usize);
        Ok(Engine::new(Settings { threads, simd: Some(self.simd), max_memory: self.max_memory })?)
    }
}

fn simd_level(text: &str) -> Result<SimdLevel, String> {
    let names = SimdLevel::available().map(SimdLevel::name).chain(["auto"]);
    let name = choose("SIMD level for this processor", text, names)?;
    Ok(SimdLevel::available().find(|level| level.name() == name).unwrap_or_else(SimdLevel::best))
}

/// How an experiment is run, whether it comes from flags or from a file.
#[derive(Args, Default)]
#[command(next_help_heading = "Run")]
pub struct RunFlags {
    /// The source of all randomness [default: the experiment's, or 1]
    #[arg(long, value_name = "S", value_parser = numbers::count, allow_hyphen_values = true)]
    pub seed: Option<u64>,
    /// Key operations for each cell [default: the experiment's, or 1e9; 1e7 with --exec]
    #[arg(long, value_name = "OPS", value_parser = numbers::positive, allow_hyphen_values = true)]
    pub budget: Option<u64>,
    /// Run only part I of N, counting from 1, for `bloomlab merge` to join
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    /// Exit with status 1 if a cell is like this, or is broken
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true, value_name = "WHAT")]
    pub fail_on: Vec<FailOn>,
    /// Print the plan's cells, queries, memory and estimated time, and run nothing
    #[arg(long)]
    pub dry_run: bool,
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    parsed.ok_or("write it as I/N, such as 2/8".into())
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    /// Worse than its formula
    Worse,
    /// Above the rate given with --fpr
    MissedTarget,
}

impl FailOn {
    pub fn catches(self, row: &Row) -> bool {
        row.verdict == Verdict::Broken
            || match self {
                Self::Worse => row.verdict == Verdict::Worse,
                Self::MissedTarget => row.target_met == Some(TargetMet::No),
            }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Your own filter")]
pub struct ExecFlags {
    /// A shell command that runs your filter and speaks the line protocol
    #[arg(long, value_name = "COMMAND")]
    pub exec: Option<String>,
    /// Seconds of silence after which that program is taken to hang
    #[arg(long, value_name = "SECONDS", value_parser = numbers::positive_real, default_value = "20")]
    exec_timeout: f64,
}

impl ExecFlags {
    pub fn catalog(&self) -> Catalog {
        let timeout = Duration::from_secs_f64(self.exec_timeout.min(1e9));
        self.exec.iter().fold(Catalog::default(), |catalog, command| {
            catalog.with_program(Program::new(command, timeout))
        })
    }
}

/// Which filters, on which keys.
#[derive(Args)]
#[command(next_help_heading = "Filters and keys")]
pub struct SubjectFlags {
    /// Backends, as a comma list; see `bloomlab list` [default: standard]
    #[arg(long, value_name = "B")]
    backend: Vec<String>,
    /// Hashes, for the backends that take one [default: xxh3]
    #[arg(long, value_name = "H")]
    hash: Vec<String>,
    /// Key sets or key files; `-` is standard input [default: random-u64]
    #[arg(long, value_name = "SET|PATH")]
    keys: Vec<String>,
    /// A file of the probes to ask, instead of half of the key file
    #[arg(long, value_name = "PATH")]
    probes: Option<String>,
    /// The column of a CSV, TSV or Parquet file that holds the keys; `*` for whole lines
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// How to read a file's keys [default: text]
    #[arg(long, value_name = "text|int")]
    key_type: Option<String>,
}

impl SubjectFlags {
    pub fn grid(&self, catalog: &Catalog) -> Result<Grid> {
        let fields = [
            ("backend", &self.backend[..]),
            ("hash", &self.hash),
            ("keys", &self.keys),
            ("probes", self.probes.as_slice()),
            ("column", self.column.as_slice()),
            ("key-type", self.key_type.as_slice()),
        ];
        with_fields(Grid::default(), &fields, catalog)
    }
}

/// One grid. Every combination of the listed values is a cell.
#[derive(Args)]
#[command(next_help_heading = "Sizes")]
pub struct GridFlags {
    /// Members, as a comma list: 1000,100k,1e8 [default for a file: half, or all with --probes]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    n: Vec<String>,
    /// Sizes in bits: 2^25, 1.6e9, 64MiB
    #[arg(long, value_name = "BITS", allow_hyphen_values = true)]
    m: Vec<String>,
    /// Sizes in bits per key
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    bits_per_key: Vec<String>,
    /// Sizes as target rates: 1%, 1e-6
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    fpr: Vec<String>,
    /// Probes per key, as a list or a range: 1..16 [default: the backend's best]
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    k: Vec<String>,
    /// Size the filter for this many keys instead of n, to over- or underfill it
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    capacity: Option<String>,
    /// Remove the first D members before querying
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    delete: Vec<String>,
    /// Exactly this many trials [default: as many as a verdict takes]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    trials: Option<String>,
    /// Exactly this many queries in each trial
    #[arg(long, value_name = "Q", allow_hyphen_values = true)]
    queries_per_trial: Option<String>,
    /// A label for the rows, which also heads the report
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    #[command(flatten)]
    subject: SubjectFlags,
    #[command(flatten)]
    pub exec: ExecFlags,
    /// The formula to hold that program to, as in `bloomlab theory` [default: exact]
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// The block size of that formula
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    block_bits: Option<String>,
}

impl GridFlags {
    /// An experiment of this one grid.
    pub fn experiment(&self, name: &str, title: &str, catalog: &Catalog) -> Result<Experiment> {
        let fields = [
            ("n", &self.n[..]),
            ("m", &self.m),
            ("bits-per-key", &self.bits_per_key),
            ("fpr", &self.fpr),
            ("k", &self.k),
            ("capacity", self.capacity.as_slice()),
            ("delete", &self.delete),
            ("trials", self.trials.as_slice()),
            ("queries-per-trial", self.queries_per_trial.as_slice()),
            ("label", self.label.as_slice()),
            ("model", self.model.as_slice()),
            ("block-bits", self.block_bits.as_slice()),
        ];
        let mut grid = with_fields(self.subject.grid(catalog)?, &fields, catalog)?;
        if self.exec.exec.is_some() && !grid.backend.iter().any(|name| name == EXEC_BACKEND) {
            grid.backend.push(EXEC_BACKEND.into());
        }
        let title = grid.label.clone().unwrap_or(title.into());
        Ok(Experiment {
            name: name.into(),
            title,
            seed: 1,
            grids: vec![grid],
            ..Experiment::default()
        })
    }
}

fn with_fields(mut grid: Grid, fields: &[(&str, &[String])], catalog: &Catalog) -> Result<Grid> {
    for (flag, values) in fields.iter().filter(|(_, values)| !values.is_empty()) {
        set_grid_field(&mut grid, flag, values, Path::new(""), catalog)
            .map_err(|reason| anyhow!("--{flag}: {reason}"))?;
    }
    Ok(grid)
}
