//! Takes repeated samples of cells, and makes rows of them.

use bloomlab_harness::{Cell, Conditions, Engine, Plan};
use bloomlab_results::{Machine, Mode, Operation, Run, RunKind, SpeedRow};

use super::machine::Watch;
use super::subject::{Subject, pool_size};
use crate::error::Error;

/// Every operation in every mode that it has.
pub(super) const EVERYTHING: [(Operation, Mode); 8] = [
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
pub(crate) struct Bench<'a> {
    pub(super) engine: &'a Engine,
    pub(super) repeats: u32,
    watch: Watch,
}

impl<'a> Bench<'a> {
    /// A bench that takes the median of `repeats` samples.
    pub(crate) fn new(engine: &'a Engine, repeats: u32) -> Self {
        Self { engine, repeats: repeats.max(1), watch: Watch::start(engine) }
    }

    /// Times insert, hit and miss in every mode, for each cell of a plan.
    pub(super) fn run(self, plan: Plan) -> Result<(Run, Vec<SpeedRow>), Error> {
        if plan.cells.iter().any(|cell| cell.setup.deleted() != (0, 0)) {
            return Err(Error::TimedDeletion);
        }
        let rows = self.time(&plan.cells, plan.conditions, &EVERYTHING)?;
        let has_program = plan.cells.iter().any(|cell| cell.setup.info().pace.is_exclusive);
        Ok((self.finish(plan.run, &rows, if has_program { 3.0 } else { 1.0 }), rows))
    }

    /// Repeats go round all the cells that fit in memory together, so that a slow spell of the
    /// machine falls on each alike.
    pub(crate) fn time(
        &self,
        cells: &[Cell],
        conditions: Conditions,
        cases: &[(Operation, Mode)],
    ) -> Result<Vec<SpeedRow>, Error> {
        // Only one filter can be timed, so it has to be as large as the many that it stands for.
        let whole = |cell: &Cell| {
            cell.keys_per_filter()
                .and_then(|_| Cell::alone(cell.setup.clone().uncut(), conditions.confidence).ok())
        };
        let cells: &[Cell] = &cells
            .iter()
            .map(|cell| whole(cell).unwrap_or_else(|| cell.clone()))
            .collect::<Vec<_>>();
        cells.iter().try_for_each(|cell| {
            conditions.check_memory(Subject::footprint(cell), || "timing".into())
        })?;
        self.engine
            .control
            .expect(cells.iter().map(|cell| self.work(cell) * u64::from(self.repeats)).sum());
        let (mut rows, mut rest) = (Vec::new(), cells);
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |cell: &&Cell| {
                bytes += Subject::footprint(cell);
                bytes <= conditions.memory
            };
            let (now, later) = rest.split_at(rest.iter().take_while(fits).count());
            let mut subjects = Vec::new();
            for cell in now {
                subjects.push(Subject::new(cell, conditions.seed, self.engine, &subjects)?);
            }
            let mut samples = vec![vec![Vec::new(); cases.len()]; subjects.len()];
            for _ in 0..self.repeats {
                for (subject, samples) in subjects.iter().zip(&mut samples) {
                    for (&(operation, mode), samples) in cases.iter().zip(samples) {
                        samples.push(subject.time(operation, mode)?);
                    }
                    self.engine.control.advance(self.work(subject.cell))?;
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
        cell.setup.asked.n + 3 * pool_size(cell.setup.asked.n)
    }

    pub(super) fn cell_row(
        &self,
        subject: &Subject,
        (operation, mode): (Operation, Mode),
        samples: &[f64],
    ) -> SpeedRow {
        let Cell { setup, design, memory, rate, .. } = subject.cell;
        SpeedRow {
            backend: setup.asked.backend.clone(),
            hash: setup.asked.hash.clone(),
            keys: setup.keys.name.clone(),
            n: setup.asked.n,
            m: *memory,
            k: design.k(setup.asked.n),
            pool: subject.pass_len(operation),
            key_bytes: setup.keys.source.mean_key_bytes(),
            theory_fpr: rate.ideal,
            ..self.row(operation, mode, samples)
        }
    }

    /// The timing and the machine, without a cell.
    pub(super) fn row(&self, operation: Operation, mode: Mode, samples: &[f64]) -> SpeedRow {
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

    /// The run with its machine, and how quiet that was.
    pub(super) fn finish(mut self, run: Run, rows: &[SpeedRow], own_cores: f64) -> Run {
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
        Run { kind: RunKind::Speed { machine: self.watch.machine }, ..run }
    }
}
