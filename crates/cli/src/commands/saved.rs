//! `report` and `merge`: new pages from saved results.

use std::path::PathBuf;

use anyhow::{Result, bail};
use bloomlab_results::{Folder, Saved};
use clap::Args;

use crate::output::note;
use crate::publish;

#[derive(Args)]
pub struct Report {
    /// The report's folder
    dir: PathBuf,
}

impl Report {
    pub fn run(self) -> Result<()> {
        // Once to refuse what is no report, and again when no other run can be replacing it.
        Saved::open(&self.dir)?;
        let folder = Folder::claim(&self.dir)?;
        let saved = Saved::open(&self.dir)?;
        match saved.run.machine {
            Some(_) => publish::speed(&folder, &saved.run, &saved.intact_rows()?)?,
            None => publish::accuracy(&folder, &saved.run, &saved.intact_rows()?)?,
        }
        note(format!("redrew {}", self.dir.display()));
        publish::refresh_index_above(&self.dir)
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
    pub fn run(self) -> Result<()> {
        let shards =
            self.shards.iter().map(|folder| Saved::open(folder)).collect::<Result<Vec<_>, _>>()?;
        let (run, rows) = bloomlab_results::merge(&shards)?;
        if self.out.canonicalize().is_ok_and(|out| {
            self.shards.iter().any(|shard| shard.canonicalize().is_ok_and(|shard| shard == out))
        }) {
            bail!("--out {} is one of the shards; choose a folder of its own", self.out.display());
        }
        publish::accuracy(&Folder::claim(&self.out)?, &run, &rows)?;
        note(format!("merged {} shards into {}", shards.len(), self.out.display()));
        publish::refresh_index_above(&self.out)
    }
}
