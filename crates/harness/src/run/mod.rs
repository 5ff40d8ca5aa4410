//! Runs cells: look by look, in bundles that share keys, as jobs on the worker threads.

mod bundle;
mod feed;
mod ledger;
mod tally;
mod trial;

use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use bloomlab_results::Row;
use bloomlab_theory::{LOOKS, TargetMet, Verdict};
use bundle::{Bundle, bundles};
pub(crate) use bundle::{WORKING_MEMORY, peak_memory};
use feed::Feed;
pub(crate) use feed::parts;
use ledger::Done;
pub use ledger::Ledger;
use tally::Tally;
pub(crate) use trial::hash_seed;

use crate::plan::{Cell, Conditions};
use crate::{Engine, Error};

/// Key operations in one job: a few milliseconds, so that threads finish together.
const JOB_OPERATIONS: u64 = 1 << 20;

/// What setting up a trial costs, in key operations.
const TRIAL_OVERHEAD: u64 = 1000;

/// Measures the cells. Each stops at the first look that decides its verdict and its target.
pub(crate) fn measure(
    engine: &Engine,
    cells: &[Cell],
    conditions: Conditions,
    ledger: &Ledger,
) -> Result<Vec<Row>, Error> {
    cells.iter().for_each(|cell| engine.progress.expect(cell.most_trials() * cell.trial_cost()));
    let mut tallies = vec![Tally::default(); cells.len()];
    let mut running: Vec<usize> = (0..cells.len()).collect();
    for look in 0..LOOKS.len() {
        let earlier = cells.iter().map(|cell| ledger.done((cell.id, look))).collect();
        let stage = Look { engine, cells, seed: conditions.seed, look, earlier, ledger };
        for &index in &running {
            engine.progress.cancel(stage.earlier[index].tally.trials * cells[index].trial_cost());
        }
        let outcome = stage.run(&bundles(cells, &running, look, conditions, engine));
        outcome.and(ledger.save())?;

        running.retain(|&index| {
            let (cell, tally) = (&cells[index], &mut tallies[index]);
            tally.add(ledger.done((cell.id, look)).tally);
            let row = tally.row(cell, conditions.confidence);
            let is_open = row.verdict == Verdict::Inconclusive
                || row.verdict != Verdict::Broken && row.target_met == Some(TargetMet::Unknown);
            let goes_on = is_open && look + 1 < cell.sampling.looks;
            if !goes_on {
                engine.progress.cancel((cell.most_trials() - tally.trials) * cell.trial_cost());
            }
            goes_on
        });
    }
    Ok(cells
        .iter()
        .zip(&tallies)
        .map(|(cell, tally)| tally.row(cell, conditions.confidence))
        .collect())
}

/// The trials that one look adds.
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
            let chosen = bundles.iter().filter(move |bundle| bundle.is_shared == is_shared);
            chosen.flat_map(|bundle| self.jobs(bundle).map(move |trials| (bundle, trials)))
        };

        // The queue is emptied by the first failure, so that the other threads stop too.
        let queue = Mutex::new(Some(jobs(false)));
        let queue = || queue.lock().expect("no holder panics");
        let outcomes = self.engine.pool.broadcast(|_| {
            let mut feed = [Feed::default()];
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
            jobs(true).try_for_each(|(bundle, trials)| self.run_job(bundle, trials, &mut feeds))
        })
    }

    fn jobs(&self, bundle: &Bundle) -> impl Iterator<Item = Range<u64>> + use<> {
        let cells = bundle.cells.iter().map(|&index| &self.cells[index]);
        let trials = cells.clone().map(|cell| cell.trials_of(self.look));
        let all = trials.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let slowness = |cell: &Cell| if cell.setup.backend.info().is_external { 100 } else { 1 };
        let cost: u64 =
            cells.map(|cell| (cell.trial_cost() + TRIAL_OVERHEAD) * slowness(cell)).sum();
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
