//! A database as a planner of filter memory sees it.

use std::path::Path;

use bloomlab_results::group_by;

use super::examined::{Examined, ScopeKind};
use super::options::{InspectOptions, Target, last_name};
use super::questions::Questions;
use super::scan::Scan;
use super::summary;
use crate::error::Error;
use crate::lab::Lab;

/// One level of a database, as it is on disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StoredLevel {
    /// Its number.
    pub level: u32,
    /// The tables that a lookup may meet: every table of level 0, and one of any other level.
    pub runs: u64,
    /// Its table files.
    pub tables: u64,
    /// The keys of all its runs: those in its filters, or a table's entries where it has none.
    pub keys: u64,
    /// The bits of all its filters.
    pub filter_bits: u64,
    /// The rate of one run, from the stored bits. A table without a filter passes every key.
    pub fpr: f64,
}

impl Lab {
    /// The levels of the database in `folder` that have tables, newest first. Of several column
    /// families it takes the one named, or else `default`.
    ///
    /// # Errors
    /// If it is no database, or if any of its tables or filters cannot be read.
    pub fn stored_levels(
        &self,
        folder: &Path,
        column_family: Option<&str>,
    ) -> Result<Vec<StoredLevel>, Error> {
        let options =
            InspectOptions { column: column_family.map(Into::into), ..InspectOptions::default() };
        let (paths, questions) = ([folder.into()], Questions::default());
        let scan = Scan::of(&self.engine, &paths, &options, Target::default(), &questions)?;
        if let Some(error) = scan.unread.first().or(scan.damage.first()) {
            return Err(error.clone().into());
        }
        let is_live = |it: &&Examined| {
            matches!(it.scope.kind, ScopeKind::Tables(..)) && it.row.level.is_some()
        };
        let mut trees = group_by(scan.examined.iter().filter(is_live), |it| it.scope.clone());
        if trees.len() > 1 {
            trees.retain(|tree| tree[0].scope.name.as_deref() == Some("default"));
        }
        let no_tree = || Error::NoTree(last_name(folder));
        let [tree] = &trees[..] else { return Err(no_tree()) };
        let level = |tables: Vec<&Examined>| {
            let count = tables.len() as u64;
            Some(StoredLevel {
                level: tables[0].row.level?,
                runs: if summary::is_one_run(tables[0]) { 1 } else { count },
                tables: count,
                keys: tables.iter().try_fold(0, |sum: u64, it| sum.checked_add(it.keys()?))?,
                filter_bits: tables.iter().map(|it| it.row.m).sum(),
                fpr: summary::rates(&tables)?.mean,
            })
        };
        summary::levels(tree).into_iter().map(level).collect::<Option<_>>().ok_or_else(no_tree)
    }
}
