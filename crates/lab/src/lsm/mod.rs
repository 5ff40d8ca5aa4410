//! Shares filter memory among the levels of an LSM tree.
//!
//! `subject` turns a backend into what each level can be given, and `planner` has the theory crate
//! choose. `check` makes the planned filters the grids of an ordinary experiment, so they are measured,
//! resumed and sharded like any others, and joins what those found to the plan. `rocksdb` writes the
//! configuration.

mod check;
mod planner;
mod policy;
mod rocksdb;
mod subject;

use std::path::Path;

use bloomlab_results::{Experiment, Level, LsmRow, Origin, Row, Run, RunKind, StoredFilters, Tree};
use itertools::Itertools;

use crate::error::Error;
use crate::inspect::{StoredLevel, last_name};
use crate::lab::Lab;
use crate::run_options::RunOptions;
use crate::tree_problem;

/// What `lsm` found.
#[derive(Clone, Debug)]
pub struct LsmPlans {
    /// Its provenance, with the tree and the configurations.
    pub run: Run,
    /// One row for each backend, plan and level.
    pub rows: Vec<LsmRow>,
}

impl LsmPlans {
    /// What to do, in one to three sentences.
    pub fn conclusion(&self) -> String {
        bloomlab_report::lsm::conclusion(&self.run, &self.rows)
    }

    /// The charts of its report, as SVG.
    pub fn charts(&self) -> Vec<String> {
        bloomlab_report::lsm::charts(&self.run, &self.rows)
    }
}

impl Lab {
    /// Plans the tree's filters with each of its backends, and measures them unless it says not to.
    pub fn lsm(&self, tree: Tree, options: &RunOptions) -> Result<LsmPlans, Error> {
        let experiment = Experiment {
            name: "lsm".into(),
            title: "Filter memory for an LSM tree".into(),
            question: "Which filter, and how many bits for each level?".into(),
            seed: 1,
            lsm: Some(tree),
            ..Experiment::default()
        };
        let options = RunOptions { shard: None, ..options.clone() };
        let mut job = self.plan(experiment, Origin::Flags, &options, &mut [])?;
        job.out = options.out;
        Ok(self.run(vec![job])?.remove(0).lsm.expect("the experiment has a tree"))
    }

    /// The tree of a database's column family, with the filters that it has today.
    pub fn stored_tree(&self, folder: &Path, column_family: Option<&str>) -> Result<Tree, Error> {
        let level = |StoredLevel { level, runs, tables, keys, filter_bits, fpr }| Level {
            number: level,
            runs,
            keys: (keys.saturating_add(runs / 2) / runs).max(1),
            stored: Some(StoredFilters { tables, bits: filter_bits, fpr }),
        };
        Ok(Tree {
            levels: self.stored_levels(folder, column_family)?.into_iter().map(level).collect(),
            from: Some(last_name(folder)),
            column: column_family.map(Into::into),
            ..Tree::default()
        })
    }

    /// The plans of a run whose rows are all the checks of a tree. A shard's are not.
    pub(crate) fn lsm_plans(&self, run: &Run, checks: &[Row]) -> Result<Option<LsmPlans>, Error> {
        let Some(tree) = run.experiment.lsm.as_ref().filter(|_| run.shard.is_none()) else {
            return Ok(None);
        };
        let planned = planner::plan(self, tree)?;
        let measured = |plan: &planner::Planned| check::joined(plan, tree, checks);
        let rows = planner::current(tree).chain(planned.iter().flat_map(measured)).collect_vec();
        let conclusion = bloomlab_report::lsm::conclusion(run, &rows);
        let configurations = planned.iter().filter_map(|it| rocksdb::configure(it, tree)).collect();
        let backends = planned.iter().map(|plan| plan.subject.note(tree)).dedup().collect();
        let run =
            Run { kind: RunKind::Lsm { conclusion, configurations }, backends, ..run.clone() };
        Ok(Some(LsmPlans { run, rows }))
    }

    /// Gives an experiment with a tree the grids that check its plans, and spells out its defaults.
    pub(crate) fn add_lsm_checks(
        &self,
        experiment: &mut Experiment,
        options: &RunOptions,
    ) -> Result<(), Error> {
        let Some(tree) = &mut experiment.lsm else { return Ok(()) };
        if tree.backend.is_empty() {
            tree.backend = vec!["rocksdb".into(), "rocksdb-ribbon".into()];
        }
        tree.budget = options.budget_over(Some(tree.budget.unwrap_or(check::BUDGET)));
        tree_problem::check(tree)?;
        experiment.grids =
            if tree.check { check::grids(&planner::plan(self, tree)?, tree) } else { Vec::new() };
        Ok(())
    }
}
