//! Timing. It runs on one thread with nothing else of ours running, never inside a sweep.

mod machine;
mod subject;
mod suite;

use bloomlab_results::{Machine, Mode, Operation, SpeedRow};
use machine::Watch;
use subject::Subject;

use crate::memory::mib;
use crate::plan::{Cell, Conditions};
use crate::{Engine, Error, Plan, refuse};

/// Every operation in every mode that it has.
const EVERYTHING: [(Operation, Mode); 8] = [
    (Operation::Insert, Mode::Single),
    (Operation::Insert, Mode::Batch),
    (Operation::Hit, Mode::Single),
    (Operation::Hit, Mode::Batch),
    (Operation::Hit, Mode::Count),
    (Operation::Miss, Mode::Single),
    (Operation::Miss, Mode::Batch),
    (Operation::Miss, Mode::Count),
];

/// A spread above this is more than a quiet machine shows.
const NOISY_SPREAD: f64 = 0.15;

/// Distinct probes in one pass: too many for the branch predictor to learn, and in a large filter
/// too many for the cache to keep their blocks.
pub fn pool_size(n: u64) -> u64 {
    if n <= 1_000_000 { 1 << 16 } else { 1 << 23 }
}

/// The lower quartile, median and upper quartile.
pub fn median_and_quartiles(samples: &[f64]) -> [f64; 3] {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    [0.25, 0.5, 0.75].map(|share| {
        let at = share * (sorted.len() - 1) as f64;
        sorted[at as usize] + at.fract() * (sorted[at.ceil() as usize] - sorted[at as usize])
    })
}

/// Times filters.
pub struct Bench<'a> {
    engine: &'a Engine,
    repeats: u32,
    watch: Watch,
}

impl<'a> Bench<'a> {
    /// A bench that takes the median of `repeats` samples.
    pub fn new(engine: &'a Engine, repeats: u32) -> Self {
        Self { engine, repeats: repeats.max(1), watch: Watch::start(engine) }
    }

    /// Times insert, hit and miss in every mode, for each cell of a plan.
    pub fn run(mut self, plan: &Plan) -> Result<(Vec<SpeedRow>, Machine), Error> {
        if plan.cells.iter().any(|cell| cell.setup.deleted() > 0) {
            refuse!("bench does not time deletion; leave out --delete");
        }
        let rows = self.time(&plan.cells, plan.conditions, &EVERYTHING)?;
        let has_program = plan.cells.iter().any(|cell| cell.setup.backend.info().is_external);
        self.judge_noise(&rows, if has_program { 3.0 } else { 1.0 });
        Ok((rows, self.watch.machine))
    }

    /// Repeats go round all the cells that fit in memory together, so that a slow spell of the
    /// machine falls on each alike.
    pub(crate) fn time(
        &self,
        cells: &[Cell],
        conditions: Conditions,
        cases: &[(Operation, Mode)],
    ) -> Result<Vec<SpeedRow>, Error> {
        if let Some(needed) =
            cells.iter().map(Subject::footprint).find(|&needed| needed > conditions.memory)
        {
            refuse!(
                "timing needs {} of memory, and {} is available; lower n, or raise --max-memory",
                mib(needed),
                mib(conditions.memory)
            );
        }
        self.engine
            .progress
            .expect(cells.iter().map(|cell| self.work(cell) * u64::from(self.repeats)).sum());
        let (mut rows, mut rest) = (Vec::new(), cells);
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |cell: &&Cell| {
                bytes += Subject::footprint(cell);
                bytes <= conditions.memory
            };
            let (now, later) = rest.split_at(rest.iter().take_while(fits).count());
            let subjects = now.iter().map(|cell| Subject::new(cell, conditions.seed, self.engine));
            let subjects = subjects.collect::<Result<Vec<_>, _>>()?;
            let mut samples = vec![vec![Vec::new(); cases.len()]; subjects.len()];
            for _ in 0..self.repeats {
                for (subject, samples) in subjects.iter().zip(&mut samples) {
                    for (&(operation, mode), samples) in cases.iter().zip(samples) {
                        samples.push(subject.time(operation, mode)?);
                    }
                    self.engine.progress.advance(self.work(subject.cell));
                }
            }
            for (subject, samples) in subjects.iter().zip(&samples) {
                rows.extend(
                    cases
                        .iter()
                        .zip(samples)
                        .map(|(&case, samples)| self.cell_row(subject, case, samples)),
                );
            }
            rest = later;
        }
        Ok(rows)
    }

    /// A cell's weight on the progress bar.
    fn work(&self, cell: &Cell) -> u64 {
        cell.setup.n + 3 * pool_size(cell.setup.n)
    }

    fn cell_row(
        &self,
        subject: &Subject,
        (operation, mode): (Operation, Mode),
        samples: &[f64],
    ) -> SpeedRow {
        let Cell { setup, shape, theory, .. } = subject.cell;
        SpeedRow {
            backend: setup.backend.info().name.into(),
            hash: setup.hash_name(),
            keys: setup.keys.name.clone(),
            n: setup.n,
            m: shape.m,
            k: shape.k,
            pool: subject.pass_len(operation),
            key_bytes: setup.keys.source.mean_key_bytes(),
            theory_fpr: *theory,
            ..self.row(operation, mode, samples)
        }
    }

    /// The timing and the machine, without a cell.
    fn row(&self, operation: Operation, mode: Mode, samples: &[f64]) -> SpeedRow {
        let rounded = |value: f64| (value * 1e3).round() / 1e3;
        let [low, median, high] = median_and_quartiles(samples);
        let Machine { cpu, simd, pages, .. } = self.watch.machine.clone();
        SpeedRow {
            operation,
            mode,
            ns_per_key: rounded(median),
            ns_low: rounded(low),
            ns_high: rounded(high),
            spread: rounded((high - low) / median),
            repeats: self.repeats,
            threads: 1,
            cpu,
            simd,
            pages,
            ..SpeedRow::default()
        }
    }

    fn judge_noise(&mut self, rows: &[SpeedRow], own_cores: f64) {
        let unsteady = rows.iter().filter(|row| row.spread > NOISY_SPREAD).count();
        let others = self.watch.busy_cores() - own_cores;
        self.watch.machine.noise = if others > 0.5 {
            Some(format!("other programs kept {others:.1} cores busy during the timings"))
        } else {
            (4 * unsteady > rows.len()).then(|| {
                format!(
                    "{unsteady} of {} timings spread by more than {:.0}%",
                    rows.len(),
                    100.0 * NOISY_SPREAD
                )
            })
        };
    }
}
