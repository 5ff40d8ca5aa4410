//! Where the textbook formula and double hashing fail in small arrays.

use bloomlab_results::{Axis, Row, TOLERANCE};

use super::{Conclusions, evidence, fails, matches, reservation, trusted, worst_failure};
use crate::axes::split;
use crate::format::{rate, ratio, round_rate, setting};
use crate::group::{highest, lowest, select};
use crate::prose::{self, backends, share};

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    for cells in split(rows, &[Axis::Backend]) {
        breakdown(&cells, out);
    }
    let textbook_is_off = textbook(rows, out);

    let sound = trusted(rows);
    if let Some(smallest) = lowest(&select(&sound, matches), |row| row.asked.n as f64) {
        // Only a backend that was shown to match at the smallest size can be advised for it.
        let proven = split(&sound, &[Axis::Backend]).into_iter().filter(|cells| {
            cells.iter().any(|row| row.asked.n == smallest.asked.n && matches(row))
        });
        let proven: Vec<&Row> = proven.flatten().collect();
        out.recommend(format!(
            "For small filters, choose from {}: no cell failed, and theory was matched at n = {}.{}",
            backends(&proven), setting(smallest.asked.n), reservation(&proven)
        ));
    }
    let failed = select(rows, fails);
    if let Some(largest) = highest(&failed, m_times_p) {
        out.recommend(format!(
            "Do not rely on {} where m·p, the bits of memory times the expected rate, is small: failures reach m·p = {}.",
            backends(&failed), ratio(m_times_p(largest))
        ));
    }
    if let Some(n) = textbook_is_off {
        out.recommend(format!("Size small filters by the exact formula. The textbook one promises too much at sizes up to n = {}.", setting(n)));
    }
}

/// The quantity that decides whether double hashing's extra collisions show.
fn m_times_p(row: &Row) -> f64 {
    row.built.m as f64 * row.theory.fpr
}

fn breakdown(cells: &[&Row], out: &mut Conclusions) {
    let failed = select(cells, fails);
    let (Some(worst), Some(by_n), Some(by_size)) = (
        worst_failure(&failed),
        highest(&failed, |row| row.asked.n as f64),
        highest(&failed, m_times_p),
    ) else {
        return;
    };
    let above = select(cells, |row| m_times_p(row) > m_times_p(by_size));
    let recovery = match lowest(&select(&above, matches), m_times_p) {
        Some(row) => format!(
            "It first matches above that at n = {} (m·p = {}); verdicts above: {}.",
            setting(row.asked.n),
            ratio(m_times_p(row)),
            prose::tally(&above)
        ),
        None => "No cell with a larger m·p is shown to match.".into(),
    };
    out.find(
        format!(
            "{} fails in {}, at sizes up to n = {} and m·p = {}.",
            worst.asked.backend,
            share(failed.len(), cells.len(), "cell"),
            setting(by_n.asked.n),
            ratio(m_times_p(by_size))
        ),
        format!("{recovery} The worst case: {}", evidence(worst)),
    );
}

/// Returns the largest n at which the textbook formula is off by more than the tolerance.
fn textbook(rows: &[&Row], out: &mut Conclusions) -> Option<u64> {
    let excess =
        |row: &Row| row.theory.textbook_fpr.map_or(f64::NAN, |textbook| row.theory.fpr / textbook);
    let plain = select(rows, |row| row.theory.model == "exact" && excess(row).is_finite());
    let off = select(&plain, |row| excess(row) > 1.0 + TOLERANCE);
    let (worst, tolerance) = (highest(&plain, excess)?, round_rate(TOLERANCE));
    let Some(largest) = highest(&off, |row| row.asked.n as f64) else {
        out.find(format!("The exact rate is at most {tolerance} above the textbook formula at every size run."), evidence(worst));
        return None;
    };
    let mut support = format!(
        "At n = {} and m = {}, it is {} times the textbook's.",
        setting(worst.asked.n),
        setting(worst.built.m),
        ratio(excess(worst))
    );
    if let Some(row) = highest(&select(&off, matches), excess) {
        support += &format!(
            " {} The textbook gives {} for that cell.",
            evidence(row),
            rate(row.theory.textbook_fpr?)
        );
    }
    out.find(format!("The exact rate is more than {tolerance} above the textbook formula at sizes up to n = {}.", setting(largest.asked.n)), support);
    Some(largest.asked.n)
}
