//! Measures a saved report again, exactly as it was measured.

use std::path::{Path, PathBuf};

use bloomlab_harness::{self as harness, KeyFiles, Ledger, Replay};
use bloomlab_keys::KeySet;
use bloomlab_results::{
    Axis, LsmRow, Record, Row, Run, RunKind, Saved, correction, key_file_correction, record,
};
use itertools::Itertools;
use serde_json::Value;

use crate::error::Error;
use crate::lab::Lab;
use crate::run_options::RunOptions;

/// The columns of a row's judgement that a reader would cite.
const CITED: [&str; 6] =
    ["verdict", "target_met", "diagnosis", "theory_fpr", "fpr_low", "fpr_high"];

/// How a report compares with its own experiment.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    /// The rows that the report has.
    pub rows: usize,
    /// The version of bloomlab that measured them.
    pub measured_by: String,
    /// Where the report is not what the experiment gives. It verifies if there are none.
    pub differences: Vec<String>,
    /// Where this version judges the same counts otherwise.
    pub judgements: Vec<String>,
}

impl Lab {
    /// Replays the report in `folder` with its recorded settings, trials and queries. `keys` and
    /// `probes` are the paths of the files that it was measured on.
    pub fn verify(
        &self,
        folder: &Path,
        keys: &[PathBuf],
        probes: &[PathBuf],
    ) -> Result<Verification, Error> {
        let saved = Saved::open(folder)?;
        match saved.run.kind {
            RunKind::Accuracy | RunKind::Lsm { .. } => {}
            RunKind::Speed { .. } | RunKind::Advice { .. } => {
                return Err(Error::Timings(folder.into()));
            }
            RunKind::Stored { .. } => return Err(Error::Inspection(folder.into())),
        }
        let run = &saved.run;
        let mut found =
            Verification { measured_by: run.program_version.clone(), ..Verification::default() };
        let edited =
            (!saved.is_intact()).then_some("results.csv").into_iter().chain(saved.edited_files());
        found.differences.extend(
            edited.map(|name| format!("{name} does not have the digest that run.json records")),
        );
        if matches!(run.kind, RunKind::Lsm { .. }) {
            return self.verify_plans(&saved, found);
        }
        let claimed: Vec<Row> = saved.rows()?;
        found.rows = claimed.len();
        let cells = run.shard.as_ref().map_or(run.cells, |shard| shard.cells.len());
        if claimed.len() != cells {
            found.differences.push(format!(
                "results.csv has {} rows, and the experiment has {cells} cells",
                claimed.len()
            ));
        }

        let mut replay = match Replay::new(
            run,
            &claimed,
            &locate(run, keys, probes)?,
            &self.catalog,
            &self.engine,
        ) {
            Err(error @ harness::Error::KeyFileChanged(_)) => {
                found.differences.push(
                    [error.to_string()]
                        .into_iter()
                        .chain(key_file_correction(run).map(Into::into))
                        .join(". "),
                );
                return Ok(found);
            }
            other => other?,
        };
        let again = || self.rows_of(&mut replay.cells, replay.conditions, &Ledger::unsaved());
        let mut again = replay
            .rows
            .iter()
            .copied()
            .zip(self.engine.control.task("verifying", again)?)
            .into_group_map();
        for (place, row) in claimed.iter().enumerate() {
            let (name, again) = (
                format!("row {} ({})", place + 1, row.name()),
                again.remove(&place).unwrap_or_default(),
            );
            match (
                again.iter().find(|again| first_difference(counts(row), counts(again)).is_none()),
                again.first(),
            ) {
                (Some(same), _) => {
                    let changed = first_difference(judgement(row), judgement(same));
                    found.judgements.extend(changed.map(|(column, was, is)| {
                        format!("{name} has the same counts, but its {column} was {was} and would now be {is}")
                    }));
                }
                (None, Some(other)) => {
                    let (column, was, is) =
                        first_difference(counts(row), counts(other)).expect("it is not the same");
                    let why = correction(run, row)
                        .map_or(String::new(), |reason| format!(", because {reason}"));
                    found.differences.push(format!(
                        "{name} differs: {column} is {was} in the report and {is} when measured again{why}"
                    ));
                }
                (None, None) => {
                    found.differences.push(format!("{name} is no cell of this experiment"))
                }
            }
        }
        Ok(found)
    }

    /// Plans and measures the recorded tree again. A database is not read again.
    fn verify_plans(&self, saved: &Saved, mut found: Verification) -> Result<Verification, Error> {
        let (claimed, experiment): (Vec<LsmRow>, _) = (saved.rows()?, &saved.run.experiment);
        let options = RunOptions { seed: Some(experiment.seed), ..RunOptions::default() };
        let again = self.lsm(experiment.lsm.clone().unwrap_or_default(), &options)?;
        found.rows = claimed.len();
        if claimed.len() != again.rows.len() {
            let (has, should) = (claimed.len(), again.rows.len());
            found
                .differences
                .push(format!("results.csv has {has} rows, and the plans have {should}"));
        }
        for (number, (row, again)) in (1..).zip(claimed.iter().zip(&again.rows)) {
            let changed = first_difference(record(row), record(again));
            found.differences.extend(changed.map(|(column, was, is)| {
                format!("row {number} differs: {column} is {was} in the report and {is} when planned again")
            }));
        }
        Ok(found)
    }
}

/// What was counted, what that was counted in, and the plain ratios.
fn counts(row: &Row) -> Record {
    let mut counts = record(&row.counted);
    counts.extend(record(&row.built));
    counts
}

fn judgement(row: &Row) -> Record {
    let mut all = record(row);
    CITED.iter().filter_map(|&column| all.remove_entry(column)).collect()
}

/// Numbers that are not whole may differ by their rounding.
fn first_difference(was: Record, is: Record) -> Option<(String, Value, Value)> {
    let differ = |a: &Value, b: &Value| match (a.as_f64(), b.as_f64()) {
        (Some(x), Some(y)) if a.is_f64() => (x - y).abs() > 1e-12 * x.abs(),
        _ => a != b,
    };
    let pairs = was.into_iter().zip(is.into_values()).map(|((column, was), is)| (column, was, is));
    pairs.into_iter().find(|(_, was, is)| differ(was, is))
}

/// Finds each file that a run names among the paths given: by base name, or else in order.
fn locate(run: &Run, keys: &[PathBuf], probes: &[PathBuf]) -> Result<KeyFiles, Error> {
    let (grids, mut files) = (&run.experiment.grids, KeyFiles::expecting(&run.key_files));
    let members =
        grids.iter().flat_map(|grid| &grid.keys).filter(|keys| KeySet::parse(keys).is_none());
    let names = [members.collect_vec(), grids.iter().flat_map(|grid| &grid.probes).collect()];
    for (names, (axis, given)) in
        names.into_iter().zip([(Axis::Keys, keys), (Axis::Probes, probes)])
    {
        let (mut unused, mut renamed) = (given.iter().collect_vec(), Vec::new());
        for name in names.into_iter().sorted().dedup() {
            match unused
                .iter()
                .position(|path| path.file_name().is_some_and(|base| base == name.as_str()))
            {
                Some(place) => files.insert(name, unused.remove(place)),
                None => renamed.push(name),
            }
        }
        if let Some(&name) = renamed.get(unused.len()) {
            return Err(Error::FileNeeded { name: name.clone(), axis });
        }
        renamed.into_iter().zip(unused).for_each(|(name, path)| files.insert(name, path));
    }
    Ok(files)
}
