//! Judging the filters that other systems have stored.
//!
//! `scan` reads the files in parallel. `filter` puts each filter's bits under its backend,
//! `questions` asks it the user's keys, and `examined` keeps what is left once the bits are dropped.
//! `summary` adds those up by column or level, and `advice` says what to do.

mod advice;
mod examined;
mod filter;
mod key_list;
mod levels;
mod marks;
mod options;
mod questions;
mod scan;
mod summary;

use std::path::{Path, PathBuf};

use bloomlab_results::{
    Concern, Experiment, FORMAT_VERSION, Folder, Inspection, KeyFileRecord, Run, RunKind,
    StoredRow, group_by,
};
use bloomlab_stored::StoredError;
use itertools::Itertools;
pub use levels::StoredLevel;
pub use options::InspectOptions;
pub(crate) use options::last_name;

use self::options::Target;
use self::questions::Questions;
use self::scan::Scan;
use crate::error::Error;
use crate::lab::Lab;

/// What `inspect` found.
#[derive(Clone, Debug)]
pub struct Inspected {
    /// One for each filter, in the order of the files.
    pub rows: Vec<StoredRow>,
    /// The sums and the advice.
    pub inspection: Inspection,
    /// The files, and the filters within files, that could not be read and so have no row.
    pub unread: Vec<StoredError>,
    /// What is wrong with the filters whose rows are `broken`.
    pub damage: Vec<StoredError>,
    /// The files of keys and probes.
    pub key_files: Vec<KeyFileRecord>,
}

impl Inspected {
    /// The charts of its report, as SVG.
    pub fn charts(&self) -> Vec<String> {
        bloomlab_report::stored_charts(&self.inspection)
    }

    /// Whether a filter is overfull or broken, or keys that should be present are not.
    pub fn is_unhealthy(&self) -> bool {
        self.rows.iter().any(|row| row.health.is_unhealthy())
            || self.inspection.advice.iter().any(|advice| advice.concern == Concern::LostKeys)
    }
}

impl Lab {
    /// Judges the filters in Parquet files and data sets, RocksDB and LevelDB tables and databases,
    /// Guava's and Spark's saved filters, and Redis dumps.
    ///
    /// # Errors
    /// If nothing can be read. Where only some files cannot, see [`Inspected::unread`].
    pub fn inspect(&self, paths: &[PathBuf], options: &InspectOptions) -> Result<Inspected, Error> {
        let target = Target::new(options.fpr)?;
        let questions = Questions::read(self, options)?;
        let mut scan = Scan::of(&self.engine, paths, options, target, &questions)?;
        scan.caveats.extend(questions.unasked(&scan.examined)?);

        let lost = questions.count_lost(&mut scan.examined);
        let scopes = group_by(&scan.examined, |it| it.scope.clone());
        let names = summary::Names::new(&scopes);
        scan.caveats.extend(summary::weak_checks(&scopes, &lost, &names));
        let inspection = Inspection {
            options: options.shown(),
            limit: target.limit(),
            tally: summary::tally(&scan.examined, scan.files, target),
            groups: scopes
                .iter()
                .flat_map(|scope| summary::groups(scope, &scan.examined, &names))
                .collect(),
            advice: advice::all(&scopes, &lost, &names, target),
            unread: scan.unread.iter().chain(&scan.damage).map(ToString::to_string).collect(),
            sources: scan.sources,
            caveats: scan.caveats,
        };
        let rows = scan.examined.into_iter().map(|it| it.row).collect_vec();
        let key_files = questions.records();
        Ok(Inspected { rows, inspection, unread: scan.unread, damage: scan.damage, key_files })
    }

    /// Writes an inspection's report into the folder `out`.
    pub fn save_inspection(&self, found: &Inspected, out: &Path) -> Result<(), Error> {
        let title = match &found.inspection.sources[..] {
            [only] => format!("The filters stored in {only}"),
            _ => "Stored filters".into(),
        };
        let (name, question) = ("inspect".into(), "Are the filters on disk any good?".into());
        let run = Run {
            format_version: FORMAT_VERSION,
            program_version: env!("CARGO_PKG_VERSION").into(),
            kind: RunKind::Stored { inspection: found.inspection.clone() },
            experiment: Experiment { name, title, question, ..Experiment::default() },
            key_files: found.key_files.clone(),
            ..Run::default()
        };
        let render = |run: &Run| bloomlab_report::render_stored(run, &found.rows);
        self.publish(&Folder::claim(out)?, &run, &found.rows, render)?;
        self.refresh_index_above(out)
    }
}
