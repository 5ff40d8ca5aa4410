//! The plans of a tree, by formula. Nothing is built.

use bloomlab_results::{Allocation, Level, LsmRow, Tree};
use bloomlab_theory::lsm::{Allocator, Share, lookups_met};
use itertools::Itertools;

use super::subject::{Subject, typed};
use crate::error::Error;
use crate::lab::Lab;
use crate::tree_problem;

/// One backend under one plan.
pub(super) struct Planned {
    pub subject: Subject,
    pub allocation: Allocation,
    /// One for each level.
    pub shares: Vec<Share>,
    /// The smallest plan that wastes no more than the one that all are compared with.
    pub same_waste: Option<Vec<Share>>,
}

/// The uniform plan and then the optimal one, for each backend.
pub(super) fn plan(lab: &Lab, tree: &Tree) -> Result<Vec<Planned>, Error> {
    tree_problem::check(tree)?;
    let memory = tree.bits().expect("it has been checked");
    let subjects = tree.backend.iter().map(|name| Subject::named(name, &lab.catalog));
    let subjects: Vec<Subject> = subjects.try_collect()?;
    let subjects = subjects.into_iter().unique_by(|subject| subject.0.to_string()).collect_vec();

    let allocator = |subject: Subject| {
        let step = subject.step();
        let offer = move |level: usize, setting| subject.offer(&tree.levels[level], setting);
        Allocator::new(weights(tree), step, offer)
    };
    let Some(first) = subjects.first() else { return Ok(Vec::new()) };
    let compared_with = match tree.levels.iter().all(|level| level.stored.is_some()) {
        true => current(tree).map(|row| row.wasted_reads).sum(),
        false => allocator(first.clone()).uniform(memory).iter().map(|share| share.waste).sum(),
    };
    let plans = lab.engine.map(subjects, |subject| {
        let mut allocator = allocator(subject.clone());
        let (uniform, optimal) = (allocator.uniform(memory), allocator.least_waste(memory));
        let same_waste = allocator.least_memory(compared_with, &optimal);
        let plan = |allocation, shares, same_waste| Planned {
            subject: subject.clone(),
            allocation,
            shares,
            same_waste,
        };
        [plan(Allocation::Uniform, uniform, None), plan(Allocation::Optimal, optimal, same_waste)]
    });
    Ok(plans.into_iter().flatten().collect())
}

/// The rows of the filters on disk, if the tree is a database's.
pub(super) fn current(tree: &Tree) -> impl Iterator<Item = LsmRow> {
    tree.levels.iter().zip(weights(tree)).filter_map(|(level, weight)| {
        let stored = level.stored?;
        let row = row(level, stored.bits, stored.fpr, weight * stored.fpr);
        Some(LsmRow { backend: "stored".into(), plan: Allocation::Current, ..row })
    })
}

impl Planned {
    /// The row of the level at `place`, before anything is measured.
    pub fn row(&self, tree: &Tree, place: usize) -> LsmRow {
        let (level, share) = (&tree.levels[place], self.shares[place]);
        let design = (share.setting > 0)
            .then(|| self.subject.request(level, share.setting).design(level.keys).ok());
        LsmRow {
            backend: self.subject.0.to_string(),
            plan: self.allocation,
            setting: Some(typed(share.setting)),
            k: design.flatten().and_then(|design| design.k(level.keys)),
            same_waste_m: self.same_waste.as_ref().map(|shares| shares[place].bits),
            ..row(level, share.bits, share.rate, share.waste)
        }
    }
}

fn row(level: &Level, m: u64, fpr: f64, wasted_reads: f64) -> LsmRow {
    let &Level { number, runs, keys, .. } = level;
    let bits_per_key = m as f64 / (runs * keys) as f64;
    LsmRow { level: number, runs, keys, bits_per_key, fpr, wasted_reads, m, ..LsmRow::default() }
}

fn weights(tree: &Tree) -> Vec<f64> {
    let levels = tree.levels.iter().map(|level| (level.runs, level.keys)).collect_vec();
    lookups_met(&levels, tree.absent_share)
}
