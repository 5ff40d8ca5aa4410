//! What happens past the planned number of keys.

use bloomlab_results::{Axis, Row, group_by};

use super::{Conclusions, is_broken, meets_target, misses_target};
use crate::axes::{self, load, split};
use crate::format::{self, number, rate};
use crate::group::{extent, highest, lowest, select};
use crate::prose::{self, list};

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    let rows = select(rows, |row| {
        row.asked.capacity.is_some() && load(row).is_finite() && !is_broken(row)
    });
    let over = select(&rows, |row| load(row) > 1.0 && row.counted.false_positives > 0);
    let double = lowest(&over, |row| (load(row) / 2.0).ln().abs());
    let mut loads: Vec<f64> =
        [double, highest(&over, load)].into_iter().flatten().map(load).collect();
    loads.dedup();
    for wanted in loads {
        at_load(&select(&over, |row| load(row) == wanted), out);
    }

    let settings = axes::except(&[Axis::N]);
    let mut naming = axes::telling(&rows, &settings);
    if naming.is_empty() {
        naming.push(Axis::Backend);
    }
    let lines = split(&select(&rows, |row| row.judged.target_met.is_some()), &settings);
    let groups =
        group_by(lines.iter().map(|line| (limits(line), line[0])), |((met, missed), _)| {
            [met, missed].map(|end| end.map(f64::to_bits))
        });
    for group in groups {
        let names = list(group.iter().map(|(_, row)| axes::describe(row, &naming)));
        let (met, missed) = group[0].0;
        let kept = met.map_or("is not shown to be met at the lightest load run".into(), |load| {
            format!("is met at every load run up to {}×", number(load))
        });
        let lost = missed.map_or("No load run is shown to miss it.".into(), |load| {
            format!("It is first shown to be missed at {}× the planned keys.", number(load))
        });
        out.find(format!("For {names}, the target {kept}."), lost);
    }
    if let Some(first) = lowest(&select(&rows, |row| load(row) > 1.0 && misses_target(row)), load) {
        out.recommend(format!(
            "Size a filter for the most keys that it will ever hold, count what goes in, and rebuild it before it is full. \
             An overfull filter raises no error, and at {}× the planned keys {} already measured {}.",
            number(load(first)), first.asked.backend, prose::reading(first)
        ));
    }
}

fn at_load(cells: &[&Row], out: &mut Conclusions) {
    let (Some(worst), Some(ends)) =
        (highest(cells, |row| row.counted.fpr), extent(cells.iter().map(|row| row.counted.fpr)))
    else {
        return;
    };
    let range = format::range(ends, rate);
    let example = if worst.asked.fpr.is_some() {
        prose::against_target(worst)
    } else {
        prose::against_theory(worst)
    };
    out.find(
        format!("With {} times the planned keys, the rate measured {range}.", number(load(worst))),
        example,
    );
}

/// The heaviest load up to which every cell meets its target, and the lightest that misses it.
fn limits(line: &[&Row]) -> (Option<f64>, Option<f64>) {
    let first_doubt =
        lowest(&select(line, |row| !meets_target(row)), load).map_or(f64::INFINITY, load);
    let met = highest(&select(line, |row| load(row) < first_doubt), load);
    (met.map(load), lowest(&select(line, misses_target), load).map(load))
}
