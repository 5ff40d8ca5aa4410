//! The trials that one look adds, as jobs on the worker threads.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use bloomlab_filters::Reuse;

use super::bundle::{Bundle, bundles};
use super::feed::{Feed, parts};
use super::ledger::{Done, Ledger};
use super::tally::Tally;
use super::trial;
use crate::cell::{Cell, Conditions};
use crate::engine::Engine;
use crate::error::Error;

/// Key operations in one job: a few milliseconds, so that threads finish together.
const JOB_OPERATIONS: u64 = 1 << 20;

/// What setting up a trial costs, in key operations.
pub(super) const TRIAL_OVERHEAD: u64 = 1000;

/// Runs a look of the `running` cells, and gives its counts for each of them.
pub(super) fn run(
    engine: &Engine,
    cells: &[Cell],
    running: &[usize],
    look: usize,
    conditions: Conditions,
    ledger: &Ledger,
) -> Result<Vec<Tally>, Error> {
    let earlier = cells.iter().map(|cell| ledger.done((cell.id, look))).collect();
    let stage = Look { engine, cells, seed: conditions.seed, look, earlier, ledger };
    for &index in running {
        engine.control.spare(stage.earlier[index].tally.trials * cells[index].trial_cost());
    }
    stage.run(&bundles(cells, running, look, conditions, engine)).and(ledger.save())?;
    Ok(running.iter().map(|&index| ledger.done((cells[index].id, look)).tally).collect())
}

struct Look<'a> {
    engine: &'a Engine,
    cells: &'a [Cell],
    seed: u64,
    look: usize,
    /// What an interrupted run had already done of each cell.
    earlier: Vec<Done>,
    ledger: &'a Ledger,
}

impl Look<'_> {
    fn run(&self, bundles: &[Bundle]) -> Result<(), Error> {
        let jobs = |is_shared| {
            let chosen = bundles.iter().filter(move |bundle| bundle.sharers.is_some() == is_shared);
            chosen.flat_map(|bundle| self.jobs(bundle).map(move |trials| (bundle, trials)))
        };

        // The queue is emptied by the first failure, so that the other threads stop too.
        let queue = Mutex::new(Some(jobs(false)));
        let queue = || queue.lock().expect("no holder panics");
        let outcomes = self.engine.pool.broadcast(|_| {
            let (mut feed, _reuse) = ([Feed::default()], Reuse::start());
            loop {
                let Some((bundle, trials)) = queue().as_mut().and_then(Iterator::next) else {
                    return Ok(());
                };
                self.run_job(bundle, trials, &mut feed).inspect_err(|_| *queue() = None)?;
            }
        });
        outcomes.into_iter().collect::<Result<(), Error>>()?;

        self.engine.pool.install(|| {
            let mut feeds: Vec<Feed> =
                (0..self.engine.threads()).map(|_| Feed::default()).collect();
            jobs(true).try_for_each(|(bundle, trials)| {
                self.run_job(bundle, trials, &mut feeds[..bundle.sharers.unwrap_or(1)])
            })
        })
    }

    fn jobs(&self, bundle: &Bundle) -> impl Iterator<Item = Range<u64>> + use<> {
        let cells = bundle.cells.iter().map(|&index| &self.cells[index]);
        let trials = cells.clone().map(|cell| cell.trials_of(self.look));
        let all = trials.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let cost =
            |cell: &Cell| (cell.trial_cost() + TRIAL_OVERHEAD) * cell.setup.info().pace.slowdown;
        let cost: u64 = cells.map(cost).sum();
        parts(all, JOB_OPERATIONS.div_ceil(cost))
    }

    fn run_job(
        &self,
        bundle: &Bundle,
        trials: Range<u64>,
        feeds: &mut [Feed],
    ) -> Result<(), Error> {
        let started = Instant::now();
        let mut results = vec![Done::default(); bundle.cells.len()];
        for trial in trials {
            let is_due = |&(&index, _): &(&usize, &mut Done)| {
                self.cells[index].trials_of(self.look).contains(&trial)
                    && !self.earlier[index].has(trial)
            };
            let due = bundle.cells.iter().zip(&mut results).filter(is_due);
            let (cells, results): (Vec<&Cell>, Vec<&mut Done>) =
                due.map(|(&index, done)| (&self.cells[index], done)).unzip();
            if !cells.is_empty() {
                let tallies =
                    trial::run(self.engine, &cells, self.seed, trial, bundle.span, feeds)?;
                results
                    .into_iter()
                    .zip(tallies)
                    .for_each(|(done, tally)| done.add_trial(trial, tally));
            }
        }
        let stages = bundle.cells.iter().map(|&index| (self.cells[index].id, self.look));
        self.ledger.record(
            stages.zip(results).filter(|(_, done)| done.tally.trials > 0).collect(),
            started,
        )
    }
}
