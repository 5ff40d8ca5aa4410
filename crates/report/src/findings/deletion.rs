//! What deleting costs in false negatives.

use bloomlab_results::{Axis, Row};

use super::{Conclusions, evidence, is_broken, reservation, trusted, worst_failure};
use crate::axes::split;
use crate::format::{rate, setting};
use crate::group::{highest, lowest, select};
use crate::prose::{backends, counted};

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    let deleted = |row: &Row| row.asked.delete.unwrap_or(0);
    let after = select(rows, |row| deleted(row) > 0);
    let (lossy, intact): (Vec<_>, Vec<_>) = split(&after, &[Axis::Backend])
        .into_iter()
        .partition(|cells| cells.iter().any(|row| is_broken(row)));
    let loss = |row: &Row| {
        let theory =
            row.theory.fnr.map(|share| format!(" (theory: {})", rate(share))).unwrap_or_default();
        format!(
            "deleting {} of {} keys lost {} of the rest{theory}",
            setting(deleted(row)),
            setting(row.asked.n),
            rate(row.counted.fnr)
        )
    };
    for cells in &lossy {
        let broken = select(cells, is_broken);
        let (Some(worst), Some(mildest)) =
            (worst_failure(&broken), lowest(&broken, |row| deleted(row) as f64))
        else {
            continue;
        };
        let onset = if std::ptr::eq(worst, mildest) {
            String::new()
        } else {
            format!("Even {}. ", loss(mildest))
        };
        out.find(
            format!("In {}, {}.", worst.asked.backend, loss(worst)),
            format!("{onset}{}", evidence(worst)),
        );
    }
    for cells in &intact {
        let Some(most) = highest(cells, |row| deleted(row) as f64) else { continue };
        out.find(
            format!(
                "{} lost no members, with up to {} of {} keys deleted.",
                most.asked.backend,
                setting(deleted(most)),
                setting(most.asked.n)
            ),
            format!(
                "That covers {} with deletions. {}",
                counted(cells.len(), "cell"),
                evidence(most)
            ),
        );
    }

    let safe = trusted(rows);
    let safe = select(&safe, |row| deleted(row) > 0);
    if !safe.is_empty() {
        out.recommend(format!(
            "If keys must be removed, use {}, which lost none here, and delete only keys that were added.{}",
            backends(&safe), reservation(&safe)
        ));
    }
    if !lossy.is_empty() {
        out.recommend(format!(
            "Never delete from {}: other keys vanish too. Rebuild the filter instead.",
            backends(&lossy.concat())
        ));
    }
}
