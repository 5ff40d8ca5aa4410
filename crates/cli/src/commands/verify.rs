use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bloomlab_harness::{Error, KeyFiles, Ledger, Plan};
use bloomlab_keys::KeySet;
use bloomlab_results::{Row, Run, Saved, record};
use clap::Args;

use crate::flags::{ExecFlags, Shared};
use crate::output::{note, print, printable};
use crate::{Outcome, progress, tables};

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
        let saved = Saved::open(&self.dir)?;
        if saved.run.machine.is_some() {
            bail!(
                "{} holds timings, which never repeat exactly; run `bloomlab bench` again instead",
                self.dir.display()
            );
        }
        let claimed: Vec<Row> = saved.rows()?;
        let mut found = match self.measure_again(&saved.run, shared) {
            Ok(rows) => differences(&claimed, &rows),
            Err(error) if matches!(error.downcast_ref(), Some(Error::KeyFileChanged(_))) => {
                vec![error.to_string()]
            }
            Err(error) => return Err(error),
        };
        if !saved.is_intact() {
            found.insert(0, "results.csv does not have the digest that run.json records".into());
        }
        if found.is_empty() {
            print(
                format!("verified: all {} cells are the same when measured again\n", claimed.len())
                    .as_bytes(),
            )?;
            return Ok(Outcome::Done);
        }
        if saved.run.program_version != env!("CARGO_PKG_VERSION") {
            note(format!("the report was measured by bloomlab {}", saved.run.program_version));
        }
        let more = found
            .len()
            .checked_sub(LISTED + 1)
            .map(|more| format!("and {} more differences", more + 1));
        let lines: String = found
            .into_iter()
            .take(LISTED)
            .chain(more)
            .map(|line| printable(&line) + "\n")
            .collect();
        print(lines.as_bytes())?;
        note(format!("{} does not verify", self.dir.display()));
        Ok(Outcome::FoundSomething)
    }

    fn measure_again(&self, run: &Run, shared: &Shared) -> Result<Vec<Row>> {
        let grids = &run.experiment.grids;
        let members =
            grids.iter().flat_map(|grid| &grid.keys).filter(|keys| KeySet::parse(keys).is_none());
        let mut files = KeyFiles::expecting(&run.key_files);
        locate(&mut files, "--keys", members.collect(), &self.keys)?;
        locate(
            &mut files,
            "--probes",
            grids.iter().flat_map(|grid| &grid.probes).collect(),
            &self.probes,
        )?;

        let engine = shared.engine()?;
        let mut plan = Plan::new(&run.experiment, &files, &self.exec.catalog(), &engine)?;
        if let Some(shard) = &run.shard {
            plan.keep_shard(shard.index, shard.count)?;
        }
        Ok(progress::show(&engine, "verifying", || engine.run(&plan, &Ledger::unsaved()))?)
    }
}

/// Finds each file that a run names among the paths given: by base name, or else in order.
fn locate(
    files: &mut KeyFiles,
    flag: &str,
    names: BTreeSet<&String>,
    given: &[PathBuf],
) -> Result<()> {
    let mut unused: Vec<&PathBuf> = given.iter().collect();
    let mut renamed = Vec::new();
    for name in names {
        match unused
            .iter()
            .position(|path| path.file_name().is_some_and(|base| base == name.as_str()))
        {
            Some(place) => files.insert(name, unused.remove(place)),
            None => renamed.push(name),
        }
    }
    if let Some(missing) = renamed.get(unused.len()) {
        bail!("this report was measured on the file {missing}; give its path with {flag}");
    }
    renamed.into_iter().zip(unused).for_each(|(name, path)| files.insert(name, path));
    Ok(())
}

fn differences(claimed: &[Row], measured: &[Row]) -> Vec<String> {
    let mut found = Vec::new();
    if claimed.len() != measured.len() {
        found.push(format!(
            "results.csv has {} rows, and the experiment has {} cells",
            claimed.len(),
            measured.len()
        ));
    }
    for (number, (claimed, measured)) in claimed.iter().zip(measured).enumerate() {
        // CSV cannot tell empty text from none.
        let plain = |row| {
            record(row).into_iter().map(|(column, value)| {
                (column, if value == "" { serde_json::Value::Null } else { value })
            })
        };
        if let Some(((column, was), (_, is))) =
            plain(claimed).zip(plain(measured)).find(|(was, is)| was != is)
        {
            let cell = tables::cell_name(measured);
            found.push(format!("row {} ({cell}) differs: {column} is {was} in the report and {is} when measured again", number + 1));
        }
    }
    found
}
