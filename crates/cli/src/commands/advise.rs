use anyhow::Result;
use bloomlab_harness::input::numbers;
use bloomlab_harness::{Catalog, Goal, KeyFiles, Needs};
use bloomlab_results::{Experiment, Grid};
use clap::{ArgGroup, Args};

use crate::flags::{Shared, SubjectFlags};
use crate::output::{Format, note};
use crate::{progress, tables};

#[derive(Args)]
#[command(group(ArgGroup::new("goal").required(true)))]
#[command(mut_arg("backend", |arg| arg.help("Consider only these backends, such as a production filter")))]
pub struct Advise {
    /// The keys that the filter must hold
    #[arg(long, value_parser = numbers::positive, allow_hyphen_values = true)]
    n: u64,
    /// The highest acceptable false-positive rate
    #[arg(long, value_name = "P", group = "goal", value_parser = numbers::rate, allow_hyphen_values = true)]
    fpr: Option<f64>,
    /// The most memory to use
    #[arg(long, value_name = "SIZE", group = "goal", value_parser = numbers::bytes, allow_hyphen_values = true)]
    memory: Option<u64>,
    /// Keys will also be removed
    #[arg(long, conflicts_with = "is_static")]
    deletes: bool,
    /// All keys are known before the first lookup, so fuse filters are candidates
    #[arg(long = "static")]
    is_static: bool,
    /// Lookups of absent keys per second, to get the number that reach the database
    #[arg(long, value_name = "RATE", value_parser = numbers::positive_real, allow_hyphen_values = true)]
    qps: Option<f64>,
    /// The source of all randomness
    #[arg(long, value_name = "S", value_parser = numbers::count, default_value = "1")]
    seed: u64,
    /// Key operations for each candidate's check [default: 3e8]
    #[arg(long, value_name = "OPS", value_parser = numbers::positive, allow_hyphen_values = true)]
    budget: Option<u64>,
    #[command(flatten)]
    subject: SubjectFlags,
}

impl Advise {
    pub fn run(self, shared: &Shared) -> Result<()> {
        let (engine, catalog) = (shared.engine()?, Catalog::default());
        let grid = Grid { budget: self.budget, ..self.subject.grid(&catalog)? };
        let mut experiment = Experiment { grids: vec![grid], ..Experiment::default() };
        let files = KeyFiles::take_from(&mut experiment);
        let needs = Needs {
            n: self.n,
            goal: self
                .fpr
                .map(Goal::Rate)
                .or(self.memory.map(Goal::Memory))
                .expect("clap requires one"),
            deletes: self.deletes,
            is_static: self.is_static,
            queries_per_second: self.qps,
            grid: experiment.grids.remove(0),
            seed: self.seed,
        };
        let advice = progress::show(&engine, "checking candidates", || {
            engine.advise(&needs, &files, &catalog)
        })?;
        advice.notes.iter().for_each(note);
        let nothing = if self.fpr.is_some() {
            "No setting reaches the target."
        } else {
            "No filter fits the memory."
        };
        if advice.candidates.is_empty() && shared.format != Format::Table {
            note(nothing);
        }
        shared.format.print(&advice.candidates, |found| {
            if found.is_empty() { format!("{nothing}\n") } else { tables::advice(found) }
        })
    }
}
