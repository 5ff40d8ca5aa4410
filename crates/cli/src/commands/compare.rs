use std::path::PathBuf;

use anyhow::Result;
use bloomlab_notation::read;
use clap::Args;

use crate::flags::Shared;
use crate::output::Outcome;

#[derive(Args)]
pub struct Compare {
    /// The earlier report, or a folder of reports
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// How far a rate may rise, as a share of the old rate
    #[arg(long, value_name = "SHARE", value_parser = read::share, default_value = "5%", allow_hyphen_values = true)]
    tolerance: f64,
}

impl Compare {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let found = bloomlab_lab::compare(&self.old, &self.new, self.tolerance)?;
        shared.format.print(&found.pairs, |_| found.summary())?;
        Ok(if found.passes() { Outcome::Done } else { Outcome::FoundSomething })
    }
}
