//! Short runs that come before a cell's own, on trials that it does not reuse: one finds its worst
//! absent keys, and one how much its filters vary.

use bloomlab_keys::Absent;
use bloomlab_results::AbsentChoice;
use bloomlab_theory::{Counts, MIN_TRIALS, Sampling};

use super::ledger::Ledger;
use super::look::{self, TRIAL_OVERHEAD};
use crate::cell::{Cell, Conditions, Excess};
use crate::engine::Engine;
use crate::error::Error;

const POPULATIONS: [Absent; 3] = [Absent::Far, Absent::Next, Absent::Between];

/// A population's screen may cost the cell's first look divided by this. The three together then
/// add an eighth to a sound filter.
const SOUND_SHARE: u64 = 24;

/// The same for a filter that is not known to hash well, and is quick to drive.
const SUSPECT_SHARE: u64 = 4;

/// The most trials and hits that a screen has a use for.
const SCREEN_TRIALS: u64 = 16;
const SCREEN_HITS: f64 = 4000.0;

/// Filters in the first pilot, and the most keys in each. A weak hash's mean rate can rest on the worst one
/// in a hundred.
const PILOT_TRIALS: u64 = 256;
const PILOT_KEYS: u64 = 4096;

/// Filters in the largest pilot, which together have about as many keys as the cell's own.
const FEWEST_PILOT_TRIALS: u64 = 16;

/// Filters in the only pilot of a slow backend.
const SLOW_PILOT_TRIALS: u64 = 64;

/// Each of a pilot's filters is asked enough for this many hits, within eight queries for each key.
const PILOT_HITS: f64 = 50.0;

/// A pilot misses the very worst filters, and so underrates how much they vary.
const PILOT_MARGIN: f64 = 2.0;

/// Moves each cell that asks for the worst absent keys to a population that is clearly above `far`.
pub(super) fn find_worst_absent(
    engine: &Engine,
    cells: &mut [Cell],
    conditions: Conditions,
    ledger: &Ledger,
) -> Result<(), Error> {
    let is_due = |cell: &Cell| {
        cell.setup.asked.absent == Some(AbsentChoice::Worst) && cell.setup.keys.source.has_pattern()
    };
    let results = run_aside(engine, cells, conditions, ledger, 1, |cell| {
        if is_due(cell) { screens(cell) } else { Vec::new() }
    })?;
    for (cell, results) in cells.iter_mut().zip(results) {
        let Some(((screen, far), others)) = results.split_first() else { continue };
        let above = others.iter().filter(|(_, counts)| {
            counts.is_clearly_above(*far, screen.variance, conditions.confidence)
        });
        let worst = above.max_by(|a, b| a.1.rate().total_cmp(&b.1.rate()));
        if let Some(moved) = worst.and_then(|(screen, _)| cell.probing(screen.absent)) {
            *cell = moved;
            cell.schedule(conditions.confidence)?;
        }
    }
    Ok(())
}

/// One short run for each population, `far` first.
fn screens(cell: &Cell) -> Vec<Cell> {
    let (n, is_suspect) = (cell.setup.asked.n, is_suspect(cell));
    // An insert visits all k positions, where the lookup of an absent key visits about two.
    let insert_cost = u64::from(cell.design.k(n).unwrap_or(8).div_ceil(2));
    let cost_of = |n: u64, passes: u64| passes * n * insert_cost + TRIAL_OVERHEAD;
    let first_look = cell.sampling.trials.saturating_mul(cost_of(n, 2) + cell.sampling.queries);
    let allowance = first_look / if is_suspect { SUSPECT_SHARE } else { SOUND_SHARE };

    // What a weak hash does can depend on n, so only a sound filter is screened at a smaller one.
    let affordable = (allowance / (insert_cost + 1)).max(1);
    let smaller =
        (!is_suspect && affordable < n).then(|| Cell::unscheduled(cell.setup.scaled(affordable)));
    let base = smaller.and_then(Result::ok).unwrap_or_else(|| cell.clone());
    let (n, build) = (base.setup.asked.n, cost_of(base.setup.asked.n, 1));

    let trials = (allowance / (2 * build)).clamp(1, SCREEN_TRIALS);
    let wanted = (SCREEN_HITS / base.rate.ideal.max(1e-12) / trials as f64) as u64;
    let queries = (allowance / trials).saturating_sub(build).max(n).min(wanted.max(1000));
    let screen = |absent| {
        let screen = base.probing(absent)?;
        let own = queries.min(screen.probes());
        // A small population makes up for its few probes with trials.
        let more = (trials * queries / own).min(allowance / (build + own));
        Some(short_run(screen, trials.max(more), own))
    };
    POPULATIONS.into_iter().filter_map(screen).collect()
}

/// Widens the intervals of each cell whose filters vary more than its design says. Its own few trials
/// cannot show that, but many smaller filters can.
pub(super) fn find_excess_variance(
    engine: &Engine,
    cells: &mut [Cell],
    conditions: Conditions,
    ledger: &Ledger,
) -> Result<(), Error> {
    let results = run_aside(engine, cells, conditions, ledger, 2, pilots)?;
    for (cell, results) in cells.iter_mut().zip(results) {
        let excesses = results.iter().filter_map(|(pilot, counts)| {
            let variance = PILOT_MARGIN * counts.excess_variance(pilot.variance)?;
            Some(Excess { variance, rate: counts.rate() })
        });
        let size = |it: &Excess| it.variance * it.rate;
        cell.excess = excesses.max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or_default();
    }
    Ok(())
}

/// Many small filters show the rare bad one. Fewer and larger ones follow, since some hashes fail
/// only once the keys span enough, and then at first on only some of the trials.
fn pilots(cell: &Cell) -> Vec<Cell> {
    let Cell { setup, sampling, .. } = cell;
    let may_have_pattern = setup.keys.source.has_pattern() || setup.keys.source.is_fixed();
    let is_needed = may_have_pattern
        && !setup.mixes_well()
        && setup.has_fresh_trials()
        && cell.rate.ideal > 0.0;
    if !is_needed || sampling.trials >= MIN_TRIALS {
        return Vec::new();
    }
    let all_keys = sampling.trials * setup.asked.n;
    let (most_trials, largest) = match is_suspect(cell) {
        true => (PILOT_TRIALS, (all_keys / FEWEST_PILOT_TRIALS).max(32 * PILOT_KEYS)),
        false => (SLOW_PILOT_TRIALS, (all_keys / 2000).clamp(100, PILOT_KEYS)),
    };
    let sizes = std::iter::successors(Some(PILOT_KEYS), |keys| Some(8 * keys));
    let sizes = sizes.take_while(|&keys| keys < largest.min(setup.asked.n)).chain([largest]);
    let pilot = |most_keys: u64| {
        let n = setup.asked.n.min(most_keys);
        let pilot = Cell::unscheduled(setup.scaled(n)).ok()?.probing(cell.absent)?;
        let trials = (PILOT_TRIALS * PILOT_KEYS / n).clamp(FEWEST_PILOT_TRIALS, most_trials);
        let queries =
            ((PILOT_HITS / pilot.rate.ideal) as u64).min(8 * n.max(most_keys.min(PILOT_KEYS)));
        let queries = queries.min(pilot.probes());
        // A filter of one vast size is no smaller for holding fewer keys.
        (pilot.memory / n <= 1024).then(|| short_run(pilot, trials, queries))
    };
    sizes.filter_map(pilot).collect()
}

fn is_suspect(cell: &Cell) -> bool {
    !cell.setup.mixes_well() && cell.setup.info().pace.slowdown == 1
}

fn short_run(cell: Cell, trials: u64, queries: u64) -> Cell {
    let sampling = Sampling { trials, queries, looks: 1 };
    Cell { sampling, counts_hits_only: true, estimates_fill: false, ..cell }
}

/// Runs each cell's short runs, under a seed and ids that `purpose` sets apart.
fn run_aside(
    engine: &Engine,
    cells: &[Cell],
    conditions: Conditions,
    ledger: &Ledger,
    purpose: u64,
    short_runs: impl Fn(&Cell) -> Vec<Cell> + Send + Sync,
) -> Result<Vec<Vec<(Cell, Counts)>>, Error> {
    let of_each = engine.map(cells.iter().collect(), short_runs);
    let lengths: Vec<usize> = of_each.iter().map(Vec::len).collect();
    let numbered = of_each.into_iter().zip(cells).flat_map(|(runs, cell)| {
        runs.into_iter()
            .zip(0..)
            .map(move |(run, place)| Cell { id: cell.id | (4 * purpose + place) << 56, ..run })
    });
    let runs: Vec<Cell> = numbered.collect();
    runs.iter().for_each(|run| engine.control.expect(run.sampling.trials * run.trial_cost()));

    let seed = conditions.seed ^ purpose.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let all: Vec<usize> = (0..runs.len()).collect();
    let tallies = look::run(engine, &runs, &all, 0, Conditions { seed, ..conditions }, ledger)?;
    let mut results = runs.into_iter().zip(tallies).map(|(run, tally)| {
        let counts = tally.counts(&run);
        (run, counts)
    });
    Ok(lengths.into_iter().map(|len| results.by_ref().take(len).collect()).collect())
}
