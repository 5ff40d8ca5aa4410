use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use bloomlab_experiments::{EXPERIMENTS, Set};
use bloomlab_harness::{Catalog, input};
use bloomlab_results::{Experiment, Origin, Row, Verdict};
use clap::Args;

use crate::flags::{ExecFlags, RunFlags, Shared};
use crate::job::{Job, Runner};
use crate::{Outcome, publish, tables};

#[derive(Args)]
pub struct Sweep {
    /// Experiment files or built-in experiments [default: the default set]
    #[arg(value_name = "FILE|NAME")]
    experiments: Vec<String>,
    /// Where to write the reports [default: reports, or reports-quick with --quick]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A first look, on a small budget
    #[arg(long)]
    quick: bool,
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
        let (engine, catalog) = (shared.engine()?, self.exec.catalog());
        let runner =
            Runner { engine: &engine, catalog: &catalog, flags: &self.flags, quick: self.quick };
        let out =
            self.out.clone().unwrap_or(if self.quick { "reports-quick" } else { "reports" }.into());

        let (mut jobs, mut names) = (Vec::new(), HashSet::new());
        for given in self.chosen() {
            let (experiment, origin) = load(given, &catalog)?;
            let folder = out.join(&experiment.name);
            if !names.insert(experiment.name.to_lowercase()) {
                bail!(
                    "two experiments are named `{}`, and would share {}",
                    experiment.name,
                    folder.display()
                );
            }
            let plan = runner
                .plan(experiment, origin, &mut jobs)
                .map_err(|error| anyhow!("{given}: {error}"))?;
            jobs.push(Job { plan, out: Some(folder) });
        }
        if self.flags.dry_run {
            return runner.print_estimates(&jobs, shared.format);
        }

        let results = runner.run(&jobs)?;
        publish::index(&out)?;
        shared.format.print(&results.concat(), |_| summary(&jobs, &results))?;
        Ok(runner.gate(results.iter().flatten()))
    }

    fn chosen(&self) -> Vec<&str> {
        if !self.experiments.is_empty() {
            return self.experiments.iter().map(String::as_str).collect();
        }
        let set = if self.large { Set::Large } else { Set::Default };
        EXPERIMENTS
            .iter()
            .filter(|built_in| built_in.set == set)
            .map(|built_in| built_in.name)
            .collect()
    }
}

fn load(given: &str, catalog: &Catalog) -> Result<(Experiment, Origin)> {
    if Path::new(given).is_file() || given.contains(['/', '.']) {
        return Ok((input::read_experiment(Path::new(given), catalog)?, Origin::File));
    }
    let name = input::choose("experiment", given, EXPERIMENTS.iter().map(|built_in| built_in.name))
        .map_err(anyhow::Error::msg)?;
    let text = EXPERIMENTS
        .iter()
        .find(|built_in| built_in.name == name)
        .map_or("", |built_in| built_in.text);
    Ok((input::parse_experiment(name, text, Path::new(""), catalog)?, Origin::BuiltIn))
}

fn summary(jobs: &[Job], results: &[Vec<Row>]) -> String {
    type Report<'a> = (&'a Job, &'a Vec<Row>);
    let tally = |verdict| {
        move |(_, rows): &Report| {
            rows.iter().filter(|row| row.verdict == verdict).count().to_string()
        }
    };
    tables::table::<Report>(
        &jobs.iter().zip(results).collect::<Vec<_>>(),
        &[],
        &[
            ("report", &|(job, _)| {
                job.out.iter().map(|folder| folder.display().to_string()).collect()
            }),
            ("cells", &|(_, rows)| rows.len().to_string()),
            ("matches", &tally(Verdict::Matches)),
            ("worse", &tally(Verdict::Worse)),
            ("better", &tally(Verdict::Better)),
            ("inconclusive", &tally(Verdict::Inconclusive)),
            ("broken", &tally(Verdict::Broken)),
        ],
    )
}
