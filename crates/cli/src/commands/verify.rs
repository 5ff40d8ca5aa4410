use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::answer::Outcome;
use crate::flags::{ExecFlags, Shared};
use crate::output::{note, print, printable};

/// The most differences to list.
const LISTED: usize = 20;

#[derive(Args)]
pub struct Verify {
    /// The report's folder
    dir: PathBuf,
    /// The key file that the report was measured on; repeat the flag for several
    #[arg(long, value_name = "PATH")]
    keys: Vec<PathBuf>,
    /// Its probe file
    #[arg(long, value_name = "PATH")]
    probes: Vec<PathBuf>,
    #[command(flatten)]
    exec: ExecFlags,
}

impl Verify {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let found = shared.in_lab(self.exec.equip(false), |lab| {
            lab.verify(&self.dir, &self.keys, &self.probes)
        })?;
        let is_same = found.differences.is_empty();
        let verified = is_same.then(|| {
            format!("verified: all {} rows have the same counts when measured again\n", found.rows)
        });
        let text = verified.unwrap_or_default()
            + &listed(&found.differences, "differences")
            + &listed(&found.judgements, "rows that would now be judged otherwise");
        print(text.as_bytes())?;
        if found.measured_by != env!("CARGO_PKG_VERSION")
            && !(is_same && found.judgements.is_empty())
        {
            note(format!("the report was measured by bloomlab {}", found.measured_by));
        }
        if is_same {
            return Ok(Outcome::Done);
        }
        note(format!("{} does not verify", self.dir.display()));
        Ok(Outcome::FoundSomething)
    }
}

fn listed(lines: &[String], what: &str) -> String {
    let more = (lines.len() > LISTED).then(|| format!("and {} more {what}", lines.len() - LISTED));
    lines.iter().take(LISTED).chain(&more).map(|line| printable(line) + "\n").collect()
}
