//! Runs cells: first a screen, then look by look, in bundles that share keys, on the worker threads.

mod bundle;
mod feed;
mod judge;
mod ledger;
mod look;
mod screen;
mod tally;
mod trial;

use bloomlab_results::Row;
use bloomlab_theory::LOOKS;
pub(crate) use bundle::peak_memory;
pub use feed::parts;
pub use ledger::Ledger;
use tally::Tally;
pub use trial::hash_seed;

use crate::cell::{Cell, Conditions};
use crate::engine::Engine;
use crate::error::Error;

/// Measures the cells. Each stops at the first look that decides its verdict and its target.
///
/// A cell whose absent keys are to be the worst is left probing those.
pub fn measure(
    engine: &Engine,
    cells: &mut [Cell],
    conditions: Conditions,
    ledger: &Ledger,
) -> Result<Vec<Row>, Error> {
    let most_work = |cells: &[Cell]| {
        cells.iter().map(|cell| cell.most_trials() * cell.trial_cost()).fold(0, u64::saturating_add)
    };
    let before_screen = most_work(cells);
    engine.control.expect(before_screen);
    screen::find_worst_absent(engine, cells, conditions, ledger)?;
    screen::find_excess_variance(engine, cells, conditions, ledger)?;
    engine.control.expect(most_work(cells));
    engine.control.spare(before_screen);

    let (mut tallies, mut rows) =
        (vec![Tally::default(); cells.len()], vec![Row::default(); cells.len()]);
    let mut running: Vec<usize> = (0..cells.len()).collect();
    for look in 0..LOOKS.len() {
        let added = look::run(engine, cells, &running, look, conditions, ledger)?;
        running.iter().zip(added).for_each(|(&index, added)| tallies[index].add(added));
        let judged = engine.map(std::mem::take(&mut running), |index| {
            (index, judge::row(&cells[index], &tallies[index], conditions.confidence))
        });
        for (index, row) in judged {
            let cell = &cells[index];
            if row.judged.limited_by.is_some() && look + 1 < cell.sampling.looks {
                running.push(index);
            } else {
                engine.control.spare((cell.most_trials() - row.counted.trials) * cell.trial_cost());
                rows[index] = row;
            }
        }
    }
    Ok(rows)
}
