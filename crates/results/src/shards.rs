//! Joining the shards of one run.

use std::collections::BTreeMap;

use crate::error::Error;
use crate::row::Row;
use crate::run::Run;
use crate::saved::Saved;

/// The run and rows that one unsharded run would have saved, less their digests.
pub fn merge(shards: &[Saved]) -> Result<(Run, Vec<Row>), Error> {
    let refuse = |reason: String| Err(Error::Shards(reason));
    let Some(first) = shards.first() else {
        return refuse("there are no shards to merge".into());
    };
    let count = first.run.shard.as_ref().map_or(0, |shard| shard.count);
    let mut seen: BTreeMap<usize, &Saved> = BTreeMap::new();
    let mut rows = BTreeMap::new();
    for saved in shards {
        let folder = saved.folder.display();
        let Some(shard) = &saved.run.shard else {
            return refuse(format!("{folder} is a whole report, not a shard"));
        };
        if let Some(part) = difference(&first.run, &saved.run) {
            return refuse(format!(
                "{folder} does not match {}: {part} differs",
                first.folder.display()
            ));
        }
        if let Some(earlier) = seen.insert(shard.index, saved) {
            let (index, earlier) = (shard.index, earlier.folder.display());
            return refuse(format!("shard {index}/{count} is repeated: {earlier} and {folder}"));
        }
        let own: Vec<Row> = saved.intact_rows()?;
        if own.len() != shard.cells.len() {
            return refuse(format!(
                "{folder} has {} rows for {} cells",
                own.len(),
                shard.cells.len()
            ));
        }
        rows.extend(shard.cells.iter().copied().zip(own));
    }
    let missing = (1..=count).filter(|index| !seen.contains_key(index)).take(20);
    let missing: Vec<String> = missing.map(|index| format!("{index}/{count}")).collect();
    if !missing.is_empty() {
        return refuse(format!("missing shard {}", missing.join(", ")));
    }
    if !rows.keys().copied().eq(0..first.run.cells) {
        return refuse(format!(
            "the shards hold {} of the plan's {} cells",
            rows.len(),
            first.run.cells
        ));
    }
    Ok((
        Run { shard: None, format_version: crate::run::FORMAT_VERSION, ..first.run.clone() },
        rows.into_values().collect(),
    ))
}

fn difference(a: &Run, b: &Run) -> Option<&'static str> {
    let shard_count = |run: &Run| run.shard.as_ref().map(|shard| shard.count);
    [
        ("the number of shards", shard_count(a) == shard_count(b)),
        ("the version of bloomlab", a.program_version == b.program_version),
        ("the seed", a.experiment.seed == b.experiment.seed),
        ("the use of --quick", a.quick == b.quick),
        ("the experiment", a.experiment == b.experiment && a.cells == b.cells),
        ("a key file", a.key_files == b.key_files),
        ("a backend", a.backends == b.backends),
    ]
    .into_iter()
    .find_map(|(part, same)| (!same).then_some(part))
}
