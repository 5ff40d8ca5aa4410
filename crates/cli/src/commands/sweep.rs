use std::path::PathBuf;

use anyhow::Result;
use bloomlab_lab::{Lab, Measured, Set, Verdict};
use clap::Args;

use super::measure::run_jobs;
use crate::flags::{ExecFlags, RunFlags, Shared};
use crate::output::Outcome;
use crate::tables::{optional, paragraph, table};

#[derive(Args)]
pub struct Sweep {
    /// Experiment files or built-in experiments [default: the default set]
    #[arg(value_name = "FILE|NAME")]
    experiments: Vec<String>,
    /// Where to write the reports [default: reports, or reports-quick with --quick]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run the large set, which takes minutes and gigabytes
    #[arg(long, conflicts_with = "experiments")]
    large: bool,
    #[command(flatten)]
    flags: RunFlags,
    #[command(flatten)]
    exec: ExecFlags,
}

impl Sweep {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let out =
            self.out.unwrap_or(if self.flags.quick { "reports-quick" } else { "reports" }.into());
        let set = if self.large { Set::Large } else { Set::Default };
        let plan =
            |lab: &Lab| lab.plan_sweep(&self.experiments, set, &self.flags.options(Some(out)));
        run_jobs(shared, &self.flags, &self.exec, plan, summary)
    }
}

/// Each report's conclusion, and then how its rows were judged.
fn summary(reports: &[Measured]) -> String {
    let conclusion = |found: &Measured| {
        paragraph(&format!("{}: {}", found.run.experiment.name, found.conclusion())) + "\n"
    };
    let tally = |verdict| {
        move |found: &Measured| {
            found.rows.iter().filter(|row| row.judged.verdict == verdict).count().to_string()
        }
    };
    let counts = table::<Measured>(
        reports,
        &[],
        &[
            ("report", &|found| {
                optional(found.folder.as_ref(), |folder| folder.display().to_string())
            }),
            ("rows", &|found| found.rows.len().to_string()),
            ("matches", &tally(Verdict::Matches)),
            ("worse", &tally(Verdict::Worse)),
            ("better", &tally(Verdict::Better)),
            ("inconclusive", &tally(Verdict::Inconclusive)),
            ("broken", &tally(Verdict::Broken)),
        ],
    );
    reports.iter().map(conclusion).collect::<String>() + &counts
}
