//! `report` and `merge`: new pages from saved results.

use std::convert::identity;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::flags::Shared;
use crate::output::note;

#[derive(Args)]
pub struct Report {
    /// The report's folder
    dir: PathBuf,
}

impl Report {
    pub fn run(self, shared: &Shared) -> Result<()> {
        shared.in_lab(identity, |lab| lab.redraw(&self.dir))?;
        note(format!("redrew {}", self.dir.display()));
        Ok(())
    }
}

#[derive(Args)]
pub struct Merge {
    /// The report folder of each shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the whole report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Merge {
    pub fn run(self, shared: &Shared) -> Result<()> {
        shared.in_lab(identity, |lab| lab.merge(&self.shards, &self.out))?;
        note(format!("merged {} shards into {}", self.shards.len(), self.out.display()));
        Ok(())
    }
}
