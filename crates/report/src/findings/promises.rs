//! Promised rates against measured ones.

use std::collections::HashSet;

use bloomlab_results::{Axis, Row, TOLERANCE, Verdict};

use super::{Conclusions, is_broken, matches, meets_target, misses_target, worst_miss};
use crate::axes::{self, split};
use crate::format::{self, round_rate, setting};
use crate::group::{highest, select};
use crate::prose::{self, backends, list, share};

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    let promised = select(rows, |row| row.judged.target_met.is_some());
    let systems = split(&promised, &[Axis::Backend]);
    let (missing, rest): (Vec<_>, Vec<_>) =
        systems.iter().cloned().partition(|cells| cells.iter().any(|row| misses_target(row)));
    let broken: HashSet<_> = select(rows, is_broken).iter().map(|row| &row.asked.backend).collect();
    let rest = rest.into_iter().filter(|cells| !broken.contains(&cells[0].asked.backend));
    let (kept, open): (Vec<_>, Vec<_>) =
        rest.partition(|cells| cells.iter().all(|row| meets_target(row)));

    if let Some(worst) = worst_miss(&promised) {
        out.find(
            format!(
                "The rate asked for is missed at some size by {}: {}.",
                share(missing.len(), systems.len(), "filter"),
                backends(&missing.concat())
            ),
            format!("The worst case: {}", prose::against_target(worst)),
        );
    }
    let kept = kept.concat();
    if let Some(closest) = highest(&kept, |row| row.judged.fpr_high / row.asked.fpr.unwrap_or(1.0))
    {
        out.find(
            format!(
                "The target is met, to within {}, in every cell of {}.",
                round_rate(TOLERANCE),
                backends(&kept)
            ),
            format!("The highest against its target: {}", prose::against_target(closest)),
        );
        out.recommend(format!(
            "For the rate you ask for, prefer {}: it was delivered at every size and target run.",
            backends(&kept)
        ));
    }
    missing.iter().for_each(|cells| misses(cells, out));
    if let Some(example) = open.concat().into_iter().find(|row| !meets_target(row)) {
        let counts = open.iter().map(|cells| {
            format!(
                "{} of {}",
                share(select(cells, meets_target).len(), cells.len(), "cell"),
                cells[0].asked.backend
            )
        });
        out.find(
            format!(
                "No miss is shown for {}, but some cells are undecided.",
                backends(&open.concat())
            ),
            format!(
                "The target is met in {}. Undecided, for example: {}",
                list(counts),
                prose::against_target(example)
            ),
        );
    }

    let undersized = select(&promised, |row| {
        misses_target(row) && matches(row) && !broken.contains(&row.asked.backend)
    });
    if !undersized.is_empty() {
        out.recommend(format!(
            "With {}, work out the rate from the layout's exact formula, and ask for a lower rate or more keys until it meets your need. \
             Where a filter matches its formula and misses its target, it only lacks memory.",
            backends(&undersized)
        ));
    }
    let flawed =
        select(&promised, |row| misses_target(row) && row.judged.verdict == Verdict::Worse);
    if !flawed.is_empty() {
        out.recommend(format!("With {}, measure your own size and target before relying on them: some misses are beyond what the formula predicts.", backends(&flawed)));
    }
}

fn misses(cells: &[&Row], out: &mut Conclusions) {
    let missed = select(cells, misses_target);
    let Some(worst) = worst_miss(&missed) else { return };
    let places = split(&missed, &[Axis::Fpr]).into_iter().map(|group| {
        let sizes = group.iter().map(|row| row.asked.n);
        let (low, high) = (sizes.clone().min().unwrap_or(0), sizes.max().unwrap_or(0));
        let at = if low == high {
            format!("n = {}", setting(low))
        } else {
            format!(
                "{} from n = {} to {}",
                prose::counted(group.len(), "cell"),
                setting(low),
                setting(high)
            )
        };
        format!("{} ({at})", axes::phrase(group[0], Axis::Fpr).unwrap_or_default())
    });
    let factor = format::multiple(worst, worst.asked.fpr.unwrap_or_default());
    let factor = factor
        .map(|x| format!(", reaching {x} times the target at n = {}", setting(worst.asked.n)))
        .unwrap_or_default();
    out.find(
        format!(
            "{} misses in {}{factor}.",
            worst.asked.backend,
            share(missed.len(), cells.len(), "cell")
        ),
        format!(
            "The misses are at {}. Their verdicts against its own formula: {}.",
            list(places),
            prose::tally(&missed)
        ),
    );
}
