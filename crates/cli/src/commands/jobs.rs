//! What `sweep`, `measure` and `diagnose` do with their plans.

use anyhow::Result;
use bloomlab_lab::{Estimate, Job, Lab, Measured, Row};
use itertools::Itertools;

use crate::answer::{Answer, Outcome, Rows};
use crate::flags::RunFlags;
use crate::spelling::Spelling;
use crate::tables;

type Text = fn(&[Measured], Spelling) -> String;

/// Runs the jobs, or in a dry run estimates them.
pub fn run_jobs(
    lab: &Lab,
    jobs: Vec<Job>,
    flags: &RunFlags,
    text: Text,
) -> Result<Box<dyn Answer>> {
    if flags.dry_run {
        return Ok(Box::new(jobs.iter().map(|job| lab.estimate(job)).collect_vec()));
    }
    let reports = lab.run(jobs)?;
    let rows = reports.iter().flat_map(|found| found.rows.clone()).collect();
    Ok(Box::new(Reports { reports, rows, text }))
}

/// A report's conclusion under its name, for where there may be several.
pub fn named_conclusion(found: &Measured) -> String {
    format!("{}: {}", found.run.experiment.name, found.conclusion())
}

struct Reports {
    reports: Vec<Measured>,
    rows: Vec<Row>,
    text: Text,
}

impl Reports {
    fn caught(&self) -> impl Iterator<Item = &Row> {
        self.reports.iter().flat_map(|found| found.caught.iter().map(|&place| &found.rows[place]))
    }
}

impl Answer for Reports {
    fn rows(&self) -> &dyn Rows {
        &self.rows
    }

    fn conclusion(&self) -> String {
        match &self.reports[..] {
            [only] => only.conclusion(),
            several => several.iter().map(named_conclusion).join("\n"),
        }
    }

    fn text(&self, spelling: Spelling) -> String {
        (self.text)(&self.reports, spelling)
    }

    fn charts(&self) -> Vec<String> {
        self.reports.iter().flat_map(Measured::charts).collect()
    }

    fn notes(&self, spelling: Spelling) -> Vec<String> {
        let (gate, count) = (spelling.spell("`fail_on`"), self.caught().count());
        let note =
            |first: &Row| format!("{gate} caught {count} of the rows, first {}", first.name());
        self.caught().take(1).map(note).collect()
    }

    fn outcome(&self) -> Result<Outcome> {
        Ok(Outcome::passing_if(self.caught().next().is_none()))
    }
}

impl Answer for Vec<Estimate> {
    fn rows(&self) -> &dyn Rows {
        self
    }

    fn conclusion(&self) -> String {
        "This is only the plan; nothing was measured.".into()
    }

    fn text(&self, _: Spelling) -> String {
        tables::estimates(self)
    }
}
