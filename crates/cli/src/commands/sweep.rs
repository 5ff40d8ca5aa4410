use std::path::PathBuf;

use anyhow::Result;
use bloomlab_lab::{Lab, Measured, Set, Verdict};
use clap::Args;

use super::jobs::{named_conclusion, run_jobs};
use crate::answer::{Answer, Question};
use crate::flags::{ExecFlags, RunFlags};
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

impl Question for Sweep {
    fn equip(&self, lab: Lab) -> Lab {
        self.exec.equip(self.flags.dry_run)(lab)
    }

    fn answer(&self, lab: &Lab) -> Result<Box<dyn Answer>> {
        let usual = if self.flags.quick { "reports-quick" } else { "reports" };
        let options = self.flags.options(self.out.clone().or(Some(usual.into())));
        let set = if self.large { Set::Large } else { Set::Default };
        let jobs = lab.plan_sweep(&self.experiments, set, &options)?;
        run_jobs(lab, jobs, &self.flags, |reports, _| summary(reports))
    }
}

/// Each report's conclusion, and then how its rows were judged.
fn summary(reports: &[Measured]) -> String {
    let conclusion = |found| paragraph(&named_conclusion(found)) + "\n";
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
