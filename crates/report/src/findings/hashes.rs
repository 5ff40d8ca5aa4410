//! Which hashes are safe on which keys.

use bloomlab_results::{Axis, Row};

use super::{Conclusions, evidence, fails, matches, worst_failure};
use crate::axes::split;
use crate::group::{distinct, highest, select};
use crate::prose::{self, backends, counted, list, share};

pub fn analyse(rows: &[&Row], out: &mut Conclusions) {
    let rows = select(rows, |row| row.asked.hash.is_some());
    let hashes = split(&rows, &[Axis::Hash]);
    let (mut failing, rest): (Vec<_>, Vec<_>) =
        hashes.iter().cloned().partition(|cells| cells.iter().any(|row| fails(row)));
    let (safe, open): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|cells| cells.iter().all(|row| matches(row)));
    let of_all = |part: &[Vec<&Row>]| match part.len() {
        n if n == hashes.len() => "Every hash tested".into(),
        n => format!("{n} of {} hashes", hashes.len()),
    };

    if let Some(worst) = worst_failure(&rows) {
        out.find(
            format!("{} failed in at least one cell: {}.", of_all(&failing), names(&failing)),
            format!("The worst case: {}", evidence(worst)),
        );
    }
    if let Some(furthest) = highest(&safe.concat(), |row| row.judged.fpr_high / row.theory.fpr) {
        out.find(
            format!("{} matched theory in every cell run: {}.", of_all(&safe), names(&safe)),
            format!("The highest against theory: {}", evidence(furthest)),
        );
    }
    if let Some(example) = open.concat().into_iter().find(|row| !matches(row)) {
        let tallies = open.iter().map(|cells| format!("{} ({})", name(cells), prose::tally(cells)));
        out.find(
            format!(
                "{} never failed, but did not match in every cell: {}.",
                of_all(&open),
                names(&open)
            ),
            format!("Verdicts: {}. For example, {}", list(tallies), evidence(example)),
        );
    }
    failing.sort_by_cached_key(|cells| {
        std::cmp::Reverse(1000 * select(cells, fails).len() / cells.len())
    });
    for cells in &failing {
        let failed = select(cells, fails);
        let Some(worst) = worst_failure(&failed) else { continue };
        let factor =
            crate::format::multiple(worst, worst.theory.fpr).filter(|_| !super::is_broken(worst));
        let factor = factor.map(|x| {
            format!(
                ", reaching {x} times theory with {} on {} keys",
                worst.asked.backend, worst.asked.keys
            )
        });
        out.find(
            format!(
                "{} fails on {} keys.",
                name(cells),
                list(failed.iter().map(|row| &row.asked.keys))
            ),
            format!(
                "It fails in {}{}. Layouts affected: {}.",
                share(failed.len(), cells.len(), "cell"),
                factor.unwrap_or_default(),
                backends(&failed)
            ),
        );
    }
    recommend(&rows, &safe, &open, &failing, out);
}

fn recommend(
    rows: &[&Row],
    safe: &[Vec<&Row>],
    open: &[Vec<&Row>],
    failing: &[Vec<&Row>],
    out: &mut Conclusions,
) {
    let key_sets = |cells: &[&Row]| distinct(cells.iter().map(|row| &row.asked.keys)).len();
    let all = key_sets(rows);
    let (narrow, wide): (Vec<_>, Vec<_>) = safe
        .iter()
        .cloned()
        .partition(|cells| cells[0].built.hash_bits.is_some_and(|bits| bits < 64));
    let (general, special): (Vec<_>, Vec<_>) =
        wide.into_iter().partition(|cells| key_sets(cells) == all);
    if !general.is_empty() {
        out.recommend(format!(
            "Choose from {}, which matched theory in every cell, on {}.",
            names(&general),
            share(all, all, "key set")
        ));
    } else if !open.is_empty() {
        out.recommend(format!(
            "No hash of 64 bits or more is shown to match on every key set. No failure was found in {}; a larger budget may settle the inconclusive cells.",
            names(open)
        ));
    }
    if !special.is_empty() {
        let limits = special
            .iter()
            .map(|cells| format!("{} ({})", name(cells), counted(key_sets(cells), "key set")));
        out.recommend(format!(
            "Run on only some of the key sets, and sound on those: {}.",
            list(limits)
        ));
    }
    if !narrow.is_empty() {
        out.recommend(format!("Although {} matched here, a hash of under 64 bits sets a floor on the rate that rises with n.", names(&narrow)));
    }
    if !failing.is_empty() {
        out.recommend(format!(
            "Avoid {} unless you have measured your own keys in your own layout.",
            names(failing)
        ));
    }
}

fn name<'a>(cells: &[&'a Row]) -> &'a str {
    cells[0].asked.hash.as_deref().unwrap_or_default()
}

fn names(hashes: &[Vec<&Row>]) -> String {
    list(hashes.iter().map(|cells| name(cells)))
}
